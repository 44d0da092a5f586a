"""Checks for 11_bias_and_variance: the parts of an error, more data, and voting."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.random import Generator

from ..core.answer import Answer, Case
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, matches
from .squared_error import mean_square, scoring_mistakes

PARTS_SWAPPED = Mistake(
    "bias and variance swapped", "Both numbers are right. The squared bias comes first."
)
WHOLE_ERROR = Mistake(
    "whole error taken for the bias",
    "Your first number is the error of the single fits, which includes their variance. "
    "Bias compares the *average* fit with the truth.",
)
BIAS_CANCELS = Mistake(
    "bias averaged before squaring",
    "Too high in one place cancelled too low in another. Square the bias at each "
    "place, then average.",
)
ONE_AVERAGE = Mistake(
    "one average for the whole table",
    "You compared the truth with the mean of every prediction. The average fit has a "
    "value at each place, so give `mean` an `axis`.",
)
BIAS_NOT_SQUARED = Mistake(
    "bias not squared",
    "It is the *squared* bias that adds to the variance to make the error.",
)
ACROSS_PLACES = Mistake(
    "variance across places",
    "Your variance includes how the predictions change from place to place, which a "
    "good fit should do. Measure how the fits differ at one place: down each column.",
)
ROUND_THE_TRUTH = Mistake(
    "variance measured from the truth",
    "Your second number includes the bias. Variance is the spread round the average "
    "fit, and needs no truth.",
)
SPREAD_NOT_SQUARED = Mistake(
    "standard deviation for variance",
    "The variance is the mean *squared* distance from the average fit, with no root.",
)
ONE_FIT_FEWER = Mistake(
    "divided by one fit fewer",
    "Statistics often divides by n − 1. Here divide by the number of fits, so that the "
    "parts add up exactly.",
)
PLACES_SUMMED = Mistake(
    "summed over the places", "Average over the places, or a finer grid scores worse."
)


@exercise(
    "bias_and_variance(predictions, truth)",
    points=2,
    hints=[
        "Both parts are measured from the average fit. Along which axis do you average "
        "to get one value for each place?",
        "Bias compares the average fit with `truth`. Variance compares every row with "
        "the average fit. Each is a mean of squared differences.",
    ],
)
def bias_and_variance(answer: Answer, rng: Generator) -> Credit:
    def case(truth: np.ndarray, offset: np.ndarray, wobble: np.ndarray) -> Case:
        """Fits that sit `offset` from the truth, and wobble evenly round that."""
        table = truth + offset + wobble
        bias, spread = mean_square(offset), mean_square(wobble)
        fits, places = table.shape
        deviations = AnyOf(spread**0.5, wobble.std(axis=0).mean())
        mistakes = {
            PARTS_SWAPPED: (spread, bias),
            WHOLE_ERROR: (bias + spread, spread),
            BIAS_CANCELS: (offset.mean() ** 2, spread),
            ONE_AVERAGE: (
                mean_square(table.mean() - truth),
                AnyOf(spread, table.var()),
            ),
            BIAS_NOT_SQUARED: (
                AnyOf(bias**0.5, abs(offset).mean(), offset.mean(), -offset.mean()),
                spread,
            ),
            ACROSS_PLACES: (bias, AnyOf(table.var(), table.var(axis=1).mean())),
            ROUND_THE_TRUTH: (bias, AnyOf(bias + spread, (offset + wobble).var())),
            SPREAD_NOT_SQUARED: (bias, deviations),
            ONE_FIT_FEWER: (bias, spread * fits / max(fits - 1, 1)),
            PLACES_SUMMED: (
                AnyOf(bias, bias * places),
                AnyOf(spread, spread * places),
            ),
        }
        return Case((table, truth), (bias, spread), mistakes if fits > 1 else {})

    small = np.array([[-1.0, 2], [-1, -5], [2, 3]])
    wobble = rng.normal(0, 0.7, (4, 5))
    answer.expect(
        [
            case(np.array([1.0, 10]), np.array([3.0, -2]), small),
            case(
                rng.normal(0, 2, 5), rng.normal(0, 2, 5), np.vstack([wobble, -wobble])
            ),
            case(rng.normal(0, 2, 3), rng.normal(0, 2, 3), np.zeros((1, 3))),
        ]
    )
    return RIGHT


UNUSED_ROWS_SCORED = Mistake(
    "training error on rows left out",
    "Your training error covers all the training rows. Those beyond `size` were not "
    "fitted to, so they hide the gap.",
)
VALIDATION_CUT = Mistake(
    "validation set cut too",
    "Only the training set shrinks. Score every size on the same, whole validation "
    "set.",
)
SIZE_IGNORED = Mistake(
    "fitted to all the rows",
    "Every size got the same model. Call `fit` for each size, on that many rows.",
)
LAST_ROWS = Mistake(
    "not the first rows",
    "You fitted to rows from the end. `X[:size]` is the first `size` rows.",
)
ROWS_NOT_RESTORED = Mistake(
    "training set stays cut",
    "No size got more rows than the one before. If you assign the slice to `X_train`, "
    "the other rows are gone for the next size.",
)
LISTS_SWAPPED = Mistake(
    "training and validation errors swapped",
    "Both lists are right. The training errors come first.",
)
PAIR_A_SIZE = Mistake(
    "a pair for each size",
    "The numbers are right. Return two lists, one of training errors and one of "
    "validation errors, so that each can be plotted against `sizes`.",
)
SIZES_SORTED = Mistake(
    "sizes put in order", "Entry `i` of each list has to belong to `sizes[i]`."
)


def fit(X: np.ndarray, y: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A model whose prediction is its input plus a learned constant."""
    constant = np.mean(np.ravel(y) - np.ravel(X))
    return lambda X: np.ravel(X) + constant


