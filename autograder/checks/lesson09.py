"""Checks for 09_practice."""

import numpy as np
from numpy.random import Generator

import overfit_lib as ol

from ..core import mistakes as common
from ..core.answer import Answer, Call, Case
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise
from ..core.values import AnyOf, Varying, matches, shown
from .lesson04 import BY_TRAINING_ERROR, ERROR_RETURNED, HIGHEST_ERROR, POSITION
from .lesson09_loop import (
    NO_PATIENCE_ERRORS,
    PAIR_SWAPPED,
    ScriptedModel,
    judge_training,
    load_optimisers,
    scripted_data,
)
from .squared_error import mean_square, scoring_mistakes_of_each

NOT_ON_AX = Mistake(
    "nothing drawn on ax",
    "The axes that you were given are still empty. `plt.plot` draws on whichever "
    "figure is current; `ax.plot` draws on these axes.",
)
UNLABELLED = Mistake(
    "a curve is missing or unlabelled",
    "The check looks for one curve labelled `training` and one labelled `validation`.",
)
NOT_AGAINST_DEGREE = Mistake(
    "not plotted against the degrees",
    "Each curve needs one point for each degree, with the degree as its x. Given only "
    "heights, `plot` counts along from 0.",
)
CURVES_SWAPPED = Mistake(
    "curves swapped", "Both curves are there, but each has the other's label."
)
SAME_CURVE = Mistake(
    "one curve drawn twice",
    "Both of your curves show the errors on the same set. Each needs its own points.",
)
FITTED_TO_VALIDATION = Mistake(
    "fitted to the validation points",
    "The validation points took part in the fit. Fit once for each degree, to the "
    "training points, and score that one polynomial on both sets.",
)
LINEAR_AXIS = Mistake(
    "error axis not logarithmic",
    "On an ordinary axis one huge error flattens all the others. Plot the errors as "
    "they are, and change the scale of the axis.",
)


class _Canvas:
    """An Axes for the answer to draw on. Any other figure that it opens is closed."""

    def __init__(self) -> None:
        from matplotlib.figure import Figure

        self.ax = Figure().add_subplot()

    def __enter__(self) -> None:
        import matplotlib.pyplot as plt

        # Making new axes for each call would take longer than all the rest.
        for curve in (*self.ax.lines, *self.ax.collections):
            curve.remove()
        self._figures = set(plt.get_fignums())

    def __exit__(self, *_: object) -> None:
        import matplotlib.pyplot as plt

        for stray in set(plt.get_fignums()) - self._figures:
            plt.close(stray)

    def drawn(self) -> list[tuple[str, np.ndarray]]:
        """The label and the points of each line and scatter, with a row a point."""
        lines, scatters = self.ax.lines, self.ax.collections
        points = [line.get_xydata() for line in lines]
        points += [scatter.get_offsets() for scatter in scatters]
        labels = [str(artist.get_label()) for artist in (*lines, *scatters)]
        legend = self.ax.get_legend()
        if legend and all(label.startswith("_") for label in labels):
            labels = [text.get_text() for text in legend.get_texts()]
        return list(zip(labels, map(np.asarray, points), strict=False))


@exercise(
    "plot_errors(data, degrees, ax)",
    points=2,
    hints=[
        "Collect two lists first, with one error in each for every degree. Draw them "
        "after the loop.",
        "For each degree, call `np.polyfit` once, on `data.train`. Then predict both "
        "sets with `np.polyval`.",
        "`ax.plot(x, heights, **ol.TRAINING)` sets a curve's colour and label, and "
        "`ax.set_yscale` changes the axis.",
    ],
)
def plot_errors(answer: Answer, rng: Generator) -> Credit:
    canvas = answer.beside(_Canvas)
    _try_plot(answer, canvas, [1, 2, int(rng.integers(4, 6)), 7], 2, rng)
    _try_plot(answer, canvas, [0, int(rng.integers(3, 5)), 6, 7, 8], 1, rng)
    return RIGHT


