"""Checks for 14_trees_and_tables: the choice of a tree, and the backtest."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ..core.answer import Answer, Case
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf

BY_TRAINING = Mistake(
    "chosen by training score",
    "The smallest leaves always fit the training rows best. Only the validation scores "
    "say how a tree does on new rows.",
)
BY_GAP = Mistake(
    "chosen by the gap",
    "A tree that learns nothing has no gap at all. Judge by the validation score "
    "itself.",
)
LARGEST = Mistake(
    "largest leaves always chosen",
    "Those trees score far below the best, yet they passed your test. Print the mean "
    "validation score of each size, and the limit that you compare it with.",
)
R2_AS_ERROR = Mistake(
    "R² read as an error", "R² is a score, so the best is the highest, not the lowest."
)
PEAK_TAKEN = Mistake(
    "simpler tree passed over",
    "That size has the best mean score, but a tree with less capacity comes within "
    "`tolerance` of it.",
)
SMALL_LEAVES = Mistake(
    "small leaves taken for simple",
    "You picked the most flexible of the good trees. Which can memorise more: a tree "
    "with one row in each leaf, or one with a hundred?",
)
LUCKIEST_SPLIT = Mistake(
    "judged by its luckiest split",
    "That size has the best score on a single split. Compare the sizes by their mean "
    "over all the splits.",
)
NONE_GOOD = Mistake(
    "no size passed your test",
    "You took the best of no sizes at all. The best size is within any tolerance of "
    "itself, even 0, so check your limit and compare with `>=`.",
)
ORDER_ASSUMED = Mistake(
    "sizes assumed to be sorted",
    "You took the last good size in the list, but the list may be in any order.",
)
POSITION = Mistake(
    "position returned for the size",
    "That is where the right size stands in the list. Return the size itself.",
)


def _leaf_case(
    rising: ArrayLike, order: ArrayLike, ends: tuple[float, float], tolerance: float
) -> Case:
    """Six sizes: the third is best, its neighbours are close, and the fifth is lucky.

    `ends` holds the validation scores of the smallest and the largest.
    """
    size, order = np.asarray(rising), np.asarray(order)
    means = np.array([ends[0], 0.39, 0.4, 0.38, 0.36, ends[1]])
    luck = np.outer([1, -1, 1, -2, 8, 0], [-0.01, 0.02, -0.01])
    # So that neither the training score nor the gap always favours an end.
    fitted = (
        [1, 0.8, 0.7, 0.6, 0.5, ends[1] + 0.01]
        if tolerance
        else [0.9, 1, 0.7, 0.6, 0.4, 0.35]
    )
    train = np.outer(fitted, np.ones(3))
    arguments = (
        size[order].tolist(),
        train[order],
        (means[:, None] + luck)[order],
        tolerance,
    )
    good = [1, 2, 3] if tolerance else [2]
    mistakes = {
        BY_TRAINING: size[np.argmax(fitted)],
        BY_GAP: size[np.argmin(fitted - means)],
        LARGEST: size[-1],
        R2_AS_ERROR: size[means.argmin()],
        PEAK_TAKEN: size[2],
        SMALL_LEAVES: size[good[0]],
        LUCKIEST_SPLIT: size[4],
        ORDER_ASSUMED: size[order[np.isin(order, good)][-1]],
        POSITION: order.tolist().index(good[-1]),
    }
    return Case(arguments, size[good[-1]], mistakes)


@exercise(
    "choose_leaf_size(sizes, train_scores, val_scores, tolerance)",
    points=1,
    hints=[
        "Which of the two arrays speaks for new rows? Reduce it to one number for each "
        "size.",
        "Keep the sizes whose mean is no more than `tolerance` below the highest. Then "
        "look at the figure again: in which direction does capacity fall?",
    ],
    spare=["train_scores"],
)
def choose_leaf_size(answer: Answer, rng: Generator) -> Credit:
    sizes = [1, 8, 15, 30, 60, 120]
    drawn = np.sort(rng.choice(np.arange(7, 200), 6, replace=False))
    empty = dict.fromkeys(
        ["an empty sequence", "argument is empty", "zero-size array"], NONE_GOOD
    )
    for case in [
        _leaf_case(sizes, range(6), (-0.1, 0.2), 0.03),
        _leaf_case(sizes, [3, 5, 2, 0, 1, 4], (0.2, 0.1), 0.03),
        _leaf_case(drawn, rng.permutation(6), (0.1, 0.3), rng.uniform(0.021, 0.039)),
        _leaf_case(drawn, rng.permutation(6), (0.3, 0.1), 0),
    ]:
        answer(*case.arguments, if_raises=empty).expect(case.expected, case.mistakes)
    return RIGHT


OUTCOME_NOT_IN_YET = Mistake(
    "trained on outcomes that had not arrived",
    "Some of your training rows were asked before `today`, but their outcomes came "
    "later. A model trained that morning could not have had them.",
)
ALREADY_ASKED = Mistake(
    "validated on rows from before the model",
    "Some of your validation rows needed their prediction before `today`, when this "
    "model did not exist. A row need not be in either set.",
)
SAME_DAY = Mistake(
    "today on the wrong side",
    "Training happens first thing. An outcome that arrives on `today` is too late to "
    "learn from, and a prediction needed on `today` is this model's to make.",
)
ONE_DAY = Mistake(
    "validated on one day only",
    "The model stays in use after `today`, so it is also asked about every later row.",
)
SETS_SWAPPED = Mistake(
    "past and future swapped", "Return `(train, val)`, with the earlier rows first."
)
NUMBERS_FOR_MASKS = Mistake(
    "row numbers for True and False",
    "Those are the right rows. Return a `True` or `False` for every row of the table, "
    "as a comparison gives.",
)


def _backtest_case(timings: list[str], today: int, rng: Generator) -> Case:
    """A timing says if a row was asked, then known, before (<), on (=) or after (>)."""
    import pandas as pd

    asked, known = np.transpose([list(timing) for timing in timings])
    near, far = rng.integers(1, 4, len(timings)), rng.integers(4, 8, len(timings))
    days = {
        "asked": today + np.select([asked == "<", asked == ">"], [-far, near]),
        "known": today + np.select([known == "<", known == ">"], [-near, far]),
    }
    train, val = known == "<", asked != "<"
    late_train, late_val = known != ">", asked == ">"
    mistakes = {
        OUTCOME_NOT_IN_YET: AnyOf(
            (~val, val), (~late_val, late_val), (~late_val, val), (~val, ~train)
        ),
        ALREADY_ASKED: AnyOf((train, ~train), (late_train, ~late_train)),
        SAME_DAY: AnyOf((late_train, val), (train, late_val), (late_train, late_val)),
        ONE_DAY: (train, asked == "="),
        SETS_SWAPPED: (val, train),
        NUMBERS_FOR_MASKS: (np.flatnonzero(train), np.flatnonzero(val)),
    }
    return Case((pd.DataFrame(days), today), (train, val), mistakes)


@exercise(
    "backtest(table, today)",
    points=1,
    hints=[
        "Take a loan that was approved last month and falls due next month. Could you "
        "train on it this morning? Would this morning's model be asked about it?",
        "Each set needs one comparison with `today`, and each uses a different column.",
    ],
)
def backtest(answer: Answer, rng: Generator) -> Credit:
    every_kind = ["<<", "<<", "<=", "<>", "==", "=>", ">>"]
    shuffled = rng.permutation([*every_kind, "<>", "<<"]).tolist()
    answer.expect(
        [
            _backtest_case(["<<", "<>", ">>"], 10, rng),
            _backtest_case(every_kind, 20, rng),
            _backtest_case(shuffled, int(rng.integers(30, 300)), rng),
        ]
    )
    return RIGHT
