"""Makes mutants of a reference answer: copies of it with one small slip in each.

`python -m tests.mutation EXERCISE` prints what each mutant is told.
"""

import ast
import copy
import itertools
import sys
from typing import NamedTuple

from autograder.core.blame import attempt
from autograder.core.checking import VISIBLE_SEED
from autograder.core.harness import Harness
from autograder.core.registry import all_exercises
from tests.lesson_code import definition_code, definitions

MOST_TURNS = 10_000
OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Add, ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Gt],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
LOOKALIKES = [
    {"min", "max"},
    {"argmin", "argmax"},
    {"minimum", "maximum"},
    {"mean", "sum", "median"},
    {"all", "any"},
    {"std", "var"},
    {"ceil", "floor"},
    {"log", "log2"},
    {"train", "val"},
    {"train", "eval"},
    {"tile", "repeat"},
    {"zeros", "ones"},
    {"best_epoch", "stop_epoch"},
    {"transform", "fit_transform"},
    {"clone", "detach"},
]
SYMMETRIC = {"maximum", "minimum", "max", "min"}


class Mutant(NamedTuple):
    # The line as it now reads, or else what was done to a whole statement.
    change: str
    source: str


def verdicts(name):
    """Each mutant of this exercise's reference answer, with the result of its check."""
    tree = ast.parse(definition_code(_lesson_of(name)))
    *_, reference = (node for node in tree.body if getattr(node, "name", "") == name)
    return [(change, checked(name, source)) for change, source in mutants(reference)]


def mutants(function):
    names = sorted(
        {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
        | _names(function, ast.Store) - {"_"}
    )
    lines, found = ast.unparse(function).splitlines(), {}
    for tree, change in _variants(function, names):
        source = ast.unparse(tree)
        if source.splitlines() != lines:
            found.setdefault(source, change or _changed_line(lines, source))
    return [Mutant(change, source) for source, change in found.items()]


def checked(name, source):
    """Check an answer's source. A loop that would never end soon raises an error."""
    tree = ast.parse(source)
    for loop in ast.walk(tree):
        if isinstance(loop, ast.For | ast.While):
            loop.body[:0] = ast.parse("next(turns_left)").body
    namespace = vars(definitions(_lesson_of(name))) | {
        "turns_left": iter(range(MOST_TURNS))
    }
    exec(compile(tree, "<cell>", "exec"), namespace)
    return attempt(all_exercises()[name], Harness(namespace[name]), VISIBLE_SEED)


def _lesson_of(name):
    return all_exercises()[name].lesson.removeprefix("lesson")


def _changed_line(lines, source):
    pairs = zip(lines, source.splitlines(), strict=True)
    return next(new.strip() for old, new in pairs if old != new)


def _first_line(statement):
    return ast.unparse(statement).splitlines()[0]


def _names(tree, context):
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, context)}


def _with(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _variants(node, names):
    """Every tree that differs from this one in one place, and any name for that."""
    if isinstance(node, ast.keyword) and node.arg == "strict":
        return
    yield from ((slip, "") for slip in _slips(node, names))
    for field, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            for other, change in _variants(value, names):
                yield _with(node, **{field: other}), change
        elif isinstance(value, list) and value and isinstance(value[0], ast.AST):
            if isinstance(value[0], ast.stmt):
                for block, change in _block_slips(value):
                    yield _with(node, **{field: block or [ast.Pass()]}), change
            for place, item in enumerate(value):
                for other, change in _variants(item, names):
                    items = [*value[:place], other, *value[place + 1 :]]
                    yield _with(node, **{field: items}), change


def _lookalikes(word):
    return sorted(other for group in LOOKALIKES if word in group for other in group)


def _neighbours_swapped(items):
    for place in range(len(items) - 1):
        yield [*items[:place], items[place + 1], items[place], *items[place + 2 :]]


def _slips(node, names):
    """What may be written by mistake in place of this node."""
    yield from (operator() for operator in OPERATORS.get(type(node), []))
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            others = [value + 1, value - 1] if type(value) is int else [2 * value]
            yield from map(ast.Constant, others)
        case ast.Name(name, ast.Load()):
            others = names if name in names else _lookalikes(name)
            yield from (_with(node, id=other) for other in others)
        case ast.Attribute(owner, word):
            yield from (_with(node, attr=other) for other in _lookalikes(word))
            if word == "T":
                yield owner
        case ast.UnaryOp(_, operand) | ast.Subscript(operand, _, ast.Load()):
            yield operand
        case ast.BinOp(left, operator, right):
            yield from (left, right)
            if isinstance(operator, ast.Sub | ast.Div | ast.Pow | ast.MatMult):
                yield ast.BinOp(right, operator, left)
        case ast.BoolOp(_, values):
            yield from values
        case ast.Slice(lower, upper):
            yield _with(node, lower=upper, upper=lower)
        case ast.Tuple(items):
            yield from (_with(node, elts=e) for e in _neighbours_swapped(items))
        case ast.AugAssign(target, _, value):
            yield ast.Assign([target], value, lineno=0)
        case ast.If(test) | ast.IfExp(test):
            yield _with(node, test=ast.UnaryOp(ast.Not(), test))
        case ast.Break():
            yield ast.Continue()
        case ast.Call():
            yield from _call_slips(node)


def _call_slips(call):
    function, arguments = call.func, call.args
    if ast.unparse(function).rpartition(".")[2] not in SYMMETRIC:
        yield from (_with(call, args=a) for a in _neighbours_swapped(arguments))
    for dropped in (k for k in call.keywords if k.arg != "strict"):
        yield _with(call, keywords=[k for k in call.keywords if k is not dropped])
    # The call itself is forgotten.
    if len(arguments) == 1 and not isinstance(arguments[0], ast.Starred):
        yield arguments[0]
    elif not arguments and isinstance(function, ast.Attribute):
        yield function.value


def _block_slips(block):
    """The block with one statement deleted, moved, or wrongly indented."""
    for place, statement in enumerate(block):
        before, after, line = block[:place], block[place + 1 :], _first_line(statement)
        yield before + after, f"delete: {line}"
        if isinstance(statement, ast.With | ast.If):
            yield before + statement.body + after, f"unwrap: {line}"
        if isinstance(statement, ast.For | ast.While):
            *inside, last = statement.body
            if inside and not any(isinstance(n, ast.Break) for n in ast.walk(last)):
                shorter = _with(statement, body=inside)
                yield [*before, shorter, last, *after], f"dedent: {_first_line(last)}"
            if after:
                longer = _with(statement, body=[*statement.body, after[0]])
                yield [*before, longer, *after[1:]], f"indent: {_first_line(after[0])}"
        if after and not _are_independent(statement, after[0]):
            yield [*before, after[0], statement, *after[1:]], f"move down: {line}"


def _are_independent(*pair):
    """Whether two statements only define names, and neither reads the other's."""
    kinds = ast.Assign | ast.AugAssign | ast.FunctionDef | ast.ImportFrom
    return all(isinstance(statement, kinds) for statement in pair) and not any(
        _names(first, ast.Store) & _names(second, ast.Load)
        for first, second in itertools.permutations(pair)
    )


if __name__ == "__main__":
    told = sorted((r.mistake, r.advice, change) for change, r in verdicts(sys.argv[1]))
    for (mistake, advice), group in itertools.groupby(told, lambda each: each[:2]):
        print(f"\n{mistake or 'PASSES'}: {advice}")
        print(*(f"    {change}" for *_, change in group), sep="\n")
