"""The gait, the servos and the score of a model robot."""

import json
import math

import numpy as np
import pytest
from distributed import LocalCluster

from host.camera.track import Track
from host.experiments.experiment import load_experiment
from host.network.arithmetic import ONE
from host.network.kernel import Batch
from host.robots.catalog import preset_robot
from host.robots.model.network import Gaits, frequency_hz
from host.robots.model.rig import build_rig, stand
from host.robots.model.settings import GOALS, Flaws
from host.robots.model.walking import Outcome, Stage, Walk, plan, run_walk, trace_of
from host.runs.controllers import load_controller
from host.simulation.population import Conditions
from host.support.errors import BadInput
from host.workflows import evolution
from tests.evolution.kills import outcome
from tests.robots.model.dog import ONE_WAY, quadruped, states_of
from tests.support import gapwalk_in_process as gapwalk

HIP, KNEE = "front_left_hip", "front_left_knee"


def conditions():
    return Conditions(np.random.default_rng(0))


def hip_degrees(flaws, **changes):
    """The first hip's angle after each tick, when it is told to go from rest to its end."""
    robot = quadruped(**changes)
    commands = np.full((1, 30, 8), 0.5)
    commands[..., 0] = 1
    return np.degrees(states_of(Walk(build_rig(robot.design, flaws), commands, np.zeros(0)))[0, :, 8])


@pytest.mark.parametrize(("name", "servos"), [("quadruped", 8), ("hexapod18", 18)])
def test_the_presets_stand_and_take_only_the_three_commands(name, servos):
    robot = preset_robot(name)
    robot.check_before_run()
    assert (len(robot.network.outputs), robot.network.inputs, robot.design_warnings) == (
        servos,
        ("drive_forward", "drive_left", "drive_turn"),
        [],
    )


def test_the_clock_keeps_the_frequency_of_its_gene_and_no_genome_can_shiver():
    robot = quadruped()
    genomes = np.random.default_rng(0).choice([-1, -0.3, 0.4, 1], (64, robot.genes.count))
    parameters = robot.decode(genomes)
    batch = Batch(robot.network, parameters)
    outputs = np.array([batch.step([]) for _ in range(1000)]) / ONE
    assert sorted(set(frequency_hz(parameters).round(1))) == [0.5, 0.8, 1.3, 2.0]
    # A joint that shivered would travel further than to and fro once a stride.
    strides = np.abs(np.diff(outputs, axis=0)).sum(axis=0) / (2 * np.ptp(outputs[100:], axis=0)) / 20
    assert strides / frequency_hz(parameters)[:, None] == pytest.approx(np.ones((64, 8)), abs=0.12)


def test_commands_keep_to_the_firmwares_speed_limit():
    robot = quadruped()
    commands = plan(Gaits(robot.network, robot.body, robot.decode(np.ones((1, 25)))), Stage(100))
    degrees_a_second = np.abs(np.diff(commands, axis=1, prepend=0.5)).max() * 60 / 0.02
    assert degrees_a_second == pytest.approx(3000 / 2000 * 180)


def test_a_servo_reaches_its_travel_no_faster_than_its_speed():
    angles = hip_degrees(Flaws(), servo={"torque_nm": 2, "speed_deg_s": 100, "travel_deg": 20})
    assert angles[-1] == pytest.approx(20, abs=1)
    assert 90 < np.diff(angles).max() / 0.02 < 103


def test_each_flaw_of_a_joint_does_what_it_says():
    usual = hip_degrees(Flaws())
    assert hip_degrees(Flaws(delay_ms=60))[3:] == pytest.approx(usual[:-3], abs=0.1)
    assert hip_degrees(Flaws(off_centre_deg={HIP: -5}))[-1] == pytest.approx(usual[-1] - 5, abs=1)
    assert hip_degrees(Flaws(stuck_deg={HIP: -10})) == pytest.approx(np.full(30, -10), abs=2)
    assert np.ptp(hip_degrees(Flaws(limp=(HIP,)))) < 3
    assert hip_degrees(Flaws(speed=0.3))[3] < usual[3] / 2


