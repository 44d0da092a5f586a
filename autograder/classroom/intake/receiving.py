"""Takes an upload in: each student's attempt at each lesson is kept in their record."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import UTC
from pathlib import Path

from ...course import CourseError
from ..lms import read_roster
from ..lms.description import Parts
from ..lms.people import Enrolment
from ..notebook.cells import Unreadable
from ..notebook.masters import Master, digest_of, step_folder
from ..setup.settings import is_copied, is_selected
from ..store.classroom import Classroom
from ..store.files import STAMPS, Contents
from ..store.history import Attempt, choose
from ..store.members import Sender
from ..store.records import Record
from .archives import Entry, Upload
from .attempts import Submission, sort_out
from .students import find_owners, in_student_folders, other_names

# A zip's times have no zone and are rounded down, so they can be out by this much.
ZIP_TIME_ERROR = (-2, 24 * 3600)
UNKNOWN = "?"
SUPERSEDED = ("superseded", "by work graded earlier")


@dataclass(frozen=True)
class Options:
    rosters: Sequence[Path] = ()
    # The upload's files count, whatever has come before.
    replace: bool = False
    # Which part of a path names the student, counting from 1.
    name_at: int = 0


@dataclass(frozen=True)
class Received:
    student: str
    master: Master | None

    @property
    def names(self) -> tuple[str, str, str]:
        master = self.master
        return self.student, *(
            (master.assignment, master.notebook) if master else ("", "")
        )


def receive(
    room: Classroom, path: Path, masters: list[Master], options: Options
) -> tuple[list[Entry], list[Received]]:
    """Every file with its fate, and the records that the upload bears on."""
    sheets = [read_roster(roster) for roster in options.rosters]
    below = _below_root(room, path)
    with closing(
        Upload(path, room.folder if below is None else room.records.folder)
    ) as upload:
        entries = upload.entries()
        wanted = _wanted(entries)
        lessons = [name for m in masters for name in (m.assignment, m.notebook)]
        if below is None:
            files = find_owners(wanted, path.resolve().stem, lessons, options.name_at)
        else:
            files = list(in_student_folders(wanted, below, room.course))
            entries = entries if below else [file.entry for file in files]
        submissions = sort_out(files, masters)
        if below is None and not options.name_at:
            _keep_people_apart(submissions, lessons)
        for master in {s.master for s in submissions if s.master}:
            master.require_current()

        senders = _senders(submissions)
        if below is None:
            room.roster.add_senders(senders)
        listed = defaultdict[str, list[Enrolment]](list)
        for submission, sender in zip(submissions, senders, strict=True):
            listed[sender.lesson] += submission.file.sent.members
        for lesson, members in listed.items():
            room.roster.add_rows(members, [lesson])
        for sheet in sheets:
            room.roster.add_sheet(sheet.students, list(listed))
        room.roster.save()

        received, saved = [], path.stat().st_mtime if path.is_file() else 0
        handed_in = {(sender.owner, sender.lesson) for sender in senders}
        for submission, sender in zip(submissions, senders, strict=True):
            in_place = below is not None
            student = sender.owner.name if in_place else room.roster.student_id(sender)
            own = Received(student, submission.master)
            if is_selected(room.course, *own.names):
                contents = _contents(room, submission)
                attempt = _attempt(submission, contents, sender.download, saved)
                is_misplaced = sender.download not in ("", UNKNOWN) and (
                    (sender.owner, sender.download) not in handed_in
                )
                attempt = replace(attempt, in_place=in_place, is_misplaced=is_misplaced)
                if not _keep(room, own, attempt, contents, options.replace):
                    submission.file.entry.fate = SUPERSEDED
                received.append(own)
            else:
                submission.file.entry.fate = ("ignored", "is left out by the settings")
    room.roster.reload()
    return entries, list(dict.fromkeys(received))


def _below_root(room: Classroom, upload: Path) -> Parts | None:
    """If the upload is the classroom, or its `submitted` folder, the way down to it."""
    root = Path(room.course.root)
    submitted = step_folder(room.course, "submitted", "*", "*")
    if upload.resolve() in submitted.parents and upload.resolve().is_relative_to(root):
        return upload.resolve().relative_to(root).parts
    return None


def _wanted(entries: list[Entry]) -> list[Entry]:
    for entry in entries:
        entry.fate = ("ignored", "is in no student's folder")
        if entry.is_clutter:
            entry.fate = ("ignored", "is a system or checkpoint file")
        elif entry.refusal:
            entry.fate = ("refused", entry.refusal)
    return [entry for entry in entries if not entry.is_clutter]


def _keep_people_apart(submissions: list[Submission], lessons: list[str]) -> None:
    """A folder that looks like several people is never taken for one's attempts."""
    plain = [submission for submission in submissions if not submission.owner.lms]
    names = [other_names([s.file, *s.rivals], lessons) for s in plain]
    crowded = [s for s, own in zip(plain, names, strict=True) if len(own) > 1]
    are_most = 2 * len({s.owner for s in crowded}) > len({s.owner for s in plain})
    # In Tue/Ann, Tue/Bo and Wed/Cy, the second folder is no more a student than Tue.
    if are_most or (crowded and all(names)):
        first = crowded[0]
        parts = enumerate(first.file.entry.parts, 1)
        raise CourseError(
            f'"{first.owner.name}" seems to hold the work of several people, such as '
            f"{first.file.entry.path} and {first.rivals[0].entry.path}. Say which part "
            "of the path names the student: "
            + ", ".join(f'--name-at {n} for "{part}"' for n, part in parts)
        )
    for submission in crowded:
        submission.concerns.insert(
            0,
            f"{submission.owner.name} seems to hold the work of several people. If so, "
            "grade that folder by itself, with --name-at.",
        )


