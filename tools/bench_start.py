"""The time of a whole `gapwalk evolve octopod`, with nothing compiled yet and later, beside another checkout's.

git worktree add ../release b2d573b && python -m tools.bench_start ../release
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
        began = time.perf_counter()
        subprocess.run(
            command, cwd=checkout, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True, capture_output=True
        )
        return time.perf_counter() - began


def main():
    checkouts = (Path(sys.argv[1]), Path(__file__).parent.parent)
    with tempfile.TemporaryDirectory() as cache:

        def compare(what, seeds, average):
            times = [[evolve(checkout, cache, seed) for checkout in checkouts] for seed in seeds]  # in turn, for noise
            theirs, ours = map(average, zip(*times, strict=True))
            print(f"{what}: {ours:.1f} s against {theirs:.1f} s, {theirs / ours:.2f} times as quick", flush=True)

        compare("The first run", [1], statistics.mean)
        compare(f"Later, seed 1, median of {REPEATS}", [1] * REPEATS, statistics.median)
        compare(f"Later, mean of {len(SEEDS)} seeds", SEEDS, statistics.mean)


if __name__ == "__main__":
    main()