def test_play_and_a_dead_band_lose_motion_and_a_soft_servo_lags():
    usual = hip_degrees(Flaws())
    assert hip_degrees(Flaws(dead_band_deg=6))[-1] == pytest.approx(usual[-1] - 3, abs=0.5)
    assert 1 < abs(hip_degrees(Flaws(play_deg=6))[-1] - usual[-1]) < 4
    assert hip_degrees(Flaws(full_torque_deg=40))[4] < usual[4] - 3
    assert hip_degrees(Flaws(spin_up_ms=40))[1] < 0.7 * usual[1]
    assert hip_degrees(Flaws(travel={HIP: 0.5}))[-1] == pytest.approx(usual[-1] / 2, abs=1.5)


def test_staggered_pulses_reach_the_last_servo_later_and_a_sagging_supply_slows_them_all():
    def angles(**flaws):
        walk = Walk(build_rig(quadruped().design, Flaws(**flaws)), np.ones((1, 3, 8)), np.zeros(0))
        return np.degrees(states_of(walk)[0, :, 8:16] - stand(walk.rig).state[8:16])

    usual, staggered = angles(), angles(stagger_ms=20)
    assert abs(staggered[0, -1]) < 0.2 * usual[0, -1] < 1 < staggered[0, 0]
    assert (angles(sag=0.9, mass=3)[-1] < angles(mass=3)[-1]).all()


def test_a_servos_load_is_the_torque_that_holds_the_robot_up():
    def loads(**flaws):
        return trace_of(
            Walk(build_rig(quadruped().design, Flaws(**flaws)), np.full((1, 20, 8), 0.5), np.zeros(0))
        ).loads

    # A quarter of 330 g, on a foot that is 25 mm before the knee, against 0.2 N m. Friction takes some of it.
    assert 0.04 < loads()[0, -1, 1::2].mean() < 0.11
    assert loads(mass=2)[0, -1, 1::2].mean() == pytest.approx(2 * loads()[0, -1, 1::2].mean(), rel=0.2)
    assert loads(limp=(KNEE,))[0, -1, 1] == 0


def test_a_heavier_and_a_shortened_body():
    design = quadruped().design
    usual, heavy = (stand(build_rig(design, Flaws(mass=mass))).model for mass in (1, 2))
    assert heavy.body_mass.sum() == pytest.approx(2 * usual.body_mass.sum())
    hips = {limb[0]: 0.5 for limb in design.limbs}
    heights = [stand(build_rig(design, flaws)).state[3] for flaws in (Flaws(), Flaws(shortened=hips))]
    assert heights[1] == pytest.approx(heights[0] / 2, rel=0.03)


def test_a_held_joint_has_no_output_and_keeps_its_rest_angle():
    robot = quadruped(held=["Front-Left-Hip"], rest_deg={HIP: 15})
    assert robot.network.output_names[0] == KNEE
    assert [(part.name, part.kind) for part in robot.body.actuators[7:]] == [(HIP, "fixed_servo")]
    states = states_of(Walk(build_rig(robot.design, Flaws()), np.full((1, 20, 7), 0.6), np.zeros(0)))
    assert math.degrees(states[0, -1, 8]) == pytest.approx(15, abs=2)


def test_a_gait_that_senses_tilt_walks_as_one_that_does_not_until_it_heeds_it():
    blind, sensing = quadruped(), quadruped(tilt=True)
    gait = np.random.default_rng(1).uniform(-0.5, 0.5, (1, 25))
    genomes = [
        [gait[0, 0], *np.pad(gait[0, 1:].reshape(8, 3), ((0, 0), (0, 2)), constant_values=w).flat] for w in (0, 1)
    ]

    def walked(robot, genomes):
        gaits = plan(Gaits(robot.network, robot.body, robot.decode(np.array(genomes))), Stage(50))
        return states_of(Walk(build_rig(robot.design, Flaws(delay_ms=15)), gaits, np.zeros(0)))[:, -1]

    [expected], (deaf, heeding) = walked(blind, gait), walked(sensing, genomes)
    assert deaf == pytest.approx(expected, abs=1e-3)
    assert heeding != pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize(("low_side", "signs"), [("front", [1, 0]), ("rear", [-1, 0]), ("right", [0, 1])])
def test_pitch_is_positive_nose_down_and_roll_left_side_up(low_side, signs):
    short = {joint: 0.6 for joint in quadruped().design.joints if low_side in joint and "hip" in joint}
    plant = quadruped(tilt=True, emulated={"shortened": short, "limp": []}).plant(0)
    plant.move([0.5] * 8, 0.5)
    assert [np.sign(round(tilt, 1)) for tilt in plant.sense()] == signs


