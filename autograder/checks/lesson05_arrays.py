"""Checks for 05_l1_l2: shrinking weights and standardising features."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ..core import mistakes as common
from ..core.answer import Answer, Case
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, matches

HARD = Mistake(
    "hard threshold",
    "You zeroed the small weights and left the others as they were. The penalty pulls "
    "on every weight, so the large ones move towards zero too.",
)
SIGN_LOST = Mistake(
    "sign lost",
    "The sizes are right, but negative weights came out positive.",
)
OVERSHOOT = Mistake(
    "small weights cross zero",
    "A weight smaller than the threshold went through zero and out at the other side. "
    "It has to stop at zero.",
)
NEGATIVES_ZEROED = Mistake(
    "negative weights all zeroed",
    "A large negative weight matters as much as a large positive one. Compare its "
    "size with the threshold.",
)
ONE_DIRECTION = Mistake(
    "negative weights pushed away from zero",
    "Subtracting takes a negative weight further from zero. It has to move up.",
)
SMALL_KEPT = Mistake(
    "small weights left alone",
    "The large weights are right, but those within the threshold should end at zero.",
)
CLIPPED = Mistake(
    "clipped instead of shrunk",
    "You capped the weights at the threshold. That is the amount that each should "
    "lose, and the task asks for what is left.",
)
TESTED_AFTER_MOVING = Mistake(
    "weights tested after they moved",
    "You moved the weights and then tested the moved values, so some were changed "
    "twice. Decide what happens to each weight from the original `w`.",
)
LARGEST_TAKEN = Mistake(
    "np.max in place of np.maximum",
    "`np.max(a, 0)` finds the largest entry of `a` along axis 0. `np.maximum(a, 0)` "
    "compares each entry with 0.",
)
ZERO_WEIGHT = Mistake(
    "zero weight mishandled",
    "A weight that is already 0 should stay 0. If you divide by a weight's size, that "
    "makes 0/0, which is NaN.",
)
IF_ON_ARRAY = Mistake(
    "a whole array used as one number",
    "`if` and Python's own `max` need single numbers. `np.where` and `np.maximum` "
    "work entry by entry, on an array of any shape.",
)


@exercise(
    "soft_threshold(w, threshold)",
    points=2,
    hints=[
        "Try 3, -3, 0.4 and -0.4 by hand, with a threshold of 1.",
        "Treat a weight's size and its sign apart. The size goes down, but not below "
        "zero. The sign stays.",
        "`np.abs` and `np.sign` take a weight apart, and `np.maximum` puts a floor "
        "under every entry of an array.",
    ],
    ready_made=[
        "torch.softshrink",
        "torch.Softshrink.forward",
    ],
)
def soft_threshold(answer: Answer, rng: Generator) -> Credit:
    def case(shrunk: np.ndarray, small: np.ndarray, threshold: float) -> Case:
        """Work back from the result. Where it is zero, the weight was `small`."""
        w = np.where(shrunk, shrunk + np.copysign(threshold, shrunk), small)
        lowered = w - threshold * (w > 0)
        mistakes = {
            HARD: AnyOf(w * (shrunk != 0), w * (np.abs(w) >= threshold)),
            SIGN_LOST: np.abs(shrunk),
            OVERSHOOT: w - threshold * np.sign(w),
            NEGATIVES_ZEROED: shrunk.clip(min=0),
            ONE_DIRECTION: AnyOf(
                w - threshold,
                (w - threshold) * (shrunk != 0),
                (w - threshold) * (np.abs(w) >= threshold),
            ),
            SMALL_KEPT: AnyOf(
                np.where(shrunk, shrunk, w), np.where(np.abs(w) < threshold, w, shrunk)
            ),
            CLIPPED: w - shrunk,
            LARGEST_TAKEN: np.sign(w) * (np.abs(w).max(axis=0) - threshold),
            TESTED_AFTER_MOVING: AnyOf(
                shrunk * (np.abs(shrunk) > threshold),
                lowered + threshold * (lowered < 0),
            ),
        }
        return Case((w, threshold), shrunk, mistakes)

    first = case(np.array([2.5, -1.5, 0.3, 0, 0]), np.array([0, 0, 0, 0.2, -0.4]), 0.5)
    call = answer(*first.arguments, if_raises={"truth value": IF_ON_ARRAY})
    call.expect(first.expected, first.mistakes)
    call.keeps_inputs()

    threshold = rng.uniform(1, 2)
    sparse = rng.normal(0, 2, (3, 5)) * rng.integers(0, 2, (3, 5))
    drawn = case(sparse, rng.uniform(-threshold, threshold, (3, 5)), threshold)
    call = answer(*drawn.arguments, if_raises={"truth value": IF_ON_ARRAY})
    call.expect(drawn.expected, drawn.mistakes)
    call.keeps_inputs()
    answer(np.array([2.0, -2, 3]), 2.0).expect([0.0, 0, 1])
    answer(np.array([0.3, -4]), 0.0).expect([0.3, -4])
    answer(np.array([0.0, 3]), 1.0).expect([0.0, 2], {ZERO_WEIGHT: [np.nan, 2]})
    answer(np.array([-5.0, 0]), 2.0).expect([-3.0, 0], {ZERO_WEIGHT: [-3, np.nan]})
    return RIGHT


OWN_STATISTICS = Mistake(
    "validation set scaled by its own statistics",
    "The weights were learned on the training set's scale. If validation rows get "
    "another mean or spread, the same measurement becomes a different number.",
)
POOLED = Mistake(
    "statistics taken from both sets",
    "That is a leak: held-out rows have shaped the numbers that the model trains on.",
)
WRONG_AXIS = Mistake(
    "statistics not taken by column",
    "Each feature has its own units, so each column needs its own mean and its own "
    "standard deviation. Look at `axis`.",
)
SHAPES_CLASH = Mistake(
    "arrays of shapes that do not fit",
    "Print the shape of your mean and of your standard deviation. Each should have one "
    "entry for each column, which is what `axis=0` gives.",
)
VARIANCE = Mistake(
    "divided by the variance",
    "The variance is in squared units. Divide by the standard deviation.",
)
NOT_CENTRED = Mistake(
    "mean not subtracted",
    "The spread is right, but the training columns do not average zero.",
)
NOT_SCALED = Mistake(
    "not divided by the spread",
    "The columns are centred, but each is still in its own units.",
)
SAMPLE_DEVIATION = Mistake(
    "standard deviation with n - 1",
    "That is a fair convention, but this task uses `np.std` with its default `ddof`.",
)
VAL_UNTOUCHED = Mistake(
    "validation set not transformed",
    "The training set is right, but the validation set came back as it was. Check "
    "that you take the statistics before you overwrite `X_train`.",
)
SETS_SWAPPED = Mistake(
    "sets returned in the wrong order",
    "Both arrays are right. The training set comes first.",
)
CONSTANT_COLUMN = Mistake(
    "constant column mishandled",
    "A column that never varies in training has a standard deviation of 0. Subtract "
    "its mean, in both sets, and do not scale it. Scale the other columns as usual.",
)
SMALL_SPREAD = Mistake(
    "small spreads not scaled",
    "A column whose standard deviation is below 1 has to be stretched. Only a "
    "standard deviation of 0 is a special case.",
)
BRACKETS = Mistake(
    "only the mean divided",
    "Division comes before subtraction, so the subtraction needs brackets.",
)


@exercise(
    "standardise(X_train, X_val)",
    points=1,
    hints=[
        "You need one mean and one standard deviation for each column. Which rows may "
        "they come from?",
        "`axis=0` gives a statistic for each column. Apply the same two arrays to both "
        "sets.",
        "Dividing by 1 changes nothing, so swap any standard deviation of 0 for 1.",
    ],
    ready_made=[
        "sklearn.StandardScaler.fit",
        "sklearn.StandardScaler.transform",
        "sklearn.scale",
        "scipy.zscore",
    ],
)
def standardise(answer: Answer, rng: Generator) -> Credit:
    def case(train: Any, val: Any, centre: Any, spread: Any) -> Case:
        """Work back from the result, whose training columns are standard already."""
        raw = X_train, X_val = train * spread + centre, val * spread + centre
        both = np.vstack(raw)

        def by(mean: Any, deviation: Any) -> tuple[np.ndarray, ...]:
            return tuple((X - mean) / deviation for X in raw)

        own = [(m, s) for m in (X_val.mean(0), centre) for s in (X_val.std(0), spread)]
        by_row = [(X.T - X.mean(1)) / X.std(1) for X in raw]
        mistakes = {
            OWN_STATISTICS: AnyOf(*[(train, by(*pair)[1]) for pair in own[:-1]]),
            POOLED: by(both.mean(0), both.std(0)),
            WRONG_AXIS: AnyOf(
                by(X_train.mean(), X_train.std()),
                by(centre, X_train.std()),
                by(X_train.mean(), spread),
                tuple(X.T for X in by_row),
            ),
            VARIANCE: by(centre, spread**2),
            NOT_CENTRED: by(0, spread),
            NOT_SCALED: by(centre, 1),
            SAMPLE_DEVIATION: by(centre, X_train.std(0, ddof=1)),
            VAL_UNTOUCHED: (train, X_val),
            SETS_SWAPPED: (val, train),
            SMALL_SPREAD: by(centre, np.maximum(spread, 1)),
            BRACKETS: by(centre / spread, 1),
        }
        return Case(raw, (train, val), mistakes)

    train = np.array([[-1.0, 1], [1, 1], [-1, -1], [1, -1]])
    val = np.array([[2.0, 0.5], [0.5, -3], [3, 1]])
    # Columns at right angles to a column of ones have mean 0.
    with_ones = np.column_stack([np.ones(9), rng.normal(size=(9, 3))])
    drawn = 3 * np.linalg.qr(with_ones).Q[:, 1:], rng.normal(1, 2, (5, 3))
    for probe in (
        case(train, val, np.array([5.0, 100]), np.array([2.0, 10])),
        case(*drawn, rng.normal(0, 5, 3), rng.uniform(2, 9, 3) * [1, 0.05, 1]),
        case(train, val, np.array([-3.0, 2]), np.array([0.25, 0.5])),
    ):
        errors = {"be broadcast": SHAPES_CLASH, "truth value": IF_ON_ARRAY}
        call = answer(*probe.arguments, if_raises=errors)
        # Loose, for answers that add a tiny number to the standard deviation.
        call.expect(probe.expected, probe.mistakes, tolerance=1e-3)
        call.keeps_inputs()
    call = answer(np.array([[4.0, 1], [4, 5]]), np.array([[7.0, 9]]))
    expected = np.array([[0, -1], [0, 1]]), np.array([[3, 3]])
    got = [part.array((None, 2)) for part in call.parts(2, "two arrays")]
    # The constant column is to blame only if the other one is right.
    is_alone = matches([X[:, 1] for X in got], tuple(X[:, 1] for X in expected), 1e-3)
    fact = CONSTANT_COLUMN if is_alone else common.WRONG_VALUE
    call.expect(expected, tolerance=1e-3, otherwise=fact)
    return RIGHT
