"""Checks for 16_language_models: choosing a fine-tuned checkpoint."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ..core.answer import Answer, Case
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise

OLD_TEXT_IGNORED = Mistake(
    "forgetting ignored",
    "That checkpoint is the best on the new text, but it has lost more on the old text "
    "than the allowance permits.",
)
ALLOWANCE_ON_LOSS = Mistake(
    "allowance applied to the loss",
    "The allowance is a share of the *perplexity*, which is e raised to the loss. A "
    "loss that rises by 10%, from 2 to 2.2, raises the perplexity by 22%.",
)
ALLOWANCE_ADDED = Mistake(
    "allowance added to the loss",
    "Adding 0.5 to a loss multiplies the perplexity by 1.65, not by 1.5. Compare the "
    "perplexities themselves.",
)
ALLOWANCE_AS_AMOUNT = Mistake(
    "allowance added to the perplexity",
    "The allowance is a share, not an amount. With 0.1, a perplexity of 7 may rise to "
    "7.7, and not only to 7.1.",
)
POWER_OF_TWO = Mistake(
    "perplexity taken as a power of 2",
    "These losses are natural logarithms, so the perplexity is e raised to the loss.",
)
LOWEST_AS_BASELINE = Mistake(
    "measured from the lowest old loss",
    "The allowance is measured from the pretrained model, entry 0, even if a later "
    "checkpoint happens to be better on the old text.",
)
GAVE_UP_EARLY = Mistake(
    "stopped at the first checkpoint over the allowance",
    "The old loss can come down again, so a later checkpoint may still be allowed.",
)
LAST_ALLOWED = Mistake(
    "last allowed checkpoint",
    "Fine-tuning overfits too, so later is not always better. Among the allowed "
    "checkpoints, compare the losses on the new text.",
)
POSITION_AMONG_ALLOWED = Mistake(
    "position among the allowed checkpoints",
    "You found the right checkpoint, but counted its position after dropping the "
    "others. Return its position in the arrays that you were given.",
)
PRETRAINED_LEFT_OUT = Mistake(
    "pretrained model not considered",
    "If no allowed checkpoint beats entry 0 on the new text, the answer is 0.",
)
LIMIT_EXCLUDED = Mistake(
    "a checkpoint at the limit ruled out",
    "A checkpoint that uses exactly the allowance is within it. With an allowance of "
    "0, one that equals the pretrained model on the old text may be chosen.",
)
LATER_OF_A_TIE = Mistake(
    "tie given to the later checkpoint",
    "When two allowed checkpoints are equally good, take the earlier.",
)


@exercise(
    "choose_checkpoint(new_losses, old_losses, allowance)",
    points=2,
    hints=[
        "There are two steps: rule checkpoints out by the old text, and then choose by "
        "the new. You are given losses, but what is the allowance a share of?",
        "Turn the old losses into perplexities, and compare each with entry 0's. To "
        "keep the positions, give the ones you rule out a new loss of `np.inf`.",
    ],
)
def choose_checkpoint(answer: Answer, rng: Generator) -> Credit:
    def case(new_losses: ArrayLike, old_losses: ArrayLike, allowance: float) -> Case:
        new, old = np.array(new_losses, float), np.array(old_losses, float)
        rise, limit, places = old - old[0], np.log1p(allowance), np.arange(len(new))

        def best(among: np.ndarray) -> int:
            return min(places[among], key=new.__getitem__, default=0)

        allowed = rise <= limit
        right = best(allowed)
        mistakes = {
            LATER_OF_A_TIE: places[allowed & (new == new[right])][-1],
            PRETRAINED_LEFT_OUT: best(allowed & (places > 0)),
            LIMIT_EXCLUDED: best(rise < limit),
            OLD_TEXT_IGNORED: new.argmin(),
            ALLOWANCE_ON_LOSS: best(rise <= allowance * old[0]),
            ALLOWANCE_ADDED: best(rise <= allowance),
            ALLOWANCE_AS_AMOUNT: best(np.exp(old) <= np.exp(old[0]) + allowance),
            POWER_OF_TWO: best(2**rise <= 1 + allowance),
            LOWEST_AS_BASELINE: best(old - old.min() <= limit),
            GAVE_UP_EARLY: best(np.minimum.accumulate(allowed)),
            LAST_ALLOWED: places[allowed][-1],
            POSITION_AMONG_ALLOWED: allowed[:right].sum(),
        }
        return Case((new, old, allowance), right, mistakes)

    def with_every_trap(start: float, allowance: float, order: np.ndarray) -> Case:
        """Most of the mistakes pick a checkpoint of their own."""
        limit = np.log1p(allowance)
        # The rise in old loss, and the new loss.
        later = [
            (-0.1, 2.8),
            ((limit + allowance) / 2, 2.0),
            (0.3 * limit, 2.5),
            (1.5 * allowance, 1.6),
            (0.96 * limit, 2.2),
            (4 * allowance, 1.2),
            (0.9 * limit, 2.9),
        ]
        rises, new_losses = np.transpose([(0, 3), *(later[place] for place in order)])
        return case(new_losses, np.round(start + rises, 3), allowance)

    cases = [
        with_every_trap(2, 0.5, np.arange(7)),
        with_every_trap(2.5, 0.4, np.arange(7)[::-1]),
    ]
    cases += [
        with_every_trap(
            rng.uniform(2, 3), rng.integers(30, 50) / 100, rng.permutation(7)
        )
        for _ in range(3)
    ]
    # In small steps, so that the result shows just where an answer puts the limit.
    steps = np.arange(30)
    cases += [
        case(4 - steps / 10, 2 + steps * 0.034, 0.37),
        case([2, 2.1, 2.4, 1], [2, 2.05, 2.1, 3], 0.2),
        case([3, 3.5, 3.6], [1, 1.1, 0.95], 0.2),
        case([3, 2, 2, 1], [2, 2.1, 2.05, 3], 0.2),
        case([4, 3.5, 3.5], [1, 0.95, 1.1], 0.2),
        case([3, 2, 1], [2, 2, 2.1], 0),
        case([3, 2.5, 2, 1], [2, 1.95, 2, 2.1], 0),
        Case((np.array([3.0, 2]), np.array([2.0, 3]), 0.1), 0),
    ]
    answer.expect(cases)
    return RIGHT
