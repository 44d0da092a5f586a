"""Checks for 12_double_descent."""

import numpy as np
from numpy.random import Generator

from ..core import mistakes as common
from ..core.answer import Answer, Call
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, matches, shown

DRAWN_TWICE = Mistake(
    "different features for validation",
    "The same row got different features in the two tables. That happens if the "
    "weights are drawn twice, or if each table is centred or scaled by itself.",
)
TABLES_SWAPPED = Mistake(
    "tables swapped",
    "The training features come first, and the validation ones second.",
)
NO_RELU = Mistake(
    "negative features",
    "A ReLU never gives a negative number. Apply it last, to the weighted sums of both "
    "tables. Without it, a wider layer is still only a linear model.",
)
NOT_RELU = Mistake(
    "not the ReLU of a weighted sum",
    "A feature should be the weighted sum of the row as given when that is positive, "
    "and 0 otherwise. Look for an absolute value, a bias, or a change to the inputs.",
)
WEIGHTS_SHARED = Mistake(
    "weights shared",
    "Your units all compute the same sum, apart from its scale. Each needs a separate "
    "draw for each column of the table.",
)
OFF_CENTRE = Mistake(
    "weights not centred on zero",
    "About half of the weights should be negative. `rng.random` draws from 0 to 1; in "
    "`rng.normal`, the mean comes first.",
)
WRONG_SPREAD = Mistake(
    "weights of the wrong size",
    "The weights' standard deviation should be 1 over the square root of `width`. "
    "`rng.normal` takes a standard deviation, not a variance.",
)
NOT_NORMAL = Mistake(
    "weights not normal",
    "The weights have the right spread, but not the bell shape of separate draws from "
    "a normal distribution.",
)
RNG_IGNORED = Mistake(
    "weights not drawn from rng",
    "The same generator state should give the same features, and another state other "
    "features. Draw from the `rng` that you are given, and from nothing else.",
)


@exercise(
    "random_features(X_train, X_val, width, rng)",
    points=2,
    hints=[
        "One matrix holds the whole layer. What shape turns a row of `X_train` into "
        "`width` sums, and how many such matrices should you draw?",
        "`rng.normal(mean, standard_deviation, shape)` draws it, and `@` makes the "
        "sums. `np.maximum` compares entry by entry, unlike `np.max`.",
    ],
    ready_made=["sklearn.BaseRandomProjection.fit"],
)
def random_features(answer: Answer, rng: Generator) -> Credit:
    def weights_used(
        others: np.ndarray, width: int, seed: int
    ) -> tuple[Call, np.ndarray]:
        # A row with a single 1 or -1 reveals that input's weights. Every row has its
        # opposite, so the table is centred, as the task promises.
        unit = np.eye(others.shape[1])
        X_train = np.vstack([unit, 0 - unit, -others, others])
        X_val = np.vstack([others[::-1], unit[:1]])
        call = answer(X_train, X_val, width, np.random.default_rng(seed))
        shapes = (len(X_train), width), (len(X_val), width)
        backwards = tuple(np.zeros(shape) for shape in shapes[::-1])
        call.require(not matches(call.value, backwards, np.inf), TABLES_SWAPPED)
        tables = call.parts(2, "the pair (F_train, F_val)")
        train, val = (
            table.array(shape).astype(float)
            for table, shape in zip(tables, shapes, strict=True)
        )
        call.require(min(train.min(), val.min()) >= 0, NO_RELU)
        same_rows = np.vstack([train[::-1][: len(others)], train[:1]])
        note = "Every row of X_val is also in X_train."
        call.require(np.allclose(val, same_rows, atol=1e-4), DRAWN_TWICE, note)
        weights = train[: len(unit)] - train[len(unit) : 2 * len(unit)]
        sums = X_train @ weights
        relu = np.allclose(2 * train, sums + np.abs(sums), atol=1e-4)
        call.require(relu and weights.any(), NOT_RELU)
        return call, weights

    seed, other_seed = rng.integers(2**32, size=2).tolist()
    weights_used(np.array([[2.0, -3]]), 4, seed)
    others = rng.normal(0, 2, (3, 5))
    for width in (300, int(rng.integers(700, 900))):
        call, weights = weights_used(others, width, seed)
        sizes = np.linalg.svd(weights, compute_uv=False)
        call.require(sizes[1] > 1e-3 * sizes[0], WEIGHTS_SHARED)
        # With 1,500 weights or more, each limit is over 7 standard errors away.
        mean, spread, wanted = weights.mean(), weights.std(), width**-0.5
        call.require(abs(mean) < 0.2 * spread, OFF_CENTRE, f"their mean is {mean:.3g}")
        note = f"their standard deviation is {spread:.3g}, not {wanted:.3g}"
        call.require(abs(spread / wanted - 1) < 0.15, WRONG_SPREAD, note)
        call.require(np.abs(weights).max() > 2.2 * spread, NOT_NORMAL)
    again, other = (weights_used(others, width, s)[1] for s in (seed, other_seed))
    call.require((again == weights).all() and (other != weights).any(), RNG_IGNORED)
    return RIGHT


POSITION = Mistake(
    "position instead of width",
    "You returned where the threshold stands in the array. Use that position to look "
    "up the width.",
)
SOME_SEEDS = Mistake(
    "not every seed fits",
    "At that width some seeds are within the tolerance, and some are not. One seed, or "
    "the average, is not enough: the worst has to qualify.",
)
PAST_THE_THRESHOLD = Mistake(
    "a wider model than needed",
    "Every seed fits at that width, but they do at a smaller one too. Any error up to "
    "and including `tolerance` counts, and `widths` need not be in order.",
)
LAST_MISS = Mistake(
    "no seed fits at that width",
    "Every error at that width is above the tolerance. Check the direction of your "
    "comparison, and if you sort `widths`, put the columns in the same order.",
)


