"""Checks for 01_memorisation."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ..core import mistakes as common
from ..core.answer import Answer
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, Varying, shown
from .squared_error import mean_square, scoring_mistakes

UNHASHABLE = Mistake(
    "an array used as a dictionary key",
    "A key must be something that cannot change, so an array or a list will not do. "
    "`tuple(row)` holds the same numbers, and will.",
)
MISSING_KEY = Mistake(
    "looked up a row that is not in the table",
    "`table[key]` raises an error when the key is missing. A row that the table has "
    "never seen should get `default`.",
)
ARRAY_AS_CONDITION = Mistake(
    "a whole array used as one condition",
    "`==` on two rows gives a `True` or `False` for each entry, and `if` needs just "
    "one. `np.array_equal` compares whole rows.",
)
UNSEEN_SKIPPED = Mistake(
    "unseen rows skipped",
    "You have a prediction only for the rows that were found. The others need one too.",
)
ONE_FOR_EACH_PAIR = Mistake(
    "a prediction for every pair of rows",
    "You add a prediction each time that you compare two rows. Finish searching the "
    "training rows, and then add just one for the new row.",
)
FIRST_ROW_ONLY = Mistake(
    "only the first row predicted",
    "You have a prediction for the first row of `X_new` and no others. Check that "
    "`return` comes after the loop, and not inside it.",
)
TRAINING_LABELS = Mistake(
    "training labels returned",
    "Those are the labels of `X_train`. Make one prediction for each row of `X_new`.",
)
POSITION = Mistake(
    "position instead of label",
    "You found the right training row, and returned where it stands. Use that position "
    "to look up its label.",
)
ZERO_MISSING = Mistake(
    "label 0 treated as not found",
    "In `if` and `or`, Python counts 0 as false, but 0 is a label like any other. Ask "
    "whether the row was found, not what its label is.",
)
NOT_FOUND = Mistake(
    "a seen row given the default",
    "A row that is in `X_train` got `default`. Search all the training rows, and do "
    "not let a later miss overwrite a match.",
)
PARTLY_EQUAL = Mistake(
    "a similar row counted as seen",
    "A row counts as seen only if every entry matches, in order. Beware of "
    "`row in X_train`: for arrays it is `True` as soon as one entry matches.",
)
NOT_THE_DEFAULT = Mistake(
    "an unseen row not given the default",
    "This model makes no attempt to guess. Any row that it has not seen gets "
    "`default`, whatever that is.",
)
LOOKUP_ERRORS = {
    "unhashable type": UNHASHABLE,
    "KeyError": MISSING_KEY,
    "truth value": ARRAY_AS_CONDITION,
}


@exercise(
    "lookup_predict(X_train, y_train, X_new, default)",
    points=1,
    hints=[
        "There are two stages: file every training row away with its label, then look "
        "up each new row.",
        "`zip(X_train, y_train)` gives each row with its label. Store them in a "
        "dictionary, with `tuple(row)` as the key.",
        "`table.get(key, default)` gives the stored label if the key is there, and "
        "`default` if not. Collect one for each row of `X_new`.",
    ],
    ready_made=["sklearn.RadiusNeighborsClassifier.predict"],
)
def lookup_predict(answer: Answer, rng: Generator) -> Credit:
    def probe(
        X: np.ndarray, y: np.ndarray, X_new: np.ndarray, source: np.ndarray
    ) -> None:
        """`source` is each new row's place in X, or -1. The last is far from all."""
        default = -len(y) // 3
        seen, labels = source >= 0, np.append(y, default)[source]
        call = answer(X, y, X_new, default, if_raises=LOOKUP_ERRORS)
        note = f"expected {shown(labels)}"
        if isinstance(call.value, list):
            gaps = any(label is None for label in call.value)
            call.require(not gaps, NOT_THE_DEFAULT, note)
        got = call.array((None,))
        call.require(len(got) != len(X) * len(X_new), ONE_FOR_EACH_PAIR, note)
        mistakes = {
            UNSEEN_SKIPPED: labels[seen],
            FIRST_ROW_ONLY: labels[:1],
            TRAINING_LABELS: y,
            POSITION: AnyOf(np.where(seen, source, default), source),
            ZERO_MISSING: np.where(labels, labels, default),
        }
        fact = common.WRONG_VALUE
        if len(got) == len(labels):
            if (got[seen] == default).any():
                fact = NOT_FOUND
            elif (got[~seen] != default).any():
                fact = PARTLY_EQUAL if got[-1] == default else NOT_THE_DEFAULT
        call.expect(labels, mistakes, otherwise=fact)

    X = np.array([[1, 2], [3, 4], [5, 6]])
    X_new = np.array([[5, 6], [1, 4], [2, 1], [3, 4], [1, 2], [9, 9]])
    probe(X, np.array([7, 4, 0]), X_new, np.array([2, -1, -1, 1, 0, -1]))

    X = rng.permutation(27).reshape(9, 3) / 32
    source = np.append(rng.integers(0, 9, 4), [-1, -1])
    X_new = X[source]
    X_new[-2, -1] += 1 / 64
    X_new[-1] += 5
    y = rng.permutation(9) + 10
    probe(X, y, X_new, source)
    probe(X, np.where(y == y[source[0]], 0, y), X_new, source)
    return RIGHT


