"""Checks for 04_polynomial_demo."""

from typing import Any

import numpy as np
from numpy.polynomial import Polynomial
from numpy.random import Generator

from ..core.answer import Answer, Case
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, Varying
from .squared_error import mean_square, scoring_mistakes

NO_CONSTANT = Mistake(
    "no column of ones",
    "The first column is x to the power 0. Without it, every curve is forced through "
    "the origin.",
)
ONE_POWER_SHORT = Mistake(
    "highest power missing",
    "The powers run from 0 up to `degree` itself, which makes `degree + 1` columns. "
    "`range` stops one short of its argument.",
)
ONE_POWER_ON = Mistake(
    "powers start at 1",
    "You have the right number of columns, but each holds the next power up. The "
    "first is x to the power 0.",
)
HIGHEST_FIRST = Mistake(
    "highest power first",
    "The columns are right but in reverse. Column `k` holds x to the power `k`.",
)
TRANSPOSED = Mistake(
    "rows and columns swapped",
    "You have a row for each power. A model wants a row for each example.",
)
RESHAPED = Mistake(
    "reshaped instead of transposed",
    "The numbers are right but in the wrong places. `reshape` keeps their order and "
    "only cuts new rows. To turn rows into columns, use `.T`.",
)
MULTIPLIED = Mistake(
    "multiples instead of powers",
    "Your columns are 0, x, 2x and so on, which can only ever draw a straight line. "
    "In Python, a power is `**`.",
)
WHOLE_NUMBERS = Mistake(
    "decimals cut off",
    "The powers lost their decimals. An array of integers cannot hold 0.25, so make "
    "yours an array of floats.",
)


def _working_features(x: np.ndarray, degree: int) -> np.ndarray:
    return np.vander(x, degree + 1, increasing=True)


@exercise(
    "polynomial_features(x, degree)",
    points=1,
    hints=[
        "Make one column at a time. What is column `k`, in terms of `x` and `k`?",
        "`x**2` squares every entry of `x`, and `x**0` is a column of ones.",
        "Collect the `degree + 1` columns in a list. `np.column_stack` sets them side "
        "by side.",
    ],
    ready_made=[
        "numpy.vander",
        "numpy.polyvander",
        "sklearn.PolynomialFeatures.transform",
    ],
    stand_in=_working_features,
)
def polynomial_features(answer: Answer, rng: Generator) -> Credit:
    def case(x: np.ndarray, degree: int) -> Case:
        table = _working_features(x, degree)
        powers = np.arange(degree + 1)
        mistakes = {
            # A table that starts as zeros keeps them in a column that is never filled.
            NO_CONSTANT: AnyOf(table[:, 1:], table * (powers > 0)),
            ONE_POWER_SHORT: AnyOf(table[:, :-1], table * (powers < degree)),
            ONE_POWER_ON: table * x[:, None],
            HIGHEST_FIRST: table[:, ::-1],
            TRANSPOSED: table.T,
            RESHAPED: table.T.reshape(table.shape),
            MULTIPLIED: np.outer(x, powers),
            WHOLE_NUMBERS: table.astype(int),
        }
        return Case((x, degree), table, mistakes if degree else {})

    answer.expect(
        [
            case(np.array([0.5, -3.0]), 3),
            case(rng.uniform(-2, 2, 9), int(rng.integers(4, 8))),
            case(rng.uniform(-2, 2, 1), 2),
            case(rng.uniform(-2, 2, 3), 0),
        ]
    )
    return RIGHT


POSITION = Mistake(
    "position instead of degree",
    "You returned where the best error stands in the list. Use that position to look "
    "up the degree.",
)
BY_TRAINING_ERROR = Mistake(
    "chosen by training error",
    "Training error falls with every degree, so this always picks the most flexible "
    "model. Only validation error can tell you when to stop.",
)
BY_GAP = Mistake(
    "chosen by the smallest gap",
    "A model can be equally bad on both sets. The aim is a low error on new points, "
    "not a small gap.",
)
BY_BOTH = Mistake(
    "training error mixed in",
    "Adding the two errors gives credit for memorising. Let validation decide alone.",
)
HIGHEST_ERROR = Mistake(
    "highest error chosen",
    "You picked the worst degree. With errors, lower is better.",
)
ERROR_RETURNED = Mistake(
    "error instead of degree",
    "That is the lowest validation error. Return the degree that reached it.",
)
FIRST_DIP = Mistake(
    "stopped at the first rise",
    "Validation error can rise and then fall lower still. Look at every degree.",
)
PAIRS_BROKEN = Mistake(
    "degrees parted from their errors",
    "Your function works only when `degrees` is in order. If you sort one list, the "
    "others have to move with it.",
)
TIE = Mistake(
    "tie not given to the lower degree",
    "When two degrees are equally good, take the simpler. It need not come first in "
    "the list.",
)


