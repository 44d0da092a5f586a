"""Watches the training loop of 09_practice, and names what is wrong with it."""

from dataclasses import astuple, dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

import overfit_lib as ol

from ..core.answer import Call
from ..core.mistakes import Mistake
from ..core.values import AnyOf, matches, shown

PAIR_SWAPPED = Mistake(
    "results in the other order",
    "Both results are there. Return them in the order that the task gives.",
)
NO_UPDATE = Mistake(
    "weights never updated",
    "The model ends as it began. Each epoch needs `backward`, and then a `step`.",
)
LEARNS_FROM_VALIDATION = Mistake(
    "updates not made on the training set",
    "Each epoch has one update, whose gradient comes from all the training rows and "
    "no others.",
)
TRAINS_IN_EVAL_MODE = Mistake(
    "trained in eval mode",
    "An update was made in eval mode, which turns dropout off. Every epoch has to "
    "switch back.",
)
STALE_GRADIENTS = Mistake(
    "old gradients kept",
    "`backward` adds to the gradients that are already there. Clear them every epoch.",
)
MEASURED_IN_TRAINING_MODE = Mistake(
    "validation measured with dropout on",
    "The validation rows went through the model in training mode.",
)
MEASURED_TOO_EARLY = Mistake(
    "measured before the update",
    "Your first validation loss is the untrained model's. Measure after the step.",
)
DECAY_UNUSED = Mistake(
    "weight_decay has no effect",
    "Your losses are those of a run with no weight decay. Adam has none unless asked.",
)
OTHER_UPDATES = Mistake(
    "not the updates that the task describes",
    "From epoch to epoch, your weights are not those of one `Adam`, made once before "
    "the loop, with a learning rate of 0.01, this weight decay and the mean "
    "cross-entropy. Nothing else should change them until the loop is over.",
)
OTHER_VALIDATION = Mistake(
    "wrong validation losses",
    "Your updates are right, but the second list is not the mean cross-entropy of the "
    "validation rows, measured after each update and with no penalty.",
)
LOGGED_LOSS = Mistake(
    "training loss not measured like validation",
    "The validation losses are right. Measure the training loss in the same way: "
    "after the update, in eval mode, with no penalty.",
)
LOSSES_MISSING = Mistake(
    "not one loss of each kind for every epoch",
    "Each list needs an entry for every epoch that was trained, including the one at "
    "which you stop.",
)
WATCHES_TRAINING = Mistake(
    "stopped on the training loss",
    "You stop when the training loss has not improved for `patience` epochs. On real "
    "data it goes on falling while the model overfits. Watch the validation loss.",
)
STOPS_SOON = Mistake(
    "training ends too soon",
    "Go on until `epoch - best_epoch >= patience`, where the best epoch is the one "
    "with the lowest validation loss so far, or until all the `epochs` are used.",
)
STOPS_LATE = Mistake(
    "training goes on too long",
    "Stop as soon as `epoch - best_epoch >= patience`, where the best epoch is the one "
    "with the lowest validation loss so far, and never train for more than `epochs`.",
)
NOT_RESTORED = Mistake(
    "best weights not restored",
    "With a patience, the model that you were given should end with the weights of "
    "its lowest validation loss, even if the epochs run out. Yours ends with others. "
    "Check when you save them, that you save a copy (`state_dict()` is not one), and "
    "that you load it however the loop ends.",
)
RESTORED_UNASKED = Mistake(
    "last weights not kept",
    "With `patience=None` there is no early stopping, so restore nothing. The model "
    "that you were given, and not a copy, should end with its last epoch's weights.",
)
NONE_COMPARED = Mistake(
    "a number compared with None",
    "`patience=None` means that there is no early stopping. Test for that before you "
    "compare anything with `patience`.",
)
NO_PATIENCE_ERRORS = {"between instances of 'int' and 'NoneType'": NONE_COMPARED}
# Added to one class's output after each update, so that they shape the two losses.
# The training loss is lowest after epoch 5, and so in the step of epoch 6. The
# validation loss dips at 1, 3 and 7.
_SCRIPTS = [
    [7, 6.5, 5.5, 4.5, 3.5, 2.5, 1, 2, 2.5, 3, 3.5],
    [6, 5, 3, 4, 2, 4.5, 3.5, 3, 1, 2, 3],
]
LONGEST_RUN = 10


@dataclass
class Pass:
    """One forward pass, and what a backward pass through it found."""

    rows: int
    training: bool
    weights: list[float]
    learned: bool = False
    stale: bool = False


def load_optimisers() -> None:
    """The first optimiser imports much of PyTorch, slowly if calls are watched."""
    import torch

    torch.optim.Adam([torch.zeros(1)])


def _weights(model: Any) -> list[float]:
    return [v for p in model.parameters() for v in p.flatten().tolist()]


def scripted_data(seed: int) -> ol.Split:
    """The first column is above 0 in the validation rows, and only there."""
    X = np.random.default_rng(seed).normal(size=(12, 3)).astype(np.float32)
    X[:, 0] = np.copysign(X[:, 0], np.arange(12) - 6.5)
    return ol.Split((X[:7], np.arange(7) % 2), (X[7:], np.zeros(5, dtype=np.int64)))


