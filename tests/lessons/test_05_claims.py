from functools import partial

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression

import overfit_lib as ol
from tests.lesson_code import OTHER_SEEDS, definitions, nearly_always


@pytest.fixture(scope="module")
def lesson():
    return definitions("05")


@pytest.fixture(scope="module")
def tables(lesson):
    return [lesson.make_table(seed) for seed in OTHER_SEEDS]


@pytest.fixture(scope="module")
def errors(lesson):
    return {name: lesson.path_errors(OTHER_SEEDS, name) for name in ("l1", "l2")}


@pytest.fixture(scope="module")
def paths(lesson, tables):
    """For each penalty, the weights by seed, strength and feature."""
    return {
        name: np.array([[m.coef_ for m in lesson.path(data, name)] for data in tables])
        for name in ("l1", "l2")
    }


def largest_weight(lesson, data, strength):
    return np.abs(lesson.fit_linear(data, l2=strength).coef_).max()


def test_the_wave_is_lesson_04s_and_has_the_quoted_weights(lesson):
    data = lesson.make_wave(0)
    assert np.array_equal(data.train[1], definitions("04").make_points(0).train[1])
    assert largest_weight(lesson, data, 0) == pytest.approx(57_000, rel=0.01)
    assert largest_weight(lesson, data, 0.001) < 3


def test_a_small_penalty_tames_the_wave_and_a_huge_one_flattens_it(lesson):
    waves = [lesson.make_wave(seed) for seed in OTHER_SEEDS]
    none, small, huge = (
        np.array([lesson.error(lesson.fit_linear(d, l2=s), d.val) for d in waves])
        for s in (0, 0.001, 10)
    )
    assert nearly_always(small < none)
    assert nearly_always(small < huge)
    assert nearly_always(largest_weight(lesson, data, 0) > 100 for data in waves)
    assert nearly_always(largest_weight(lesson, data, 0.001) < 4 for data in waves)
    assert nearly_always(largest_weight(lesson, data, 10) < 0.05 for data in waves)


@pytest.mark.parametrize(("l1", "l2"), [(0, 0.3), (0.25, 0), (0.1, 0.3)])
def test_the_helper_minimises_the_total_that_the_text_defines(lesson, tables, l1, l2):
    X, y = tables[0].train
    model = lesson.fit_linear(tables[0], l1, l2)
    w = model.coef_
    gradient = 2 * X.T @ (model.predict(X) - y) / len(y) + 2 * l2 * w
    assert np.abs(gradient + l1 * np.sign(w))[w != 0].max() < 0.01
    assert (np.abs(gradient)[w == 0] < l1 + 0.01).all()


def test_l2_never_reaches_zero_and_l1_removes_useless_weights_first(paths):
    assert paths["l2"].all()
    assert nearly_always(np.abs(paths["l2"][:, -1]).max(axis=1) < 0.5)
    assert nearly_always(~paths["l1"][:, -1].any(axis=1))
    last_alive = (paths["l1"] != 0).cumsum(axis=1).argmax(axis=1)
    gone_first = last_alive[:, 5:] < last_alive[:, :5].min(axis=1, keepdims=True)
    assert nearly_always(gone_first.mean(axis=1) > 0.5)


@pytest.mark.parametrize("name", ["l1", "l2"])
def test_training_error_prefers_no_penalty_and_validation_makes_a_u(errors, name):
    train, val = errors[name]
    assert (train.argmin(axis=1) == 0).all()
    assert nearly_always(val.min(axis=1) < val[:, [0, -1]].min(axis=1))


def test_l1_suits_the_sparse_truth(errors):
    l1, l2 = errors["l1"][1], errors["l2"][1]
    assert nearly_always(l1.min(axis=1) < l2.min(axis=1))
    assert 1.2 < np.median(l1, axis=0).min() < 1.6
    assert 3 < np.median(l2, axis=0).min() < 4


def test_the_best_lasso_keeps_several_useless_features(errors, paths):
    best = paths["l1"][range(20), errors["l1"][1].argmin(axis=1)]
    assert nearly_always(np.count_nonzero(best[:, 5:], axis=1) >= 3)


