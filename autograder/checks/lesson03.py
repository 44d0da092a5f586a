"""Checks for 03_loss_curves."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ..core import mistakes as common
from ..core.answer import Answer, Call
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, matches, shown
from .gradient_mode import GradientMode
from .lesson03_line import (
    Batches,
    Rows,
    Training,
    line_model,
    loss_function,
    measure,
    slopes_of_loss,
    squared_loss,
)

NOT_EVAL = Mistake(
    "measured in training mode",
    "Layers such as dropout were still active, so this is not the loss of the model "
    "that you would use. Switch its mode before the first batch.",
)
TRACKS_GRADIENTS = Mistake(
    "gradients tracked while measuring",
    "PyTorch kept a record of every step, for a `backward` that never comes. That "
    "wastes time and memory. Run the model inside the block that turns this off.",
)
GRADIENTS_LEFT_OFF = Mistake(
    "gradients left switched off",
    "Nothing could be trained after your function. A `with` block switches them on "
    "again when it ends.",
)
MEAN_OF_MEANS = Mistake(
    "every batch given equal weight",
    "You averaged the batches' losses, so a row in a small batch counts for more than "
    "a row in a large one. Every row should count the same.",
)
NOT_DIVIDED = Mistake(
    "batch losses added up",
    "That is a total, which grows with the size of the set. The task asks for the "
    "mean over its rows.",
)
DIVIDED_TWICE = Mistake(
    "a mean divided again",
    "`loss_fn` already gives a mean over its batch. Turn that back into the batch's "
    "total before you add it up and divide by the number of rows.",
)
DIVIDED_BY_BATCHES = Mistake(
    "divided by the number of batches",
    "Your total is right. But `len(batches)` counts batches, and you need rows.",
)
DIVIDED_BY_LAST = Mistake(
    "divided by the last batch's size",
    "Your total is right, but you divided it by the number of rows in the last batch "
    "alone. The count of rows has to be added up too.",
)
ONE_BATCH = Mistake(
    "only one batch counted",
    "Only the first or the last batch's loss went into that. Add each batch to a "
    "running total, and return after the loop has ended.",
)
NO_BRACKETS = Mistake(
    "a faulty with line",
    "The line is `with torch.no_grad():`, brackets included. `model.eval()` needs no "
    "`with`, and goes on a line of its own.",
)
# Python 3.10 words this error differently.
WITH_ERRORS = dict.fromkeys(["context manager protocol", "__enter__"], NO_BRACKETS)
ARGUMENTS_SWAPPED = Mistake(
    "outputs and targets swapped",
    "PyTorch's losses take the model's outputs first and the targets second.",
)


@exercise(
    "average_loss(model, loss_fn, batches)",
    points=2,
    hints=[
        "Two things must happen before the loop: one to the model's mode, and one to "
        "gradients. The cell above the task does both.",
        "A batch of 32 rows with a loss of 0.5 holds a total loss of 16. What do you "
        "divide by, once you have the total of all the batches?",
        "Keep two running sums: each batch's loss times `len(y)`, and `len(y)` itself. "
        "`.item()` turns a loss into a plain number.",
    ],
    stand_in=measure,
)
def average_loss(answer: Answer, rng: Generator) -> Credit:
    def probe(squared: bool, errors: np.ndarray, sizes: list[int]) -> None:
        x, losses = np.arange(len(errors)), errors**2 if squared else errors
        model, mode = answer.beside(line_model, 2, 0), answer.beside(GradientMode)
        loss_fn = answer.beside(loss_function, squared)
        batches = answer.beside(Batches, x, 2 * x + errors, sizes)
        call = answer(model, loss_fn, batches, if_raises=WITH_ERRORS, inside=mode)
        call.require(mode.left_on, GRADIENTS_LEFT_OFF)
        call.number()
        call.require(not model.ran_in_training_mode, NOT_EVAL)
        means = np.array(
            [part.mean() for part in np.split(losses, np.cumsum(sizes)[:-1])]
        )
        mistakes = {
            MEAN_OF_MEANS: means.mean(),
            NOT_DIVIDED: AnyOf(means.sum(), losses.sum()),
            DIVIDED_TWICE: means.sum() / len(x),
            DIVIDED_BY_BATCHES: losses.sum() / len(sizes),
            DIVIDED_BY_LAST: losses.sum() / sizes[-1],
            ONE_BATCH: AnyOf(means[0], means[-1], means[-1] * sizes[-1] / len(x)),
            ARGUMENTS_SWAPPED: losses.mean() if squared else -losses.mean(),
        }
        call.expect(losses.mean(), mistakes, tolerance=1e-4)
        call.require(not model.ran_with_gradients, TRACKS_GRADIENTS)

    probe(True, np.array([1.0, 1, 1, 3, 3]), [3, 2])
    for sizes in [5, 2, 5, int(rng.integers(1, 5))], [4]:
        probe(False, rng.uniform(1, 9, sum(sizes)), sizes)
    return RIGHT


NO_STEP = Mistake(
    "the optimiser never stepped",
    "The optimiser that you were given took no step. Call its `step()` after "
    "`backward()`, which only works out the gradients, and make no other optimiser.",
)
NO_GRADIENT = Mistake(
    "a step with no gradient",
    "When the optimiser stepped, there was no gradient to follow. The order is: clear "
    "the old gradients, work out the new ones, step.",
)
NOT_CLEARED = Mistake(
    "old gradients not cleared",
    "`backward` adds to the gradients that are already there, so one batch's step "
    "included an earlier batch's gradient. Clear them for every batch.",
)
TRAINED_IN_EVAL = Mistake(
    "trained in eval mode",
    "The model may arrive in eval mode, and measuring leaves it there. Put it in "
    "training mode at the start of every epoch, and do not measure between steps.",
)
TRAINED_ON_VALIDATION = Mistake(
    "trained on the validation set",
    "A step followed the gradient of a validation batch, so those rows are no longer "
    "held out. They are only for measuring.",
)
STEP_COUNT = Mistake(
    "wrong number of steps",
    "Each of the `epochs` epochs takes one step for every training batch. Check what "
    "is inside which loop, and that `return` is outside both.",
)
RECORD_COUNT = Mistake(
    "not one loss for each epoch",
    "Add to each list once an epoch: after the loop over the batches has ended, but "
    "inside the loop over the epochs.",
)
LISTS_SWAPPED = Mistake(
    "the two lists swapped", "Training losses come first, and validation losses second."
)
SAME_SET = Mistake(
    "both losses measured on one set",
    "Your two lists are the same. Each needs its own batches.",
)
MEASURED_FIRST = Mistake(
    "measured before the epoch",
    "Your curves are one epoch behind, and miss the final model. Measure after each "
    "epoch's steps.",
)
RUNNING_LOSS = Mistake(
    "training loss not measured like validation loss",
    "Your validation losses are right, and your training losses are not. Get both in "
    "the same way. The losses seen during the steps will not do, because the weights "
    "were still changing.",
)
OTHER_GRADIENT = Mistake(
    "steps that do not follow the batches",
    "Within an epoch, each training batch should get one step, along the gradient of "
    "`loss_fn` on that batch alone.",
)


def _judge_steps(
    call: Call, steps: list[tuple[Any, Any]], train: Batches, val: Batches, epochs: int
) -> None:
    """Each step is the weights before it, and the gradient that it was given."""
    call.require(steps, NO_STEP)
    followed, previous = [], np.zeros(2)
    for weights, gradient in steps:
        call.require(gradient.any(), NO_GRADIENT)
        on_train = slopes_of_loss(weights, train, training=True)
        followed.append(_rows_equal_to(gradient, on_train))
        if not followed[-1]:
            on_val = [slopes_of_loss(weights, val, mode) for mode in (True, False)]
            suspects = {
                TRAINED_IN_EVAL: slopes_of_loss(weights, train, training=False),
                TRAINED_ON_VALIDATION: np.vstack(on_val),
                NOT_CLEARED: on_train + previous,
            }
            for mistake, gradients in suspects.items():
                call.require(not _rows_equal_to(gradient, gradients), mistake)
        previous = gradient
    wanted = epochs * len(train)
    call.require(
        len(steps) == wanted, STEP_COUNT, f"{len(steps)} steps; expected {wanted}"
    )
    for start in range(0, wanted, len(train)):
        epoch = followed[start : start + len(train)]
        complete = all(epoch) and len(set().union(*epoch)) == len(train)
        call.require(complete, OTHER_GRADIENT)


def _rows_equal_to(row: np.ndarray, rows: np.ndarray) -> set[int]:
    return set(np.flatnonzero(np.abs(rows - row).max(axis=1) < 1e-4).tolist())


@exercise(
    "train_and_record(model, loss_fn, optimiser, train_batches, val_batches, epochs, "
    "measure)",
    points=3,
    hints=[
        "You need two loops, one inside the other. What happens once a batch, and what "
        "once an epoch?",
        "The inner loop is `for X, y in train_batches:`, and its body is the four "
        "lines of a step from the start of this lesson.",
        "In each epoch: switch to training mode, run the inner loop, then call "
        "`measure` once for each set and append the two results.",
    ],
    ready_made=["overfit_lib.fit"],
    spare=["measure"],
)
def train_and_record(answer: Answer, rng: Generator) -> Credit:
    def probe(train_rows: Rows, val_rows: Rows, epochs: int) -> None:
        run = answer.beside(Training)
        given = [answer.beside(Batches, *rows) for rows in (train_rows, val_rows)]
        model, mode = run.model, answer.beside(GradientMode)
        call = answer(
            model, run.loss_fn, run.optimiser, *given, epochs, run.measure, inside=mode
        )
        train, val, steps = Batches(*train_rows), Batches(*val_rows), run.steps
        parts = call.parts(2, "two lists of losses")
        got = [part.array((None,)) for part in parts]
        lengths = [len(losses) for losses in got]
        note = f"Their lengths are {lengths}."
        call.require(not run.had_arguments_swapped, ARGUMENTS_SWAPPED)
        # Measuring after every batch also upsets the mode, so name the cause first.
        call.require(epochs * len(train) not in lengths, RECORD_COUNT, note)
        _judge_steps(call, steps, train, val, epochs)
        call.require(lengths == [epochs] * 2, RECORD_COUNT, note)

        # The weights at the start, and after each epoch.
        stages = [weights for weights, _ in steps[:: len(train)]] + [model.weights()]
        curves = np.array(
            [[squared_loss(w, part) for w in stages] for part in (train, val)]
        )
        on_train, on_val = curves[:, 1:]
        fact = RUNNING_LOSS if matches(got[1], on_val, 1e-4) else common.WRONG_VALUE
        mistakes = {
            LISTS_SWAPPED: (on_val, on_train),
            SAME_SET: AnyOf((on_train, on_train), (on_val, on_val)),
            MEASURED_FIRST: tuple(curves[:, :-1]),
        }
        call.expect((on_train, on_val), mistakes, tolerance=1e-4, otherwise=fact)

    probe(([1, 2, -1], [2, 3, 0], [2, 1]), ([0.5], [4], [1]), epochs=3)
    x, y = rng.uniform(-1, 1, 11), rng.uniform(2, 5, 11)
    probe((x[:8], y[:8], [3, 3, 2]), (x[8:], -y[8:], [2, 1]), epochs=2)
    return RIGHT


FROM_ONE = Mistake(
    "epochs counted from 1", "This course counts epochs as Python does, from 0."
)
BY_TRAINING = Mistake(
    "best epoch taken from the wrong curve",
    "You chose the epoch with the lowest training loss, or just the last one. Only "
    "validation loss says which model is best.",
)
BY_GAP = Mistake(
    "best epoch taken from the gap",
    "Early on, the curves can be close because both are bad. Look for the lowest "
    "validation loss.",
)
FIRST_DIP = Mistake(
    "stopped at the first dip",
    "Validation loss can rise and then fall lower still. Look at every epoch.",
)
HIGHEST = Mistake("highest loss chosen", "With losses, lower is better.")
LOSS_FOR_EPOCH = Mistake(
    "loss instead of epoch",
    "The first item is the lowest validation loss. Return the epoch that reached it.",
)
LAST_OF_A_TIE = Mistake(
    "tie not given to the first epoch",
    "Equalling the best is not an improvement, so keep the earlier epoch.",
)
RISE_AND_GAP_SWAPPED = Mistake(
    "rise and gap swapped", "The order is the best epoch, the rise, and then the gap."
)
RISE_BACKWARDS = Mistake(
    "rise has the wrong sign", "A curve that ends above its best has a positive rise."
)
RISE_ENDS = Mistake(
    "rise measured between the wrong epochs",
    "The rise runs from the best epoch to the last, whatever lies before or between.",
)
GAP_SIGN = Mistake(
    "gap has the wrong sign",
    "The gap is validation minus training. It is negative when validation is lower.",
)
GAP_SIGN_DROPPED = Mistake(
    "sign of the gap dropped",
    "Validation loss ends below training loss here, so the gap is negative. Let it be.",
)
GAP_FROM_LOWEST = Mistake(
    "gap taken from the lowest training loss",
    "Training loss can rise too, so its lowest value need not be its last. Take both "
    "losses from the last epoch.",
)
GAP_AT_BEST = Mistake(
    "gap taken at the best epoch", "The task asks for the gap at the last epoch."
)


@exercise(
    "read_curves(train_losses, val_losses)",
    points=1,
    hints=[
        "Two of the three numbers need only one curve. Which needs both?",
        "`np.argmin` gives the position of the first lowest value, and `[-1]` is a "
        "list's last entry. The rise and the gap are one subtraction each.",
    ],
)
def read_curves(answer: Answer, rng: Generator) -> Credit:
    def probe(train_losses: ArrayLike, val_losses: ArrayLike, best: int) -> None:
        train, val = np.array(train_losses, float), np.array(val_losses, float)
        call = answer(train.tolist(), val.tolist())
        parts = call.parts(3, "three numbers: best epoch, rise and gap")
        rises, gaps = val - val[best], val - train
        epochs = {
            FROM_ONE: best + 1,
            LAST_OF_A_TIE: np.flatnonzero(rises == 0)[-1],
            BY_TRAINING: AnyOf(train.argmin(), len(val) - 1),
            BY_GAP: AnyOf(gaps.argmin(), np.abs(gaps).argmin()),
            FIRST_DIP: AnyOf(
                *(np.argmax(np.diff(val, append=end) > 0) for end in (np.inf, 0))
            ),
            HIGHEST: val.argmax(),
            LOSS_FOR_EPOCH: val[best],
        }
        parts[0].expect(best, epochs)
        rise, gap = rises[-1], gaps[-1]
        other_rises = [rises[0], rises.max(), rises[best:].max(), rises[-2:][0]]
        other_rises += [val[-1] - val[0], val[-1] - val[-2:][0]]
        mistakes = {
            RISE_AND_GAP_SWAPPED: (gap, rise),
            RISE_BACKWARDS: (-rise, AnyOf(gap, -gap)),
            RISE_ENDS: AnyOf(*((other, gap) for other in other_rises)),
            GAP_SIGN: (rise, -gap),
            GAP_SIGN_DROPPED: AnyOf((rise, abs(gap)), (rise, max(gap, 0))),
            GAP_AT_BEST: (rise, gaps[best]),
            GAP_FROM_LOWEST: (rise, val[-1] - train.min()),
        }
        both = call.about((parts[1].number(), parts[2].number()))
        both.expect((rise, gap), mistakes, note=f"expected {shown((best, rise, gap))}")

    # Each way of choosing the best epoch lands on a different one of these.
    train = [1.9, 1.4, 1.3, 0.6, 0.45, 0.4, 0.25, 0.2]
    probe(train, [2.4, 1.2, 1.3, 0.9, 0.7, 0.8, 1.8, 1.5], 4)
    curves = np.array([[5, 4, 3, 2, 1, 1.5, 2.5], [6, 4.1, 9, 3, 3.5, 8, 7]])
    train, val = curves * rng.uniform(0.05, 0.9)
    probe(train, val, 3)
    probe([3, 1, 5], [4, 2, 7], 1)
    probe([9, 8, 7], [8, 6, 5], 2)
    probe([9, 8, 7.5], [3, 6, 4], 0)
    probe([4, 3, 2, 1], [5, 3, 3, 4], 1)
    probe([4, 3, 2, 1], [2, 6, 2, 2], 0)
    probe([1], [1.5], 0)
    return RIGHT
