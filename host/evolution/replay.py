"""Stepping the reference through a CSV file of inputs, as a spreadsheet or a logger saved it."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from host.controller import Controller
from host.errors import BadInput
from host.files import read_text
from host.network.arithmetic import INT16_MAX, INT16_MIN, ONE
from host.network.reference import Reference

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50  # lines
# A whole number may end in ".0" or ",00", but not in three zeros: "1,000" could as well be a thousand.
_WHOLE = re.compile(r"([+-]?[0-9]{1,9})(?:[.,](?:0{1,2}|0{4,}))?")


def replay(controller: Controller, path: Path) -> Iterator[list[int]]:
    """Yield the reference's outputs for each row of the file. The whole file is checked before the first tick."""
    ticks = read_inputs(path, controller.network.inputs)
    return map(Reference(controller.network, controller.parameters).step, ticks)


def read_inputs(path: Path, names: Sequence[str]) -> list[list[int]]:
    """Read a row of inputs for each tick.

    Columns are found by name, in any order and letter case. Other columns and empty rows are passed over.
    """
    lines = read_text(path).split("\n")
    try:
        above, separator = _find_header(lines, names, path)
        reader = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True)
        header = _names(next(reader))
        for name in names:
            if header.count(name) > 1:
                raise BadInput(f"{path} has two columns named {name}. Remove or rename one.")
        columns = {name: header.index(name) for name in names}
        ticks = []
        for row in reader:
            # A comment needs its space, or a spreadsheet's #DIV/0! would drop a tick unnoticed.
            if not "".join(row).strip() or row[0].startswith("# ") or _names(row) == header:
                continue
            where = f"{path}, line {above + reader.line_num}"
            if "".join(row[len(header) :]).strip():
                raise BadInput(f"{where} has more values than the header has names. Remove or name the extra ones.")
            row += [""] * (len(header) - len(row))
            ticks.append([_integer(row[column], f"{where}: {name}") for name, column in columns.items()])
    except csv.Error as error:
        raise BadInput(f"{path} is not CSV: {error}. Check that it is the right file.") from error
    return ticks


def _find_header(lines: Sequence[str], names: Sequence[str], path: Path) -> tuple[int, str]:
    """Find the first line that names all the inputs. Return its index and its separator."""
    fewest_missing = list(names)
    for number, line in enumerate(lines[:_HEADER_WITHIN]):
        for separator in _SEPARATORS:
            found = _names(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
            missing = [name for name in names if name not in found]
            if not missing:
                return number, separator
            fewest_missing = min(fewest_missing, missing, key=len)
    raise BadInput(f"{path} has no column named {', '.join(fewest_missing)}. Its header must name {','.join(names)}.")


def _names(row: Sequence[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in row]


def _integer(cell: str, what: str) -> int:
    match = _WHOLE.fullmatch(cell.strip().replace("\u2212", "-"))
    if match is None or not INT16_MIN <= int(match[1]) <= INT16_MAX:
        found = repr(cell[:40]) if cell.strip() else "empty"
        raise BadInput(f"{what} is {found}. Write a plain whole number of 16 bits; {ONE} stands for 1.0.")
    return int(match[1])
