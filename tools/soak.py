"""Robot trials over bad links, with resets and pulled cables. No result may be lost, doubled or misplaced.

python -m tools.soak [--trials 1250] [--seed 0] [TARGET...]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tests.trials.soak import OVER_TCP, soak

LINKS = ["mega2560", "uno", "sketch", "sketch" + OVER_TCP, "rcx-lejos", "rcx-brickos", "nxt-lejos", "nxt-nxc"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=LINKS)
    parser.add_argument("--trials", type=int, default=1250, help="on each")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    failed = False
    with ProcessPoolExecutor(len(options.targets)) as pool:  # they mostly wait
        outcomes = [pool.submit(partial(soak, name, options.trials, options.seed)) for name in options.targets]
        for name, outcome in zip(options.targets, outcomes, strict=True):
            if error := outcome.exception():
                print(f"{name} failed: {error!r}", flush=True)
            else:
                print(f"{name}: " + ", ".join(f"{value} {key}" for key, value in outcome.result().items()), flush=True)
            failed |= bool(error) or any(outcome.result()[key] for key in ("lost", "doubled", "wrong"))
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
