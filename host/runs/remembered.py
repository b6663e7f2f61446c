"""The board settings that a run remembers. Those of rehearsals on an emulator are kept apart from the real robot's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from host.boards.board import is_emulated
from host.boards.emulation.launch import emulated_speed
from host.runs.history import History
from host.runs.store import HOOKUP, REHEARSAL_HOOKUP, Store
from host.support.paths import followed_path

_REHEARSED_LAST = "rehearsed_last"  # a run's fact


class Remembered(NamedTuple):
    """Each table has the fields of BoardSettings that have been given."""

    real: dict[str, Any]
    rehearsal: dict[str, Any]
    rehearsed_last: bool

    def settings(self, rehearsal: bool) -> dict[str, Any]:
        """Return those for a rehearsal, or for the real robot, which never gets a rehearsal's port or calibration."""
        if rehearsal:
            return self.real | self.rehearsal
        return _without(self.rehearsal, "port", "calibration") | self.real


def is_rehearsal(port: str | None) -> bool:
    """Whether the board on this port is emulated, by this command or by a `gapwalk emulate`."""
    return port is not None and (is_emulated(port) or emulated_speed(port) is not None)


def recall(history: History) -> Remembered:
    """Return what a run remembers, with its files followed to where they are now."""
    return Remembered(_table(history, HOOKUP), _table(history, REHEARSAL_HOOKUP), bool(history.fact(_REHEARSED_LAST)))


def with_settings(before: Remembered, settings: Mapping[str, Any], rehearsal: bool) -> Remembered:
    """Add each setting that is not None. Later rehearsals take over the real robot's new calibration."""
    given = {name: value for name, value in settings.items() if value is not None}
    if rehearsal:
        return before._replace(rehearsal=before.rehearsal | given)
    rehearsing = _without(before.rehearsal, "calibration") if "calibration" in given else before.rehearsal
    return before._replace(real=before.real | given, rehearsal=rehearsing)


def as_facts(remembered: Remembered) -> dict[str, Any]:
    return dict(zip((HOOKUP, REHEARSAL_HOOKUP, _REHEARSED_LAST), remembered, strict=True))


def remember(store: Store, settings: Mapping[str, Any], rehearsal: bool) -> None:
    """Store these settings, as those that the run last went on with."""
    store.set_facts(as_facts(with_settings(recall(store), settings, rehearsal)._replace(rehearsed_last=rehearsal)))


def _table(history: History, fact: str) -> dict[str, Any]:
    stored = {name: value for name, value in (history.fact(fact) or {}).items() if value is not None}
    for name in stored.keys() & {"target", "calibration", "camera"}:
        if (path := Path(stored[name])).is_absolute():
            path = followed_path(path, history.folder, history.written_in(fact))
            stored[name] = str(path) if path.exists() else stored[name]
    return stored


def _without(settings: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in names}
