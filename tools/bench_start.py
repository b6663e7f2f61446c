"""The time of a whole `gapwalk evolve octopod`, with nothing compiled yet and later, alone or beside a checkout's.

python -m tools.bench_start [CHECKOUT]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SEEDS = range(1, 11)
REPEATS = 5


def evolve(checkout, cache, seed):
    with tempfile.TemporaryDirectory() as run:
        command = [sys.executable, "-m", "host", "evolve", "octopod", "--seed", str(seed), "--out", run]
        own = {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": str(checkout)}
        began = time.perf_counter()
        subprocess.run(command, cwd=checkout, env=os.environ | own, check=True, capture_output=True)
        return time.perf_counter() - began


def main():
    checkouts = [Path(__file__).parent.parent, *(Path(each).resolve() for each in sys.argv[1:])]
    with tempfile.TemporaryDirectory() as cache:

        def compare(what, seeds, average):
            times = [[evolve(checkout, cache, seed) for checkout in checkouts] for seed in seeds]  # in turn, for noise
            ours, *others = map(average, zip(*times, strict=True))
            against = "".join(f", {ours / theirs:.2f} times the other's {theirs:.2f} s" for theirs in others)
            print(f"{what}: {ours:.2f} s{against}", flush=True)

        compare("The first run", [1], statistics.mean)
        compare(f"Later, seed 1, median of {REPEATS}", [1] * REPEATS, statistics.median)
        compare(f"Later, mean of {len(SEEDS)} seeds", SEEDS, statistics.mean)


if __name__ == "__main__":
    main()
