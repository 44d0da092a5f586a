"""Runs a submission's steps. If one costs the kernel, it starts again without that."""

import base64
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from ...core.mistakes import RAISED, TOO_SLOW
from ...core.result import CheckResult
from ..notebook.cells import Unreadable, plain
from ..notebook.dependencies import may_shape
from ..notebook.masters import Master, MasterCell
from ..notebook.planning import Step
from ..notebook.rebuilding import Piece
from ..sandbox.kernel import Cause, Kernel, KernelLost
from ..sandbox.launchers import Launcher
from ..sandbox.limits import LONGEST_TEXT, MOST_FIGURES
from ..sandbox.link import Closed, Failure
from .scoring import UNDEFINED, Part, Test, score

# A whole submission's time, in multiples of one step's. Past the first, only
# definitions and tests run; past the second, it is given up.
HURRY_AFTER, GIVE_UP_AFTER = 20, 30
# Which of a test's parts to run, at each time through the steps.
Round = tuple[Literal["public", "secret", "released"], ...]


class Obstacle(NamedTuple):
    """Something that stopped a step here, and may not have on the student's machine."""

    cause: Cause
    # Completes "The code ...".
    text: str
    step: Step


@dataclass(frozen=True)
class Finding:
    """A test's result, and how far it can be trusted and shown."""

    result: CheckResult
    step: Step
    # Its text comes from a kernel that had seen no hidden test.
    is_shareable: bool = True
    concern: str = ""
    obstacle: Obstacle | None = None


@dataclass
class Output:
    """What a cell other than a test left behind."""

    printed: str = ""
    error: Failure | None = None
    figures: list[str] = field(default_factory=list)
    # As in Jupyter, an error ends a cell. One that may be the machine's does not.
    has_stopped: bool = False
    is_hindered: bool = False


