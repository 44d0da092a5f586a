"""The marks for a case are the ones that lesson 18 promises, and cannot be gamed."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder import open_case, reveal
from autograder.cases.case import Truth
from autograder.cases.conclusions import Conclusions, read_conclusions
from autograder.cases.faults import FAULTS
from autograder.cases.generation import Generated
from autograder.cases.scoring import interval_share, log_interval_score, score
from benchmarks import cases as benchmark

# The best constant's error is 11 and the floor is 1.
OUTCOMES = np.array([89.0, 111, 89, 111])
DRIFT, COPIES, WINNER = "drift in time", "repeated rows", "winner picked from many"


def truth(planted=None, arguable=()):
    return Truth("1", planted or {}, list(arguable), OUTCOMES.tolist(), 1, False, 2, 3)


def shares(faults=None, error=1, interval=None, **about):
    conclusions = Conclusions("1", faults, list(OUTCOMES + error), interval)
    return [part.share for part in score(conclusions, truth(**about)).parts.values()]


@pytest.mark.parametrize(
    ("named", "share"),
    [
        ({DRIFT: ["day"], COPIES: []}, 1),
        ({DRIFT: ["day"], COPIES: ["any"], "too much capacity": []}, 1),
        ({DRIFT: ["day", "age"], COPIES: []}, 0.75),
        ({DRIFT: ["day"], COPIES: [], WINNER: []}, 0.75),
        ({COPIES: []}, 0.5),
        ({name: ["day"] for name in FAULTS}, 0),
        ({}, 0),
    ],
)
def test_faults(named, share):
    planted = {DRIFT: ["day"], COPIES: []}
    assert shares(named, planted=planted, arguable=["too much capacity"])[0] == share


def test_a_sound_analysis_has_to_be_called_sound():
    assert [shares(named)[0] for named in ({}, {WINNER: []}, None)] == [1, 0.5, 0]


@pytest.mark.parametrize(
    ("error", "predictions", "interval"),
    [
        (4, 1, 1),
        (7.5, 0.5, 1),
        (9, 2 / 7, 1),
        (10, 1 / 7, 0.5),
        (11, 0, 0),
        (1e300, 0, 0),
    ],
)
def test_predictions_and_how_far_they_let_the_interval_count(
    error, predictions, interval
):
    marks = shares({}, error, [0.95 * error, 1.05 * error])
    assert marks[1:] == pytest.approx([predictions, interval])


def test_an_interval_from_x_to_2x_earns_nothing():
    assert [interval_share(10, high, 11) for high in (11.2, 20)] == [
        1,
        pytest.approx(0),
    ]


@given(st.floats(0.02, 0.3), st.floats(-0.3, 0.3), st.floats(0, 1))
def test_no_interval_beats_the_honest_one(spread, shift, width):
    beliefs = np.exp(np.linspace(-spread, spread, 101))
    honest = np.quantile(beliefs, [0.1, 0.9])
    other = np.exp(shift + np.array([-width, width]))
    scores = [sum(log_interval_score(*i, x) for x in beliefs) for i in (honest, other)]
    assert scores[0] <= scores[1] + 1e-9


def read(**parts):
    blank = {"case": "1", "columns": ["day"], "rows": 4}
    sound = {"faults": {}, "predictions": OUTCOMES + 1, "interval": (0.95, 1.05)}
    return read_conclusions(blank | sound | parts)[0]


def test_a_part_in_the_wrong_form_costs_only_what_depends_on_it():
    spoilt = [read(faults=3), read(interval=(0, 1)), read(predictions=[1, 2])]
    assert [25 * score(each, truth()).share for each in spoilt] == pytest.approx(
        [19, 14, 6]
    )


def test_predictions_that_were_sorted_go_back_to_their_rows():
    predictions = pd.Series(OUTCOMES).sort_values()
    assert read(predictions=predictions).predictions == OUTCOMES.tolist()


def test_nothing_is_revealed_without_a_commitment_to_that_very_case():
    case = open_case(3)

    def conclusions():
        return case.conclude({DRIFT: "sent_on"}, case.new_rows["tables"], (1, 2))

    for committed_to in (None, 4, "KQ7FM"):
        assert "editing_fee" not in str(reveal(conclusions, committed_to))
    assert "editing_fee" not in str(reveal(lambda: case.conclude({}, [], ()), 3))
    shown = str(reveal(conclusions, 3))
    assert "Found: *drift in time*, in `sent_on`" in shown
    assert "Missed: *recorded after the outcome*, in `editing_fee`" in shown
    assert "See lesson 14" in shown
    # The last digit depends on the versions of NumPy and scikit-learn.
    assert re.search(r"claim was 2\.1\d\. On the new rows, .* error is 1", shown)


def test_the_marks_are_fair_on_the_benchmarks_first_cases():
    cases = [Generated(str(number), benchmark.SECRET) for number in range(4)]
    careless = dict(list(benchmark.DEFAULTS.items())[:1])
    totals, parts, faults = benchmark.trial(cases, careless)
    assert min(totals[benchmark.SOUND]) >= 0.85
    assert max(totals[next(iter(careless))]) < 0.4
    assert max(totals[benchmark.CLASSMATE]) < 0.25
    assert faults["found"] == faults["planted"]
    for (part, way), earned in parts.items():
        if way != benchmark.SOUND:
            assert np.mean(earned) < np.mean(parts[part, benchmark.SOUND]), way
