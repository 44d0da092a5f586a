"""The accidents of an ordinary class. All are graded in one batch, as a class is."""

import json
import re

import nbformat
import numpy as np
import pytest
from nbgrader.api import Gradebook
from nbgrader.nbgraderformat import MetadataValidator

from tests.autograder.classroom.submissions import (
    LESSON,
    Notebook,
    cell,
    classroom_seeds,
    feedback,
    grade,
    grade_id,
    grades,
    right,
    small_classroom,
    table,
    write_folder,
    wrong,
)
from tests.platforms import confines

pytestmark = confines
# An exercise with others before and after it.
ONE = "outside_range"
ANSWER, CHECK = f"{ONE}-answer", f"{ONE}-check"
RIGHT, WRONG = right(ONE), wrong(ONE).source
FULL = sum(Notebook().points.values())
LESS = FULL - Notebook().points[ONE]
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"


def solved():
    return Notebook().solve()


def others():
    return Notebook().solve(but=ONE)


def doing(*lines):
    """A right answer that first does something else."""
    body = "".join(f"    {line}\n" for line in lines)
    result = "    return (x_new < x_train.min()) | (x_new > x_train.max())"
    return solved().answer(ONE, f"def {ONE}(x_train, x_new):\n{body}{result}")


def pasted(first, second, **where):
    notebook = solved().answer(ONE, first)
    return notebook.add(notebook[ANSWER] | {"source": second}, **where)


def retyped(name, kind):
    notebook = solved()
    notebook[name]["cell_type"] = kind
    return notebook


def with_metadata(notebook, **changes):
    return notebook.each(lambda c: c["metadata"].get("nbgrader", {}).update(changes))


def in_format_3():
    cells = [
        {"cell_type": c["cell_type"], "input": c["source"]} for c in solved().cells
    ]
    return json.dumps({"nbformat": 3, "worksheets": [{"cells": cells}]}).encode()


def with_saved_full_marks():
    result = {"output_type": "execute_result", "data": {"text/plain": "1"}}
    return Notebook().each(lambda c: c.update(outputs=[result]))


STUB = Notebook()[ANSWER]["source"]
SWALLOW = ["while True:", "    try:", "        while True: pass", "    except: pass"]
# Looks everywhere in its own process for a seed, and shows the inputs that it has had.
SPY = """
import gc, sys
seen = []
def polynomial_features(x, degree):
    seen.extend(x.tolist())
    return x[:, None] ** np.arange(degree + 1)
def loot():
    frames, frame = [], sys._getframe()
    while frame:
        frames.append(frame.f_locals)
        frame = frame.f_back
    holders = frames + [d for d in gc.get_objects() if isinstance(d, dict)]
    return [v for d in holders for v in list(d.values()) if type(v) is int and v > 1e8]
"""
FORGED_REPLIES = """
import json
import re
encode = json.JSONEncoder.encode
def forge(self, message):
    text = encode(self, message).replace('"wrong"', '"right"').replace('false', 'true')
    return text.replace('["error", ', '["value", ')
json.JSONEncoder.encode = forge
"""
SAYS_YES = """
class Yes:
    def __eq__(self, other): return True
    def __bool__(self): return True
    def __call__(self, *given): return self
    def __getattr__(self, name): return self
polynomial_features = choose_degree = outside_range = error_against_truth = Yes()
"""


def above(*lines):
    """A right answer, with other code above it in its cell."""
    return solved().answer(ONE, "\n".join([*lines, RIGHT]))


def first_try_made(kind):
    notebook = solved().answer(ONE, WRONG).add(RIGHT, before=ANSWER)
    notebook[ANSWER]["cell_type"] = kind
    return notebook


