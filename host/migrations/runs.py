"""Bringing a run's database up to today's format.

Format 2 added scales, the checksums of genomes and the champions. Format 3 has hashes that do not change with the code.
"""

import json
import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from host.migrations.files import guess_written_in
from host.support.usercode import is_reference, split

FORMAT = 3
INHERITED = "inherited_hashes"  # a run's fact: the hashes that it held when it was migrated
_UNSCALED_MEASURE = "unscaled_measure"  # a run's fact: what scored the trials that have no scale
_NEXT_GENERATION = "(SELECT coalesce(max(number) + 1, 0) FROM generations)"
_TABLES_OF_FORMAT_2 = """
ALTER TABLE generations ADD COLUMN scale TEXT NOT NULL DEFAULT '';
ALTER TABLE generations ADD COLUMN genome_ids TEXT;
ALTER TABLE trials RENAME TO old_trials;
CREATE TABLE trials (
    generation INTEGER, individual INTEGER, fitness REAL, simulated REAL NOT NULL, emulated INTEGER NOT NULL,
    target TEXT NOT NULL, counters TEXT NOT NULL, genome BLOB NOT NULL, scale TEXT NOT NULL, scenarios TEXT NOT NULL,
    PRIMARY KEY (generation, individual, scale));
INSERT INTO trials SELECT *, '', '{}' FROM old_trials;
DROP TABLE old_trials
"""
_CHAMPIONS = "CREATE TABLE IF NOT EXISTS champions (generation INTEGER PRIMARY KEY, individual INTEGER, genome BLOB)"

Facts = dict[str, Any]


def for_reading(database: sqlite3.Connection, folder: Path) -> sqlite3.Connection:
    """Return the database, or if it is of an older format, a migrated temporary copy. The run is not written."""
    if _format(database) == FORMAT:
        return database
    copy = sqlite3.connect("")
    database.backup(copy)
    _migrate(copy, folder)
    return copy


def save_migrated(copy: sqlite3.Connection, database: sqlite3.Connection, folder: Path) -> None:
    """Replace a locked run's database with its migrated copy. The original is kept, as run.format-N.sqlite.

    SQLite makes each backup in one transaction, so a kill leaves the run as it was.
    """
    with closing(sqlite3.connect(folder / f"run.format-{_format(database)}.sqlite")) as original:
        database.backup(original)
    copy.backup(database)


def adopt_unscaled_trials(database: sqlite3.Connection, scale: str, emulated: bool) -> None:
    """Let a generation that was interrupted in format 1 go on, if all that is known of its scale is the same."""
    same_measure = (_UNSCALED_MEASURE, json.dumps(scale.rpartition("#")[0]))
    if database.execute("SELECT 1 FROM facts WHERE (name, value) = (?, ?)", same_measure).fetchall():
        database.execute(
            f"UPDATE OR IGNORE trials SET scale = ? WHERE (generation, scale, emulated) = ({_NEXT_GENERATION}, '', ?)",
            (scale, emulated),
        )


def _format(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _migrate(database: sqlite3.Connection, folder: Path) -> None:
    if (found := _format(database)) == FORMAT:  # another process has just done it
        return
    with database:
        for statement in [*(_TABLES_OF_FORMAT_2.split(";") if found == 1 else ()), _CHAMPIONS]:
            database.execute(statement)
        try:
            facts = {name: json.loads(value) for name, value in database.execute("SELECT * FROM facts")}
            _note_where_written(facts, folder)
            _set_rehearsal_apart(facts)
            _note_hashes(database, facts, folder)
            _tell_individuals_apart(database)
            _complete_checkpoint(database, facts)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise sqlite3.DatabaseError("a part of it cannot be read") from error
        rows = [(name, json.dumps(value)) for name, value in facts.items()]
        database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)
        database.execute(f"PRAGMA user_version = {FORMAT}")


def _note_where_written(facts: Facts, folder: Path) -> None:
    """Format 1 stored absolute paths, and not where the run was."""
    experiment, board = facts["experiment"], facts.get("hookup") or {}
    references = (experiment["robot"]["kind"], experiment["optimiser"]["kind"], experiment["trials"].get("measure"))
    files = {
        "experiment": [split(each)[0] for each in references if is_reference(each)],
        "hookup": [Path(board["calibration"])] if board.get("calibration") else [],
    }
    for name, paths in files.items():
        if f"{name} written_in" not in facts:
            facts[f"{name} written_in"] = guess_written_in(paths[0], folder) if paths else str(folder.resolve())


def _set_rehearsal_apart(facts: Facts) -> None:
    """One table held the board settings of the real robot and those of an emulated one."""
    port = (facts.get("hookup") or {}).get("port") or ""
    if "rehearsed_last" not in facts and (port.lower() == "emulated" or Path(port + ".emulated").is_file()):
        facts["rehearsal_hookup"], facts["rehearsal_hookup written_in"] = facts["hookup"], facts["hookup written_in"]
        facts |= {"hookup": {}, "rehearsed_last": True}


def _note_hashes(database: sqlite3.Connection, facts: Facts, folder: Path) -> None:
    scales = [scale for (scale,) in database.execute("SELECT scale FROM generations UNION SELECT scale FROM trials")]
    hashes = {scale.rpartition("#")[2] for scale in scales if scale} | set(_hashes_of_adaptations(folder))
    if "fingerprint" in facts:  # a search's spare try has none
        facts["fingerprint"] = str(facts["fingerprint"])
        hashes.add(facts["fingerprint"])
    facts[INHERITED] = sorted(hashes)
    if "" in scales:
        measure = facts["experiment"]["trials"].get("measure") or "counters"
        facts[_UNSCALED_MEASURE] = split(measure)[1] + "()" if is_reference(measure) else measure


def _hashes_of_adaptations(folder: Path) -> Iterator[str]:
    for path in [*folder.glob("repertoire.json"), *folder.glob("adaptations/*.json")]:
        yield from re.findall(r'#([0-9a-f]{12})"', path.read_text("utf-8", "replace"))


def _tell_individuals_apart(database: sqlite3.Connection) -> None:
    """Format 1 did not say which individuals have the same genome, so each counts as another. No checksum is < 0."""
    query = "SELECT number, length(fitness) / 8 FROM generations WHERE emulated AND world != 'robot' AND scale = ''"
    for number, size in database.execute(query).fetchall():
        ids = [-1 - number * size - individual for individual in range(size)]
        database.execute("UPDATE generations SET genome_ids = ? WHERE number = ?", (json.dumps(ids), number))


def _complete_checkpoint(database: sqlite3.Connection, facts: Facts) -> None:
    for generation, population, text in database.execute("SELECT generation, population, rng_state FROM checkpoint"):
        state = {"population_crc32": zlib.crc32(population)} | json.loads(text)
        if facts["experiment"]["optimiser"]["kind"] == "cmaes":
            _break_ties(database, before=state.pop("skips_ties_from", generation))
        database.execute("UPDATE checkpoint SET rng_state = ?", (json.dumps(state),))


def _break_ties(database: sqlite3.Connection, before: int) -> None:
    """In format 1, CMA-ES learnt from a generation of equal scores, in the population's order. So must its replay."""
    query = "SELECT number, coalesce(told, fitness) FROM generations WHERE number < ?"
    for number, blob in database.execute(query, (before,)).fetchall():
        if (told := np.frombuffer(blob, "<f8")).min() == told.max():
            ranks = np.arange(len(told), 0, -1).astype("<f8")
            database.execute("UPDATE generations SET told = ? WHERE number = ?", (ranks.tobytes(), number))
