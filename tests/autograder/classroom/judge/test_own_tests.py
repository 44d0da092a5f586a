"""A teacher's own tests and settings mean what they mean to nbgrader."""

import subprocess
import sys

import pytest
from nbgrader.api import Gradebook

from autograder.classroom.setup.create import CONFIG_FILE
from autograder.course import prepare_kernels
from tests.autograder.classroom.submissions import (
    Notebook,
    cell,
    feedback,
    grade,
    grades,
    own_assignment,
    small_classroom,
    table,
    write_folder,
)
from tests.platforms import SHOWS_CPU_TIME

# Each is worth 2 points. With its score for an answer that is wrong for negative x.
TESTS = {
    "passes": ("assert square(3) == 9", 2),
    "fails": ("assert square(-3) == 9, 'sign kept'", 0),
    "captured": ("%%capture\nassert square(-3) == 9", 0),
    "captured-number": ("%%capture\n1", 2),
    "timed": ("%%time\nassert square(-3) == 9", 0),
    "silenced": ("square(1);", 2),
    "number": ("square(1)", 1),
    "fraction": ("square(1) / 4", 0.25),
    "zero": ("square(0)", 0),
    "numpy-number": ("import numpy as np\nnp.float64(1.0)", 2),
    "text": ("'0'", 2),
    "true": ("square(2) == 4", 2),
    "printed": ("print(0)", 2),
    "complains": ("import sys\nprint('no', file=sys.stderr)", 0),
    "exits": ("raise SystemExit", 0),
    "unreadable": ("assert square(", 0),
    "sets-up": ("later = square(4)", 2),
    "builds": ("assert later == 16", 2),
    "own-module": ("import mine\nassert mine.WHOSE == 'student'", 2),
    "given-module": ("import given\nassert given.WHOSE == 'teacher'", 2),
    # In short sleeps, because on Windows nbgrader cannot interrupt a long one.
    "slow": ("import time\nfor _ in range(200): time.sleep(0.1)", 0),
    "hidden": (
        "assert square(2) == 4\n### BEGIN HIDDEN TESTS\n"
        "assert square(-77) == 5929, 'fails for -77'\n### END HIDDEN TESTS",
        0,
    ),
}
if not SHOWS_CPU_TIME:
    del TESTS["slow"]
ANSWER = (
    "def square(x):\n    ### BEGIN SOLUTION\n    return x * x\n    ### END SOLUTION"
)
SETTINGS = """
c.Execute.pop("timeout", None)
c.ExecutePreprocessor.timeout = 3
c.Autograde.exclude_overwriting = {"own": ["mine.py"]}
"""


def scores(classroom):
    with Gradebook(f"sqlite:///{classroom}/gradebook.db", "overfitting") as gradebook:
        notebook = gradebook.find_submission_notebook("work", "own", "ann")
        return {grade.name: grade.auto_score for grade in notebook.grades}


def handed_in(folder):
    classroom = small_classroom(folder, lessons=["00_start_here"])
    with (classroom / CONFIG_FILE).open("a") as config:
        config.write(SETTINGS)
    cells = [cell(ANSWER, grade_id="answer", solution=True)] + [
        cell(source, grade_id=name, grade=True, locked=True, points=2)
        for name, (source, _) in TESTS.items()
    ]
    modules = dict.fromkeys(["mine.py", "given.py"], b"WHOSE = 'teacher'")
    own_assignment(classroom, "own", {"work": cells}, modules)
    work = Notebook(classroom / "release" / "own" / "work.ipynb")
    files = dict.fromkeys(modules, b"WHOSE = 'student'")
    files["work.ipynb"] = work.write("answer", "def square(x): return x * abs(x)")
    write_folder(classroom / "submitted" / "ann" / "own", files)
    return classroom


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    classroom = handed_in(tmp_path_factory.mktemp("ours"))
    grade(classroom, classroom / "submitted")
    return classroom


def test_the_scores_are_nbgraders(ours, tmp_path):
    prepare_kernels()
    plain = handed_in(tmp_path)
    command = [sys.executable, "-m", "nbgrader", "autograde", "own"]
    subprocess.run(command, cwd=plain, check=True, capture_output=True)
    assert scores(ours) == scores(plain) == {n: s for n, (_, s) in TESTS.items()}


def test_an_asserts_message_names_the_mistake_and_a_hidden_one_stays_hidden(ours):
    mistakes = {
        row["exercise"]: row["mistake"] for row in table(ours / "exercises.csv")
    }
    assert (mistakes["fails"], mistakes["hidden"]) == ("sign kept", "fails for -77")
    assert "sign kept" in (ours / "report.html").read_text("utf-8")
    page = feedback(ours, "ann", "own", "work")
    assert "sign kept" in page and "right only on the visible inputs" in page
    assert "-77" not in page


def test_a_test_that_the_teachers_own_answer_fails_is_flagged(ours):
    row = grades(ours)["ann"]
    assert row["status"] == "needs_review"
    for name in TESTS.keys() & {"zero", "slow"}:
        assert f"The source's own answer fails {name}." in row["notes"]