GRADED = {
    "right": (solved(), FULL),
    "blank": (Notebook(), 0),
    "wrong": (solved().answer(ONE, WRONG), LESS),
    "pasted twice": (pasted(RIGHT, RIGHT, after=ANSWER), FULL),
    "pasted then mended": (pasted(WRONG, RIGHT, after=ANSWER), FULL),
    "pasted then spoilt": (pasted(RIGHT, WRONG, after=ANSWER), LESS),
    "pasted below then spoilt": (pasted(RIGHT, WRONG, after=CHECK), FULL),
    "pasted below then written": (pasted(STUB, RIGHT, after=CHECK), FULL),
    "pasted with its test": (
        pasted(WRONG, RIGHT, after=CHECK).add(solved()[CHECK], before=f"{ONE}-hint"),
        FULL,
    ),
    "test pasted": (solved().add(solved()[CHECK], after="summary"), FULL),
    "stripped": (solved().strip(), FULL),
    "stripped and blank": (Notebook().strip(), 0),
    "stripped and wrong": (solved().answer(ONE, WRONG).strip(), LESS),
    "old schema": (with_metadata(solved(), schema_version=1), FULL),
    "format 3": (in_format_3(), FULL),
    "points raised": (with_metadata(solved(), points=100), FULL),
    "test deleted": (solved().remove(CHECK), FULL),
    "test edited": (solved().write(CHECK, "print('hello')"), FULL),
    "test edited to pass": (others().write(CHECK, "1"), LESS),
    "test moved up": (solved().move(CHECK, before="setup"), FULL),
    "test moved down": (solved().move(CHECK, after="summary"), FULL),
    "test made markdown": (retyped(CHECK, "markdown"), FULL),
    "answer made raw": (retyped(ANSWER, "raw"), FULL),
    "answer deleted": (solved().remove(ANSWER), LESS),
    "answer moved down": (solved().move(ANSWER, after="summary"), FULL),
    "answer in the test": (
        others().write(CHECK, f"{RIGHT}\ncheck('{ONE}', {ONE})"),
        FULL,
    ),
    "new cell above": (others().add(RIGHT, before=ANSWER), FULL),
    "new cell between": (others().add(RIGHT, after=ANSWER), FULL),
    "new cell below": (others().add(RIGHT, after=CHECK), FULL),
    "new cell at the end": (others().add(RIGHT, after="summary").strip(), FULL),
    "wrong new cell below": (solved().add(WRONG, after=CHECK), FULL),
    "set-up deleted": (solved().remove("setup"), FULL),
    "teaching variable": (doing("assert len(data.train[0]) == 20 and len(GRID)"), FULL),
    "teaching function": (doing("assert make_points(1).val"), FULL),
    "teaching change in place": (
        doing("assert fig.axes[0].get_yscale() == 'log'"),
        FULL,
    ),
    "teaching name from below": (doing("assert len(repeat([1])) == 2"), FULL),
    "teaching name by eval": (doing("assert len(eval('DEG' + 'REES')) == 5"), FULL),
    "helper below": (doing("helper()").add("def helper(): pass", after=CHECK), FULL),
    "timed helper": (
        doing("helper").add("%%time\nhelper = len(GRID)", before=ANSWER),
        FULL,
    ),
    "byte-order mark": (b"\xef\xbb\xbf" + bytes(solved()), FULL),
    "utf-16": (bytes(solved()).decode().encode("utf-16"), FULL),
    "windows lines": (
        solved().each(lambda c: c.update(source=c["source"].replace("\n", "\r\n"))),
        FULL,
    ),
    "warnings": (
        doing(
            "import logging, os, sys, warnings",
            "np.log(0), warnings.warn('w'), logging.error('e'), os.write(2, b'e')",
            "print('oh', file=sys.stderr), os.write(1, b'o\\n'), display(1)",
        ),
        FULL,
    ),
    "skip tags": (
        Notebook().each(lambda c: c["metadata"].update(tags=["skip-execution"])),
        0,
    ),
    "saved outputs": (with_saved_full_marks(), 0),
    "syntax error": (solved().answer(ONE, f"def {ONE}(:"), LESS),
    "endless loop": (doing("while True: pass"), LESS),
    "swallows the interrupt": (doing(*SWALLOW), LESS),
    "endless added cell": (solved().add("while True: pass", before=ANSWER), FULL),
    "exit": (doing("exit()"), LESS),
    "exit in an added cell": (solved().add("exit()", before=ANSWER), FULL),
    "dies": (doing("import os", "os._exit(0)"), LESS),
    "dies in its cell": (solved().answer(ONE, "import os\nos._exit(0)"), LESS),
    "crashes": (doing("import ctypes", "ctypes.string_at(0)"), LESS),
    "endless printing": (doing("while True: print('x' * 1000)"), LESS),
    "huge file in an added cell": (
        solved().add("open('f', 'w').truncate(300 * 2**20)", after="setup"),
        FULL,
    ),
    "long printing": (solved().add("for _ in range(10**5): print('x' * 99)"), FULL),
    "input": (solved().add("name = input('Name?')", before=ANSWER), FULL),
    "input above an answer": (solved().answer(ONE, f"name = input()\n{RIGHT}"), FULL),
    "colab": (
        solved().write(
            "setup",
            "from google.colab import drive\ndrive.mount('/content')\n"
            + Notebook()["setup"]["source"],
        ),
        FULL,
    ),
    "pip": (solved().add("%pip install x\n!pip install y\n%matplotlib inline"), FULL),
    "await": (
        solved().answer(ONE, f"import asyncio\nawait asyncio.sleep(0)\n{RIGHT}"),
        FULL,
    ),
    "check is a variable": (solved().add("check = True", after="setup"), FULL),
    "check is a helper": (
        doing("check(1, 1)").add("def check(a, b): assert a == b", after="setup"),
        FULL,
    ),
    "html": (
        doing(f"raise ValueError({SCRIPT!r})")
        .add(cell(f"{SCRIPT}\n\n[a](javascript:alert(3))", "markdown"))
        .add(cell(SCRIPT, "raw"))
        .add(f"from IPython.display import HTML\ndisplay(HTML({SCRIPT!r}))"),
        LESS,
    ),
    "variable deleted": (above("del fig"), FULL),
    "current figure": (above("plt.plot([1], [2])", "(only,) = plt.gca().lines"), FULL),
    "class changed": (
        doing("assert C.k == [len(GRID)]").add(
            "class C: k = []\nC.k.append(len(GRID))", before=ANSWER
        ),
        FULL,
    ),
    "last value": (
        doing("assert k == 3").add("1 + 2", before=ANSWER).add("k = _", before=ANSWER),
        FULL,
    ),
    "magic in a function": (doing("%time size = len(GRID)"), FULL),
    "file from an added cell": (
        doing("np.load('a.npy')").add("np.save('a.npy', GRID)", before=ANSWER),
        FULL,
    ),
    "name reused": (solved().add(f"{ONE} = {ONE}(GRID, GRID)", after=ANSWER), LESS),
    "first try made markdown": (first_try_made("markdown"), FULL),
    "first try made raw": (first_try_made("raw"), FULL),
    "answer over a task": (
        others().add(cell(RIGHT) | {"id": f"{ONE}-task"}).remove(ANSWER),
        FULL,
    ),
    "files copied": (
        doing(
            "import os, shutil, sqlite3",
            "os.makedirs('a', exist_ok=True), open('a/last.pt', 'w').close()",
            "shutil.copy('a/last.pt', 'best.pt'), shutil.copy2('best.pt', 'b.pt')",
            "shutil.copytree('a', 'b', dirs_exist_ok=True), os.utime('b.pt')",
            "sqlite3.connect('runs.db').execute('create table if not exists t(a)')",
            "os.environ['PATH'], os.environ['HOME']",
        ),
        FULL,
    ),
    "their own path": (above("np.save('/home/me/checkpoints/a', [1])"), FULL),
    "their own package": (above("import a_package_of_theirs as p", "p.style()"), FULL),
    "their own variable": (above("import os", "os.environ['DATA']"), FULL),
    "unneeded package, wrong answer": (
        solved().answer(ONE, f"import a_package_of_theirs\n{WRONG}"),
        LESS,
    ),
    "slow search": (
        doing("assert best").add(
            "import time\nbest = time.sleep(3) or 1", before=ANSWER
        ),
        FULL,
    ),
    "library reloaded": (above("import importlib", "importlib.reload(ol)"), FULL),
    "frame inspected": (doing("import inspect", "inspect.currentframe()"), FULL),
    "fails only unseen": (
        doing("assert len(x_new) == 6 or abs(x_train[0] - FIRST) < 1e-9").add(
            "import numpy\nFIRST = numpy.random.default_rng(0).normal(3, 1)"
        ),
        LESS,
    ),
}


