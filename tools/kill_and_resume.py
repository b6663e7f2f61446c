"""Kill `evolve` and `adapt` at random moments. Each must go on to the unbroken result.

python -m tools.kill_and_resume [--kills 200]
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.evolution.kills import GAPWALK, Adapting, Evolving, kill_and_resume
from tests.support import ROOT, served

# The probe's counters depend on its parameters alone, so trials on a board can be compared too.
ROBOT = f"""
import sys
sys.path.append({str(ROOT)!r})
from tests import probe

class Probe(probe.Probe):
    def __init__(self, gain=1):
        super().__init__()
        self.gain = gain

    def simulate(self, parameters, conditions):
        return super().simulate(parameters, conditions) * (1 + self.gain * parameters[:, 0] / 128)

    def vary(self, rng):
        return {{"gain": rng.uniform(-1, 1)}}
"""
EXPERIMENT = 'schedule = "2x(20sim,1robot)"\nrobot.kind = "robot.py:Probe"\noptimiser.population = 10\n'


def report(what, folder, kills, work):
    folder.mkdir()
    results = list(kill_and_resume(folder, kills, work))
    print(f"{what}: {sum(same for _, same in results)} of {len(results)} went on to the unbroken result")
    print("  stored at each kill:", *sorted(left for left, _ in results), flush=True)
    return all(same for _, same in results)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    quarter = parser.parse_args().kills // 4
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "robot.py").write_text(ROBOT)
        (experiment := folder / "probe.toml").write_text(EXPERIMENT)
        with served("--target", "uno", "--robot", experiment) as port:
            on_board, finished = (experiment, "--target", "uno", "--port", port), folder / "runs" / "finished"
            subprocess.run([*GAPWALK, "evolve", *on_board, "--out", finished], check=True, capture_output=True)
            passed = [
                report("evolve, on a board", folder / "board", quarter, Evolving(*on_board)),
                report("adapt, from the start", folder / "repertoire", quarter // 2, Adapting(finished)),
            ]
            subprocess.run([*GAPWALK, "adapt", finished], check=True, capture_output=True)
            shutil.rmtree(finished / "adaptations")
            passed.append(
                report("adapt, with its repertoire", folder / "adapt", 2 * quarter - quarter // 2, Adapting(finished))
            )
        passed.append(report("evolve, the octopod's search", folder / "search", quarter, Evolving("octopod")))
    raise SystemExit(not all(passed))


if __name__ == "__main__":
    main()
