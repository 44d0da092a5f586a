"""Checks for 08_common_mistakes."""

from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from ..core.answer import Answer, Call, Case
from ..core.harness import Kept
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, Varying
from .lesson02 import NONE_HELD_OUT, SPLIT_ERRORS

DECAY_OFF = Mistake(
    "weight decay is off",
    "With no gradient from the data, weight decay should still shrink every weight, "
    "and here it does not. `Adam` uses 0 unless it finds the option that it knows.",
)
BIASES_DECAYED = Mistake(
    "biases decayed",
    "The biases shrink, and should not. Check which group has the decay. Decay that is "
    "set for the whole optimiser reaches every group that does not set its own.",
)
DECOUPLED = Mistake(
    "decoupled decay",
    "This is AdamW's kind of decay, for which the same strength means something else. "
    "The task asks for plain `Adam`.",
)
OTHER_STRENGTH = Mistake(
    "decay of another strength",
    "The weights decay, but not with the strength that was asked for.",
)
LEFT_OUT = Mistake(
    "a parameter is never trained",
    "An optimiser updates only the parameters that it is given. Biases are spared the "
    "decay, but they still have to learn.",
)
OTHER_STEP = Mistake(
    "not Adam at this learning rate",
    "Adam's first step moves every parameter by `lr`, and this optimiser's does not.",
)


@exercise(
    "decaying_adam(model, lr, strength)",
    points=1,
    hints=[
        "Build the broken optimiser in a new cell and print it. Read every line of "
        "the first group.",
        "A group may hold any keys at all. Adam acts on those that match the names of "
        "its own arguments, and keeps the others without complaint.",
    ],
)
def decaying_adam(answer: Answer, rng: Generator) -> Credit:
    _try_optimiser(answer, False, 0.1, 0.03)
    _try_optimiser(answer, True, rng.uniform(0.01, 0.05), rng.uniform(0.04, 0.09))
    return RIGHT


def _network(nested: bool) -> Any:
    from torch import nn

    if nested:
        return nn.Sequential(nn.Sequential(nn.Linear(2, 3)), nn.Linear(3, 2, False))
    return nn.Sequential(nn.Linear(3, 2), nn.ReLU(), nn.Linear(2, 1))


def _first_step(optimiser: Kept, model: Any, gradient: float) -> list[float] | None:
    """Where a first step takes each parameter from 1. None if it is no optimiser."""
    import torch

    if not isinstance(optimiser.value, torch.optim.Optimizer):
        return None
    for parameter in model.parameters():
        parameter.data.fill_(1)
        parameter.grad = torch.full_like(parameter, gradient)
    optimiser.value.state.clear()
    optimiser.value.step()
    return [parameter.mean().item() for parameter in model.parameters()]


def _try_optimiser(answer: Answer, nested: bool, lr: float, strength: float) -> None:
    model = answer.beside(_network, nested)
    names = [name for name, _ in _network(nested).named_parameters()]
    call = answer(model, lr, strength)

    def falls(gradient: float) -> dict[str, float]:
        """How far each parameter falls in a first step, as a share of `lr`."""
        ends = answer.beside(_first_step, call.kept, model, gradient)
        if ends is None:
            call.wrong_form("an optimiser")
        return {name: (1 - end) / lr for name, end in zip(names, ends, strict=True)}

    for name, fall in falls(50).items():
        note = f"Given a gradient, {name} moved by {fall * lr:.3g}."
        call.require(fall != 0, LEFT_OUT, note)
        call.require(abs(fall - 1) < 0.1, OTHER_STEP, note)
    # Decay adds `strength` to the gradient of a weight of 1, so these just straddle it.
    free, less, more = falls(0), falls(-0.98 * strength), falls(-1.02 * strength)
    # Biases come first: if they shrink, it would be untrue to say that decay is off.
    for name, fall in sorted(free.items(), key=lambda item: "weight" in item[0]):
        note = f"With a gradient of 0, {name} moved by {fall * lr:.3g}."
        if name.endswith("bias"):
            call.require(fall == 0, BIASES_DECAYED, note)
            continue
        call.require(fall != 0, DECAY_OFF, note)
        call.require(fall > 0.5, DECOUPLED, note)
        call.require(less[name] > 0 > more[name], OTHER_STRENGTH)


