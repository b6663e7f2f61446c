"""Kill runs at random moments. Each must resume to the history of the unbroken run.

python -m tools.kill_and_resume [--kills 50]
"""

import argparse
import tempfile
from pathlib import Path

from tests.evolution.kills import kill_and_resume


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    with tempfile.TemporaryDirectory() as folder:
        results = list(kill_and_resume(Path(folder), parser.parse_args().kills, ["octopod"]))
    print("generations on disk after each kill:", *sorted(left for left, _ in results))
    print(f"{sum(same for _, same in results)} of {len(results)} resumed to the unbroken run's history")
    raise SystemExit(not all(same for _, same in results))


if __name__ == "__main__":
    main()
