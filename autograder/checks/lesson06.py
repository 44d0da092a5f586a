"""Checks for 06_dropout: dropout inside a network."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

from ..core.answer import Answer
from ..core.harness import Kept
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, is_tensor, matches, same_form
from .gradient_mode import GradientMode
from .lesson06_mask import SWAPPED, is_near

ALWAYS_TRAINING = Mistake(
    "dropout left on in evaluation",
    "`training` was false, and two calls still gave different outputs. Pass it on as "
    "it is: `F.dropout` assumes training unless you tell it otherwise, and so does a "
    "new `nn.Dropout`.",
)
NOT_CHAINED = Mistake(
    "a layer given an input of the wrong width",
    "Only the first layer takes `X`, and each later one takes what the one before it "
    "produced. `output_layer` comes once, after all the hidden layers.",
)
NO_SELF = Mistake(
    "self used outside a class",
    "This is a plain function, so it has no `self`. The mode is one of its arguments.",
)
NO_EFFECT = Mistake(
    "dropout has no effect in training",
    "`training` was true, but no unit was dropped. Check that `F.dropout` is given "
    "`training`, and that you carry on with the tensor that it returns.",
)
SOFTMAX = Mistake(
    "softmax on the output",
    "Return the raw scores. `F.cross_entropy` applies the softmax itself.",
)
NO_RELU = Mistake(
    "ReLU missing",
    "Without a ReLU after each hidden layer, the whole network is one linear map.",
)
RELU_ON_OUTPUT = Mistake(
    "ReLU on the output",
    "The output layer's scores have to be free to go negative.",
)
NO_OUTPUT_LAYER = Mistake(
    "output layer missing",
    "That is what the last hidden layer gives. It still has to go through "
    "`output_layer`.",
)
INPUT_DROPPED = Mistake(
    "dropout on the input",
    "Some networks do drop inputs, but this task asks for dropout after each hidden "
    "layer, and not before the first.",
)
OUTPUT_DROPPED = Mistake(
    "dropout on the output",
    "You zeroed some of the final scores. No layer comes after them to make up for it.",
)
ONE_LAYER_ONLY = Mistake(
    "dropout after one layer only",
    "Every hidden layer needs its own dropout. Check what is inside your loop.",
)
DEFAULT_RATE = Mistake(
    "rate not passed on",
    "About half of the units were dropped, which is PyTorch's default. Pass `p`.",
)
WRONG_THINNING = Mistake(
    "wrong outputs in training",
    "Evaluation is right, but in training the outputs are not those of one dropout, "
    "at rate `p`, after each hidden layer.",
)
NO_GRADIENT = Mistake(
    "output cut off from the gradient",
    "A forward pass is used for training, so `backward()` must be able to follow it to "
    "every layer. Keep to tensor operations, without `no_grad`, `detach` or NumPy.",
)


# A linear layer's weight and bias.
Layer = tuple[np.ndarray, np.ndarray]


def _linears(layers: list[Layer]) -> list[Any]:
    import torch

    linears = [torch.nn.Linear(*weight.T.shape) for weight, _ in layers]
    for linear, layer in zip(linears, layers, strict=True):
        weight, bias = map(torch.tensor, layer)
        linear.load_state_dict({"weight": weight, "bias": bias})
    return linears


def _gradient_reaches(layer: Any, outputs: Kept) -> bool:
    outputs.value.sum().backward()
    return layer.weight.grad is not None


def _random_layers(sizes: list[int], rng: Generator) -> list[Layer]:
    return [
        (rng.normal(size=(after, before)), rng.normal(size=after))
        for before, after in pairwise(sizes)
    ]


# Three layers that only add these to an input of 1. An output's value then tells
# where it was dropped, however the answer calls the layers.
SHIFTS = (2.0, 7.0, 19.0)


def _has_rates(outputs: np.ndarray, rates: tuple[float, ...]) -> bool:
    """Whether outputs fit these dropout rates on the input and after each shift."""
    chances = {1.0: 1.0}
    for shift, rate in zip((0, *SHIFTS), rates, strict=True):
        after: defaultdict[float, float] = defaultdict(float)
        for value, chance in chances.items():
            after[(value + shift) / (1 - rate)] += chance * (1 - rate)
            after[0] += chance * rate
        chances = after
    found = {value: np.isclose(outputs, value, rtol=1e-4) for value in chances}
    return bool(np.any(list(found.values()), axis=0).all()) and all(
        is_near(found[value].mean(), chance, outputs.size)
        for value, chance in chances.items()
    )


@exercise(
    "forward_with_dropout(X, hidden_layers, output_layer, p, training)",
    points=1,
    hints=[
        "A layer is called like a function. Loop over `hidden_layers`, feeding each "
        "one what the last produced.",
        "Three things happen inside the loop, and one after it. `F.dropout` returns a "
        "new tensor, and needs all three of its arguments.",
    ],
)
def forward_with_dropout(answer: Answer, rng: Generator) -> Credit:
    import torch
    from torch import nn

    for sizes in [3, 8, 6, 2], [2, 7, 9, 8, 3], [4, 2]:
        layers = _random_layers(sizes, rng)
        *hidden, output = _linears(layers)
        X = torch.tensor(rng.normal(size=(12, sizes[0]))).float()
        body = nn.Sequential(*[m for layer in hidden for m in (layer, nn.ReLU())])
        right = output(body(X))
        mistakes = {
            NO_RELU: nn.Sequential(*hidden, output)(X),
            RELU_ON_OUTPUT: right.relu(),
            SOFTMAX: right.softmax(1),
            NO_OUTPUT_LAYER: body(X),
        }
        given = answer.beside(_linears, layers)
        arguments = X, given[:-1], given[-1], 0.3, False
        errors = {"cannot be multiplied": NOT_CHAINED, "name 'self'": NO_SELF}
        call = answer(*arguments, if_raises=errors)
        again = answer(*arguments)
        if is_tensor(call.value):
            call.require(matches(call.value, again.value, 1e-3), ALWAYS_TRAINING)
        call.expect(right, mistakes, tolerance=1e-3)

    layers = [(np.eye(8), np.full(8, shift)) for shift in SHIFTS]
    *hidden, output = answer.beside(_linears, layers)
    for p in 0.2, rng.uniform(0.25, 0.35):
        call = answer(torch.ones(500, 8), hidden, output, p, True)
        outputs = call.array((500, 8))
        if not _has_rates(outputs, (0, p, p, 0)):
            slips = {
                (0, 0, 0, 0): NO_EFFECT,
                (0, 0.5, 0.5, 0): DEFAULT_RATE,
                (0, 1 - p, 1 - p, 0): SWAPPED,
                (0, 0, p, 0): ONE_LAYER_ONLY,
                (0, p, 0, 0): ONE_LAYER_ONLY,
                (p, p, p, 0): INPUT_DROPPED,
                (p, p, 0, 0): INPUT_DROPPED,
                (0, p, p, p): OUTPUT_DROPPED,
                (0, 0, 0, p): OUTPUT_DROPPED,
            }
            fitting = {m: True for r, m in slips.items() if _has_rates(outputs, r)}
            call.weigh(False, fitting, WRONG_THINNING)
    call.require(is_tensor(call.value) and call.value.requires_grad, NO_GRADIENT)
    call.require(answer.beside(_gradient_reaches, hidden[0], call.kept), NO_GRADIENT)
    return RIGHT


class _DropoutNetwork:
    """Two layers with dropout between. `modes` has the mode of each pass through it."""

    def __init__(self, layers: list[Layer], training: bool) -> None:
        from torch import nn

        self.dropout, self.modes = nn.Dropout(0.4), list[bool]()
        self.dropout.register_forward_pre_hook(
            lambda layer, _: self.modes.append(layer.training)
        )
        first, last = _linears(layers)
        self.model = nn.Sequential(first, self.dropout, last).train(training)

    def is_trainable(self) -> bool:
        return all(parameter.requires_grad for parameter in self.model.parameters())


NO_EVAL = Mistake(
    "predicted in training mode",
    "Dropout was still on when the model ran, so the outputs are partly random. Switch "
    "the mode first, with a method call: setting `model.training` does not reach the "
    "layers inside.",
)
LEFT_IN_EVAL = Mistake(
    "left in eval mode",
    "The model arrived in training mode and left in eval mode, so training would carry "
    "on without dropout. Note the mode before you change it, and restore it before "
    "you return.",
)
LEFT_IN_TRAINING = Mistake(
    "left in training mode",
    "The model arrived in eval mode and left in training mode, so its next prediction "
    "would be partly random. Go back to whichever mode it was in.",
)
FLAG_ONLY = Mistake(
    "mode restored only on the outside",
    "`model.training` is back as it was, but the layers inside have flags of their "
    "own. The `train` method sets them all.",
)
GRADIENT_KEPT = Mistake(
    "gradient still attached",
    "The outputs still carry the record that `backward()` needs, which wastes memory "
    "when you only predict.",
)
GRADIENTS_LEFT_OFF = Mistake(
    "gradients left switched off",
    "You switched gradients off and did not switch them back on, so the model could "
    "not be trained afterwards. A `with` block undoes its change when it ends.",
)
CLASSES_RETURNED = Mistake(
    "outputs processed further",
    "You turned the outputs into classes or probabilities. Return them as the model "
    "gives them.",
)


@exercise(
    "predict_and_restore(model, X)",
    points=1,
    hints=[
        "There are four steps: note the mode, switch, predict, switch back. `return` "
        "comes after all four.",
        "`model.training` says which mode the model is in. `model.train` takes an "
        "argument: `model.train(False)` is the same as `model.eval()`.",
    ],
)
def predict_and_restore(answer: Answer, rng: Generator) -> Credit:
    import torch

    for training in True, False:
        layers = _random_layers([2, 40, 3], rng)
        X = torch.tensor(rng.normal(size=(4, 2))).float()
        right = torch.nn.Sequential(*_linears(layers))(X)
        network = answer.beside(_DropoutNetwork, layers, training)
        model, mode = network.model, answer.beside(GradientMode)
        call = answer(model, X, inside=mode)
        modes = network.modes
        note = f"The model arrived in {'training' if training else 'eval'} mode."
        if same_form(call.value, right) and modes and all(modes):
            call.fail(NO_EVAL, note)
        processed = AnyOf(right.argmax(1), right.softmax(1))
        call.expect(right, {CLASSES_RETURNED: processed}, tolerance=1e-3)
        left_in = LEFT_IN_EVAL if training else LEFT_IN_TRAINING
        call.require(model.training == training, left_in, note)
        call.require(network.dropout.training == training, FLAG_ONLY, note)
        if not is_tensor(call.value):
            call.wrong_form("a tensor")
        call.require(not call.value.requires_grad, GRADIENT_KEPT)
        call.require(mode.left_on and network.is_trainable(), GRADIENTS_LEFT_OFF)
    return RIGHT
