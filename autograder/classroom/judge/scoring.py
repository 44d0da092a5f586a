"""Runs a test cell, and says what it is worth.

A `check(...)` line is run here, and its seed never leaves this process. Any other code
is the teacher's own, and runs beside the answer as it does in nbgrader.
"""

import ast
from dataclasses import dataclass, replace
from itertools import groupby

from ...core.blame import attempt
from ...core.checking import VISIBLE_SEED, attempt_hidden
from ...core.mistakes import RAISED, Mistake
from ...core.registry import all_exercises
from ...core.result import CheckResult, Outcome
from ..notebook.masters import Master, MasterCell
from ..notebook.statements import analyse
from ..sandbox.kernel import Kernel
from ..sandbox.link import Failure, failure_of
from .remote import RemoteHarness

UNDEFINED = Mistake(
    "name not defined",
    "The test uses a name that your notebook does not define when it is run from the "
    "top.",
)
FAILED_TEST = "failed a test"
LONGEST_NAME = 80


@dataclass(frozen=True)
class Check:
    """`check(exercise, answer)`, on the visible inputs or on those of a hidden seed."""

    exercise: str
    answer: str
    hidden: int | None = None


# A check, or the source of the teacher's own code.
Part = Check | str


@dataclass(frozen=True, eq=False)
class Test:
    """`secret` runs only if `public` earns something. Students see `released`."""

    cell: MasterCell
    public: list[Part]
    secret: list[Part]
    released: list[Part]

    @property
    def is_checks_only(self) -> bool:
        return all(isinstance(part, Check) for part in self.public + self.secret)

    @property
    def trains(self) -> bool:
        checks = [part for part in self.public if isinstance(part, Check)]
        known = [all_exercises().get(check.exercise) for check in checks]
        return any(exercise and exercise.trains for exercise in known)

    def result(
        self, score: float, mistake: str = "", advice: str = "", evidence: str = ""
    ) -> CheckResult:
        name, points = self.cell.name.removesuffix("-check"), self.cell.points
        outcome: Outcome = "partly right" if score else "wrong"
        if score == points and not mistake:
            outcome = "right"
        return CheckResult(name, outcome, score, points, mistake, advice, evidence)


def tests_of(master: Master) -> dict[MasterCell, Test]:
    has_check = any(t.startswith("from autograder import") for t in master.statements)
    tests = {}
    for cell in filter(lambda cell: cell.is_test, master.cells):
        parts = _parts(cell.whole, has_check)
        released = _parts(cell.released.source, has_check)
        checks = [part for part in parts if isinstance(part, Check)]
        public = parts if parts == released else []
        if checks == parts:
            public = [check for check in checks if check.hidden is None]
        secret = [part for part in parts if part not in public]
        tests[cell] = Test(cell, public, secret, released)
    return tests


def score(
    test: Test, parts: list[Part], kernel: Kernel, seconds: float
) -> tuple[CheckResult, str]:
    """The lowest result of the parts, and any reason not to take it on trust."""
    results: dict[str, tuple[CheckResult, str]] = {}
    for part in parts:
        if isinstance(part, Check):
            # On hidden inputs, an exercise's result replaces its visible one.
            results[part.exercise] = latest = _checked(test, part, kernel, seconds)
        else:
            results[part] = latest = _tested(test, part, kernel)
        if latest[0].earns_nothing:
            return latest
    return min(results.values(), key=lambda found: found[0].score)


def _parts(source: str, has_check: bool) -> list[Part]:
    statements = analyse(source).statements
    calls = [_check_in(statement.node) for statement in statements]
    if not (has_check and any(calls)):
        return [source]
    parts: list[Part] = []
    pairs = zip(calls, statements, strict=True)
    for call, run in groupby(pairs, key=lambda pair: pair[0]):
        if call is None:
            parts.append("\n".join(statement.text for _, statement in run))
        else:
            visible = replace(call, hidden=None)
            parts += [c for c in dict.fromkeys([visible, call]) if c not in parts]
    return parts


def _check_in(node: ast.stmt) -> Check | None:
    match node:
        case ast.Expr(ast.Call(ast.Name("check"), arguments, keywords)):
            match [*arguments, *(keyword.value for keyword in keywords)]:
                case [ast.Constant(str(name)), answer]:
                    return Check(name, ast.unparse(answer))
                case [ast.Constant(str(name)), answer, ast.Constant(int(seed))]:
                    return Check(name, ast.unparse(answer), seed)
    return None


def _checked(
    test: Test, check: Check, kernel: Kernel, seconds: float
) -> tuple[CheckResult, str]:
    exercise = all_exercises().get(check.exercise)
    if exercise is None:
        return test.result(0), "The test checks an exercise that the course lacks."
    try:
        harness = RemoteHarness(kernel, kernel.call("harness", check.answer), seconds)
    except Exception as error:
        result = _failed(test, failure_of(error))
        return replace(result, evidence="") if check.hidden else result, ""
    if check.hidden is None:
        result = attempt(exercise, harness, VISIBLE_SEED)
    else:
        result = attempt_hidden(exercise, harness, check.hidden)
    kernel.call("end_check")
    # The teacher may have given the cell other points than the exercise has.
    points = test.cell.points
    earned = points if result.passed else result.score / result.points * points
    name = test.result(0).exercise
    return replace(result, exercise=name, score=round(earned, 4), points=points), ""


def _tested(test: Test, source: str, kernel: Kernel) -> tuple[CheckResult, str]:
    """As nbgrader reads a test: an error is 0, and a number at the end is the score."""
    shown, failed = kernel.call("test", source)
    if failed is not None:
        return _failed(test, kernel.noted(failed)), ""
    points = test.cell.points
    try:
        value = float(shown)
    except (TypeError, ValueError):
        ends_false = shown in ("False", "np.False_")
        concern = "The test ended in False, for which nbgrader gives full marks."
        return test.result(points), concern if ends_false else ""
    if 0 <= value <= points:
        return test.result(value, FAILED_TEST if points and not value else ""), ""
    concern = f"The test gave {value:g}, which is not a score out of {points:g}."
    return test.result(0 if value > points else points), concern


def _failed(test: Test, failure: Failure) -> CheckResult:
    evidence = failure.report
    match failure.name:
        case "NotImplementedError":
            return replace(test.result(0), outcome="not attempted")
        case "NameError":
            return test.result(0, UNDEFINED.name, UNDEFINED.advice, evidence)
        case "AssertionError" | "stderr":
            message = " ".join(failure.text.split())[:LONGEST_NAME]
            return test.result(0, message or FAILED_TEST, "", evidence)
    return test.result(0, RAISED.name, RAISED.advice, evidence)