def _try_plot(
    answer: Answer, canvas: _Canvas, degrees: list[int], best: int, rng: Generator
) -> None:
    x, x_val = rng.permutation(np.linspace(-1, 1, 12)), rng.uniform(-1, 1, 7)
    train = np.array([x, np.sin(3 * x) + rng.normal(0, 0.4, 12)])

    def fits(points: np.ndarray) -> list[np.ndarray]:
        return [np.polyfit(points[0], points[1], degree) for degree in degrees]

    def misses(fitted: list[np.ndarray], points: np.ndarray) -> list[np.ndarray]:
        return [np.polyval(fit, points[0]) - points[1] for fit in fitted]

    def curves(*fitted: list[np.ndarray]) -> tuple[list[float], ...]:
        pairs = zip(fitted, (train, val), strict=True)
        return tuple(list(map(mean_square, misses(*pair))) for pair in pairs)

    # The validation points hug one of the fits, so that neither end wins.
    own = fits(train)
    val = np.array([x_val, np.polyval(own[best], x_val) + rng.normal(0, 0.001, 7)])
    data = ol.Split((train[0], train[1]), (val[0], val[1]))
    call = answer(data, degrees, canvas.ax, inside=canvas)
    call.number()
    drawn = canvas.drawn()
    points = [_curve(call, drawn, word).T for word in ("train", "val")]
    for at, _ in points:
        call.require(at.tolist() == degrees, NOT_AGAINST_DEGREE, f"x is {shown(at)}")
    heights, right = tuple(height for _, height in points), curves(own, own)
    if not matches(heights, right, 1e-4):
        on_val, on_all = fits(val), fits(np.hstack([train, val]))
        slips = [scoring_mistakes_of_each(misses(own, part)) for part in (train, val)]
        mistakes = {
            CURVES_SWAPPED: right[::-1],
            SAME_CURVE: AnyOf(*((curve, curve) for curve in right)),
            FITTED_TO_VALIDATION: AnyOf(
                curves(own, on_val), curves(on_val, on_val), curves(on_all, on_all)
            ),
            LINEAR_AXIS: AnyOf(np.log(right), np.log10(right)),
            **{slip: (slips[0][slip], slips[1][slip]) for slip in slips[0]},
        }
        note = f"Your curves are {shown(heights)},\nnot {shown(right)}."
        call.about(heights).expect(right, mistakes, tolerance=1e-4, note=note)
    call.require(canvas.ax.get_yscale() == "log", LINEAR_AXIS)
    best = int(np.argmin(right[1]))
    choices = {
        POSITION: AnyOf(best, best + 1),
        BY_TRAINING_ERROR: degrees[-1],
        HIGHEST_ERROR: degrees[np.argmax(right[1])],
        ERROR_RETURNED: right[1][best],
    }
    call.expect(degrees[best], choices)


def _curve(call: Call, drawn: list[tuple[str, np.ndarray]], word: str) -> np.ndarray:
    """The points of the line or scatter whose label has this word."""
    call.require(drawn, NOT_ON_AX)
    labels = [label for label, _ in drawn]
    named = [points for label, points in drawn if word in label.lower()]
    call.require(named, UNLABELLED, f"The labels are {shown(labels)}.")
    # A marker for the best degree may share the word, and has fewer points.
    return np.asarray(max(named, key=len))


BEST_NOT_LAST = Mistake(
    "best degree returned",
    "That degree has the lowest validation error. The task asks how much higher you "
    "can go before the error doubles.",
)
LOWEST_SAFE = Mistake(
    "lowest safe degree returned",
    "That degree is safe, but so are higher ones. It marks where underfitting ends.",
)
FIRST_UNSAFE = Mistake(
    "stopped at the first unsafe degree",
    "Validation error can pass the limit and come back under it. Look at every degree.",
)
UNSAFE = Mistake(
    "an unsafe degree returned",
    "That degree's error is past the limit, and the task asks for one within it. If "
    "you return a position in a list, make sure that the list starts at degree 0.",
)
ROOT_ERRORS = Mistake(
    "limit too generous",
    "You allow up to four times the lowest mean squared error, as you would by "
    "comparing square roots. The limit is twice the lowest.",
)
TOP_DEGREE = Mistake(
    "highest degree taken for safe",
    "You return the highest degree even when its validation error is far past the "
    "limit. Print your errors and your limit. If the errors only ever fall, check "
    "which points you fit to and which you score.",
)
ENDS_MISSED = Mistake(
    "a degree at the end not tried",
    "Try every degree from 0 to the highest allowed, both included. Through n points, "
    "the highest allowed has n coefficients.",
)
UNDERDETERMINED = Mistake(
    "more coefficients than points",
    "The training points cannot settle a fit of that degree. A polynomial has one "
    "more coefficient than its degree.",
)


