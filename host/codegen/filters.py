"""Jinja filters for every language."""

import re
import textwrap
from collections.abc import Callable, Iterable


def comment(text: str) -> str:
    """Make a user's text safe inside any comment. Java reads \\u even there, and C reads trigraphs."""
    return re.sub(r"[^A-Za-z0-9 _.,:+()-]", "_", text)


def rows(values: Iterable[object], indent: int = 4) -> str:
    """Format the items of an array initialiser as wrapped lines."""
    margin = " " * indent
    return textwrap.fill(", ".join(map(str, values)), 110, initial_indent=margin, subsequent_indent=margin)


FILTERS: dict[str, Callable[..., str]] = {"comment": comment, "rows": rows}
