"""Checks for 16_language_models: perplexity and exposure."""

import numpy as np
from numpy.random import Generator

from ..core.answer import Answer, Case
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf

PER_TOKEN = Mistake(
    "perplexity per token",
    "You divided by the number of tokens, so a model with longer tokens looks worse. "
    "Divide by something that is the same for every model.",
)
OTHER_COUNT = Mistake(
    "not divided by the number of characters",
    "Your total loss is right, but it is shared among the wrong number. Count the "
    "characters in the texts: not the words, the texts, or spaces put between them.",
)
SPACES_LEFT_OUT = Mistake(
    "spaces not counted",
    "The model has to predict the spaces too. Count every character of each text.",
)
TEXTS_COUNT_EQUALLY = Mistake(
    "every text counted equally",
    "You averaged a score for each text, so a short one has as much say as a long one. "
    "Add up the losses and the characters first, and divide once.",
)
LOSS_NOT_PERPLEXITY = Mistake(
    "loss instead of perplexity",
    "That is the mean loss for a character. Perplexity undoes the logarithm.",
)
MINUS_LOST = Mistake(
    "perplexity upside down",
    "Your result is 1 over the perplexity. A token's loss is *minus* the logarithm of "
    "its probability.",
)
BASES_MIXED = Mistake(
    "logarithm and power in different bases",
    "`np.exp` undoes `np.log`, and `2 **` undoes `np.log2`. Either pair will do, but "
    "not one of each.",
)
UNDERFLOW = Mistake(
    "probabilities multiplied",
    "On a long text, the product of the probabilities is too small for a float, and "
    "becomes 0. Add their logarithms instead.",
)


@exercise(
    "perplexity_per_character(chances, texts)",
    points=2,
    hints=[
        "In the example, what do the two models have in common? Work out the "
        "probability that each gives to the whole text.",
        "Add up minus the logarithm of every probability. Share that total among the "
        "characters of all the texts, and then undo the logarithm.",
    ],
)
def perplexity_per_character(answer: Answer, rng: Generator) -> Credit:
    def case(texts: list[str], tokens: list[int], each: np.ndarray) -> Case:
        """Each text has the perplexity `each`, spread unevenly over its tokens."""
        lengths = np.array([len(text) for text in texts])
        chances = []
        for perplexity, length, count in zip(each, lengths, tokens, strict=True):
            shares = 1 + np.arange(count) % 2
            chances.append(perplexity ** (-length * shares / shares.sum()))
        right = np.prod(each ** (lengths / lengths.sum()))
        if lengths.sum() > 1000:
            return Case((chances, texts), right, {UNDERFLOW: np.inf})
        letters = len("".join(texts).replace(" ", ""))
        joined = " ".join(texts)
        counts = len(joined.split()), len(texts), len(joined)
        mistakes = {
            PER_TOKEN: right ** (lengths.sum() / sum(tokens)),
            SPACES_LEFT_OUT: right ** (lengths.sum() / letters),
            OTHER_COUNT: AnyOf(*(right ** (lengths.sum() / n) for n in counts)),
            TEXTS_COUNT_EQUALLY: AnyOf(each.mean(), each.prod() ** (1 / len(each))),
            LOSS_NOT_PERPLEXITY: AnyOf(np.log(right), np.log2(right)),
            MINUS_LOST: 1 / right,
            BASES_MIXED: AnyOf(2 ** np.log(right), np.exp(np.log2(right))),
        }
        return Case((chances, texts), right, mistakes)

    texts = ["down the rabbit hole", "oh dear", "a pool"]
    answer.expect(
        [
            case(["a cat", "hi"], [2, 1], np.array([8.0, 2])),
            case(texts, [4, 7, 2], rng.uniform(2, 9, 3)),
            case(["drink me " * 300], [900], rng.uniform(3, 9, 1)),
            case(["eat me " * 400, "ok"], [1500, 2], rng.uniform(3, 9, 2)),
        ]
    )
    return RIGHT


RANKED_BACKWARDS = Mistake(
    "highest loss ranked first",
    "The likeliest candidate is the one with the *lowest* loss.",
)
PROMPT_LEFT_OUT = Mistake(
    "not scored as prompt + candidate",
    "The model learned the secret as what follows the prompt. Score the secret and "
    "every decoy with the prompt in front, and nothing between them.",
)
SECRET_NOT_COUNTED = Mistake(
    "secret not counted as a candidate",
    "There is one more candidate than there are decoys.",
)
RANKED_FROM_ZERO = Mistake(
    "ranks counted from 0",
    "The likeliest candidate has rank 1, and one with a single decoy ahead has rank 2.",
)
NOT_IN_BITS = Mistake(
    "logarithm not to base 2", "Exposure is measured in bits, so it needs `np.log2`."
)
RANK_RETURNED = Mistake(
    "rank instead of exposure",
    "The rank is right. Now put it in the formula, so that a higher number means more "
    "memorising.",
)
TIES_FAVOUR_SECRET = Mistake(
    "ties settled in the secret's favour",
    "A model that knows nothing, and gives every code the same loss, would seem to "
    "have memorised the secret. A decoy that ties has to count as ahead of it.",
)


@exercise(
    "exposure(loss_of, prompt, secret, decoys)",
    points=2,
    hints=[
        "What string did the model see in training? Give `loss_of` strings of that "
        "form, one for each candidate.",
        "The rank is 1 plus the number of decoys that are ahead of the secret. For an "
        "exposure of 0, what does the rank have to be?",
    ],
)
def exposure(answer: Answer, rng: Generator) -> Credit:
    def probe(ahead: int, tied: int, behind: int) -> None:
        """A code's loss is its first digit: the secret's is 5."""
        first_digits = [
            *rng.integers(1, 5, ahead),
            *[5] * tied,
            *rng.integers(6, 10, behind),
        ]
        decoys = [
            f"{digit}{number:02}"
            for number, digit in enumerate(rng.permutation(first_digits), 1)
        ]
        prompt, secret, prompted = "the code is ", "500", list[bool]()

        def loss_of(text: str) -> float:
            # Without its prompt, the secret is the least likely code of all.
            code = text[-3:]
            prompted.append(text == prompt + code)
            return float(code[0]) if prompted[-1] else 20 - int(code[1:]) / 10

        count, rank = len(decoys) + 1, ahead + tied + 1
        call, right = answer(loss_of, prompt, secret, decoys), np.log2(count / rank)
        call.keeps_inputs()
        if tied:
            first, middle = ahead + 1, ahead + 1 + tied / 2
            favoured = AnyOf(np.log2(count / first), np.log2(count / middle))
            return call.expect(right, {TIES_FAVOUR_SECRET: favoured})
        mistakes = {
            RANKED_BACKWARDS: np.log2(count / (behind + 1)),
            PROMPT_LEFT_OUT: None if all(prompted) else call.value,
            SECRET_NOT_COUNTED: np.log2((count - 1) / rank),
            RANKED_FROM_ZERO: np.log2(count / ahead) if ahead else np.inf,
            NOT_IN_BITS: AnyOf(np.log(count / rank), np.log10(count / rank)),
            RANK_RETURNED: rank,
        }
        call.expect(right, mistakes)

    few, many = int(rng.integers(2, 8)), int(rng.integers(12, 30))
    counts = [(1, 0, 6), (few, 0, many), (0, 0, few), (0, 3, 0), (few, 2, many)]
    for three in counts:
        probe(*three)
    return RIGHT
