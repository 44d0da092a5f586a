"""Blackboard: `assignment_USERNAME_attempt_DATE_file`, and its Grade Centre."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from itertools import takewhile

from ..intake.archives import Entry
from ..notebook.cells import Unreadable
from .description import Lms, Parts, Sent, named_like
from .people import Enrolment, Owner, key
from .sheets import Cells, Column, Sheet, column_of, students_in, text_at, value_of

FILE = re.compile(
    r"(?P<prefix>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
ASSIGNMENT = re.compile(r"(.*?)\s*(?:\[([^\[\]]*)\])?\s*\|\s*\d+")


class Blackboard(Lms):
    name = "Blackboard"

    def recognise(self, entries: list[Entry], wrappers: int) -> dict[Parts, Sent]:
        files = list(named_like(FILE, entries))
        usernames, sent = _usernames(files), {}
        for path, found, _ in files:
            with suppress(ValueError):
                username = usernames[found["prefix"]]
                sent[path] = Sent(
                    Owner(username, self.name, username),
                    found["file"] or "",
                    int(found["time"].replace("-", "")),
                    datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S").timestamp(),
                )
        return sent

    def enrolment(self, owner: Owner) -> Enrolment:
        return Enrolment("", (key("login", owner.lms_id),), label=owner.name)

    def label(self, owner: Owner) -> str:
        return owner.name

    def read_sheet(self, titles: list[str], rows: list[Cells]) -> Sheet | None:
        found = [ASSIGNMENT.fullmatch(title) for title in titles]
        if len(titles) < 2 or not any(found):
            return None
        if column_of(titles, "user ?name") is None:
            if len(titles) < 3 or any(found[:3]):
                return None
            # In any language, these come first.
            titles = ["Last name", "First name", "Username", *titles[3:]]
        columns = []
        for index, title in enumerate(found):
            if title and not re.fullmatch(
                r"(?i)(weighted )?total|overall grade", title[1]
            ):
                points = re.search(r"\d[\d.,]*", title[2] or "")
                columns.append(Column(index, title[1], points and value_of(points[0])))
        rows = [row for row in rows if text_at(row, column_of(titles, "user ?name"))]
        return Sheet(self.name, columns, students_in(titles, rows))


def _usernames(files: list[tuple[Parts, re.Match[str], Entry]]) -> dict[str, str]:
    """Split each `assignment_username`, although either may hold underscores."""
    downloads = defaultdict(set)
    usernames = {}
    for path, found, entry in files:
        downloads[path[:-1]].add(found["prefix"])
        username = "" if found["file"] else _on_receipt(entry)
        if username and found["prefix"].endswith(f"_{username}"):
            usernames[found["prefix"]] = username
    for prefixes in downloads.values():
        columns = zip(*(prefix.split("_")[:-1] for prefix in prefixes), strict=False)
        alike = takewhile(lambda words: len(set(words)) == 1, columns)
        shared = "_".join(words[0] for words in alike)
        for prefix in prefixes:
            after = prefix[len(shared) + 1 :] if shared else prefix.rpartition("_")[2]
            usernames.setdefault(prefix, after)
    return usernames


def _on_receipt(receipt: Entry) -> str:
    with suppress(Unreadable):
        first_line = receipt.read()[:500].decode(errors="replace").partition("\n")[0]
        if found := re.search(r"\(([^()]+)\)\s*$", first_line):
            return found[1]
    return ""
