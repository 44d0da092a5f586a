import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import KFold, ShuffleSplit, StratifiedShuffleSplit

from autograder import check
from autograder.core.checking import attempt
from autograder.core.harness import Harness
from autograder.core.registry import all_exercises
from tests.lesson_code import OTHER_SEEDS, definitions, nearly_always


@pytest.fixture(scope="module")
def lesson():
    return definitions("17")


@pytest.fixture(scope="module")
def table(lesson):
    return lesson.visits_table()


@pytest.fixture(scope="module")
def searches(lesson):
    return [lesson.mark(*lesson.make_entries(seed)) for seed in OTHER_SEEDS]


def test_scores_scatter_as_the_standard_error_says(lesson):
    spans, inside, held = [], [], []
    for seed in OTHER_SEEDS:
        correct, n = lesson.marked_digits(seed), lesson.SIZES[:, None]
        truth, scores = correct.mean(), lesson.sampled_scores(correct, seed)
        spans.append(np.ptp(scores[lesson.SIZES == 100]))
        inside.append(abs(scores - truth) < 2 * lesson.standard_error(truth, n))
        held.append(abs(scores - truth) < 2 * lesson.standard_error(scores, n))
    assert nearly_always(np.array(spans) > 0.1)
    assert np.mean(inside, axis=(0, 2)) == pytest.approx(0.955, abs=0.015)
    assert np.mean(held, axis=(0, 2))[1:] == pytest.approx(0.95, abs=0.025)
    assert 2 * lesson.standard_error(0.9, 100) == pytest.approx(0.06)


def test_only_the_paired_bootstrap_by_group_keeps_its_promise(lesson, table):
    truths, misses, widths, undecided = [], [], [], []
    for seed in OTHER_SEEDS:
        losses = lesson.held_out_losses(*table, seed)
        truths.append((losses["linear"] - losses["boosting"]).mean())
        ends = np.array([*lesson.many_intervals(losses, 10, seed).values()])
        misses.append((ends[..., 0] > truths[-1]) | (ends[..., 1] < truths[-1]))
        undecided.append(ends[-1].prod(axis=1) < 0)
        widths.append(np.ptp(ends, axis=2).mean(axis=1))
    assert nearly_always(-0.04 < truth < 0 for truth in truths)
    assert nearly_always(
        row < group < unpaired / 1.5 for unpaired, row, group in widths
    )
    unpaired, by_row, by_group = np.mean(misses, axis=(0, 2))
    assert np.mean(undecided) > 0.7
    assert unpaired < 0.01
    assert by_row == pytest.approx(0.2, abs=0.06)
    assert by_group == pytest.approx(0.05, abs=0.035)


def test_splits_vary_more_than_seeds_and_unanimous_seeds_can_mislead(lesson):
    gains = np.array([lesson.forest_gains(s, range(s, s + 3)) for s in OTHER_SEEDS])
    between_seeds = np.sqrt(gains.var(axis=1, ddof=1).mean())
    assert 2 < gains.mean(axis=1).std(ddof=1) / between_seeds < 4
    assert (gains > 0).all(axis=1).sum() >= 3
    assert (gains < 0).all(axis=1).sum() >= 3


def test_a_search_gains_mostly_luck_and_nudging_does_harm(lesson):
    finals = [[way[:, -1] for way in lesson.leaders(s).values()] for s in OTHER_SEEDS]
    (public, private), (nudged_public, nudged_private) = np.moveaxis(finals, 0, -1)
    assert 0.5 < private.mean() < public.mean() / 2
    assert nearly_always(public > private)
    assert nearly_always(nudged_public > 1)
    assert np.mean(nudged_private < 0) >= 0.8
    assert nudged_private.mean() < -1


