"""Printing a body's rules in C or Java.

The text calls four functions that the template defines: rule_min, rule_max, rule_abs and rule_isqrt (0 for a negative
number). In C, their names end in the 16 or 32 bits that they need. Every name gets a prefix, so none can be a keyword.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from host.body import rules
from host.body.description import Body, Variable
from host.body.rules import TRUTH_OPERATORS, Expression, Operation, Span
from host.network.arithmetic import INT16_MAX, INT32_MAX
from host.network.description import Network

_CALLS = ("min", "max", "abs", "isqrt")
_LOGIC = {"and": "&&", "or": "||"}
_ARITHMETIC = ("+", "-", "*")
# For each operator, the operators of a left and of a right operand that need no brackets, even to avoid a warning.
_BARE_OPERANDS: dict[str, tuple[Collection[str], Collection[str]]] = {
    **dict.fromkeys(("+", "-"), (_ARITHMETIC, ["*"])),
    **dict.fromkeys(("*", ">>"), (["*"], [])),
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), (_ARITHMETIC, _ARITHMETIC)),
}


@dataclass(frozen=True)
class Dialect:
    """What differs between the languages. The defaults are Java's."""

    call: str = "rule_{}"
    truth_as_number: str = "({} ? 1 : 0)"
    widen: str = "{}"  # makes an operand 32 bits wide where the result may not fit 16
    compares_by_subtracting: bool = False  # then the template also defines rule_compare(a, b), with the sign of a - b


C = Dialect(call="rule_{}{bits}", truth_as_number="{}", widen="(int32_t){}")
LEJOS = Dialect(compares_by_subtracting=True)


def fits_16_bits(span: Span) -> bool:
    return max(map(abs, span)) <= INT16_MAX


def quote(variable: Variable) -> str:
    """The variable's rule on one line, for a comment. Its own comments are removed, so nothing in it ends ours."""
    words = re.sub(r"#.*|[^ -~]|\\", " ", variable.rule).split()
    return f"{variable.name} = {' '.join(words)}"


class Printer:
    """Prints the rules of one body in one dialect."""

    def __init__(self, dialect: Dialect, network: Network, body: Body) -> None:
        self._dialect = dialect
        self.spans: Mapping[str, Span] = body.spans(network)
        self._variables = body.variables

    def name(self, name: str) -> str:
        """The identifier of a sensor, an output or a variable."""
        return f"v_{name}"

    def value(self, variable: Variable) -> str:
        """Return the variable's next value: its rule, clamped at each limit that the rule can exceed."""
        return _bare(self.number(self.clamped(variable)))

    @property
    def calls(self) -> list[tuple[str, int]]:
        """Which of min, max, abs and isqrt the printed rules call, and on how many bits."""
        parts = _operations(map(self.clamped, self._variables))
        return sorted({(part.operator, self._bits(part)) for part in parts if part.operator in _CALLS})

    @property
    def functions(self) -> set[str]:
        """The names of the functions that the template must define."""
        compares = any(map(self._needs_compare, _operations(map(self.clamped, self._variables))))
        return {name for name, _ in self.calls} | ({"compare"} if compares else set())

    def number(self, expression: Expression) -> str:
        """The expression as an integer, in brackets unless it is a name, a call or a positive number."""
        if isinstance(expression, int):
            return f"({expression})" if expression < 0 else str(expression)
        if isinstance(expression, str):
            return self.name(expression)
        operator, operands = expression.operator, expression.operands
        if operator in TRUTH_OPERATORS:
            return self._dialect.truth_as_number.format(self._truth(expression))
        if operator == "if":
            test, then, otherwise = self._truth(operands[0]), self.number(operands[1]), self.number(operands[2])
            return f"({_bare(test)} ? {then} : {_bare(otherwise)})"
        texts = [self.number(operand) for operand in operands]
        if operator in _CALLS:
            function = self._dialect.call.format(operator, bits=self._bits(expression))
            return f"{function}({', '.join(map(_bare, texts))})"
        wide = self._dialect.widen.format(texts[0]) if fits_16_bits(self._span(operands[0])) else texts[0]
        plain, right = _operands(expression, *texts)
        wide = plain if wide == texts[0] else wide  # a cast needs the brackets
        if operator == ">>":
            left = wide if int(right) >= 16 else plain  # such a shift of a 16-bit int is undefined
            return f"({left} >> {right})"
        left = plain if fits_16_bits(self._span(expression)) else wide
        return f"({left} {operator} {right})"

    def _truth(self, expression: Expression) -> str:
        if not isinstance(expression, Operation) or expression.operator not in TRUTH_OPERATORS:
            return f"({self.number(expression)} != 0)"
        operator, operands = expression.operator, expression.operands
        if operator == "not":
            return f"(!{self._truth(operands[0])})"
        left, right = map(self._truth if operator in _LOGIC else self.number, operands)
        if self._needs_compare(expression):
            return f"(rule_compare({_bare(left)}, {_bare(right)}) {operator} 0)"
        if operator in _LOGIC:
            # Only a mix of && and || keeps its brackets.
            left, right = (
                text if _operator(operand) in _LOGIC.keys() - {operator} else _bare(text)
                for text, operand in zip((left, right), operands, strict=True)
            )
            return f"({left} {_LOGIC[operator]} {right})"
        left, right = _operands(expression, left, right)
        return f"({left} {operator} {right})"

    def _needs_compare(self, operation: Operation) -> bool:
        """Whether it orders two numbers whose difference may not fit 32 bits, where that would go wrong."""
        if not self._dialect.compares_by_subtracting or operation.operator not in ("<", "<=", ">", ">="):
            return False
        left, right = map(self._span, operation.operands)
        return max(left[1] - right[0], right[1] - left[0]) > INT32_MAX

    def clamped(self, variable: Variable) -> Expression:
        """The variable's rule, inside the min and max that keep it between its low and its high."""
        expression = variable.expression
        low, high = self._reach(expression)
        if high > variable.high:
            expression = Operation("min", (expression, variable.high))
        if low < variable.low:
            expression = Operation("max", (expression, variable.low))
        return expression

    def _reach(self, expression: Expression) -> Span:
        """As `_span`, but knowing that the running mean a + (b - a >> n) stays between a and b."""
        match expression:
            case Operation("+", (a, Operation(">>", (Operation("-", (b, again)), _)))) if again == a:
                ends = (*self._span(a), *self._span(b))
                return min(ends), max(ends)
        return self._span(expression)

    def _bits(self, call: Operation) -> int:
        return 16 if all(fits_16_bits(self._span(operand)) for operand in call.operands) else 32

    def _span(self, expression: Expression) -> Span:
        return rules.span(expression, self.spans)


def _operations(expressions: Iterable[Expression]) -> Iterable[Operation]:
    for expression in expressions:
        if isinstance(expression, Operation):
            yield expression
            yield from _operations(expression.operands)


def _operator(expression: Expression) -> str:
    return expression.operator if isinstance(expression, Operation) else ""


def _operands(operation: Operation, *texts: str) -> list[str]:
    """The texts of its two operands, without the brackets that they do not need."""
    pairs = zip(texts, operation.operands, _BARE_OPERANDS[operation.operator], strict=True)
    return [_bare(text) if _operator(operand) in bare else text for text, operand, bare in pairs]


def _bare(text: str) -> str:
    """Remove the outer brackets. A text from `number` starts with a bracket only if that encloses all of it."""
    return text[1:-1] if text.startswith("(") else text
