"""The two ways to start a kernel: forked and confined, or as an ordinary process."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

from ...course import CourseError
from ...storage import unless_name_is_refused
from .kernel import Kernel, UnconfinedKernel
from .limits import Limits
from .link import Closed
from .requirements import cannot_confine

# What the kernel writes to, and what it reads from.
Pipes = tuple[IO[bytes], IO[bytes]]
MODULES_A_REQUEST = 200


class Launcher(ABC):
    """Gives out kernels, each in a scratch folder of its own, until it is closed."""

    _kernel_class = Kernel

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._home = _scratch_folder(None)
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._running: set[Kernel] = set()

    @abstractmethod
    def warm(self, modules: Iterable[str]) -> None:
        """Say what kernels will import, in case that can be done for them once."""

    @abstractmethod
    def _start(self, scratch: Path) -> AbstractContextManager[Pipes]: ...

    @abstractmethod
    def _failure(self, reason: str) -> CourseError: ...

    @contextmanager
    def kernel(
        self, files: Mapping[str, bytes], libraries: Iterable[str] = ()
    ) -> Iterator[Kernel]:
        """A new kernel, with `files` in its working folder and `libraries` imported."""
        with ExitStack() as stack:
            folder = _scratch_folder(self._home.name)
            stack.callback(_remove, folder)
            scratch = Path(folder.name)
            _lay_out(files, scratch)
            pipes = stack.enter_context(self._start(scratch))
            try:
                kernel = self._kernel_class(pipes, scratch, files, self.limits)
            except Closed as closed:
                raise self._failure(self._last_words()) from closed
            self._running.add(kernel)
            stack.callback(self._running.discard, kernel)
            stack.callback(kernel.kill)
            try:
                kernel.call("prepare", list(libraries))
            except Closed as closed:
                problem = f"A kernel could not load its libraries: {self._last_words()}"
                raise CourseError(problem) from closed
            yield kernel

    def close(self) -> None:
        """End every kernel, also one that another thread is waiting for."""
        for kernel in list(self._running):
            kernel.kill()
        self._log.close()
        _remove(self._home)

    def _last_words(self) -> str:
        self._log.seek(0)
        said = self._log.read().decode(errors="replace").strip().splitlines()
        return said[-1] if said else "it ended without a word"


class Confined(Launcher):
    """Make it while this process has one thread and no secret: kernels inherit all."""

    def __init__(self, limits: Limits, private: Iterable[Path]) -> None:
        super().__init__(limits)
        home = Path(self._home.name)
        try:
            from . import forkserver
            from .confinement import Confinement

            confinement = Confinement([*private, home], limits)
        except Exception as error:
            raise self._failure(str(error)) from error
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._server = os.fork()
        if not self._server:
            os.dup2(theirs.fileno(), 0)
            for descriptor in (1, 2):
                os.dup2(self._log.fileno(), descriptor)
            os.closerange(3, os.sysconf("SC_OPEN_MAX"))
            forkserver.serve(socket.socket(fileno=0), confinement, home)
        theirs.close()

    def warm(self, modules: Iterable[str]) -> None:
        remaining = iter(modules)
        while some := list(islice(remaining, MODULES_A_REQUEST)):
            self._request({"import": some}, [])

    def close(self) -> None:
        self._control.close()
        os.waitpid(self._server, 0)
        super().close()

    @contextmanager
    def _start(self, scratch: Path) -> Iterator[Pipes]:
        (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
        with _closing((os.fdopen(replies, "rb"), os.fdopen(requests, "wb"))) as pipes:
            try:
                self._request({"scratch": str(scratch)}, [their_input, their_output])
            finally:
                os.close(their_input)
                os.close(their_output)
            yield pipes

    def _request(self, request: dict[str, Any], pipes: list[int]) -> None:
        try:
            socket.send_fds(self._control, [json.dumps(request).encode()], pipes)
        except OSError as error:
            raise self._failure(self._last_words()) from error

    def _failure(self, reason: str) -> CourseError:
        return cannot_confine(reason)


class Unconfined(Launcher):
    _kernel_class = UnconfinedKernel

    def warm(self, modules: Iterable[str]) -> None:
        """Nothing to do: each kernel starts cold and imports what it uses."""

    @contextmanager
    def _start(self, scratch: Path) -> Iterator[Pipes]:
        command = [sys.executable, "-P", "-m", f"{__package__}.shell"]
        pipe = subprocess.PIPE
        process: Any = subprocess.Popen(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=self._log,
            cwd=scratch,
            # So that whatever it starts can be ended with it.
            start_new_session=True,
        )
        with _closing((process.stdout, process.stdin)) as pipes:
            try:
                yield pipes
            finally:
                if hasattr(os, "killpg"):
                    with suppress(OSError):
                        os.killpg(process.pid, 9)
                process.kill()
                process.wait()

    def _failure(self, reason: str) -> CourseError:
        return CourseError(f"A kernel could not start: {reason}.")


def _lay_out(files: Mapping[str, bytes], scratch: Path) -> None:
    for name, content in files.items():
        with unless_name_is_refused():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(content)


@contextmanager
def _closing(pipes: Pipes) -> Iterator[Pipes]:
    try:
        yield pipes
    finally:
        for pipe in pipes:
            # What a dead kernel never read cannot be flushed.
            with suppress(OSError):
                pipe.close()


def _scratch_folder(parent: str | None) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(
        prefix="overfit-", dir=parent, ignore_cleanup_errors=True
    )


def _remove(folder: tempfile.TemporaryDirectory[str]) -> None:
    # What is nested too deeply for Python goes when the fork server ends.
    with suppress(RecursionError):
        folder.cleanup()
