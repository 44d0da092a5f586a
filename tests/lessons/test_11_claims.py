import numpy as np
import pytest

from autograder import check
from tests.lesson_code import OTHER_SEEDS, definitions, nearly_always

NOISE_FLOOR = 0.04


@pytest.fixture(scope="module")
def lesson():
    return definitions("11")


@pytest.fixture(scope="module")
def parts(lesson):
    """Squared bias, variance and measured error, each by degree and then by seed."""
    return [
        dict(zip((1, 4, 5, 13, 14), part, strict=True))
        for part in np.transpose(
            [[lesson.parts(d, s) for d in (1, 4, 5, 13, 14)] for s in OTHER_SEEDS]
        )
    ]


@pytest.fixture(scope="module")
def copies(lesson):
    return {name: lesson.with_copies(name, OTHER_SEEDS) for name in lesson.COPIES}


@pytest.fixture(scope="module")
def networks(lesson):
    return [*lesson.teams((32, 32), OTHER_SEEDS).values()]


@pytest.fixture(scope="module")
def linear(lesson):
    return [*lesson.teams((), OTHER_SEEDS).values()]


def test_the_parts_add_up(parts):
    bias, variance, measured = parts
    for degree, error in measured.items():
        total = bias[degree] + variance[degree] + NOISE_FLOOR
        assert nearly_always(abs(total / error - 1) < 0.15)


def test_the_left_arm_is_bias_and_the_right_arm_is_variance(parts):
    bias, variance, measured = parts
    assert nearly_always(bias[1] > 20 * variance[1])
    assert nearly_always(variance[13] > 100 * bias[13])
    assert nearly_always(variance[13] > 4 * variance[5])
    assert nearly_always(bias[4] + variance[4] < NOISE_FLOOR / 2)
    assert nearly_always(np.minimum(measured[1], measured[14]) > 2 * measured[4])


def test_the_short_cut_agrees_with_the_definitions(lesson, parts):
    for degree in (1, 5, 13):
        tables = [lesson.many_fits(degree, seed) for seed in OTHER_SEEDS]
        defined = np.transpose(
            [lesson.bias_and_variance(t, lesson.TRUTH) for t in tables]
        )
        for by_definition, by_short_cut in zip(defined, parts, strict=False):
            assert nearly_always(abs(by_definition - by_short_cut[degree]) < 0.001)


def test_the_fits_to_the_wave_and_to_the_noise_add_up_to_the_fit(lesson):
    for seed in OTHER_SEEDS:
        wave, noise = (
            lesson.many_fits(9, seed, 5, **{k: 0}) for k in ("noise", "wave")
        )
        assert np.allclose(wave + noise, lesson.many_fits(9, seed, 5))


def test_degree_13_strays_most_at_the_ends(lesson):
    spreads = [lesson.many_fits(13, seed, 20).var(axis=0) for seed in OTHER_SEEDS]
    assert nearly_always(abs(lesson.GRID[spread.argmax()]) > 0.9 for spread in spreads)


def test_more_points_pull_the_fits_together_but_never_bend_the_line(lesson):
    def parts_at(degree, points):
        tables = [lesson.many_fits(degree, s, 20, points) for s in OTHER_SEEDS]
        return np.transpose([lesson.bias_and_variance(t, lesson.TRUTH) for t in tables])

    for degree in (1, 7, 15):
        assert nearly_always(parts_at(degree, 200)[1] < parts_at(degree, 20)[1] / 3)
    assert nearly_always(parts_at(1, 200)[0] > 0.16)


def test_the_curves_of_a_line_meet_high(lesson):
    train, val = lesson.size_curves(1, OTHER_SEEDS)
    assert nearly_always(abs(val - train)[:, -1] < 0.03)
    assert nearly_always(val[:, -1] > 4 * NOISE_FLOOR)
    assert nearly_always(abs(val[:, 2] - val[:, -1]) < 0.02)


def test_the_gap_of_degree_9_closes_from_both_sides(lesson):
    train, val = lesson.size_curves(9, OTHER_SEEDS)
    assert nearly_always(val[:, 0] > 2 * train[:, 0])
    assert nearly_always((train[:, -1] > train[:, 0]) & (val[:, -1] < val[:, 0]))
    assert nearly_always(abs(val - train)[:, -1] < 0.006)


def test_shifted_copies_pay_only_on_off_centre_digits(copies):
    centred, off_centre = copies["shifted"]
    assert nearly_always(off_centre < copies["exact"][1] / 2)
    assert nearly_always(abs(centred - copies["exact"][0]) < 0.05)


def test_turned_copies_make_both_scores_worse(copies):
    for turned, exact in zip(copies["turned"], copies["exact"], strict=True):
        assert nearly_always(turned > exact)


def test_on_centred_digits_the_sign_depends_on_the_digits_drawn(lesson):
    def centred(name, data_seed):
        return lesson.with_copies(name, OTHER_SEEDS[:4], data_seed)[0].mean()

    changes = [centred("shifted", d) - centred("exact", d) for d in range(1, 5)]
    assert -0.05 < min(changes) < 0 < max(changes) < 0.05


def test_an_ensemble_of_networks_gains_a_few_points(networks):
    member, team = networks
    assert nearly_always(team < member)
    assert 0.025 < np.median(member - team) < 0.055


def test_an_ensemble_of_linear_models_gains_next_to_nothing(linear):
    member, team = linear
    assert nearly_always(abs(member - team) < 0.015)


def test_one_linear_model_beats_five_networks(linear, networks):
    assert nearly_always(linear[0] < networks[1])


def test_an_augment_that_changes_its_data_is_shown_the_data_as_given():
    def overwriting(data, shifts):
        data.train = definitions("11").augment(data, shifts).train
        return data

    call = check("augment", overwriting).evidence.partition("returned")[0]
    assert "train=([[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]], [2])" in call
