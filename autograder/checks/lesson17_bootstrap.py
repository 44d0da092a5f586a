"""Checks 17_is_it_real's bootstrap.

With only a few groups, each way of resampling can give only a few values. So the
values that come back show which way was used, whatever the random draws were.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from numpy.random import Generator

from ..core import mistakes as common
from ..core.answer import Answer, Call
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise

ALL_ALIKE = Mistake(
    "every resample the same",
    "Your gains do not vary. Draw afresh for each resample, and with replacement: "
    "without it you only put the same groups in another order.",
)
GAIN_NEGATED = Mistake(
    "gain has the wrong sign",
    "These are losses, so the new model gains when its loss is lower. Subtract the new "
    "model's from the old one's.",
)
REPEATS_DROPPED = Mistake(
    "a group drawn twice counts once",
    "A test such as `np.isin` only asks whether a group was drawn. A group that is "
    "drawn twice has to put its rows in twice.",
)
GROUPS_AVERAGED = Mistake(
    "mean of the groups' means",
    "That gives a group of one row as much weight as a group of fifty. The score is a "
    "mean over rows, so pool the rows of the groups that you drew.",
)
FIXED_COUNT = Mistake(
    "divided by the original number of rows",
    "Groups differ in size, so resamples do too. Divide each resample's total by the "
    "number of rows in that resample.",
)
TOO_MANY_GROUPS = Mistake(
    "as many groups drawn as there are rows",
    "A resample is as large as the set that it imitates: it has as many groups as the "
    "data has. Drawing more makes the interval too narrow.",
)
TOO_FEW_GROUPS = Mistake(
    "no resample holds every group",
    "With so few groups, some of the resamples should hold all of them. For each "
    "resample, draw as many groups as the data has.",
)
NO_ROWS = Mistake(
    "a gain is NaN",
    "The usual cause is the mean of no rows. The groups' labels need not be 0, 1, 2 "
    "and so on, so draw from the labels that really occur.",
)
UNPAIRED = Mistake(
    "models resampled separately",
    "Each model met different groups, so the luck of the draw does not cancel. Draw "
    "once for each resample, and score both models on those rows.",
)
BY_ROW = Mistake(
    "rows resampled, not groups",
    "Rows of one group are not independent, so drawing them one by one makes the "
    "interval too narrow. Draw groups, and take all the rows of each.",
)
UNEQUAL_CHANCES = Mistake(
    "groups drawn with unequal chances",
    "Every group should be equally likely. Drawing from `groups` itself favours the "
    "large ones, whose labels occur more often. Draw from the different labels.",
)
OWN_RANDOMNESS = Mistake(
    "resamples not drawn from rng",
    "The same generator state should give the same gains, and another state other "
    "gains. Draw from the `rng` that you are given, and from nothing else.",
)


@dataclass(frozen=True)
class _Probe:
    """Losses are whole numbers, so any mean over n of them is a multiple of 1/n."""

    old: np.ndarray
    new: np.ndarray
    groups: np.ndarray

    @cached_property
    def membership(self) -> np.ndarray:
        return np.unique(self.groups)[:, None] == self.groups

    def draws(self, size: int = 0) -> np.ndarray:
        """How often each group comes up, with a row for each possible resample."""
        count = len(self.membership)
        every = combinations_with_replacement(range(count), size or count)
        return np.array([np.bincount(drawn, minlength=count) for drawn in every])

    def means(self, values: np.ndarray, draws: np.ndarray) -> np.ndarray:
        weights = draws @ self.membership
        return weights @ values / weights.sum(axis=1)

    def possible(self) -> np.ndarray:
        return self.means(self.old - self.new, self.draws())

    def possible_by_mistake(self) -> dict[Mistake, np.ndarray]:
        gain, draws, rows = self.old - self.new, self.draws(), len(self.groups)
        of_each_group = self.means(gain, np.eye(len(self.membership)))
        apart = self.means(self.old, draws)[:, None] - self.means(self.new, draws)
        largest = rows * max(self.old.max(), self.new.max())
        return {
            GAIN_NEGATED: -self.possible(),
            REPEATS_DROPPED: self.means(gain, draws.clip(max=1)),
            GROUPS_AVERAGED: draws @ of_each_group / len(of_each_group),
            FIXED_COUNT: draws @ self.membership @ gain / rows,
            TOO_MANY_GROUPS: self.means(gain, self.draws(rows)),
            UNPAIRED: apart.ravel(),
            BY_ROW: np.arange(-largest, largest + 1) / rows,
        }


def _which(gains: np.ndarray, possible: np.ndarray) -> np.ndarray:
    """True where a gain, in the rows, is a possible value, in the columns."""
    return np.abs(gains[:, None] - possible) < 1e-4


def _all_among(gains: np.ndarray, possible: np.ndarray) -> bool:
    return bool(_which(gains, possible).any(axis=1).all())


@exercise(
    "resampled_gains(old, new, groups, repeats, rng)",
    points=3,
    hints=[
        "What would be different in another validation set: single rows, or whole "
        "groups? How many of them would it have?",
        "Before the loop, list the row numbers of each group. `np.unique` gives the "
        "labels, and `np.flatnonzero` the rows that have one.",
        "For each resample, draw that many groups with replacement and join their row "
        "numbers with `np.concatenate`. Use the same rows for both models.",
    ],
    ready_made=["scipy.bootstrap"],
)
def resampled_gains(answer: Answer, rng: Generator) -> Credit:
    def ask(probe: _Probe, repeats: int, seed: int) -> tuple[Call, np.ndarray]:
        generator = np.random.default_rng(seed)
        call = answer(probe.old, probe.new, probe.groups, repeats, generator)
        return call, call.array((repeats,))

    # No two of this probe's ten possible resamples have the same gain.
    small = _Probe(
        old=np.array([9.0, 4, 7, 20, 6, 3, 8]),
        new=np.array([8.0, 6, 5, 3, 6, 7, 4]),
        groups=np.array([7, 2, 7, 40, 7, 2, 7]),
    )
    labels = np.repeat(rng.choice(90, 4, replace=False), [1, 2, 2, 4])
    old, new = rng.integers(1, 30, (2, 9)).astype(float)
    drawn = _Probe(old, new, rng.permutation(labels))
    seed, other_seed = rng.integers(2**32, size=2).tolist()
    call, gains = ask(small, 150, seed)
    tried = [(small, call, gains), (drawn, *ask(drawn, 30, seed))]

    call.require(not np.isnan(gains).any(), NO_ROWS)
    call.require(not np.ptp(gains) < 1e-4, ALL_ALIKE)
    for probe, failed, values in tried:
        if _all_among(values, probe.possible()):
            continue
        stray = values[~_which(values, probe.possible()).any(axis=1)][0]
        note = f"No resample of whole groups has a gain of {stray:.5g}."
        slips = [(p.possible_by_mistake(), given) for p, _, given in tried]
        # Whole numbers, such as totals, would pass for means over the rows.
        is_whole = all((given % 1 == 0).all() for *_, given in tried)
        for mistake in () if is_whole else slips[0][0]:
            if all(_all_among(given, by[mistake]) for by, given in slips):
                failed.fail(mistake, note)
        failed.fail(common.WRONG_VALUE, note)

    times_drawn = _which(gains, small.possible()) @ small.draws()
    # Two resamples in nine hold all three groups, so 150 never go without by chance.
    call.require(times_drawn.all(axis=1).any(), TOO_FEW_GROUPS)
    # Chance alone moves a share by 0.022 or so.
    shares = times_drawn.mean(axis=0) / 3
    call.require(np.abs(shares - 1 / 3).max() < 0.125, UNEQUAL_CHANCES)
    first, again, other = (ask(small, 15, s)[1] for s in (seed, seed, other_seed))
    call.require((first == again).all() and (first != other).any(), OWN_RANDOMNESS)
    return RIGHT