def test_luck_grows_with_entries_and_shrinks_with_rows(lesson, searches):
    def luck(entries, rows):
        return np.array([lesson.average_luck(c[:, :entries], rows) for c in searches])

    def agreement(correct, rows):
        return np.corrcoef(correct[:rows].mean(0), correct[rows:].mean(0))[0, 1]

    usual = luck(100, 100)
    assert nearly_always(usual > luck(3, 100))
    assert nearly_always(usual > luck(100, 750))
    assert nearly_always(agreement(c, 750) > agreement(c, 50) for c in searches)


def test_rehearsing_the_choice_finds_the_luck_on_average(lesson, searches):
    estimates, actual = [], []
    for correct in searches:
        for rows in np.arange(5 * lesson.PUBLIC).reshape(5, -1):
            public, private = correct[rows], np.delete(correct, rows, axis=0)
            estimates.append(lesson.search_luck(public, list(KFold(10).split(public))))
            winner = public.mean(axis=0).argmax()
            actual.append(public[:, winner].mean() - private[:, winner].mean())
    assert np.mean(estimates) == pytest.approx(np.mean(actual), abs=0.01)
    assert np.mean(actual) > 0.025
    assert np.std(np.subtract(estimates, actual)) > 0.01


def test_stratifying_fixes_the_number_of_positives(lesson, table):
    X, y = lesson.frequent_visitors(*table)
    assert y.mean() == pytest.approx(0.03, abs=0.003)
    shuffled, stratified = (
        [(y[val].sum(), len(val)) for _, val in cv.split(X, y)]
        for cv in (
            splitter(20, test_size=0.3, random_state=OTHER_SEEDS[0])
            for splitter in (ShuffleSplit, StratifiedShuffleSplit)
        )
    )
    assert set(stratified) == {(25, 801)}
    assert np.ptp(shuffled, axis=0)[0] >= 10


def test_the_three_measures_disagree(lesson, table):
    X, y = lesson.frequent_visitors(*table)
    results = lesson.measured(X, y, len(OTHER_SEEDS), OTHER_SEEDS[0]).values()
    accuracy, balanced, precision = (
        np.array([scores[f"test_{measure}"] for scores in results])
        for measure in lesson.MEASURES
    )
    assert nearly_always(abs(accuracy[1] - accuracy[0]) < 0.003)
    assert accuracy[0].mean() >= accuracy[1].mean() > accuracy[2].mean() + 0.2
    assert accuracy[2].mean() == pytest.approx(0.7, abs=0.03)
    assert (balanced[0] == 0.5).all()
    assert nearly_always(balanced[2] > balanced[1] + 0.05)
    assert precision[0] == pytest.approx(25 / 801)
    assert nearly_always(precision[1] > 1.8 * precision[0])
    assert precision[2].mean() == pytest.approx(precision[1].mean(), abs=0.01)
    assert precision[1].max() > 2 * precision[1].min()


@pytest.mark.parametrize(
    "measure", [metrics.cohen_kappa_score, metrics.matthews_corrcoef]
)
def test_the_other_measures_that_the_solution_names_pass(measure):
    assert check("skill", lambda y_true, y_pred: measure(y_true, y_pred)).passed


def test_the_examples_in_the_tasks(lesson):
    assert lesson.rows_needed(0.9, 0.07, 0.1) == 735
    old, groups, rng = (
        np.array([1, 1, 4]),
        np.array([0, 0, 1]),
        np.random.default_rng(0),
    )
    assert set(lesson.resampled_gains(old, 0 * old, groups, 50, rng)) == {1, 2, 4}
    assert lesson.skill(np.array([1, 1, 0, 0, 0, 0]), np.array([1, 0, 1, 1, 0, 0])) == 0


def test_luck_that_is_never_negative_fails_on_every_seed():
    def size_of_luck(correct, folds):
        return abs(definitions("17").search_luck(correct, folds))

    exercise = all_exercises()["search_luck"]
    for seed in range(10):
        assert not attempt(exercise, Harness(size_of_luck), seed).passed
