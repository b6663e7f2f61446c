"""Finding the strings in a user's Python that may name its data files, without running it."""

import ast

from host.support.usercode import parse, sources, split


def strings_of(reference: str) -> tuple[set[str], set[str]]:
    """Return the string literals that the named object can reach, and those that only other functions can."""
    statements = [statement for source in sources(reference).values() for statement in parse(source).body]
    own = _reached(statements, {split(reference)[1]})
    functions = {each.name for each in statements if isinstance(each, ast.FunctionDef)}
    return own, _reached(statements, functions) - own


def _reached(statements: list[ast.stmt], names: set[str]) -> set[str]:
    """Return the strings in the statements that define these names, in those that define the names used there, etc."""
    waiting, strings = [(_defined_by(each), each) for each in statements], set[str]()
    while found := [statement for defined, statement in waiting if defined & names]:
        waiting = [(defined, statement) for defined, statement in waiting if not defined & names]
        for node in (node for statement in found for node in ast.walk(statement)):
            match node:
                case ast.Constant(value=str(text)):
                    strings.add(text)
                case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name, asname=str()):
                    names = names | {name}
    return strings


def _defined_by(statement: ast.stmt) -> set[str]:
    """Return the names that a module's statement sets, or may fill as `table.append(row)` does."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test):
        return set()
    names = set()
    for node in ast.walk(statement):
        match node:
            case (
                ast.Name(id=name, ctx=ast.Store())
                | ast.alias(asname=str(name))
                | ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name))))
            ):
                names.add(name)
    return names
