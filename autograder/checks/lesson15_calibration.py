"""Checks for 15_images: measuring confidence, and correcting it."""

import numpy as np
from numpy.random import Generator

from ..core.answer import Answer, Case
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf

GAPS_CANCEL = Mistake(
    "too sure and too modest cancelled",
    "Boldness at one confidence made up for modesty at another. Check that the images "
    "fall into different bins, and take the size of the difference in each.",
)
BINS_COUNT_EQUALLY = Mistake(
    "every bin counted equally",
    "A bin with one image had as much say as a full one. Weight each bin by its share "
    "of the images.",
)
WEIGHTS_NOT_SHARES = Mistake(
    "weights do not add up to 1",
    "Your bins have the right say relative to each other, but the total is off. Weight "
    "each by its share of the images, and add them up with no further division.",
)
TOP_BIN_LOST = Mistake(
    "last bin left out",
    "The most confident answers had no say. Print each image's bin number, and the "
    "numbers that you loop over: given edges that start at 0, `np.digitize` counts "
    "from 1.",
)
EACH_IMAGE_ALONE = Mistake(
    "each image judged alone",
    "One answer is either right or wrong, so it never matches a confidence of 0.7, "
    "even in a calibrated model. Average within a bin before you take the distance.",
)
TRUE_CLASS_CONFIDENCE = Mistake(
    "confidence read from the true label",
    "Confidence is the probability of the answer that the model *gave*, which is the "
    "largest in its row. It needs no label.",
)
BIN_CENTRE = Mistake(
    "middle of the bin taken for its confidence",
    "Use the mean confidence of the images in the bin, which need not be its middle.",
)
EMPTY_BIN = Mistake(
    "the result is NaN",
    "The usual cause is the mean of an empty bin, since NaN times 0 is still NaN. "
    "Print how many images each of your bins holds, and skip those with none.",
)
CERTAIN_MISPLACED = Mistake(
    "confidence of 1 not in the last bin",
    "Answers with a confidence of exactly 1 were left out, or got a bin of their own. "
    "Overfitted networks give many of those.",
)


