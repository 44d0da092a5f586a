"""The judge's end of a kernel: it sends requests, and watches while it waits."""

import inspect
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Literal

import psutil

from ...core.mistakes import Wrong
from .limits import LONGEST_TEXT, Limits, folder_excess, process_excess
from .link import ROOT, Closed, Failure, Link

WATCH_EVERY = 0.05
# A step that has not had its time after this many times as long is being starved.
STARVED_AFTER = 20
STARVED = "got too little time from a busy grading machine"
# Windows and macOS report a sleeping process as running, like one that wants a core.
SHOWS_SLEEP = psutil.LINUX
# "time" and "size" are limits, and "crash" is the code's own doing.
Cause = Literal["time", "size", "crash", "machine"]


class KernelLost(Exception):
    """The kernel is of no further use. The message completes "The code ..."."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause


class Kernel(Link):
    """`spent` is its CPU time so far, with any time that it has slept or blocked."""

    def __init__(
        self,
        pipes: tuple[IO[bytes], IO[bytes]],
        scratch: Path,
        given: Mapping[str, bytes],
        limits: Limits,
    ) -> None:
        super().__init__(*pipes)
        self._scratch, self._given, self._limits = scratch, given, limits
        self.spent = 0.0
        # How long the judge has waited for it, whatever it was doing.
        self._waited = 0.0
        # The last error that the grading machine may have caused, in this step.
        self.machines_error = ""
        self._allowance: tuple[float, float, float, float] | None = None
        self._lost: KernelLost | None = None
        self._verdict: Wrong | None = None
        self._waiting_for: object = None
        self._ended = threading.Event()
        # Asked before any submitted code runs. On Windows, the process that was
        # started may be only a launcher.
        self._process = psutil.Process(self.call("process_id"))
        threading.Thread(target=self._watch, daemon=True).start()

    def call(self, method: str, *arguments: Any) -> Any:
        """Call a method of the kernel's `Shell`."""
        return self.ask(ROOT, method, arguments)

    @contextmanager
    def step(self, seconds: float) -> Iterator[None]:
        """Give the requests inside this much time, or raise KernelLost."""
        self.machines_error = ""
        self.allow(seconds)
        try:
            yield
        except Closed as error:
            crash = KernelLost("crash", "ended or crashed the Python process")
            raise self._lost or crash from error
        except Exception as error:
            message = f"gave a reply that the grader could not read ({error!r:.100})"
            raise KernelLost("machine", message) from error
        finally:
            self._allowance = None
            self.forget()
        # After every step, however quick, so that the right one takes the blame.
        if excess := folder_excess(self._scratch, self._given, self._limits):
            self._lose("size", excess)
        if self._lost:
            raise self._lost

    def allow(self, seconds: float) -> None:
        """Start the step's clock again, with this much time."""
        self._allowance = seconds, self.spent, self._waited, time.monotonic()

    def kill(self) -> None:
        self._ended.set()
        with suppress(psutil.Error):
            self._process.kill()

    def ask(self, *request: Any, **options: Any) -> Any:
        try:
            return super().ask(*request, **options)
        finally:
            # A stand-in has seen a mistake, even if the answer caught its error.
            verdict, self._verdict = self._verdict, None
            if verdict:
                raise verdict

    def attribute(self, owner: Any, name: str) -> Any:
        """Only methods: a stand-in's data is what its checker has planted."""
        method = getattr(owner, name, None)
        is_public = not name.startswith("_") or name == "__sklearn_clone__"
        if is_public and inspect.ismethod(method):
            return method
        kind = type(owner).__name__
        raise AttributeError(f"{kind!r} object has no attribute {name!r}")

    def describe(self, error: BaseException) -> Failure:
        if isinstance(error, Wrong):
            self._verdict = error
            return Failure("Wrong", "The check has ended.")
        return Failure(type(error).__name__, str(error))

    def rebuilt(self, nearest: int, *described: Any) -> Exception:
        return super().rebuilt(nearest, *self.noted(described))

    def noted(self, described: Iterable[Any]) -> Failure:
        """A failure as the kernel described it, cut down to text that can be kept."""
        *texts, is_machines = described
        name, text, report = (str(part)[:LONGEST_TEXT] for part in texts)
        if is_machines:
            self.machines_error = " ".join(f"{name}: {text}".split())[:200]
        return Failure(name, text, report, bool(is_machines))

    def read(self) -> bytes:
        with self._waiting():
            return super().read()

    def write(self, line: bytes) -> None:
        with self._waiting():
            super().write(line)

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        self._waiting_for = object()
        try:
            yield
        finally:
            self._waiting_for = None

    def _watch(self) -> None:
        """Time in a queue for a core, or waiting for the judge, is not the code's."""
        with suppress(psutil.Error):
            cpu_before, awaited = sum(self._process.cpu_times()[:2]), None
            while not self._ended.wait(WATCH_EVERY):
                cpu = sum(self._process.cpu_times()[:2])
                is_asleep = (
                    SHOWS_SLEEP and self._process.status() == psutil.STATUS_SLEEPING
                )
                waited = WATCH_EVERY if awaited and awaited is self._waiting_for else 0
                self.spent += max(cpu - cpu_before, waited if is_asleep else 0)
                self._waited += waited
                cpu_before, awaited = cpu, self._waiting_for
                self._enforce_limits()
        if not self._ended.is_set():
            # Nothing else would stop one that is alive, but can no longer be measured.
            self.kill()

    def _enforce_limits(self) -> None:
        if allowance := self._allowance:
            seconds, spent_before, waited_before, began = allowance
            spent, waited = self.spent - spent_before, self._waited - waited_before
            if spent > seconds:
                self._lose("time", f"was still running after {seconds:g} seconds")
            elif not SHOWS_SLEEP and waited > max(seconds, STARVED_AFTER * spent):
                self._lose(
                    "machine", f"slept for over {seconds:g} seconds, or {STARVED}"
                )
            elif time.monotonic() - began > STARVED_AFTER * seconds:
                self._lose("machine", STARVED)
        if excess := process_excess(self._process, self._limits) or folder_excess(
            self._scratch, self._given, self._limits
        ):
            self._lose("size", excess)

    def _lose(self, cause: Cause, message: str) -> None:
        self._lost = self._lost or KernelLost(cause, message)
        self.kill()


class UnconfinedKernel(Kernel):
    """It may have started other processes, which end with it."""

    def kill(self) -> None:
        started = []
        with suppress(psutil.Error):
            started = self._process.children(recursive=True)
        super().kill()
        for process in started:
            with suppress(psutil.Error):
                process.kill()
        # Windows cannot delete a folder until every process has left it.
        psutil.wait_procs([self._process, *started], timeout=2)
