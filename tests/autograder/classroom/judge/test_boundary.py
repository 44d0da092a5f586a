"""A checker says the same of an answer in a confined kernel as of one beside it."""

import ast
from contextlib import closing

import pytest

from autograder import check
from autograder.classroom.judge.remote import RemoteHarness
from autograder.classroom.sandbox.launchers import Confined
from autograder.classroom.sandbox.limits import Limits
from autograder.core.blame import attempt
from autograder.core.checking import VISIBLE_SEED
from autograder.core.registry import all_exercises
from autograder.storage import MEGABYTE
from tests.answer_bank import answers
from tests.lesson_code import NUMBERS, definition_code, definitions
from tests.platforms import confines

pytestmark = confines


@pytest.fixture(scope="module")
def launcher():
    for number in NUMBERS:
        definitions(number)
    with closing(Confined(Limits(memory=4000 * MEGABYTE), [])) as confined:
        confined.warm(["torch._dynamo"])
        yield confined


def run(kernel, code):
    with kernel.step(60):
        for index in range(len(ast.parse(code).body)):
            assert kernel.call("statement", code, index, False)[1] is None


def across(kernel, name):
    with kernel.step(60):
        harness = RemoteHarness(kernel, kernel.call("harness", name), 60)
        result = attempt(all_exercises()[name], harness, VISIBLE_SEED)
        kernel.call("end_check")
    return result


@pytest.mark.parametrize("number", NUMBERS)
def test_every_answer_in_the_bank_gets_the_same_verdict(launcher, number):
    different = {}
    with launcher.kernel({}) as kernel:
        run(kernel, f"{definition_code(number)}\nfresh = dict(globals())")
        for answer in (answer for answer in answers() if answer.lesson == number):
            run(kernel, f"globals().update(fresh)\n{answer.source}")
            there = across(kernel, answer.exercise)
            here = check(answer.exercise, answer.function())
            said = [(r.outcome, r.score, r.mistake, r.advice) for r in (here, there)]
            if said[0] != said[1]:
                different[str(answer)] = here.message, there.message
    assert different == {}


def test_a_stand_in_shows_its_methods_and_none_of_its_data(launcher):
    with launcher.kernel({}) as kernel:
        ask = "model._link.ask(model._number, {!r}, None)"
        for name in ("misses", "__dict__", "__class__", "__reduce__"):
            run(
                kernel, f"def fold_errors(s, model, X, y, f): return {ask.format(name)}"
            )
            assert "AttributeError" in across(kernel, "fold_errors").evidence
        run(kernel, f"def fold_errors(s, model, X, y, f): return {ask.format('fit')}")
        assert "returned <fit>" in across(kernel, "fold_errors").evidence
