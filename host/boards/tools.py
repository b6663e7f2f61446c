"""Finding and running external programs."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from host.support.errors import GapwalkError

_LINES_SHOWN = 20


@dataclass(frozen=True)
class Tool:
    """An external program, and the Debian packages that provide it."""

    program: str
    debian_packages: str

    @property
    def variable(self) -> str:
        """The environment variable that overrides the search."""
        return "GAPWALK_" + re.sub(r"\W", "_", self.program).upper()

    def find(self) -> str:
        """Return the program's path, or raise a GapwalkError that says how to install it."""
        wanted = os.environ.get(self.variable, self.program)
        path = shutil.which(wanted)
        if path is None:
            raise GapwalkError(
                f"{wanted} was not found. Install it (on Debian: sudo apt-get install {self.debian_packages}), "
                f"or set {self.variable} to its path."
            )
        return path

    def run(self, *arguments: str | Path, folder: Path | None = None) -> str:
        return run([self.find(), *arguments], folder=folder)


def run(command: Sequence[str | Path], *, folder: Path | None = None, seconds: float = 300) -> str:
    """Run a command, and return all that it printed. If it fails, the error quotes its first error, or its end."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired as error:
        raise GapwalkError(f"{name} did not finish in {seconds:.0f} s. Try again.") from error
    if done.returncode != 0:
        lines = done.stdout.splitlines()
        first_error = next((number for number, line in enumerate(lines) if " error: " in line), len(lines))
        shown = lines[max(0, min(first_error, len(lines) - _LINES_SHOWN)) :][:_LINES_SHOWN]
        raise GapwalkError(f"{name} failed:\n" + "\n".join(shown))
    return done.stdout