BLIND = Mistake(
    "smallest candidate always returned",
    "It stops these pilots well short of their lowest losses, yet it passed your test. "
    "Print what each run misses by, which should be above the tolerance for some. Only "
    "the epochs after a stop can show that it came too soon.",
)
ONE_PILOT = Mistake(
    "good enough for only some pilots",
    "That patience suits one of the runs and cuts another far short. It has to be good "
    "enough on every one.",
)
ON_AVERAGE = Mistake(
    "good enough only on average",
    "With that patience the typical run is within the tolerance, but the worst is not.",
)
NO_TOLERANCE = Mistake(
    "tolerance not allowed for",
    "That patience reaches the very lowest loss of every run. A smaller one comes "
    "within the tolerance, and saves epochs.",
)
LARGEST = Mistake(
    "largest candidate returned",
    "A smaller candidate is good enough here. If your test rejects it, make sure that "
    "you compare the loss of the epoch that is *kept* with that same run's lowest.",
)
LIMIT_EXCLUDED = Mistake(
    "a miss equal to the tolerance rejected",
    "A run that misses by exactly the tolerance is within it. With a tolerance of 0, a "
    "patience that reaches every lowest loss is good enough.",
)
LISTED_FIRST = Mistake(
    "candidates assumed sorted",
    "The candidates can come in any order. Smallest and largest are about their "
    "values, not their places in the list.",
)


def _pilots(stretch: int) -> np.ndarray:
    """Three curves. Each falls only after waits, which patience has to sit out."""
    waits_and_falls = [(3, 0.8)], [(4, 0.3), (5, 0.12), (7, 0.03)], [(2, 0.2)]
    curves = np.full((3, 1 + 16 * stretch + 1), 1.2)
    for curve, steps in zip(curves, waits_and_falls, strict=True):
        waits, falls = np.cumsum([(0, 0), *steps], axis=0).T
        curve[waits.astype(int) * stretch] = 1 - falls
    return curves


@exercise(
    "patience_from_pilots(curves, candidates, tolerance)",
    points=2,
    hints=[
        "Print `missed` for each candidate. Could it ever be anything else?",
        "Early stopping always keeps the lowest loss that it has seen. What we want "
        "to know is whether a lower one came afterwards.",
    ],
)
def patience_from_pilots(answer: Answer, rng: Generator) -> Credit:
    def case(stretch: int, scale: float) -> Case:
        candidates = [stretch * wait for wait in (1, 2, 3, 4, 5, 7, 9)]
        mistakes = {
            BLIND: stretch,
            ONE_PILOT: Varying(2 * stretch, 3 * stretch),
            ON_AVERAGE: 4 * stretch,
            NO_TOLERANCE: 7 * stretch,
            LARGEST: 9 * stretch,
        }
        arguments = _pilots(stretch) * scale, candidates, 0.1 * scale
        return Case(arguments, 5 * stretch, mistakes)

    answer.expect([case(1, 1), case(int(rng.integers(2, 4)), rng.uniform(2, 9))])
    # The first that is good enough, and the last of all, are not the ones to return.
    for listed, right, slip in (
        ([8, 1, 6], 6, AnyOf(8, 6, 8)),
        ([9, 7, 2], 7, AnyOf(9, 7, 9)),
        ([1, 3, 2], 3, AnyOf(3, 2, 2)),
        ([4, 2, 1], 4, AnyOf(4, 1, 1)),
    ):
        answer(_pilots(1), listed, 0.1).expect(right, {LISTED_FIRST: slip})
    answer(_pilots(1), [5, 7, 9], 0.0).expect(7, {LIMIT_EXCLUDED: 9})
    answer(_pilots(2), [4, 15, 20], 0.0).expect(15, {LIMIT_EXCLUDED: 20})
    return RIGHT


NOT_A_MASK = Mistake(
    "numbers instead of a mask",
    "The task asks for one `True` or `False` for every row. Row numbers will not do, "
    "and nor will 0s and 1s, which as an index pick rows 0 and 1.",
)
MASK_INVERTED = Mistake(
    "training rows marked",
    "You marked the rows to train on. `True` means held out.",
)
NOT_FROM_RNG = Mistake(
    "choice does not follow rng",
    "The same seed should give the same rows, and another seed other rows. Make the "
    "random choice with the `rng` that you are given.",
)
STARVED = Mistake(
    "too much held out",
    "More than `n_val` rows are held out, and each one is a row that the model cannot "
    "learn from. Count how many your function marks in all.",
)
TOO_FEW_ROWS = Mistake(
    "too few rows held out",
    "Fewer than `n_val` rows are held out. Take the classes and their number from "
    "`y`, and draw no row twice.",
)
UNBALANCED = Mistake(
    "classes not equally held out",
    "The total is right, but each class should supply the same number of rows.",
)


