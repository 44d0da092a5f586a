"""Checks for 15_images: changes that should not matter, and shortcuts."""

import numpy as np
from numpy.random import Generator

from ..core.answer import Answer, Case
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf

VERSIONS_AVERAGED = Mistake(
    "accuracy averaged over the changes",
    "An image that is misread once still earned most of its credit. For this customer, "
    "one wrong answer rules the image out.",
)
WORST_CHANGE = Mistake(
    "accuracy under the worst change",
    "You took the lowest of the accuracies, but different changes break different "
    "images. Judge each image first, then average.",
)
ONCE_IS_ENOUGH = Mistake(
    "right once taken for right always",
    "You counted the images that are read correctly in *any* version. The customer "
    "needs all of them.",
)
ORIGINAL_SKIPPED = Mistake(
    "unchanged images not tried",
    "An image also has to be read correctly as it is, before any change.",
)
CHANGES_SKIPPED = Mistake(
    "changed images not tried",
    "That is the accuracy on the images as they are. The model has to be asked about "
    "what each change returns, too.",
)
STEADY_NOT_RIGHT = Mistake(
    "steady taken for right",
    "You counted the images whose answer never changes. A model that always answers 7 "
    "would score 100%. Compare with the labels.",
)
CHANGES_PILED_UP = Mistake(
    "changes piled up",
    "Each change was made to the result of the one before. Start from the original "
    "images each time.",
)
LAST_CHANGE_ONLY = Mistake(
    "only the last change counted",
    "Each turn of your loop replaces the verdict of the turn before. An image that has "
    "failed once has to stay failed.",
)
FIRST_CHANGE_ONLY = Mistake(
    "only the first change counted",
    "The later changes had no say in your result. Check that your `return` comes "
    "after the loop, and not inside it.",
)
COUNT_NOT_SHARE = Mistake(
    "a count instead of a share",
    "That is the number of images. Divide by how many were judged.",
)
SINGLE_IMAGE = Mistake(
    "predict not given an array of images",
    "Like a network, `predict` needs a first axis that counts the images. Pass them "
    "all at once, or make an array of one with `image[None]`.",
)
NOT_A_BATCH = "predict takes an array of images"


def _as_batch(images: np.ndarray) -> np.ndarray:
    if np.ndim(images) != 3:
        raise ValueError(f"{NOT_A_BATCH}, not one of shape {np.shape(images)}")
    return np.asarray(images)


def read_top_left(images: np.ndarray) -> np.ndarray:
    return _as_batch(images)[:, 0, 0]


def mirror(images: np.ndarray) -> np.ndarray:
    return np.flip(images, -1).copy()


def upside_down(images: np.ndarray) -> np.ndarray:
    return np.flip(images, -2).copy()


@exercise(
    "robust_accuracy(predict, images, labels, changes)",
    points=2,
    hints=[
        "Picture a table of right and wrong, with a row for each version of the images "
        "and a column for each image. Which columns would satisfy the customer?",
        "The originals are one of the rows. Reduce each column to one `True` or "
        "`False` with `all`, and only then take a mean.",
    ],
)
def robust_accuracy(answer: Answer, rng: Generator) -> Credit:
    def case(labels: np.ndarray, errors: np.ndarray) -> Case:
        """`errors` has a column for each corner, which a flip brings to the top left.

        They are the original, `mirror`, `upside_down`, and the two flips together.
        """
        towards_middle = np.where(labels < 5, 1, -1)[:, None]
        images = (labels[:, None] + errors * towards_middle).reshape(-1, 2, 2)
        right = errors == 0
        tried = right[:, :3]

        def passing(*columns: int) -> float:
            return right[:, columns].min(axis=1).mean()

        mistakes = {
            CHANGES_SKIPPED: passing(0),
            VERSIONS_AVERAGED: AnyOf(tried.mean(), tried[:, 1:].mean()),
            WORST_CHANGE: AnyOf(
                min(map(passing, (0, 1, 2))), min(map(passing, (1, 2)))
            ),
            ONCE_IS_ENOUGH: tried.any(axis=1).mean(),
            ORIGINAL_SKIPPED: passing(1, 2),
            STEADY_NOT_RIGHT: np.mean(np.ptp(errors[:, :3], axis=1) == 0),
            CHANGES_PILED_UP: passing(0, 1, 3),
            LAST_CHANGE_ONLY: AnyOf(passing(2), passing(0, 2)),
            FIRST_CHANGE_ONLY: passing(0, 1),
            COUNT_NOT_SHARE: passing(0, 1, 2) * len(labels),
        }
        arguments = read_top_left, images, labels, [mirror, upside_down]
        return Case(arguments, passing(0, 1, 2), mistakes)

    # Every pattern of errors, each a different number of times, tells the slips apart.
    patterns = np.array(list(np.ndindex(2, 2, 2, 2)))
    small = patterns[[0, 1, 4, 2, 8, 15, 1]]
    cases = [case(np.array([3, 7, 0, 5, 2, 8, 4]), small)]
    for counts in (np.arange(16), np.arange(16)[::-1], rng.permutation(16)):
        errors = np.repeat(patterns, counts + 1, axis=0)
        cases.append(case(rng.integers(0, 9, len(errors)), rng.permutation(errors)))
    _, images, labels, _ = cases[0].arguments
    cases.append(Case((read_top_left, images, labels, []), 5 / 7))
    for each in cases:
        call = answer(*each.arguments, if_raises={NOT_A_BATCH: SINGLE_IMAGE})
        call.expect(each.expected, each.mistakes)
    return RIGHT


