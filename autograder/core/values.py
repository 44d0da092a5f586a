"""Copying, comparing and showing the values that go into and come out of an answer."""

from datetime import date
from numbers import Real
from typing import Any

import numpy as np

from overfit_lib.splitting import Split

LONGEST_SHOWN = 400
# Past this, the numbers of a split would only hide the rest of the feedback.
LONGEST_SET_SHOWN = 120


class AnyOf:
    """What each way of making one mistake gives, in the same order for every input."""

    def __init__(self, *values: Any) -> None:
        self.values = values


class Varying(AnyOf):
    """Any of these values, and not always the same one."""


def is_tensor(value: object) -> bool:
    # By its methods, because a NumPy lesson must not import torch.
    return hasattr(value, "detach") and hasattr(value, "numpy")


def is_table(value: object) -> bool:
    """Whether it is a pandas DataFrame or Series, without importing pandas."""
    return hasattr(type(value), "iloc")


def copy_of(value: Any) -> Any:
    """Copy data, so that an answer cannot spoil a probe. Models and so on stay."""
    if type(value) in (list, tuple):
        return type(value)(map(copy_of, value))
    if type(value) is dict:
        return {key: copy_of(item) for key, item in value.items()}
    if isinstance(value, Split):
        # With the same test set, so that a checker can count the looks at it.
        return Split(copy_of(value.train), copy_of(value.val), value.sealed)
    if is_tensor(value) and not value.requires_grad:
        return value.clone()
    return value.copy() if isinstance(value, np.ndarray) or is_table(value) else value


def as_numbers(value: Any) -> np.ndarray | None:
    """A number, list, array or tensor as a NumPy array; None for anything else."""
    try:
        array = np.asarray(_without_tensors(value))
    except (ValueError, TypeError):
        return None
    return array if array.dtype.kind in "biuf" else None


def _without_tensors(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_without_tensors(item) for item in value]
    return value.detach().numpy() if is_tensor(value) else value


def as_parts(value: Any, count: int) -> list[Any] | None:
    """The items of a tuple, list or array of the given length, or else None."""
    listlike = isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
    return list(value) if listlike and len(value) == count else None


def matches(got: Any, expected: Any, tolerance: float) -> bool:
    """Whether two values have one form and are equal to within a relative tolerance."""
    if isinstance(expected, AnyOf):
        return any(matches(got, value, tolerance) for value in expected.values)
    if is_table(expected) and is_table(got) and expected.equals(got):
        return True
    if isinstance(expected, Split) and isinstance(got, Split):
        return matches((got.train, got.val), (expected.train, expected.val), tolerance)
    if isinstance(expected, tuple):
        parts = as_parts(got, len(expected))
        return parts is not None and all(
            matches(*pair, tolerance) for pair in zip(parts, expected, strict=True)
        )
    if isinstance(expected, dict):
        return (
            isinstance(got, dict)
            and got.keys() == expected.keys()
            and all(matches(got[key], expected[key], tolerance) for key in expected)
        )
    wanted, numbers = as_numbers(expected), as_numbers(got)
    if wanted is None:
        return numbers is None and (got is expected or np.array_equal(got, expected))
    return (
        numbers is not None
        and numbers.shape == wanted.shape
        and (
            tolerance == np.inf
            or np.allclose(numbers, wanted, tolerance, tolerance / 1e3, equal_nan=True)
        )
    )


def same_form(got: Any, expected: Any) -> bool:
    """Whether `got` is the same kind of thing as `expected`, whatever its values."""
    if isinstance(expected, str):
        return isinstance(got, str)
    return matches(got, expected, np.inf)


def form_of(value: Any) -> str:
    """Say what kind of thing a value is: "a number", "an array of shape (3, 2)"."""
    numbers = as_numbers(value)
    if isinstance(value, tuple) or (isinstance(value, list) and numbers is None):
        forms = "; ".join(map(form_of, value[:4]))
        kind = "list" if isinstance(value, list) else "tuple"
        return f"a {kind} of {len(value)} ({forms})"
    if isinstance(value, dict):
        return f"a dict with the keys {shown(list(value))}"
    if numbers is None:
        return f"a value of type {type(value).__name__}"
    return f"an array of shape {numbers.shape}" if numbers.ndim else "a single number"


def shown(value: Any) -> str:
    """A value as a learner would write it, cut short if it is long."""
    if isinstance(value, Split):
        parts = [f"train={_set_shown(value.train)}", f"val={_set_shown(value.val)}"]
        parts += [f"test=<{len(value.sealed)} rows>"] if value.sealed else []
        between = ", " if sum(map(len, parts)) < 60 else ",\n        "
        return f"Split({between.join(parts)})"
    text = _written(value)
    return text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]} ..."


def _set_shown(pair: Any) -> str:
    text = _written(pair)
    return text if len(text) <= LONGEST_SET_SHOWN else f"<{len(pair[0])} rows>"


def _written(value: Any) -> str:
    if is_tensor(value) or isinstance(value, np.ndarray):
        array = np.asarray(_without_tensors(value))
        if array.size > 30:
            return f"<{form_of(array)}>"
        return _written(array.tolist())
    if is_table(value):
        plain = value.to_dict("list") if value.ndim == 2 else value.tolist()
        return f"pd.{type(value).__name__}({_written(plain)})"
    if isinstance(value, list | tuple):
        items = ", ".join(map(_written, value[:30])) + ", ..." * (len(value) > 30)
        lone = "," * (len(value) == 1)
        return f"[{items}]" if isinstance(value, list) else f"({items}{lone})"
    if isinstance(value, dict):
        pairs = (f"{_written(key)}: {_written(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, float | np.floating):
        return repr(float(f"{value:.5g}"))
    if isinstance(value, np.generic):
        return repr(value.item())
    if value is None or isinstance(value, str | Real | range):
        return repr(value)
    if isinstance(value, date):
        return str(value)
    return f"<{getattr(value, '__name__', type(value).__name__)}>"
