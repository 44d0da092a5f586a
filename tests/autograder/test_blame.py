"""A check blames the function that is at fault, and only for what it can show."""

import subprocess
import sys
import time
import traceback

import pytest

from autograder import check, solved
from autograder.core import mistakes as common
from autograder.core import running
from autograder.core.answer import Call
from autograder.core.guards import unwatched
from autograder.core.registry import all_exercises
from autograder.core.values import AnyOf, Varying
from tests.answer_bank import answers
from tests.lesson_code import definitions, run_cell

LOOP = """
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, kept = [], []
    for epoch in range(max_epochs):
        train_one_epoch(model)
        losses.append(val_loss(model))
        kept.append(snapshot(model))
        best = early_stop(losses, patience)[1]
        if epoch - best >= patience:
            break
    model.load_state_dict(kept[best])
    return losses
"""
BLANK = "def {}(*given): raise NotImplementedError"


def notebook(number, *cells):
    namespace = dict(vars(definitions(number)))
    for source in cells:
        run_cell(source, namespace)
    return namespace


def bank(exercise, right):
    return next(answer.source for answer in answers(exercise) if answer.right == right)


@pytest.mark.parametrize("helper", ["snapshot", "early_stop"])
@pytest.mark.parametrize("is_blank", [True, False])
def test_a_right_answer_is_not_charged_for_its_helper(helper, is_blank):
    source = BLANK.format(helper) if is_blank else bank(helper, right=False)
    if (helper, is_blank) == ("early_stop", False):
        source = "def early_stop(losses, patience): return 0, 0"
    cells = notebook("07", source, LOOP)
    own, loop = cells[helper], cells["train_with_patience"]
    result = check("train_with_patience", loop, hidden=5)
    assert result.passed and f"Your own `{helper}` is not right yet" in result.advice
    assert cells[helper] is own
    assert not solved("train_with_patience", loop)


def test_an_answers_own_mistake_is_still_named_when_its_helper_is_blank():
    cells = notebook("07", BLANK.format("snapshot"), LOOP.replace(">=", ">"))
    result = check("train_with_patience", cells["train_with_patience"])
    assert result.mistake == "stops one epoch late"


def test_a_loop_may_measure_with_an_unfinished_average_loss():
    loop = bank("train_and_record", right=True).replace("measure(", "average_loss(")
    cells = notebook("03", BLANK.format("average_loss"), loop)
    assert "average_loss(" in loop
    assert check("train_and_record", cells["train_and_record"]).passed


def test_a_library_function_of_the_same_name_is_not_taken_for_a_helper():
    wrong = next(a for a in answers("forward_with_dropout") if not a.right)
    cells = notebook("06", BLANK.format("dropout"), wrong.source)
    assert "F.dropout(" in wrong.source
    result = check("forward_with_dropout", cells["forward_with_dropout"])
    assert result.mistake == wrong.label


def test_a_helper_with_no_stand_in_is_pointed_to():
    calls = "def chance_accuracy(y_train, y_new): return mse(y_train, y_new)"
    cells = notebook("01", BLANK.format("mse"), calls)
    result = check("chance_accuracy", cells["chance_accuracy"])
    assert result.mistake == common.FAULTY_HELPER.name and "`mse`" in result.advice


@pytest.mark.parametrize("name", [n for n, e in all_exercises().items() if e.stand_in])
def test_a_stand_in_is_not_an_answer(name):
    stand_in = all_exercises()[name].stand_in
    assert not check(name, lambda *given: stand_in(*given)).passed


@pytest.mark.parametrize("name", [n for n, e in all_exercises().items() if e.stand_in])
def test_a_stand_in_works_as_a_right_answer_does(name):
    result = check(name, unwatched()(all_exercises()[name].stand_in), hidden=5)
    assert result.passed, result.message


def test_a_split_by_group_may_use_an_unfinished_three_way_split():
    by_group = """
def split_by_group(groups, val_fraction, rng):
    ids = np.unique(groups)
    in_val = np.isin(groups, ids[three_way_split(len(ids), val_fraction, 0, rng)[1]])
    return np.flatnonzero(~in_val), np.flatnonzero(in_val)
"""
    cells = notebook("02", BLANK.format("three_way_split"), by_group)
    assert check("split_by_group", cells["split_by_group"], hidden=5).passed