def _senders(submissions: list[Submission]) -> list[Sender]:
    """A download is known by the last lesson that most in it have worked on."""
    lessons = defaultdict[Parts, Counter[str]](Counter)
    for s in submissions:
        if s.master and not s.is_bystander:
            lessons[s.file.address[:-1]][s.master.assignment] += 1
    downloads = {
        folder: max(name for name in counts if 2 * counts[name] > max(counts.values()))
        for folder, counts in lessons.items()
    }
    return [
        Sender(
            s.owner,
            s.master.assignment if s.master else "",
            downloads.get(s.file.address[:-1], UNKNOWN) if s.owner.lms else "",
        )
        for s in submissions
    ]


def _contents(room: Classroom, submission: Submission) -> Contents:
    content, companions = None, {}
    with suppress(Unreadable):
        content = submission.file.entry.read()
    for name, entry in submission.companions.items():
        if not is_copied(room.course, name, entry.size):
            entry.fate = ("ignored", "is left out by the settings")
        elif name.lower() not in STAMPS:
            with suppress(Unreadable):
                companions[name] = entry.read()
    return content, companions


def _attempt(
    submission: Submission, contents: Contents, download: str, saved: float
) -> Attempt:
    file, (content, companions) = submission.file, contents
    entries = [file.entry, *(submission.companions[name] for name in companions)]
    arrived = max(entry.arrived for entry in entries)
    least, most = ZIP_TIME_ERROR
    return Attempt(
        file.owner,
        file.entry.path,
        digest_of(content or b"", companions),
        order=arrived if file.sent.order is None else file.sent.order,
        seen=saved if least <= arrived - saved <= most else arrived,
        saved=saved,
        handed_in=file.sent.handed_in,
        late=file.sent.late,
        address=file.address[-1] if file.address else "",
        download=download,
        companions=list(companions),
        problem=submission.problem,
        is_blank=submission.is_blank,
        is_bystander=submission.is_bystander,
        notes=submission.notes,
        concerns=submission.concerns,
    )


def _keep(
    room: Classroom, own: Received, attempt: Attempt, contents: Contents, insist: bool
) -> bool:
    """Add an attempt to its record, and say whether it is the one that counts."""
    record = room.records.get(*own.names) or Record(*own.names)
    known = record.attempts
    now = max([time.time(), *(max(a.seen, a.insisted) + 1 for a in [attempt, *known])])
    if attempt.in_place:
        stamp = room.files.timestamp(record)
        handed_in = stamp.replace(tzinfo=UTC).timestamp() if stamp else None
        counts = choose(known).attempt if known else None
        # How it first arrived is still what the teacher needs to know.
        is_same = counts and attempt.digest in (record.digest, counts.digest)
        if (
            is_same
            and not insist
            and handed_in in (None, *(a.handed_in for a in known))
        ):
            return True
        attempt = replace(attempt, order=now, seen=now, handed_in=handed_in)
    if insist:
        attempt = replace(attempt, insisted=now)
    if attempt not in known:
        room.files.keep_attempt(record, attempt.digest, contents)
        known.append(attempt)
        room.records.save(record)
    return choose(known).attempt.digest == attempt.digest
