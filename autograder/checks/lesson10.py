"""Checks for 10_cross_validation."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from ..core.answer import TOLERANCE, Answer, Call
from ..core.harness import Kept
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, matches
from . import lesson10_spies as spies
from .squared_error import mean_square, scoring_mistakes_of_each

SPLITTERS = [
    "sklearn._BaseKFold.__init__",
    "sklearn.BaseShuffleSplit.__init__",
    "sklearn.train_test_split",
]
CROSS_VALIDATORS = [
    "sklearn.cross_validate",
    "sklearn.cross_val_predict",
    "sklearn.Pipeline.__init__",
    "sklearn.BaseSearchCV.__init__",
]

NOT_ROW_NUMBERS = Mistake(
    "not row numbers",
    "Folds hold whole numbers from 0 to `n - 1`, so that `X[train]` picks rows. Yours "
    "hold floats, `True` and `False`, or numbers outside that range.",
)
PAIR_SWAPPED = Mistake(
    "training and validation swapped",
    "Each pair is `(train, val)`, with the held-out rows second.",
)
OVERLAP = Mistake(
    "validation rows in training",
    "A fold trains on some of the rows that it holds out, so its score would reward "
    "memorising.",
)


def _as_list(result: Kept) -> Any:
    return list(result.value) if isinstance(result.value, Iterator) else result.value


def _listed(answer: Answer, *arguments: Any, **options: Any) -> Call:
    """Call an answer that may yield its results, as scikit-learn's splitters do."""
    call = answer(*arguments, **options)
    return replace(call, value=answer.beside(_as_list, call.kept))


def _read_folds(call: Call, n: int, k: int) -> tuple[list[list[int]], list[list[int]]]:
    """Each fold's training rows and each fold's validation rows, sorted."""
    wanted = f"a list of {k} (train, val) pairs"
    sides = [
        side.array((None,))
        for fold in call.parts(k, wanted)
        for side in fold.parts(2, wanted)
    ]
    for rows in sides:
        whole = rows.dtype.kind in "iu" or rows.size == 0
        call.require(whole and ((rows >= 0) & (rows < n)).all(), NOT_ROW_NUMBERS)
    in_order = [sorted(rows.tolist()) for rows in sides]
    return in_order[::2], in_order[1::2]


ROWS_LEFT_OVER = Mistake(
    "rows never held out",
    "Some rows are in no validation part. When `k` does not divide `n`, the rows left "
    "over need a turn too.",
)
HELD_OUT_TWICE = Mistake(
    "rows held out more than once",
    "Some rows are held out twice. Shuffle once and cut that one order into parts. "
    "Fresh draws for each fold repeat rows, and so does `rng.choice` by default.",
)
UNEVEN = Mistake(
    "uneven folds",
    "The validation parts differ in size by more than one row. Share the remainder "
    "out among them.",
)
TRAINING_INCOMPLETE = Mistake(
    "training is not all the other rows",
    "A fold trains on every row that it does not hold out, once each.",
)
NOT_SHUFFLED = Mistake(
    "rows not shuffled",
    "Your folds follow the order of the rows. If the data were sorted by label, a fold "
    "could hold out a whole class. Shuffle before you cut.",
)
RNG_IGNORED = Mistake(
    "folds not drawn from rng",
    "The same generator state should give the same folds, and another state other "
    "folds. Draw from the `rng` that you are given, and from nothing else.",
)


@exercise(
    "k_fold(n, k, rng)",
    points=2,
    hints=[
        "Find the `k` validation parts first. How many times should you shuffle?",
        "`rng.permutation(n)` shuffles the row numbers. `np.array_split` cuts an array "
        "into nearly equal parts.",
        "For each part, the training rows are the other parts joined together. "
        "`np.concatenate` or `np.setdiff1d` will give you those.",
    ],
    ready_made=SPLITTERS,
)
def k_fold(answer: Answer, rng: Generator) -> Credit:
    def held_out(n: int, k: int, seed: int) -> tuple[Call, list[list[int]]]:
        call = _listed(answer, n, k, np.random.default_rng(seed))
        trains, vals = _read_folds(call, n, k)
        rows, turns = list(range(n)), [row for val in vals for row in val]
        if sorted(turns) != rows:
            swapped = sorted(row for train in trains for row in train) == rows
            call.require(not swapped, PAIR_SWAPPED)
            call.require(len(set(turns)) == len(turns), HELD_OUT_TWICE)
            call.fail(ROWS_LEFT_OVER, f"missing: {sorted({*rows} - {*turns})}")
        sizes = [len(val) for val in vals]
        call.require(np.ptp(sizes) <= 1, UNEVEN, f"sizes: {sizes}")
        for train, val in zip(trains, vals, strict=True):
            both = sorted({*train} & {*val})
            call.require(not both, OVERLAP, f"on both sides of one fold: {both}")
            call.require(sorted(train + val) == rows, TRAINING_INCOMPLETE)
        return call, sorted(vals)

    seed, other_seed = rng.integers(2**32, size=2).tolist()
    n = int(rng.integers(41, 60))
    for size in [(9, 3), (11, 4), (13, 4), (5, 5), (7, 2), (n, 7)]:
        held_out(*size, seed)
    call, vals = held_out(n, 3, seed)
    steps = {int(step) for val in vals for step in np.diff(val)}
    call.require(len(steps) > 1, NOT_SHUFFLED)
    again, other = held_out(n, 3, seed)[1], held_out(n, 3, other_seed)[1]
    call.require(again == vals != other, RNG_IGNORED)
    return RIGHT