@exercise(
    "choose_degree(degrees, train_errors, val_errors)",
    points=1,
    hints=[
        "One of the two lists of errors should have no say at all. Which?",
        "Find the lowest validation error first. Then collect the degrees that reach "
        "it, and take the smallest.",
    ],
    spare=["train_errors"],
)
def choose_degree(answer: Answer, rng: Generator) -> Credit:
    def probe(
        degrees: list[int], train: list[float], val: list[float], best: int
    ) -> None:
        """`best` is the position of the right degree."""
        listed, gaps = np.array(degrees), np.subtract(val, train)
        mistakes = {
            TIE: Varying(*listed[np.equal(val, val[best])]),
            POSITION: np.argmin(val),
            BY_TRAINING_ERROR: listed[np.argmin(train)],
            BY_GAP: AnyOf(listed[gaps.argmin()], listed[np.abs(gaps).argmin()]),
            BY_BOTH: listed[np.add(train, val).argmin()],
            FIRST_DIP: listed[np.argmax(np.diff(val, append=np.inf) > 0)],
            HIGHEST_ERROR: listed[np.argmax(val)],
            ERROR_RETURNED: val[best],
            PAIRS_BROKEN: np.sort(listed)[np.argmin(val)],
        }
        if val.count(val[best]) > 1:
            # Any of the slips above may come with either way of settling a tie.
            mistakes = {TIE: mistakes[TIE]}
        answer(degrees, train, val).expect(degrees[best], mistakes)

    train, val = [0.9, 0.55, 0.5, 0.3, 0.05, 0.01], [0.92, 0.6, 0.7, 0.4, 0.5, 1.5]
    probe([1, 2, 4, 6, 9, 15], train, val, 3)
    errors = np.array([[8, 6, 5, 3, 0.1, 0.2], [9.9, 7, 7.5, 4.5, 5, 6]])
    train, val = (errors * rng.uniform(0.1, 2)).tolist()
    probe(np.cumsum(rng.integers(2, 5, 6)).tolist(), train, val, 3)
    probe([2, 5], [0.4, 0.1], [0.6, 0.2], 1)
    probe([2, 5], [0.4, 0.1], [0.6, 0.9], 0)
    probe([7], [0.4], [0.6], 0)
    probe([9, 1, 4], [0.1, 0.7, 0.2], [0.5, 0.9, 0.3], 2)
    probe([6, 8, 2], [0.2, 0.1, 0.5], [0.3, 0.7, 0.65], 0)
    probe([8, 3, 5, 1], [0.1, 0.3, 0.2, 0.6], [0.4, 0.4, 0.4, 0.7], 1)
    probe([1, 6, 2, 9], [0.8, 0.2, 0.4, 0.1], [0.9, 0.5, 0.5, 0.5], 2)
    return RIGHT


INSIDE = Mistake(
    "inside and outside swapped",
    "You marked the points that lie within the training range. `True` means outside.",
)
ONE_SIDE = Mistake(
    "only one end tested",
    "A point can be beyond the training data on the left or on the right.",
)
NEVER_OUTSIDE = Mistake(
    "no point marked",
    "Nothing came out `True`. Check which end each comparison uses, and how you join "
    "the two: no point is below the range *and* above it.",
)
ENDS = Mistake(
    "the ends counted as outside",
    "The smallest and largest training x are both part of the range.",
)
ASSUMED_SORTED = Mistake(
    "training points assumed sorted",
    "You took the first and last training points for the ends of the range, but a "
    "split shuffles them.",
)
FIXED_RANGE = Mistake(
    "range fixed at -1 to 1",
    "The range is whatever `x_train` covers, and differs from one split to the next.",
)
UNSEEN_POINTS = Mistake(
    "every unseen point marked",
    "A new point between two training points is not extrapolation. Compare with the "
    "two ends of the range.",
)
NO_BRACKETS = Mistake(
    "comparisons not in brackets",
    "Python works out `|` and `&` before `<` and `>`, so it tried to combine two "
    "numbers. Put each comparison in brackets of its own.",
)
OR_ON_ARRAYS = Mistake(
    "a whole array used as one condition",
    "`or`, `and`, `if` and `a < x < b` each need a single `True` or `False`. To "
    "combine arrays entry by entry, use `|` or `&`, and bracket each comparison.",
)


