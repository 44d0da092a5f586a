"""What a checker works with: the learner's function, and the calls made to it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

import numpy as np

from . import mistakes as common
from .harness import AnyHarness
from .inspection import error_line
from .mistakes import Mistake, Wrong, is_unwritten
from .tally import Tally, Trial
from .values import as_numbers, as_parts, copy_of, form_of, matches, same_form, shown

# Loose enough for an answer that works in float32.
TOLERANCE = 1e-5


@dataclass(frozen=True)
class Call:
    """One call of the learner's function. Most methods end the check on a fault."""

    name: str
    arguments: dict[str, Any]
    copies: tuple[Any, ...]
    value: Any = None
    printed: str = ""
    # For a driver, whose `kept.value` is the result itself and not a copy.
    kept: Any = None
    tally: Tally = field(default_factory=Tally)
    # Set on the calls that `parts` and `about` make, which hold some other value.
    whole: "Call | None" = None

    def written(self) -> str:
        """The call as the learner could type it."""
        given = [f"{name}={shown(value)}" for name, value in self.arguments.items()]
        if sum(map(len, given)) < 60:
            return f"{self.name}({', '.join(given)})"
        return "\n".join([f"{self.name}(", *(f"    {item}," for item in given), ")"])

    def fail(self, mistake: Mistake, note: str = "") -> NoReturn:
        """Name a mistake, showing this call, what came back, and a plain-text note."""
        raise Wrong(mistake, self._evidence(note))

    def require(self, holds: object, mistake: Mistake, note: str = "") -> None:
        """Name the mistake unless `holds` is true. It may only say what was seen.

        After a wrong result it does nothing, so that the check can find the cause.
        """
        if not (holds or self.tally.unexplained):
            self.fail(mistake, note)

    def wrong_form(self, wanted: str) -> NoReturn:
        """Say what kind of thing came back, and what kind the task asks for."""
        self.fail(common.WRONG_SHAPE, self._form_note(wanted))

    def _form_note(self, wanted: str) -> str:
        subject = "One part" if self.whole else "That"
        return f"{subject} is {form_of(self.value)}; the task asks for {wanted}."

    def _evidence(self, note: str) -> str:
        returned = f"returned {shown((self.whole or self).value)}"
        printed = self.printed and f"\nIt printed:\n{self.printed.rstrip()}"
        return "\n".join(filter(None, [self.written(), returned, note, printed]))

    def number(self) -> float:
        """The result, which has to be a single number."""
        return float(self.array(()))

    def array(self, shape: tuple[int | None, ...]) -> np.ndarray:
        """The result as an array of this shape, in which None stands for any length."""
        numbers = as_numbers(self.value)
        if (
            numbers is None
            or numbers.ndim != len(shape)
            or any(
                a not in (None, b) for a, b in zip(shape, numbers.shape, strict=True)
            )
        ):
            wanted = f"an array of shape {shape}".replace("None", "any")
            self.wrong_form(wanted if shape else "a single number")
        return numbers

    def parts(self, count: int, wanted: str) -> list["Call"]:
        """The `count` items of the result. `wanted` describes them if it has not."""
        parts = as_parts(self.value, count)
        if parts is None:
            self.wrong_form(wanted)
        return list(map(self.about, parts))

    def about(self, value: Any) -> "Call":
        """This call, with something that was measured in place of its result."""
        return replace(self, value=value, whole=self.whole or self)

    def keeps_inputs(self) -> None:
        """Fail if the function changed an array, list or Split that it was given."""
        for (name, before), now in zip(
            self.arguments.items(), self.copies, strict=True
        ):
            if now is not before and not matches(now, before, 0):
                self.require(False, common.CHANGED_INPUT, f"{name} is now {shown(now)}")

    def expect(
        self,
        expected: Any,
        mistakes: Mapping[Mistake, Any] | None = None,
        tolerance: float = TOLERANCE,
        otherwise: Mistake = common.WRONG_VALUE,
        note: str | None = None,
    ) -> None:
        """Compare the result with the right one, and with what each mistake gives.

        The check goes on after a wrong result, since one input seldom tells two
        mistakes apart. If `Tally` finds that no mistake explains the results, it says
        `otherwise`, which may describe this one and must not guess at a cause.
        """
        tally, is_right = self.tally, matches(self.value, expected, tolerance)
        tally.trials.append(Trial(self.value, mistakes or {}, tolerance, is_right))
        if is_right or tally.unexplained:
            return
        if note is None:
            part = f" in place of {shown(self.value)}" if self.whole else ""
            note = f"expected {shown(expected)}{part}"
        tally.evidence = self._evidence(note)
        if not same_form(self.value, expected):
            otherwise, note = common.WRONG_SHAPE, self._form_note(form_of(expected))
        tally.unexplained = Wrong(otherwise, self._evidence(note))

    def weigh(
        self,
        holds: object,
        fitting: Mapping[Mistake, object],
        otherwise: Mistake = common.WRONG_VALUE,
        note: str = "",
    ) -> None:
        """`expect` for a property. `fitting` says which mistakes fit what was seen."""
        mistakes = {mistake: bool(fits) for mistake, fits in fitting.items()}
        self.about(True).expect(bool(holds), mistakes, 0, otherwise, note)