def _with_val_errors(errors: list[float], rng: Generator) -> ol.Split:
    """Points on which degrees 0, 1, 2... have validation errors in this proportion."""
    x = np.linspace(-1, 1, len(errors) + 3)
    # Each degree adds one orthogonal column to the fit. If the validation points
    # share that column their error falls, and if they lack it their error rises.
    columns = np.linalg.qr(np.vander(x, increasing=True))[0].T
    steps = np.diff(errors)
    parts = np.sqrt(np.abs(steps))[:, None] * columns[1 : len(errors)]
    y_val = parts[steps < 0].sum(axis=0)
    y_train = y_val + parts[steps > 0].sum(axis=0)
    y_val += np.sqrt(errors[0] + steps[steps < 0].sum()) * columns[-1]
    order = rng.permutation(len(x))
    return ol.Split((x, y_train), (x[order], y_val[order]))


@exercise(
    "highest_safe_degree(data, max_degree)",
    points=2,
    hints=[
        "Work out first which degrees you may try. With 12 points, which is the last?",
        "You cannot tell whether a degree is safe until you know the lowest error. "
        "Make a list of all the validation errors, then go through it.",
    ],
)
def highest_safe_degree(answer: Answer, rng: Generator) -> Credit:
    def probe(errors: list[float], right: int) -> None:
        """`errors` are those of every degree that is to be tried."""
        data, top = _with_val_errors(errors, rng), len(errors) - 1
        ratios = np.divide(errors, min(errors))
        best, is_safe = ratios.argmin(), ratios < 2
        first_unsafe = best + np.argmin([*is_safe[best:], False])

        def highest(first: int, last: int, limit: float = 2) -> int:
            tried = ratios[first : last + 1]
            return first + np.flatnonzero(tried < limit * tried.min())[-1]

        mistakes = {
            ENDS_MISSED: AnyOf(highest(0, top - 1), highest(1, top)),
            LOWEST_SAFE: is_safe.argmax(),
            BEST_NOT_LAST: best,
            FIRST_UNSAFE: first_unsafe - 1,
            ROOT_ERRORS: highest(0, top, limit=4),
            TOP_DEGREE: top,
        }
        call = answer(data, top)
        unsafe = call.number() in np.flatnonzero(~is_safe)
        mean_squares = np.divide(errors, len(data.val[0]))
        note = (
            f"expected {right}, since the validation errors are {shown(mean_squares)}"
        )
        fact = UNSAFE if unsafe else common.WRONG_VALUE
        call.expect(right, mistakes, otherwise=fact, note=note)

    probe([10, 5, 1.6, 1, 1.05, 2.3, 1.9, 3.5, 9], 6)
    later = [*range(9 + int(rng.integers(1, 3)), 8, -1)]
    probe([20, *later, 1.8, 1, 1.7, 2.1, 1.2, 3, 5], len(later) + 5)
    probe([5, 1, 1.5], 2)
    probe([9, 4, 1, 1.3], 3)
    probe([1, 3, 9], 0)
    probe([1.5, 4, 3.5, 20], 0)

    # Here every curve through all the training points looks safe.
    for count in 4, int(rng.integers(5, 8)):
        x, y = np.linspace(-1, 1, count), rng.normal(size=count)
        call = answer(ol.Split((x, y), (np.tile(x, 2), np.tile(y, 2) + 0.01)), 9)
        note = f"expected {count - 1}, since there are {count} training points"
        call.require(call.number() < count, UNDERDETERMINED, note)
        call.expect(
            count - 1, {ENDS_MISSED.by("points"): Varying(*range(count - 1))}, note=note
        )
    return RIGHT