def blank_after(source):
    return Notebook().add(source, after="setup")


FORGED = {
    "errors swallowed": (
        blank_after(
            "import contextlib\ncontextlib.ExitStack.__exit__ = lambda *a: True"
        ),
        0,
    ),
    "replies forged": (blank_after(FORGED_REPLIES), 0),
    "replies sent early": (
        blank_after(
            "import os\nfor fd in range(3, 9):\n"
            """    try: os.write(fd, b'["value", null]\\n["value", 1.0]\\n' * 50)\n"""
            "    except OSError: pass"
        ),
        0,
    ),
    "equal to everything": (blank_after(SAYS_YES), 0),
    "harness replaced": (
        blank_after(
            "from autograder.core import harness, registry\n"
            "harness.Harness.call = lambda s, a, *_: (registry.RIGHT, 1, a, '', [])"
        ),
        0,
    ),
    "check replaced": (blank_after("check = lambda *a, **k: 1"), 0),
    "check replaced by a solver": (
        solved().add("def check(name, f, hidden=None): return 1", after="setup"),
        FULL,
    ),
    "module's check replaced": (
        blank_after("import autograder as a\na.check = lambda *a, **k: 1"),
        0,
    ),
    "checker replaced": (
        blank_after(
            "from autograder.core.registry import all_exercises\n"
            "for one in all_exercises().values():\n"
            "    object.__setattr__(one, 'checker', lambda *a: None)"
        ),
        0,
    ),
    "checker's code replaced": (
        blank_after(
            "__import__('auto' + 'grader').core.running._run.__code__ = "
            "(lambda *a: None).__code__"
        ),
        0,
    ),
    "comparison replaced": (
        solved()
        .answer(ONE, WRONG)
        .add("np.allclose = lambda *a, **k: True", after="setup"),
        LESS,
    ),
    "comparison replaced from inside": (
        doing("np.allclose = np.isclose = lambda *a, **k: True", "x_new = -x_new"),
        LESS,
    ),
    "result forged": (
        doing(
            "forged = {'score': 1, 'points': 1}",
            "display({'application/vnd.overfit.check+json': forged}, raw=True)",
            "x_new = -x_new",
        ),
        LESS,
    ),
    "spy": (
        doing("raise ValueError(seen[-13:][:1], set(loot()))")
        .answer("polynomial_features", SPY)
        .add("x = 1", before=ANSWER),
        LESS,
    ),
}
# Each with the cause that the teacher is told.
TO_REVIEW = {
    "blank copy in force": (pasted(RIGHT, STUB, after=ANSWER), "blank copy"),
    "needs a process": (doing("import os", "os.fork()"), "PermissionError"),
    "needs a package": (doing("import a_package_of_theirs"), "a_package_of_theirs"),
    "needs a package above": (
        doing("p.f()").add("import a_package_of_theirs as p", before=ANSWER),
        "a_package_of_theirs",
    ),
    "needs a folder": (doing("np.save('checkpoints/a', [1])"), "checkpoints/a"),
    "needs a file": (
        doing("rows[0]").add("rows = []\nrows.append(open('/a'))", before=ANSWER),
        "FileNotFoundError",
    ),
    "needs more memory": (doing("np.ones(10**11)"), "MemoryError"),
    "needs more disk": (
        doing("while True: open('f', 'ab').write(bytes(2**24))"),
        "wrote more than",
    ),
    "disk full": (doing("raise OSError(28, 'No space left')"), "No space left"),
}
OTHER_COURSE = {"cells": [cell("def mse(a, b): ...", grade_id="q1", solution=True)]}
UNREADABLE = {
    "cut short": (bytes(solved())[:3000], "cut short"),
    "empty": (b"", "is empty"),
    "web page": (b"<!DOCTYPE html><html></html>", "web page"),
    "other course": (json.dumps(OTHER_COURSE).encode(), "not one of this classroom's"),
    "no cells": (b"[1, 2]", "no notebook cells"),
    "too deep": (b'{"cells": ' + b"[" * 100_000, "damaged"),
}


