"""Killing runs at random moments, and comparing what they resume to with the unbroken run."""

import random
import subprocess
import sys
import time

from host.evolution.history import is_run, open_history

GAPWALK = [sys.executable, "-m", "host"]


def outcome(run):
    with open_history(run) as history:
        scores = [(each.number, each.world, each.fitness.tobytes()) for each in history.generations()]
        return scores, history.checkpoint().population.tobytes(), (run / "best.json").read_bytes()


def start(run, arguments):
    """Returns once the run exists. A kill before that leaves nothing to resume, and nothing lost."""
    command = [*GAPWALK, "evolve", *arguments, "--out", run]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while not is_run(run):
        if process.poll() is not None and not is_run(run):
            raise SystemExit(f"{command} failed")
        time.sleep(0.002)
    return process


def kill_and_resume(folder, kills, arguments, seed=0):
    """For each kill: the generations that it left, and whether the resumed run equals the unbroken one."""
    process, began = start(folder / "unbroken", arguments), time.monotonic()
    process.wait()
    seconds, unbroken, rng = time.monotonic() - began, outcome(folder / "unbroken"), random.Random(seed)
    attempts = 0
    while kills:
        run = folder / f"killed-{(attempts := attempts + 1)}"
        process = start(run, arguments)
        try:
            moment = rng.uniform(0, seconds)
            process.wait(moment)
            seconds = moment  # it had already ended, so that was no kill
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
            with open_history(run) as history:
                left = history.completed
            subprocess.run([*GAPWALK, "resume", run], check=True, capture_output=True)
            kills -= 1
            yield left, outcome(run) == unbroken
