"""A model robot's firmware, whose network has no inputs and whose body has no sensors."""

import json

import pytest

from host.api import Actuator, Body
from host.boards.verify import verify
from host.robots.model.network import build_network
from tests.codegen.c_support import SOURCES, compile_for_host, controller_of, output_of
from tests.support import flashed, parameter_sets
from tests.support import gapwalk_in_process as gapwalk

MEGA = ("--target", "mega2560", "--port", "emulated")


@pytest.mark.parametrize("target", ["uno-pca9685", "rcx-brickos", "rcx-lejos", "nxt-lejos", "nxt-nxc"])
def test_a_gait_with_no_inputs_runs_on_every_board(target):
    network = build_network(["hip", "knee"])
    controller = controller_of(network, Body(actuators=[Actuator(name=name, kind="servo") for name in ("hip", "knee")]))
    controller = controller.model_copy(update={"parameters": tuple(parameter_sets(network, 3)[2].tolist())})
    with flashed(controller, target) as board:
        verify(board, controller, 5)


def test_the_c_target_walks_by_itself(quadruped_run, tmp_path):
    gapwalk("generate", quadruped_run, "--target", "c", "--out", tmp_path)
    assert output_of(compile_for_host(tmp_path, "controller.c", SOURCES / "self_test.c")).split() == ["0"]


def test_the_camera_sees_the_emulated_mega_walk_as_the_simulation_says(quadruped_run, tmp_path):
    controller = json.loads((quadruped_run / "best.json").read_text())
    controller["robot"]["emulated"] = {"mass": 1.1}
    (file := tmp_path / "controller.json").write_text(json.dumps(controller))
    expected = json.loads(gapwalk("evaluate", file, "--world", "emulated", "--json").stdout)["figures"]["speed_cm_s"]
    filmed = json.loads(gapwalk("trial", file, *MEGA, "--measure", "camera", "--json").stdout)
    assert filmed["fitness"] == pytest.approx(expected, rel=0.2)
    assert filmed["counters"] == {"ticks": 200, "missed_deadlines": 0}


def test_calibrate_takes_a_run_and_says_which_way_a_joint_must_go(quadruped_run, tmp_path):
    options = ("--robot", quadruped_run, "--out", tmp_path / "c.toml", "--only", "rear_left_hip")
    said = gapwalk("calibrate", *MEGA, *options, input="1520\n\n\n\n").stderr
    assert "30 degrees from there, which moves the foot backward." in said
    assert "centre_us = 1520" in (tmp_path / "c.toml").read_text()
