"""Calls between the judge and a kernel, in either direction, as lines of JSON.

Data crosses as a copy. Any other object stays where it is, and the far side gets a
`Proxy` for it. So an answer can call a checker's stand-in model, and a checker can call
the function that an answer returns.
"""

import copy
import json
import re
import threading
from abc import ABC, abstractmethod
from functools import lru_cache
from typing import IO, Any, NamedTuple

from ...core.inspection import error_line
from ...storage import MEGABYTE
from .codec import Codec

LONGEST_MESSAGE = 32 * MEGABYTE
# The number of the object that each side starts with.
ROOT = 0
# An error keeps its nearest type among these, so that `except` works as it would.
_CAUGHT_BY_TYPE = (
    *(NotImplementedError, AttributeError, TypeError, KeyError, IndexError),
    *(ValueError, ZeroDivisionError, RuntimeError, Exception),
)


class Closed(BaseException):
    """The far side has gone, or has sent nonsense. No checker may catch this."""


class Failure(NamedTuple):
    """An error, as the side on which it was raised describes it."""

    name: str
    text: str
    report: str = ""
    # It may come from the grading machine, which lacks a file, a package or a right.
    is_machines: bool = False


def failure_of(error: BaseException) -> Failure:
    """The far side's description of an error, or one of our own if it began here."""
    own = Failure(type(error).__name__, str(error), error_line(error))
    return getattr(error, "failure", own)


class Proxy:
    """Passes on calls and reads of attributes, and nothing else: not even `==`."""

    def __init__(self, link: "Link", number: int, label: str) -> None:
        self._link, self._number, self.__name__ = link, number, label

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name != "__sklearn_clone__":
            raise AttributeError(name)
        return self._link.ask(self._number, name, None)

    def __deepcopy__(self, memo: object = None) -> Any:
        return self._link.ask(self._number, "__deepcopy__", ())

    __copy__ = __deepcopy__


class CallableProxy(Proxy):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._link.ask(self._number, "", arguments, options)


class Link(ABC):
    """One end of the two pipes."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._codec = Codec(self._refer, self._resolve)
        self._turn = threading.RLock()
        self.forget()

    @abstractmethod
    def attribute(self, owner: Any, name: str) -> Any:
        """What the far side gets when it reads an attribute of one of our objects."""

    @abstractmethod
    def describe(self, error: BaseException) -> Failure:
        """What the far side is told of an error here."""

    def forget(self) -> None:
        """Put every object that was shared so far out of reach."""
        self.shared: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}
        self._proxies: dict[int, Proxy] = {}

    def ask(
        self,
        number: int,
        name: str,
        arguments: tuple[Any, ...] | None,
        options: dict[str, Any] | None = None,
    ) -> Any:
        """Call an object of the far side's, or its attribute `name` if that is given.

        With `None` for the arguments, the attribute is only read.
        """
        with self._turn:
            self.write(self._line("ask", (number, name, arguments, options or {})))
            kind, sent = self.serve()
        if kind == "value":
            return self._codec.decode(sent)
        raise self.rebuilt(*self._codec.decode(sent))

    def serve(self) -> tuple[str, Any]:
        """Answer the far side's requests, until it sends something else."""
        while True:
            try:
                kind, sent = json.loads(self.read())
            except (ValueError, TypeError, RecursionError) as error:
                raise Closed from error
            if kind != "ask":
                return kind, sent
            try:
                reply = self._line("value", self._perform(*self._codec.decode(sent)))
            except Closed:
                raise
            except BaseException as error:
                is_a = [isinstance(error, kind) for kind in (*_CAUGHT_BY_TYPE, object)]
                reply = self._line("error", (is_a.index(True), *self.describe(error)))
            self.write(reply)

    def rebuilt(self, nearest: int, *described: Any) -> Exception:
        """An error to raise here, which reads as the far side's did."""
        failure = Failure(*described)
        base = _CAUGHT_BY_TYPE[min(nearest, len(_CAUGHT_BY_TYPE) - 1)]
        members = {"failure": failure, "__str__": lambda _: str(failure.text)}
        return type(_identifier(failure.name), (base,), members)()

    def read(self) -> bytes:
        return self._incoming.readline(LONGEST_MESSAGE + 1)

    def write(self, line: bytes) -> None:
        try:
            self._outgoing.write(line)
            self._outgoing.flush()
        except OSError as error:
            raise Closed from error

    def _line(self, kind: str, value: Any) -> bytes:
        line = json.dumps([kind, self._codec.encode(value)]).encode()
        if len(line) > LONGEST_MESSAGE:
            raise ValueError(f"The value takes over {LONGEST_MESSAGE // MEGABYTE} MB.")
        return line + b"\n"

    def _perform(
        self, number: int, name: str, arguments: Any, options: dict[str, Any]
    ) -> Any:
        target = self.shared[number]
        if name == "__deepcopy__":
            return copy.deepcopy(target)
        if name:
            target = self.attribute(target, name)
        return target if arguments is None else target(*arguments, **options)

    def _refer(self, value: Any) -> list[Any]:
        if isinstance(value, Proxy):
            return [value._number]
        number = self._numbers.setdefault(id(value), len(self._numbers) + ROOT + 1)
        self.shared[number] = value
        kind = type(value).__name__
        return [number, kind, str(getattr(value, "__name__", kind)), callable(value)]

    def _resolve(
        self, number: int, kind: str = "", label: str = "", is_callable: bool = False
    ) -> Any:
        if not kind:
            return self.shared[number]
        if number not in self._proxies:
            named = _proxy_class(_identifier(kind), bool(is_callable))
            self._proxies[number] = named(self, int(number), str(label))
        return self._proxies[number]


@lru_cache(maxsize=256)
def _proxy_class(kind: str, is_callable: bool) -> type[Proxy]:
    """Named as the far object's class is, since feedback shows that name."""
    return type(kind, (CallableProxy if is_callable else Proxy,), {})


def _identifier(name: object) -> str:
    return re.sub(r"\W", "_", str(name)[:80], flags=re.ASCII)
