"""The ways in which the stopping rule goes wrong, and curves that tell them apart."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator

from overfit_lib.stopping import early_stopping

from ..core.mistakes import Mistake
from ..core.values import Varying

LATE = Mistake(
    "stops one epoch late",
    "With patience 3, the third epoch in a row without improvement is the last one. "
    "Check your comparison, and that you make it at the end of that same epoch.",
)
EARLY = Mistake(
    "stops one epoch early",
    "With patience 3, three epochs have to pass without improvement. The best epoch is "
    "not one of them.",
)
TESTED_FIRST = Mistake(
    "patience tested before the epoch's loss",
    "You decide whether to stop before you look at the epoch's loss, so a record at "
    "the last moment is missed. Update the best first, and then test.",
)
NEVER_RESET = Mistake(
    "count never reset",
    "You counted all the epochs without improvement. A new best starts the wait again.",
)
PREVIOUS = Mistake(
    "compared with the previous epoch",
    "A loss can be lower than the one before it and still be no record. Compare with "
    "the best so far.",
)
NEVER_STOPS = Mistake(
    "never stops",
    "Every run went on to its last epoch, even when the patience had run out. Print "
    "how long it is since the best epoch, and check that you leave the loop.",
)
AT_ONCE = Mistake(
    "always ends at epoch 0",
    "Whatever the losses, your loop ends on its first turn. Look for a `return` or a "
    "`break` that is indented too far or too little, or a test that is true at once.",
)
NO_PATIENCE = Mistake(
    "stops at the first rise",
    "One bad epoch may be noise. Wait until there have been `patience` in a row.",
)
NO_RECORD = Mistake(
    "best epoch stays at 0",
    "However far the loss falls, no later epoch counts as your best. Check that your "
    "comparison asks whether the loss is *lower* than the record, and that you then "
    "update the best epoch.",
)
LOW_START = Mistake(
    "record starts too low",
    "Your rule works if the losses are low enough, but none of these counted as a "
    "record. Start the record at `np.inf`, which any loss beats.",
)
STALE_RECORD = Mistake(
    "best loss never updated",
    "You compared every loss with the first. When an epoch sets a record, that record "
    "becomes the one to beat.",
)
FIRST_COUNTED = Mistake(
    "epoch 0 counted against the patience",
    "The first epoch is always the best so far. If you start the record at its loss, "
    "do not then count it as an epoch without improvement.",
)
HIGHER_IS_BETTER = Mistake(
    "higher loss counted as better",
    "You kept the epoch with the highest loss. With a loss, lower is better.",
)
TIE = Mistake(
    "a tie counted as an improvement",
    "A loss that only equals the best is no improvement. Otherwise a flat curve would "
    "never stop.",
)
SMALL_GAINS = Mistake(
    "small improvements ignored",
    "Your rule works on a curve of this shape, but not when its steps are tiny. Some "
    "libraries ask for a least improvement. In this task, any lower loss is a record.",
)
NAN = Mistake(
    "NaN mishandled",
    "Your rule works when these NaNs are high losses, and a NaN should count just the "
    "same: it sets no record, and the patience can run out on it. Every `<`, `>` or "
    "`>=` with NaN is `False`, so ask whether the loss is better, not whether it is "
    "worse. `np.min` and `np.argmin` pick the NaN.",
)

# For each slip, the stop and the best epoch that each way of making it gives.
Slips = dict[Mistake, list[tuple[Any, Any]]]

BUMPY = [0.95, 0.8, 0.9, 0.7, 0.75, 0.6, 0.9, 0.8, 0.7, 0.75, 0.8, 0.85, 0.5, 0.55]
WAVY = [0.6, 0.7, 0.5, 0.55, 0.4, 0.65, 0.45, 0.3, 0.8, 0.9]
ORDINARY = [
    ([0.6, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99], 3),
    (BUMPY, 3),
    (WAVY, 2),
    (WAVY, 1),
    (BUMPY, 5),
    ([0.7, 0.8, 0.9, 0.6, 0.65, 0.75, 0.85, 0.95, 0.99], 3),
    ([0.3, 0.6, 0.2], 1),
    ([0.9, 0.7, 0.5, 0.6], 3),
    ([0.8, 0.4, 0.6, 0.5], 4),
    ([0.9, 0.7, 0.5], 2),
    ([0.4], 3),
]
TIED = [[0.9, 0.5, 0.5, 0.6, 0.5, 0.7, 0.8, 0.9, 0.95], [0.4, 0.4, 0.6, 0.7, 0.8, 0.9]]
WITH_NAN = [
    [0.9, 0.7, np.nan, 0.6, np.nan, 0.8, 0.7, 0.9, 0.95, 0.99],
    [0.6, np.nan, 0.5, 0.7, np.nan, 0.8, 0.9, 0.95, 0.99],
    # In these, the patience runs out on a NaN.
    [0.8, 0.5, 0.6, 0.7, np.nan, 0.4, 0.9],
    [0.7, 0.6, np.nan, np.nan, np.nan, np.nan, np.nan],
]


def ending(losses: Any, patience: int) -> tuple[int, int]:
    """The stop and the best epoch. Most curves are the same in every check."""
    return _ending(tuple(losses), patience)


@lru_cache(maxsize=256)
def _ending(losses: tuple[float, ...], patience: int) -> tuple[int, int]:
    stop = early_stopping(losses, patience)
    return stop.stop_epoch, stop.best_epoch


def curves(rng: Generator) -> Iterator[tuple[list[float], int, Slips]]:
    """Losses and a patience, with the slips that they can show. The simplest first."""
    for losses, patience in ORDINARY:
        yield losses, patience, dict(_slips(tuple(losses), patience))
    for losses, patience in (BUMPY, 3), (WAVY, 2):
        # Below zero, even a record that starts at 0 can be beaten.
        right, stuck = ending(losses, patience), _stuck(losses, patience)
        below = np.subtract(losses, 1).round(2).tolist()
        yield below, patience, {NO_RECORD: [*stuck, (right[0], 0)], LOW_START: [right]}
    for patience in 2, int(rng.integers(3, 8)):
        epochs = np.arange(rng.integers(16, 25))
        bowl = 1 + ((epochs - rng.integers(6, 14)) / 10) ** 2
        # As large as an ordinary squared error, and still under a start such as 9999.
        losses = (2000 * rng.uniform(bowl, bowl + 0.2)).tolist()
        yield losses, patience, {LOW_START: _stuck(losses, patience)}
    for losses in TIED:
        later_wins = np.subtract(losses, 1e-9 * np.arange(len(losses)))
        yield losses, 3, {TIE: [ending(later_wins, 3)]}

    # Each of the rest differs in just one way from a curve that comes before it.
    anything = [(Varying(*range(20)),) * 2]
    for floor, scale in (0, 1e-12), (0.5, 1e-4):
        for losses, patience in (BUMPY, 3), (WAVY, 2):
            flattened = (floor + scale * np.array(losses)).tolist()
            yield flattened, patience, {SMALL_GAINS: anything}
    for losses in WITH_NAN:
        yield np.nan_to_num(losses, nan=0.98).tolist(), 3, {}
    for losses in WITH_NAN:
        yield losses, 3, {NAN: anything}


def _stuck(losses: Any, patience: int) -> list[tuple[Any, Any]]:
    """The endings if no epoch sets a record, with and without counting epoch 0."""
    return [(min(stop, len(losses) - 1), 0) for stop in (patience - 1, patience)]


@cache
def _slips(curve: tuple[float, ...], patience: int) -> Slips:
    losses = np.array(curve)
    last, right = len(losses) - 1, ending(losses, patience)
    stuck = _stuck(losses, patience)

    def at(epoch: int) -> tuple[int, int]:
        return min(epoch, last), int(losses[: epoch + 1].argmin())

    def one_more(stop: int, best: int) -> tuple[int, int]:
        return min(stop + 1, last), best

    def counting(improved: np.ndarray) -> tuple[int, Varying]:
        """The ending if these are the epochs that count as improvements."""
        stop, best = ending(-np.cumsum(improved), patience)
        return stop, Varying(best, at(stop)[1])

    early = ending(losses, patience - 1) if patience > 1 else (0, 0)
    failures = np.flatnonzero(losses > np.minimum.accumulate(losses))
    stale = counting(losses < losses[0])
    slow_start = losses[:patience].argmin() == 0
    return {
        AT_ONCE: [(0, 0)],
        NO_RECORD: [*stuck, (right[0], 0)],
        LOW_START: [*stuck, right, right],
        NEVER_STOPS: [(last, Varying(*range(last + 1)))],
        NO_PATIENCE: [ending(losses, 1)],
        LATE: [ending(losses, patience + 1), one_more(*right)],
        EARLY: [early],
        TESTED_FIRST: [one_more(*early)],
        NEVER_RESET: [at([*failures[patience - 1 :], last][0])],
        PREVIOUS: [counting(np.diff(losses, prepend=np.inf) < 0)],
        STALE_RECORD: [stale, stuck[0] if slow_start else stale],
        FIRST_COUNTED: [stuck[0] if slow_start else right],
        HIGHER_IS_BETTER: [ending(-losses, patience)],
    }
