import subprocess
import sys

import psutil
import pytest

# Elsewhere the tests grade unconfined. That is slow, so the largest are left out.
CAN_CONFINE = sys.platform == "linux"
confines = pytest.mark.skipif(not CAN_CONFINE, reason="confinement needs Linux")


def _shows_cpu_time():
    """Asked for another process's CPU time, Wine 8 gives the asker's own."""
    command = [sys.executable, "-S", "-c", "import sys; sys.stdin.read()"]
    with psutil.Popen(command, stdin=subprocess.PIPE) as idle:
        return idle.cpu_times().user < psutil.Process().cpu_times().user / 2


# Without it, a busy kernel cannot be told from a sleeping one.
SHOWS_CPU_TIME = sys.platform != "win32" or _shows_cpu_time()
NO_CPU_TIME = "this system does not show another process's CPU time"
