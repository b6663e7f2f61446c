"""The real ATmega2560 image walks the MuJoCo body round its arena, through the emulated pins.

python -m tools.wander RUN [--seconds 300] [--seeds 5]
"""

import argparse
from pathlib import Path

from host.controller import load_controller
from tests.robots.walker.wander import wander


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    for seed in range(1, options.seeds + 1):
        print(seed, wander(load_controller(options.run), options.seconds, seed), flush=True)


if __name__ == "__main__":
    main()
