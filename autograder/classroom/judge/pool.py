"""The grader's end of its judges. Each is started when it is first needed."""

import os
import pickle
import queue
import site
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ...course import PACKAGES_FOLDER, ROOT, CourseError
from ..notebook.cells import Unreadable
from ..sandbox.requirements import cannot_confine

if TYPE_CHECKING:
    from ..notebook.masters import Master
    from ..sandbox.limits import Limits
    from .marked import Marked

# By these, Windows and conda find their libraries, and Matplotlib its fonts.
WINDOWS_VARIABLES = ["SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "PATH"]
T = TypeVar("T")


class Judges:
    """A process for each notebook that is being marked at one time."""

    def __init__(self, cache: Path) -> None:
        """`cache` is a folder for Matplotlib's list of fonts."""
        self._environment = _environment(cache)
        self._idle: queue.SimpleQueue[_Judge] = queue.SimpleQueue()
        self._all: list[_Judge] = []
        self._is_closed = False
        # The tests that the teacher's own answers fail, in each assignment.
        self.broken: set[tuple[str, str]] = set()

    def brief(
        self, limits: "Limits", private: list[Path] | None, modules: Iterable[str]
    ) -> None:
        """Kernels cannot read the `private` paths. With None, they are not confined."""
        if private and sys.platform != "linux":
            raise cannot_confine("only Linux has the means")
        self._briefing = limits, private and [p.resolve() for p in private], [*modules]

    def mark(
        self, master: "Master", content: bytes, files: Mapping[str, bytes]
    ) -> "Marked":
        """Grade a notebook, or raise Unreadable. Any thread may call this."""
        try:
            judge = self._idle.get_nowait()
        except queue.Empty:
            judge = self._new()
        try:
            if not judge.is_briefed:
                judge.ask(self._briefing)
                judge.is_briefed = True
            key = f"{master.assignment}/{master.notebook}"
            unknown = None if key in judge.masters else master
            judge.masters.add(key)
            marked, broken = judge.ask((key, unknown, content, files))
        except EOFError as error:
            why = judge.last_words()
            if self._is_closed or not judge.is_briefed:
                raise CourseError(f"Grading stopped: {why}.") from error
            raise Unreadable(f"made the grader fail: {why}") from error
        except Unreadable:
            self._idle.put(judge)
            raise
        self._idle.put(judge)
        self.broken.update((master.assignment, name) for name in broken)
        return marked

    def close(self) -> None:
        self._is_closed = True
        for judge in self._all:
            judge.dismiss()
        for judge in self._all:
            judge.process.wait()
            judge.log.close()

    def _new(self) -> "_Judge":
        if self._is_closed:
            raise CourseError("Grading was stopped.")
        self._all.append(judge := _Judge(self._environment))
        return judge


def finished(running: Collection[Future[T]]) -> set[Future[T]]:
    """Wait for one or more. On Windows, Ctrl-C cannot end a wait with no timeout."""
    while not (done := wait(running, 0.2, FIRST_COMPLETED).done):
        pass
    return done


class _Judge:
    def __init__(self, environment: dict[str, str]) -> None:
        self.is_briefed, self.masters = False, set[str]()
        self.log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env=environment,
            cwd=tempfile.gettempdir(),
            # No terminal for a kernel to type into, and no Ctrl-C from one.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def ask(self, request: Any) -> Any:
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            reply = pickle.load(self.process.stdout)
        except (OSError, ValueError, pickle.UnpicklingError) as error:
            raise EOFError from error
        if isinstance(reply, Exception):
            raise reply
        return reply

    def dismiss(self) -> None:
        with suppress(OSError):
            self.process.stdin.close()

    def last_words(self) -> str:
        with suppress(ValueError, IndexError):
            self.log.seek(0)
            return self.log.read().decode(errors="replace").strip().splitlines()[-1]
        return "a judge's process was ended"


def _environment(cache: Path) -> dict[str, str]:
    """All that a judge, and so a kernel, knows of its surroundings."""
    folder = str(cache.resolve())
    needed = WINDOWS_VARIABLES if os.name == "nt" else ["LD_LIBRARY_PATH"]
    # PyTorch can abort without a setting of OpenMP's, such as KMP_DUPLICATE_LIB_OK.
    kept = [name for name in os.environ if name in needed or name.startswith("KMP_")]
    return {
        "PATH": os.defpath,
        **{name: os.environ[name] for name in kept},
        **dict.fromkeys(("HOME", "USERPROFILE", "MPLCONFIGDIR"), folder),
        **dict.fromkeys(("TMPDIR", "TEMP"), tempfile.gettempdir()),
        **{f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL")},
        **({"PYTHONPATH": str(ROOT)} if ROOT == PACKAGES_FOLDER else {}),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "LANG": "C.UTF-8",
        "USER": "student",
        "MPLBACKEND": "agg",
        "CUDA_VISIBLE_DEVICES": "",
        "JOBLIB_MULTIPROCESSING": "0",
        "TQDM_DISABLE": "1",
        "NBGRADER_EXECUTION": "autograde",
    }
