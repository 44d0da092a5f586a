"""Every exercise against the answer bank, and against answers that are never right."""

import importlib
import inspect
import pkgutil

import numpy as np
import pytest

from autograder import check, checks, hint
from autograder.core import mistakes as common
from autograder.core.blame import attempt
from autograder.core.harness import Harness
from autograder.core.mistakes import Mistake
from autograder.core.registry import all_exercises
from autograder.core.values import as_numbers
from tests.answer_bank import answers
from tests.lesson_code import NUMBERS, definitions, hidden_seeds

EXERCISES = [(number, name) for number in NUMBERS for name in hidden_seeds(number)]
each_exercise = pytest.mark.parametrize(("number", "name"), EXERCISES)


def graded(answer):
    seed = hidden_seeds(answer.lesson)[answer.exercise]
    return check(answer.exercise, answer.function(), hidden=seed)


def test_every_registered_exercise_is_in_a_lesson():
    assert sorted(all_exercises()) == sorted(name for _, name in EXERCISES)


@each_exercise
def test_the_bank_has_two_right_answers_and_four_different_mistakes(number, name):
    assert sum(answer.right for answer in answers(name)) >= 2
    assert len({answer.label for answer in answers(name) if not answer.right}) >= 4


@pytest.mark.parametrize("answer", [a for a in answers() if a.right], ids=str)
def test_a_right_answer_passes_visible_and_hidden(answer):
    result = graded(answer)
    assert result.passed, result.message
    assert result.score == result.points


@pytest.mark.parametrize("answer", [a for a in answers() if not a.right], ids=str)
def test_a_wrong_answer_is_told_its_own_mistake(answer):
    result = check(answer.exercise, answer.function())
    assert result.mistake == answer.label, result.message
    assert answer.label != common.WRONG_VALUE.name
    assert result.score < result.points


@pytest.mark.parametrize(
    "file", [m.name for m in pkgutil.iter_modules(checks.__path__)]
)
def test_every_mistake_that_a_check_names_has_an_example(file):
    module = importlib.import_module(f"autograder.checks.{file}")
    named = {m.name for m in vars(module).values() if isinstance(m, Mistake)}
    assert named - {answer.label for answer in answers()} == set()


@each_exercise
def test_no_seed_fails_a_right_answer(number, name):
    exercise = all_exercises()[name]
    if exercise.trains:
        pytest.skip("too slow for 60 seeds; its lesson's tests show 20")
    functions = [answer.function() for answer in answers(name) if answer.right]
    for seed in range(1, 61):
        result = attempt(exercise, Harness(functions[seed % len(functions)]), seed)
        assert result.passed, f"seed {seed}: {result.message}"


@each_exercise
def test_answers_that_are_never_right(number, name):
    def mistake(function):
        result = check(name, function)
        assert (result.outcome, result.score) == ("wrong", 0), result.message
        return result.mistake

    assert mistake(lambda *_: None) == common.RETURNED_NONE.name
    assert mistake(lambda *given: print(given)) == common.PRINTED.name
    assert mistake(lambda *, extra: 1) == common.SIGNATURE_CHANGED.name
    assert mistake(None) == common.NOT_A_FUNCTION.name
    for constant in (0, 1.0, True, np.nan, "yes", [], (0, 0), np.zeros(3), {}):
        assert mistake(returning(constant)) == common.IGNORES_INPUTS.name


def returning(constant):
    return lambda *_: constant


@each_exercise
def test_a_result_of_the_wrong_shape_is_called_that(number, name):
    right = getattr(definitions(number), name)

    def wrapped_twice(*given):
        value = right(*given)
        numbers = as_numbers(value)
        return [[value]] if numbers is None else numbers[None, None]

    result = check(name, wrapped_twice)
    assert result.mistake == common.WRONG_SHAPE.name, result.message


@each_exercise
def test_the_hidden_inputs_are_not_the_visible_ones(number, name):
    if not all_exercises()[name].parameters:
        pytest.skip("it has no inputs: each student has a case of their own")
    right, seen = getattr(definitions(number), name), []

    def recording(*given):
        seen.append(fingerprint(given))
        return right(*given)

    attempt(all_exercises()[name], Harness(recording), 0)
    visible = set(seen)
    attempt(all_exercises()[name], Harness(recording), hidden_seeds(number)[name])
    assert set(seen) > visible


def fingerprint(value):
    if isinstance(value, list | tuple):
        return tuple(map(fingerprint, value))
    if hasattr(value, "dataset"):
        return fingerprint(list(value))
    if hasattr(value, "parameters"):
        return fingerprint(list(value.parameters()))
    if hasattr(value, "train") and hasattr(value, "val"):
        return fingerprint([value.train, value.val])
    if isinstance(value, np.random.Generator):
        return str(value.bit_generator.state)
    numbers = as_numbers(value)
    return type(value).__name__ if numbers is None else numbers.tobytes()


@each_exercise
def test_the_checks_hold_no_function_that_passes(number, name):
    exercise = all_exercises()[name]
    module = inspect.getmodule(exercise.checker)
    for _, function in inspect.getmembers(module, inspect.isfunction):
        assert not check(name, function).passed, function.__name__


@each_exercise
def test_hints_are_staged(number, name):
    assert hint(name).html.count("<details>") in (2, 3)
