"""Checks for 13_capstone."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from overfit_lib.datasets import Study, clinic_study

from ..core.answer import Answer, Call, Case
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, as_numbers, form_of
from .lesson13_budget import OVER_BUDGET, STOPPED, Meter, Spending
from .squared_error import mean_square, scoring_mistakes

MEAN_OF_NEW = Mistake(
    "the constant came from the new rows",
    "No model knows the outcomes that it is about to be scored on, and the baseline "
    "may not either. Learn the constant from the training outcomes alone.",
)
SCORED_ON_TRAINING = Mistake(
    "baseline scored on the training rows",
    "That is the baseline's training error. Score it on the rows that the model is "
    "scored on, or the two cannot be compared.",
)
OTHER_CONSTANT = Mistake(
    "not the best constant",
    "Of all constants, it is the mean that has the lowest squared error. Zero or the "
    "median would be a weaker rival.",
)


def _working_baseline(y_train: np.ndarray, y_new: np.ndarray) -> float:
    return float(np.var(y_new) + (np.mean(y_new) - np.mean(y_train)) ** 2)


@exercise(
    "constant_baseline(y_train, y_new)",
    points=1,
    hints=[
        "Treat it as a model. What does it learn, from which rows? Where is it scored?",
        "Fitting gives one number. Subtract that from every entry of `y_new` to get "
        "the errors.",
    ],
    stand_in=_working_baseline,
)
def constant_baseline(answer: Answer, rng: Generator) -> Credit:
    def case(y_train: np.ndarray, y_new: np.ndarray) -> Case:
        pooled = np.r_[y_train, y_new].mean()
        mistakes = {
            MEAN_OF_NEW: AnyOf(y_new.var(), mean_square(y_new - pooled)),
            SCORED_ON_TRAINING: y_train.var(),
            OTHER_CONSTANT: AnyOf(
                mean_square(y_new), mean_square(y_new - np.median(y_train))
            ),
            **scoring_mistakes(y_new - y_train.mean()),
        }
        return Case((y_train, y_new), _working_baseline(y_train, y_new), mistakes)

    answer.expect(
        [
            case(np.array([1.0, 2, 6]), np.array([0.0, 4, 7, 9])),
            case(rng.exponential(3, 11), rng.normal(5, 3, 7)),
        ]
    )
    return RIGHT


BIASES_COUNTED = Mistake(
    "biases counted",
    "A bias is added, not multiplied. Only the weights cost multiplications.",
)
UNITS_COUNTED = Mistake(
    "weights miscounted",
    "Each pair of neighbouring layers has a weight for every pair of their units. "
    "Multiply within a pair of layers, and add across the pairs.",
)
PASSES_MISCOUNTED = Mistake(
    "passes miscounted",
    "In an epoch, the training rows go through the network twice, to learn and to be "
    "measured, and the validation rows once.",
)
ONE_RUN = Mistake(
    "budget not shared among the runs", "All the runs draw on the one budget."
)
PART_EPOCH = Mistake(
    "not rounded down",
    "An epoch that you can only partly pay for would go over the budget.",
)


def _working_epochs(
    sizes: list[int], n_train: int, n_val: int, runs: int, budget: float
) -> int:
    layers = np.diagonal(np.outer(sizes, sizes), 1)
    return int(budget / (runs * np.outer(layers, [n_train, n_train, n_val]).sum()))


@exercise(
    "affordable_epochs(sizes, n_train, n_val, runs, budget)",
    points=1,
    hints=[
        "Work upwards: the cost of one row, then of one epoch, then of one epoch of "
        "every run.",
        "`zip(sizes, sizes[1:])` gives each pair of neighbouring layers, and `//` "
        "divides and rounds down.",
    ],
    stand_in=_working_epochs,
)
def affordable_epochs(answer: Answer, rng: Generator) -> Credit:
    def case(sizes: list[int], weights: int, runs: int, epochs: int) -> Case:
        # 7 training rows and 3 validation rows make 17 passes.
        budget = int((epochs + 0.7) * runs * 17 * weights)

        def paying(cost: int, passes: int = 17) -> int:
            return budget // (runs * passes * cost)

        mistakes = {
            PART_EPOCH: AnyOf(epochs + 1, budget / (runs * 17 * weights)),
            ONE_RUN: budget // (17 * weights),
            BIASES_COUNTED: paying(weights + sum(sizes[1:])),
            UNITS_COUNTED: AnyOf(paying(sum(sizes)), paying(int(np.prod(sizes)))),
            PASSES_MISCOUNTED: AnyOf(*(paying(weights, n) for n in (7, 10, 14, 20))),
        }
        return Case((sizes, 7, 3, runs, budget), epochs, mistakes)

    width, runs, epochs = rng.integers([6, 2, 50], [40, 9, 300]).tolist()
    answer.expect(
        [
            case([3, 5, 2], 25, 4, 40),
            case([4, width, 5, 1], 9 * width + 5, runs, epochs),
        ]
    )
    answer([2, 1], 7, 3, 1, 68).expect(2)
    answer([2, 1], 7, 3, 1, 33).expect(0)
    return RIGHT


STUDIES = 3
# Averaged over three studies, no defence scores about -0.1, a linear model 0.15, and
# any one sound defence 0.7 or more. Both marks lie several standard deviations clear.
NO_MARKS, FULL_MARKS = 0.3, 0.55
NETWORK_RETURNED = Mistake(
    "network returned instead of a function",
    "The check passes NumPy arrays. Wrap your network with `predictor`.",
)
BAD_PREDICTIONS = Mistake(
    "not one number for each row",
    "The function that you return has to give one finite number for each row. NaN "
    "usually means that training diverged.",
)
OVERFITS = Mistake(
    "still overfitting",
    "Your model does much better on the rows that it was given than on new people, "
    "so it has memorised noise. Even a small network can. If your validation loss "
    "looked good, ask whether its rows were really new to the model. If it rose, "
    "strengthen the defence, or make sure that the best epoch's weights are the ones "
    "that you keep.",
)
UNDERFITS = Mistake(
    "underfitting",
    "Your predictions vary much less than the truth does, which usually means "
    "underfitting. A linear model, or a network with very few units, cannot bend "
    "enough to follow it. If yours has the capacity, weaken the defence or train for "
    "longer. Two slips look the same: scaling the rows for training but not for "
    "predicting, and a loss that takes a flat array from a column, which gives a table "
    "and teaches the model only the mean.",
)
OFF_TARGET = Mistake(
    "predictions miss the truth",
    "Your model does poorly even on the rows that it was given, and the check cannot "
    "tell why. Things to rule out: training on the practice study in place of the `X` "
    "and `y` that are passed in, training that does not settle, and predicting in "
    "training mode or with another scaling.",
)


@exercise(
    "rescue(X, y, person)",
    points=8,
    hints=[
        "Every defence is tuned on validation data, so start from a split that would "
        "pass the `honest_error` check.",
        "Hold out whole people, and plot the learning curves again. Where is the best "
        "epoch now?",
        "With honest validation, any of the course's defences can be tuned to do the "
        "job. This data is very noisy, so try strengths far above the usual ones. But "
        "the truth is curved, so leave the model enough capacity to bend.",
    ],
    spare=["person"],
    trains=True,
)
def rescue(answer: Answer, rng: Generator) -> Credit:
    scores, signs, bills = [], [], list[Spending]()
    for study in map(clinic_study, rng.spawn(STUDIES)):
        meter, stopped = answer.beside(Meter), {STOPPED: OVER_BUDGET}
        call = answer(study.X, study.y, study.person, if_raises=stopped, inside=meter)
        score, sign = _score(call, study)
        scores.append(score)
        signs.append(sign)
        bills.append(Spending(*(min(int(n), 10**10) for n in meter.reading())))

    score, bill = float(np.mean(scores)), max(bills, key=lambda each: each.share)
    earned = float(np.interp(score, [NO_MARKS, FULL_MARKS], [0, 1]))
    reason = (
        f"Your score is **{score:z.2f}**, the mean of "
        f"{', '.join(f'{each:z.2f}' for each in scores)}. Marks start at {NO_MARKS} "
        f"and are full at {FULL_MARKS}. Your costliest study took {bill}, which is "
        f"{bill.share:.0%} of the budget."
    )
    lacking = []
    if earned < 1:
        # One study's noise could pass for a gap, so the diagnosis rests on all three.
        mean = _Signs(*np.mean(signs, axis=0))
        lacking.append(mean.fault())
        reason += (
            f" Your error averaged {mean.given:.2f} on the rows that you were given, "
            f"and {mean.new:.2f} on new people."
        )
    if bill.share > 1:
        lacking.append(OVER_BUDGET)
    if not lacking:
        return Credit(1, reason)
    advice = " ".join([reason, *(fault.advice for fault in lacking)])
    return Credit(earned * min(1, 2 - bill.share), advice, lacking[0].name)


class _Signs(NamedTuple):
    """A model's error and the constant's on each set, and its predictions' variance."""

    given: float
    new: float
    constant_given: float
    constant_new: float
    spread: float

    def fault(self) -> Mistake:
        gain_given = self.constant_given - self.given
        gain_new = self.constant_new - self.new
        # A model that is too simple still does about as well as the constant.
        if gain_given < -0.1:
            return OFF_TARGET
        if gain_given - gain_new > 0.35:
            return OVERFITS
        # What little an underfitted model predicts is right, so it gains about as much
        # as its predictions vary. One that learned something else gains far less.
        is_timid = self.spread < 0.6 and gain_given > self.spread - 0.2
        return UNDERFITS if is_timid else OFF_TARGET


def _score(call: Call, study: Study) -> tuple[float, _Signs]:
    """The share of the truth's variance that is explained, and the signs of why."""
    if not callable(call.value):
        call.wrong_form("a function")
    call.require(not hasattr(call.value, "state_dict"), NETWORK_RETURNED)

    def predict(X: np.ndarray) -> np.ndarray:
        result = call.value(X.copy())
        numbers = as_numbers(result)
        if numbers is None or numbers.shape not in [(len(X),), (len(X), 1)]:
            call.fail(BAD_PREDICTIONS, f"For {len(X)} rows it gave {form_of(result)}.")
        call.require(
            np.isfinite(numbers).all(), BAD_PREDICTIONS, "Some are not finite."
        )
        return numbers.ravel().astype(float)

    predicted = predict(study.X_new)
    score = 1 - mean_square(predicted - study.truth_new) / study.truth_new.var()
    errors = map(mean_square, [predict(study.X) - study.y, predicted - study.y_new])
    return score, _Signs(*errors, *map(np.var, [study.y, study.y_new, predicted]))
