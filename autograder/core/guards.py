"""Keeps a check quiet, repeatable and short, whatever the learner's code does."""

import _thread
import gc
import io
import logging
import random
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from types import FrameType
from typing import Any

import numpy as np

# In seconds. A first import can be this slow on Windows, where each file is scanned.
LONGEST_IMPORT, TICK = 120, 0.1


class OutOfTime(BaseException):
    """Its traceback shows where the code was."""


class ShortLog(io.StringIO):
    """Keeps the start of what is printed, so that endless printing costs nothing."""

    LIMIT = 600

    def write(self, text: str) -> int:
        super().write(text[: self.LIMIT - self.tell()])
        return len(text)


@contextmanager
def quietly() -> Iterator[None]:
    """Hold back warnings and logs: nbgrader gives 0 for anything on stderr."""
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(ShortLog()))
        stack.enter_context(redirect_stderr(ShortLog()))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        yield


@contextmanager
def seeded() -> Iterator[None]:
    """Make all randomness repeatable for a while, so that no grade hangs on luck."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        random.seed(0)
        stack.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        np.random.seed(0)  # noqa: NPY002
        # A generator that is given no seed, as in `default_rng()`, asks these for one.
        entropy, seed = random.Random(1), random.Random.seed
        for owner, name, repeatable in (
            (np.random.bit_generator, "randbits", entropy.getrandbits),
            (
                random.Random,
                "seed",
                lambda self, a=None, version=2: seed(
                    self, entropy.random() if a is None else a, version
                ),
            ),
        ):
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, repeatable)
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(0)
            # Nor on an earlier answer that left gradients switched off.
            stack.enter_context(torch.enable_grad())
        yield


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Interrupt the code inside if it takes too long, as the stop button would."""
    finished, expired = threading.Event(), threading.Event()
    cpu_at_start, patient_until = time.process_time(), time.monotonic() + LONGEST_IMPORT
    thread = threading.get_ident()
    depth_at_start = _import_depth(thread)

    def finishes_within(left: float) -> bool:
        """PyTorch imports parts of itself late, and an interrupt would break them."""
        while not finished.wait(TICK):
            is_importing = _import_depth(thread) > depth_at_start
            if not is_importing or time.monotonic() > patient_until:
                left -= TICK
                if left <= 0:
                    return False
        return True

    def watch() -> None:
        # On a busy machine, code that has had less than its time gets as long again.
        if finishes_within(seconds):
            return
        if not finishes_within(seconds - (time.process_time() - cpu_at_start)):
            expired.set()
            _thread.interrupt_main()

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            # A background job ignores interrupts, and would loop for ever.
            before = signal.signal(signal.SIGINT, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGINT, before or signal.SIG_DFL)
            threading.Thread(target=watch, daemon=True).start()
        stack.callback(finished.set)
        try:
            yield
        except KeyboardInterrupt as interrupt:
            if not expired.is_set():
                raise
            raise OutOfTime().with_traceback(interrupt.__traceback__) from None


def _import_depth(thread: int) -> int:
    # Python 3.11 can deadlock if it collects garbage while it lists threads' frames.
    was_collecting = gc.isenabled()
    gc.disable()
    frames = traceback.walk_stack(sys._current_frames()[thread])
    if was_collecting:
        gc.enable()
    return sum(f.f_globals.get("__name__") == "importlib._bootstrap" for f, _ in frames)


@contextmanager
def unwatched() -> Iterator[None]:
    """Keep the calls made inside out of `calls_made`."""
    before = sys.getprofile()
    sys.setprofile(None)
    try:
        yield
    finally:
        sys.setprofile(before)


@contextmanager
def calls_made() -> Iterator[set[str]]:
    """Collects the functions called inside, under whatever alias: "numpy.vander"."""
    called: set[tuple[str | None, str]] = set()
    names: set[str] = set()

    def note(frame: FrameType, event: str, builtin: Any) -> None:
        if event == "call":
            called.add((frame.f_globals.get("__name__"), frame.f_code.co_qualname))
        elif event == "c_call":
            called.add((builtin.__module__, builtin.__name__))

    before = sys.getprofile()
    sys.setprofile(note)
    try:
        yield names
    finally:
        sys.setprofile(before)
    names.update(f"{str(module).partition('.')[0]}.{name}" for module, name in called)
