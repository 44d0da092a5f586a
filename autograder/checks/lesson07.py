"""Checks for 07_early_stopping."""

import io
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from ..core.answer import Answer
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, is_tensor, matches, shown
from .lesson07_rule import NO_RECORD, ORDINARY, Slips, curves, ending

LOOKED_AHEAD = Mistake(
    "best epoch found by looking ahead",
    "You used the lowest loss of the whole list, but the run would have stopped before "
    "it got there. Go through the epochs in order.",
)
PAIR_SWAPPED = Mistake(
    "pair swapped",
    "Both epochs are right. The stop comes first.",
)
FROM_ONE = Mistake(
    "epochs counted from 1",
    "Both numbers are one too high. The first loss belongs to epoch 0.",
)
LOSS_RETURNED = Mistake(
    "loss instead of epoch",
    "The second number is the best loss. Return the epoch at which it came.",
)
UNREAD = Mistake(
    "same result whatever the losses",
    "You always return the last epoch and 0, as if the loop had ended on its first "
    "turn. Check that your final `return` comes after the loop, and not inside it.",
)
RUNS_OUT = Mistake(
    "wrong stop when the epochs run out",
    "If the patience never runs out, the run ends at its last epoch, counted from 0. "
    "The best epoch may still be an earlier one.",
)


def _misreported(losses: list[float], patience: int) -> dict[Mistake, Any]:
    """The slips that lie in what is returned, and that a training loop cannot make."""
    stop, best = ending(losses, patience)
    lowest, last = int(np.argmin(losses)), len(losses) - 1
    other_stops = stop + 1, best, best + patience, -1, 0, None
    at_the_end = AnyOf(*((other, best) for other in other_stops), (stop, stop))
    ahead = stop, min(lowest + patience, last), lowest + patience
    return {
        UNREAD: (last, 0),
        PAIR_SWAPPED: (best, stop),
        FROM_ONE: (stop + 1, best + 1),
        LOSS_RETURNED: (stop, losses[best]),
        LOOKED_AHEAD: AnyOf(*((end, lowest) for end in ahead)),
        RUNS_OUT: at_the_end if stop - best < patience else (stop, best),
    }


def _working_early_stop(val_losses: Any, patience: int) -> tuple[int, int]:
    return ending(val_losses, patience)


@exercise(
    "early_stop(val_losses, patience)",
    points=2,
    hints=[
        "Walk through the losses in order, as if they were arriving one at a time. "
        "What must you remember from one epoch to the next?",
        "Keep the best loss and its epoch. At each epoch, first update them if the "
        "loss is strictly lower, then see how long ago the best epoch was.",
        "The loop can end in two ways: the patience runs out, or the losses do. Both "
        "have to reach a `return`.",
    ],
    ready_made=[
        "overfit_lib.early_stopping",
        "overfit_lib.Patience.update",
        "autograder.ending",
    ],
    stand_in=_working_early_stop,
)
def early_stop(answer: Answer, rng: Generator) -> Credit:
    for losses, patience, slips in curves(rng):
        mistakes = {slip: AnyOf(*ways) for slip, ways in slips.items()}
        if (losses, patience) in ORDINARY:
            mistakes = _misreported(losses, patience) | mistakes
        answer(losses, patience).expect(ending(losses, patience), mistakes)
    return RIGHT


SHARED_MEMORY = Mistake(
    "snapshot shares memory with the model",
    "When the model changed, the snapshot changed with it. A new dict is not enough, "
    "and nor is `.detach()`: each tensor inside has to be copied.",
)
ENTRIES_MISSING = Mistake(
    "entries missing from the snapshot",
    "`load_state_dict` needs every entry of `state_dict()`. That includes the biases, "
    "and running averages that are not among the parameters.",
)
NOT_TENSORS = Mistake(
    "snapshot does not hold tensors",
    "`load_state_dict` takes tensors, not arrays or lists.",
)
SNAPSHOT_REUSED = Mistake(
    "a later snapshot overwrites an earlier one",
    "Each call has to return a new dict with new tensors.",
)


def _normalised_network() -> Any:
    """It has buffers as well as parameters, and all of them start at 0."""
    from torch import nn

    model = nn.Sequential(nn.Linear(2, 3), nn.BatchNorm1d(3), nn.Linear(3, 1))
    for tensor in model.state_dict().values():
        tensor.zero_()
    return model


