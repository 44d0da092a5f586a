"""Checks for 17_is_it_real: a set's size, a search's luck, and a fair measure."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ..core.answer import TOLERANCE, Answer, Call, Case
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf

CLASS_ROWS_ONLY = Mistake(
    "rarity ignored",
    "That many rows of the class would do. But the rows come at random, and only "
    "`share` of them are in the class.",
)
SHARE_MULTIPLIED = Mistake(
    "fewer rows for a rarer class",
    "You multiplied by `share`. The rarer the class, the more rows it takes to find "
    "enough of it.",
)
NOT_TWO_ERRORS = Mistake(
    "margin is not two standard errors",
    "The margin is the distance on each side of the score, and it has to hold two "
    "standard errors. Yours holds one, 1.96 or four.",
)
NOT_SQUARED = Mistake(
    "square root forgotten",
    "The standard error falls with the square root of the rows, so half the margin "
    "needs four times as many. Yours needs twice as many.",
)
TWO_NOT_SQUARED = Mistake(
    "half the rows needed",
    "When you square both sides to remove the root, the 2 in front of it becomes a 4.",
)
NOT_ROUNDED_UP = Mistake(
    "not rounded up",
    "Rows come whole, and rounding down leaves the margin too wide. Round up, once, at "
    "the end.",
)
ROUNDED_EARLY = Mistake(
    "rounded too early",
    "You rounded the number of rows in the class, and dividing by `share` magnified "
    "the difference. Round only at the end.",
)


def _rows_case(recall: float, margin: float, share: float) -> Case:
    def rounded(*counts: float) -> AnyOf:
        return AnyOf(*(way(n) for n in counts for way in (math.ceil, math.floor)))

    rows = 4 * recall * (1 - recall) / (share * margin**2)
    early = math.ceil(rows * share) / share
    mistakes = {
        NOT_ROUNDED_UP: AnyOf(rows, math.floor(rows), round(rows)),
        ROUNDED_EARLY: AnyOf(early, rounded(early)),
        CLASS_ROWS_ONLY: rounded(rows * share),
        SHARE_MULTIPLIED: rounded(rows * share**2),
        NOT_TWO_ERRORS: rounded(rows / 4, rows * 4, rows * 0.98**2),
        TWO_NOT_SQUARED: rounded(rows / 2),
        NOT_SQUARED: rounded(rows * margin, rows * margin / 2),
    }
    return Case((recall, margin, share), math.ceil(rows), mistakes)


@exercise(
    "rows_needed(recall, margin, share)",
    points=1,
    hints=[
        "On which rows is a recall measured? Their number is the `n` in the formula "
        "for the standard error.",
        "Set two standard errors equal to `margin`, and solve for `n`. Then ask how "
        "many rows you must collect for `n` of them to be in the class.",
    ],
)
def rows_needed(answer: Answer, rng: Generator) -> Credit:
    drawn = rng.uniform([0.6, 0.04, 0.02], [0.95, 0.09, 0.3]).tolist()
    probes = [(0.8, 0.06, 0.25), (0.9, 0.07, 1), (0.7, 0.09, 0.03), drawn]
    answer.expect([_rows_case(*probe) for probe in probes], tolerance=1e-9)
    return RIGHT


WINNER_OF_ALL_ROWS = Mistake(
    "winner picked on all the rows",
    "You scored the overall winner in every fold. The judging rows helped to make it "
    "the winner, so they still carry its luck. Pick afresh in each fold.",
)
ONE_PART_FOR_BOTH = Mistake(
    "picked and scored on the same rows",
    "A winner's score on the rows that chose it is the very thing that we distrust. "
    "Pick on `choose`, and score on `judge`.",
)
PARTS_SWAPPED = Mistake(
    "choosing and judging rows swapped",
    "Each fold is `(choose, judge)`: pick the winner on the first part.",
)
AGAINST_AVERAGE = Mistake(
    "all of the lead called luck",
    "You compared the best candidate with the average one. Part of that lead may be "
    "skill. The folds show how much of it survives on other rows.",
)
CHOOSING_SCORE_FIRST = Mistake(
    "best score taken from the folds",
    "The score that we would have reported is the best candidate's accuracy on all the "
    "rows. Subtract from that, not from the winners' scores on their choosing rows.",
)
FOLDS_POOLED = Mistake(
    "larger folds count for more",
    "You took one mean over the judging rows of all the folds. Score each fold first, "
    "and then average those scores.",
)
LAST_OF_A_TIE = Mistake(
    "tie given to the last candidate",
    "When candidates tie on the choosing rows, pick the first, as `argmax` does.",
)
HONEST_SCORE = Mistake(
    "honest score returned",
    "That is the honest estimate. The luck is how far the best score lies above it.",
)
LUCK_NEGATED = Mistake(
    "luck has the wrong sign",
    "Subtract the honest estimate from the best score, so that a flattering score "
    "gives a positive number.",
)
Folds = Sequence[tuple[np.ndarray, np.ndarray]]


def _search_case(correct: np.ndarray, folds: Folds) -> Case:
    def achieved(
        picking: Sequence[np.ndarray],
        scoring: Sequence[np.ndarray],
        table: np.ndarray = correct,
        weights: list[int] | None = None,
    ) -> float:
        winners = [table[rows].sum(axis=0).argmax() for rows in picking]
        pairs = zip(scoring, winners, strict=True)
        scores = [table[rows, winner].mean() for rows, winner in pairs]
        return float(np.average(scores, weights=weights))

    choose, judge = zip(*folds, strict=True)
    every = [np.arange(len(correct))] * len(folds)
    best, honest = achieved(every, every), achieved(choose, judge)
    mistakes = {
        WINNER_OF_ALL_ROWS: best - achieved(every, judge),
        ONE_PART_FOR_BOTH: AnyOf(*(best - achieved(r, r) for r in (choose, judge))),
        PARTS_SWAPPED: best - achieved(judge, choose),
        AGAINST_AVERAGE: best - correct.mean(),
        CHOOSING_SCORE_FIRST: achieved(choose, choose) - honest,
        FOLDS_POOLED: best - achieved(choose, judge, weights=list(map(len, judge))),
        LAST_OF_A_TIE: best - achieved(choose, judge, correct[:, ::-1]),
        HONEST_SCORE: honest,
        LUCK_NEGATED: honest - best,
    }
    return Case((correct, list(folds)), best - honest, mistakes)


def _folds(turns: np.ndarray) -> Folds:
    """A fold for each number in `turns`, judged by the rows that have that number."""
    judging = [turns == turn for turn in np.unique(turns)]
    return [(np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in judging]


@exercise(
    "search_luck(correct, folds)",
    points=2,
    hints=[
        "The mean of a column is that candidate's accuracy. Which rows may have a say "
        "in who wins a fold, and which in the winner's score?",
        "In each fold, `correct[choose].mean(axis=0)` scores every candidate, and "
        "`argmax` finds the winner. Look that one column up in the judging rows.",
    ],
)
def search_luck(answer: Answer, rng: Generator) -> Credit:
    small = np.array([[1, 0, 1], [1, 1, 0], [1, 0, 0], [0, 1, 1], [1, 1, 0]], bool)
    # Here the first fold has a tie, and the luck comes out negative.
    unlucky = np.array([[1, 0], [1, 1], [0, 0], [0, 0]], bool)
    cases = [
        _search_case(small, _folds(np.array([0, 0, 0, 1, 1]))),
        _search_case(unlucky, _folds(np.array([0, 1, 1, 1]))),
    ]
    for rows, candidates, folds in [(14, 5, 3), (23, 9, 4), (31, 12, 3)]:
        correct = rng.random((rows, candidates)) < 0.6
        cases.append(_search_case(correct, _folds(rng.permutation(rows) % folds)))
    answer.expect(cases)
    return RIGHT


ACCURACY = Mistake(
    "accuracy, which a constant can win",
    "This counts right answers, whichever class they are in, so with a rare class it "
    "favours always giving the common one. Weigh the two classes separately.",
)
RECALL = Mistake(
    "recall, which always saying yes wins",
    "Saying yes to everyone finds every positive. False alarms have to cost something.",
)
PRECISION = Mistake(
    "precision, which ignores the misses",
    "One safe yes gets a perfect precision, however many positives go unfound. Misses "
    "have to cost something.",
)
F1 = Mistake(
    "F1, which rewards always saying yes",
    "F1 gives no credit for the negatives that a model gets right. Always saying yes "
    "scores above 0, and very well if the 1s are the common class.",
)
NOT_RESCALED = Mistake(
    "balanced accuracy not rescaled",
    "That is a sound measure, but it gives a constant 0.5. Stretch it so that a "
    "constant gets 0 and perfect predictions still get 1.",
)
UNDEFINED = Mistake(
    "no score for these predictions",
    "Your measure gives NaN here, or divides by zero. Look for a count that can be 0, "
    "or a mean of no rows. A model that always gives one answer has to score 0.",
)
PERFECT_NOT_ONE = Mistake(
    "perfect predictions do not score 1",
    "Every one of these predictions is right, so they have to score exactly 1. Check "
    "the sign and the scale of your measure.",
)
GUESSING_NOT_ZERO = Mistake(
    "guessing does not score 0",
    "These predictions say yes to the same share of both classes, so they tell us "
    "nothing about which is which. That has to score 0.",
)
MENDING_UNREWARDED = Mistake(
    "a better prediction scores no higher",
    "Finding one more positive, or raising one false alarm fewer, has to raise the "
    "score.",
)
# How many positives there are and how many are flagged, then the same for negatives.
Counts = tuple[int, int, int, int]


def _familiar_measures(counts: Counts) -> dict[Mistake, np.ndarray]:
    """What each well-known measure gives: NaN where it is not defined."""
    positives, found, negatives, alarms = np.array(counts, float)
    right, rows = found + negatives - alarms, positives + negatives
    common = max(positives, negatives)
    above_constant = (right - common) / (rows - common)
    with np.errstate(invalid="ignore"):
        measures = {
            ACCURACY: [right / rows, 2 * right / rows - 1, above_constant],
            RECALL: [found / positives],
            PRECISION: [found / (found + alarms)],
            F1: [2 * found / (positives + found + alarms)],
            NOT_RESCALED: [(found / positives + 1 - alarms / negatives) / 2],
        }
    return {mistake: np.array(values) for mistake, values in measures.items()}


@exercise(
    "skill(y_true, y_pred)",
    points=2,
    hints=[
        "Try each measure that you know on two models: one that always says no, and "
        "one that always says yes. Which give both the same score?",
        "Work out the share of the positives that get a yes, and the share of the "
        "negatives. How do the two compare for a guess, and for a perfect model?",
    ],
)
def skill(answer: Answer, rng: Generator) -> Credit:
    calls: dict[Counts, Call] = {}
    faults: list[tuple[Counts, Mistake, str]] = []

    def score(counts: Counts) -> float:
        positives, found, negatives, alarms = counts
        sizes = [found, positives - found, alarms, negatives - alarms]
        rows = rng.permutation(np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], sizes, 0))
        if_raises = {"ZeroDivisionError": UNDEFINED}
        calls[counts] = answer(rows[:, 0], rows[:, 1], if_raises=if_raises)
        return calls[counts].number()

    common = 3 * int(rng.integers(5, 9))
    for counts in [
        (2, 0, 6, 0),
        (2, 2, 6, 6),
        (3, 1, common, common // 3),
        (8, 6, 4, 3),
    ]:
        if not abs(value := score(counts)) < TOLERANCE:
            faults.append(
                (counts, UNDEFINED if np.isnan(value) else GUESSING_NOT_ZERO, "")
            )
    for counts in [(2, 2, 6, 0), (common, common, 3, 0)]:
        if not abs(score(counts) - 1) < TOLERANCE:
            faults.append((counts, PERFECT_NOT_ONE, ""))
    # From a guess, one mistake at a time is put right: misses and false alarms in turn.
    for ladder in [
        [(4, 1, 12, 3), (4, 2, 12, 3), (4, 2, 12, 2), (4, 3, 12, 2), (4, 4, 12, 2)],
        [(9, 6, 3, 2), (9, 6, 3, 1), (9, 7, 3, 1), (9, 7, 3, 0), (9, 9, 3, 0)],
    ]:
        scores = [score(counts) for counts in ladder]
        for counts, before, after in zip(ladder[1:], scores, scores[1:], strict=False):
            if not after > before:
                note = f"With more mistakes, it returned {before:.5g}."
                faults.append((counts, MENDING_UNREWARDED, note))
    if not faults:
        return RIGHT

    def explains(mistake: Mistake) -> bool:
        values = np.array([_familiar_measures(counts)[mistake] for counts in calls])
        given = np.array([[call.number()] for call in calls.values()])
        return bool((np.isclose(values, given) | np.isnan(values)).all(axis=0).any())

    counts, fault, note = faults[0]
    named = filter(explains, _familiar_measures(counts))
    calls[counts].fail(next(named, fault), note)
