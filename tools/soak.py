"""Robot trials over a bad link, with resets and pulled cables. No result may be lost, doubled or misplaced.

python -m tools.soak [--trials 350] [TARGET...]
"""

import argparse

from tests.worlds.soak import soak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=["mega2560", "rcx-lejos", "nxt-lejos"])
    parser.add_argument("--trials", type=int, default=350)
    options = parser.parse_args()
    failed = False
    for name in options.targets:
        figures = soak(name, options.trials)
        print(f"{name}: " + ", ".join(f"{value} {key}" for key, value in figures.items()), flush=True)
        failed |= any(figures[key] for key in ("lost", "doubled", "wrong"))
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
