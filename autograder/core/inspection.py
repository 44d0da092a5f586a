"""Looks inside an answer, to prepare for it and to word its feedback."""

import dis
import inspect
import linecache
import re
import traceback
from collections.abc import Callable, Iterator
from functools import lru_cache
from types import CodeType, TracebackType
from typing import Any

from .values import LONGEST_SHOWN

# Python names a stand-in by the checker or class that holds it, which no learner knows.
_ENCLOSING_NAME = re.compile(r"\b(\w+\.<locals>|_[A-Z]\w*)\.(?=[\w<>.]+\(\))")


def error_line(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def error_report(error: BaseException, module: str | None) -> str:
    """The error, shown at the last line of the learner's own that it came through."""
    report = _ENCLOSING_NAME.sub("", error_line(error)[:LONGEST_SHOWN])
    return f"{report}\n{last_own_line(error, module)}".rstrip()


def last_own_line(error: BaseException, module: str | None) -> str:
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__") == module:
            code = frame.f_code
            line = linecache.getline(code.co_filename, number).strip()
            return f"in {code.co_name}, at line {number} of its cell:\n    {line}"
    return ""


def own_traceback(error: BaseException, module: str | None) -> TracebackType | None:
    """The error's traceback, with only the learner's own lines."""
    kept = None
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__") == module:
            kept = TracebackType(kept, frame, frame.f_lasti, number)
    return kept


def parameters_read(function: Callable[..., Any]) -> dict[str, bool]:
    """For each parameter of a plain function, whether its body ever mentions it."""
    if not inspect.isfunction(function) or hasattr(function, "__wrapped__"):
        return {}
    mentioned = set(function.__code__.co_cellvars)
    for instruction in dis.get_instructions(function):
        if "LOAD_FAST" in instruction.opname:
            # From Python 3.13, one instruction can load two names.
            names = instruction.argval
            mentioned.update(names if isinstance(names, tuple) else [names])
    return {name: name in mentioned for name in inspect.signature(function).parameters}


def modules_imported(function: Callable[..., Any]) -> Iterator[str]:
    """The modules that a function imports when called, or that its helpers do."""
    for code in _code_reached(function):
        if dis.opmap["IMPORT_NAME"] in code.co_code[::2]:
            steps = dis.get_instructions(code)
            yield from (step.argval for step in steps if step.opname == "IMPORT_NAME")


def helpers_of(function: Callable[..., Any]) -> list[str]:
    """The learner's other functions that this one names, itself or through them."""
    names = {name for code in _code_reached(function) for name in _globals_read(code)}
    return sorted(name for name in names if _helper(function, name))


@lru_cache
def _globals_read(code: CodeType) -> list[str]:
    # `co_names` has attributes too, and would take `F.dropout` for the learner's own.
    steps = dis.get_instructions(code)
    return [step.argval for step in steps if step.opname == "LOAD_GLOBAL"]


def _helper(function: Callable[..., Any], name: str) -> Any:
    helper = function.__globals__.get(name)
    is_own = inspect.isfunction(helper) and helper.__module__ == function.__module__
    return helper if is_own and helper is not function else None


def _code_reached(function: Callable[..., Any]) -> set[CodeType]:
    pending = [function.__code__] if inspect.isfunction(function) else []
    seen = set()
    while pending:
        if (code := pending.pop()) not in seen:
            seen.add(code)
            pending += [part for part in code.co_consts if isinstance(part, CodeType)]
            helpers = (_helper(function, name) for name in _globals_read(code))
            pending += [helper.__code__ for helper in helpers if helper]
    return seen