def _train(model: Any, seed: int) -> dict[str, Any]:
    """Move every entry of the model's state in place, and return the new values."""
    rng = np.random.default_rng(seed)
    for tensor in model.state_dict().values():
        tensor += tensor.new_tensor(rng.uniform(1, 999, tensor.shape))
    return {name: tensor.tolist() for name, tensor in model.state_dict().items()}


def _working_snapshot(model: Any) -> Any:
    import torch

    torch.save(model.state_dict(), file := io.BytesIO())
    return torch.load(io.BytesIO(file.getvalue()))


@exercise(
    "snapshot(model)",
    points=1,
    hints=[
        "`model.state_dict()` has the right names and values. What else uses the "
        "memory that its tensors point to?",
        "`tensor.clone()` copies one tensor. The `copy` module can also copy a "
        "container together with everything in it.",
    ],
    stand_in=_working_snapshot,
)
def snapshot(answer: Answer, rng: Generator) -> Credit:
    model, seed = answer.beside(_normalised_network), int(rng.integers(2**32))
    answer.beside(_train, model, seed)
    before = _train(_normalised_network(), seed)
    call = answer(model)
    if not isinstance(call.value, Mapping):
        call.wrong_form("a dict from names to tensors")
    missing = [name for name in before if name not in call.value]
    call.require(not missing, ENTRIES_MISSING, f"It lacks {shown(missing)}.")
    call.require(all(map(is_tensor, call.value.values())), NOT_TENSORS)
    call.expect(before)
    # The feedback shows what came back, which training may be about to change.
    call = replace(call, value=before)
    answer.beside(_train, model, seed + 1)
    call.require(matches(call.kept.value, before, 0), SHARED_MEMORY)
    answer(model)
    call.require(matches(call.kept.value, before, 0), SNAPSHOT_REUSED)
    return RIGHT


NOT_TRAINED = Mistake(
    "model never trained",
    "Call `train_one_epoch(model)` once in every epoch.",
)
TOO_MANY_EPOCHS = Mistake(
    "trained past max_epochs",
    "However well it is going, the run has at most `max_epochs` epochs, each with one "
    "call of `train_one_epoch`.",
)
TOO_FEW_EPOCHS = Mistake(
    "ended before max_epochs",
    "The patience had not run out, so the run should have had all `max_epochs` epochs.",
)
FIXED_LENGTH = Mistake(
    "run lasts as long as the patience",
    "However far the loss falls, your run ends when `patience` epochs have passed. "
    "Check that a lower loss becomes the best, and that you count from its epoch.",
)
WRONG_STOP = Mistake(
    "stopped at the wrong epoch",
    "The loop should end where `early_stop` would, given the same losses.",
)
MEASURED_FIRST = Mistake(
    "loss measured before training",
    "Your list begins with the loss of the untrained model. An epoch's loss is "
    "measured after its training.",
)
UNTRAINED_RECORD = Mistake(
    "untrained model counted as the best",
    "Here the untrained model happened to have the lowest loss, and you made it the "
    "one to beat. The first record is set by epoch 0, after its training.",
)
MODEL_OVERWRITTEN = Mistake(
    "model replaced by None",
    "`train_one_epoch` changes the model in place and returns `None`, so do not "
    "assign its result to anything.",
)
WRONG_LOSSES = Mistake(
    "list does not match the epochs trained",
    "Return one validation loss for every epoch that ran, the last one included.",
)
NOT_RESTORED = Mistake(
    "best weights not restored",
    "The model still has the weights of its last epoch. Load the best ones into it "
    "before any `return`. It takes `load_state_dict`, since `model = ...` only renames "
    "something inside your function.",
)
STALE_COPY = Mistake(
    "the weights loaded are the last ones",
    "You loaded weights, but they were those of the last epoch. Save only when the "
    "loss improves, and save a copy that training cannot change.",
)
NOT_RESTORED_AT_END = Mistake(
    "no restore when the epochs run out",
    "You restore the best weights after an early stop. A run that reaches `max_epochs` "
    "can be past its best too.",
)
RESTORED_TOO_SOON = Mistake(
    "weights restored too soon",
    "An epoch began from other weights than the last one ended with. While you wait, "
    "training carries on from where it is. Restore once, when the run is over.",
)
WRONG_WEIGHTS = Mistake(
    "weights of the wrong epoch",
    "The model ends with weights from neither its best epoch nor its last. Save them "
    "after the epoch's training, whenever the loss sets a record, epoch 0 included.",
)


