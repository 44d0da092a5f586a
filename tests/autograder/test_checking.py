"""What `check` does with any answer, shown on the course's first exercise."""

import logging
import signal
import sys
import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter
from nbformat.v4 import new_code_cell, new_output
from nbgrader.utils import determine_grade

from autograder import check, hint, quiz, solved
from autograder.core import mistakes as common
from autograder.core import running
from autograder.core.harness import Harness
from autograder.core.registry import Credit, all_exercises
from autograder.course import RESULT_MIME_TYPE

HIDDEN = 12345


def right(train_error, new_error):
    return new_error - train_error


def blank(train_error, new_error):
    raise NotImplementedError


def shown(result):
    return DisplayFormatter().format(result)[0]


@pytest.mark.parametrize(("function", "points"), [(right, 1), (blank, 0), (max, 0)])
def test_nbgrader_reads_the_result_as_its_points(function, points):
    cell = new_code_cell(metadata={"nbgrader": {"grade": True, "points": 1}})
    cell.outputs = [new_output("execute_result", shown(check("gap", function)))]
    assert determine_grade(cell) == (points, 1)


def test_a_noisy_right_answer_passes_in_silence(capfd, caplog):
    def noisy(train_error, new_error):
        warnings.warn("careful", stacklevel=1)
        logging.getLogger().error("logged")
        print(np.log(0), file=sys.stderr)
        print("x" * 10**6)
        return right(train_error, new_error)

    with warnings.catch_warnings(action="error"):
        assert check("gap", noisy).passed
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


def test_an_error_is_shown_at_the_learners_own_line():
    def failing(train_error, new_error):
        return np.reshape([train_error, new_error], 7)

    message = check("gap", failing).message
    assert "ValueError: cannot reshape" in message
    assert "return np.reshape([train_error, new_error], 7)" in message
    assert "site-packages" not in message


def test_exiting_is_just_a_wrong_answer():
    assert check("gap", lambda *errors: sys.exit(errors)).mistake == common.RAISED.name


@pytest.mark.parametrize("handler", [signal.default_int_handler, signal.SIG_IGN])
def test_an_endless_loop_is_stopped_also_in_a_background_job(monkeypatch, handler):
    def endless(train_error, new_error):
        while True:
            print(train_error, new_error)

    monkeypatch.setattr(running, "SECONDS", 0.1)
    before = signal.signal(signal.SIGINT, handler)
    mistake = check("gap", endless).mistake
    assert signal.signal(signal.SIGINT, before) is handler
    assert mistake == common.TOO_SLOW.name


def test_the_stop_button_still_stops_the_notebook():
    def interrupted(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check("gap", interrupted)


@pytest.mark.parametrize("raises", [False, True])
def test_memorised_answers_fail_on_hidden_inputs_and_learn_nothing_of_them(raises):
    seen, unseen = {}, []
    check("gap", lambda *given: seen.setdefault(given, right(*given)))

    def lookup(*given):
        if given in seen:
            return seen[given]
        unseen.extend(given)
        print(given)
        return seen[given] if raises else 0.0

    assert check("gap", lookup).passed
    result = check("gap", lookup, hidden=HIDDEN)
    assert result.score == 0 and unseen
    forms = shown(result)
    # Any digits can turn up in the clock's reading.
    del forms[RESULT_MIME_TYPE]["time"]
    for secret in (str(HIDDEN), *(str(value)[:4] for value in unseen)):
        assert secret not in str(forms)


def test_a_check_is_repeatable_and_leaves_the_global_generator_alone():
    def guess(*errors):
        return np.random.rand(len(errors))[0]  # noqa: NPY002

    before = guess(0)
    messages = {check("gap", guess).message for _ in range(3)}
    after = guess(0)
    check("gap", guess)
    assert len(messages) == 1
    assert len({before, after, guess(0)}) == 3


def test_an_unused_parameter_is_pointed_out():
    result = check("gap", lambda train_error, new_error: new_error)
    assert "never uses train_error" in result.message


def test_what_a_learner_prints_stays_text():
    html = shown(check("gap", lambda *_: print("<script>alert(1)</script>")))[
        "text/html"
    ]
    assert "<script>" not in html
    assert "&lt;script&gt;" in html


anything = st.recursive(
    st.none()
    | st.floats()
    | st.integers()
    | st.text()
    | st.binary()
    | st.builds(object),
    lambda inner: (
        st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner)
    ),
    max_leaves=6,
)


@given(anything)
def test_whatever_comes_back_gets_a_message_and_no_points(value):
    result = check("gap", lambda *errors: errors and value)
    assert (result.outcome, shown(result)["text/plain"]) == ("wrong", "0")
    assert result.mistake != common.UNUSABLE.name


def test_an_unknown_name_lists_the_near_ones():
    result = check("chose_degree", right)
    assert result.score == 0
    assert "The nearest are: choose_degree" in result.message
    with pytest.raises(LookupError, match="nearest are: gap"):
        hint("gapp")
    with pytest.raises(LookupError, match="nearest are: below_the_noise"):
        quiz("below_noise")


def test_a_cell_that_needs_an_answer_says_so_until_there_is_one(capsys):
    assert solved("gap", right)
    assert capsys.readouterr().out == ""
    assert not solved("gap", blank)
    assert "uses your gap" in capsys.readouterr().out


@given(st.floats())
def test_no_credit_takes_a_score_outside_the_exercises_points(share):
    # An answer that catches the error at twice its budget can earn less than nothing.
    exercise = replace(all_exercises()["gap"], checker=lambda *_: Credit(share, ""))
    result = running.run_checker(exercise, Harness(right), 0)
    assert 0 <= result.score <= result.points


def test_an_input_is_shown_as_it_was_given():
    def spoils_then_fails(data, shifts):
        data.train[0][:] = 777
        data.val = data.train
        raise ValueError(shifts)

    message = check("augment", spoils_then_fails).message
    assert "train=([[[1.0, 2.0, 3.0]" in message and "777.0" not in message


def test_an_error_does_not_name_the_checkers_own_code():
    def gives_too_much(loss_of, prompt, secret, decoys):
        return loss_of(prompt, secret, decoys)

    assert "TypeError: loss_of() takes" in check("exposure", gives_too_much).message
