"""Printing a body's rules as NXC statements of one operation each, since nbc mistranslates nested expressions."""

from host.body import rules
from host.body.description import Body, Variable
from host.body.rules import Expression, Operation
from host.codegen.expressions import Dialect, Printer, quote
from host.network.description import Network

# The operators that are not written between their operands as in a rule. The template defines the functions.
_FORMS = {
    "and": "{} && {}",
    "or": "{} || {}",
    "not": "!{}",
    "if": "{} ? {} : {}",
    "min": "rule_min({}, {})",
    "max": "rule_max({}, {})",
    "abs": "rule_abs({})",
    "isqrt": "rule_isqrt({})",
}
# In a statement, nbc takes a number from this range for the address of a sensor or motor port. 3 * ONE is the first.
_PORT_ADDRESSES = range(0xC000, 0xC300)


class Rules:
    """The statements for each variable of a body, and the temporaries and named numbers that they need."""

    def __init__(self, network: Network, body: Body) -> None:
        self._printer = Printer(Dialect(), network, body)  # for names, numbers and limits, but no operation
        self.name = self._printer.name
        self.temporaries: list[str] = []
        self.named_numbers: dict[str, int] = {}
        self.starts = {self.name(variable.name): self._operand(variable.start) for variable in body.variables}
        self._statements = {
            variable.name: self._assign(self.name(variable.name), _fold(self._printer.clamped(variable)), 0)
            for variable in body.variables
        }

    def statements(self, variable: Variable) -> list[str]:
        """The statements that give the variable its next value."""
        return self._statements[variable.name]

    @staticmethod
    def quote(variable: Variable) -> str:
        """The rule for a comment. Its shifts are spelled out, so that a search shows that NXC's own is never used."""
        return quote(variable).replace(">>", "shr")

    def _assign(self, name: str, expression: Expression, in_use: int) -> list[str]:
        """Return statements that set `name`, and leave the first `in_use` temporaries alone.

        Both branches of an `if` are worked out, which is safe: the range proof covers each whatever the test says.
        """
        if not isinstance(expression, Operation):
            return [f"{name} = {self._operand(expression)};"]
        statements, operands = [], []
        for operand in expression.operands:
            if isinstance(operand, Operation):
                operands.append(self._temporary(in_use))
                statements += self._assign(operands[-1], operand, in_use)
                in_use += 1
            else:
                operands.append(self._operand(operand))
        return [*statements, f"{name} = {self._form(expression).format(*operands)};"]

    def _form(self, operation: Operation) -> str:
        """The operation's text, with {} for its operands."""
        match operation:
            case Operation(">>", (shifted, int(bits))):
                lowest, _ = rules.span(shifted, self._printer.spans)
                return f"rule_divide({{}}, {1 << bits})" if lowest < 0 else f"{{}} / {1 << bits}"
        return _FORMS.get(operation.operator, f"{{}} {operation.operator} {{}}")

    def _operand(self, operand: int | str) -> str:
        if isinstance(operand, int) and operand in _PORT_ADDRESSES:
            self.named_numbers[f"number{operand}"] = operand
            return f"number{operand}"
        return self._printer.number(operand)

    def _temporary(self, number: int) -> str:
        if number == len(self.temporaries):
            self.temporaries.append(f"part{number}")
        return self.temporaries[number]


def _fold(expression: Expression) -> Expression:
    """Work out every part that has only numbers, which nbc would do in floating point."""
    if not isinstance(expression, Operation):
        return expression
    folded = Operation(expression.operator, tuple(map(_fold, expression.operands)))
    return rules.evaluate(folded, {}) if all(isinstance(operand, int) for operand in folded.operands) else folded