FUTURE_IN_TRAINING = Mistake(
    "trained on the future",
    "A fold trains on rows that come after its block. A forecast can use only the "
    "past.",
)
PAST_DROPPED = Mistake(
    "part of the past left out",
    "Each fold trains on every row before its block, from row 0 up to the one just "
    "before it, so the training set grows from fold to fold.",
)
BLOCK_SIZE = Mistake(
    "blocks of the wrong size", "Each validation block holds exactly `size` rows."
)
LATEST_FIRST = Mistake(
    "latest block first", "The blocks are right, but the earliest should come first."
)
BLOCKS_APART = Mistake(
    "blocks do not follow one another",
    "A block is a run of consecutive rows, and the next starts on the row after it.",
)
ENDS_EARLY = Mistake(
    "newest rows never scored",
    "The last block has to end with the last row. Count back from the end to find "
    "where the first one starts.",
)


@exercise(
    "time_folds(n, k, size)",
    points=1,
    hints=[
        "Together, the blocks cover the last rows of the data. How many rows is that, "
        "and so where does the first block start?",
        "Each block starts `size` rows after the one before. Given a block's start, "
        "`np.arange` can make both the rows before it and the block itself.",
    ],
    ready_made=SPLITTERS,
)
def time_folds(answer: Answer, rng: Generator) -> Credit:
    k, size, spare = rng.integers([3, 4, 9], [7, 9, 99]).tolist()
    for n, folds, length in [(11, 3, 2), (k * size + spare, k, size), (5, 1, 4)]:
        call = _listed(answer, n, folds, length)
        trains, vals = _read_folds(call, n, folds)
        sized = [all(len(rows) == length for rows in side) for side in (trains, vals)]
        later = all(a[-1:] > b[-1:] for a, b in zip(trains, vals, strict=True))
        call.require(sized[1], PAIR_SWAPPED if sized[0] and later else BLOCK_SIZE)
        steps = np.diff(np.ravel(sorted(vals)))
        call.require((steps == 1).all(), BLOCKS_APART)
        call.require(max(vals)[-1] == n - 1, ENDS_EARLY)
        call.require(vals == sorted(vals), LATEST_FIRST)
        for train, val in zip(trains, vals, strict=True):
            call.require(not {*train} & {*val}, OVERLAP)
            call.require(all(row < val[0] for row in train), FUTURE_IN_TRAINING)
            call.require(train == list(range(val[0])), PAST_DROPPED)
    return RIGHT


def _judge(
    call: Call, right: list[float], slips: dict[Mistake, object], watch: spies.Watch
) -> None:
    """A fault counts only if it reached the result, so a spare call does no harm."""
    if not any(matches(call.value, v, TOLERANCE) for v in [right, *slips.values()]):
        call.array((len(right),))
        # Scoring the training rows as well is harmless, so blame that last.
        for fault in sorted(watch.faults, key=lambda fault: fault is spies.SEEN_ROWS):
            call.fail(fault, watch.faults[fault])
    call.expect(right, slips)


AVERAGED = Mistake(
    "folds averaged",
    "That is the mean over the folds. Return the list, with an error for each fold, so "
    "that the caller can see how much they vary.",
)
ONE_FOLD = Mistake(
    "only one fold returned",
    "You returned the first or the last fold's error alone. Collect them all inside "
    "the loop, and return after it.",
)


def _collecting_mistakes(errors: list[float]) -> dict[Mistake, object]:
    alone = AnyOf(errors[0], errors[-1], errors[:1], errors[-1:])
    return {AVERAGED: np.mean(errors), ONE_FOLD: alone}


