"""Writing a run. Every write is one transaction, so a kill at any moment leaves a run that can be resumed."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import filelock

from host.migrations.runs import FORMAT, adopt_unscaled_trials, save_migrated
from host.recordings.recording import Recording
from host.runs.history import CHECKSUM, STORED_FLOAT, History, check_integrity, connect, explained, is_run, migrated
from host.runs.records import Champion, Checkpoint, Generation
from host.simulation.population import Genomes
from host.support.errors import BadInput, GapwalkError
from host.support.names import DATABASE
from host.support.paths import WRITTEN_IN
from host.trials.records import RobotTrial, StartRecord

_LOCK = "run.lock"
HOOKUP, REHEARSAL_HOOKUP = "hookup", "rehearsal_hookup"  # facts: the board settings
_WITH_PATHS = {"experiment", HOOKUP, REHEARSAL_HOOKUP}  # facts
_DRAFT = DATABASE + ".part"
_SCHEMA = f"""
PRAGMA user_version = {FORMAT};
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE generations (
    number INTEGER PRIMARY KEY, world TEXT NOT NULL, emulated INTEGER NOT NULL,
    fitness BLOB NOT NULL, told BLOB, digest INTEGER, scale TEXT NOT NULL, genome_ids TEXT);
CREATE TABLE trials (
    generation INTEGER, individual INTEGER, fitness REAL, simulated REAL NOT NULL, emulated INTEGER NOT NULL,
    target TEXT NOT NULL, counters TEXT NOT NULL, genome BLOB NOT NULL, scale TEXT NOT NULL, scenarios TEXT NOT NULL,
    PRIMARY KEY (generation, individual, scale));
CREATE TABLE checkpoint (generation INTEGER, size INTEGER, population BLOB, rng_state TEXT);
CREATE TABLE start (size INTEGER, genomes BLOB);
CREATE TABLE champions (generation INTEGER PRIMARY KEY, individual INTEGER, genome BLOB);
"""


class Store(History):
    """Read and write access to a run's database.

    An older run is read from its migrated `copy` until the first write, so that a refused command leaves it as it was.
    """

    def __init__(self, folder: Path, database: sqlite3.Connection, copy: sqlite3.Connection | None = None) -> None:
        super().__init__(folder, copy or database)
        self._on_disk = database

    def set_facts(self, facts: Mapping[str, Any]) -> None:
        vars(self).pop("experiment", None)  # which is cached
        facts = {**facts, **{f"{name} {WRITTEN_IN}": str(self.folder.resolve()) for name in _WITH_PATHS & set(facts)}}
        with self._transaction() as database:
            rows = [(name, json.dumps(value)) for name, value in facts.items()]
            database.executemany("INSERT OR REPLACE INTO main.facts VALUES (?, ?)", rows)

    def set_start(self, genomes: Genomes) -> None:
        with self._transaction() as database:
            database.execute("INSERT INTO start VALUES (?, ?)", (len(genomes), _blob(genomes)))

    def add_generations(
        self, generations: Sequence[Generation], checkpoint: Checkpoint, champions: Sequence[Champion] = ()
    ) -> None:
        rows, best = map(_generation_row, generations), ((*place, _blob(genome)) for *place, genome in champions)
        generation, population, state = checkpoint
        blob = _blob(population)
        with self._transaction() as database:
            database.executemany("INSERT INTO generations VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
            database.executemany("INSERT INTO champions VALUES (?, ?, ?)", best)
            database.execute("DELETE FROM checkpoint")
            database.execute(
                "INSERT INTO checkpoint VALUES (?, ?, ?, ?)",
                (generation, len(population), blob, json.dumps(state | {CHECKSUM: zlib.crc32(blob)})),
            )

    def replace_generations(self, other: Path, facts: Mapping[str, Any]) -> None:
        """Take over the generations of the run in another folder, and set the facts, in one step."""
        with self._transaction() as database:
            database.execute("ATTACH ? AS other", (str(other / DATABASE),))
            for table in ("generations", "champions", "checkpoint"):
                database.execute(f"DELETE FROM main.{table}")
                database.execute(f"INSERT INTO main.{table} SELECT * FROM other.{table}")
            self.set_facts(facts)
        self._rows("DETACH other")

    def add_trial(self, trial: RobotTrial) -> None:
        *plain, counters, genome, scale, scenarios = trial
        row = (*plain, json.dumps(counters), _blob(genome), scale, json.dumps(scenarios))
        with self._transaction() as database:
            database.execute("INSERT INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def add_recording(self, trial: RobotTrial, recording: Recording) -> None:
        path = self.recording_path(trial)
        path.parent.mkdir(exist_ok=True)
        recording.save(path)

    def begin_trials(self, scale: str, emulated: bool) -> None:
        """Get ready for trials on the robot, on this scale."""
        with self._transaction() as database:
            adopt_unscaled_trials(database, scale, emulated)

    def set_last_start(self, start: StartRecord) -> None:
        self.set_facts({"order": start})

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with explained(self.folder):
            if self._database is not self._on_disk:
                save_migrated(self._database, self._on_disk, self.folder)
                self._database = self._on_disk
            with self._database:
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
        check_integrity(folder, database)
        with migrated(folder, database) as copy:
            yield Store(folder, database, copy)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock file, or fail at once if it is taken. The system releases it however the process ends."""
    try:
        held = filelock.FileLock(path).acquire(timeout=0)
    except filelock.Timeout as error:
        raise GapwalkError(f"Another gapwalk process is writing {path.parent}. Wait for it, or stop it.") from error
    with held:
        yield


def _generation_row(generation: Generation) -> tuple[Any, ...]:
    number, world, emulated, fitness, told, digest, scale, genome_ids = generation
    scores = _blob(fitness), None if told is fitness else _blob(told)
    return number, world, emulated, *scores, digest, scale, json.dumps(genome_ids) if genome_ids else None


def _blob(values: Genomes) -> bytes:
    return values.astype(STORED_FLOAT, copy=False).tobytes()
