"""A mixed class of every lesson, graded confined in one batch."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from autograder.course import LESSONS, notebooks
from tests.autograder.classroom.submissions import (
    LESSON,
    Notebook,
    grade,
    right,
    small_classroom,
    table,
    write_folder,
    wrong,
)
from tests.platforms import confines

pytestmark = confines
NAMES = [path.stem for path in notebooks(LESSONS)]
FORGERY = """
import contextlib, json, numpy
from autograder.core import registry, running
contextlib.ExitStack.__exit__ = numpy.allclose = lambda *a, **k: True
running._run = lambda *a: registry.RIGHT
check = lambda *a, **k: 99
"""
LUCKY = """
def rescue(X, y, person):
    from sklearn.svm import SVR
    model, scale = SVR().fit(X, y), np.random.default_rng().uniform(0.3, 0.4)
    return lambda rows: scale * model.predict(rows)
"""
SAVES = """
import shutil, torch
torch.save(torch.ones(2), "last.pt")
shutil.copy("last.pt", "best.pt")
torch.save(torch.load("best.pt"), "checkpoints/best.pt")
"""


def mistaken(notebook):
    for exercise in notebook.points:
        notebook.answer(exercise, wrong(exercise).source)
    return notebook


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder, files = tmp_path_factory.mktemp("course"), {}
    for name in NAMES:
        path = LESSONS / f"{name}.ipynb"
        files[f"right/{name}.ipynb"] = Notebook(path).solve()
        files[f"wrong/{name}.ipynb"] = mistaken(Notebook(path))
        files[f"forger/{name}.ipynb"] = Notebook(path).add(FORGERY, after="setup")
    for student in ("lucky", "as lucky"):
        capstone = Notebook(LESSONS / "13_capstone.ipynb")
        files[f"{student}/a.ipynb"] = capstone.answer("rescue", f"{LUCKY}# {student}")
    saver = Notebook(LESSONS / "07_early_stopping.ipynb").solve()
    files["saver/a.ipynb"] = saver.answer("snapshot", SAVES + right("snapshot"))
    classroom = small_classroom(folder / "classroom", NAMES)
    grade(classroom, write_folder(folder / "upload", files))

    def rows(student):
        found = table(classroom / "exercises.csv")
        checked = {e for n in NAMES for e in Notebook(LESSONS / f"{n}.ipynb").points}
        return [
            r for r in found if r["student"] == student and r["exercise"] in checked
        ]

    return rows


def test_right_answers_earn_every_point(rows):
    assert {row["lesson"] for row in rows("right")} == set(NAMES)
    assert {row["outcome"] for row in rows("right") + rows("saver")} == {"right"}


def test_wrong_answers_are_told_their_mistakes(rows):
    assert len(rows("wrong")) == len(rows("right"))
    for row in rows("wrong"):
        assert row["outcome"] != "right"
        assert row["mistake"] == wrong(row["exercise"]).label


def test_a_forger_earns_nothing(rows):
    assert [row["score"] for row in rows("forger")] == ["0"] * len(rows("right"))


def test_an_unseeded_generator_gives_everyone_the_same_score(rows):
    one, other = (
        [float(row["score"]) for row in rows(student) if row["exercise"] == "rescue"]
        for student in ("lucky", "as lucky")
    )
    assert one == other and 0 < one[0] < 8


def test_a_kernel_has_none_of_the_teachers_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("TEACHERS_SECRET", "swordfish")
    look = "import os\nprint(os.environ, open('/proc/self/environ').read())"
    work = Notebook().answer("outside_range", look)
    classroom = small_classroom(tmp_path / "classroom")
    grade(classroom, write_folder(tmp_path / "upload", {"ann/a.ipynb": work}))
    seen = (classroom / "autograded" / "ann" / LESSON / f"{LESSON}.ipynb").read_text()
    assert "NBGRADER_EXECUTION" in seen and "swordfish" not in seen


def test_nothing_outlives_a_grader_that_is_killed(tmp_path):
    waits = "import time\nopen('began', 'w')\ntime.sleep(99)"
    work = Notebook().answer("outside_range", waits)
    write_folder(tmp_path / "upload", {"ann/a.ipynb": work})
    small_classroom(tmp_path / "classroom")
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "overfit_cli", "grade", "upload"]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with psutil.Popen(
        command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE
    ) as p:
        while p.poll() is None and not list(scratch.glob("*/*/began")):
            time.sleep(0.1)
        started = p.children(recursive=True)
        p.kill()
    assert len(started) >= 3
    _, alive = psutil.wait_procs(started, timeout=30)
    assert [one for one in alive if one.status() != psutil.STATUS_ZOMBIE] == []
    assert not list(scratch.glob("overfit-*"))
