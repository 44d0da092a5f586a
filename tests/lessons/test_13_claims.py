import re
from functools import cache

import numpy as np
import pytest
import torch
from sklearn.neighbors import KNeighborsRegressor

import overfit_lib as ol
from autograder import check
from autograder.checks.lesson13 import FULL_MARKS
from autograder.checks.lesson13_budget import OVER_BUDGET, UPDATES, Meter
from autograder.core.blame import attempt
from autograder.core.harness import Harness
from autograder.core.registry import all_exercises
from autograder.quizzes import all_questions
from tests.answer_bank import answers
from tests.lesson_code import OTHER_SEEDS, definitions, nearly_always

NOISE_FLOOR, CONSTANT = 1.45, 2.45
# It overfits about as badly as the inherited plan does, in a tenth of the updates.
QUICK_PLAN = {"epochs": 30, "batch_size": 320, "lr": 0.03}
SOUND = {a.label: a for a in answers("rescue") if a.right}


@pytest.fixture(scope="module")
def lesson():
    return definitions("13")


@pytest.fixture(scope="module")
def study():
    return ol.clinic_study(0)


def graded(function, seeds=OTHER_SEEDS):
    return [
        attempt(all_exercises()["rescue"], Harness(function), seed) for seed in seeds
    ]


@cache
def graded_approach(label):
    return graded(SOUND[label].function() if label else definitions("13").rescue)


def scores(results):
    return np.array([float(re.search(r"\*\*(.+?)\*\*", r.advice)[1]) for r in results])


def inherited(X, y, person, **changes):
    lesson, model = definitions("13"), ol.mlp(12, (64, 64), 1)
    ol.fit(model, lesson.inherited_split(X, y), **lesson.TRAINING_PLAN | changes)
    return lesson.predictor(model)


def least_squares(X, y, person):
    weights = np.linalg.lstsq(np.c_[X, np.ones(len(X))], y)[0]
    return lambda rows: rows @ weights[:-1] + weights[-1]


def test_the_floor_and_the_constant(lesson):
    studies = [ol.clinic_study(seed) for seed in OTHER_SEEDS]
    floors = np.array([np.mean((s.y_new - s.truth_new) ** 2) for s in studies])
    constants = np.array([lesson.constant_baseline(s.y, s.y_new) for s in studies])
    assert nearly_always(abs(floors - NOISE_FLOOR) < 0.1)
    assert nearly_always(abs(constants - CONSTANT) < 0.15)


def test_one_studys_model_is_of_no_use_in_another(lesson, study):
    predict = lesson.rescue(study.X, study.y, study.person)
    others = map(ol.clinic_study, OTHER_SEEDS)
    assert nearly_always(np.mean((predict(s.X) - s.y) ** 2) > 2.1 for s in others)


def test_the_inherited_model_validates_under_the_floor_and_fails_new_people(
    lesson, study
):
    data = lesson.inherited_split(study.X, study.y)
    runs = ol.sweep(data, (64, 64), seeds=OTHER_SEEDS, **lesson.TRAINING_PLAN)
    promised, errors = runs.curves()[:, -1], lesson.errors_on_new_people(runs, study)
    assert nearly_always(promised < NOISE_FLOOR - 0.3)
    assert np.median(promised) == pytest.approx(0.8, abs=0.15)
    assert nearly_always(errors > 2 * promised)
    assert nearly_always(errors > CONSTANT - 0.1)


def test_with_honest_validation_it_overfits_within_ten_epochs(lesson, study, tmp_path):
    lesson.write_log(tmp_path / "log.csv", study, OTHER_SEEDS[0])
    from_log = ol.diagnose(ol.read_history(tmp_path / "log.csv"))
    # The same runs as `write_log` makes, at a fraction of the cost.
    data = ol.Split((study.X, study.y), (study.X_new[:500], study.y_new[:500]))
    runs = ol.sweep(data, (64, 64), seeds=OTHER_SEEDS, **lesson.TRAINING_PLAN)
    found = [ol.diagnose(runs.history(seed=seed)) for seed in OTHER_SEEDS]
    assert from_log.verdict == found[0].verdict
    assert from_log.best_val_loss == pytest.approx(found[0].best_val_loss, abs=0.01)
    assert nearly_always(d.verdict == "overfitting" for d in found)
    assert nearly_always(d.best_epoch < 10 for d in found)


def test_an_honest_estimate_of_the_inherited_model_is_about_2_5(lesson, study):
    estimate = lesson.honest_error(inherited, study.X, study.y, study.person)
    assert estimate == pytest.approx(2.5, abs=0.15)


