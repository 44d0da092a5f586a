"""Notebooks that run alone: what they hold, that they run, and that they are graded."""

import base64
import io
import json
import lzma
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from autograder.classroom.notebook.cells import read_cells
from autograder.classroom.notebook.packing import learners_part
from autograder.classroom.setup.handout import TOP_FOLDER, standalone_notebooks
from autograder.classroom.setup.standalone import LOADER
from autograder.course import LESSONS, notebooks
from overfit_cli.main import app
from tests.autograder.classroom import submissions as work
from tests.lesson_code import NUMBERS, secrets

FILE = f"{work.LESSON}.ipynb"
# Runs a notebook's cells where neither the course nor its other tools can be imported.
ELSEWHERE = """
import json, sys
sys.path = [folder for folder in sys.path if folder != sys.argv[2]]
sys.modules.update(dict.fromkeys(["nbgrader", "nbformat", "typer", "rapidfuzz"]))
import matplotlib
matplotlib.use("agg")
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
for cell in json.load(open(sys.argv[1], encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        outcome = shell.run_cell("".join(cell["source"]))
        outcome.raise_error()
        print(getattr(outcome.result, "message", ""))
print(sys.modules["autograder"].__file__)
"""


def handout(folder, *options):
    words = ["handout", str(folder / "alone.zip"), "--standalone", *map(str, options)]
    result = CliRunner().invoke(app, words)
    assert result.exit_code == 0, result.output
    with zipfile.ZipFile(folder / "alone.zip") as archive:
        archive.extractall(folder)
    return folder / TOP_FOLDER


def run_elsewhere(notebook, folder):
    work.write_folder(folder, {"uploaded.ipynb": notebook})
    command = [sys.executable, "-P", "-X", "utf8", "-c", ELSEWHERE, "uploaded.ipynb"]
    return subprocess.check_output(
        [*command, str(LESSONS.parent)], cwd=folder, encoding="utf-8"
    )


@pytest.fixture(scope="module")
def lessons(tmp_path_factory):
    return handout(tmp_path_factory.mktemp("standalone"))


def as_colab_saves_it(notebook):
    notebook.json |= {"nbformat_minor": 0, "metadata": {"colab": {"provenance": []}}}
    for number, cell in enumerate(notebook.cells):
        del cell["id"]
        cell["metadata"] = {"id": f"Xq{number}zT"}
        cell["source"] = cell["source"].replace("# @title", "#@title")
    return notebook


def test_every_lesson_is_valid_small_and_folds_its_tools_away(lessons):
    assert [f.name for f in notebooks(lessons)] == [f.name for f in notebooks(LESSONS)]
    for file in notebooks(lessons):
        notebook = nbformat.read(file, as_version=4)
        nbformat.validate(notebook)
        assert file.stat().st_size < 500_000
        assert notebook.cells[1].metadata.cellView == "form"
        assert not any(".ipynb)" in cell.source for cell in notebook.cells)


def test_no_answer_or_hidden_seed_is_packed_inside(lessons):
    source = work.Notebook(lessons / FILE).cells[1]["source"]
    packed = re.search(r'_load_course\("(.*?)"', source)[1]
    content = lzma.decompress(base64.b64decode(packed))
    names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    assert "autograder/checks/lesson04.py" in names
    assert [s for n in NUMBERS for s in secrets(n) if s.encode() in content] == []


def test_it_runs_on_the_code_inside_it(lessons, tmp_path):
    notebook = work.Notebook(lessons / FILE).solve()
    printed = run_elsewhere(notebook, tmp_path)
    assert printed.count("Right: ") == len(notebook.points)
    assert "Hint 1 of" in printed and "for sliders for degree" in printed
    unpacked = Path(printed.splitlines()[-1]).parents[1]
    assert unpacked.name.startswith("overfit-") and not unpacked.exists()
    assert [file.name for file in tmp_path.iterdir()] == ["uploaded.ipynb"]


def test_the_grader_reads_the_same_cells_as_in_an_ordinary_lesson(lessons):
    for lesson in notebooks(LESSONS):
        alone = bytes(as_colab_saves_it(work.Notebook(lessons / lesson.name)))
        texts = [
            [cell.text for cell in read_cells(content)]
            for content in (alone, lesson.read_bytes())
        ]
        assert texts[0] == texts[1]


@given(st.text("abc =1\n"), st.text("abc =1\n"))
def test_code_typed_around_the_packed_tools_is_kept(above, below):
    kept = learners_part(f"{above}\n{LOADER % ('', '')}\n{below}") or ""
    assert kept.split() == f"{above} {below}".split()


def test_it_is_graded_like_an_ordinary_one_and_carries_its_data(tmp_path):
    classroom = work.small_classroom(tmp_path / "classroom")
    for step in ("source", "release"):
        work.write_folder(classroom / step / work.LESSON, {"data/rows.csv": b"1,2"})
    file = handout(tmp_path, "--classroom", classroom) / FILE

    loader = work.Notebook(file).cells[1]
    reading = work.cell("print('read', open('data/rows.csv').read())")
    only_those = json.dumps(
        {"cells": [loader, reading, work.cell("import autograder")]}
    )
    assert "read 1,2" in run_elsewhere(only_those.encode(), tmp_path / "colab")

    def worked(path):
        notebook = work.Notebook(path)
        return notebook.solve(but=min(notebook.points))

    uploads = {
        "ordinary": worked(LESSONS / FILE),
        "standalone": worked(file),
        "colab": as_colab_saves_it(worked(file)),
    }
    files = {f"{name}/{FILE}": notebook for name, notebook in uploads.items()}
    work.grade(classroom, work.write_folder(tmp_path / "in", files))
    rows = work.grades(classroom)
    assert float(rows["ordinary"]["score"]) > 0
    assert len({(rows[name]["score"], rows[name]["status"]) for name in uploads}) == 1
    assert rows["standalone"]["notes"] == rows["ordinary"]["notes"]


def test_data_too_large_to_pack_goes_beside_its_notebook(tmp_path):
    (tmp_path / "big.csv").write_bytes(bytes(6_000_000))
    files = {FILE: LESSONS / FILE, "big.csv": tmp_path / "big.csv"}
    made = standalone_notebooks({work.LESSON: files})
    assert len(made[f"{work.LESSON}/big.csv"]) == 6_000_000
    note = json.loads(made[f"{work.LESSON}/{FILE}"])["cells"][0]["source"]
    assert note.endswith("`big.csv`.")
