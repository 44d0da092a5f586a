"""Lets a checker in this process work on an answer that is in a kernel."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

import overfit_lib as ol

from ...core.harness import Returned
from ..sandbox.kernel import Kernel
from ..sandbox.limits import LONGEST_TEXT
from ..sandbox.link import Proxy, failure_of


class RemoteHarness:
    """Stands for a `Harness` in a kernel. All that it returns is the student's word."""

    def __init__(self, kernel: Kernel, harness: Proxy, most_seconds: float) -> None:
        self._kernel, self._harness, self._most_seconds = kernel, harness, most_seconds

    def is_function(self) -> bool:
        return bool(self._ask("is_function"))

    def load_libraries(self) -> None:
        self._ask("load_libraries")

    @contextmanager
    def limited_to(self, seconds: float) -> Iterator[None]:
        self._kernel.call("begin_check")
        self._kernel.allow(min(seconds, self._most_seconds))
        yield

    def call(
        self, arguments: tuple[Any, ...], ready_made: Collection[str], inside: Any
    ) -> Returned:
        value, kept, after, printed, called = self._ask(
            "call", arguments, list(ready_made), inside
        )
        after = tuple(_as_left(*pair) for pair in zip(arguments, after, strict=True))
        called = [name for name in called if name in ready_made]
        return Returned(value, kept, after, _text(printed), called)

    def run(self, module: str, name: str, arguments: tuple[Any, ...]) -> Any:
        return self._ask("run", module, name, arguments)

    def explain(self, error: BaseException) -> str:
        return _text(failure_of(error).report)

    def last_printed(self) -> str:
        return _text(self._ask("last_printed"))

    def accepts(self, count: int) -> bool:
        return bool(self._ask("accepts", count))

    def parameters_read(self) -> dict[str, bool]:
        return {_text(k): bool(v) for k, v in self._ask("parameters_read").items()}

    def helpers(self) -> list[str]:
        return list(map(_text, self._ask("helpers")))

    def for_helper(self, name: str) -> "RemoteHarness":
        helper = self._ask("for_helper", name)
        return RemoteHarness(self._kernel, helper, self._most_seconds)

    def use_stand_ins(self, stand_ins: Mapping[str, tuple[str, str]]) -> None:
        self._ask("use_stand_ins", stand_ins)

    def _ask(self, method: str, *arguments: Any) -> Any:
        return self._kernel.ask(self._harness._number, method, arguments)


def _as_left(given: Any, after: Any) -> Any:
    """A checker keeps hold of a generator or a test set, so their use carries over."""
    if isinstance(given, np.random.Generator) and type(after) is type(given):
        given.bit_generator.state = after.bit_generator.state
        return given
    are_splits = isinstance(given, ol.Split) and isinstance(after, ol.Split)
    if are_splits and given.sealed and after.sealed:
        given.sealed.looks = after.sealed.looks
    return after


def _text(value: Any) -> str:
    return str(value)[:LONGEST_TEXT]