@exercise(
    "outside_range(x_train, x_new)",
    points=1,
    hints=[
        "Only two of the training points matter. Which two?",
        "Comparing an array with a number gives an array of `True` and `False`. "
        "`(a) | (b)` is `True` wherever either is.",
    ],
)
def outside_range(answer: Answer, rng: Generator) -> Credit:
    def probe(x_train: np.ndarray, x_new: np.ndarray) -> None:
        ends = np.sort(x_train)[[0, -1]]
        beyond = np.sign(x_new - np.clip(x_new, *ends))
        outside = beyond != 0
        mistakes = {
            INSIDE: AnyOf(~outside, ~outside & ~np.isin(x_new, ends)),
            ONE_SIDE: AnyOf(beyond < 0, beyond > 0),
            NEVER_OUTSIDE: np.zeros(len(x_new)),
            ENDS: AnyOf(*(outside | np.isin(x_new, end) for end in (ends, *ends))),
            ASSUMED_SORTED: (x_new < x_train[0]) | (x_new > x_train[-1]),
            FIXED_RANGE: np.abs(x_new) > 1,
            UNSEEN_POINTS: ~np.isin(x_new, x_train),
        }
        errors = {"truth value": OR_ON_ARRAYS, "ufunc 'bitwise_": NO_BRACKETS}
        answer(x_train, x_new, if_raises=errors).expect(outside, mistakes)

    probe(np.array([2.0, 5, 1, 3]), np.array([0.0, 1, 1.5, 4, 5, 7]))
    probe(np.array([-2.0, -4, 3, 0]), np.array([3.5, 3, -1, -4, 2, -6]))
    probe(rng.normal(3, 1, 7), rng.uniform(-1, 7, 12))
    return RIGHT


FITTED_TO_TRUTH = Mistake(
    "fitted to the truth",
    "Your polynomial was fitted to noise-free values. A real model gets only "
    "`y_train`, noise and all; the truth is for scoring it.",
)
TRAINING_ERROR = Mistake(
    "scored against the training points",
    "That is the training error, which rewards fitting the noise. Compare with the "
    "truth, on the grid.",
)
AT_TRAINING_X = Mistake(
    "compared only at the training points",
    "An overfitted curve is at its worst between and beyond the training points. "
    "Compare on `x_grid`.",
)
FIXED_TRUTH = Mistake(
    "truth fixed at sin 3x",
    "That is this lesson's truth, but your function has to work for any. Call the "
    "`truth` that it is given.",
)
COEFFICIENTS_REVERSED = Mistake(
    "coefficients in the wrong order",
    "`np.polyfit` puts the highest power first, and you read its result lowest power "
    "first. `np.polyval` reads it the right way round.",
)


@exercise(
    "error_against_truth(x_train, y_train, degree, truth, x_grid)",
    points=2,
    hints=[
        "There are three steps: fit, predict, score. Which arguments may each one see?",
        "`np.polyfit` gets the training points. `np.polyval` gets the coefficients and "
        "`x_grid`. Compare what it predicts with `truth(x_grid)`.",
    ],
)
def error_against_truth(answer: Answer, rng: Generator) -> Credit:
    def case(x: np.ndarray, y: np.ndarray, degree: int, truth: Any, grid: Any) -> Case:
        def misses(fitted_to: tuple[np.ndarray, np.ndarray], at: Any) -> np.ndarray:
            return Polynomial.fit(*fitted_to, degree)(at) - truth(at)

        errors = misses((x, y), grid)
        backwards = Polynomial(np.polyfit(x, y, degree))
        mistakes = {
            FITTED_TO_TRUTH: AnyOf(
                mean_square(misses((x, truth(x)), grid)),
                mean_square(misses((grid, truth(grid)), grid)),
            ),
            TRAINING_ERROR: mean_square(misses((x, y), x) + truth(x) - y),
            AT_TRAINING_X: mean_square(misses((x, y), x)),
            FIXED_TRUTH: mean_square(errors + truth(grid) - np.sin(3 * grid)),
            COEFFICIENTS_REVERSED: mean_square(backwards(grid) - truth(grid)),
            **scoring_mistakes(errors),
        }
        return Case((x, y, degree, truth, grid), mean_square(errors), mistakes)

    small = np.array([0.0, 1, 2]), np.array([0.0, 3, 3])
    x, grid = rng.permutation(np.linspace(-1, 1, 13)), np.linspace(-1.2, 1.2, 9)
    answer.expect(
        [
            case(*small, 1, np.square, np.array([0.5, 1.5, 3])),
            case(x, np.cos(x) + rng.normal(0, 0.5, 13), 4, np.cos, grid),
        ]
    )
    return RIGHT