@exercise(
    "errors_by_size(fit, X_train, y_train, X_val, y_val, sizes)",
    points=2,
    hints=[
        "Each size needs a model of its own. Which rows is it fitted to, and which two "
        "sets of rows is it scored on?",
        "In a loop over `sizes`, slice both `X_train` and `y_train` with `[:size]`. "
        "Use that slice for `fit` and again for the training error.",
    ],
    ready_made=["sklearn.learning_curve"],
)
def errors_by_size(answer: Answer, rng: Generator) -> Credit:
    def case(train: np.ndarray, val: np.ndarray, sizes: list[int]) -> Case:
        """`train` and `val` are what the model has to add to each row's input."""
        X, X_val = (np.arange(len(part), dtype=float) for part in (train, val))
        used = [train[:size] for size in sizes]
        learned = [rows.mean() for rows in used]

        def errors(sets: list[np.ndarray], constants: Any = learned) -> list[float]:
            return [mean_square(c - s) for s, c in zip(sets, constants, strict=True)]

        def curves(sets: list[np.ndarray]) -> tuple[list[float], list[float]]:
            return [s.var() for s in sets], errors(whole, [s.mean() for s in sets])

        whole, everything = [val] * len(sizes), [train] * len(sizes)
        right = curves(used)
        of_one_model = AnyOf(
            *(errors(s, [train.mean()] * len(sizes)) for s in (used, everything))
        )
        slips = [
            [scoring_mistakes(c - s) for s, c in zip(sets, learned, strict=True)]
            for sets in (used, whole)
        ]
        mistakes = {
            UNUSED_ROWS_SCORED: (errors(everything), right[1]),
            VALIDATION_CUT: (right[0], errors([val[:size] for size in sizes])),
            SIZE_IGNORED: (of_one_model, curves(everything)[1]),
            LAST_ROWS: curves([train[-size:] for size in sizes]),
            ROWS_NOT_RESTORED: curves([train[:n] for n in accumulate(sizes, min)]),
            LISTS_SWAPPED: right[::-1],
            PAIR_A_SIZE: np.transpose(right),
            SIZES_SORTED: curves(sorted(used, key=len)),
            **{
                slip: tuple(tuple(size[slip] for size in side) for side in slips)
                for slip in slips[0][0]
            },
        }
        data = X[:, None], X + train, X_val[:, None], X_val + val
        return Case((fit, *data, sizes), right, mistakes)

    answer.expect(
        [
            case(np.array([1.0, 5, 9, 1]), np.array([0.0, 4, 8]), [2, 3, 4]),
            case(rng.normal(0, 3, 12), rng.normal(1, 3, 7), [9, 3, 6]),
            case(rng.normal(0, 3, 8), rng.normal(1, 3, 5), [8, 2]),
        ]
    )
    return RIGHT


