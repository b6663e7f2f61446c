"""Killing commands at random moments, and comparing what they resume to with the unbroken result."""

import json
import random
import shutil
import subprocess
import sys
import time

from host.adaptation.records import adaptation_files
from host.runs.history import is_run, open_history

GAPWALK = [sys.executable, "-m", "host"]


def outcome(run):
    with open_history(run) as history:
        scores = [(each.number, each.world, each.fitness.tobytes()) for each in history.generations()]
        trials = [
            (each.generation, each.individual, each.fitness, each.genome.tobytes()) for each in history.all_trials()
        ]
        champions = [(each.generation, each.genome.tobytes()) for each in history.champions()]
        return scores, trials, champions, history.checkpoint().population.tobytes(), controller(run / "best.json")


def controller(path):
    return json.loads(path.read_text()) | {"written_in": None}


class Evolving:
    """`gapwalk evolve`, and then `gapwalk resume`."""

    def __init__(self, *arguments):
        self.arguments = arguments

    def start(self, run):
        """Returns once the run exists. A kill before that leaves nothing to resume, and nothing lost."""
        process = quietly("evolve", *self.arguments, "--out", run)
        while not is_run(run):
            if process.poll() is not None and not is_run(run):
                raise SystemExit(f"{process.args} failed")
            time.sleep(0.002)
        return process

    def stored(self, run):
        with open_history(run) as history:
            return history.completed

    def go_on(self, run):
        subprocess.run([*GAPWALK, "resume", run], check=True, capture_output=True)

    outcome = staticmethod(outcome)


class Adapting:
    """`gapwalk adapt` on a copy of a finished run, and then the same again."""

    def __init__(self, finished_run, *arguments):
        self.finished_run, self.arguments = finished_run, arguments

    def start(self, run):
        """If there is a repertoire, it returns once the trials begin, or most kills would hit the start-up."""
        shutil.copytree(self.finished_run, run)
        has_repertoire, process = (run / "repertoire.json").exists(), quietly("adapt", run, *self.arguments)
        while has_repertoire and not adaptation_files(run) and process.poll() is None:
            time.sleep(0.002)
        return process

    def stored(self, run):
        return sum(len(json.loads(path.read_text())["trials"]) for path in adaptation_files(run))

    def go_on(self, run):
        if not any(json.loads(path.read_text())["chosen"] is not None for path in adaptation_files(run)):
            subprocess.run([*GAPWALK, "adapt", run, *self.arguments], check=True, capture_output=True)

    def outcome(self, run):
        records = [json.loads(path.read_text()) | {"last_start": None} for path in adaptation_files(run)]
        return records, controller(run / "adapted.json"), outcome(run)


def quietly(*arguments):
    return subprocess.Popen([*GAPWALK, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def kill_and_resume(folder, kills, work, seed=0):
    """For each kill: the generations or trials that it left, and whether the result equals the unbroken one."""
    process, began = work.start(folder / "unbroken"), time.monotonic()
    assert process.wait() == 0
    seconds, unbroken, rng = time.monotonic() - began, work.outcome(folder / "unbroken"), random.Random(seed)
    attempts = 0
    while kills:
        run = folder / f"killed-{(attempts := attempts + 1)}"
        process = work.start(run)
        try:
            moment = rng.uniform(0, seconds)
            process.wait(moment)
            seconds = moment  # it had already ended, so that was no kill
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
            left = work.stored(run)
            work.go_on(run)
            kills -= 1
            yield left, work.outcome(run) == unbroken
        shutil.rmtree(run)
