"""Reading a run: a folder with run.sqlite, experiment.toml and, once it has ended, best.json."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from host.experiments.experiment import Experiment
from host.experiments.optimiser_settings import complete_settings
from host.migrations.runs import FORMAT, INHERITED, for_reading
from host.runs.records import Champion, Checkpoint, Generation
from host.simulation.population import Genomes
from host.simulation.world import ROBOT
from host.support.errors import BadInput, GapwalkError
from host.support.files import check_format, validate
from host.support.names import DATABASE
from host.support.paths import WRITTEN_IN, followed
from host.trials.records import RobotTrial, StartRecord

CHECKSUM = "population_crc32"  # stored beside the optimiser's state
RECORDINGS = "recordings"
STORED_FLOAT = "<f8"
_PAGE = 50  # generations per query, so that a slow reader never holds up the writer


class History:
    """Read access to a run's database."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder, self._database = folder, database

    @cached_property
    def experiment(self) -> Experiment:
        source = f"The run {self.folder} is damaged"
        experiment = validate(Experiment, self.fact("experiment"), source)
        experiment = experiment.model_copy(update={"optimiser": complete_settings(experiment.optimiser, source)})
        return experiment.with_references(lambda value: followed(value, self.folder, self.written_in("experiment")))

    def written_in(self, fact: str) -> str | None:
        """Return where the run was when it stored a fact that has paths."""
        folder: str | None = self.fact(f"{fact} {WRITTEN_IN}")
        return folder

    @property
    def inherited_hashes(self) -> list[str]:
        """The hashes that the run was migrated with, for the functions in experiments/digests.py."""
        return list(self.fact(INHERITED) or ())

    @property
    def versions(self) -> dict[str, str]:
        return dict(self.fact("versions"))

    @property
    def completed(self) -> int:
        """How many generations are stored."""
        return int(self._rows("SELECT coalesce(max(number) + 1, 0) FROM generations")[0][0])

    def fact(self, name: str) -> Any:
        """Return a named value that the run has stored about itself, or None."""
        rows = self._rows("SELECT value FROM facts WHERE name = ?", name)
        return self._json(rows[0][0]) if rows else None

    def generations(self, first: int = 0) -> Iterator[Generation]:
        while rows := self._rows("SELECT * FROM generations WHERE number >= ? ORDER BY number LIMIT ?", first, _PAGE):
            yield from map(_generation, rows)
            first = rows[-1][0] + 1

    def generations_in(self, span: range, every: int = 1) -> Iterator[Generation]:
        """Yield every `every`-th generation of the span, and its last."""
        numbers = sorted({*span[::every], span[-1]})
        for page in (numbers[first : first + _PAGE] for first in range(0, len(numbers), _PAGE)):
            query = f"SELECT * FROM generations WHERE number IN ({', '.join('?' * len(page))}) ORDER BY number"
            yield from map(_generation, self._rows(query, *page))

    def generation(self, number: int) -> Generation:
        """Return one completed generation."""
        return next(self.generations_in(range(number, number + 1)))

    def last_generation(self) -> Generation | None:
        return next(self.generations(self.completed - 1), None)

    def trials(self, generations: range | None = None) -> Iterator[RobotTrial]:
        """Yield the robot trials of these generations, or of all. Those of an unfinished generation are included."""
        span = range(self.completed + 1) if generations is None else generations
        query = "SELECT DISTINCT generation FROM trials WHERE generation >= ? AND generation < ? ORDER BY 1"
        for (generation,) in self._rows(query, span.start, span.stop):
            rows = self._rows("SELECT * FROM trials WHERE generation = ? ORDER BY individual, rowid", generation)
            yield from (trial for trial in map(_trial, rows) if trial.individual >= 0)

    def all_trials(self) -> list[RobotTrial]:
        """Return every robot trial, the winners' fresh ones too, in the order in which they ran."""
        return list(map(_trial, self._rows("SELECT * FROM trials ORDER BY generation, rowid")))

    def fresh_trials(self, generation: int) -> list[RobotTrial]:
        """Return the trials that scored the winner when the run ended at this generation, the oldest first."""
        query = "SELECT * FROM trials WHERE generation = ? AND individual < 0 ORDER BY rowid"
        return list(map(_trial, self._rows(query, generation)))

    def recording_path(self, trial: RobotTrial) -> Path:
        """Return where a trial's recording is, if it has one. The end of the name tells scales apart."""
        who = f"fresh-{-trial.individual}" if trial.individual < 0 else f"individual-{trial.individual}"
        return (
            self.folder / RECORDINGS / f"generation-{trial.generation}-{who}-{zlib.crc32(trial.scale.encode()):x}.csv"
        )

    def champions(self) -> list[Champion]:
        """Return the best genomes of evenly spaced generations."""
        rows = self._rows("SELECT * FROM champions ORDER BY generation")
        return [Champion(generation, individual, _floats(genome)) for generation, individual, genome in rows]

    @property
    def trials_spent(self) -> int:
        """How many scores have come from the robot, or from generations in a world that stands in for it."""
        on_robot = self._rows("SELECT count(fitness) FROM trials")[0][0]
        query = "SELECT total(length(fitness)) FROM generations WHERE emulated AND world != ?"
        return int(on_robot + self._rows(query, ROBOT)[0][0] // np.dtype(STORED_FLOAT).itemsize)

    def checkpoint(self) -> Checkpoint | None:
        for generation, size, population, rng_state in self._rows("SELECT * FROM checkpoint"):
            state = self._json(rng_state)
            if state.pop(CHECKSUM, None) != zlib.crc32(population):
                raise _damaged(self.folder, "its last population does not match its checksum")
            return Checkpoint(generation, _floats(population).reshape(size, -1), state)
        return None

    def last_start(self) -> StartRecord | None:
        """Return the last START command that was sent to a board, or was about to be."""
        stored = self.fact("order")
        return StartRecord(*stored) if stored else None

    def start(self) -> Genomes | None:
        """Return the genomes that the run began from, if it was given any."""
        for size, genomes in self._rows("SELECT * FROM start"):
            return _floats(genomes).reshape(size, -1)
        return None

    def _json(self, text: str) -> Any:
        try:
            return json.loads(text)
        except ValueError as error:
            raise _damaged(self.folder, "a part of it cannot be read") from error

    def _rows(self, query: str, *values: object) -> list[Any]:
        with explained(self.folder):
            return self._database.execute(query, values).fetchall()


def is_run(folder: Path) -> bool:
    return (folder / DATABASE).is_file()


def run_of(path: Path) -> Path | None:
    """Return the run that this folder is, or that this file is in. None if there is none."""
    folder = path.parent if path.is_file() else path
    return folder if is_run(folder) else None


@contextmanager
def open_history(folder: Path) -> Iterator[History]:
    """Open a run for reading. That changes nothing, and is safe while the run is being written."""
    with closing(connect(folder)) as database, migrated(folder, database) as current:
        yield History(folder, current)


def migrated(folder: Path, database: sqlite3.Connection) -> AbstractContextManager[sqlite3.Connection]:
    """Return the database in today's format, to be used in a `with`. For an older run, that is a temporary copy."""
    with explained(folder):
        return closing(for_reading(database, folder))


def connect(folder: Path) -> sqlite3.Connection:
    """Open a run's database, and check its format."""
    if not is_run(folder):
        raise BadInput(f"{folder} is not a run: it has no {DATABASE}. Give the --out folder of `gapwalk evolve`.")
    with explained(folder):
        database = sqlite3.connect(folder / DATABASE, timeout=60)
        try:
            _check_file(folder, database)
        except BaseException:
            database.close()
            raise
    return database


def _check_file(folder: Path, database: sqlite3.Connection) -> None:
    with database:
        database.execute("BEGIN")  # so that no writer changes the file's length meanwhile
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        version, pages, page_bytes = (
            database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("user_version", "page_count", "page_size")
        )
        missing = pages * page_bytes - (folder / DATABASE).stat().st_size
    if version < 1 or "facts" not in tables:
        raise BadInput(f"{folder / DATABASE} is empty or not gapwalk's. Check the folder, or restore it from a copy.")
    check_format(version, FORMAT, f"The run {folder}")
    if missing > 0:  # SQLite would read them as zeros
        raise _damaged(folder, f"its last {missing:,} bytes are missing")


def check_integrity(folder: Path, database: sqlite3.Connection) -> None:
    """Check every page. That takes time, so it is done only before a run goes on."""
    with explained(folder):
        (found,) = database.execute("PRAGMA quick_check(1)").fetchone()
    if found != "ok":
        raise _damaged(folder, "SQLite finds faults in it")


def _damaged(folder: Path, cause: object) -> BadInput:
    return BadInput(
        f"{folder / DATABASE} is damaged: {cause}. Restore it from a copy, or begin a new run with --start-from and "
        "this one's best.json."
    )


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn SQLite's errors into messages that say what to do."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        # The plain SQLITE_ERROR is for a table or a column that is missing.
        if not isinstance(error, sqlite3.OperationalError) or getattr(error, "sqlite_errorcode", 1) == 1:
            raise _damaged(folder, error) from error
        raise GapwalkError(
            f"Cannot use {folder / DATABASE}: {error}. Check that the disk has room and can be written; "
            "`gapwalk resume` then goes on from what was stored."
        ) from error


def _generation(row: Any) -> Generation:
    number, world, emulated, fitness, told, digest, scale, genome_ids = row
    scores, ids = (_floats(fitness), _floats(told or fitness)), tuple(json.loads(genome_ids or "[]"))
    return Generation(number, world, bool(emulated), *scores, digest, scale, ids)


def _trial(row: Any) -> RobotTrial:
    generation, individual, fitness, simulated, emulated, target, counters, genome, scale, scenarios = row
    measured = (json.loads(counters), _floats(genome), scale, json.loads(scenarios))
    return RobotTrial(generation, individual, fitness, simulated, bool(emulated), target, *measured)


def _floats(blob: bytes) -> Genomes:
    return np.frombuffer(blob, STORED_FLOAT).astype(np.float64)
