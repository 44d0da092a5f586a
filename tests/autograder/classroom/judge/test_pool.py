"""Whatever happens to a judge, the grader gets an answer."""

from contextlib import closing

import pytest

from autograder.classroom.judge.pool import Judges
from autograder.classroom.notebook.cells import Unreadable
from autograder.classroom.sandbox.limits import Limits


class Fatal:
    """A master whose first use ends the judge's main thread."""

    assignment = notebook = "fatal"

    def __reduce__(self):
        stop = "lambda _: __import__('sys').exit('no way on')"
        return eval, (f"type('Fatal', (), {{'statements': property({stop})}})()",)


def test_a_judge_that_fails_is_replaced_and_says_why(tmp_path):
    with closing(Judges(tmp_path)) as judges:
        judges.brief(Limits(), None, [])
        for _ in range(2):
            with pytest.raises(Unreadable, match="grader fail: SystemExit: no way on"):
                judges.mark(Fatal(), b"", {})
