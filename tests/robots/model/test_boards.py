"""A model robot's firmware, which usually has no inputs and no sensors."""

import json
import shutil

import pytest

from host.api import Actuator, Body
from host.boards.verify import verify
from host.robots.model.network import build_network
from host.trials.single import run_baked_in
from tests.codegen.c_support import SOURCES, compile_for_host, controller_of, output_of
from tests.robots.model.dog import quadruped
from tests.support import flashed, parameter_sets, random_controller
from tests.support import gapwalk_in_process as gapwalk

MEGA = ("--target", "mega2560", "--port", "emulated")


@pytest.mark.parametrize("target", ["uno-pca9685", "rcx-brickos", "rcx-lejos", "nxt-lejos", "nxt-nxc"])
def test_a_gait_with_no_inputs_runs_on_every_board(target):
    network = build_network(["hip", "knee"])
    controller = controller_of(network, Body(actuators=[Actuator(name=name, kind="servo") for name in ("hip", "knee")]))
    controller = controller.model_copy(update={"parameters": tuple(parameter_sets(network, 3)[2].tolist())})
    with flashed(controller, target) as board:
        verify(board, controller, 5)


def test_a_tilt_sensor_and_a_held_joint_reach_the_board():
    robot = quadruped(tilt=True, held=["rear_left_hip"])
    controller = random_controller(robot, "quadruped")
    with flashed(controller, "uno", robot.plant(0)) as board:
        verify(board, controller, 5)
        assert run_baked_in(board, 20, [], 0) == {"ticks": 20, "missed_deadlines": 0}


def test_the_c_target_walks_by_itself(quadruped_run, tmp_path):
    gapwalk("generate", quadruped_run, "--target", "c", "--out", tmp_path)
    assert output_of(compile_for_host(tmp_path, "controller.c", SOURCES / "self_test.c")).split() == ["0"]


def test_the_camera_sees_the_emulated_mega_walk_as_the_simulation_says(quadruped_run, tmp_path):
    controller = json.loads((quadruped_run / "best.json").read_text())
    controller["robot"]["emulated"] = {"mass": 1.1}
    (file := tmp_path / "controller.json").write_text(json.dumps(controller))
    expected = json.loads(gapwalk("evaluate", file, "--world", "emulated", "--json").stdout)["figures"]["speed_cm_s"]
    filmed = json.loads(gapwalk("trial", file, *MEGA, "--measure", "camera", "--json").stdout)
    # The simulation nudges the robot at its start, and a board pulses its servos in turn. Each is worth a few percent.
    assert filmed["fitness"] == pytest.approx(expected, rel=0.08)
    assert filmed["counters"] == {"ticks": 200, "missed_deadlines": 0}


def test_calibrate_takes_a_run_and_says_which_way_a_joint_must_go(quadruped_run, tmp_path):
    run = shutil.copytree(quadruped_run, tmp_path / "run")  # which will remember the calibration
    options = ("--robot", run, "--out", tmp_path / "c.toml", "--only", "rear_left_hip")
    said = gapwalk("calibrate", *MEGA, *options, input="1520\n\n\n\n").stderr
    assert "30 degrees from there, which moves the foot backward." in said
    assert "centre_us = 1520" in (tmp_path / "c.toml").read_text()