def test_clearing_the_explorers_useless_weights_shrinks_the_useful_ones(lesson):
    data = lesson.make_table(0)
    models = {l1: lesson.fit_linear(data, l1) for l1 in (0.1, 0.25, 0.5, 1)}
    assert [l1 for l1, model in models.items() if not model.coef_[5:].any()] == [1]
    assert (np.abs(models[1].coef_[:5]) < np.abs(lesson.TRUE_WEIGHTS[:5])).all()
    val_errors = [lesson.error(model, data.val) for model in models.values()]
    assert val_errors[-1] / min(val_errors) == pytest.approx(3, abs=0.3)


def test_a_lasso_strong_enough_to_clear_the_table_predicts_worse(lesson, tables):
    def val_error(data, l1):
        return lesson.error(lesson.fit_linear(data, l1), data.val)

    assert nearly_always(val_error(data, 1) > val_error(data, 0.25) for data in tables)


def test_units_break_the_lasso_and_standardising_repairs_it(lesson):
    plain, shrunk, repaired = np.transpose(
        [lesson.errors_by_units(seed) for seed in OTHER_SEEDS]
    )
    assert nearly_always(shrunk > 4 * plain)
    assert nearly_always(repaired < 1.3 * plain)


def test_in_the_new_units_the_lasso_drops_the_most_useful_feature(lesson, tables):
    def weight(data):
        X, y = data.train
        rescaled = X / np.array([1000] + [1] * 39), y
        return lesson.fit_linear(ol.Split(rescaled, rescaled), l1=0.25).coef_[0]

    assert nearly_always(weight(data) == 0 for data in tables)


def test_l2_is_weight_decay_under_sgd_and_not_under_adam(lesson, tables):
    def difference(data, optimiser):
        penalised = lesson.descend(data, optimiser, l2=0.25)
        return np.abs(penalised - lesson.descend(data, optimiser, decay=0.5)).max()

    assert nearly_always(difference(data, torch.optim.SGD) < 1e-9 for data in tables)
    assert nearly_always(difference(data, torch.optim.Adam) > 0.1 for data in tables)


@pytest.mark.parametrize(
    ("optimiser", "same_as", "by_hand"),
    [
        (torch.optim.SGD, torch.optim.SGD, {"decay": 0.5}),
        (torch.optim.Adam, torch.optim.Adam, {"l2": 0.25}),
        (torch.optim.AdamW, torch.optim.Adam, {"decay": 0.5}),
        (
            partial(torch.optim.Adam, decoupled_weight_decay=True),
            torch.optim.Adam,
            {"decay": 0.5},
        ),
    ],
)
def test_what_weight_decay_means(lesson, tables, optimiser, same_as, by_hand):
    built_in = lesson.descend(tables[0], partial(optimiser, weight_decay=0.5))
    assert np.allclose(built_in, lesson.descend(tables[0], same_as, **by_hand))


def test_the_default_decays():
    optimisers = torch.optim.SGD, torch.optim.Adam, torch.optim.AdamW
    defaults = [make([torch.zeros(1)]).defaults["weight_decay"] for make in optimisers]
    assert defaults == [0, 0, 0.01]


def test_the_same_number_restrains_adam_and_barely_touches_adamw(lesson):
    runs = lesson.train_networks(OTHER_SEEDS)
    none, adam, adamw = (runs.curves("val_loss", name) for name in runs.settings)
    assert nearly_always(np.abs(none[:, -1] - 4.5) < 0.4)
    assert nearly_always(np.abs(adam[:, -1] - 1.8) < 0.15)
    assert nearly_always(np.abs(adamw[:, -1] / none[:, -1] - 1) < 0.12)


def test_only_the_proximal_step_gives_exact_zeros(lesson, tables):
    counts = [list(lesson.count_zeros(data).values()) for data in tables]
    sgd, adam, proximal = np.transpose(counts)
    assert nearly_always((sgd == 0) & (adam == 0) & (proximal > 10))


def test_logistic_regression_is_penalised_by_default_and_more_for_a_smaller_c(tables):
    takes_alpha = "alpha" in LogisticRegression().get_params()

    def size(data, c=None):
        X, y = data.train
        options = {} if c is None else {"alpha": 1 / c} if takes_alpha else {"C": c}
        return np.linalg.norm(LogisticRegression(**options).fit(X, y > 0).coef_)

    assert nearly_always(size(d, 0.1) < size(d) < size(d, 1e6) for d in tables)