def test_the_first_quiz_does_not_name_the_fault():
    said = str(all_questions()["validation_under_the_floor"]).lower()
    assert not re.search("leak|visit|share|twice|same p|split", said)


def test_no_defence_earns_nothing():
    results = graded(lambda *given: inherited(*given, **QUICK_PLAN))
    results += graded(inherited, OTHER_SEEDS[:1])
    assert {(r.score, r.mistake) for r in results} == {(0, "still overfitting")}
    assert -0.2 < scores(results).mean() < 0.05


def test_the_constant_earns_nothing():
    results = graded(lambda X, y, _: lambda rows: np.full(len(rows), y.mean()))
    assert [(r.score, r.mistake) for r in results] == [(0, "underfitting")] * 20


def test_a_linear_model_underfits_and_earns_nothing():
    results = graded(least_squares)
    assert {(r.score, r.mistake) for r in results} == {(0, "underfitting")}
    assert scores(results) == pytest.approx(0.15, abs=0.07)
    errors = [
        np.mean((least_squares(s.X, s.y, s.person)(s.X) - s.y) ** 2)
        for s in map(ol.clinic_study, OTHER_SEEDS)
    ]
    assert np.mean(errors) == pytest.approx(2.2, abs=0.1)


@pytest.mark.parametrize("label", SOUND)
def test_a_sound_approach_earns_full_marks_whatever_the_seed(label):
    results = graded_approach(label)
    assert all(result.passed for result in results)
    assert scores(results).min() > FULL_MARKS + 0.05
    assert 0.68 < scores(results).mean() < 0.85


def test_defences_together_score_about_0_85_and_a_kernel_method_nearly_as_much():
    results = graded_approach(None)
    assert all(result.passed for result in results)
    assert scores(results).mean() == pytest.approx(0.85, abs=0.03)
    assert scores(graded_approach("a kernel method")).mean() > 0.75
    spent = [int(re.search(r"(\d+)% of the budget", r.advice)[1]) for r in results]
    assert 3 < np.mean(spent) < 6


def test_a_weak_defence_earns_part_of_the_marks():
    result = check("rescue", lambda *given: inherited(*given, weight_decay=0.03))
    assert (result.outcome, result.mistake) == ("partly right", "still overfitting")


def test_a_defence_that_is_too_strong_earns_part_of_the_marks():
    too_smooth = KNeighborsRegressor(n_neighbors=200)
    result = check("rescue", lambda X, y, _: too_smooth.fit(X, y).predict)
    assert (result.outcome, result.mistake) == ("partly right", "underfitting")


def over_budget_by_a_quarter(rescue):
    def wasteful(*given):
        layer = torch.nn.Linear(1000, 1000)
        layer(torch.zeros(2500, 1000))
        return rescue(*given)

    return check("rescue", wasteful)


def test_a_little_over_budget_costs_a_little():
    result = over_budget_by_a_quarter(SOUND["a kernel method"].function())
    assert (result.score, result.mistake) == (0.75 * result.points, "over budget")


def test_a_poor_model_that_is_over_budget_is_told_of_both():
    result = over_budget_by_a_quarter(lambda *_: lambda rows: np.zeros(len(rows)))
    assert (result.score, result.mistake) == (0, "underfitting")
    assert OVER_BUDGET.advice in result.advice


@pytest.mark.parametrize("runs", [1, 3])
def test_the_meter_charges_what_the_lesson_says(lesson, study, runs):
    data = lesson.inherited_split(study.X, study.y)
    with Meter() as meter:
        if runs == 1:
            ol.fit(ol.mlp(12, (8, 4), 1), data, epochs=5, batch_size=64)
        else:
            ol.sweep(data, (8, 4), seeds=runs, epochs=5, batch_size=64)
    paid = meter.spent.multiplications
    assert lesson.affordable_epochs([12, 8, 4, 1], 640, 160, runs, paid) == 5
    assert lesson.affordable_epochs([12, 8, 4, 1], 640, 160, runs, 0.99 * paid) == 4
    assert meter.spent.updates == 50


def test_the_inherited_run_spends_a_fifth_of_the_budget(study):
    with Meter() as meter:
        inherited(study.X, study.y, study.person)
    assert [meter.spent.share, meter.spent.updates / UPDATES] == pytest.approx(
        [0.2, 0.2], abs=0.02
    )


def test_the_global_generators_say_nothing_about_the_studies():
    seen = set()

    def recording(X, y, person):
        seen.add((torch.initial_seed(), np.random.get_state()[1][0]))  # noqa: NPY002
        return lambda rows: rows[:, 0]

    graded(recording, OTHER_SEEDS[:2])
    assert len(seen) == 1
