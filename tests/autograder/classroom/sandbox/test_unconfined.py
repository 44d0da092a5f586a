"""Kernels as Windows and macOS have them. These tests run on Linux too."""

import os
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from autograder.classroom.sandbox.kernel import KernelLost
from autograder.classroom.sandbox.launchers import Unconfined
from autograder.classroom.sandbox.limits import Limits
from autograder.course import CourseError
from autograder.storage import MEGABYTE
from tests.autograder.classroom.sandbox.test_confinement import has_ended, run


@pytest.fixture
def launcher():
    with closing(Unconfined(Limits(memory=300 * MEGABYTE))) as unconfined:
        yield unconfined


@pytest.fixture
def behind_a_launcher(tmp_path, monkeypatch):
    """On Windows, a virtual environment's Python only starts the real one."""
    if os.name != "nt":
        script = tmp_path / "python"
        script.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit', "utf-8")
        script.chmod(0o700)
        monkeypatch.setattr(sys, "executable", str(script))
    elif sys.prefix == sys.base_prefix:
        pytest.skip("needs a virtual environment")


def test_the_limits_watch_and_end_the_real_process(behind_a_launcher, launcher):
    with launcher.kernel({}) as kernel:
        pid, parent = map(int, run(kernel, "print(os.getpid(), os.getppid())").split())
        assert psutil.Process(parent).ppid() == os.getpid()
        with pytest.raises(KernelLost, match="more than 300 MB of memory"):
            run(kernel, "import time; held = b'x' * 300 * 2**20; time.sleep(99)")
        assert has_ended(pid)


def test_it_has_no_guard_but_runs_no_pip_and_leaves_nothing(launcher, tmp_path):
    (file := tmp_path / "file").write_text("open")
    sleeper = "[sys.executable, '-c', 'import time; time.sleep(99)']"
    with launcher.kernel({"data/é.txt": b"1\r\n\x1a"}) as kernel:
        assert run(kernel, f"print(open({str(file)!r}).read())") == "open"
        assert run(kernel, "print(open('data/é.txt', 'rb').read())") == r"b'1\r\n\x1a'"
        pip = "get_ipython().run_line_magic('pip', '--version')"
        assert run(kernel, pip).startswith("Shell commands are not run")
        start = (
            f"import subprocess as s; s = s.Popen({sleeper}, start_new_session=True)"
        )
        child = int(run(kernel, f"{start}; print(s.pid)"))
        folder = Path(run(kernel, "print(os.getcwd())"))
    assert has_ended(child) and not folder.exists()


def test_sleep_that_cannot_be_seen_is_ended_and_not_blamed(launcher, monkeypatch):
    monkeypatch.setattr("autograder.classroom.sandbox.kernel.SHOWS_SLEEP", False)
    with launcher.kernel({}) as kernel:
        assert run(kernel, "import time; time.sleep(0.1); print('up')", 5) == "up"
        with pytest.raises(KernelLost, match=r"slept .* or .* busy") as lost:
            run(kernel, "while True: time.sleep(0.2)", 1)
    assert lost.value.cause == "machine"


def test_a_library_that_crashes_is_reported(launcher, tmp_path, monkeypatch):
    crash = "import os; os.write(2, b'No such instruction.'); os._exit(3)"
    (tmp_path / "fragile.py").write_text(crash)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    with (
        pytest.raises(CourseError, match="its libraries: No such instruction"),
        launcher.kernel({}, ["fragile"]),
    ):
        pass


def test_a_submitted_file_is_not_imported_in_place_of_a_library(launcher):
    files = {"colorsys.py": b"while True: pass", "own.py": b"print('mine')"}
    with launcher.kernel(files, ["colorsys"]) as kernel:
        assert run(kernel, "import colorsys, own") == "mine"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_crash_is_seen_although_a_forked_worker_lives_on(launcher, tmp_path):
    outlived = tmp_path / "outlived"
    worker = f"time.sleep(30); open({str(outlived)!r}, 'w')"
    with launcher.kernel({}) as kernel, pytest.raises(KernelLost, match="crashed"):
        run(kernel, f"import time\nif not os.fork(): {worker}\nos._exit(1)")
    assert not outlived.exists()


def test_a_kernel_that_cannot_be_watched_is_ended(launcher, monkeypatch):
    def denied(*_):
        raise psutil.AccessDenied

    with launcher.kernel({}) as kernel:
        monkeypatch.setattr(
            "autograder.classroom.sandbox.kernel.process_excess", denied
        )
        with pytest.raises(KernelLost):
            run(kernel, "import time; time.sleep(30)")