SLIP = common.Mistake("a slip", "")


def named(*trials):
    """What is said of these results, if 0 is right and the slip gives these."""
    call = Call("f", {}, ())
    for result, by_slip in trials:
        call.about(result).expect(0, {} if by_slip is None else {SLIP: by_slip})
    with pytest.raises(common.Wrong) as wrong:
        call.tally.settle()
    return wrong.value.mistake


@pytest.mark.parametrize(
    ("trials", "is_named"),
    [
        ([(1, 1), (2, 2)], True),
        ([(0, 0), (1, 1), (2, 2), (3, None)], True),
        ([(1, 1)], False),
        ([(1, 1), (0, 0)], False),
        ([(1, 1), (2, 2), (3, 4)], False),
        ([(0, 4), (1, 1), (2, 2)], False),
        ([(3, None), (1, 1), (2, 2)], False),
        ([(1, AnyOf(5, 1)), (2, AnyOf(6, 2)), (3, 3)], True),
        ([(1, AnyOf(5, 1)), (2, AnyOf(2, 6))], False),
        ([(1, Varying(5, 1)), (2, Varying(2, 6))], True),
    ],
)
def test_a_mistake_has_to_give_two_wrong_results_and_fit_the_rest(trials, is_named):
    assert named(*trials) == (SLIP if is_named else common.WRONG_VALUE)


def test_the_rows_of_a_failing_split_are_shown():
    result = check("highest_safe_degree", lambda data, top: top - len(data.train))
    assert "Split(train=([-1.0, " in result.evidence and "val=([" in result.evidence


def test_a_mistake_that_fits_one_input_by_chance_is_not_named():
    # On the first input, this gives what adding the two errors would.
    result = check(
        "gap", lambda train_error, new_error: 6 * train_error + 0 * new_error
    )
    assert result.mistake == common.WRONG_VALUE.name


def test_importing_a_library_does_not_use_up_the_time(tmp_path, monkeypatch):
    (tmp_path / "slow_to_load.py").write_text("import time\ntime.sleep(0.7)")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(running, "SECONDS", 0.3)

    def importing(train_error, new_error):
        import slow_to_load  # noqa: F401

        return new_error - train_error

    assert check("gap", importing).passed


def test_a_library_s_own_late_import_is_never_interrupted(tmp_path, monkeypatch):
    (tmp_path / "loaded_late.py").write_text("import time\ntime.sleep(0.7)\nwhole = 1")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(running, "SECONDS", 0.2)

    def importing(train_error, new_error):
        return __import__("loaded_late").whole * (new_error - train_error)

    assert check("gap", importing).passed


def test_running_out_of_time_shows_the_line_and_fits_the_exercise(monkeypatch):
    def searching(*given):
        while given:
            time.sleep(0.01)

    monkeypatch.setattr(running, "SECONDS_TO_TRAIN", 0.2)
    definitions("13")
    result = check("rescue", searching)
    assert result.advice == common.TOO_SLOW_TO_TRAIN.advice
    assert "in searching, at line" in result.evidence


def test_the_stop_button_shows_the_learners_line_and_none_of_the_checkers():
    def interrupted(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stopped:
        check("gap", interrupted)
    frames = traceback.extract_tb(stopped.value.__traceback__)
    assert [frame.name for frame in frames[1:]] == ["check", "interrupted"]
    assert stopped.value.__context__ is None


def test_an_answer_whose_cell_failed_is_not_judged_by_its_older_version():
    session = """
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
right = "def gap(a, b):\\n    return b - a"
shell.run_cell("from autograder import check")
for cell in [right, right + " +", right, "1 / 0\\n" + right, right + "\\n1 / 0", "1 +"]:
    shell.run_cell(cell)
    print("SAID", shell.run_cell("check('gap', gap).mistake or 'right'").result)
"""
    ran = subprocess.run(
        [sys.executable, "-c", session], capture_output=True, text=True
    )
    said = [line[5:] for line in ran.stdout.splitlines() if line.startswith("SAID")]
    failed = common.CELL_FAILED.name
    assert said == ["right", failed, "right", failed, "right", "right"]