def _mask(call: Call, rows: int) -> np.ndarray:
    """The result, which has to be `True` or `False` for each row."""
    dtype = call.array((None,)).dtype
    if dtype.kind != "b":
        call.fail(NOT_A_MASK, f"Yours holds values of type {dtype}.")
    return call.array((rows,))


def _follows_rng(answer: Answer, rows: Any, count: int, rng: Generator) -> None:
    seed = int(rng.integers(2**32))
    calls = [answer(rows, count, default_rng(seed + step)) for step in (0, 0, 1, 2)]
    first, again, *others = (_mask(call, len(rows)).tolist() for call in calls)
    calls[0].require(first == again and others != [first, first], NOT_FROM_RNG)


@exercise(
    "balanced_holdout(y, n_val, rng)",
    points=1,
    hints=[
        "Call the broken function and add up what it returns. Is that what you asked "
        "for?",
        "The body of the loop runs once for each class. How many rows should each "
        "turn take?",
    ],
)
def balanced_holdout(answer: Answer, rng: Generator) -> Credit:
    small = np.repeat([0, 1, 2], [8, 11, 7])
    large = rng.permutation(np.repeat([1, 4, 5, 9], rng.integers(35, 60, 4)))
    for y, n_val in (small, 6), (large, 4 * int(rng.integers(13, 17))):
        call = answer(y, n_val, rng.spawn(1)[0], if_raises=SPLIT_ERRORS)
        held_out = _mask(call, len(y))
        counts = [int(held_out[y == label].sum()) for label in np.unique(y)]
        note = f"That holds out {sum(counts)} of {len(y)} rows. By class: {counts}."
        call.require(sum(counts) != len(y) - n_val, MASK_INVERTED, note)
        call.require(sum(counts) <= n_val, STARVED, note)
        call.require(sum(counts) == n_val, TOO_FEW_ROWS, note)
        call.require(len(set(counts)) == 1, UNBALANCED, note)
    _follows_rng(answer, large, 20, rng)
    return RIGHT


BOTH_SIDES = Mistake(
    "one person on both sides",
    "A patient has some records held out and others in training, so the model can "
    "recognise them. Look at what your code treats as one patient.",
)
OTHER_HEADCOUNT = Mistake(
    "wrong number of patients",
    "Nobody is on both sides, but the number held out is not `n_patients`. Draw from a "
    "list that has each patient once, draw nobody twice, and match whole names.",
)


@exercise(
    "unseen_patient_rows(records, n_patients, rng)",
    points=1,
    hints=[
        "Print the first ten `owners`, and count the different ones in all. There are "
        "60 people.",
        "Which part of a record's name stays the same wherever the patient goes? "
        "`split` cuts a string into all of its parts.",
    ],
)
def unseen_patient_rows(answer: Answer, rng: Generator) -> Credit:
    # Some numbers begin with others, as p1 and p12 do, and some have more digits.
    many = [*range(1, 25), *rng.choice(np.arange(100, 250), 17, replace=False)]
    for people, count in ([1, 12, 7, 30], 1), (many, int(rng.integers(14, 20))):
        who = np.repeat(people, 2 + np.arange(len(people)) % 3)
        clinics = ["north", "harbour", "west", "hill"]
        records = [
            f"{clinics[row % 4]}/p{person}/visit{np.sum(who[:row] == person)}"
            for row, person in enumerate(who)
        ]
        order = rng.permutation(len(who))
        records, who = [records[row] for row in order], who[order]
        call = answer(records, count, rng.spawn(1)[0])
        held_out = _mask(call, len(who))
        out, kept = set(who[held_out]), set(who[~held_out])
        if both := out & kept:
            call.fail(BOTH_SIDES, f"p{min(both)} is on both sides.")
        note = f"That holds out {len(out)} of the {len(people)} patients."
        # Among many patients, another slip could leave `count` in training by chance.
        call.require(not len(kept) == count == 1, MASK_INVERTED, note)
        call.require(out, NONE_HELD_OUT, note)
        call.require(len(out) == count, OTHER_HEADCOUNT, note)
    _follows_rng(answer, records, 12, rng)
    return RIGHT
