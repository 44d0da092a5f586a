"""Checks for 18_case_file."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ..core.answer import Answer, Case
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf

ONLY_TIME = Mistake(
    "people on both sides",
    "That is a split by date alone, so the model is validated on people whom it has "
    "been trained on. `strangers` has to shape both sets.",
)
ONLY_PEOPLE = Mistake(
    "dates ignored",
    "That is a split by person alone, so the model is trained on rows from the period "
    "that it is asked to forecast. `first_day` has to shape both sets.",
)
REST_TRAINS = Mistake(
    "trained on all the other rows",
    "Your validation rows are right, but the rest include the strangers' earlier rows "
    "and everyone else's later ones. In real use the model would have seen neither.",
)
STRANGERS_MET = Mistake(
    "trained on the strangers' earlier rows",
    "Your validation rows are right, but the model has met those people before "
    "`first_day`. A stranger has no rows in training at all.",
)
FUTURE_SEEN = Mistake(
    "trained on rows from the period of use",
    "Your validation rows are right, but a model that was built before `first_day` "
    "cannot have seen anyone's rows from that day on.",
)
REST_VALIDATES = Mistake(
    "validated on all the other rows",
    "Your training rows are right, but the rest include rows that are new in only one "
    "way. Those are easier than real use. Some rows belong in neither set.",
)
BOUNDARY = Mistake(
    "first day on the wrong side",
    "`first_day` is the first day of the rehearsed use, so its rows are not in the "
    "past. They can be validation rows, and cannot be training rows.",
)
SETS_SWAPPED = Mistake(
    "training and validation swapped", "Return the training rows first."
)


def _working_split(person: Any, day: Any, strangers: Any, first_day: Any) -> Any:
    ways_new = np.sum([np.isin(person, strangers), day >= first_day], axis=0)
    return ways_new == 0, ways_new == 2


@exercise(
    "split_like_use(person, day, strangers, first_day)",
    points=1,
    hints=[
        "Ask two questions of each row: is it a stranger's, and is it late? That makes "
        "four kinds of row. Which kind is like the table, and which like real use?",
        "`np.isin(person, strangers)` answers the first question. Combine the answers "
        "with `&`, and reverse one with `~`.",
    ],
    stand_in=_working_split,
)
def split_like_use(answer: Answer, rng: Generator) -> Credit:
    def case(
        kinds: np.ndarray, person: np.ndarray, day: np.ndarray, *limits: object
    ) -> Case:
        # Kinds 0 to 2 are before, on and after the day. 3 to 5 are a stranger's.
        def rows(train: list[int], val: list[int]) -> tuple[np.ndarray, ...]:
            return tuple((kinds[:, None] == each).any(1) for each in (train, val))

        mistakes = {
            ONLY_TIME: rows([0, 3], [1, 2, 4, 5]),
            ONLY_PEOPLE: rows([0, 1, 2], [3, 4, 5]),
            REST_TRAINS: rows([0, 1, 2, 3], [4, 5]),
            STRANGERS_MET: rows([0, 3], [4, 5]),
            FUTURE_SEEN: rows([0, 1, 2], [4, 5]),
            REST_VALIDATES: rows([0], [1, 2, 3, 4, 5]),
            BOUNDARY: AnyOf(rows([0, 1], [5]), rows([0], [5]), rows([0, 1], [4, 5])),
            SETS_SWAPPED: rows([4, 5], [0]),
        }
        return Case((person, day, *limits), rows([0], [4, 5]), mistakes)

    def drawn() -> Case:
        kinds = rng.permutation(np.arange(24) % 6)
        people, first_day = rng.permutation(50)[:7], int(rng.integers(100, 300))
        person = np.where(
            kinds < 3, *(rng.choice(p, 24) for p in np.split(people, [4]))
        )
        day = first_day + (kinds % 3 - 1) * rng.integers(1, 90, 24)
        return case(kinds, person, day, people[4:], first_day)

    person, day = np.array([7, 7, 7, 9, 9, 9]), np.array([1, 4, 6, 2, 4, 5])
    answer.expect([case(np.arange(6), person, day, np.array([9]), 4), drawn(), drawn()])
    return RIGHT


WIDTH_LEFT_OUT = Mistake(
    "width left out",
    "If only misses cost anything, the best interval runs from zero to infinity. "
    "The width is always charged, on a hit and on a miss.",
)
ONE_SIDE = Mistake(
    "misses on one side only",
    "A value below the interval is a miss, and so is one above it. If either were "
    "free, it would pay to move the whole interval away from what you believe.",
)
MISS_SUBTRACTED = Mistake(
    "a miss lowers the score",
    "A distance is never negative. Check the order of your subtraction on each side.",
)
WRONG_END = Mistake(
    "miss measured from the wrong place",
    "A miss is the distance to the nearer end of the interval, so that a value just "
    "outside costs hardly more than one just inside.",
)
WRONG_RATE = Mistake(
    "miss charged at the wrong rate",
    "Each unit of a miss costs ten. That rate is what makes an 80% interval the best "
    "one to give.",
)
HIT_REWARDED = Mistake(
    "distance counted inside the interval",
    "When the value is inside the interval, the miss is zero, and only the width is "
    "charged. Neither end's distance may go below zero.",
)


def _working_score(low: float, high: float, actual: float) -> float:
    return 5 * (abs(actual - low) + abs(actual - high)) - 4 * (high - low)


@exercise(
    "interval_score(low, high, actual)",
    points=1,
    hints=[
        "There are three cases: below the interval, inside it, and above it. How large "
        "is the miss in each?",
        "`max(low - actual, 0)` is the miss on the low side, and is zero when there is "
        "none.",
    ],
    ready_made=["autograder.log_interval_score"],
    stand_in=_working_score,
)
def interval_score(answer: Answer, rng: Generator) -> Credit:
    def case(low: float, width: float, under: float = 0, over: float = 0) -> Case:
        miss, high = under + over, low + width
        actual = low - under if under else high + over if over else low + 0.3 * width
        right = width + 10 * miss
        mistakes = {
            WIDTH_LEFT_OUT: AnyOf(10 * miss, 10 * miss or width),
            ONE_SIDE: AnyOf(width + 10 * under, width + 10 * over),
            MISS_SUBTRACTED: AnyOf(
                *(width + 10 * n for n in (over - under, under - over, -miss))
            ),
            WRONG_END: AnyOf(
                *(right + n * width * bool(miss) for n in (5, 10)),
                width + 10 * abs(actual - (low + high) / 2),
            ),
            WRONG_RATE: AnyOf(*(width + rate * miss for rate in (1, 2, 5, 20))),
            HIT_REWARDED: right if miss else AnyOf(4 * width, -2 * width),
        }
        return Case((low, high, actual), right, mistakes)

    low, width, under, over = rng.uniform([-5, 1, 0.1, 0.1], [5, 3, 0.9, 0.9]).tolist()
    answer.expect(
        [
            case(4, 3, over=2),
            case(4, 3, under=1),
            case(4, 10),
            case(low, width, under=under),
            case(low, width, over=over),
            case(low, width),
        ]
    )
    answer(2.5, 2.5, 2.5).expect(0)
    return RIGHT


@exercise(
    "conclusions()",
    points=1,
    hints=[
        "Take the table of faults one row at a time, and settle each with a line or "
        "two of code. Then ask whether the inherited analysis has dealt with it.",
        "Mend the data and the folds before you judge a model. Only then compare the "
        "inherited model with a straight line and with small boosted trees, on the "
        "training rows and on the validation rows.",
        "Trees cannot follow a trend beyond the dates that they have seen. If there is "
        "one, fit a line to the outcome against the date, give the trees what is left, "
        "and add the line back to their predictions. And if real use is on the same "
        "people, then whose row it is makes a fair input.",
    ],
    trains=True,
)
def conclusions(answer: Answer, rng: Generator) -> Credit:
    """Only their form: `reveal` and `overfit grade` score them."""
    from ..cases.conclusions import read_conclusions

    read, problems = read_conclusions(answer().value)
    if problems:
        # Not raised, so that the other parts can still be scored.
        mistake, evidence = problems[0].mistake, problems[0].evidence
        return Credit(0, mistake.advice, mistake.name, evidence, vars(read))
    name = "".join(filter(str.isalnum, read.case))
    return Credit(
        1,
        f"Your conclusions about case {name} are in the right form. This check cannot "
        "see whether they are true.",
        handed_in=vars(read),
    )
