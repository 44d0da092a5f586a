"""`check`: what a learner's notebook calls. It never raises."""

from dataclasses import replace
from typing import Any

from ..workspace import record
from . import mistakes as common
from .blame import attempt
from .harness import AnyHarness, Harness
from .inspection import error_line, own_traceback
from .registry import Exercise, all_exercises, no_such
from .result import CheckResult
from .running import run_checker, wrong_result
from .stale import error_that_left, watch_cells

VISIBLE_SEED = 0
watch_cells()


def check(name: str, function: Any, hidden: int | None = None) -> CheckResult:
    """Try your function on some inputs, and say what is wrong with it, if anything.

    A teacher's tests pass `hidden`, a seed from which more inputs are drawn. The
    feedback on those names the mistake and shows no input.
    """
    exercises = all_exercises()
    if not isinstance(name, str) or name not in exercises:
        evidence = no_such("exercise", name, exercises)
        return CheckResult("check", "wrong", 0, 0, "unknown exercise", "", evidence)
    exercise, harness = exercises[name], Harness(function)
    try:
        if error := error_that_left(name, function):
            result = wrong_result(exercise, common.CELL_FAILED, error_line(error))
        else:
            result = attempt(exercise, harness, VISIBLE_SEED)
        record(result.as_stored())
        if hidden is None or result.earns_nothing:
            return result
        return attempt_hidden(exercise, harness, hidden)
    except KeyboardInterrupt as interrupt:
        where = own_traceback(interrupt, getattr(function, "__module__", None))
    # The stop button shows the learner's lines, and none of the checker's.
    __tracebackhide__ = True
    raise KeyboardInterrupt().with_traceback(where)


def solved(name: str, function: Any) -> bool:
    """Whether an answer passes its check. If not, say that the cell is waiting."""
    exercise = all_exercises().get(name)
    passed = bool(exercise and run_checker(exercise, Harness(function), VISIBLE_SEED))
    if not passed:
        print(f"This cell uses your {name}. Run it again once that passes its check.")
    return passed


def attempt_hidden(exercise: Exercise, harness: AnyHarness, seed: int) -> CheckResult:
    """An attempt whose result holds no input, and no text that the answer chose."""
    result = attempt(exercise, harness, seed)
    if result.outcome != "wrong":
        return result
    if result.mistake == common.WRONG_VALUE.name:
        unseen = common.FAILS_UNSEEN
        result = replace(result, mistake=unseen.name, advice=unseen.advice)
    return replace(result, evidence="This showed on inputs that you have not seen.")
