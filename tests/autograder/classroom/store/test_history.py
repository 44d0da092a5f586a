"""The attempt that counts is the same in whatever order the uploads are graded."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.autograder.classroom.own_course import (
    dated,
    download,
    reading_judge,
    scores,
    work,
)
from tests.autograder.classroom.submissions import grade, table, write_folder, write_zip
from tests.overfit_cli.test_grading import overfit

# The name in a download of the attempt of this day, and the student's id.
NAMES = {
    "Canvas": (lambda day: f"ann_1_{day}_first.ipynb", "ann_1"),
    "Moodle": (lambda day: "Ann_4_assignsubmission_file/first.ipynb", "Ann"),
    "Blackboard": (
        lambda day: f"hw_ann_attempt_2026-09-{day:02}-09-00-00_first.ipynb",
        "ann",
    ),
    "Brightspace": (
        lambda day: f"7-8 - Ann - Sep {day}, 2026 900 AM/first.ipynb",
        "Ann",
    ),
}
DAYS = st.lists(
    st.tuples(
        st.sampled_from(["lms", "hand", "again"]),
        st.sampled_from(["work", "work", None, ""]),
    ),
    min_size=2,
    max_size=4,
)


def uploads_of(days, lms, room, folder):
    """On each day a student hands in, sends a file by hand, or is downloaded again."""
    name, student = NAMES[lms]
    uploads, held = [], None
    for day, (how, kind) in enumerate([("lms", "work"), *days], 1):
        content = work(room, day if kind == "work" else kind)
        if how == "hand":
            files = {f"{student}/first.ipynb": content}
            uploads.append(dated(write_folder(folder / f"late{day}", files), day))
        else:
            held = {name(day): content} if how == "lms" else held
            uploads.append(download(folder / f"{day}.zip", held, day))
    return uploads


@settings(max_examples=15, deadline=None, derandomize=True)
@given(DAYS, st.sampled_from(list(NAMES)), st.data())
def test_the_order_of_grading_does_not_change_the_result(fresh, days, lms, data):
    with tempfile.TemporaryDirectory() as scratch, reading_judge():
        uploads = uploads_of(days, lms, fresh, Path(scratch))
        repeated = data.draw(st.sampled_from(uploads))
        results = []
        for order in (uploads, data.draw(st.permutations([*uploads, repeated]))):
            room = shutil.copytree(fresh, Path(scratch, f"room{len(results)}"))
            for upload in order:
                grade(room, upload)
            results.append(table(room / "grades.csv"))
    assert results[0] == results[1]
    (row,) = results[0]
    new = [(day, kind) for day, (how, kind) in enumerate(days, 2) if how != "again"]
    if new and new[-1][1] == "work":
        assert (row["score"], row["status"]) == (str(new[-1][0]), "graded")
    assert row["score"] != "0"


def test_a_blank_resubmission_is_flagged_and_an_old_download_can_be_insisted_on(room):
    for day, score in enumerate([4, 6, None], 1):
        files = {f"ann_1_{day}_a.ipynb": work(room, score)}
        overfit("grade", str(download(Path(f"{day}.zip"), files, day)))
    assert scores(room) == {("ann_1", "first"): ("6", "needs_review")}
    assert "--replace" in overfit("grade", "1.zip")
    overfit("grade", "1.zip", "--replace")
    overfit("grade", "2.zip")
    assert scores(room) == {("ann_1", "first"): ("4", "graded")}
    assert b"score = 4" in (room / "submitted/ann_1/first/first.ipynb").read_bytes()


@pytest.mark.parametrize("clock", ["right", "years behind"])
def test_a_file_sent_by_hand_does_not_come_back_over_a_newer_one(room, clock):
    def from_canvas(day, score):
        files = {f"ann_1_{day}_first.ipynb": work(room, score)}
        return dated(
            download(Path(f"{day}.zip"), files, day if clock == "right" else 1), day
        )

    late = dated(write_folder(Path("late"), {"ann_1/a.ipynb": work(room, 5)}), 3)
    for upload, score in [
        (from_canvas(2, ""), ""),
        (late, "5"),
        (from_canvas(4, 7), "7"),
        (late, "7"),
    ]:
        grade(room, upload)
        assert scores(room)["ann_1", "first"] == (
            score,
            "graded" if score else "unreadable",
        )


def test_attempts_in_no_known_order_are_flagged(room):
    for score in (3, 8):
        files = {"Ann_4_assignsubmission_file/a.ipynb": work(room, score)}
        grade(room, download(Path(f"{score}.zip"), files, 1))
    assert scores(room)["Ann", "first"][1] == "needs_review"
    grade(room, dated(write_folder(Path("late"), {"bo_2/a.ipynb": work(room, 5)}), 3))
    grade(room, download(Path("b.zip"), {"bo_2_9_a.ipynb": work(room, 6)}, 4))
    assert scores(room)["bo_2", "first"] == ("6", "needs_review")


def test_a_folder_beside_one_of_several_people_is_not_taken_for_a_student(room):
    paths = ["Tue/Ann", "Tue/Bo", "Wed/Cy", "Thu/Di"]
    write_zip(Path("a.zip"), {f"{path}.ipynb": work(room, 3) for path in paths})
    assert '--name-at 2 for "Ann.ipynb"' in overfit("grade", "a.zip", code=1)


def test_one_students_oddly_named_attempts_do_not_stop_the_class(room):
    paths = ["ann/analysis", "ann/plots", "bo/first", "cy/notes"]
    write_zip(Path("a.zip"), {f"{path}.ipynb": work(room, 3) for path in paths})
    overfit("grade", "a.zip")
    statuses = [status for _, status in scores(room).values()]
    assert statuses == ["needs_review", "graded", "graded"]


def test_a_folder_that_looks_like_several_people_is_not_merged(room):
    files = {f"Room 1/{name}.ipynb": work(room, 3) for name in ("ann", "bob")}
    write_zip(
        Path("a.zip"),
        files | {"Room 2/cy.ipynb": work(room, 4), "Room 2/di.ipynb": work(room, 5)},
    )
    assert '--name-at 2 for "ann.ipynb"' in overfit("grade", "a.zip", code=1)
    overfit("grade", "a.zip", "--name-at", "2")
    assert [(name, score) for (name, _), (score, _) in scores(room).items()] == [
        ("ann", "3"),
        ("bob", "3"),
        ("cy", "4"),
        ("di", "5"),
    ]
