"""Runs one checker on one answer, and turns whatever happens into a result."""

import numpy as np

from . import mistakes as common
from .answer import Answer
from .guards import quietly, seeded
from .harness import AnyHarness
from .mistakes import Mistake, Wrong, is_unwritten
from .registry import Credit, Exercise
from .result import CheckResult, Outcome

# Of CPU time. Under nbgrader's limit for a cell, so that the feedback still appears.
SECONDS = 10
SECONDS_TO_TRAIN = 25
# These say more than "the inputs are ignored" would.
_SPEAK_FOR_THEMSELVES = (
    common.PRINTED,
    common.RETURNED_NONE,
    common.RAISED,
    common.SIGNATURE_CHANGED,
    common.TOO_SLOW,
)


def run_checker(exercise: Exercise, harness: AnyHarness, seed: int) -> CheckResult:
    """The result on this seed's inputs, whichever function is at fault."""
    name, points = exercise.name, exercise.points
    try:
        credit = _run(exercise, harness, seed)
    except NotImplementedError:
        advice = (
            f"Write your code in `{name}` and delete the `raise NotImplementedError()` "
            "line. Run that cell, then this one."
        )
        return CheckResult(name, "not attempted", 0, points, advice=advice)
    except Wrong as wrong:
        return wrong_result(exercise, *_sharpened(wrong, exercise, harness))
    score = round(max(0, min(credit.share, 1)) * points, 2)
    said = credit.reason, credit.evidence, credit.handed_in
    if score == points:
        return CheckResult(name, "right", score, points, "", *said)
    outcome: Outcome = "partly right" if score else "wrong"
    return CheckResult(name, outcome, score, points, credit.mistake, *said)


def wrong_result(exercise: Exercise, mistake: Mistake, evidence: str) -> CheckResult:
    said = mistake.name, mistake.advice, evidence
    return CheckResult(exercise.name, "wrong", 0, exercise.points, *said)


def _run(exercise: Exercise, harness: AnyHarness, seed: int) -> Credit:
    if not harness.is_function():
        raise Wrong(common.NOT_A_FUNCTION)
    rng = np.random.default_rng(seed)
    name, parameters = exercise.name, exercise.parameters
    answer = Answer(harness, name, parameters, exercise.ready_made, rng)
    seconds = SECONDS_TO_TRAIN if exercise.trains else SECONDS
    with quietly():
        harness.load_libraries()
        with seeded(), harness.limited_to(seconds):
            try:
                return exercise.checker(answer, rng)
            except (Exception, SystemExit) as error:
                if isinstance(error, Wrong) or is_unwritten(error):
                    raise
                # The checker was using what the answer returned, such as a model.
                raise Wrong(common.UNUSABLE, harness.explain(error)) from error
            finally:
                # A wrong result says more than whatever went wrong after it.
                answer.tally.settle()


def _sharpened(
    wrong: Wrong, exercise: Exercise, harness: AnyHarness
) -> tuple[Mistake, str]:
    """Point out parameters that a wrong answer never reads: often the real cause."""
    if wrong.mistake == common.TOO_SLOW and exercise.trains:
        return common.TOO_SLOW_TO_TRAIN, wrong.evidence
    read = harness.parameters_read()
    unread = [name for name in read if not read[name]]
    if not unread or wrong.mistake in _SPEAK_FOR_THEMSELVES:
        return wrong.mistake, wrong.evidence
    if len(unread) == len(read):
        return common.IGNORES_INPUTS, wrong.evidence
    needed = " or ".join(name for name in unread if name not in exercise.spare)
    note = needed and f"Your function never uses {needed}."
    return wrong.mistake, f"{wrong.evidence}\n\n{note}".strip()