@dataclass
class Execution:
    """One submission. What a step has cost is remembered from one run to the next."""

    master: Master
    tests: Mapping[MasterCell, Test]
    files: Mapping[str, bytes]
    launcher: Launcher
    outputs: dict[Piece, Output] = field(default_factory=lambda: defaultdict(Output))
    losses: dict[Step, Obstacle] = field(default_factory=dict)
    # Steps that get longer than the others.
    seconds_for: dict[Step, float] = field(default_factory=dict)
    # The teacher's own answers are trusted to say what is worth importing early.
    is_rehearsal: bool = False
    _spent: float = 0

    def run(
        self, steps: list[Step], cells: Collection[MasterCell], *rounds: Round
    ) -> dict[MasterCell, Finding]:
        """Judge the tests in `cells`, going through the steps once for each round."""
        self._steps, self._cells = steps, cells
        for step in steps:
            if step.statement is None and step.piece.origin in cells:
                self.losses.pop(step, None)
        self._findings: dict[Step, Finding] = {}
        self._judged: set[tuple[Step, str]] = set()
        while not self._in_new_kernel(rounds):
            pass
        best: dict[MasterCell, Finding] = {}
        for step, finding in self._findings.items():
            cell = self._test_at(step).cell
            best[cell] = max(best.get(cell, finding), finding, key=_rank)
        return best

    def _in_new_kernel(self, rounds: tuple[Round, ...]) -> bool:
        self._has_secrets, self._hindered = False, dict[Step, Obstacle]()
        uses_torch = any("torch" in step.piece.source for step in self._steps)
        with self.launcher.kernel(self.files, ["torch"] * uses_torch) as kernel:
            try:
                for stages in rounds:
                    self.outputs.clear()
                    for step in self._steps:
                        self._take(step, stages, kernel)
            except KernelLost:
                return False
            finally:
                self._spent += kernel.spent
            if self.is_rehearsal:
                # Only speed depends on the reply.
                with suppress(Closed):
                    self.launcher.warm(kernel.call("modules"))
        return True

    def _take(self, step: Step, stages: Round, kernel: Kernel) -> None:
        limit = self.launcher.limits.seconds
        spent = (self._spent + kernel.spent) / limit
        if spent > GIVE_UP_AFTER:
            seconds = GIVE_UP_AFTER * limit
            raise Unreadable(f"was still running after {seconds:g} seconds in all")
        if step.statement is None:
            for stage in stages:
                self._test(step, stage, kernel)
            return
        if spent > HURRY_AFTER and not step.statement.is_definition:
            text = "was passed over, because the notebook took so long"
            self.losses.setdefault(step, Obstacle("time", text, step))
        output = self.outputs[step.piece]
        if loss := self.losses.get(step):
            self._hindered[step], output.is_hindered = loss, True
            output.error = output.error or Failure("", "", f"This cell {loss.text}.")
        # After an error, the lesson's own lines are still needed.
        elif not (output.has_stopped and (step.is_learners or step.piece.is_answer)):
            try:
                with kernel.step(self.seconds_for.get(step, limit)):
                    self._statement(step, output, kernel)
            except KernelLost as lost:
                self.losses[step] = Obstacle(lost.cause, str(lost), step)
                raise

    def _statement(self, step: Step, output: Output, kernel: Kernel) -> None:
        code = step.piece.code
        by_hand = step.piece.origin is not None and step.piece.origin.has_points
        is_last = step.index == len(code.statements) - 1
        printed, failed = kernel.call("statement", code.python, step.index, by_hand)
        output.printed = plain(output.printed + printed)[:LONGEST_TEXT]
        if failed:
            failure = kernel.noted(failed)
            output.error = output.error or failure
            if failure.is_machines:
                self._hindered[step] = _machines_error(kernel, step)
                output.is_hindered = True
            output.has_stopped |= not output.is_hindered
        if by_hand and (failed or is_last):
            pictures = kernel.call("figures")[:MOST_FIGURES]
            output.figures = [base64.b64encode(png).decode() for png in pictures]

    def _test(self, step: Step, stage: str, kernel: Kernel) -> None:
        test = self._test_at(step)
        parts: list[Part] = getattr(test, stage)
        is_due = test.cell in self._cells and (step, stage) not in self._judged
        is_due &= not self._is_settled(step)
        # A teacher's test may set up the next one, so it always runs.
        if not parts or step in self.losses or (test.is_checks_only and not is_due):
            return
        is_safe = stage == "secret" and test.is_checks_only
        self._has_secrets |= stage == "secret"
        limit = self.launcher.limits.seconds
        try:
            with kernel.step(limit):
                result, concern = score(test, parts, kernel, limit)
        except KernelLost as lost:
            self.losses[step] = loss = Obstacle(lost.cause, str(lost), step)
            name = TOO_SLOW.name if lost.cause == "time" else "stopped Python"
            if is_due:
                result = test.result(0, name, f"Your code {lost}.")
                self._findings[step] = Finding(result, step, obstacle=loss)
            raise
        if is_due:
            self._judged.add((step, stage))
            self._findings[step] = Finding(
                result if is_safe else self._with_cell_error(result, test),
                step,
                is_shareable=is_safe or not self._has_secrets,
                concern=concern,
                obstacle=None
                if result.passed
                else self._obstacle(step, result, kernel),
            )

    def _is_settled(self, step: Step) -> bool:
        """Whether it has failed already, or is the retry of a test that has passed."""
        test = self._test_at(step)
        if (own := self._findings.get(step)) and own.result.earns_nothing:
            return True
        return any(
            other is not step
            and other.piece is step.piece
            and finding.result.passed
            and (not test.secret or (other, "secret") in self._judged)
            for other, finding in self._findings.items()
        )

    def _obstacle(
        self, step: Step, result: CheckResult, kernel: Kernel
    ) -> Obstacle | None:
        """What may have cost a test its points, other than the answer itself."""
        if kernel.machines_error:
            return _machines_error(kernel, step)
        shaping = may_shape(step, self._steps) if self._hindered else set()
        has_raised = result.mistake in (RAISED.name, UNDEFINED.name)
        for other, obstacle in self._hindered.items():
            is_opaque = other.statement and other.statement.is_opaque
            if other in shaping or (has_raised and is_opaque):
                return obstacle
        return None

    def _with_cell_error(self, result: CheckResult, test: Test) -> CheckResult:
        """If an answer's cell never finished, that says more than its test does."""
        if result.mistake != UNDEFINED.name:
            return result
        answers = self.master.answers_to(test.cell)
        for piece, output in self.outputs.items():
            if output.error and piece.origin in answers:
                if output.error.name == "NotImplementedError":
                    return replace(test.result(0), outcome="not attempted")
                advice = "Your cell stopped early."
                return replace(result, advice=advice, evidence=output.error.report)
        return result

    def _test_at(self, step: Step) -> Test:
        assert step.piece.origin
        return self.tests[step.piece.origin]


def _machines_error(kernel: Kernel, step: Step) -> Obstacle:
    text = f"met an error that may be the grading machine's ({kernel.machines_error})"
    return Obstacle("machine", text, step)


def _rank(finding: Finding) -> tuple[float, bool, bool]:
    result = finding.result
    is_answer = result.outcome != "not attempted" and result.mistake != UNDEFINED.name
    return result.score, result.passed, is_answer