LABELS_AVERAGED = Mistake(
    "labels averaged",
    "Labels are names, so their mean or median says nothing: a 1 and a 7 do not make a "
    "4. Count the votes.",
)
ALONG_ROWS = Mistake(
    "a vote for each member",
    "You have a result for each row, which is a member. The votes on one example run "
    "down a column.",
)
VOTES_RETURNED = Mistake(
    "count instead of label",
    "That is how many votes each winner got. Return the label that got them.",
)
PLACE_RETURNED = Mistake(
    "position instead of label",
    "That is where each winner stands among the distinct labels in its column. Use it "
    "to look up the label.",
)
NO_VOTES = Mistake(
    "a label that nobody voted for",
    "With only one member, its labels have to win. Check that your count covers every "
    "label that can occur, from 0 to the largest, which may be above 9.",
)
TIE_NOT_LOWEST = Mistake(
    "tie not given to the lowest label",
    "When labels have equally many votes, take the lowest, whichever was cast first.",
)


@exercise(
    "majority_vote(labels)",
    points=1,
    hints=[
        "Solve it for one example first. Where in the table are its votes?",
        "`np.bincount` counts how often each of 0, 1, 2 and so on occurs in a 1-D "
        "array. What does the position of the largest count tell you?",
    ],
    ready_made=["scipy.mode", "statistics.mode", "torch.mode"],
)
def majority_vote(answer: Answer, rng: Generator) -> Credit:
    def case(winners: np.ndarray, *others: np.ndarray) -> Case:
        """Each winner gets two votes, and each of the others one."""
        table = np.array([others[0], winners, *others[1:], winners])
        means = table.mean(axis=0)
        rounded = means.round(), means.astype(int)
        mistakes = {
            LABELS_AVERAGED: AnyOf(means, *rounded, np.median(table, axis=0)),
            VOTES_RETURNED: np.full(len(winners), 2),
            PLACE_RETURNED: (np.array(others) < winners).sum(axis=0),
        }
        return Case((table,), winners, mistakes)

    small = case(*np.array([[9, 1, 4], [0, 8, 7], [1, 6, 8], [3, 5, 9]]))
    call = answer(*small.arguments)
    call.require(not matches(call.value, np.zeros(5), np.inf), ALONG_ROWS)
    drawn = rng.permuted(np.tile(np.arange(14)[:, None], 8), axis=0)
    call.expect(small.expected, small.mistakes)
    answer(np.array([[3, 0, 12]])).expect([3, 0, 12], otherwise=NO_VOTES)
    answer.expect([case(*drawn[:4])])
    tied = answer(np.array([[8, 2, 0], [3, 6, 9], [8, 6, 4], [3, 2, 9], [1, 0, 4]]))
    winners = tied.array((3,)).tolist()
    if winners != [3, 2, 4] and all(
        label in pair
        for label, pair in zip(winners, [(3, 8), (2, 6), (4, 9)], strict=True)
    ):
        tied.fail(TIE_NOT_LOWEST, "expected [3, 2, 4]")
    tied.expect([3, 2, 4])
    return RIGHT