def test_a_run_with_other_joints_is_no_start(tmp_path):
    first, second = (
        load_experiment(ONE_WAY, schedule="1sim", robot={"held": [joint]}) for joint in (HIP, "rear_left_hip")
    )
    evolution.run_experiment(first.changed(robot={"sim_ticks": 50}, optimiser={"population": 4}), tmp_path / "first")
    with pytest.raises(BadInput, match="other parts"):
        evolution.run_experiment(second, tmp_path / "second", start_from=tmp_path / "first")


def test_a_fall_and_a_trunk_on_the_floor_are_seen():
    design, still = quadruped().design, np.full((1, 100, 8), 0.5)
    shoved = run_walk(Walk(build_rig(design, Flaws()), still, np.array([0, 1.5, 0.5, -25, 0, 0])))
    collapsed = run_walk(
        Walk(build_rig(design, Flaws(shortened={limb[0]: 0.1 for limb in design.limbs})), still, np.zeros(0))
    )
    standing = run_walk(Walk(build_rig(design, Flaws()), still, np.zeros(0)))
    assert [each.fell[0] for each in (shoved, standing)] == [1, 0]
    assert (collapsed.dragging[0] > 0.5, standing.dragging[0]) == (True, 0)


@pytest.mark.parametrize(("fault", "most"), [({"fell": 1}, 0), ({"dragging": 0.5}, 1), ({"rocking": 0.3}, 1)])
def test_falling_dragging_and_rocking_do_not_pay(fault, most):
    world = quadruped().get_simulated_world("sim")
    clean = Outcome(x_m=0.4, y_m=0, fell=0, dragging=0, rocking=0, blew_up=0)
    assert world._fitness(clean, 200) == 10
    assert world._fitness(clean._replace(**fault), 200) <= most


def test_the_preset_learns_to_walk_on_bodies_that_it_has_not_met(quadruped_run):
    figures = json.loads(gapwalk("evaluate", quadruped_run, "--json").stdout)["figures"]
    assert figures["speed_cm_s"] > 8
    assert (figures["falls_percent"], figures["belly_down_percent"]) == (0, 0)


def test_each_goal_is_its_own_direction(quadruped_run):
    parameters = np.array([load_controller(quadruped_run).parameters], np.int16)
    forward, backward, left, right = (
        quadruped(goal=goal).get_simulated_world("sim").forecast(parameters, conditions())[0]
        for goal in ("forward", "Backward", "left", "right")
    )
    assert (backward, right) == (-forward, -left)
    assert forward > abs(left)


@pytest.mark.parametrize("goal", ["forward", "backward", "left", "right"])
def test_the_plant_and_the_cameras_score_agree_with_the_world(quadruped_run, goal):
    robot, parameters = (
        quadruped(goal=goal, emulated=Flaws(delay_ms=15).model_dump()),
        [load_controller(quadruped_run).parameters],
    )
    commands, plant = plan(Gaits(robot.network, robot.body, parameters), Stage(50)), robot.plant(0)
    poses = [plant.pose]
    for command in commands[0]:
        plant.move(command.tolist(), 0.02)
    track = Track(np.array([0, 1]), *np.transpose([*poses, plant.pose]))
    walked = run_walk(Walk(build_rig(robot.design, Flaws(delay_ms=15)), commands, np.zeros(0)))
    expected = 100 * np.dot(GOALS[goal], [walked.x_m[0], walked.y_m[0]])
    assert robot.score_track(track, 50) == {goal: pytest.approx(expected, abs=0.1)}


def test_cores_and_a_cluster_give_the_same_run(quick_judging, tmp_path):
    experiment = load_experiment("quadruped", schedule="2sim", robot={"sim_ticks": 50}, optimiser={"population": 6})
    for workers in (1, 2):
        evolution.run_experiment(experiment, tmp_path / str(workers), workers=workers)
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        evolution.run_experiment(experiment, tmp_path / "cluster", scheduler=cluster.scheduler_address)
        assert any("follow_course" in name for name in cluster.scheduler.task_prefixes)
    assert outcome(tmp_path / "1") == outcome(tmp_path / "2") == outcome(tmp_path / "cluster")
