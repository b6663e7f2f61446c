"""Rules: integer expressions in a small part of Python's syntax, which firmware runs every tick.

A rule has whole numbers, names, ONE, + - *, >> by a constant (rounding down), one comparison at a time, and, or, not
(all giving 0 or 1), `a if test else b`, min, max, abs and isqrt (0 for a negative number). There is no division,
because some of the chips cannot link it.
"""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from typing import TypeAlias

from host.network.arithmetic import INT32_MAX, ONE

Span: TypeAlias = tuple[int, int]


@dataclass(frozen=True)
class Operation:
    """A node of a parsed rule: an operator and its operands."""

    operator: str  # a key of OPERATORS
    operands: tuple["Expression", ...]


Expression: TypeAlias = int | str | Operation

OPERATORS: dict[str, Callable[..., int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    ">>": operator.rshift,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "and": lambda a, b: bool(a and b),
    "or": lambda a, b: bool(a or b),
    "not": operator.not_,
    "if": lambda test, then, otherwise: then if test else otherwise,
    "min": min,
    "max": max,
    "abs": abs,
    "isqrt": lambda a: math.isqrt(max(a, 0)),
}
TRUTH_OPERATORS = frozenset({"<", "<=", ">", ">=", "==", "!=", "and", "or", "not"})
_SYMBOLS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.And: "and",
    ast.Or: "or",
}


@cache
def parse(rule: str) -> Expression:
    """Parse a rule into an expression tree. Raise ValueError for anything outside the language."""
    try:
        return _convert(ast.parse(rule.strip(), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError("it is not an expression") from error


def evaluate(expression: Expression, values: Mapping[str, int]) -> int:
    if isinstance(expression, Operation):
        return int(OPERATORS[expression.operator](*(evaluate(operand, values) for operand in expression.operands)))
    return values[expression] if isinstance(expression, str) else expression


def names(expression: Expression) -> set[str]:
    """Return the names that an expression reads."""
    if isinstance(expression, Operation):
        return {name for operand in expression.operands for name in names(operand)}
    return {expression} if isinstance(expression, str) else set()


def span(expression: Expression, spans: Mapping[str, Span]) -> Span:
    """Return an expression's lowest and highest value. Raise ValueError if it, or any part, could leave 32 bits."""
    if isinstance(expression, str):
        if expression not in spans:
            raise ValueError(f"{expression} is no sensor, output or variable")
        return spans[expression]
    if isinstance(expression, int):
        ends = [expression]
    else:
        ends = _extremes(expression.operator, [span(operand, spans) for operand in expression.operands])
    if max(map(abs, ends)) > INT32_MAX:
        raise ValueError("it could overflow 32 bits, so give its variables a narrower low and high")
    return min(ends), max(ends)


def _extremes(name: str, spans: list[Span]) -> list[int]:
    if name in TRUTH_OPERATORS:
        return [0, 1]
    if name == "if":
        return [*spans[1], *spans[2]]
    apply = OPERATORS[name]
    if len(spans) == 1:
        low, high = spans[0]
        return [apply(low), apply(high), apply(max(low, min(0, high)))]
    return [apply(a, b) for a in spans[0] for b in spans[1]]


def _convert(node: ast.expr) -> Expression:
    match node:
        case ast.Constant(value=int(number)):
            return int(number)
        case ast.Name(id=name):
            return ONE if name == "ONE" else name
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            inner = _convert(operand)
            return -inner if isinstance(inner, int) else Operation("-", (0, inner))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return Operation("not", (_convert(operand),))
        case ast.BinOp(left=left, op=ast.RShift(), right=ast.Constant(value=int(bits))) if bits <= 30:
            return Operation(">>", (_convert(left), int(bits)))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _SYMBOLS:
            return _chain(_SYMBOLS[type(op)], [left, right])
        case ast.Compare(left=left, ops=[comparison], comparators=[right]) if type(comparison) in _SYMBOLS:
            return _chain(_SYMBOLS[type(comparison)], [left, right])
        case ast.BoolOp(op=logic, values=operands):
            return _chain(_SYMBOLS[type(logic)], operands)
        case ast.IfExp(test=test, body=then, orelse=otherwise):
            return Operation("if", (_convert(test), _convert(then), _convert(otherwise)))
        case ast.Call(func=ast.Name(id="min" | "max" as name), args=operands, keywords=[]) if len(operands) > 1:
            return _chain(name, operands)
        case ast.Call(func=ast.Name(id="abs" | "isqrt" as name), args=[operand], keywords=[]):
            return Operation(name, (_convert(operand),))
    raise ValueError(f"rules cannot hold `{ast.unparse(node)}`")


def _chain(name: str, operands: list[ast.expr]) -> Expression:
    return reduce(lambda left, right: Operation(name, (left, right)), map(_convert, operands))