@exercise(
    "interpolation_threshold(widths, train_errors, tolerance)",
    points=1,
    hints=[
        "Decide for each column whether it qualifies. Which of its errors settles "
        "that?",
        "Compare the table with `tolerance`, and use `.all` along the seeds' axis. The "
        "result can pick the qualifying entries out of `widths`.",
    ],
)
def interpolation_threshold(answer: Answer, rng: Generator) -> Credit:
    # In units of the tolerance, from the narrowest width: the fourth is the threshold.
    errors = np.array([[900, 0, 1.5, 1, 0.1, 0], [800, 50, 0, 0.5, 0.2, 0]])

    def probe(widths: np.ndarray, order: np.ndarray, tolerance: float) -> None:
        call = answer(widths[order], errors[:, order] * tolerance, tolerance)
        # What the table says of each width, however the answer came to choose it.
        facts = {widths[0]: LAST_MISS} | dict.fromkeys(widths[1:3], SOME_SEEDS)
        facts |= dict.fromkeys(widths[4:], PAST_THE_THRESHOLD)
        fact = facts.get(call.number(), common.WRONG_VALUE)
        place, first_fit = order.tolist().index(3), np.argmax(order >= 3)
        mistakes = {POSITION: AnyOf(3, place, first_fit)}
        call.expect(widths[3], mistakes, otherwise=fact)

    drawn = np.cumsum(rng.integers(10, 90, 6))
    probe(np.array([10, 20, 40, 80, 160, 320]), np.arange(6), 0.001)
    probe(drawn, np.array([4, 0, 5, 2, 3, 1]), 2.0 ** -rng.integers(20, 40))
    probe(drawn * 3, np.array([5, 3, 0, 1, 4, 2]), 0.25)
    answer(np.array([7]), np.array([[1e-20]]), 1e-9).expect(7)
    return RIGHT


NOT_SMALLEST = Mistake(
    "an exact fit, but not the smallest",
    "These weights hit every target, but a fit with a smaller norm does too. The "
    "smallest is a weighted sum of the rows of `F`.",
)
ONE_FOR_EACH_ROW = Mistake(
    "a number for each row",
    "You have one number for each row, but the weights have one for each column. If "
    "what you returned is `a`, there is one step left.",
)
SINGULAR = Mistake(
    "a system with no single solution",
    "With more columns than rows, neither `F` nor `F.T @ F` has an inverse. The system "
    "for `a` has a row and a column for each *row* of `F`.",
)
NOT_SOLVED = Mistake(
    "system not solved",
    "You multiplied or divided where the system needs solving. Dividing by a matrix "
    "works entry by entry; `np.linalg.solve` undoes a matrix product.",
)
NOT_EXACT = Mistake(
    "not an exact fit",
    "`F @ w` should equal `y`, and yours does not. There is no penalty or intercept "
    "here. Write out `F @ w = y` with the task's `w` put in.",
)


@exercise(
    "minimum_norm(F, y)",
    points=2,
    hints=[
        "Replace `w` in `F @ w = y` by `F.T @ a`. Which matrix now multiplies `a`, and "
        "what is its shape?",
        "`np.linalg.solve(A, b)` finds the `a` for which `A @ a` equals `b`. Then turn "
        "`a` into `w`.",
    ],
    ready_made=[
        "numpy.lstsq",
        "numpy.pinv",
        "scipy.lstsq",
        "scipy.pinv",
        "sklearn.Ridge.fit",
        "sklearn.LinearRegression.fit",
        "torch.linalg_lstsq",
        "torch.linalg_pinv",
    ],
)
def minimum_norm(answer: Answer, rng: Generator) -> Credit:
    def close(got: np.ndarray, wanted: np.ndarray) -> bool:
        return bool(np.linalg.norm(got - wanted) <= 1e-4 * np.linalg.norm(wanted))

    no_inverse = {"Singular matrix": SINGULAR, "must be square": SINGULAR}
    for F, y in [
        (np.array([[1.0, 0, 2], [0, 1, 1]]), np.array([7.0, 5])),
        (rng.normal(size=(4, 15)), rng.normal(size=4)),
        (rng.normal(size=(1, 3)), rng.normal(size=1)),
        (3 * np.eye(3) + rng.uniform(-0.7, 0.7, (3, 3)), rng.normal(size=3)),
    ]:
        rows, columns = F.shape
        call = answer(F, y, if_raises=no_inverse)
        a_row = rows < columns and matches(call.value, y, np.inf)
        call.require(not a_row, ONE_FOR_EACH_ROW)
        w, smallest = call.array((columns,)), np.linalg.lstsq(F, y)[0]
        if close(w, smallest):
            continue
        norms = f"Its norm is {np.linalg.norm(w):.4g}; {np.linalg.norm(smallest):.4g}"
        call.require(not close(F @ w, y), NOT_SMALLEST, f"{norms} is possible.")
        products = np.inner(F, F)
        unsolved = [y, products @ y, (1 / products) @ y, y / products.diagonal()]
        note = f"F @ w is {shown(F @ w)}"
        call.require(not any(close(w, a @ F) for a in unsolved), NOT_SOLVED, note)
        call.fail(NOT_EXACT, note)
    return RIGHT
