"""The car and the balancer: in their own simulation, and on an emulated Uno."""

import json
import re

import numpy as np
import pytest

from host.api import ONE, BodyBatch
from host.boards.verify import verify
from host.robots.car.motion import HALF_ROOM, RADIUS
from host.robots.catalog import load_robot
from host.runs.controllers import load_controller
from host.runs.history import open_history
from host.simulation.population import Conditions
from host.trials.single import run_baked_in
from tests.support import flashed, random_controller, sample_run
from tests.support import gapwalk_in_process as gapwalk

# The least that it must score, and the flaw of a robot that cannot move with the most that it may.
PRESETS = {"car": (12, {"speed_m_s": 0}, 0), "balancer": (0.8, {"torque_nm": 0}, 0.1)}


@pytest.fixture(scope="module", params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in PRESETS])
def run(request, tmp_path_factory):
    run = sample_run(request.param, tmp_path_factory.mktemp("wheeled"))
    text = (run / "experiment.toml").read_text()
    (run / "experiment.toml").write_text(re.sub(r"fresh = \d+", "fresh = 0", text).replace("best = 6", "best = 2"))
    gapwalk("resume", run, "--extend", "1robot", "--target", "uno", "--port", "emulated")
    return run


def test_an_evolved_one_goes_on_to_a_robot_generation_and_a_report(run):
    with open_history(run) as history:
        trials = list(history.trials())
    assert len(trials) == 2
    assert max(trial.fitness for trial in trials) > PRESETS[run.name][0]
    assert all(trial.counters["missed_deadlines"] == 0 for trial in trials)
    gapwalk("report", run)


def test_one_that_cannot_move_scores_nothing_on_the_board(run):
    _, flaws, most = PRESETS[run.name]
    controller, robot = load_controller(run), load_robot({"kind": run.name, "emulated": flaws})
    with flashed(controller, "uno", robot.plant(0)) as board:
        assert 0 <= robot.fitness(run_baked_in(board, 1000 if most else 100, controller.body.counters, 0)) <= most


def test_a_balancers_sketch_verifies_while_its_sensors_drift():
    controller = random_controller(load_robot({"kind": "balancer"}), "balancer")
    with flashed(controller, "sketch") as board:
        verify(board, controller, 100)


def test_it_beats_its_control_in_simulation(run):
    scores = json.loads(gapwalk("evaluate", run, "--json").stdout)
    assert scores["scores"]["fitness"] > 2 * max(scores["controls"].values())


@pytest.mark.parametrize(("heading_deg", "level"), [(0, 0.7), (30, 1 - 0.313 / np.cos(np.radians(18))), (62, 0)])
def test_a_sonar_hears_a_wall_only_from_the_front(heading_deg, level):
    cars = load_robot({"kind": "car"}).plant(0).fleet
    cars.places[:], cars.headings[:] = HALF_ROOM - RADIUS - 0.3 - 1.1j, np.radians(heading_deg)
    assert cars.sense()[0, 0] == pytest.approx(level, abs=0.002)


@pytest.mark.parametrize("encoders", ["quadrature", "single"])
def test_reversing_and_spinning_earn_a_car_nothing(encoders):
    robot = load_robot({"kind": "car", "encoders": encoders, "sim_ticks": 15})
    names = [parameter.name for parameter in robot.network.parameters]
    parameters = np.tile(robot.network.parameters_near_zero, (3, 1)).astype(np.int16)
    biases = [names.index(f"{side}_motor_bias") for side in ("left", "right")]
    parameters[:, biases] = robot.network.parameters[biases[0]].high * np.array([[1, 1], [-1, -1], [1, -1]])
    ahead, back, spinning = robot.evaluate(parameters, Conditions(np.random.default_rng(0)))["fitness"]
    assert (ahead > 20, back < -20, spinning) == (True, True, 0)


def test_a_fallen_balancer_switches_its_motors_off_until_it_is_stood_up():
    robot = load_robot({"kind": "balancer"})
    batch = BodyBatch(robot.network, robot.body, robot.decode(np.full((1, 5), 50)))
    driven = [bool(batch.step([tilt * ONE, 0, 0, 0]).any()) for tilt in (0.3, 0.7, 0.3, 0.04)]
    assert (driven, batch.counters["upright_ticks"].tolist()) == ([True, False, False, True], [1])
