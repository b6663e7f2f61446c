"""Finding the controller that a run stands for."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

from host.body.controller import Controller, read_controller
from host.support.errors import BadInput
from host.support.names import ADAPTED, BEST, DATABASE, PREVIOUS, REHEARSED

_log = logging.getLogger(__name__)


def load_controller(path: Path | str, *, rehearsal: bool = False) -> Controller:
    """Read a controller file, or a run's current controller, and log which that is.

    A run stands for its adapted controller if that is up to date, and otherwise for its best. One that was adapted to
    an emulated robot counts only in a `rehearsal`.
    """
    path = Path(path)
    if path.is_dir():
        return _current(path, rehearsal)
    if not path.exists() and (previous := path.with_name(PREVIOUS + path.name)).exists():
        raise BadInput(
            f"{path} is out of date, since its run has gone on, and was moved to {previous}. "
            f"For the run's current controller, give its folder, {path.parent}."
        )
    controller = read_controller(path)
    if (path.parent / DATABASE).exists():
        is_adapted = path.name in (ADAPTED, REHEARSED)
        if path.name.startswith(PREVIOUS) or (is_adapted and not is_up_to_date(controller, path.parent)):
            _log.info("Warning: %s is out of date, since its run has gone on.", path)
        elif is_adapted and not rehearsal and controller.origin and controller.origin.emulated:
            _log.info("Warning: %s was adapted to an emulated robot, and not to yours.", path)
    return controller


def load_best(run: Path | str) -> Controller:
    """Read the controller that a run evolved, whether or not it has been adapted since. A file is read as it is."""
    if not Path(run).is_dir():
        return read_controller(Path(run))
    path, previous = Path(run, BEST), Path(run, PREVIOUS + BEST)
    if not path.exists() and previous.exists():
        raise BadInput(
            f"{run} was extended and has not finished. `gapwalk resume` it, or use the best from before: {previous}"
        )
    if not path.exists():
        raise BadInput(f"{run} has no {BEST}. If it is an unfinished run, `gapwalk resume` it.")
    return read_controller(path)


def is_up_to_date(adapted: Controller, run: Path) -> bool:
    """Whether a controller was adapted from the best that the run has now."""
    if adapted.origin is None or not (run / BEST).exists():
        return False
    if not (run / DATABASE).exists():  # only the controllers were copied
        return True
    try:
        with closing(sqlite3.connect(run / DATABASE, timeout=60)) as database:
            (last,) = database.execute("SELECT max(number) FROM generations").fetchone()
    except sqlite3.DatabaseError as error:
        raise BadInput(
            f"Cannot read {run / DATABASE} ({error}), so it is not known whether {ADAPTED} is up to date. Restore "
            f"it from a copy, or copy {BEST} or {ADAPTED} out of the run and give that file."
        ) from error
    return bool(adapted.origin.generation == last)


def _current(run: Path, rehearsal: bool) -> Controller:
    if (run / BEST).exists():
        for path in [run / name for name in [REHEARSED] * rehearsal + [ADAPTED] if (run / name).exists()]:
            adapted = read_controller(path)
            robot = "your robot" if adapted.origin and adapted.origin.is_real else "an emulated robot"
            if not (adapted.origin and is_up_to_date(adapted, run)):
                _log.info("Not using %s: it is out of date, since the run has gone on. Adapt the run again.", path)
            elif adapted.origin.is_real or rehearsal:
                _log.info("Using %s, which was adapted to %s.", path, robot)
                return adapted
            else:
                _log.info("Not using %s, which was adapted to %s.", path, robot)
    best = load_best(run)
    emulated = " It ended its evolution on an emulated robot." if best.origin and best.origin.emulated else ""
    _log.info("Using %s.%s", run / BEST, emulated)
    return best