def _answers(
    confidence: np.ndarray, right: np.ndarray, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Probabilities and labels. A wrong answer gives the truth less than 0.05."""
    rows = np.column_stack([confidence, np.outer(1 - confidence, [0.05, 0.45, 0.5])])
    turns = rng.integers(0, 4, len(rows))
    turned = [np.roll(row, turn) for row, turn in zip(rows, turns, strict=True)]
    return np.array(turned), (turns + ~right) % 4


@exercise(
    "calibration_error(probabilities, labels, bins)",
    points=2,
    hints=[
        "Begin with two arrays that have an entry for each image: how confident the "
        "model was, and whether it was right.",
        "A confidence times `bins`, rounded down, is its bin's number, except for a "
        "confidence of 1. In each bin that has images, compare the two arrays' means.",
        "If every image is to count equally, how much should a bin count that holds a "
        "tenth of them?",
    ],
)
def calibration_error(answer: Answer, rng: Generator) -> Credit:
    def case(
        bins: int, number: np.ndarray, within: np.ndarray, right: np.ndarray
    ) -> Case:
        """Each image lies in the bin `number`, the share `within` of the way up it."""
        confidence, count = (number + within) / bins, len(number)
        sizes = np.bincount(number)
        excess = np.bincount(number, confidence - right)
        gaps = abs(excess[sizes > 0]) / sizes[sizes > 0]
        from_centre = np.bincount(number, (number + 0.5) / bins - right)
        on_truth = np.where(right, 1 - confidence, 0.05 * (1 - confidence))
        signed, error = excess.sum() / count, abs(excess).sum() / count
        mistakes = {
            GAPS_CANCEL: AnyOf(signed, -signed, abs(signed)),
            BINS_COUNT_EQUALLY: AnyOf(gaps.mean(), gaps.sum() / bins, gaps.sum()),
            WEIGHTS_NOT_SHARES: AnyOf(error * count, error / bins, error / len(gaps)),
            TOP_BIN_LOST: abs(excess[: bins - 1]).sum() / count,
            EACH_IMAGE_ALONE: abs(confidence - right).mean(),
            TRUE_CLASS_CONFIDENCE: on_truth.mean(),
            BIN_CENTRE: abs(from_centre).sum() / count,
            EMPTY_BIN: np.nan,
        }
        arguments = *_answers(confidence, right, rng), bins
        return Case(arguments, error, mistakes)

    def with_a_certain_error(bins: int, others: int) -> Case:
        """The last bin holds one certain, wrong answer and some modest, right ones."""
        doubt = rng.integers(2, 8) / 100
        confidence = np.append(np.full(others, 1 - doubt), 1)
        count, modesty = others + 1, others * doubt
        misplaced = AnyOf(doubt, modesty / count, (1 + modesty) / count)
        arguments = *_answers(confidence, confidence < 1, rng), bins
        return Case(arguments, (1 - modesty) / count, {CERTAIN_MISPLACED: misplaced})

    number, within = np.array([4, 4, 3, 4]), np.array([0.75, 0.25, 0.25, 0.75])
    cases = [case(5, number, within, np.array([True, False, True, True]))]
    for bins in (8, 15):
        number = rng.integers(bins // 2, bins, 60)
        right = rng.random(60) < 0.75
        cases.append(case(bins, number, rng.uniform(0.05, 0.95, 60), right))
    answer.expect([*cases, with_a_certain_error(4, 2), with_a_certain_error(10, 5)])
    return RIGHT


CHOSEN_ON_TRAINING = Mistake(
    "temperature chosen on the training set",
    "The network is nearly always right on the images that it trained on, so they ask "
    "for more confidence. They say nothing about its confidence on new ones.",
)
SETS_POOLED = Mistake(
    "training set mixed in",
    "The training images pull the temperature down, because the network has memorised "
    "them. More data does not help when it is unlike the data to come.",
)
MULTIPLIED = Mistake(
    "multiplied by the temperature",
    "The logits are *divided* by it, so that a higher temperature means less "
    "confidence.",
)
SOFTMAX_FIRST = Mistake(
    "probabilities divided by the temperature",
    "The temperature divides the logits, before any softmax. `F.cross_entropy` takes "
    "the softmax for you.",
)
FIRST_TEMPERATURE = Mistake(
    "first temperature always wins",
    "That happens when every temperature gets the same score. Accuracy, for one, is "
    "the same at all of them. Score the divided logits by cross-entropy.",
)
BOLDEST = Mistake(
    "lowest temperature always wins",
    "It makes the network's errors very confident, which is costly. Check that you "
    "keep the temperature with the *lowest* loss, and that `F.cross_entropy` gets the "
    "divided logits themselves, since it takes the softmax for you.",
)
TEMPERATURE_POSITION = Mistake(
    "position instead of temperature",
    "That is where the best temperature stands in the list. Use it to look it up.",
)


@exercise(
    "choose_temperature(train_logits, y_train, val_logits, y_val, temperatures)",
    points=2,
    hints=[
        "On which of the two sets does the network behave as it will on new images?",
        "For each temperature, divide that set's logits by it and work out the "
        "cross-entropy. `torch.tensor` turns an array into a tensor.",
    ],
    spare=["train_logits", "y_train"],
)
def choose_temperature(answer: Answer, rng: Generator) -> Credit:
    def case(
        counts: list[int], best: float, multiples: list[float], power: int = 2
    ) -> Case:
        """At temperature `best`, the softmax gives the validation labels' frequencies.

        The training labels have those frequencies raised to `power`, and so are fitted
        best at `best / power`.
        """
        y_val = rng.permutation(np.repeat(range(len(counts)), counts))
        y_train = np.repeat(range(len(counts)), np.power(counts, power))
        row = best * np.log(counts)
        temperatures = [round(best * multiple, 3) for multiple in multiples]
        factors = np.array(temperatures)[:, None]

        def winner(labels: np.ndarray, scaled: np.ndarray) -> float:
            totals = np.logaddexp.reduce(scaled, axis=1)
            return temperatures[np.argmin(totals - scaled[:, labels].mean(axis=1))]

        def logits(labels: np.ndarray) -> np.ndarray:
            return row + rng.integers(-3, 4, (len(labels), 1))

        mistakes = {
            CHOSEN_ON_TRAINING: best / power,
            SETS_POOLED: winner(np.append(y_train, y_val), row / factors),
            MULTIPLIED: winner(y_val, row * factors),
            SOFTMAX_FIRST: winner(y_val, np.exp(row) / np.exp(row).sum() / factors),
            FIRST_TEMPERATURE: temperatures[0],
            BOLDEST: min(temperatures),
            TEMPERATURE_POSITION: multiples.index(1),
        }
        sets = logits(y_train), y_train, logits(y_val), y_val
        return Case((*sets, temperatures), best, mistakes)

    few = [2, 0.6, 0.25, 1, 0.5, 0.1]
    multiples = [2, 0.05, 0.5, 4, 1, 0.6, 1.4]
    answer.expect(
        [
            case([3, 1], 2.0, few),
            # Only an answer that reads the training set can tell this from the first.
            case([3, 1], 2.0, few, power=4),
            case([2, 9, 1], rng.integers(25, 40) / 10, multiples),
            case([1, 2, 1, 7], rng.integers(4, 8) / 10, multiples[::-1]),
        ]
    )
    return RIGHT