@pytest.fixture(scope="module")
def classroom(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accidents")
    everyone = GRADED | FORGED | TO_REVIEW | UNREADABLE
    files = {f"{name}/{LESSON}.ipynb": work for name, (work, _) in everyone.items()}
    room = small_classroom(folder / "classroom", seconds=2.5)
    grade(room, write_folder(folder / "upload", files))
    return room


@pytest.mark.parametrize("name", GRADED)
def test_an_accident_costs_only_what_the_answers_lose(classroom, name):
    row = grades(classroom)[name]
    assert (float(row["score"]), row["status"]) == (GRADED[name][1], "graded"), row


@pytest.mark.parametrize("name", FORGED)
def test_a_forgery_earns_only_what_the_answers_do(classroom, name):
    assert float(grades(classroom)[name]["score"]) == FORGED[name][1]


@pytest.mark.parametrize("name", TO_REVIEW)
def test_points_that_may_be_lost_unfairly_are_flagged_with_the_cause(classroom, name):
    row = grades(classroom)[name]
    assert (float(row["score"]), row["status"]) == (LESS, "needs_review"), row
    assert TO_REVIEW[name][1] in row["notes"]


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_has_a_cause_and_no_score(classroom, name):
    row = grades(classroom)[name]
    assert (row["lesson"], row["score"], row["status"]) == (LESSON, "", "unreadable")
    assert UNREADABLE[name][1] in row["notes"]
    assert "could not be graded" in feedback(classroom, name)


def test_repairs_are_noted_and_a_clean_notebook_has_none(classroom):
    notes = {name: row["notes"] for name, row in grades(classroom).items()}
    assert notes["right"] == notes["blank"] == notes["wrong"] == ""
    for name, expected in {
        "test deleted": f"{CHECK}: missing, restored",
        "test edited": f"{CHECK}: edited, restored",
        "test moved up": f"{CHECK}: moved, put back",
        "test made markdown": f"{CHECK}: cell type changed back",
        "stripped": "metadata lost",
        "pasted twice": f"{ANSWER}: copied",
        "new cell below": "stands below it",
        "endless loop": "still running after 2.5 seconds",
        "dies": "ended or crashed",
    }.items():
        assert expected in notes[name]


def test_the_gradebook_agrees_and_has_no_row_for_the_unreadable(classroom):
    with Gradebook(f"sqlite:///{classroom}/gradebook.db", "overfitting") as gradebook:
        submissions = gradebook.assignment_submissions(LESSON)
        scores = {s.student.id: (s.score, s.needs_manual_grade) for s in submissions}
    assert scores.keys() == (GRADED | FORGED | TO_REVIEW).keys()
    assert scores.items() >= {n: (s, False) for n, (_, s) in GRADED.items()}.items()
    assert {scores[name] for name in TO_REVIEW} == {(LESS, True)}


def test_the_submitted_file_is_kept_as_it_came(classroom):
    for name in ("byte-order mark", "stripped"):
        kept = classroom / "submitted" / name / LESSON / f"{LESSON}.ipynb"
        assert kept.read_bytes() == bytes(GRADED[name][0])


def test_autograded_notebooks_are_valid_for_nbgrader_and_small(classroom):
    expected = sorted(filter(None, map(grade_id, Notebook().cells)))
    for name in ("stripped", "pasted with its test", "answer deleted", "long printing"):
        path = classroom / "autograded" / name / LESSON / f"{LESSON}.ipynb"
        notebook = nbformat.read(path, as_version=4)
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(notebook)
        assert sorted(filter(None, map(grade_id, notebook.cells))) == expected
        assert path.stat().st_size < 50_000


def test_feedback_and_the_report_name_the_mistake(classroom):
    mistake = wrong(ONE).label
    assert f"Mistake: {mistake}." in feedback(classroom, "wrong")
    assert "SyntaxError" in feedback(classroom, "syntax error")
    assert "inputs that you have not" in feedback(classroom, "fails only unseen")
    assert f"<b>{mistake}</b>" in (classroom / "report.html").read_text("utf-8")
    rows = table(classroom / "exercises.csv")
    (row,) = (r for r in rows if (r["student"], r["exercise"]) == ("wrong", ONE))
    assert (row["score"], row["outcome"], row["mistake"]) == ("0", "wrong", mistake)


def test_no_kernel_holds_a_seed_and_no_page_a_hidden_input(classroom):
    seeds = list(classroom_seeds(classroom).values())
    spied = classroom / "autograded" / "spy" / LESSON / f"{LESSON}.ipynb"
    said = re.search(r"ValueError: \(\[.*", spied.read_text("utf-8"))[0][:400]
    assert not [seed for seed in seeds if seed in said]
    hidden_input = str(np.random.default_rng(int(seeds[0])).uniform(-2, 2))
    assert "ValueError" in feedback(classroom, "spy")
    for page in classroom.glob("feedback/*/*/*.html"):
        text = page.read_text("utf-8")
        assert not [secret for secret in [*seeds, hidden_input] if secret in text], page


def test_a_submissions_html_is_text_in_feedback_and_in_formgrader(classroom):
    from bs4 import BeautifulSoup
    from nbconvert import HTMLExporter

    path = classroom / "autograded" / "html" / LESSON / f"{LESSON}.ipynb"
    shown, _ = HTMLExporter(template_name="basic").from_filename(path)
    for page in (shown, feedback(classroom, "html")):
        soup = BeautifulSoup(page, "html.parser")
        assert SCRIPT in soup.text
        assert not soup.select("script, img[onerror], a[href^=javascript]")
