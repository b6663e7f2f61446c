"""Time `gapwalk evolve PRESET` over many seeds, against the same command with a single try.

python -m tools.bench_search octopod DIR [--seeds 100]. The runs stay in DIR, for tools.measure_transfer.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

from host.evolution.history import open_history
from host.evolution.search import SCORES
from host.robots.catalog import presets

SINGLE_EVERY = 5  # a single try takes the same time for any seed


def seconds(experiment, seed, out):
    began = time.perf_counter()
    command = [sys.executable, "-m", "host", "evolve", experiment, "--seed", str(seed), "--out", out]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset")
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int, default=100)
    options = parser.parse_args()
    searches, singles, tries = [], [], Counter()
    with tempfile.TemporaryDirectory() as scratch:
        single = Path(scratch, "single.toml")
        single.write_text(presets()[options.preset].read_text().replace("\ntries = ", "\ntries = 1 # "))
        seconds(single, 0, Path(scratch, "warm-up"))
        for seed in range(1, options.seeds + 1):
            searches.append(seconds(options.preset, seed, run := options.out / f"seed-{seed}"))
            with open_history(run) as history:
                tries[len(history.fact(SCORES))] += 1
            if seed % SINGLE_EVERY == 1:
                singles.append(seconds(single, seed, Path(scratch, str(seed))))
    print("runs by their number of tries:", dict(sorted(tries.items())))
    print(f"{fmean(searches):.2f} s against {fmean(singles):.2f} s: {fmean(searches) / fmean(singles):.2f} times")


if __name__ == "__main__":
    main()
