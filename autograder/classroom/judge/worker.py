"""A judge: the trusted process that holds the seeds, and runs none of a student's code.

The grader sends it pickles and gets pickles back. No kernel can reach either pipe.
"""

import os
import pickle
import queue
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from ...core.registry import all_exercises
from ...course import CourseError
from ..notebook.cells import Unreadable, read_cells
from ..sandbox.launchers import Confined, Launcher, Unconfined
from ..sandbox.shell import import_all
from .marking import Marker

_ENDING = threading.Lock()


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    def reply(value: Any) -> None:
        pickle.dump(value, replies)
        replies.flush()

    all_exercises()
    limits, private, modules = pickle.load(requests)
    launcher: Launcher
    try:
        if private is None:
            launcher = Unconfined(limits)
        else:
            import_all(modules)
            launcher = Confined(limits, private)
    except (CourseError, OSError) as error:
        reply(error)
        return
    # Only now is it sent anything secret, since each kernel starts from what it held.
    reply(None)
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs, launcher)).start()
    markers: dict[str, Marker] = {}
    with _ending_the_judge(launcher):
        while True:
            key, master, content, files = jobs.get()
            try:
                if master:
                    markers[key] = Marker(master, launcher)
                    markers[key].rehearse()
                marked = markers[key].mark(read_cells(content), files)
                reply((marked, [cell.name for cell in markers[key].broken]))
            except (CourseError, OSError, Unreadable) as error:
                reply(error)
            except Exception as error:  # One notebook must never stop the class.
                reply(Unreadable(f"made the grader fail: {error!r:.200}"))


def _listen(
    requests: IO[bytes], jobs: queue.SimpleQueue[Any], launcher: Launcher
) -> None:
    """Ends the judge as soon as the grader is done or dead, even in mid-notebook."""
    with _ending_the_judge(launcher), suppress(EOFError):
        while True:
            jobs.put(pickle.load(requests))


@contextmanager
def _ending_the_judge(launcher: Launcher) -> Iterator[None]:
    """If one thread outlived the other, the grader would wait for it for ever."""
    try:
        yield
    except BaseException:
        traceback.print_exc()
    finally:
        with _ENDING:
            try:
                launcher.close()
            finally:
                os._exit(0)


if __name__ == "__main__":
    # Whatever a library prints goes to the log, and not among the replies.
    _replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # On Windows, importing SciPy hangs while another thread waits on standard input.
    _requests = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    serve(_requests, _replies)
