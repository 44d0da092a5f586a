"""Checks for 11_bias_and_variance: adding shifted copies of images."""

import numpy as np
from numpy.random import Generator

from overfit_lib import Split

from ..core import mistakes as common
from ..core.answer import TOLERANCE, Answer, Call
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import matches, shown

VALIDATION_CHANGED = Mistake(
    "validation set changed",
    "The validation set stands in for real data, so it gets no copies and no shifts. "
    "Pass it on as it is.",
)
ORIGINALS_DROPPED = Mistake(
    "originals left out",
    "The copies join the original images; they do not replace them.",
)
COPY_COUNT = Mistake(
    "wrong number of images",
    "Training should hold each original once, and one copy of it for each shift.",
)
LABELS_NOT_COPIED = Mistake(
    "images and labels differ in number",
    "Every copy needs a label too, so `y` has to grow just as `X` does.",
)
LABELS_OUT_OF_STEP = Mistake(
    "labels out of step",
    "The images are right, but some have another image's label. `np.repeat` gives "
    "a, a, b, b and `np.tile` gives a, b, a, b: match the order of your images.",
)
WRAPPED = Mistake(
    "pixels wrapped round",
    "Pixels pushed off one edge came back on the other, as they do with `np.roll`. The "
    "space left behind should be 0.",
)
BACKWARDS = Mistake(
    "shifted the opposite way",
    "A positive `down` moves pixels to higher row numbers, and a positive `right` to "
    "higher column numbers.",
)
AXES_SWAPPED = Mistake(
    "down and right swapped",
    "In `(images, height, width)`, `down` acts on axis 1 and `right` on axis 2.",
)
SHIFTS_PILE_UP = Mistake(
    "shifts piled up",
    "Each shift was applied to the copy before it. Start from the originals each time.",
)
PIXELS_ROUNDED = Mistake(
    "pixels cut to whole numbers",
    "The pixels have lost their fractions, as they do in an array of integers.",
)
BLANK_COPY = Mistake(
    "a blank copy",
    "One of your images is all zeros. Try your slices with a shift of 0 along one "
    "axis: `a[0:]` and `a[-0:]` are the whole of `a`, and `a[:-0]` is empty.",
)
SPACE_NOT_CLEARED = Mistake(
    "space not left empty",
    "Your copies have too few zeros. The rows and columns that a shift leaves behind "
    "should be 0, whichever way it goes, and even if it goes two ways at once.",
)
Shifts = list[tuple[int, int]]


def _moved(images: np.ndarray, down: int, right: int) -> np.ndarray:
    _, height, width = images.shape
    return np.eye(height, k=-down) @ images @ np.eye(width, k=right)


def _in_any_order(*columns: np.ndarray) -> list[list[float]]:
    table = np.hstack([np.reshape(c, (len(c), -1)) for c in columns])
    return sorted(table.astype(float).round(3).tolist())


def _judge_images(call: Call, got: np.ndarray, X: np.ndarray, shifts: Shifts) -> None:
    def made_of(copies: list[np.ndarray]) -> bool:
        return _in_any_order(got) == _in_any_order(np.concatenate(copies))

    copies = [_moved(X, *shift) for shift in shifts]
    note = (
        f"Your training images are {shown(got)}\n"
        f"expected, in any order, {shown(np.concatenate([X, *copies]))}"
    )
    call.require(not made_of(copies), ORIGINALS_DROPPED, note)
    count = len(X) * (len(shifts) + 1)
    call.require(len(got) == count, COPY_COUNT, f"{len(got)} images, not {count}")
    if made_of([X, *copies]):
        return
    piled = [X]
    for shift in shifts:
        piled.append(_moved(piled[-1], *shift))
    cut = [np.trunc(copy) for copy in copies]
    mistakes = {
        WRAPPED: made_of([X, *(np.roll(X, shift, (1, 2)) for shift in shifts)]),
        BACKWARDS: any(
            made_of([X, *(_moved(X, *np.multiply(shift, signs)) for shift in shifts)])
            for signs in [(-1, -1), (-1, 1), (1, -1)]
        ),
        AXES_SWAPPED: made_of([X, *(_moved(X, *shift[::-1]) for shift in shifts)]),
        SHIFTS_PILE_UP: made_of(piled),
        PIXELS_ROUNDED: made_of([X, *cut]) or made_of([np.trunc(X), *cut]),
    }
    fact = common.WRONG_VALUE
    if not got.any(axis=(1, 2)).all():
        fact = BLANK_COPY
    elif np.count_nonzero(got) > np.count_nonzero([X, *copies]):
        fact = SPACE_NOT_CLEARED
    call.weigh(False, mistakes, fact, note)


@exercise(
    "augment(data, shifts)",
    points=3,
    hints=[
        "Get one shift working on the whole array first. Which axis is down, and which "
        "is right?",
        "One way: surround the images with zeros using `np.pad`, then cut out a window "
        "of the old size. Moving the window up moves the picture down.",
        "Join the originals and the copies with `np.concatenate`, and join as many "
        "copies of the labels in the same way.",
    ],
    ready_made=["scipy.shift", "torch.pad"],
)
def augment(answer: Answer, rng: Generator) -> Credit:
    probes: list[tuple[np.ndarray, Shifts]] = [
        (np.arange(1.0, 7).reshape(1, 2, 3), [(0, 1)]),
        (np.arange(3, 9).reshape(1, 3, 2) / 2, [(-1, 0), (1, -1)]),
        (np.arange(1.0, 11).reshape(1, 5, 2), [(-4, 0)]),
        (np.arange(1.0, 11).reshape(1, 2, 5), [(0, -4)]),
        (rng.integers(1, 17, (3, 4, 5)) / 8, [(2, -3), (-1, 2), (1, 0)]),
    ]
    for X, shifts in probes:
        y = rng.permutation(10)[: len(X)]
        val = X[:2] + 20, y[:2] + 10
        data = Split((X, y), val)
        call = answer(data, shifts, if_raises={"rows but y has": LABELS_NOT_COPIED})
        result = call.value
        if not isinstance(result, Split):
            call.wrong_form("an ol.Split")
        call.keeps_inputs()
        call.require(matches(result.val, val, TOLERANCE), VALIDATION_CHANGED)
        images, labels = result.train
        if images.shape[1:] != X.shape[1:] or labels.ndim != 1:
            count = len(X) * (len(shifts) + 1)
            call.fail(
                common.WRONG_SHAPE,
                f"Your training X and y have shapes {images.shape} and {labels.shape}; "
                f"the task asks for {(count, *X.shape[1:])} and {(count,)}.",
            )
        _judge_images(call, images, X, shifts)
        sets = [X, *(_moved(X, *shift) for shift in shifts)]
        wanted = _in_any_order(np.concatenate(sets), np.resize(y, len(images)))
        note = f"The labels were {shown(y)}, and are now {shown(labels)}."
        call.require(_in_any_order(images, labels) == wanted, LABELS_OUT_OF_STEP, note)
    return RIGHT
