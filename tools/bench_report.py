"""The time and size of a report, for a run and for one ten times as long.

python -m tools.bench_report
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from host.robots.catalog import presets

RUNS = {
    "octopod": ("3500sim", "35000sim"),
    "rover": ("4x(10sim,2robot)", "40x(10sim,2robot)"),
    "quadruped": ("40sim", "400sim"),
}


def gapwalk(*arguments):
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "host", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - began


def report(preset, schedule, run):
    experiment = run.with_suffix(".toml")
    experiment.write_text(presets()[preset].read_text().replace("robot_ticks = 300", "robot_ticks = 10"))  # to be quick
    gapwalk("evolve", experiment, "--schedule", schedule, "--out", run, "--target", "rcx-brickos", "--port", "emulated")
    return min(gapwalk("report", run) for _ in range(2)), (run / "report.html").stat().st_size / 1e6


def main():
    for preset, schedules in RUNS.items():
        with tempfile.TemporaryDirectory() as folder:
            short, long = (report(preset, each, Path(folder) / str(i)) for i, each in enumerate(schedules))
        print(
            f"{preset}, {schedules[0]}: {short[0]:.1f} s, {short[1]:.2f} MB. "
            f"Ten times as long: {long[0] / short[0]:.2f} times the time, {long[1] / short[1]:.2f} times the size"
        )


if __name__ == "__main__":
    main()
