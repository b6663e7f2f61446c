"""init, evolve, resume, export"""

from collections.abc import Callable

COMMANDS: list[Callable[..., None]] = []
