"""Makes a notebook that runs alone, by packing the course's code into a cell."""

import base64
import io
import json
import lzma
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ...course import PACKAGES_FOLDER, files_in
from ...storage import MEGABYTE
from ..notebook.packing import NOTE_MARK, TOOLS_BEGIN, TOOLS_END, unlinked

MOST_DATA_BYTES = 5 * MEGABYTE
TEACHERS_FOLDERS = ("autograder/classroom/", "autograder/authoring/")
NOTE = f"""\
{NOTE_MARK}
**This notebook runs by itself, in Colab or Kaggle.** Run the cell below first, and \
again whenever the session restarts. To hand your work in, download it as an `.ipynb` \
file, from the **File** menu.

Each lesson is a separate file to upload. The Progress tab and the `overfit` command \
belong to the installed course, and you need neither here."""
DATA_APART = """\
**Its data is too large to pack inside it.** In each session, upload what came with it \
to the session's working folder (in Colab, by the Files tab on the left): {names}."""
# Colab shows the title of a form, and none of its code.
LOADER = f"""\
# @title Load the course's tools {{ display-mode: "form" }}
{TOOLS_BEGIN}
def _load_course(tools, data):
    import atexit, base64, io, lzma, os, shutil, sys, tempfile, zipfile

    def opened(text):
        return zipfile.ZipFile(io.BytesIO(lzma.decompress(base64.b64decode(text))))

    sys.path.insert(0, tempfile.mkdtemp(prefix="overfit-"))
    atexit.register(shutil.rmtree, sys.path[0], ignore_errors=True)
    opened(tools).extractall(sys.path[0])
    files = opened(data)
    files.extractall(members=[f for f in files.namelist() if not os.path.exists(f)])
    print("The course's tools are ready.")


_load_course("%s", "%s")
{TOOLS_END}"""
# How Colab, Kaggle and JupyterLab are each told to fold a cell's code away.
FOLDED = {
    "cellView": "form",
    "_kg_hide-input": True,
    "jupyter": {"source_hidden": True},
}


def fits(data: Mapping[str, Path]) -> bool:
    """Whether these data files are small enough to pack into a notebook."""
    return sum(file.stat().st_size for file in data.values()) <= MOST_DATA_BYTES


def standalone(lesson: Path, data: Mapping[str, Path]) -> bytes:
    """A released notebook with the course's code and, if they fit, its data files."""
    note = NOTE
    if not fits(data):
        names = ", ".join(f"`{name}`" for name in data)
        note, data = f"{NOTE}\n\n{DATA_APART.format(names=names)}", {}
    notebook = json.loads(lesson.read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = unlinked("".join(cell["source"]))
    loader = LOADER % (_packed_tools(), _packed(data))
    never_run: dict[str, Any] = {"outputs": [], "execution_count": None}
    added: dict[str, dict[str, Any]] = {
        "standalone-note": {"cell_type": "markdown", "metadata": {}, "source": note},
        "standalone-tools": {"cell_type": "code", "metadata": FOLDED, "source": loader}
        | never_run,
    }
    has_ids = notebook["nbformat_minor"] >= 5
    notebook["cells"][:0] = [
        cell | {"id": name} if has_ids else cell for name, cell in added.items()
    ]
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()


@cache
def _packed_tools() -> str:
    files = {
        f"{package}/{name}": file
        for package in ("overfit_lib", "autograder")
        for name, file in files_in(PACKAGES_FOLDER / package).items()
    }
    return _packed(
        {name: f for name, f in files.items() if not name.startswith(TEACHERS_FOLDERS)}
    )


def _packed(files: Mapping[str, Path]) -> str:
    """Compressed as one stream, which is a third smaller than file by file."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, file in files.items():
            # Without a date, so that the same course makes the same notebook.
            archive.writestr(zipfile.ZipInfo(name), file.read_bytes())
    return base64.b64encode(lzma.compress(content.getvalue())).decode()
