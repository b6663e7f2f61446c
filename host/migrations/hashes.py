"""The hashes that versions up to 0.2.0 stored, frozen. They hashed every field, so the defaults are frozen too.

A hash cannot be converted without the robot that it was made from. So a migrated run keeps its hashes, and these
functions tell whether one still has its meaning. Each takes the plain data that today's hash is made from. A key that
those versions did not have gives another hash, as it should.
"""

import ast
import hashlib
import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from host.migrations.files import FORMAT_1_SERVOS

Table = Mapping[str, Any]

# Each model's fields in their order, with their defaults. A list holds the fields of its items.
_TERM = {"source": None, "weight": None}
_NETWORK = {
    "tick_ms": None,
    "centred": False,
    "inputs": [],
    "outputs": [{"name": None, "neuron": None}],
    "parameters": [{"name": None, "kind": None, "low": None, "high": None}],
    "gates": [{"terms": [_TERM]}],
    "neurons": [{"name": None, "bias": None, "rate": None, "start": 0, "synapses": [_TERM | {"gate": None}]}],
}
_PART = {"name": None, "kind": None}
_VARIABLE = {"name": None, "rule": None, "low": -(1 << 30), "high": 1 << 30, "start": 0}
_BODY = {"sensors": [_PART], "actuators": [_PART], "before": [_VARIABLE], "after": [_VARIABLE], "counters": []}
_SETUPS: dict[str, list[dict[str, Any]]] = {
    "actuators": [
        {"reversed": False},
        {"in1": None, "in2": None, "reversed": False, "dead_percent": 0, "top_percent": 100},
        {"centre_us": 1500, "range_us": 300, "reversed": False, "speed_us_per_s": 3000},
    ],
    "sensors": [
        {},
        {"zero": 0, "full": 1023},
        {"pin_b": None, "counts_per_turn": None, "reversed": False},
        {"forward": "x", "up": "z", "offset": 0},
        {"echo": None, "metre_mm": 1000},
    ],
}
_OPTIMISER = {"kind", "population", "mutation_rate", "mutation_sd", "elites", "survivors", "sigma"}
_TRIALS = {"best": None, "pause": False, "rest_seconds": 0, "untethered": False, "measure": None, "fresh": 3}
_TRIALS_END = {"attempts": 3, "patience_seconds": 600.0, "emulated_physics": False}
_SEARCH = {"tries": 1, "good_enough": None, "min_generations": 1}
_METRIC: dict[str, Any] = {
    "world": "sim",
    "value": "worst",
    "at_least": {},
    "at_most": {},
    "last_generations": None,
    "best": 10,
}
_ADAPTING = {"trials": 10, "method": "repertoire"}


def fingerprint(network: Table, counters: Sequence[str], genes: Sequence[float]) -> str:
    return str(zlib.crc32(repr((_json(_NETWORK, network), counters, *genes)).encode()))


def world(robot: Table) -> str:
    return _hash(_robot(**robot))


def trial(
    function: Any, marker_mm: float | None, robot: Table, calibration: Table, emulated: bool, physics: bool
) -> str:
    setups = {
        table: {name: _setup(kinds, given) for name, given in calibration.get(table, {}).items()}
        for table, kinds in _SETUPS.items()
    }
    if calibration.get("servos", FORMAT_1_SERVOS) != FORMAT_1_SERVOS:
        setups["servos"] = calibration["servos"]
    return _hash(_code(function), marker_mm, _robot(**robot), json.dumps(setups, sort_keys=True), emulated, physics)


def function(function: Any, robot: Table) -> str:
    return _hash(function, _robot(**robot))


def repertoire(genome: Sequence[float], robot: Table) -> str:
    return _hash(genome, _robot(**robot))


def condition(meaning: Table, whole_optimiser: Table, body: Table) -> str | None:
    """Return the end of the name of a condition's folder in a study. None for a model robot, whose physics changed."""
    if any("travel_deg" in part for part in body["actuators"]):
        return None
    given = meaning["experiment"]
    optimiser = {key: value for key, value in whole_optimiser.items() if key in _OPTIMISER or key in given["optimiser"]}
    trials = _TRIALS | _TRIALS_END | given["trials"]
    if trials["fresh"] == _TRIALS["fresh"]:
        del trials["fresh"]
    settings = {"format": 1, "schedule": "100sim", "robot": {}, "optimiser": {}, "trials": {}} | given
    settings |= {"optimiser": optimiser | {"kind": given["optimiser"]["kind"]}, "trials": trials}
    if "search" in given:
        settings["search"] = _SEARCH | given["search"]
    code = {(table, key): files for table, key, files in meaning["code"]}
    metrics = {name: _Model("Measure", _METRIC | metric) for name, metric in meaning["metrics"].items()}
    adapting = None if meaning["adapt"] is None else _Model("Adapting", _ADAPTING | meaning["adapt"])
    later = (meaning["varied_bodies"], adapting) if meaning["varied_bodies"] or adapting else ()
    return _hash(meaning["name"], settings, code, metrics, meaning["target"], *meaning["data"], *later)[:8]


class _Model:
    """Has the repr of a pydantic model."""

    def __init__(self, name: str, fields: Table) -> None:
        self._name, self._fields = name, fields

    def __repr__(self) -> str:
        return f"{self._name}({', '.join(f'{key}={value!r}' for key, value in self._fields.items())})"


def _robot(body: Table, code: Any, flaws: Table | None) -> str:
    return "#" + _hash(_json(_BODY, body), _code(code), *([json.dumps(flaws, sort_keys=True)] if flaws else []))


def _code(code: Any) -> Any:
    if not isinstance(code, list):
        return code
    return [ast.unparse(part) if isinstance(part, ast.AST) else part for part in code]


def _setup(kinds: Sequence[dict[str, Any]], given: dict[str, Any]) -> dict[str, Any]:
    """A part's table was taken for the first kind that knew most of its keys."""
    return {"pin": None} | max(kinds, key=lambda defaults: len(defaults.keys() & given)) | given


def _json(fields: Table, given: Table) -> str:
    return json.dumps(_filled(fields, given), separators=(",", ":"), ensure_ascii=False)


def _filled(fields: Table, given: Table) -> dict[str, Any]:
    items = {
        name: [_filled(default[0], item) for item in given.get(name, ())]
        for name, default in fields.items()
        if isinstance(default, list) and default
    }
    return {**fields, **given, **items}


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
