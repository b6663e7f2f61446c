"""Writing a run. Every write is one transaction, so a kill at any moment leaves a run that can be resumed."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import filelock

from host.errors import BadInput, GapwalkError
from host.evolution.history import DATABASE, FORMAT, STORED_FLOAT, History, connect, explained, is_run
from host.evolution.records import Checkpoint, Generation
from host.robot import Genomes
from host.worlds.robot.records import RobotTrial, StartRecord

_LOCK = "run.lock"
_DRAFT = DATABASE + ".part"
_SCHEMA = f"""
PRAGMA user_version = {FORMAT};
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE generations (
    number INTEGER PRIMARY KEY, world TEXT NOT NULL, emulated INTEGER NOT NULL,
    fitness BLOB NOT NULL, told BLOB, digest INTEGER);
CREATE TABLE trials (
    generation INTEGER, individual INTEGER, fitness REAL, simulated REAL NOT NULL, emulated INTEGER NOT NULL,
    target TEXT NOT NULL, counters TEXT NOT NULL, genome BLOB NOT NULL, PRIMARY KEY (generation, individual));
CREATE TABLE checkpoint (generation INTEGER, size INTEGER, population BLOB, rng_state TEXT);
CREATE TABLE start (size INTEGER, genomes BLOB);
"""


class Store(History):
    """Read and write access to a run's database."""

    def set_facts(self, facts: Mapping[str, Any]) -> None:
        with self._transaction() as database:
            rows = [(name, json.dumps(value)) for name, value in facts.items()]
            database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)

    def set_start(self, genomes: Genomes) -> None:
        with self._transaction() as database:
            database.execute("INSERT INTO start VALUES (?, ?)", (len(genomes), _blob(genomes)))

    def add_generations(self, generations: Sequence[Generation], checkpoint: Checkpoint) -> None:
        rows = (
            (number, world, emulated, _blob(fitness), None if told is fitness else _blob(told), digest)
            for number, world, emulated, fitness, told, digest in generations
        )
        generation, population, state = checkpoint
        with self._transaction() as database:
            database.executemany("INSERT INTO generations VALUES (?, ?, ?, ?, ?, ?)", rows)
            database.execute("DELETE FROM checkpoint")
            database.execute(
                "INSERT INTO checkpoint VALUES (?, ?, ?, ?)",
                (generation, len(population), _blob(population), json.dumps(state)),
            )

    def add_trial(self, trial: RobotTrial) -> None:
        *plain, counters, genome = trial
        with self._transaction() as database:
            database.execute(
                "INSERT INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*plain, json.dumps(counters), _blob(genome))
            )

    def set_last_start(self, start: StartRecord) -> None:
        self.set_facts({"order": start})

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with explained(self.folder), self._database:
            yield self._database


def require_unused(folder: Path) -> None:
    """Raise BadInput unless a new run can be created in this folder."""
    if is_run(folder):
        raise BadInput(
            f"{folder} already holds a run, and a run is never overwritten. Continue it with `gapwalk resume`, "
            "or choose another --out."
        )
    if folder.exists() and (not folder.is_dir() or any(path.name not in (_LOCK, _DRAFT) for path in folder.iterdir())):
        raise BadInput(f"{folder} already exists and is not an empty folder. Choose another --out.")


@contextmanager
def create_store(folder: Path, facts: Mapping[str, Any], start: Genomes | None) -> Iterator[Store]:
    """Create a run's database, and hold it open and locked."""
    require_unused(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / _LOCK):
        require_unused(folder)
        draft = folder / _DRAFT
        draft.unlink(missing_ok=True)
        with explained(folder), closing(sqlite3.connect(draft)) as database:
            # The draft needs no journal: it only counts once it is renamed.
            database.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {_SCHEMA}")
            store = Store(folder, database)
            store.set_facts(facts)
            if start is not None:
                store.set_start(start)
        draft.replace(folder / DATABASE)
        with closing(connect(folder)) as database:
            yield Store(folder, database)


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """Hold an existing run's database open and locked."""
    with closing(connect(folder)) as database, locked(folder / _LOCK):
        yield Store(folder, database)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock file, or fail at once if it is taken. The system releases it however the process ends."""
    try:
        held = filelock.FileLock(path).acquire(timeout=0)
    except filelock.Timeout as error:
        raise GapwalkError(f"Another gapwalk process is writing {path.parent}. Wait for it, or stop it.") from error
    with held:
        yield


def _blob(values: Genomes) -> bytes:
    return values.astype(STORED_FLOAT, copy=False).tobytes()
