"""Time and peak memory of `gapwalk evolve octopod` with ten times the generations, and ten times the population.

python -m tools.bench_scaling
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def evolve(generations, population):
    with tempfile.TemporaryDirectory() as folder:
        experiment = Path(folder) / "experiment.toml"
        experiment.write_text(f'format = 1\n[robot]\nkind = "walker"\n[optimiser]\npopulation = {population}\n')
        options = ["--generations", str(generations), "--out", Path(folder) / "run"]
        began = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "host", "evolve", experiment, *options],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return time.perf_counter() - began, usage.ru_maxrss / 1024


def main():
    evolve(1, 100)  # compiles
    start_up, _ = evolve(1, 100)
    usual = None
    for generations, population in ((3500, 100), (35_000, 100), (3500, 1000)):
        seconds, megabytes = evolve(generations, population)
        usual = usual or seconds - start_up
        print(
            f"{generations} generations of {population}: {seconds:.1f} s and {megabytes:.0f} MB; "
            f"{(seconds - start_up) / usual:.1f} times the usual, without {start_up:.1f} s of start-up"
        )


if __name__ == "__main__":
    main()
