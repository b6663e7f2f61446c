"""Choosing the calibration file that a command uses, and the one that `calibrate` writes."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import tomlkit

from host.body.description import Body
from host.hardware.calibration import Calibration, load_calibration
from host.hardware.target import Target
from host.runs.history import open_history, run_of
from host.runs.remembered import as_facts, recall, with_settings
from host.runs.store import Store, open_store
from host.support.errors import BadInput, GapwalkError
from host.support.files import read_text, write_text

DEFAULTS = "none"  # in place of a file
USUAL_FILE, EMULATED_FILE = Path("calibration.toml"), Path("emulated-calibration.toml")
_log = logging.getLogger(__name__)


class ChosenCalibration(NamedTuple):
    calibration: Calibration | None  # None: there is none, and nobody asked for the defaults
    path: Path | None = None

    @property
    def or_defaults(self) -> Calibration:
        return self.calibration or Calibration()


def choose_calibration(
    given: str | Path | None, body: Body | None, target: Target, *sources: Path | None, rehearsal: bool = False
) -> ChosenCalibration:
    """Return the given calibration, or else the one that the run remembers, or else a calibration.toml nearby.

    `sources` are the runs or the files that the robot comes from. `rehearsal` says that the board is emulated.
    With no `body`, it is not known which files fit, so only a given one is used.
    """
    chosen = _choose(given, body, target, [source for source in sources if source], rehearsal)
    for warning in chosen.or_defaults.warnings(body, target) if body else ():
        _log.warning("Warning: %s", warning)
    return chosen


def _choose(
    given: str | Path | None, body: Body | None, target: Target, sources: list[Path], rehearsal: bool
) -> ChosenCalibration:
    if given is not None and means_defaults(given):
        return ChosenCalibration(Calibration())
    if given is not None:
        calibration = load_calibration(Path(given))
        _log.info("Using the calibration %s.", given)
        if calibration.emulated and not rehearsal:
            _log.info("Warning: %s was made on an emulated robot, so it says nothing about a real one.", given)
        return ChosenCalibration(calibration, Path(given))
    if body is None:
        return ChosenCalibration(None)
    for path, is_guess in _candidates(sources, rehearsal):
        calibration = load_calibration(path)
        if calibration.emulated and not rehearsal:
            _log.info("Not using %s, since it was made on an emulated robot.", path)
        elif is_guess and (misfit := _misfit(calibration, body, target)):
            _log.info("Not using %s, since it does not fit this robot. %s", path, misfit)
        else:
            _log.info("Using the calibration %s. For another, give --calibration.", path)
            return ChosenCalibration(calibration, path)
    return ChosenCalibration(None)


def calibration_for(
    source: Path | None, given: str | Path | None, body: Body | None, target: Target, rehearsal: bool = False
) -> ChosenCalibration:
    """As `choose_calibration`, for a command that does not hold the run open. The run remembers a given file."""
    chosen = choose_calibration(given, body, target, source, rehearsal=rehearsal)
    if given and body and chosen.path:
        chosen.or_defaults.complete(body, target)  # one that does not fit is refused, and must not be remembered
        offer_calibration(source, chosen.path, rehearsal)
    return chosen


def means_defaults(given: str | Path) -> bool:
    return str(given).lower() == DEFAULTS


def remember_calibration(store: Store, path: str | Path | None, rehearsal: bool) -> None:
    """Have the run remember a calibration file. It never remembers a request for the defaults."""
    if path is None or means_defaults(path):
        return
    before, rehearsal = recall(store), rehearsal or load_calibration(Path(path)).emulated
    if (after := with_settings(before, {"calibration": str(Path(path).resolve())}, rehearsal)) != before:
        store.set_facts(as_facts(after))


def offer_calibration(source: Path | None, path: Path, rehearsal: bool) -> bool:
    """Have the run that `source` is part of remember the file, if there is one and it can. Return whether it did."""
    if source is None or (run := run_of(source)) is None:
        return False
    try:
        with open_store(run) as store:
            remember_calibration(store, path, rehearsal)
    except (GapwalkError, OSError):
        _log.info("%s is in use or cannot be written, so it will not remember %s. Give it again next time.", run, path)
        return False
    return True


def file_to_calibrate(out: Path | None, source: Path | None, rehearsal: bool) -> Path:
    """Return the file for `calibrate` to bring up to date. A new one begins as a copy of the robot's calibration.

    Unless `out` names the file, an emulated robot's figures and a real one's never share one.
    """
    if out is not None:
        return out
    out, earlier = USUAL_FILE, _remembered(source, rehearsal=False)
    if out.exists() and load_calibration(out).emulated != rehearsal:
        if rehearsal:
            _log.info("%s is your robot's and stays as it is. This rehearsal writes %s.", out, EMULATED_FILE)
            out, earlier = EMULATED_FILE, out
        else:
            _log.info("%s was made on an emulated robot. It is now %s, and a new one is begun.", out, EMULATED_FILE)
            out.replace(EMULATED_FILE)
    if not out.exists() and earlier and earlier.is_file():
        _log.info("Starting from %s.", earlier)
        document = tomlkit.parse(read_text(earlier))
        if rehearsal:
            document["emulated"] = True
        write_text(out, tomlkit.dumps(document))
    return out


def _candidates(sources: list[Path], rehearsal: bool) -> Iterator[tuple[Path, bool]]:
    """Yield the files to try in turn, each with whether it may be another robot's."""
    for source in sources:
        if path := _remembered(source, rehearsal):
            if not path.is_file():
                raise BadInput(
                    f"The calibration of {source} is {path}, which is missing. Put it back, or give another with "
                    f"--calibration. For the default pins and pulses, give --calibration {DEFAULTS}."
                )
            yield path, False
    folders = [Path(), *((run_of(source) or source).resolve().parent for source in sources)]
    # For a real board, what a rehearsal was given is the last resort.
    files = [*(folder / USUAL_FILE for folder in folders), *(_remembered(each, rehearsal=True) for each in sources)]
    yield from ((path, True) for path in dict.fromkeys(file.resolve() for file in files if file and file.is_file()))


def _remembered(source: Path | None, rehearsal: bool) -> Path | None:
    if source is None or (run := run_of(source)) is None:
        return None
    try:
        with open_history(run) as history:
            path = recall(history).settings(rehearsal).get("calibration")
    except GapwalkError as error:
        raise BadInput(f"Cannot tell which calibration {run} has, so give it with --calibration. {error}") from error
    return Path(path) if path else None


def _misfit(calibration: Calibration, body: Body, target: Target) -> str | None:
    """Say why a calibration is not one of this body's parts, or return None if it may be."""
    try:
        calibration.devices(body, target)
    except BadInput as error:
        return str(error)
    # `calibrate` lists every part with its pin. So this is a smaller robot's, such as a hexapod's beside an octopod.
    is_wired = all(getattr(setup, "pin", None) for setup in calibration.actuators.values())
    lacking = [part.name for part in body.actuators if part.name not in calibration.actuators]
    if is_wired and len(calibration.actuators) > len(lacking) > 0:
        return f"It has nothing for {', '.join(lacking)}."
    return None
