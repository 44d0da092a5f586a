"""Checks for 05_l1_l2: the L2 penalty, in NumPy and in PyTorch."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from ..core.answer import Answer, Case
from ..core.harness import Kept
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, as_numbers, is_tensor, matches
from .squared_error import mean_square, scoring_mistakes

NO_STRENGTH = Mistake(
    "strength not applied",
    "The penalty counts in full whatever the strength. At strength 0 it should vanish.",
)
NORM = Mistake(
    "norm instead of squared norm",
    "You took the square root of the summed squares, as a `norm` function does. The "
    "L2 penalty has no root.",
)
L1_INSTEAD = Mistake(
    "sizes instead of squares",
    "Adding up the sizes of the weights is the L1 penalty. L2 squares each one.",
)
UNSQUARED = Mistake(
    "weights added before squaring",
    "You added the weights as they are, so a large positive one hides a large "
    "negative one. Square each weight first.",
)
AVERAGED = Mistake(
    "penalty averaged",
    "You divided the penalty by a count. It is a plain sum over the weights.",
)
HALF_PENALTY = Mistake(
    "penalty halved",
    "Some books halve the penalty to tidy its gradient. This task does not.",
)
STRENGTH_SQUARED = Mistake(
    "strength squared",
    "The strength got inside the square. It multiplies the finished sum.",
)


def _penalty_mistakes(layers: list[np.ndarray], strength: float) -> dict[Mistake, list]:
    """The values that each slip would give in place of the penalty on these weights."""
    w = np.concatenate([layer.ravel() for layer in layers])
    length = np.linalg.norm(w)
    unscaled: dict[Mistake, list] = {
        NORM: [length, sum(map(np.linalg.norm, layers))],
        L1_INSTEAD: [np.linalg.norm(w, 1)],
        UNSQUARED: [w.sum(), w.sum() ** 2, sum(layer.sum() ** 2 for layer in layers)],
        AVERAGED: [mean_square(w), sum(map(mean_square, layers))],
        HALF_PENALTY: [length**2 / 2],
        STRENGTH_SQUARED: [strength * length**2],
    }
    scaled = {slip: [strength * v for v in values] for slip, values in unscaled.items()}
    return {NO_STRENGTH: [length**2], **scaled}


INTERCEPT_PENALISED = Mistake(
    "intercept penalised",
    "The intercept only sets the overall level of the predictions. Charging for it "
    "drags them all towards zero, so leave it out of the penalty.",
)
INTERCEPT_FORGOTTEN = Mistake(
    "intercept left out of the prediction",
    "The intercept is spared the penalty, but it is still part of every prediction.",
)
INTERCEPT_SIGN = Mistake(
    "intercept has the wrong sign",
    "The intercept is added to the prediction. If you subtract the prediction from "
    "`y`, put brackets round the whole of it.",
)
FIRST_SPARED = Mistake(
    "first weight spared",
    "Here the intercept comes apart from `w`, so every entry of `w` is penalised.",
)
NO_PENALTY = Mistake(
    "penalty missing",
    "That is the mean squared error alone, so large weights cost nothing.",
)
NO_ERROR = Mistake(
    "error missing",
    "That is the penalty alone, which is smallest when the model learns nothing.",
)
PENALTY_SUBTRACTED = Mistake(
    "penalty subtracted",
    "Training makes this number small, so subtracting rewards large weights.",
)


@exercise(
    "ridge_loss(X, y, w, intercept, strength)",
    points=1,
    hints=[
        "Work out two numbers apart, the error and the penalty. Which of them needs "
        "the intercept?",
        "`X @ w` gives one weighted sum for each row. The error is a mean over rows; "
        "the penalty is a sum over weights, and `strength` multiplies only that.",
    ],
)
def ridge_loss(answer: Answer, rng: Generator) -> Credit:
    def case(X: Any, misses: Any, w: Any, intercept: float, strength: float) -> Case:
        y = X @ w + intercept - misses
        error, penalty = mean_square(misses), strength * np.linalg.norm(w) ** 2
        slips = _penalty_mistakes([w], strength)
        slips[AVERAGED].append(penalty / len(y))
        mistakes = {
            INTERCEPT_PENALISED: error + penalty + strength * intercept**2,
            INTERCEPT_FORGOTTEN: mean_square(misses - intercept) + penalty,
            INTERCEPT_SIGN: mean_square(misses - 2 * intercept) + penalty,
            FIRST_SPARED: error + penalty - strength * w[0] ** 2,
            NO_PENALTY: error,
            NO_ERROR: penalty,
            PENALTY_SUBTRACTED: error - penalty,
            **{slip: AnyOf(*np.add(error, values)) for slip, values in slips.items()},
        }
        for slip, value in scoring_mistakes(misses).items():
            values: Any = value.values if isinstance(value, AnyOf) else [value]
            mistakes[slip] = AnyOf(*np.add(penalty, values))
        return Case((X, y, w, intercept, strength), error + penalty, mistakes)

    X, w = np.array([[1.0, 0], [0, 1], [2, 1]]), np.array([3.0, -2])
    drawn = rng.normal(size=(7, 4)), rng.normal(size=7), rng.normal(size=4)
    answer.expect(
        [
            case(X, np.array([1.0, -2, 2]), w, 5.0, 0.1),
            case(*drawn, rng.uniform(2, 4), rng.uniform(2, 4)),
            case(*drawn, -1.5, 0.0),
        ]
    )
    return RIGHT


BIASES_PENALISED = Mistake(
    "biases penalised",
    "`parameters()` yields the biases as well as the weights. Leave them out: they "
    "have names such as `0.bias`.",
)
BIASES_ONLY = Mistake(
    "only the biases penalised",
    "You kept the biases and left out the weights. Turn the test round.",
)
LAYERS_MISSED = Mistake(
    "some layers left out",
    "That is the penalty on only some of the layers. Add up over all of them, however "
    "many there are, and whether or not they have a bias.",
)
NOTHING_ADDED = Mistake(
    "no weight counted",
    "The penalty is 0, although the weights are not. If you pick them by name, print "
    "the names: each begins with its layer's number.",
)
BY_POSITION = Mistake(
    "weights picked by position",
    "You took every other parameter. Once a layer has no bias, weights and biases no "
    "longer take turns.",
)
NUMPY_ON_TENSOR = Mistake(
    "NumPy used on a tensor",
    "Gradients cannot pass through NumPy. Use the tensor's own methods.",
)
DETACHED = Mistake(
    "penalty cut off from the gradient",
    "The value is right, but `backward()` cannot follow it to every weight, so it "
    "would not shrink them. `.item()`, `.data`, `.detach()`, `float()`, "
    "`torch.tensor()` and `state_dict()` all cut that link.",
)
NO_SUCH_WEIGHT = Mistake(
    "a layer without weights",
    "A `ReLU` has no `weight`, and nor has the `Sequential` that holds the layers.",
)


def _network(layers: list[tuple[int, int, bool]], values: np.ndarray) -> Any:
    """Linear layers of these inputs, outputs and biases, with these parameters."""
    import torch
    from torch import nn

    model = nn.Sequential(*[m for one in layers for m in (nn.Linear(*one), nn.ReLU())])
    nn.utils.vector_to_parameters(torch.tensor(values).float(), model.parameters())
    return model[:-1]


def _weight_gradients(penalty: Kept, model: Any) -> tuple[Any, ...]:
    import torch

    weights = [layer.weight for layer in model[::2]]
    return torch.autograd.grad(penalty.value, weights, materialize_grads=True)


@exercise(
    "l2_penalty(model, strength)",
    points=2,
    hints=[
        "Print the name and shape of everything in `model.named_parameters()`. How "
        "can you tell a weight from a bias?",
        "Use only tensor operations on the parameters themselves, and add the layers' "
        "totals with `+` or Python's `sum`. The result is then still a tensor that "
        "knows where it came from.",
    ],
)
def l2_penalty(answer: Answer, rng: Generator) -> Credit:
    from torch import nn

    def probe(layers: list[Any], values: np.ndarray, strength: float) -> None:
        model, given = _network(layers, values), answer.beside(_network, layers, values)
        weights = [layer.weight for layer in model[::2]]
        arrays = [np.array(as_numbers(weight), dtype=float) for weight in weights]
        each = [strength * np.linalg.norm(array) ** 2 for array in arrays]
        everything, right = strength * values @ values, sum(each)
        slips = _penalty_mistakes(arrays, strength)
        alternate = nn.utils.parameters_to_vector(list(model.parameters())[::2])
        mistakes = {
            NOTHING_ADDED: 0.0,
            BY_POSITION: strength * alternate.norm().item() ** 2,
            BIASES_PENALISED: everything,
            BIASES_ONLY: everything - right,
            LAYERS_MISSED: AnyOf(
                each[0], each[-1], sum(each[:2]), right - each[0], right - each[-1]
            ),
            **{slip: AnyOf(*results) for slip, results in slips.items()},
        }
        errors = {
            "no attribute 'weight'": NO_SUCH_WEIGHT,
            "argument 'axis'": NUMPY_ON_TENSOR,
            "axis=NoneType": NUMPY_ON_TENSOR,
            "call numpy()": NUMPY_ON_TENSOR,
        }
        call = answer(given, strength, if_raises=errors)
        # A total that was started as torch.zeros(1) serves as well as a scalar.
        if is_tensor(call.value) and call.value.shape == (1,):
            call = replace(call, value=call.value[0])
        # The feedback shows the model by its parameters.
        shown_as = {"model": dict(model.named_parameters()), "strength": strength}
        replace(call, arguments=shown_as).expect(right, mistakes, tolerance=1e-4)
        is_attached = is_tensor(call.value) and call.value.requires_grad
        gradients = is_attached and answer.beside(_weight_gradients, call.kept, given)
        wanted = tuple(2 * strength * array for array in arrays)
        call.require(matches(gradients, wanted, 1e-4), DETACHED)

    probe([(2, 1, True), (1, 2, True)], np.array([1.0, -2, 5, 3, 4, 6, 7]), 0.1)
    deeper = [(3, 2, True), (2, 2, False), (2, 1, True)]
    probe(deeper, rng.normal(size=15), rng.uniform(2, 4))
    probe([(2, 2, False), (2, 1, True), (1, 2, True)], rng.normal(size=11), 0.3)
    return RIGHT
