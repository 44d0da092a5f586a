"""Keeps an answer from being blamed for a fault in another answer that it calls."""

from collections.abc import Iterator
from dataclasses import replace

from . import mistakes as common
from .harness import AnyHarness
from .registry import Exercise, all_exercises
from .result import CheckResult
from .running import run_checker, wrong_result


def attempt(exercise: Exercise, harness: AnyHarness, seed: int) -> CheckResult:
    """Check an answer on this seed's inputs, without blaming it for another's fault."""
    result = run_checker(exercise, harness, seed)
    faulty = [] if result.passed else list(_faulty_helpers(exercise, harness, seed))
    if not faulty:
        return result
    names = " and ".join(f"`{helper.name}`" for helper in faulty)
    stand_ins = {
        helper.name: (helper.stand_in.__module__, helper.stand_in.__name__)
        for helper in faulty
        if helper.stand_in
    }
    if len(stand_ins) < len(faulty):
        if not result.earns_nothing:
            return result
        advice = f"{common.FAULTY_HELPER.advice} It calls {names}."
        return wrong_result(exercise, replace(common.FAULTY_HELPER, advice=advice), "")
    harness.use_stand_ins(stand_ins)
    try:
        result = run_checker(exercise, harness, seed)
    finally:
        harness.use_stand_ins({})
    note = f"Your own {names} is not right yet, so this check used a working one."
    return replace(result, advice=f"{result.advice} {note}".strip())


def _faulty_helpers(
    exercise: Exercise, harness: AnyHarness, seed: int
) -> Iterator[Exercise]:
    """The lesson's other answers that this one calls, and that fail their checks."""
    for name in dict.fromkeys(harness.helpers()):
        other = all_exercises().get(name)
        if other and other is not exercise and other.lesson == exercise.lesson:
            checked = run_checker(other, harness.for_helper(name), seed)
            if checked.earns_nothing:
                yield other
