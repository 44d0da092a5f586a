"""Stand-ins for lesson 10's models, which notice the rows that reach them.

Column 0 of every X here is the row's number. Used rightly, a stand-in gives results
that were planted in it. Used wrongly, it gives others and notes the fault.
"""

import operator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from ..core.mistakes import Mistake

Rows = frozenset[int]
Folds = list[tuple[np.ndarray, np.ndarray]]

STEP_LEAKS = Mistake(
    "step fitted on validation rows",
    "The step was fitted on rows that this fold holds out, so they have shaped what "
    "the model sees. Fit it afresh in each fold, on the training rows.",
)
STEP_REFITTED = Mistake(
    "step fitted again for validation",
    "The validation rows went through a different fit of the step from the training "
    "rows, so their columns mean something else. Only `transform` them.",
)
STEP_SKIPPED = Mistake(
    "rows not transformed",
    "The model was given rows that had not been through the step. `transform` returns "
    "a new array, and both the training and the validation rows need it.",
)
STEP_TWICE = Mistake(
    "rows transformed twice",
    "The model was given rows that had been through the step more than once. If you "
    "overwrite `X`, one fold's fit is carried into the next.",
)
STEP_WITHOUT_LABELS = Mistake(
    "step fitted without labels",
    "A step such as feature selection learns from the labels as well. Give it the "
    "training rows' `y`.",
)
STEP_FOR_ROWS = Mistake(
    "step passed in place of rows",
    "A step's `fit` only learns, and returns the step. The new rows come from "
    "`transform`.",
)
OWN_SCORE = Mistake(
    "the model's own score used",
    "For a scikit-learn regression model, `score` gives R², not the mean squared "
    "error, so the stand-in has none. Work the error out from `predict`.",
)
NOT_FITTED = Mistake(
    "used before fitting",
    "The step and the model arrive unfitted. Call `fit` before `transform` or "
    "`predict`.",
)
SEEN_ROWS = Mistake(
    "scored on rows it was fitted to",
    "Some of the rows that were scored had been used for fitting. Fit on a fold's "
    "training rows, and score on its validation rows.",
)
OTHER_ROWS = Mistake(
    "not the given folds",
    "The rows used for fitting and scoring are not those of a fold. Each pair is "
    "`(train, val)`, in that order, and `train` need not be all the other rows.",
)
LABELS_APART = Mistake(
    "labels from other rows",
    "The labels do not belong to the rows that came with them. Pick from `X` and `y` "
    "with the same row numbers.",
)
INNER_POSITIONS = Mistake(
    "inner positions used on all the rows",
    "Inner folds count from 0 within the outer training rows. Used on the whole of "
    "`X`, they pick other rows, outer validation rows among them.",
)
NOT_REFITTED = Mistake(
    "winner not refitted",
    "The outer fold was scored by a model fitted on only part of its training rows. "
    "Once a setting has won, it gets them all.",
)
NOT_A_SETTING = Mistake(
    "not one of the settings",
    "`score` was given something that is not in `settings`. If that is the winner's "
    "position or error, use it to look up the setting itself.",
)


def rows_in(X: Any) -> Rows:
    return frozenset(_numbers(X).tolist())


def _numbers(X: Any) -> np.ndarray:
    if isinstance(X, Step):
        raise TypeError("X is the step itself")
    return np.asarray(X)[:, 0].astype(int)


def _as_sets(folds: Folds) -> list[tuple[Rows, Rows]]:
    return [(frozenset(t.tolist()), frozenset(v.tolist())) for t, v in folds]


def folds_from(fold_of_row: np.ndarray) -> Folds:
    """The folds in which each row is held out at the turn given for it."""
    held_out = fold_of_row == np.unique(fold_of_row)[:, None]
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in held_out]


@dataclass
class Watch:
    """Numbered rows, and the faults seen so far, each with a note."""

    y: np.ndarray
    faults: dict[Mistake, str] = field(default_factory=dict)

    def __deepcopy__(self, memo: object) -> Self:
        # A copy of a stand-in still reports here.
        return self

    @property
    def X(self) -> np.ndarray:
        return np.arange(len(self.y), dtype=float)[:, None]

    def labels_match(self, X: Any, y: Any) -> bool:
        return np.array_equal(self.y[_numbers(X)], np.ravel(y))

    def note(self, fault: Mistake, fitted: Rows, scored: Rows) -> None:
        rows = f"Fitted on rows {sorted(fitted)}, and used on rows {sorted(scored)}."
        self.faults.setdefault(fault, rows)


class Step:
    """Adds a column that lists, as the bits of a number, the rows it was fitted on."""

    def __init__(self, watch: Watch) -> None:
        self.watch = watch
        self.stamp: int | None = None

    def __sklearn_clone__(self) -> "Step":
        return Step(self.watch)

    def fit(self, X: Any, y: Any = None) -> Self:
        if y is None:
            raise TypeError("the step needs y")
        if not self.watch.labels_match(X, y):
            raise ValueError("X and y are not the same rows")
        self.stamp = sum(2**row for row in rows_in(X))
        return self

    def transform(self, X: Any) -> np.ndarray:
        if self.stamp is None:
            raise ValueError("the step is not fitted")
        return np.column_stack([X, np.full(len(X), self.stamp)])

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X, y).transform(X)


