"""docs/own-robot.md, followed as a user would."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from host.api import BadInput, evolve
from tests.support import ROOT, gapwalk, gapwalk_in_process

PAGE = (ROOT / "docs" / "own-robot.md").read_text("utf-8")
(ROBOT,), (EXPERIMENT, TARGET), (COMMANDS,) = (
    re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL) for language in ("python", "toml", "sh")
)


def write_example(folder, robot=ROBOT):
    (folder / "follower.py").write_text(robot)
    (folder / "follower.toml").write_text(EXPERIMENT)


def copy_numbas_cache(site):
    """Spare the installed copy from compiling again. Numba trusts its cache if a source has the same size and time."""
    for cached in ROOT.glob("host/**/__pycache__/*.nb[ic]"):
        source = cached.parent.with_name(cached.name.partition(".")[0] + ".py").relative_to(ROOT)
        if (site / source).exists():
            shutil.copystat(ROOT / source, site / source)
            shutil.copy(cached, site / cached.relative_to(ROOT))


def test_the_example_goes_from_an_empty_folder_to_a_robot_generation_with_a_wheel(rover_run, tmp_path):
    pip, site, work = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "site", tmp_path / "work"
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, ROOT], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl")], check=True)
    copy_numbas_cache(site)
    work.mkdir()
    write_example(work)
    installed = {"cwd": work, "env": {**os.environ, "PYTHONPATH": str(site)}}
    where = subprocess.check_output([sys.executable, "-c", "import host; print(host.__file__)"], text=True, **installed)
    assert where.startswith(str(site))
    for command in COMMANDS.splitlines():
        gapwalk(*shlex.split(command)[1:], **installed)
    origin = json.loads((work / "run" / "best.json").read_text())["origin"]
    assert (origin["world"], origin["emulated"]) == ("robot", True)
    assert origin["fitness"] > 0.5  # a robot that leaves the line scores about 0.1
    brick = "nxt-lejos" if "NXJ_HOME" in os.environ else "rcx-brickos"
    gapwalk("build", "run", "--target", brick, "--out", "x", **installed)


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ("return total /", "return np.nan * total /", r"Follower.simulate.*NaN"),
        ("return total /", "return total[1:] /", r"Follower.simulate.*shape"),
        ('side}", -8, 8))', 'side}", -80, 80))', "light_left_to_left"),
        ('"travel + (', '"travel * travel + (', "travel"),
        ('counters["travel"]', 'counters["distance"]', "distance"),
    ],
)
def test_a_mistake_is_refused_by_name_before_anything_is_stored(tmp_path, right, wrong, named):
    assert right in ROBOT
    write_example(tmp_path, ROBOT.replace(right, wrong))
    with pytest.raises(BadInput, match=named):
        evolve(tmp_path / "follower.toml", tmp_path / "run", target="mega2560", port="emulated")
    assert not (tmp_path / "run").exists()


def test_a_folder_is_a_target_and_overrides_one_template(tmp_path):
    board = tmp_path / "my nano"
    (board / "avr").mkdir(parents=True)
    (board / "target.toml").write_text(TARGET)
    (board / "avr" / "uart.c.j2").write_text("/* mine */\n" + (ROOT / "firmware_templates/avr/uart.c.j2").read_text())
    run = ROOT / "tests" / "stored" / "run-1"
    gapwalk_in_process("generate", run, "--target", board, "--out", tmp_path / "out")
    assert (tmp_path / "out" / "uart.c").read_text().startswith("/* mine */")
    assert re.search(r"A3 +light_left", (tmp_path / "out" / "main.c").read_text())
    gapwalk_in_process("verify", run, "--target", board, "--port", "emulated", "--steps", 10)


def test_more_servos_than_pins_are_refused(tmp_path):
    (tmp_path / "e.toml").write_text('format = 1\nschedule = "1robot"\n[robot]\nkind = "walker"\nlegs = 10\n')
    with pytest.raises(BadInput, match=r"no pin left for right1_lift.*PCA9685"):
        evolve(tmp_path / "e.toml", tmp_path / "run", target="uno", port="emulated")