class ScriptedModel:
    """A tiny model that acts differently in its two modes, and a log of its passes."""

    def __init__(self, seed: int) -> None:
        self.model, self._passes = ol.mlp(3, (), 2, seed=seed), list[Pass]()
        # A function, so that a deep copy of the model reports here too.
        self.model[0].register_forward_hook(lambda *given: self._watch(*given))

    def passes(self) -> list[tuple[Any, ...]]:
        return list(map(astuple, self._passes))

    def weights(self) -> list[float]:
        return _weights(self.model)

    def _watch(self, module: Any, inputs: Any, outputs: Any) -> Any:
        this = Pass(len(outputs), module.training, _weights(module))
        self._passes.append(this)
        updates = min(sum(p.learned for p in self._passes), LONGEST_RUN)

        def on_backward(incoming: Any) -> Any:
            this.learned, gradient = True, module.weight.grad
            this.stale = gradient is not None and bool(gradient.any())
            # On a steady gradient, a new Adam every epoch would step just as one does.
            return incoming * (5 if updates % 2 else 1)

        if outputs.requires_grad:
            outputs.register_hook(on_backward)
        if module.training:
            outputs = outputs * 0.7
        shifts = outputs.new_tensor([[0, script[updates]] for script in _SCRIPTS])
        return outputs + shifts[(inputs[0][..., 0] > 0).long()]


class _Run(NamedTuple):
    """`weights` has those at the start, and then those after each epoch."""

    train: np.ndarray
    val: np.ndarray
    weights: list[list[float]]


@lru_cache(maxsize=8)
def _by_the_library(seed: int, decay: float) -> _Run:
    """The longest run. A right answer's is the start of it, whatever its patience."""
    twin, data = ScriptedModel(seed), scripted_data(seed)
    history = ol.fit(
        twin.model, data, LONGEST_RUN, lr=0.01, weight_decay=decay, restore_best=False
    )
    before = [p.weights for p in (Pass(*seen) for seen in twin.passes()) if p.learned]
    return _Run(history.train_loss, history.val_loss, [*before, twin.weights()])


def _agree(yours: Any, right: Any) -> bool:
    """Whether two runs are the same for as long as both last."""
    shared = min(len(yours), len(right))
    return shared > 0 and matches(yours[:shared], right[:shared], 1e-4)


def judge_training(call: Call, watched: ScriptedModel, seed: int) -> None:
    *_, epochs, decay, patience = call.arguments.values()
    train, val = (p.array((None,)) for p in call.parts(2, "two lists of losses"))
    passes, weights = [Pass(*seen) for seen in watched.passes()], watched.weights()
    right, updates = _by_the_library(seed, decay), [p for p in passes if p.learned]
    path = [p.weights for p in updates]

    def ending(losses: np.ndarray) -> tuple[int, int]:
        if patience is None:
            return epochs, epochs - 1
        stop = ol.early_stopping(losses[:epochs], patience)
        return stop.stop_epoch + 1, stop.best_epoch

    is_moved = any(seen != right.weights[0] for seen in [*path, weights])
    call.require(updates and is_moved, NO_UPDATE)
    call.require(all(p.rows == 7 for p in updates), LEARNS_FROM_VALIDATION)
    call.require(all(p.training for p in updates), TRAINS_IN_EVAL_MODE)
    call.require(not any(p.stale for p in updates), STALE_GRADIENTS)
    note = f"You made {len(updates)} updates."
    call.require(len(updates) <= epochs, STOPS_LATE, note)
    call.require(len(train) == len(val) == len(updates), LOSSES_MISSING, note)

    wanted, best = ending(right.val)
    note = f"expected {shown((right.train[:wanted], right.val[:wanted]))}"
    if not (_agree(train, right.train) and _agree(val, right.val)):
        if not _agree(path, right.weights):
            is_undecayed = _agree(path, _by_the_library(seed, 0).weights)
            call.fail(DECAY_UNUSED if is_undecayed else OTHER_UPDATES, note)
        is_swapped = _agree(train, right.val) and _agree(val, right.train)
        call.require(not is_swapped, PAIR_SWAPPED, note)
        call.require(not _agree(val, right.val), LOGGED_LOSS, note)
        on_val = [p for p in passes if p.rows == 5]
        call.require(not any(p.training for p in on_val), MEASURED_IN_TRAINING_MODE)
        call.require(not _agree(val[1:], right.val), MEASURED_TOO_EARLY, note)
        call.fail(OTHER_VALIDATION, note)

    note = f"That is {len(val)} epochs; expected {wanted}."
    fact = STOPS_SOON if len(val) < wanted else STOPS_LATE
    # A step's own loss is taken before its update, so it runs one epoch behind.
    in_steps = np.append(right.train[0] + 1, right.train)
    mistakes = {WATCHES_TRAINING: AnyOf(ending(right.train)[0], ending(in_steps)[0])}
    call.about(len(val)).expect(wanted, mistakes, otherwise=fact, note=note)
    lost = NOT_RESTORED if patience else RESTORED_UNASKED
    note = f"The model should end with the weights of epoch {best}."
    call.require(np.allclose(weights, right.weights[best + 1], atol=1e-3), lost, note)