@exercise(
    "fold_errors(step, model, X, y, folds)",
    points=2,
    hints=[
        "Loop over the folds. Which of `fit`, `transform` and `predict` may a "
        "validation row ever reach?",
        "In each fold, fit the step on `X[train]` and `y[train]`. Then use that one "
        "fit to transform both the training and the validation rows.",
        "Fit the model on the transformed training rows, predict for the transformed "
        "validation rows, and compare with `y[val]`.",
    ],
    ready_made=CROSS_VALIDATORS,
)
def fold_errors(answer: Answer, rng: Generator) -> Credit:
    if_raises = {
        "the step needs y": spies.STEP_WITHOUT_LABELS,
        "is not fitted": spies.NOT_FITTED,
        "not the same rows": spies.LABELS_APART,
        "the step itself": spies.STEP_FOR_ROWS,
        "no attribute 'score'": spies.OWN_SCORE,
    }
    in_time = [(np.arange(5), np.arange(5, 8)), (np.arange(8), np.arange(8, 12))]
    for n, folds in [
        (6, spies.folds_from(np.array([0, 1, 2, 1, 2, 0]))),
        (14, spies.folds_from(rng.permutation(14) % 4)),
        (12, in_time),
    ]:
        watch = spies.Watch(rng.permutation(n) + 10.0)
        misses = rng.uniform(1.5, 3, n).round(1) * (-1) ** np.arange(n)
        step, model = spies.Step(watch), spies.Model(watch, folds, misses)
        call = _listed(
            answer, step, model, watch.X, watch.y, folds, if_raises=if_raises
        )
        right = [mean_square(misses[val]) for _, val in folds]
        slips = scoring_mistakes_of_each(misses[val] for _, val in folds)
        _judge(call, right, _collecting_mistakes(right) | slips, watch)
    return RIGHT


INNER_REPORTED = Mistake(
    "winner's inner score reported",
    "Those are the errors that made each winner win, so they carry its luck. Score the "
    "winner on the outer validation rows.",
)
CHOSEN_OUTSIDE = Mistake(
    "chosen on the outer folds",
    "You reported the settings that did best on the outer validation rows. Those rows "
    "must have no say: choose on inner folds of the outer training rows.",
)
ONE_INNER_FOLD = Mistake(
    "chosen by one inner fold",
    "A single inner fold's error decided the winner. Compare the settings by their "
    "mean over all the inner folds.",
)
WORST_CHOSEN = Mistake(
    "worst setting chosen", "`score` returns an error, so the lowest mean wins."
)
ONE_SETTING = Mistake(
    "one setting for every outer fold",
    "Every outer fold reported the same setting, though their inner folds favour "
    "different ones. Start the search afresh in each, and score its own winner.",
)


@exercise(
    "nested_errors(settings, score, X, y, make_folds)",
    points=3,
    hints=[
        "There are three loops: outer folds, settings, inner folds. Which rows may the "
        "two inside loops see?",
        "In each outer fold, take `X[train]` and `y[train]` and treat them as the "
        "whole data set. `make_folds(len(train))` gives positions within those.",
        "Average `score` over the inner folds for each setting, and take the lowest. "
        "Call `score` once more with that setting, on the outer fold.",
    ],
    ready_made=CROSS_VALIDATORS,
)
def nested_errors(answer: Answer, rng: Generator) -> Credit:
    for n in (9, 18):
        tuning = spies.Tuning(n, rng)
        watch, by_part = tuning.watch, tuning.outer.T.tolist()
        by_setting = [tuning.outer_errors_of(setting) for setting in range(6)]
        right = by_part[spies.WINNER]
        slips = _collecting_mistakes(right) | {
            INNER_REPORTED: tuning.inner[:, spies.WINNER].mean(axis=1),
            CHOSEN_OUTSIDE: AnyOf(
                by_part[spies.BEST_OUTSIDE], min(by_setting, key=sum)
            ),
            ONE_INNER_FOLD: AnyOf(by_part[spies.BEST_FIRST], by_part[spies.BEST_LAST]),
            WORST_CHOSEN: by_part[spies.WORST],
        }
        call = _listed(
            answer, tuning.settings, tuning.score, watch.X, watch.y, tuning.make_folds
        )
        if not watch.faults:
            slips[ONE_SETTING] = AnyOf(*by_setting)
        else:
            # Misused folds all score alike, so the choice among settings means nothing.
            slips = _collecting_mistakes(right)
        _judge(call, right, slips, watch)
    return RIGHT
