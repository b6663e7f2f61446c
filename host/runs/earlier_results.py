"""Keeping a run's results safe when it goes on, or is rehearsed on an emulated robot."""

import shlex
from itertools import count
from pathlib import Path

from host.body.controller import Origin, read_controller
from host.operator.base import Operator
from host.operator.events import Notice
from host.runs.controllers import is_up_to_date
from host.runs.history import History
from host.simulation.world import ROBOT
from host.support.errors import BadInput
from host.support.names import ADAPTED, BEST, PREVIOUS, REHEARSED


def holds_real_result(path: Path) -> bool:
    """Whether this is a controller file that was scored on a real robot."""
    origin = _origin(path)
    return origin is not None and origin.is_real


def require_no_real_result(history: History, target: str | None) -> None:
    """Raise BadInput if generations on an emulated robot would replace what the real one has taught the run."""
    run = history.folder
    if (run / BEST).exists():
        is_adapted = holds_real_result(run / ADAPTED) and is_up_to_date(read_controller(run / ADAPTED), run)
        is_real = is_adapted or holds_real_result(run / BEST)
    else:
        is_real = any(not trial.emulated for trial in history.all_trials()[-1:])
    if is_real:
        name, board = run.resolve().name, ["--target", target or "TARGET"]
        copy = ["--start-from", run.as_posix(), "--out", f"{name}-rehearsal", "--schedule", "2robot"]
        rehearse = shlex.join(["gapwalk", "evolve", run.as_posix(), *copy, *board, "--port", "emulated"])
        raise BadInput(
            f"{run} has results from the real robot, and generations on an emulated one would replace them. "
            f"Rehearse on a copy: `{rehearse}`. To go on with the real robot, give {shlex.join(board)} in place of "
            "the emulated port."
        )


def move_results_aside(run: Path, operator: Operator) -> None:
    """Rename the results of a run that goes on, so that they are not mistaken for its new ones."""
    for path in [run / name for name in (REHEARSED, ADAPTED, BEST) if (run / name).exists()]:
        previous = path.with_name(PREVIOUS + path.name)
        if (
            origin := _origin(previous)
        ) and origin.world == ROBOT:  # trials on a robot are costly, so keep every such result
            names = (previous.with_stem(f"{previous.stem}-{number}") for number in count(1))
            previous.replace(next(name for name in names if not name.exists()))
        path.replace(previous)
        if path.name != BEST:
            operator.tell(
                Notice(f"{path} is out of date now, and is kept as {previous.name}. Adapt the run again afterwards.")
            )


def _origin(path: Path) -> Origin | None:
    try:
        return read_controller(path).origin
    except BadInput:  # it is missing, or holds no controller
        return None