FROM_NEW_LABELS = Mistake(
    "commonest label taken from the held-out set",
    "That is peeking at the answers. Even this model has to make up its mind from the "
    "training labels alone.",
)
ON_TRAINING = Mistake(
    "scored on the training labels",
    "You found the right label, and then measured how common it is in training. Score "
    "it on the held-out labels, like any other model.",
)
ONE_OVER_CLASSES = Mistake(
    "classes assumed equally common",
    "One over the number of classes is what a blind guess gets. When one label is "
    "commoner than the rest, always naming it can do much better.",
)
LABEL_RETURNED = Mistake(
    "label instead of accuracy",
    "That is the commonest label. Now find how often it is the right answer.",
)
NOT_A_SHARE = Mistake(
    "count or percentage instead of a share",
    "An accuracy here is the share of answers that are right, from 0 to 1.",
)
SHARE_WRONG = Mistake(
    "share of wrong answers",
    "That is how often the guess is wrong. Accuracy is how often it is right.",
)
PLACE_FOR_LABEL = Mistake(
    "position of the label used as the label",
    "`argmax` on the counts says where the commonest label stands among the distinct "
    "labels. Use that position to look the label up.",
)
COUNT_FOR_LABEL = Mistake(
    "highest count used as the label",
    "`max` on the counts says how often the commonest label occurs. You need the label "
    "that has that count.",
)
MIDDLE_LABEL = Mistake(
    "middle label instead of the commonest",
    "Labels are names, so their median or mean says nothing about which is common. "
    "Count how often each occurs, and take the one with the highest count.",
)
LARGEST_LABEL = Mistake(
    "largest label instead of the commonest",
    "You scored the label with the highest number. Count how often each label occurs, "
    "and take the one with the highest count.",
)
RAREST_LABEL = Mistake(
    "rarest label instead of the commonest",
    "You scored the label that occurs least often in training. Take the highest count.",
)
TRAINING_COUNT = Mistake(
    "divided by the size of the training set",
    "You counted the right answers on the held-out set, so divide by its size.",
)
LABEL_ABSENT = Mistake(
    "fails when the label is not in the held-out set",
    "The commonest training label need not occur in `y_new` at all. Then the guess "
    "is never right, and the accuracy is 0.",
)
TIE = Mistake(
    "tie not given to the smallest label",
    "When two labels are equally common, take the smaller, whichever comes first.",
)


