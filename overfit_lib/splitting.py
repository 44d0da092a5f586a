"""Split data into a training set, a validation set and a sealed test set."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    import pandas as pd

Rows: TypeAlias = "np.ndarray | pd.DataFrame | pd.Series"
Pair = tuple[Rows, Rows]


def as_pair(pair: Any, part: str) -> Pair:
    """Return the X and y of `pair`, having made sure that they belong together."""
    if not (isinstance(pair, tuple | list) and len(pair) == 2):
        raise TypeError(
            f"Give {part} as a pair of arrays, (X, y), not as a {type(pair).__name__}: "
            "Split((X_train, y_train), (X_val, y_val)). `fit` and `sweep` make their "
            "own batches, so they take no DataLoader or Dataset. To get the pair out "
            "of a loader, use X, y = map(torch.cat, zip(*loader))."
        )
    X, y = _as_rows(pair[0], f"In {part}, X"), _as_rows(pair[1], f"In {part}, y")
    if len(X) != len(y):
        raise ValueError(f"In {part}, X has {len(X)} rows but y has {len(y)}.")
    if len(X) == 0:
        raise ValueError(f"There are no rows in {part}.")
    return X, y


class SealedTestSet:
    """A test set that you have to open to use, and that counts your looks at it."""

    def __init__(self, X: ArrayLike, y: ArrayLike) -> None:
        self._pair = as_pair((X, y), "the test set")
        self.looks = 0

    def open(self) -> Pair:
        """Return (X, y). Every look after the first also prints a warning."""
        self.looks += 1
        if self.looks > 1:
            print(
                f"This is look number {self.looks} at the test set.\n"
                "If an earlier look changed your model,\n"
                "this score will flatter it."
            )
        return self._pair

    def __len__(self) -> int:
        return len(self._pair[0])

    def __getitem__(self, index: object) -> None:
        raise TypeError("The test set is sealed. Use X, y = data.test.open(), once.")

    def __repr__(self) -> str:
        state = {0: "sealed", 1: "opened once"}.get(self.looks)
        return f"{len(self)} rows, {state or f'opened {self.looks} times'}"


@dataclass(repr=False, eq=False)
class Split:
    """The parts of one data set. `train` and `val` are (X, y) pairs.

    `split` makes one for you. If your data is divided already, write
    `Split((X_train, y_train), (X_val, y_val))`. To seal a test set in with them,
    add `SealedTestSet(X_test, y_test)` as a third argument.
    """

    train: Pair
    val: Pair
    sealed: SealedTestSet | None = None

    def __post_init__(self) -> None:
        self.train = as_pair(self.train, "the training set")
        self.val = as_pair(self.val, "the validation set")
        if not isinstance(self.sealed, SealedTestSet | None):
            raise TypeError(
                "Give the test set as SealedTestSet(X_test, y_test), not as a "
                f"{type(self.sealed).__name__}."
            )

    @property
    def test(self) -> SealedTestSet:
        """The sealed test set: `X, y = data.test.open()`."""
        if self.sealed is None:
            raise ValueError("This Split was made without a test set.")
        return self.sealed

    def __repr__(self) -> str:
        return (
            f"training    {len(self.train[0])} rows\n"
            f"validation  {len(self.val[0])} rows\n"
            f"test        {self.sealed or 'none'}"
        )


def split(
    X: ArrayLike,
    y: ArrayLike,
    val: float = 0.25,
    test: float | None = 0.25,
    seed: int = 0,
    groups: ArrayLike | None = None,
    stratify: ArrayLike | bool | None = None,
) -> Split:
    """Shuffle the rows and hold out the fractions `val` and `test` of them.

    A pandas DataFrame or Series stays one, with its columns, types and index, so
    the parts can go straight into a scikit-learn `Pipeline`. Anything else becomes
    a NumPy array. Rows of X and y are matched by position, as in scikit-learn.

    Args:
        val: The fraction of the rows that goes to the validation set.
        test: The fraction that goes to the test set. None makes no test set.
        seed: The same seed gives the same split.
        groups: For each row, whom or what it came from, such as a patient's id. All
            the rows of a group then land in the same part, and `val` and `test` are
            fractions of the groups.
        stratify: For each row, its class, or True to use y. Each class then makes
            up the same share of every part.
    """
    from sklearn.model_selection import train_test_split

    X, y = as_pair((X, y), "the data")
    if not (val > 0 and (test is None or test > 0) and val + (test or 0) < 1):
        raise ValueError(
            f"val and test are fractions above 0 that add up to less than 1, but got "
            f"val={val} and test={test}. For no test set, use test=None."
        )
    group_of_row = np.arange(len(y))  # Without groups, each row is a group of its own.
    if groups is not None:
        group_of_row = _numbered(groups, "groups", len(y))
    count = group_of_row.max() + 1
    n_val, n_test = round(val * count), round((test or 0) * count)
    sizes = {"training": count - n_val - n_test, "validation": n_val, "test": n_test}
    for part, size in sizes.items():
        if size < 1 and (part, test) != ("test", None):
            raise ValueError(
                f"The {part} set would be empty: val={val} and test={test} of only "
                f"{count} {'rows' if groups is None else 'groups'}."
            )

    classes = None
    if stratify is not None and stratify is not False:
        labels = _numbered(y if stratify is True else stratify, "stratify", len(y))
        classes = _commonest_class(labels, group_of_row)

    def hold_out(pool: np.ndarray, size: int) -> list[np.ndarray]:
        strata = None if classes is None else classes[pool]
        return train_test_split(
            pool, test_size=size, random_state=seed, stratify=strata
        )

    shuffled = np.random.default_rng(seed).permutation(len(y))

    def rows_of(chosen: np.ndarray) -> Pair:
        rows = shuffled[np.isin(group_of_row[shuffled], chosen)]
        return X.take(rows, axis=0), y.take(rows, axis=0)  # By position, in pandas too.

    rest, sealed = np.arange(count), None
    if test is not None:
        rest, test_groups = hold_out(rest, n_test)
        sealed = SealedTestSet(*rows_of(test_groups))
    train_groups, val_groups = hold_out(rest, n_val)
    return Split(rows_of(train_groups), rows_of(val_groups), sealed)


def _as_rows(values: Any, name: str) -> Rows:
    """Leave a DataFrame or Series as it is, and turn anything else into an array."""
    if hasattr(values, "iloc"):
        return values
    problem = (
        f"{name} must be an array or a DataFrame that has one row for each example, "
        f"all of one shape. This {type(values).__name__} cannot be read as one."
    )
    try:
        rows = np.asarray(values)
    except ValueError as error:
        raise ValueError(problem) from error
    if rows.ndim == 0:
        raise ValueError(problem)
    return rows


def _numbered(values: ArrayLike, name: str, rows: int) -> np.ndarray:
    """Replace each row's group or class with a number, counted from 0."""
    import pandas as pd

    values = np.asarray(values)
    if values.shape != (rows,):
        raise ValueError(
            f"{name} needs one value for each of the {rows} rows, "
            f"but has shape {values.shape}."
        )
    numbers, _ = pd.factorize(values, sort=True)
    if (numbers < 0).any():
        raise ValueError(
            f"{name} is missing in {(numbers < 0).sum()} of the {rows} rows. Fill in "
            "or remove those rows before you split."
        )
    return numbers


def _commonest_class(labels: np.ndarray, group_of_row: np.ndarray) -> np.ndarray:
    """For each group, the class that most of its rows have."""
    pairs, counts = np.unique(
        np.column_stack([group_of_row, labels]), axis=0, return_counts=True
    )
    commonest_first = pairs[np.argsort(-counts, kind="stable")]
    _, first = np.unique(commonest_first[:, 0], return_index=True)
    return commonest_first[first, 1]