@dataclass(frozen=True)
class Case:
    """Arguments, their right result, and the result that each known mistake gives."""

    arguments: tuple[Any, ...]
    expected: Any
    mistakes: Mapping[Mistake, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Answer:
    """The learner's function. Calling it gives a `Call`."""

    harness: AnyHarness
    name: str
    parameters: tuple[str, ...]
    ready_made: frozenset[str]
    # The checker's own generator, which an answer is never given.
    rng: np.random.Generator
    tally: Tally = field(default_factory=Tally)

    def __call__(
        self,
        *arguments: Any,
        if_raises: Mapping[str, Mistake] | None = None,
        inside: Any = None,
    ) -> Call:
        """Call it on copies. `if_raises` maps words in an error to their mistake.

        `inside` is a context manager, made by `beside`, to enter round the call.
        """
        arguments = tuple(a.spawn(1)[0] if a is self.rng else a for a in arguments)
        named = dict(zip(self.parameters, arguments, strict=True))
        call = Call(self.name, named, (), tally=self.tally)
        try:
            value, kept, copies, printed, ready_made = self.harness.call(
                copy_of(arguments), self.ready_made, inside
            )
        except (Exception, SystemExit) as error:
            if isinstance(error, Wrong) or is_unwritten(error):
                raise
            text = error_line(error)
            known = (m for words, m in (if_raises or {}).items() if words in text)
            mistake = next(known, common.RAISED)
            if not self.harness.accepts(len(arguments)):
                mistake = common.SIGNATURE_CHANGED
            printed = self.harness.last_printed()
            said = printed and f"\n\nIt printed:\n{printed}"
            report = self.harness.explain(error)
            raise Wrong(mistake, f"{call.written()}\n{report}{said}") from error
        if ready_made:
            package, _, name = ready_made[0].partition(".")
            evidence = f"Your function relies on {name} from {package}."
            raise Wrong(common.READY_MADE, evidence)
        call = replace(call, copies=copies, value=value, printed=printed, kept=kept)
        if value is None:
            call.fail(common.PRINTED if call.printed else common.RETURNED_NONE)
        return call

    def expect(self, cases: Iterable[Case], tolerance: float = TOLERANCE) -> None:
        """Try every case. Put the smallest first: the first to fail is shown."""
        for case in cases:
            self(*case.arguments).expect(case.expected, case.mistakes, tolerance)

    def beside(self, driver: Callable[..., Any], *arguments: Any) -> Any:
        """Run a driver, a top-level function or class, in the answer's own process.

        That is the place to build a model or an Axes for the answer, and to measure
        one afterwards. Data comes back as a copy. Anything else stays there, and the
        checker may pass it on, call it and read its attributes. A driver returns what
        it sees, and leaves the judging to the checker.
        """
        return self.harness.run(driver.__module__, driver.__name__, arguments)
