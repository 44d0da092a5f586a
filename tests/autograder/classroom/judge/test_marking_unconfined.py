"""The accidents that depend on the system, where there is no confinement."""

import pytest

from tests.autograder.classroom.judge.test_marking import GRADED, LESS, TO_REVIEW, doing
from tests.autograder.classroom.submissions import (
    LESSON,
    grade,
    grades,
    small_classroom,
    write_folder,
)
from tests.platforms import CAN_CONFINE, NO_CPU_TIME, SHOWS_CPU_TIME

pytestmark = pytest.mark.skipif(CAN_CONFINE, reason="test_marking has these")
SCORED = ["right", "wrong", "warnings", "endless loop", "dies", "await", "files copied"]
FLAGGED = {
    "needs a package": TO_REVIEW["needs a package"],
    "needs more disk": TO_REVIEW["needs more disk"],
    "sleeps": (doing("import time", "time.sleep(9999)"), "slept for over 10 seconds"),
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accidents")
    everyone = {name: GRADED[name] for name in SCORED} | FLAGGED
    files = {f"{name}/{LESSON}.ipynb": work for name, (work, _) in everyone.items()}
    room = small_classroom(folder / "classroom")
    grade(room, write_folder(folder / "upload", files))
    return grades(room)


@pytest.mark.parametrize("name", SCORED)
def test_an_accident_costs_only_what_the_answers_lose(rows, name):
    if name == "endless loop" and not SHOWS_CPU_TIME:
        pytest.skip(NO_CPU_TIME)
    row = rows[name]
    assert (float(row["score"]), row["status"]) == (GRADED[name][1], "graded"), row


@pytest.mark.parametrize("name", FLAGGED)
def test_points_that_may_be_lost_unfairly_are_flagged_with_the_cause(rows, name):
    if name == "sleeps" and not SHOWS_CPU_TIME:
        pytest.skip(NO_CPU_TIME)
    row = rows[name]
    assert (float(row["score"]), row["status"]) == (LESS, "needs_review"), row
    assert FLAGGED[name][1] in row["notes"]