PAST_THE_END = "an epoch began after max_epochs had run"
WEIGHTS_REPLACED = "the weights changed between two epochs"
RUN_ERRORS = {
    PAST_THE_END: TOO_MANY_EPOCHS,
    WEIGHTS_REPLACED: RESTORED_TOO_SOON,
    "'NoneType' object has no attribute 'weight'": MODEL_OVERWRITTEN,
}


class _ScriptedRun:
    """Training whose losses are read from a list. The model's weight is its epoch."""

    def __init__(self, losses: list[float], untrained_loss: float) -> None:
        from torch import nn

        self._losses, self._epochs = [*losses, untrained_loss], 0
        self._loads: list[None] = []
        self.model = nn.Linear(1, 1)
        self.model.weight.detach().fill_(-1)
        self.model.register_load_state_dict_post_hook(
            lambda *_: self._loads.append(None)
        )

    def train_one_epoch(self, model: Any) -> None:
        if self._epochs == len(self._losses) - 1:
            raise RuntimeError(PAST_THE_END)
        if model.weight.item() != self._epochs - 1:
            raise RuntimeError(WEIGHTS_REPLACED)
        model.weight.detach().fill_(self._epochs)
        self._epochs += 1

    def val_loss(self, model: Any) -> float:
        return self._losses[round(model.weight.item())]

    def seen(self) -> tuple[int, int, int]:
        """The last epoch, the one whose weights are held, and how many were loaded."""
        return self._epochs - 1, round(self.model.weight.item()), len(self._loads)


def _require_run(
    answer: Answer,
    losses: list[float],
    patience: int,
    slips: Slips,
    untrained_loss: float = 1e20,
) -> None:
    """Run the loop on scripted losses."""
    run = answer.beside(_ScriptedRun, losses, untrained_loss)
    stop, best = ending(losses, patience)
    arguments = run.model, run.train_one_epoch, run.val_loss, len(losses), patience
    call = answer(*arguments, if_raises=RUN_ERRORS)
    returned = call.array((None,))
    note = (
        f"The losses were to be {shown(losses)}.\n"
        f"The run should end at epoch {stop} with the weights of epoch {best}.\n"
    )
    ended, held, loads = run.seen()
    call.require(ended >= 0 or len(losses) == 1, NOT_TRAINED)
    call.require(untrained_loss not in returned, MEASURED_FIRST)

    weights = f"weights of epoch {held}" if held >= 0 else "untrained weights"
    note += f"Yours ended at epoch {ended} with the {weights}."
    stops = {slip: AnyOf(*(end for end, _ in ways)) for slip, ways in slips.items()}
    call.about(ended).expect(stop, stops, otherwise=WRONG_STOP, note=note)
    call.require(matches(returned, losses[: stop + 1], 1e-5), WRONG_LOSSES, note)
    call.require(held in (best, ended), WRONG_WEIGHTS, note)
    call.require(held == best or not loads, STALE_COPY, note)
    # The first run stops early, so by a later one that kind of restoring has worked.
    ran_out = stop - best < patience
    call.require(held == best, NOT_RESTORED_AT_END if ran_out else NOT_RESTORED, note)


@exercise(
    "train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience)",
    points=3,
    hints=[
        "Start from the loop in your `early_stop`. Each loss now comes from training "
        "for an epoch and then measuring.",
        "Wherever you note a new best epoch, take a snapshot too.",
        "Leave the loop with `break`, and call `model.load_state_dict` after it. Then "
        "both ways of ending restore the weights.",
    ],
)
def train_with_patience(answer: Answer, rng: Generator) -> Credit:
    for losses, patience, slips in curves(rng):
        if (losses, patience) in ORDINARY:
            one_short = min(ending(losses, patience)[0], len(losses) - 2)
            slips[TOO_FEW_EPOCHS] = [(one_short, None)]
        if NO_RECORD in slips:
            # The stop alone does not show whether the best epoch moved.
            slips[FIXED_LENGTH] = slips.pop(NO_RECORD)
        _require_run(answer, losses, patience, slips)
    for losses, patience in ORDINARY[:2]:
        stuck = [(patience - 1, None), (patience, None)]
        _require_run(answer, losses, patience, {UNTRAINED_RECORD: stuck}, 0.1)
    return RIGHT