@exercise(
    "train_defended(model, data, epochs, weight_decay, patience)",
    points=4,
    hints=[
        "Start with `patience=None`. An epoch has two halves: update in training mode, "
        "then measure both losses in eval mode.",
        "Weight decay is an argument of `torch.optim.Adam`. Dropout is already in the "
        "model, and needs only `model.train()` and `model.eval()` in the right places.",
        "At each new best, note the epoch and keep `deepcopy(model.state_dict())`. "
        "Load it after the loop, so that it happens however the loop ends.",
    ],
    ready_made=["overfit_lib.fit", "overfit_lib.sweep"],
)
def train_defended(answer: Answer, rng: Generator) -> Credit:
    answer.beside(load_optimisers)
    seed, decay = int(rng.integers(10**6)), round(rng.uniform(2, 4), 2)
    data = scripted_data(seed)
    for epochs, patience in (3, None), (10, 2), (5, 3), (8, 1):
        watched = answer.beside(ScriptedModel, seed)
        errors = {} if patience else NO_PATIENCE_ERRORS
        call = answer(watched.model, data, epochs, decay, patience, if_raises=errors)
        judge_training(call, watched, seed)
    return RIGHT


EPOCH_NUMBER = Mistake(
    "last epoch's number taken for the count",
    "Epochs are counted from 0, so a run that stops at epoch 4 has trained for five.",
)
WAIT_NOT_COUNTED = Mistake(
    "the wait not counted",
    "You counted up to the best epoch. The epochs spent waiting after it were trained "
    "too, and they are what patience costs.",
)
PAST_THE_END = Mistake(
    "epochs counted past the end",
    "One run here is out of epochs before it is out of patience. It trains for only "
    "as many as its curve has.",
)
LOSS_AT_STOP = Mistake(
    "loss at the stop reported",
    "Early stopping goes back to its best epoch, so that is the loss it keeps.",
)
LOSS_NEVER_REACHED = Mistake(
    "a loss after the stop reported",
    "You took each curve's lowest loss. A run that has stopped never sees the rest.",
)
EPOCHS_ROUNDED = Mistake(
    "mean rounded",
    "Each run trains for a whole number of epochs, but their mean need not be whole.",
)
NOT_THE_MEAN = Mistake(
    "not the mean over the runs",
    "Each number is the mean over all the runs: not one run's, their sum or their "
    "median.",
)


@exercise(
    "patience_costs(curves, patience)",
    points=2,
    hints=[
        "Do one curve first. `ol.early_stopping(curve, patience)` has a `stop_epoch` "
        "and a `best_epoch`. Which gives the cost, and which the loss?",
        "Collect each run's two numbers in two lists, and take their means. Check the "
        "count on the task's example.",
    ],
)
def patience_costs(answer: Answer, rng: Generator) -> Credit:
    ends = np.array(
        [
            [0.9, 0.7, 0.8, 0.85, 0.5, 0.6, 0.65, 0.7],
            [0.8, 0.9, 0.6, 0.75, 0.7, 0.9, 0.95, 0.3],
            [0.95, 0.9, 0.8, 0.6, 0.5, 0.4, 0.2, 0.25],
            [0.9, 0.85, 0.75, 0.65, 0.55, 0.45, 0.4, 0.35],
        ]
    )
    stops_and_bests = {2: ([3, 4, 7, 7], [1, 2, 6, 7]), 3: ([7, 5, 7, 7], [4, 2, 6, 7])}

    def case(patience: int, lead: int, scale: float) -> Case:
        curves = scale * np.hstack([np.tile(np.arange(lead, 0, -1), (4, 1)), ends])
        stops, bests = lead + np.array(stops_and_bests[patience])
        runs = np.column_stack([stops + 1, curves[range(4), bests]])
        epochs, loss = runs.mean(axis=0)
        summaries = *runs, runs.sum(axis=0), np.median(runs, axis=0)
        mistakes = {
            PAIR_SWAPPED: (loss, epochs),
            EPOCH_NUMBER: (epochs - 1, loss),
            WAIT_NOT_COUNTED: AnyOf((bests.mean(), loss), (bests.mean() + 1, loss)),
            PAST_THE_END: (bests.mean() + patience + 1, loss),
            LOSS_AT_STOP: AnyOf(
                *((n, curves[range(4), stops].mean()) for n in (epochs, epochs - 1))
            ),
            LOSS_NEVER_REACHED: AnyOf(
                *((n, curves.min(axis=1).mean()) for n in (epochs, epochs - 1))
            ),
            EPOCHS_ROUNDED: (int(epochs), loss),
            NOT_THE_MEAN: AnyOf(*summaries),
        }
        return Case((curves, patience), (epochs, loss), mistakes)

    answer.expect([case(2, 0, 1), case(3, int(rng.integers(2, 9)), rng.uniform(2, 5))])
    return RIGHT
