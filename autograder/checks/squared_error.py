"""The ways in which a mean squared error goes wrong, in whichever exercise."""

from collections.abc import Iterable

import numpy as np

from ..core.mistakes import Mistake
from ..core.values import AnyOf

SUMMED = Mistake(
    "sum instead of mean",
    "You added the squared errors up. A sum grows with the number of points, so two "
    "sets of different sizes could not be compared.",
)
ROOTED = Mistake(
    "square root taken",
    "That is the root of the mean squared error. This course leaves it squared.",
)
ABSOLUTE = Mistake(
    "absolute instead of squared errors",
    "You averaged the sizes of the errors. Squaring them makes one big miss count for "
    "more than several small ones.",
)
NOT_SQUARED = Mistake(
    "errors not squared",
    "You averaged the errors as they are, so a miss above cancels a miss below.",
)
DOUBLED = Mistake(
    "errors doubled instead of squared",
    "In Python, `* 2` doubles a number. Squaring it takes two stars: `** 2`.",
)
SQUARED_LAST = Mistake(
    "squared after averaging",
    "You averaged first, so misses above and below cancelled before you squared. "
    "Square each error, then average.",
)
HALVED = Mistake(
    "error halved",
    "Some books halve the squared error to tidy its gradient. This course does not.",
)


def mean_square(errors: np.ndarray) -> float:
    return float(np.vdot(errors, errors)) / errors.size


def scoring_mistakes(errors: np.ndarray) -> dict[Mistake, object]:
    """What each slip would give in place of the mean square of these errors."""
    right = mean_square(errors)
    return {
        SUMMED: right * errors.size,
        ROOTED: right**0.5,
        ABSOLUTE: np.abs(errors).mean(),
        NOT_SQUARED: AnyOf(errors.mean(), -errors.mean()),
        DOUBLED: AnyOf(2 * errors.mean(), -2 * errors.mean()),
        SQUARED_LAST: errors.mean() ** 2,
        HALVED: right / 2,
    }


def scoring_mistakes_of_each(sets: Iterable[np.ndarray]) -> dict[Mistake, object]:
    """The same for an answer that lists a mean square for each set of errors."""
    each = list(map(scoring_mistakes, sets))
    return {mistake: tuple(one[mistake] for one in each) for mistake in each[0]}