AGREEING_COUNTED = Mistake(
    "agreeing clues counted",
    "Some images have a donor with their own label. Both clues then point to the same "
    "answer, so even a model that ignores the region would get credit for reading it.",
)
OWN_DONOR_ONLY = Mistake(
    "only images that are their own donor left out",
    "A different image with the same label makes no conflict either. Compare the "
    "labels, not the positions.",
)
DIVIDED_BY_ALL = Mistake(
    "divided by all the images",
    "You counted the right images, but divided by all of them. A model that always "
    "follows the region should score 1.",
)
ANY_ERROR = Mistake(
    "any wrong answer blamed on the region",
    "An answer that is neither image's label shows confusion. Only the donor's label "
    "shows that the model read the region.",
)
CONFUSED_DROPPED = Mistake(
    "confused answers left out",
    "You left out the images whose answer is neither label. They stay in the count, "
    "as images on which the model did not follow the region.",
)
OWN_LABEL = Mistake(
    "accuracy instead of reliance",
    "That is how often the model keeps to the image's own label. We want how often it "
    "goes over to the donor's.",
)
NOTHING_PASTED = Mistake(
    "region not pasted",
    "The model never saw the donor's region. It has to be asked about images that hold "
    "the donor's pixels there, and neither their own nor blanks.",
)
WRONG_PART_PASTED = Mistake(
    "donor's pixels outside the region",
    "The donor supplies only the pixels where `region` is `True`. All the others stay "
    "the image's own.",
)
READS_REST, READS_REGION, CONFUSED = range(3)


@exercise(
    "cue_conflict(predict, images, labels, region, donors)",
    points=3,
    hints=[
        "Take an image of a 3 whose donor is also a 3. What would a model that reads "
        "only the region answer? And one that reads only the rest?",
        "`images[donors]` lines each donor up with its image, and `labels[donors]` "
        "does the same for the labels. `np.where` can choose pixels by a mask.",
        "Keep the images whose label differs from their donor's. Among those, take the "
        "share of answers that equal the donor's label.",
    ],
)
def cue_conflict(answer: Answer, rng: Generator) -> Credit:
    def probe(
        labels: np.ndarray, donors: np.ndarray, habits: np.ndarray, region: np.ndarray
    ) -> None:
        """Each image shows its label, except for one pixel that sets the model's habit.

        That pixel lies outside the region, and says which clue the model will read.
        """
        outside, inside = np.flatnonzero(~region), np.flatnonzero(region)
        pixels = np.repeat(labels[:, None], region.size, axis=1).astype(float)
        pixels[:, outside[0]] = habits
        saw_conflict = []

        def predict(images: np.ndarray) -> np.ndarray:
            flat = _as_batch(images).reshape(len(images), region.size).astype(int)
            habit, rest = flat[:, outside[0]], flat[:, outside[1]]
            pasted = flat[:, inside].min(axis=1)
            saw_conflict.append(np.any((pasted != rest) & np.isin(pasted, labels)))
            clue = np.where(habit == READS_REST, rest, pasted)
            # No image here is a 9.
            return np.where(habit == CONFUSED, 9, clue)

        arguments = predict, pixels.reshape(-1, *region.shape), labels, region, donors
        call = answer(*arguments, if_raises={NOT_A_BATCH: SINGLE_IMAGE})
        call.keeps_inputs()
        conflict = labels != labels[donors]
        follows, keeps = habits == READS_REGION, habits == READS_REST
        gives_donors = np.where(conflict, follows, habits != CONFUSED)
        mistakes = {
            AGREEING_COUNTED: gives_donors.mean(),
            OWN_DONOR_ONLY: gives_donors[donors != np.arange(len(donors))].mean(),
            DIVIDED_BY_ALL: np.mean(follows & conflict),
            ANY_ERROR: 1 - keeps[conflict].mean(),
            CONFUSED_DROPPED: follows[conflict & (habits != CONFUSED)].mean(),
            OWN_LABEL: keeps[conflict].mean(),
            NOTHING_PASTED: None if any(saw_conflict) else 0,
            WRONG_PART_PASTED: AnyOf(
                keeps[donors][conflict].mean(),
                (habits != CONFUSED)[donors][conflict].mean(),
            ),
            COUNT_NOT_SHARE: np.sum(follows & conflict),
        }
        call.expect(follows[conflict].mean(), mistakes)

    probe(
        np.array([3, 3, 8, 5, 1, 6, 4]),
        np.array([1, 2, 4, 4, 6, 5, 0]),
        np.array([0, 1, 0, 2, 1, 0, 1]),
        np.array([[False, False, True]]),
    )
    for count in (41, 67):
        region = rng.permutation(12).reshape(3, 4) < 5
        labels, donors = rng.integers(1, 5, count), rng.integers(0, count, count)
        probe(labels, donors, rng.choice(3, count, p=[0.25, 0.6, 0.15]), region)
    return RIGHT