def _step_rows(X: Any) -> Rows | None:
    """The rows on which the step was fitted when it transformed X, if it did."""
    X = np.asarray(X)
    if X.shape[1] == 1:
        return None
    stamp = int(X[0, -1])
    return frozenset(row for row in range(stamp.bit_length()) if stamp >> row & 1)


class Model:
    """Misses each row by a planted amount, or by nothing if it was misused."""

    def __init__(self, watch: Watch, folds: Folds, misses: np.ndarray) -> None:
        self.watch, self.folds, self.misses = watch, folds, misses
        self.X: np.ndarray | None = None

    def __sklearn_clone__(self) -> "Model":
        return Model(self.watch, self.folds, self.misses)

    def fit(self, X: Any, y: Any) -> Self:
        if not self.watch.labels_match(X, y):
            raise ValueError("X and y are not the same rows")
        self.X = np.array(X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        if self.X is None:
            raise ValueError("the model is not fitted")
        fitted, rows = rows_in(self.X), _numbers(X)
        step_then, step_now = _step_rows(self.X), _step_rows(X)
        held_out = dict(_as_sets(self.folds)).get(fitted, frozenset())
        asked = rows_in(X)
        if step_then is None or step_now is None:
            self.watch.faults.setdefault(STEP_SKIPPED, "")
        elif max(self.X.shape[1], np.shape(X)[1]) > 2:
            self.watch.faults.setdefault(STEP_TWICE, "")
        elif asked & fitted and not asked & held_out:
            self.watch.note(SEEN_ROWS, fitted, asked)
        elif not asked & held_out:
            self.watch.note(OTHER_ROWS, fitted, asked)
        elif step_then & held_out:
            self.watch.note(STEP_LEAKS, step_then, asked)
        elif step_now != step_then:
            self.watch.note(STEP_REFITTED, step_now, asked)
        elif step_then != fitted:
            self.watch.note(OTHER_ROWS, step_then, asked)
        else:
            # Predicting for every row is fine, so long as the right ones are scored.
            if asked & fitted:
                self.watch.note(SEEN_ROWS, fitted, asked)
            return self.watch.y[rows] + self.misses[rows] * np.isin(rows, [*held_out])
        return self.watch.y[rows]


# A row for each part that a setting can play, and its errors on three inner folds.
WINNER, BEST_FIRST, BEST_LAST, WORST, BEST_OUTSIDE, BEST_MEDIAN = range(6)
INNER = np.array(
    [[2, 3, 7], [1, 6, 6.5], [9, 3.5, 1.5], [9.5, 9, 9], [6, 6, 8], [2.6, 2.4, 9]]
)
OUTER = np.array([5, 6, 7, 8, 1, 12])


class Tuning:
    """A `score` and a `make_folds` under which each outer fold has its own winner."""

    def __init__(self, n: int, rng: Generator) -> None:
        self.watch = Watch(rng.integers(10, 99, n).astype(float))
        self.settings = rng.permutation([0.01, 0.1, 0.3, 2.5, 10.5, 100.0]).tolist()
        self._order = rng.permutation(n)
        # Both have a row for each outer fold and a column for each part.
        self.outer = (OUTER + rng.uniform(0, 0.4, (3, 6))).round(2)
        self.inner = INNER * np.array([1, 1.5, 2])[:, None, None]
        self._planted = {}
        for turn, (train, val) in enumerate(self.make_folds(n)):
            within = [(train[a], train[b]) for a, b in self.make_folds(len(train))]
            errors = [self.outer[turn], *self.inner[turn].T]
            for fold, by_part in zip(
                _as_sets([(train, val), *within]), errors, strict=True
            ):
                self._planted[fold] = np.roll(by_part, turn)

    def outer_errors_of(self, setting: int) -> list[float]:
        """What the setting at this position scores on each outer fold."""
        return [row[(setting - turn) % 6] for turn, row in enumerate(self.outer)]

    def make_folds(self, n: int) -> Folds:
        return folds_from(self._order[self._order < operator.index(n)] % 3)

    def score(
        self, setting: Any, X_train: Any, y_train: Any, X_val: Any, y_val: Any
    ) -> float:
        fold = rows_in(X_train), rows_in(X_val)
        pairs = [(X_train, y_train), (X_val, y_val)]
        if setting not in self.settings:
            self.watch.faults.setdefault(NOT_A_SETTING, f"score was given {setting}.")
        elif not all(self.watch.labels_match(*pair) for pair in pairs):
            self.watch.note(LABELS_APART, *fold)
        elif fold in self._planted:
            return float(self._planted[fold][self.settings.index(setting)])
        else:
            self.watch.note(self._fault_in(*fold), *fold)
        return 0.5

    def _fault_in(self, fitted: Rows, scored: Rows) -> Mistake:
        outer = _as_sets(self.make_folds(len(self._order)))
        if fitted & scored:
            return SEEN_ROWS
        if (fitted, scored) in _as_sets(self.make_folds(len(outer[0][0]))):
            return INNER_POSITIONS
        if any(fitted < train and scored == val for train, val in outer):
            return NOT_REFITTED
        return OTHER_ROWS
