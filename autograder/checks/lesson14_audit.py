"""Checks for 14_trees_and_tables: the audit of a table for leaks.

A probe is a list of rows, in which None is a blank.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from ..core.answer import Answer, Case
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf

Rows = Sequence[tuple[Any, ...]]


def _tables(train: Rows, val: Rows, columns: list[str]) -> tuple[Any, Any]:
    """Two DataFrames whose row labels run on, as they do after a split."""
    import pandas as pd

    rows = [[np.nan if v is None else v for v in row] for row in [*train, *val]]
    table = pd.DataFrame(rows, columns=columns)
    return table.iloc[: len(train)].copy(), table.iloc[len(train) :].copy()


def _draw(rng: Generator, count: int, *columns: Sequence[Any]) -> Rows:
    """Rows with one of the given values in each column."""
    return [tuple(c[int(rng.integers(len(c)))] for c in columns) for _ in range(count)]


TARGET_COMPARED = Mistake(
    "target compared too",
    "You count a row as repeated only if its target matches. The model never sees the "
    "target, so rows with the same inputs are the same to it.",
)
ID_COMPARED = Mistake(
    "id compared too",
    "You count a row as repeated only if its id matches. One record entered under two "
    "ids is just what this audit should catch. Compare the inputs alone.",
)
BLANKS_DIFFER = Mistake(
    "rows with blanks never match",
    "`NaN == NaN` is false, so your repeats with a missing input slip through. pandas' "
    "`merge` and `duplicated` treat one blank as equal to another.",
)
BLANKS_AS_ZERO = Mistake(
    "a blank taken for 0",
    "A row with a blank matched a row with a 0 there, but a model can tell those "
    "apart. Leave the blanks as they are: `merge` matches one blank with another.",
)
COLUMN_BY_COLUMN = Mistake(
    "columns matched one at a time",
    "Each of a row's values may occur somewhere in training without the row being a "
    "repeat. They have to occur together, in one training row.",
)
MATCHES_COUNTED = Mistake(
    "a row counted once for each match",
    "A validation row that matches three training rows is still one row. A merge gives "
    "a line for every match, unless you drop the training duplicates first.",
)
WITHIN_VALIDATION = Mistake(
    "repeats within validation counted",
    "Two validation rows that match only each other leak nothing from training. Count "
    "a row only if it matches a training row.",
)
DISTINCT_COUNTED = Mistake(
    "distinct values counted, not rows",
    "A customer with ten validation rows weighs ten times in the score. Take the share "
    "of the rows, not of the different ids or inputs.",
)
SHARE_OF_TRAINING = Mistake(
    "share of the training rows",
    "The score is measured on the validation rows, so ask how many of those are "
    "familiar from training. You asked it the other way round.",
)
IDS_IN_INDEX = Mistake(
    "ids looked up among the row labels",
    "`value in series` searches the Series' index, not its values. Use `isin`, or make "
    "a `set` of the training ids.",
)
COUNTS = Mistake(
    "counts for shares", "Divide each count by the number of validation rows."
)
SHARES_SWAPPED = Mistake(
    "repeated and shared swapped",
    "Return the share with repeated inputs first, then the share with a known id.",
)
ID, INPUTS, TARGET = [0], [1, 3], [2]


def _audit_case(train: Rows, val: Rows, columns: list[str]) -> Case:
    def keys(rows: Rows, places: list[int]) -> list[tuple[Any, ...]]:
        return [tuple(row[place] for place in places) for row in rows]

    def found(places: list[int], rows: Rows = val, among: Rows = train) -> np.ndarray:
        return np.array([keys(among, places).count(k) for k in keys(rows, places)])

    def distinct(places: list[int]) -> float:
        different = set(keys(val, places))
        return len(different & set(keys(train, places))) / len(different)

    def share(matches: np.ndarray) -> float:
        return float(np.mean(matches > 0))

    def zeroed(rows: Rows) -> Rows:
        return [tuple(value or 0 for value in row) for row in rows]

    repeated, shared = share(found(INPUTS)), share(found(ID))
    complete = np.array([None not in row for row in val])
    inputs = keys(val, INPUTS)
    seen_above = np.array([key in inputs[:n] for n, key in enumerate(inputs)])
    wrongly_repeated = {
        TARGET_COMPARED: [share(found(INPUTS + TARGET))],
        ID_COMPARED: [share(found(INPUTS + ID)), share(found(INPUTS + ID + TARGET))],
        BLANKS_DIFFER: [share(found(INPUTS) * complete)],
        BLANKS_AS_ZERO: [share(found(INPUTS, zeroed(val), zeroed(train)))],
        COLUMN_BY_COLUMN: [share(found(INPUTS[:1]) * found(INPUTS[1:]))],
        MATCHES_COUNTED: [found(INPUTS).mean()],
        WITHIN_VALIDATION: [
            share(found(INPUTS) + seen_above),
            share(found(INPUTS, among=[*train, *val]) - 1),
        ],
    }
    mistakes: dict[Mistake, Any] = {
        mistake: AnyOf(*((value, shared) for value in values))
        for mistake, values in wrongly_repeated.items()
    }
    mistakes |= {
        DISTINCT_COUNTED: (
            AnyOf(repeated, distinct(INPUTS)),
            AnyOf(shared, distinct(ID)),
        ),
        SHARE_OF_TRAINING: (
            AnyOf(repeated, share(found(INPUTS, train, val))),
            AnyOf(shared, share(found(ID, train, val))),
        ),
        IDS_IN_INDEX: (repeated, np.mean([row[0] < len(train) for row in val])),
        COUNTS: (repeated * len(val), shared * len(val)),
        SHARES_SWAPPED: (shared, repeated),
    }
    arguments = (*_tables(train, val, columns), columns[2], columns[0])
    return Case(arguments, (repeated, shared), mistakes)


@exercise(
    "audit_split(train, val, target, group)",
    points=2,
    hints=[
        "Which columns does the model see? A repeat has to match on all of those at "
        "once, and on no others.",
        "`isin` answers the question about ids. For whole rows, `merge` keeps the rows "
        "of one table that match a row of another, blanks included.",
        "A merge gives one line for each match, so use `drop_duplicates` on the "
        "training inputs first. Divide by the number of validation rows.",
    ],
)
def audit_split(answer: Answer, rng: Generator) -> Credit:
    customers = ["customer", "age", "spent", "plan"]
    cases = [
        _audit_case(
            [(1, 30, 5, "a"), (1, 30, 7, "a"), (2, 40, 6, "b")],
            [(1, 30, 9, "a"), (1, 30, 4, "b"), (2, 50, 6, "b"), (3, 60, 8, "a")],
            customers,
        ),
        _audit_case(
            [(1, None, 5, "a"), (2, 40, 6, "b"), (3, 20, 1, "a")],
            [(4, None, 5, "a"), (3, 20, 1, "a"), (5, 40, 6, "b"), (5, 40, 2, "b")]
            + [(2, 70, 3, "c")] * 2,
            customers,
        ),
        _audit_case([(7, 0, 5, "a")], [(7, None, 5, "a"), (8, 0, 2, "a")], customers),
        _audit_case([(7, None, 5, "a")], [(9, 0, 3, "a")], customers),
    ]
    for _ in range(2):
        values = range(1, 9), [1.5, 2.5, 4, None], [0, 1], range(3)
        train, val = _draw(rng, 8, *values), _draw(rng, 7, *values)
        cases.append(_audit_case(train, val, ["patient", "dose", "cured", "ward"]))
    answer.expect(cases)
    return RIGHT


SCORED_ON_TRAINING = Mistake(
    "column scored on its training rows",
    "On the rows that gave the means, a column of ids would look perfect. Predict and "
    "score the validation rows.",
)
MEANS_FROM_VALIDATION = Mistake(
    "validation targets in the means",
    "Your predictions use the validation targets, so the audit has a leak of its own. "
    "Every mean, the overall one included, comes from the training rows alone.",
)
BLANKS_DROPPED = Mistake(
    "blanks not treated as a value",
    "Rows with a blank got the overall mean, so a leak that lies in what is missing "
    "would go unseen. `groupby` leaves blanks out unless you tell it not to.",
)
UNSEEN_UNPREDICTED = Mistake(
    "unseen values get no prediction",
    "A value that is not in training has no mean, so its row became NaN or was left "
    "out. Predict the mean of all the training targets for it.",
)
UNSEEN_GUESSED = Mistake(
    "wrong guess for unseen values",
    "For a value that is not in training, predict the mean over all the training "
    "rows: not 0, and not the mean of the values' means.",
)
SAMPLE_VARIANCE = Mistake(
    "variance divided by one row fewer",
    "pandas' `var` divides by n − 1, and `np.var` by n. R² needs the second, so that "
    "predicting the targets' own mean scores exactly 0.",
)
R2_BACKWARDS = Mistake(
    "targets and predictions swapped",
    "R² divides by the variance of the true targets, so the order matters: the targets "
    "go first.",
)


def _r_squared(y: np.ndarray, predicted: np.ndarray) -> float:
    with np.errstate(all="ignore"):
        return 1 - np.nanmean((y - predicted) ** 2) / np.var(y)


def _column_case(train: Rows, val: Rows, columns: list[str]) -> Case:
    """A row is (the column's value, another input, the target)."""

    def targets(rows: Rows) -> np.ndarray:
        return np.array([row[2] for row in rows], float)

    def looked_up(rows: Rows, among: Rows, otherwise: float) -> np.ndarray:
        alike = [[other for other in among if other[0] == row[0]] for row in rows]
        return np.array([targets(a).mean() if a else otherwise for a in alike])

    def score(among: Rows, otherwise: float) -> float:
        return _r_squared(y, looked_up(val, among, otherwise))

    y, overall, both = targets(val), targets(train).mean(), [*train, *val]
    one_of_each = list({row[0]: row for row in train}.values())
    seen = [row for row in val if any(row[0] == other[0] for other in train)]
    filled_in = [row for row in train if row[0] is not None]
    mistakes = {
        SCORED_ON_TRAINING: _r_squared(targets(train), looked_up(train, train, 0)),
        MEANS_FROM_VALIDATION: AnyOf(
            score(val, 0), score(both, 0), score(train, y.mean())
        ),
        BLANKS_DROPPED: score(filled_in, overall),
        UNSEEN_UNPREDICTED: AnyOf(
            np.nan if len(seen) < len(val) else score(train, overall),
            score(train, np.nan),
            _r_squared(targets(seen), looked_up(seen, train, 0)),
        ),
        UNSEEN_GUESSED: AnyOf(
            score(train, 0),
            score(filled_in, 0),
            score(train, looked_up(one_of_each, train, 0).mean()),
        ),
        SAMPLE_VARIANCE: 1 - (1 - score(train, overall)) * (len(y) - 1) / len(y),
        R2_BACKWARDS: _r_squared(looked_up(val, train, overall), y),
    }
    arguments = (*_tables(train, val, columns), columns[0], columns[2])
    return Case(arguments, score(train, overall), mistakes)


@exercise(
    "score_alone(train, val, column, target)",
    points=2,
    hints=[
        "The model is a lookup table from each value to a mean. Which rows may go into "
        "that table, and which rows is it scored on?",
        "`groupby` and `mean` make the table; see what `dropna` does there. "
        "`val[column].map(...)` looks each validation row up in it.",
        "After `map`, the unseen values are NaN, and `fillna` can give them their "
        "prediction.",
    ],
)
def score_alone(answer: Answer, rng: Generator) -> Credit:
    def with_targets(values: Sequence[Any]) -> Rows:
        targets = rng.choice(np.arange(1, 60), len(values), replace=False).tolist()
        return [(v, n % 2, targets[n]) for n, v in enumerate(values)]

    words = ["reason", "member", "refund"]
    answer.expect(
        [
            _column_case(
                [("a", 0, 2), ("a", 1, 4), ("b", 0, 9)],
                [("b", 1, 7), ("a", 0, 1), ("c", 1, 4.5)],
                words,
            ),
            _column_case(
                [("late", 0, 9), (None, 1, 0), (None, 0, 2), (None, 1, 7), ("x", 0, 8)],
                [(None, 1, 1), ("late", 0, 7), ("lost", 1, 9), (None, 0, 0)],
                words,
            ),
            _column_case(with_targets([1, 2, 1, 2]), with_targets([2, 1, 1]), words),
            _column_case(
                with_targets([3, None, 1, 3, 2, 3, None, 1]),
                with_targets([1, 4, None, 3, 3, 5]),
                ["ward", "smoker", "days"],
            ),
        ]
    )
    return RIGHT
