"""The kernel: an IPython shell that runs a submission's code for the judge.

Submitted code can change anything in here, so nothing here is trusted with a score. It
is the same confined or not. Run as a module, it is the unconfined one.
"""

import ast
import importlib
import inspect
import io
import os
import sys
import tempfile
import traceback
from collections.abc import Iterable
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from ...core.guards import ShortLog, quietly, seeded
from ...core.harness import Harness
from ...core.inspection import error_report
from ...core.registry import all_exercises
from .limits import LONGEST_TEXT, MOST_FIGURES
from .link import ROOT, Closed, Failure, Link

# A file, a package, a keyboard, a `%magic` or more memory, which the student may have.
_MACHINES_ERRORS = {"OSError", "ImportError", "EOFError", "UsageError", "MemoryError"}
# These report the same wants with other types, as os.environ does with KeyError.
_MACHINES_MODULES = {"os", "torch.serialization", "torch.cuda"}


class Printed(ShortLog):
    LIMIT = LONGEST_TEXT


class Complaints(Printed):
    """A test's standard error, less whatever the functions that it calls put there."""

    def __init__(self, learners_cells: Iterable[str]) -> None:
        super().__init__()
        self._learners_cells = set(learners_cells)

    def write(self, text: str) -> int:
        for frame, _ in traceback.walk_stack(None):
            file = frame.f_code.co_filename
            if file in self._learners_cells or Path(file).is_relative_to(Path.cwd()):
                return len(text)
        return super().write(text)


class LastValue(DisplayHook):
    text: str | None = None

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.text = format_dict.get("text/plain")


class QuietShell(InteractiveShell):
    """Has no screen, keeps its errors in a list, and ignores `!commands` and `%pip`."""

    errors: list[BaseException]

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def system(self, cmd: str) -> None:
        print("Shell commands are not run in grading.")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        return SList()

    def showtraceback(self, *_: Any, **__: Any) -> None:
        self.errors.append(sys.exception() or RuntimeError())

    showsyntaxerror = showindentationerror = showtraceback


