"""Checks for 02_three_way_split: the two ways to split rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from ..core.answer import Answer, Call
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, shown

READY_MADE_SPLITS = [
    "overfit_lib.split",
    "sklearn.train_test_split",
    "sklearn.BaseShuffleSplit.split",
    "sklearn._BaseKFold.split",
]

MASKS = Mistake(
    "True and False instead of row numbers",
    "A mask picks rows out too, but the task asks for their numbers. "
    "`np.flatnonzero` turns one into the other.",
)
STILL_IN_A_TUPLE = Mistake(
    "row numbers wrapped in a tuple",
    "`np.where(mask)` and `np.nonzero(mask)` return a tuple with the array inside it. "
    "`np.flatnonzero(mask)` returns the array itself.",
)
NOT_ROW_NUMBERS = Mistake(
    "not usable as row numbers",
    "Each part has to work as an index, as in `X[train]`. So it holds integers, from "
    "0 up to one less than the number of rows.",
)
OVERLAP = Mistake(
    "a row in two sets",
    "A row that the model trains on, or is chosen on, is no longer new to it. Each "
    "row belongs in one set only.",
)
REPEATS = Mistake(
    "a row drawn twice",
    "One set holds the same row more than once. `rng.integers` can repeat itself, and "
    "so can `rng.choice` unless you tell it not to.",
)
ROWS_LOST = Mistake(
    "rows left out",
    "Some rows are in no set. Decide what is held out, and let the training set be "
    "everything else.",
)
NOT_SHUFFLED = Mistake(
    "not chosen at random",
    "Whatever the generator, a set gets the same rows. Files are often sorted by "
    "label or by date, so let `rng` decide which rows go where.",
)
OWN_RANDOMNESS = Mistake(
    "the given generator ignored",
    "Two generators with the same seed gave different splits, so nobody could repeat "
    "your experiment. Take all your randomness from `rng`.",
)


def _arrays(call: Call, count: int) -> list[np.ndarray]:
    parts = call.parts(count, f"{count} arrays of rows")
    for part in parts:
        if isinstance(part.value, tuple) and len(part.value) == 1:
            part.require(np.ndim(part.value[0]) != 1, STILL_IN_A_TUPLE)
    return [part.array((None,)) for part in parts]


def _row_numbers(call: Call, count: int, n: int) -> list[np.ndarray]:
    """The parts of a split, which have to use each of the n rows exactly once."""
    parts = _arrays(call, count)
    for part in filter(len, parts):
        call.require(part.dtype != bool, MASKS)
        usable = part.dtype.kind in "iu" and part.min() >= 0 and part.max() < n
        call.require(usable, NOT_ROW_NUMBERS, f"There are {n} rows.")
        call.require(len(set(part.tolist())) == len(part), REPEATS)
    parts = [part.astype(int) for part in parts]
    uses = np.bincount(np.concatenate(parts), minlength=n)
    call.require(uses.max() == 1, OVERLAP, f"Shared: {shown(np.flatnonzero(uses > 1))}")
    call.require(uses.all(), ROWS_LOST, f"Missing: {shown(np.flatnonzero(uses == 0))}")
    return parts


def _require_chosen_by_rng(
    split: Callable[[Generator], Call], count: int, n: int, rng: Generator
) -> None:
    seed = int(rng.integers(2**32))
    calls = [split(default_rng(s)) for s in (seed, seed, seed + 1)]
    first, again, other = (
        [set(part.tolist()) for part in _row_numbers(call, count, n)] for call in calls
    )
    calls[0].require(first == again, OWN_RANDOMNESS)
    all_differ = all(a != b for a, b in zip(first, other, strict=True))
    calls[0].require(all_differ, NOT_SHUFFLED)


OUT_OF_ORDER = Mistake(
    "sets in the wrong order",
    "The sizes are right, but they belong to other sets. Training comes first, then "
    "validation, and the test set, if there is one, last.",
)
OF_THE_REMAINDER = Mistake(
    "a fraction of the remainder",
    "One fraction was applied to the rows left after the other set was taken. Both "
    "are fractions of all `n` rows.",
)
WRONG_SIZES = Mistake(
    "sets of the wrong size",
    "Each held-out set gets its own fraction of the `n` rows, and training gets the "
    "rest. Work out the three sizes first, and then where to cut.",
)
ZERO_FRACTION = Mistake(
    "fails when a fraction is 0",
    "A fraction of 0 should give an empty set. If you slice from the end, note that "
    "`-0` is `0`: `rows[-0:]` is every row, and `rows[:-0]` is none.",
)
FRACTIONAL_CUT = Mistake(
    "a size that is not an integer",
    "Multiplying by a fraction, or dividing with `/`, gives a float even when the "
    "result is whole. Use `round` or `int` before you slice or draw with it.",
)
SHUFFLED_IN_PLACE = Mistake(
    "None used as an array",
    "What should be an array is `None`. `rng.shuffle` reorders an array in place "
    "and returns `None`; `rng.permutation` returns the reordered array.",
)
SPLIT_ERRORS = {
    "slice indices must be": FRACTIONAL_CUT,
    "cannot be interpreted as an integer": FRACTIONAL_CUT,
    "or a single integer": FRACTIONAL_CUT,
    "'NoneType' object is not subscriptable": SHUFFLED_IN_PLACE,
    "'NoneType' has no len": SHUFFLED_IN_PLACE,
}


def _working_split(n: int, val: float, test: float, rng: Generator) -> Any:
    sets = np.searchsorted([n * val, n * (val + test)], rng.permutation(n) + 0.5)
    return tuple(rng.permutation(np.flatnonzero(sets == k)) for k in (2, 0, 1))


@exercise(
    "three_way_split(n, val_fraction, test_fraction, rng)",
    points=2,
    hints=[
        "Think of a pack of cards. Shuffle it once and cut it twice, and no card can "
        "be in two piles.",
        "`rng.permutation(n)` is the shuffled pack. How many rows does each held-out "
        "set need? Make those whole numbers.",
        "Take three slices of the one shuffled array, each starting where the last "
        "one ended. Leave the end of the final slice open, so that no row is lost.",
    ],
    ready_made=READY_MADE_SPLITS,
    stand_in=_working_split,
)
def three_way_split(answer: Answer, rng: Generator) -> Credit:
    def split(n: int, val: float, test: float, generator: Generator = rng) -> Call:
        return answer(n, val, test, generator, if_raises=SPLIT_ERRORS)

    def sizes_of(call: Call) -> list[int]:
        return [len(part) for part in _row_numbers(call, 3, call.arguments["n"])]

    sizes_of(split(8, 0.25, 0.125))
    # Eighths are exact in binary, so every way of rounding gives these sizes.
    for scale in (1, int(rng.integers(2, 9))):
        call = split(32 * scale, 0.25, 0.125)
        sizes = sizes_of(call)
        wanted, *remainders = (
            scale * np.array([[20, 8, 4], [21, 7, 4], [21, 8, 3]])
        ).tolist()
        note = f"The sizes are {sizes}; expected {wanted}."
        mistakes = {OF_THE_REMAINDER: AnyOf(*remainders)}
        fact = OUT_OF_ORDER if sorted(sizes) == sorted(wanted) else WRONG_SIZES
        call.about(sizes).expect(wanted, mistakes, otherwise=fact, note=note)

    val, test = rng.uniform(0.1, 0.4, 2).round(2).tolist()
    drawn = int(rng.integers(50, 200)), val, test
    for n, val, test in [(11, 0.25, 0.125), (10, 0.25, 0.25), (7, 0.4, 0.4), drawn]:
        call = split(n, val, test)
        sizes = sizes_of(call)
        # The set that is cut last may collect the rounding of both the others.
        close = np.abs(np.subtract(sizes[1:], [n * val, n * test])).max() < 2
        call.require(close, WRONG_SIZES, f"The sizes are {sizes}.")
    _require_chosen_by_rng(lambda r: split(120, 0.25, 0.375, r), 3, 120, rng)

    for fractions, wanted in ((0.25, 0.0), [6, 2, 0]), ((0.0, 0.25), [6, 0, 2]):
        call = split(8, *fractions)
        sizes = [len(part) for part in _arrays(call, 3)]
        call.require(sizes == wanted, ZERO_FRACTION, f"Expected sizes {wanted}.")
        sizes_of(call)
    return RIGHT


GROUP_DIVIDED = Mistake(
    "a group on both sides",
    "Some group has rows in both sets, so the model could recognise it. Choose whole "
    "groups, and then find all their rows, wherever they stand.",
)
GROUPS_RETURNED = Mistake(
    "groups instead of rows",
    "Your arrays hold the groups' IDs, or their places in a list of groups. Go one "
    "step further, to the numbers of the rows that belong to them.",
)
GROUP_COUNT = Mistake(
    "wrong number of groups held out",
    "`val_fraction` is a share of the distinct groups, not of the rows. Draw from a "
    "list that names each group once, and draw none twice.",
)
NONE_HELD_OUT = Mistake(
    "no group held out",
    "Print the groups that you chose, and then the rows that match them. If you use "
    "`np.isin`, give it a list or an array: in a Python `set` it finds nothing.",
)
IDS_ASSUMED = Mistake(
    "IDs assumed to count up from 0",
    "Your split works when the groups are numbered from 0 with no gaps, but not with "
    "other IDs. Find out which IDs `groups` really holds.",
)


@exercise(
    "split_by_group(groups, val_fraction, rng)",
    points=2,
    hints=[
        "Split the people first. Their rows then follow them.",
        "`np.unique(groups)` names each group once. Shuffle that list, and take the "
        "share that validation needs.",
        "`np.isin(groups, chosen)` is `True` for each row whose group was chosen, `~` "
        "flips it, and `np.flatnonzero` turns either into row numbers.",
    ],
    ready_made=READY_MADE_SPLITS,
)
def split_by_group(answer: Answer, rng: Generator) -> Credit:
    def split(groups: np.ndarray, fraction: float, generator: Generator = rng) -> Call:
        return answer(groups, fraction, generator, if_raises=SPLIT_ERRORS)

    def judge(groups: np.ndarray, fraction: float, miscount: Mistake) -> None:
        call, ids = split(groups, fraction), np.unique(groups)
        returned = np.sort(np.concatenate(_arrays(call, 2)))
        for as_ids in ids, np.sort(groups):
            call.require(not np.array_equal(returned, as_ids), GROUPS_RETURNED)
        train, val = (
            set(groups[p].tolist()) for p in _row_numbers(call, 2, len(groups))
        )
        call.require(
            not train & val, GROUP_DIVIDED, f"On both: {shown(sorted(train & val))}"
        )
        wanted = fraction * len(ids)
        if abs(len(val) - wanted) >= 1:
            note = f"Validation has {len(val)} of the {len(ids)} groups."
            call.require(len(train) != wanted, OUT_OF_ORDER, note)
            call.require(val or miscount is IDS_ASSUMED, NONE_HELD_OUT, note)
            call.fail(miscount, note)

    def scattered(count: int) -> np.ndarray:
        return rng.permutation(np.repeat(np.arange(count), rng.integers(2, 7, count)))

    many = scattered(64)
    judge(
        np.array([0, 1, 2, 0, 3, 1, 0, 2, 0, 3, 4, 5, 6, 7, 4, 7]), 0.125, GROUP_COUNT
    )
    judge(many, 0.625, GROUP_COUNT)
    judge(scattered(21), 0.3, GROUP_COUNT)
    _require_chosen_by_rng(lambda r: split(many, 0.375, r), 2, len(many), rng)
    judge(np.array([507, 112, 340, 507, 981, 112, 340, 981]), 0.25, IDS_ASSUMED)
    judge(7 * many + 1000, 0.375, IDS_ASSUMED)
    return RIGHT
