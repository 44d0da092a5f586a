"""What a mistake is, and the ones that any exercise can have."""

from collections.abc import Hashable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Mistake:
    """A short name, which the class report counts, and advice in Markdown.

    Both are fixed text, so neither can give away a hidden input.
    """

    name: str
    advice: str
    way: Hashable = None

    def by(self, way: Hashable) -> "Mistake":
        """One way to make this mistake, which has to fit the evidence by itself."""
        return replace(self, way=way)


class Wrong(Exception):
    """Ends a check. The evidence is plain text: an input, and what came back."""

    def __init__(self, mistake: Mistake, evidence: str = "") -> None:
        self.mistake = mistake
        self.evidence = evidence


def is_unwritten(error: BaseException) -> bool:
    """Whether this is a blank answer's error. PyTorch raises its own, with a text."""
    return isinstance(error, NotImplementedError) and not str(error)


NOT_A_FUNCTION = Mistake(
    "not a function",
    "Give `check` the function itself, with no brackets after its name. If you have "
    "used that name for something else since, run the cell that defines it again.",
)
SIGNATURE_CHANGED = Mistake(
    "parameters changed",
    "The check passes the arguments that the task lists, in that order. "
    "Put the `def` line back as it was.",
)
PRINTED = Mistake(
    "printed instead of returned",
    "Your function printed something and returned `None`. `print` shows a value to "
    "you; `return` hands it to the code that called the function.",
)
RETURNED_NONE = Mistake(
    "nothing returned",
    "Your function returned `None`. Every path through it has to end in a `return` "
    "with the result.",
)
IGNORES_INPUTS = Mistake(
    "inputs ignored",
    "Your function never reads its arguments, so it cannot be right for more than one "
    "input. Work the result out from the arguments, not from fixed numbers or from "
    "the notebook's variables.",
)
WRONG_SHAPE = Mistake(
    "wrong type or shape",
    "What came back does not have the type or shape that the task asks for. "
    "Read its **Returns** line again.",
)
WRONG_VALUE = Mistake(
    "wrong result",
    "The result is not right, and it matches no mistake that this check knows. Call "
    "your function on a small input that you can work out by hand, print each step, "
    "and compare the steps with the task.",
)
CHANGED_INPUT = Mistake(
    "input changed in place",
    "Your function changed an argument, so its caller's data is no longer what it "
    "was. Build a new array instead of assigning into the one you were given.",
)
RAISED = Mistake("raised an error", "Your code stopped with an error.")
UNUSABLE = Mistake(
    "result could not be used",
    "Your function returned something, but using it as the task describes led to an "
    "error. Read the task's **Returns** line again.",
)
READY_MADE = Mistake(
    "ready-made version called",
    "That is the right tool at work. Here the point is to write it yourself.",
)
TOO_SLOW = Mistake(
    "did not finish",
    "The check ran out of time. Either a loop never ends, or the function does far "
    "more work than the task needs.",
)
TOO_SLOW_TO_TRAIN = Mistake(
    TOO_SLOW.name,
    "The check ran out of time. It calls your function several times, so a search "
    "inside it is repeated. Search once, in a cell of its own, and write the settings "
    "that won into your function.",
)
FAULTY_HELPER = Mistake(
    "a function that it calls is not right yet",
    "This function calls another of your answers, which does not pass its own check. "
    "The fault may be there and not here. Finish that one first, run its cell, and "
    "then run this check again.",
)
CELL_FAILED = Mistake(
    "its cell did not run",
    "The last time that you ran this function's cell, Python stopped with an error, so "
    "it still has an older version. Mend the error and run that cell again.",
)
FAILS_UNSEEN = Mistake(
    "right only on the visible inputs",
    "Your function has to work for any input that the task describes.",
)