class Shell:
    """Each public method but `serve` is a request from the judge."""

    def __init__(self) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        config.DisplayFormatter.active_types = ["text/plain"]
        self._ipython = QuietShell.instance(config=config, displayhook_class=LastValue)
        self._ipython.register_magic_function(lambda _: None, "line", "matplotlib")
        self._ipython.user_ns.update(exit=sys.exit, quit=sys.exit)
        self._cells: dict[str, tuple[str, list[ast.stmt]]] = {}
        self._guards = ExitStack()
        all_exercises()

    def serve(self, scratch: Path) -> None:
        """Answer requests on standard input until it closes."""
        requests, replies = os.dup(0), os.dup(1)
        self._link = JudgeLink(os.fdopen(requests, "rb"), os.fdopen(replies, "wb"))
        if sys.platform != "win32":
            # A worker that held them open would hide this process's death.
            os.register_at_fork(after_in_child=lambda: _disconnect(requests, replies))
        self._link.shared[ROOT] = self
        _disconnect(0, 1)
        sys.stdin = open(os.devnull)  # noqa: PTH123, SIM115
        os.chdir(scratch)
        tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = str(scratch)
        with suppress(Closed):
            self._link.serve()

    def process_id(self) -> int:
        return os.getpid()

    def prepare(self, libraries: list[str]) -> None:
        """Import these, so that every generator is seeded from here to the end."""
        import_all(libraries)
        # Only now, so that a library can say why it crashed, and so that no submitted
        # file is imported in its place, outside any time limit.
        _disconnect(2)
        sys.path.insert(0, str(Path.cwd()))
        self._seeding = seeded()
        self._seeding.__enter__()

    def modules(self) -> list[str]:
        return [name for name in sys.modules if "__main__" not in name]

    def statement(self, cell: str, index: int, show: bool) -> tuple[str, Any]:
        """Run one statement of a cell. Returns what it printed, and any failure."""
        if cell not in self._cells:
            self._cells[cell] = self._ipython.compile.cache(cell), ast.parse(cell).body
        file, body = self._cells[cell]
        if not index:
            _close_figures()
        printed, self._ipython.errors = Printed(), []
        with redirect_stdout(printed), redirect_stderr(printed):
            try:
                value = self._evaluate(file, body[index])
                if value is not None and index == len(body) - 1:
                    # Jupyter keeps a cell's last value as `_`.
                    self._ipython.displayhook.update_user_ns(value)
                    if show:
                        print(repr(value))
            except BaseException as error:
                self._ipython.errors.append(error)
        return printed.getvalue(), self._failure()

    def test(self, source: str) -> tuple[str | None, Any]:
        """Run a teacher's own test. Returns the value shown, and any failure."""
        _close_figures()
        shown: Any = self._ipython.displayhook
        self._ipython.errors, shown.text = [], None
        complaints = Complaints(file for file, _ in self._cells.values())
        with redirect_stdout(Printed()), redirect_stderr(complaints):
            self._ipython.run_cell(source, store_history=True)
        failure = self._failure()
        if not failure and (said := complaints.getvalue().strip()):
            failure = Failure("stderr", said, f"The test reported: {said}")
        return shown.text, failure

    def harness(self, expression: str) -> Harness:
        """For the answer that an expression names, such as "mse"."""
        return Harness(eval(expression, self._ipython.user_ns))

    def begin_check(self) -> None:
        _close_figures()
        self._guards.enter_context(quietly())
        self._guards.enter_context(seeded())

    def end_check(self) -> None:
        self._guards.close()
        self._link.forget()
        self._link.shared[ROOT] = self

    def figures(self) -> list[bytes]:
        """The open figures as PNG files."""
        pictures = []
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for number in pyplot.get_fignums()[-MOST_FIGURES:]:
                with suppress(Exception):
                    pyplot.figure(number).savefig(file := io.BytesIO(), dpi=80)
                    pictures.append(file.getvalue())
        return pictures

    def _failure(self) -> Failure | None:
        return next(map(self._link.describe, self._ipython.errors), None)

    def _evaluate(self, file: str, node: ast.stmt) -> Any:
        compiler: Any = self._ipython.compile
        with compiler.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            if isinstance(node, ast.Expr):
                code = compiler(ast.Expression(node.value), file, "eval")
            else:
                code = compiler(ast.Module([node], []), file, "exec")
        value = eval(code, self._ipython.user_ns)
        if code.co_flags & inspect.CO_COROUTINE:
            return self._ipython.loop_runner(value)
        return value


class JudgeLink(Link):
    """The kernel's end. It hides nothing from the judge."""

    def attribute(self, owner: Any, name: str) -> Any:
        return getattr(owner, name)

    def describe(self, error: BaseException) -> Failure:
        text, report = str(error)[:LONGEST_TEXT], error_report(error, "__main__")
        return Failure(type(error).__name__, text, report, _is_machines(error))


def import_all(modules: Iterable[str]) -> None:
    for name in modules:
        # It may be a file of the assignment's, which only a kernel can import.
        with suppress(Exception):
            importlib.import_module(name)


def _disconnect(*descriptors: int) -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(nothing, descriptor)
    os.close(nothing)


def _close_figures() -> None:
    """As Jupyter does between two cells."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _is_machines(error: BaseException) -> bool:
    """Whether the error may be one that the student's own machine did not raise."""
    kinds = {kind.__name__ for kind in type(error).__mro__}
    frames = traceback.walk_tb(error.__traceback__)
    modules = {frame.f_globals.get("__name__") for frame, _ in frames}
    is_own = bool(kinds & _MACHINES_ERRORS or modules & _MACHINES_MODULES)
    earlier = error.__cause__ or error.__context__
    return is_own or isinstance(earlier, OSError | ImportError)


if __name__ == "__main__":
    Shell().serve(Path.cwd())