@exercise(
    "chance_accuracy(y_train, y_new)",
    points=1,
    hints=[
        "Treat it like any model. What does it learn from `y_train`? What does it then "
        "predict for each held-out row?",
        "`np.unique(y_train, return_counts=True)` gives the labels in order, and how "
        "often each occurs.",
        "Comparing `y_new` with one label gives an array of `True` and `False`. The "
        "mean of that array is the share that are `True`.",
    ],
    ready_made=["sklearn.DummyClassifier.fit"],
)
def chance_accuracy(answer: Answer, rng: Generator) -> Credit:
    def probe(train: ArrayLike, new: ArrayLike, commonest: int) -> None:
        y_train, y_new = np.array(train), np.array(new)
        labels, counts = np.unique(y_train, return_counts=True)
        tied = labels[counts == counts.max()]

        def share(label: float) -> float:
            return np.count_nonzero(y_new == label) / len(y_new)

        right = share(commonest)
        mistakes = {
            TIE: Varying(*map(share, tied)),
            FROM_NEW_LABELS: max(map(share, y_new)),
            ON_TRAINING: counts.max() / len(y_train),
            ONE_OVER_CLASSES: AnyOf(1 / len(labels), 1 / len(set(y_new))),
            LABEL_RETURNED: Varying(*tied),
            NOT_A_SHARE: AnyOf(right * len(y_new), 100 * right),
            SHARE_WRONG: 1 - right,
            TRAINING_COUNT: right * len(y_new) / len(y_train),
            PLACE_FOR_LABEL: share(int(counts.argmax())),
            COUNT_FOR_LABEL: share(counts.max()),
            MIDDLE_LABEL: AnyOf(share(np.median(y_train)), share(y_train.mean())),
            LARGEST_LABEL: share(labels[-1]),
            RAREST_LABEL: Varying(*map(share, labels[counts == counts.min()])),
        }
        absent = [] if right else ["IndexError", "KeyError"]
        call = answer(y_train, y_new, if_raises=dict.fromkeys(absent, LABEL_ABSENT))
        call.expect(right, mistakes)

    for train_counts, new_counts, first in (
        ([1, 4, 2], [3, 1, 2, 4], 3),
        ([3, 9, 5], [14, *rng.permutation([3, 5, 7])], int(rng.integers(4, 20))),
    ):
        labels = [1, first, first + 2, first + 5]
        y_train = rng.permutation(np.repeat(labels[1:], train_counts))
        probe(y_train, rng.permutation(np.repeat(labels, new_counts)), labels[2])
    probe([3, 0, 8, 0, 1], [8, 8, 0, 8, 8], 0)
    probe([3, 8, 0, 8, 1], [8, 8, 0, 8, 8], 8)
    probe([0, 0, 1], [1, 1], 0)
    probe([2, 2, 1], [1, 1], 2)
    probe([7, 1, 9, 9, 2], [7, 9, 7, 1, 9, 7, 7], 9)
    probe([4, 4, 4, 1, 1, 9, 12], [5, 4, 5, 12, 5, 4, 9], 4)
    probe([5, 5, 5, 1], [3, 5, 3, 3, 1], 5)
    probe([6, 2, 6, 2, 0], [2, 6, 6, 9, 9], 2)
    probe([2, 9, 9, 2, 0], [2, 6, 6, 9, 9], 2)
    probe([8, 5, 5, 8], [8, 8, 8, 5], 5)
    probe([1, 3, 1, 3], [3, 3, 3, 1, 0], 1)
    return RIGHT


BROADCAST = Mistake(
    "every prediction compared with every target",
    "One array was flat and the other a column when you subtracted them, so NumPy "
    "made a table of all the pairs. Give both the same shape first.",
)
SQUARES_SUBTRACTED = Mistake(
    "squared before subtracting",
    "Subtract first, to get each miss, and then square it. Check your brackets.",
)
CARET = Mistake(
    "^ used for a power", "In Python, a power is `**`. `^` is something else."
)


@exercise(
    "mse(y_true, y_pred)",
    points=1,
    hints=[
        "Read the name backwards: first the errors, then their squares, then the mean.",
        "Print the shape of your array of errors when one input is a column. It should "
        "hold n numbers. `np.ravel` makes any array flat.",
    ],
    ready_made=[
        "sklearn.mean_squared_error",
        "sklearn.root_mean_squared_error",
        "torch.mse_loss",
    ],
)
def mse(answer: Answer, rng: Generator) -> Credit:
    def probe(y: np.ndarray, errors: np.ndarray) -> None:
        predicted = y + errors
        difference = np.mean(y**2 - predicted**2)
        mistakes = scoring_mistakes(errors) | {
            SQUARES_SUBTRACTED: AnyOf(
                difference,
                -difference,
                np.mean(y - predicted**2),
                np.mean(predicted - y**2),
            )
        }
        call = answer(y, predicted, if_raises={"bitwise_xor": CARET})
        call.expect(mean_square(errors), mistakes)
        call.keeps_inputs()

        pairs = mean_square(np.subtract.outer(y, predicted))
        # An answer may flatten one array, or neither, and so be right on some of these.
        broadcast = {BROADCAST: Varying(pairs, pairs * len(y), mean_square(errors))}
        for shapes in [(-1,), (-1, 1)], [(-1, 1), (-1,)], [(-1, 1), (-1, 1)]:
            call = answer(y.reshape(shapes[0]), predicted.reshape(shapes[1]))
            call.expect(mean_square(errors), broadcast)
            call.keeps_inputs()

    probe(np.array([1.0, 2, 6]), np.array([1.0, -2, 5]))
    probe(rng.normal(0, 3, 11), rng.normal(0.5, 1, 11))
    probe(rng.normal(0, 3, 1), rng.uniform(2, 3, 1))
    return RIGHT
