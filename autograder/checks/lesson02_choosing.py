"""The check for 02_three_way_split's choice of a model."""

from typing import Any, NoReturn

import numpy as np
from numpy.random import Generator

from overfit_lib.splitting import SealedTestSet, Split

from ..core.answer import Answer
from ..core.mistakes import Mistake, Wrong
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, as_numbers

FITTED_AGAIN = Mistake(
    "a model fitted again",
    "The models arrive fitted. Fitting one again replaces what it learned, so all you "
    "need to do is score them.",
)
POSITION = Mistake(
    "a number instead of the model",
    "The first item should be the chosen model itself, as it stands in `models`.",
)
PAIR_SWAPPED = Mistake(
    "pair swapped", "Return the model first and its test accuracy second."
)
BY_TRAINING = Mistake(
    "chosen on the training set",
    "The best score on the training set goes to the best memoriser.",
)
BY_TEST = Mistake(
    "chosen on the test set",
    "That is the leak from this lesson. Once the test set picks the winner, the "
    "winner's test score includes its luck.",
)
LOWEST = Mistake(
    "lowest accuracy chosen", "`score` gives an accuracy, so higher is better."
)
NOT_THE_BEST = Mistake(
    "not the best on validation",
    "Another model has a higher validation accuracy. Compare all of them before you "
    "choose.",
)
VALIDATION_REPORTED = Mistake(
    "validation score reported",
    "The model is right, but that score is the one it won with, so it includes its "
    "luck. Report a score from rows that had no say in the choice.",
)
TRAINING_REPORTED = Mistake(
    "training score reported",
    "The model is right, but that is its score on the rows that it learned from.",
)
ANOTHER_MODELS_SCORE = Mistake(
    "another model's test score",
    "The model is right, but the score belongs to a different one. Score the model "
    "that you chose.",
)
LOOKED_AGAIN = Mistake(
    "test set opened more than once",
    "Make the choice first. Then open the test set, once.",
)
LOSERS_TESTED = Mistake(
    "several models scored on the test set",
    "Your result is right, but with the other test scores in hand it is tempting to "
    "change your mind. Only the chosen model should meet the test set.",
)
LAST_OF_A_TIE = Mistake(
    "tie not given to the first model",
    "When two models are equally good on validation, keep the earlier one.",
)
TIE_COMPARED = Mistake(
    "models compared with each other",
    "Python cannot say which of two models is greater. It also tries to when two "
    "`(score, model)` pairs have the same score. Compare the scores alone.",
)
PAIR_NOT_UNPACKED = Mistake(
    "a pair given as one argument",
    "`score` takes `X` and `y` separately, and each set is one `(X, y)` pair. Unpack "
    "it first, or put a star in front of it.",
)
CONTEST_ERRORS = {
    "not supported between": TIE_COMPARED,
    "score() missing 1 required": PAIR_NOT_UNPACKED,
}
PART_SIZE = 20


class _ScriptedModel:
    """Gets a set number of each part's rows right. A row's input is its number."""

    def __init__(self, letter: str, right: np.ndarray, y: np.ndarray) -> None:
        self.__name__ = f"model {letter}"
        self.right, self.y = right, y
        self.tested = False

    def fit(self, *_: Any) -> NoReturn:
        raise Wrong(FITTED_AGAIN)

    def predict(self, X: Any) -> np.ndarray:
        part, place = np.divmod(np.asarray(X)[:, 0], PART_SIZE)
        self.tested |= 2 in part
        return np.where(place < self.right[part], self.y[place], 1 - self.y[place])

    def score(self, X: Any, y: Any) -> float:
        return float(np.mean(self.predict(X) == y))


def _contest(answer: Answer, right: np.ndarray, winner: int, rng: Generator) -> None:
    """`right` has a row for each model: its hits in training, validation and test."""
    y = rng.integers(0, 2, PART_SIZE)
    models = [_ScriptedModel(*pair, y) for pair in zip("ABCDE", right, strict=False)]
    X = np.arange(3 * PART_SIZE).reshape(3, -1, 1)
    data = Split((X[0], y), (X[1], y), SealedTestSet(X[2], y))
    scores = right / PART_SIZE
    note = "\n".join(
        f"{model.__name__}: training {a:.2f}, validation {b:.2f}, test {c:.2f}"
        for model, (a, b, c) in zip(models, scores, strict=True)
    )
    call = answer(models, data, if_raises=CONTEST_ERRORS)
    chosen, reported = call.parts(2, "a pair: a model and its test accuracy")
    call.require(not isinstance(reported.value, _ScriptedModel), PAIR_SWAPPED)
    call.require(as_numbers(chosen.value) is None, POSITION)
    if not any(chosen.value is model for model in models):
        chosen.wrong_form("one of the models")

    pick = models.index(chosen.value)
    train, val, test = scores.T
    picks = {
        BY_TEST: test.argmax() if data.test.looks else winner,
        BY_TRAINING: train.argmax(),
        LOWEST: val.argmin(),
    }
    fact = LAST_OF_A_TIE if val[pick] == val[winner] else NOT_THE_BEST
    call.about(pick).expect(winner, picks, otherwise=fact, note=note)
    reports = {
        VALIDATION_REPORTED: val[pick],
        TRAINING_REPORTED: train[pick],
        ANOTHER_MODELS_SCORE: AnyOf(test[0], test[-1], test.max()),
    }
    reported.number()
    reported.expect(test[pick], reports, note=note)
    call.require(data.test.looks == 1, LOOKED_AGAIN, f"{data.test.looks} looks")
    call.require(sum(model.tested for model in models) == 1, LOSERS_TESTED)


@exercise(
    "choose_and_report(models, data)",
    points=2,
    hints=[
        "There are two steps, and each uses a different set. Finish the first before "
        "you open anything.",
        "List every model's score on `data.val`. `np.argmax` gives the position of "
        "the first highest. Then open the test set, for that model alone.",
    ],
)
def choose_and_report(answer: Answer, rng: Generator) -> Credit:
    # Each way of choosing lands on a different model, and the last wins by none.
    right = np.array([[15, 8, 9], [20, 12, 11], [17, 16, 13], [16, 14, 18], [9, 10, 7]])
    _contest(answer, right, winner=2, rng=rng)
    for _ in range(2):
        order = rng.permutation(5)
        _contest(
            answer, right[order] - rng.integers(0, 6), order.tolist().index(2), rng
        )
    _contest(answer, right[:1], winner=0, rng=rng)
    _contest(
        answer, np.array([[20, 9, 8], [17, 15, 12], [18, 15, 14]]), winner=1, rng=rng
    )
    return RIGHT
