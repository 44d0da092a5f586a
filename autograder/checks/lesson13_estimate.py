"""The check on 13_capstone's estimate of the error on new people."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

import overfit_lib as ol
from overfit_lib.datasets import clinic_study

from ..core import mistakes as common
from ..core.answer import Answer, Call
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import matches
from .squared_error import mean_square, scoring_mistakes

FEWEST_SCORED = 50
# Honest answers differ this much, by how they weigh folds and people.
LEEWAY = 0.06
NOT_MEASURED = Mistake(
    "nothing measured",
    "Your function never asked a trained model for a prediction. The error depends on "
    "`train`, so call it, and then call the function that it returns.",
)
ROWS_MIXED_UP = Mistake(
    "rows changed or out of step",
    "Give `train` some of the rows just as they are, with the same ones picked from "
    "`X`, `y` and `person`. Any scaling is that function's own business.",
)
SEEN_ROWS = Mistake(
    "scored on training rows",
    "Your estimate includes rows that the model was trained on. A model that memorises "
    "gets those exactly right, and that says nothing about new people.",
)
SEEN_PEOPLE = Mistake(
    "split by row",
    "The rows that you scored were held out, but many of their people were not. A "
    "model can recognise someone from their other visit, and it cannot do that for a "
    "new person.",
)
BEST_FOLD = Mistake(
    "best fold reported",
    "You returned the lowest of your folds' errors, which is partly that fold's luck. "
    "Use all of them.",
)
MEDIAN = Mistake(
    "median of the squared errors",
    "Most misses are small and a few are large, so the median flatters a real model. "
    "The task asks for the mean.",
)
LOPSIDED = Mistake(
    "too few rows on one side",
    "A model that is trained on a few rows is not the one that you will use, and an "
    "error on a few rows is mostly luck. The task gives the least for each.",
)


@dataclass
class _Memoriser:
    """A way of training that is exact on people it has met, and misses all others."""

    X: np.ndarray
    y: np.ndarray
    person: np.ndarray
    misses: np.ndarray
    # One model is lucky, so that the best fold can be told from the mean.
    lucky: int
    is_confused: bool = False
    models: int = 0
    # For each request for predictions: rows trained on, rows asked for, their misses.
    requests: list[tuple[np.ndarray, ...]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._row = {key: row for row, key in enumerate(_keys(self.X))}

    def train(self, X: Any, y: Any, person: Any) -> Callable[[Any], np.ndarray]:
        seen = self._rows(X)
        self.is_confused |= not (
            matches(np.ravel(y), self.y[seen], 1e-4)
            and matches(np.ravel(person), self.person[seen], 0)
        )
        self.models += 1
        luck = 0.8 if self.models == self.lucky else 1

        def predict(X: Any) -> np.ndarray:
            asked = self._rows(X)
            is_new = ~np.isin(self.person[asked], self.person[seen])
            misses = luck * self.misses[asked] * is_new
            self.requests.append((seen, asked, misses))
            return self.y[asked] + misses

        return predict

    def _rows(self, X: Any) -> np.ndarray:
        rows = np.array([self._row.get(key, -1) for key in _keys(X)], dtype=int)
        self.is_confused |= bool((rows < 0).any())
        return rows


def _keys(X: Any) -> list[bytes]:
    """What each row is known by, also after an answer has made it float32."""
    rows = np.atleast_2d(np.ascontiguousarray(X, dtype=np.float32))
    return rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel().tolist()


def _working_estimate(train: Any, X: Any, y: Any, person: Any) -> float:
    split = ol.split(np.arange(len(y)), y, test=None, groups=person)
    seen, unseen = split.train[0], split.val[0]
    predict = train(X[seen], y[seen], person[seen])
    return mean_square(np.ravel(predict(X[unseen])) - y[unseen])


@exercise(
    "honest_error(train, X, y, person)",
    points=4,
    hints=[
        "The validation loss was under the noise floor, so the model knew something "
        "about those rows. Compare `study.X` and `study.y` where `study.person == 0`.",
        "The model will be used on strangers. Are the rows that you score strangers to "
        "the model that predicts them?",
        "Divide the people, and let each row follow its person. Lesson 02 did that "
        "once, and `GroupKFold` does it five times.",
    ],
    stand_in=_working_estimate,
)
def honest_error(answer: Answer, rng: Generator) -> Credit:
    for lucky, size in enumerate(rng.uniform([1.7, 3.1], [1.9, 3.6]), 1):
        study = clinic_study(rng)
        # Most people come twice, some once, and some three times or more.
        rows = rng.permutation(np.r_[:720, rng.integers(720, size=80)])
        X = study.X[rows] + rng.normal(0, 0.05, study.X.shape)
        y, person = study.y[rows], study.person[rows]
        misses = size * rng.choice([-1, 1], len(y)) * rng.uniform(0.95, 1.05, len(y))
        model = _Memoriser(X, y, person, misses, lucky)
        _judge(answer(model.train, X, y, person), model, size**2)
    return RIGHT


def _judge(call: Call, model: _Memoriser, usual: float) -> None:
    estimate = call.number()
    call.require(not model.is_confused, ROWS_MIXED_UP)
    call.require(model.requests, NOT_MEASURED)

    def is_near(value: Any) -> bool:
        return matches(estimate, value, LEEWAY)

    every = np.concatenate([misses for *_, misses in model.requests])
    honest = [(seen, asked[m != 0], m[m != 0]) for seen, asked, m in model.requests]
    honest = [request for request in honest if len(request[1])]
    note = f"On new people, this `train` has an error of about {usual:.1f}."
    if honest:
        new = np.concatenate([misses for *_, misses in honest])
        is_median = len(new) > 2 and matches(estimate, np.median(new**2), 1e-9)
        call.require(not is_median, MEDIAN)
        if (1 - LEEWAY) * mean_square(new) <= estimate <= (1 + LEEWAY) * usual:
            trained = min(len(set(seen)) for seen, *_ in honest)
            scored = len(set(np.concatenate([asked for _, asked, _ in honest])))
            enough = trained >= len(model.y) // 3 and scored >= FEWEST_SCORED
            sizes = f"A model was given {trained} rows, and {scored} were scored."
            call.require(enough, LOPSIDED, sizes)
            return
    if not every.all():
        is_unseen = [~np.isin(asked, seen) for seen, asked, _ in model.requests]
        unseen = every[np.concatenate(is_unseen)]
        if len(unseen) and not unseen.all():
            call.fail(SEEN_PEOPLE, note)
        call.require(estimate and not is_near(mean_square(every)), SEEN_ROWS, note)
    if not honest:
        call.fail(common.WRONG_VALUE, note)
    # A lucky model's error is below the usual one, so quote what this answer met.
    note = f"The predictions for new people had an error of {mean_square(new):.5g}."
    # The misses are all of about one size, so the slips in scoring need a close fit.
    slips = {m: matches(estimate, v, 1e-4) for m, v in scoring_mistakes(new).items()}
    slips[BEST_FOLD] = is_near(min(mean_square(misses) for *_, misses in honest))
    call.weigh(False, slips, note=note)
