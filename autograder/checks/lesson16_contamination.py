"""Checks for 16_language_models: finding the questions that leaked."""

import numpy as np
from numpy.random import Generator

from ..core.answer import Answer, Case
from ..core.mistakes import Mistake
from ..core.registry import RIGHT, Credit, exercise

NOTHING_REMOVED = Mistake(
    "contaminated questions kept",
    "That is the mean of all the scores, though one question is in a document word for "
    "word.",
)
COUNTED_AS_ZERO = Mistake(
    "contaminated questions counted as wrong",
    "We do not know how the model would have done on them unseen, so a 0 is as unfair "
    "as their score. Leave them out of the mean altogether.",
)
CONTAMINATED_SCORED = Mistake(
    "mean of the contaminated questions",
    "You kept the questions that overlap a document. Keep the others.",
)
PART_MISSED = Mistake(
    "partial quotation missed",
    "A question that shares just `n` words in a row with a document was kept. One "
    "shared run is enough, wherever in the two texts it begins.",
)
END_MISSED = Mistake(
    "overlap at the very start or end missed",
    "A run at one end of a text was not compared. A list of `k` words has `k - n + 1` "
    "runs, and the first begins at 0.",
)
CASE_MATTERS = Mistake(
    "capitals hid a quotation",
    "Put both the questions and the documents in one case before you compare them.",
)
PUNCTUATION_MATTERS = Mistake(
    "punctuation hid a quotation",
    "`split()` leaves commas stuck to words. Pick out the runs of letters and digits, "
    "in both the questions and the documents.",
)
WORDS_JOINED = Mistake(
    "words joined across punctuation",
    "A hyphen or a line break ends a word, as a space does. If you delete it, two "
    "words become one. Pick out the runs of letters and digits.",
)
SHORT_MISSED = Mistake(
    "short question always clean",
    "A question of fewer than `n` words has no run of `n`, so it passed although a "
    "document quotes all of it. Look for the whole question instead.",
)
TOO_LITTLE_SHARED = Mistake(
    "clean question thrown out",
    "It shares some words with a document, but not `n` whole words in a row and in the "
    "same order.",
)
DOCUMENTS_JOINED = Mistake(
    "run found across two documents",
    "The end of one document and the start of the next are not consecutive words. Look "
    "in each document separately.",
)
PART_OF_A_WORD = Mistake(
    "part of a word matched",
    'Searching one string for another finds "the cat" in "the cats". Compare whole '
    "words.",
)
DIGITS_DROPPED = Mistake(
    "numbers ignored",
    "Two sums that differ only in their numbers are different questions. Digits count "
    "as part of a word.",
)
WORDS = (
    "alice rabbit queen hatter mouse dodo duck garden door key table bottle cake pool "
    "watch glove fan hall lamp sister bank daisy book jar shelf map well tunnel roof"
)
# The slip, whether the question is contaminated, the question, and the documents.
Trap = tuple[Mistake, bool, str, list[str]]


def _traps(run: list[str], a: str, b: str, c: str, d: str) -> list[Trap]:
    """Questions that share, or nearly share, the `n` words of `run` with a document."""
    whole, most, last = " ".join(run), " ".join(run[:-1]), run[-1]
    return [
        (PART_MISSED, True, f"{a} {whole} {b}", [f"{c} {whole} {d}"]),
        (END_MISSED, True, f"{a} {whole}", [f"{c} {whole}"]),
        (END_MISSED, True, f"{whole} {a}", [f"{whole} {c}"]),
        # Several traps below differ from this one in just one way.
        (PART_MISSED, True, whole, [f"{c} {whole} {d}"]),
        (CASE_MATTERS, True, whole.title(), [f"{c} {whole.upper()} {d}"]),
        (PUNCTUATION_MATTERS, True, f"{most}: {last}?", [f"{c} ({', '.join(run)})."]),
        (WORDS_JOINED, True, whole, [f"{c} {most}-{last}\n{d}"]),
        (SHORT_MISSED, True, most, [f"{c} {most} {d}"]),
        (TOO_LITTLE_SHARED, False, f"{most} {a} {b}", [f"{most} {c} {d}"]),
        (TOO_LITTLE_SHARED, False, f"{a} {b} {most}", [f"{c} {d} {most}"]),
        (TOO_LITTLE_SHARED, False, f"{a} {most} {b}", [f"{c} {most} {d}"]),
        (TOO_LITTLE_SHARED, False, whole, [" ".join(reversed(run))]),
        (TOO_LITTLE_SHARED, False, f"{a} {last}", [f"{a} {whole}"]),
        (DOCUMENTS_JOINED, False, whole, [f"{c} {most}", f"{last} {d}"]),
        (PART_OF_A_WORD, False, whole, [f"{c} {whole}s"]),
        (PART_OF_A_WORD, False, whole, [f"un{whole} {d}"]),
        (DIGITS_DROPPED, False, f"{last} 10 {a}", [f"{last} 19 {a}"]),
    ]


@exercise(
    "clean_score(questions, scores, documents, n)",
    points=3,
    hints=[
        "Write a helper that turns any text into a list of lower-case words, and use "
        'it on both sides. `re.findall(r"[a-z0-9]+", ...)` drops the punctuation.',
        "Write another that gives the set of all runs of some length in a list of "
        "words, as tuples. A question is clean if its set shares nothing with any "
        "document's.",
        "For a short question, the length to look for is its own, so use "
        "`min(n, len(words))` for both sets.",
    ],
)
def clean_score(answer: Answer, rng: Generator) -> Credit:
    plain, trapped = [], []
    for n in (3, int(rng.integers(4, 7))):
        words = iter(rng.permutation(WORDS.split()).tolist())
        run, copied, fresh = (
            [next(words) for _ in range(length)] for length in (n, n + 2, n + 1)
        )
        quoted, unseen = " ".join(copied), " ".join(fresh)
        # The mean of the first two is never 0.5, the share of clean questions.
        high, low, middle = rng.integers([85, 16, 50], [100, 30, 70]) / 100

        mistakes = {
            NOTHING_REMOVED: (high + low) / 2,
            COUNTED_AS_ZERO: low / 2,
            CONTAMINATED_SCORED: high,
        }
        arguments = [quoted, unseen], np.array([high, low]), [quoted], n
        plain.append(Case(arguments, low, mistakes))

        cases, kept = [], (low + middle) / 2
        traps = _traps(run, *list(words)[:4])
        for way, (slip, leaked, question, documents) in enumerate(traps):
            questions, scores = (
                [unseen, question, quoted],
                np.array([low, middle, high]),
            )
            right, wrong = (low, kept) if leaked else (kept, low)
            arguments = questions, scores, [quoted, *documents], n
            cases.append(Case(arguments, right, {slip.by(way): wrong}))
        trapped.append(cases)

    # One trap at a time, so that an answer with two faults is told of the first.
    for pair in (plain, *zip(*trapped, strict=True)):
        answer.expect(pair)
    return RIGHT
