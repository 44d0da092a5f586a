"""The check for 06_dropout's dropout from scratch."""

import numpy as np
from numpy.random import Generator

from ..core.answer import Answer, Call
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import matches, shown

NOTHING_DROPPED = Mistake(
    "nothing dropped in training",
    "`training` was true and `p` was above 0, but no entry came out as 0. Check "
    "which way round you test `training`, that each entry has a yes-or-no draw of its "
    "own, and that those that lose end as 0.",
)
SWAPPED = Mistake(
    "keep and drop swapped",
    "You kept about the share `p`. It is the chance of being dropped.",
)
WRONG_SHARE = Mistake(
    "wrong share dropped",
    "The share of entries dropped is too far from `p` to be chance. Each entry needs "
    "a draw of its own that comes up with probability `p`.",
)
SHARED_MASK = Mistake(
    "one mask for all rows",
    "Every row lost the same columns. Each example should meet a different thinned "
    "network, so draw once for every entry.",
)
WHOLE_ROWS = Mistake(
    "whole rows dropped",
    "Each row was kept or dropped as a whole. Dropout removes single entries, so draw "
    "once for every entry.",
)
MASK_SHAPE = Mistake(
    "mask has the wrong shape",
    "You need one draw for every entry of `x`, however many dimensions it has.",
)
NO_RESCALE = Mistake(
    "survivors not rescaled",
    "In training your survivors keep their values, so dropping the others lowers the "
    "average. Make up for it there, as PyTorch does, by enlarging the survivors. "
    "Evaluation then needs no rescaling.",
)
RESCALED_BY_P = Mistake(
    "rescaled by p",
    "You scaled by the share that is dropped. The survivors have to make up the whole, "
    "so what counts is the share that is kept.",
)
SHRUNK = Mistake(
    "survivors shrunk",
    "You multiplied by the share kept, which lowers the average a second time. The "
    "survivors have to grow.",
)
WRONG_SCALE = Mistake(
    "survivors have the wrong value",
    "Each survivor should be its own input times one factor, which depends only on `p` "
    "and keeps the average as it was.",
)
DROPS_IN_EVAL = Mistake(
    "dropout left on in evaluation",
    "`training` was false, and entries were still dropped. Predictions would be "
    "different every time.",
)
SCALES_IN_EVAL = Mistake(
    "values changed in evaluation",
    "The rescaling in training has already put the average right. In evaluation the "
    "values pass through untouched.",
)
RNG_IGNORED = Mistake(
    "generator ignored",
    "Two generators in the same state gave different results, so a run could not be "
    "repeated. Draw from `rng` and from nothing else.",
)
SAME_MASK = Mistake(
    "same mask every time",
    "Two calls in a row dropped the same entries, so those units would never train. "
    "Draw afresh from `rng`, and set no seed of your own.",
)
QUOTA = Mistake(
    "a fixed number dropped",
    "Every call dropped exactly the same number of entries. The rate is a chance, not "
    "a quota: each entry has a draw of its own.",
)


def is_near(share: float, chance: float, draws: int) -> bool:
    """Whether a share is within six standard errors: luck fails one in 500 million."""
    return abs(share - chance) <= 6 * np.sqrt(chance * (1 - chance) / draws) + 1e-9


def _require_dropout(call: Call, x: np.ndarray, p: float) -> None:
    result = call.array(x.shape)
    call.keeps_inputs()
    kept = result != 0
    call.require(not kept.all(), NOTHING_DROPPED)
    call.require(kept.any(), WRONG_SHARE, "Every entry is 0.")
    if x.ndim == 2:
        call.require((kept != kept[0]).any(), SHARED_MASK)
        call.require((kept != kept[:, :1]).any(), WHOLE_ROWS)
    share = 1 - kept.mean()
    swapped = {SWAPPED: is_near(share, 1 - p, x.size)}
    note = f"{share:.0%} of the entries are 0."
    call.weigh(is_near(share, p, x.size), swapped, WRONG_SHARE, note)

    def is_scaled_by(*factors: float) -> bool:
        return any(np.allclose(result[kept] / x[kept], f) for f in factors)

    slips = {
        NO_RESCALE: is_scaled_by(1),
        RESCALED_BY_P: is_scaled_by(p, 1 / p),
        SHRUNK: is_scaled_by(1 - p),
    }
    note = f"An entry of {shown(x[kept][0])} became {shown(result[kept][0])}."
    call.weigh(is_scaled_by(1 / (1 - p)), slips, WRONG_SCALE, note)


@exercise(
    "dropout(x, p, training, rng)",
    points=2,
    hints=[
        "Deal with evaluation first: it takes one line. Training has two steps, "
        "dropping and rescaling.",
        "`rng.random(x.shape)` gives a number between 0 and 1 for each entry. How "
        "often is such a number below `p`?",
        "Multiplying by an array of `True` and `False` zeroes the `False` places. If "
        "three quarters survive, each must grow by 4/3 to keep the average.",
    ],
    ready_made=["torch.dropout"],
)
def dropout(answer: Answer, rng: Generator) -> Credit:
    def generator() -> Generator:
        return np.random.default_rng(rng.integers(2**32))

    def in_training(x: np.ndarray, p: float) -> None:
        errors = dict.fromkeys(["broadcast", "tuple index", "to unpack"], MASK_SHAPE)
        _require_dropout(answer(x, p, True, generator(), if_raises=errors), x, p)

    fours = np.full((60, 50), 4.0)
    in_training(fours, 0.2)

    small = np.array([[1.0, -2, 3, 4, 5], [6, 7, -8, 9, 10]])
    for x in small, rng.normal(size=(20, 30)):
        call = answer(x, 0.75, False, generator())
        call.require(call.array(x.shape).all(), DROPS_IN_EVAL)
        call.require(matches(call.value, x, 1e-5), SCALES_IN_EVAL)
    answer(small, 0.0, True, generator()).expect(small)

    in_training(rng.normal(size=(70, 40)), rng.uniform(0.6, 0.8))
    in_training(rng.normal(size=2500), rng.uniform(0.2, 0.4))
    in_training(rng.normal(size=(10, 15, 20)), rng.uniform(0.2, 0.4))

    seed = rng.integers(2**32)
    one, twin = np.random.default_rng(seed), np.random.default_rng(seed)
    first, again, second = (answer(fours, 0.2, True, g) for g in (one, twin, one))
    again.require(matches(again.value, first.value, 0), RNG_IGNORED)
    second.require(not matches(second.value, first.value, 0), SAME_MASK)

    # Independent draws give twelve equal counts less than once in a billion tries.
    calls = [answer(fours[:5, :8], 0.25, True, one) for _ in range(12)]
    counts = {np.count_nonzero(call.array((5, 8)) == 0) for call in calls}
    note = f"Twelve calls each dropped {min(counts)} of the 40 entries."
    calls[-1].require(len(counts) > 1, QUOTA, note)
    return RIGHT
