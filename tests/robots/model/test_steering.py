"""The gait that follows commands: its network, its score, and how it does in both engines."""

import json
from dataclasses import replace

import numpy as np
import pytest

from host.adaptation.records import read_adaptation
from host.adaptation.repertoire import Repertoire
from host.adaptation.trials import Adapter
from host.api import ONE, BadInput, Batch, Conditions, load_controller
from host.camera.track import Track
from host.experiments.experiment import load_experiment
from host.operator.base import Silent
from host.robots.model import score_terms, steering_genes
from host.robots.model.course import COMMANDS
from host.robots.model.drive_world import figures_of
from host.robots.model.legs import can_step_sideways, must_skid
from host.robots.model.network import frequency_hz
from host.robots.model.walking import Stage
from host.simulation.tick import record_trial
from host.trials.marker_check import MarkerCheck
from host.trials.runner import Bench
from host.trials.scoring import Measurement
from tests.robots.model.dog import driven
from tests.support import Log, random_controller
from tests.support import gapwalk_in_process as gapwalk
from tools.second_engine.judge import Judge

SHORT_COURSE = {name: Stage(90, COMMANDS[name]) for name in ("forward", "backward", "turn_left")}
SHORT_COURSE[score_terms.HALF] = Stage(90, (0.5, 0, 0))
# The genome from `gapwalk evolve hexapod18 --seed 41`.
EVOLVED_HEXAPOD = """
-0.200 -0.349 -0.722 -0.318 0.845 0.803 0.884 0.299 -0.426 0.061 0.321 0.067 -0.186 -0.301 0.449 0.167 -0.185 0.093
-0.014 0.475 0.445 0.018 -0.045 -0.061 -0.312 -0.020 0.052 0.249 -0.406
"""
SHORT_ON_THE_LEFT = {f"left_{leg}_coxa": 0.6 for leg in ("front", "middle", "rear")}


def genome(robot, **genes):
    """The textbook gait, but for these genes."""
    return np.array([[genes.get(name, 0.0) for name in steering_genes.SHARED]])


def outputs(robot, genomes, *stages):
    batch = Batch(robot.network, robot.decode(genomes))
    return np.array([batch.step(ONE * np.array(command)) for ticks, command in stages for _ in range(ticks)]) / ONE


def walked(robot, genomes, course=SHORT_COURSE, world="sim"):
    conditions = Conditions(np.random.default_rng(0))
    return robot.get_simulated_world(world).run_course(robot.decode(genomes), conditions, course, 1)


@pytest.mark.parametrize("preset", ["quadruped", "hexapod18"])
def test_any_genome_stands_still_with_no_command_starts_within_three_ticks_and_stops_soon(preset):
    robot = driven(preset)
    genomes = np.random.default_rng(0).uniform(-1, 1, (64, robot.genes.count))
    moves = outputs(robot, genomes, (40, (0, 0, 0)), (61, (1, 0, 0.5)), (40, (0, 0, 0)))
    assert np.ptp(moves[5:40], axis=0).max() == 0
    assert np.abs(moves[42] - moves[39]).max(axis=1).min() > 0.01
    assert np.abs(moves[113:] - moves[39]).max() < 0.03
    after_a_turn = outputs(robot, genomes, (61, (0, 0, 1)), (40, (0, 0, 0)))
    assert np.abs(after_a_turn[73:] - moves[39]).max() < 0.03


def test_a_stride_follows_its_command_and_keeps_the_frequency_of_its_gene():
    robot = driven("hexapod18")
    genomes = np.concatenate([genome(robot, hertz=value) for value in (-1, 0, 1)])
    full, half, back = (outputs(robot, genomes, (600, (level, 0, 0)))[100:, :, 3] for level in (1, 0.5, -1))
    assert half.std(axis=0) / full.std(axis=0) == pytest.approx([0.53] * 3, abs=0.04)
    assert np.corrcoef(full[:, 1], back[:, 1])[0, 1] < -0.98
    hertz = np.abs(np.fft.rfft(full - full.mean(axis=0), axis=0)).argmax(axis=0) / 10
    assert hertz == pytest.approx(frequency_hz(robot.decode(genomes)), abs=0.08)


def test_the_joints_put_a_foot_where_it_is_wanted():
    leg = driven("hexapod18").walking_goal.legs[0]
    offsets = np.random.default_rng(0).uniform(-0.012, 0.012, (20, 3))
    assert leg._foot_at(leg.shares_for(offsets))[0] == pytest.approx(leg.foot + offsets, abs=0.0005)
    assert not can_step_sideways(driven().walking_goal.legs)


def test_the_textbook_hexapod_goes_each_way_that_it_is_told_and_no_other():
    robot = driven("hexapod18", emulated={"limp": []})
    course = {name: Stage(70, command) for name, command in COMMANDS.items()}
    trial = walked(robot, genome(robot), course, "emulated")
    motions = trial.followed.velocity[0, 0] * (1, 1, trial.reach_m)
    ways = motions / np.linalg.norm(motions, axis=1, keepdims=True)
    assert ways == pytest.approx(np.array([*COMMANDS.values()]), abs=0.3)
    assert min(speed.item() for speed in trial.speeds().values()) > 5


def test_feet_that_do_not_lift_scuff_and_a_robot_that_cannot_move_scores_nothing():
    robot = driven("hexapod18")
    trial = walked(robot, np.concatenate([genome(robot, lift=0.5), genome(robot, lift=-1, up=1)]))
    for term in (score_terms.grip, score_terms.lift, score_terms.score):
        good, shuffling = term(trial)[0]
        assert good > 1.2 * shuffling
    unevolved = np.array([robot.network.parameters_near_zero], np.int16)
    assert robot.simulate(unevolved, Conditions(np.random.default_rng(0))) < 0.01


def test_an_arc_takes_a_turn_forward_unless_the_driver_backs():
    robot = driven("hexapod18")
    course = {"turn_left": Stage(80, (0, 0, 1)), "backing": Stage(80, (-0.5, 0, 1))}
    genomes = np.concatenate(
        [genome(robot, hertz=-0.6, arc=arc) for arc in (0, 1)]
    )  # slowly, so that it does not drift
    spot, arc = walked(robot, genomes, course).followed.velocity[0]
    assert arc[0, 0] > 0.05 > 2 * abs(spot[0, 0])
    assert arc[1, 0] < -0.02


def test_only_a_robot_that_must_skid_draws_its_feet_together_and_only_to_turn():
    robot, spider = driven(), driven("hexapod18")
    legs = robot.walking_goal.legs
    assert must_skid(legs) and not must_skid(spider.walking_goal.legs)

    def wheelbase_m(command):
        shares = 2 * outputs(robot, genome(robot), (200, command))[50:, 0].mean(axis=0) - 1
        return np.ptp([leg._foot_at(shares[2 * leg.limb :][:2])[0][0] for leg in legs])

    on_the_spot, walking = [(0, 0, 1), (0, 0, -1)], [(1, 0, 0), (-1, 0, -1)]
    assert max(map(wheelbase_m, on_the_spot)) < min(map(wheelbase_m, walking)) - 0.025


def test_too_few_legs_cannot_be_driven():
    with pytest.raises(BadInput, match=r'has 3\. .*goal = "forward"'):
        driven(held=["front_left_knee"])


def filmed(robot, parameters):
    controller = random_controller(robot, "model").model_copy(update={"parameters": parameters[0].tolist()})
    poses = record_trial(controller, robot.plant_for_trials(0), robot.robot_ticks, robot.robot_ticks).poses
    return Track(0.02 * np.arange(len(poses)), *np.transpose(poses))


def test_the_camera_scores_forward_and_both_turns_as_the_simulation_does_and_a_veer_is_corrected():
    robot = driven("hexapod18", emulated={"limp": [], "travel": SHORT_ON_THE_LEFT})
    genomes = np.zeros((1, robot.repertoire_genes.count))
    track = filmed(robot, robot.decode(genomes))
    simulated = robot.evaluate(robot.decode(genomes), Conditions(np.random.default_rng(0), world="emulated"))
    scores = robot.score_track(track, robot.robot_ticks)
    assert list(scores) == ["forward", "turn_left", "turn_right"]
    assert scores == {name: pytest.approx(each[0], rel=0.08) for name, each in simulated.items()}
    first = robot.veer_correction(genomes[0], track, robot.robot_ticks)
    second = robot.veer_correction(
        first.genome, filmed(robot, robot.decode(np.array([first.genome]))), robot.robot_ticks
    )
    assert first.veer_deg_s > 5 and abs(second.veer_deg_s) < first.veer_deg_s / 3


def test_the_evolved_quadruped_beats_the_textbook_and_can_be_steered_in_the_second_engine(driven_run):
    result = json.loads(gapwalk("evaluate", driven_run, "--json").stdout)
    figures, controller = result["figures"], load_controller(driven_run)
    assert result["worst"] > 1.5 * result["controls"]["textbook"]
    assert figures["falls_percent"] == 0
    assert figures["half_forward_cm_s"] / figures["forward_cm_s"] == pytest.approx(0.5, abs=0.15)
    followed = Judge(controller).trial(controller.parameters, SHORT_COURSE, range(3)).followed
    forward, backward, turn, _ = np.median(followed.velocity[:, 0], axis=0)
    assert not followed.fell.any()
    assert 100 * forward[0] > 0.75 * figures["forward_cm_s"]
    assert -100 * backward[0] > 7 and np.degrees(turn[2]) > 10
    if (kept := -100 * backward[0] / figures["backward_cm_s"]) <= 0.75:
        pytest.xfail(f"It keeps {kept:.0%} of its backward speed, and should keep 75%. See docs/gaits.md.")


def test_an_evolved_hexapod_keeps_three_quarters_of_each_speed_in_the_second_engine(quick_judging):
    experiment, robot = load_experiment("hexapod18"), driven("hexapod18")
    parameters = robot.decode(np.array([[float(gene) for gene in EVOLVED_HEXAPOD.split()]]))
    judge = Judge(experiment.controller(robot, parameters[0].tolist()))
    trial, claims = judge.trial(parameters[0], SHORT_COURSE, [0]), robot.get_simulated_world("sim").claims(parameters)
    figures = figures_of(trial)
    assert not trial.followed.fell.any()
    for name in ("forward_cm_s", "backward_cm_s", "turn_left_deg_s"):
        assert figures[name].item() > 0.75 * claims[name] > 20


def test_both_engines_agree_on_the_textbook_hexapod():
    robot = driven("hexapod18")
    controller = random_controller(robot, "model").model_copy(
        update={"robot": {"kind": "model", **robot.settings.model_dump()}}
    )
    course, [parameters] = {"forward": Stage(80, COMMANDS["forward"])}, robot.decode(genome(robot))
    theirs = Judge(controller).trial(parameters, course, [0]).followed
    ours = walked(robot, genome(robot), course).followed
    assert theirs.velocity[0, 0, 0, 0] == pytest.approx(ours.velocity[0, 0, 0, 0], rel=0.2)


def test_adapting_ends_with_trials_that_straighten_the_chosen_gait(tmp_path):
    robot = driven("hexapod18", emulated={"limp": [], "travel": SHORT_ON_THE_LEFT}, robot_ticks=160)
    repertoire = Repertoire(made_for="#", genomes=[[0] * robot.repertoire_genes.count], scores=[[9, 11]], noise=[1])

    def run(pending):
        [(number, parameters)] = pending.sets.items()
        track = filmed(robot, np.array([parameters]))
        pending.finish(number, Measurement(np.mean([*robot.score_track(track, 160).values()]), {}, track), {})

    adapter = Adapter(tmp_path, repertoire, Bench(run, "camera"), None, Silent(), restart=False)
    chosen = adapter.run(robot, 3)
    first, *later = read_adaptation(tmp_path / "adaptations/1.json").trials
    assert chosen in later and chosen.is_corrected
    assert abs(chosen.correction.veer_deg_s) < first.correction.veer_deg_s / 3


def test_a_turned_marker_shows_in_a_trial_of_forward_and_both_turns():
    robot = driven("hexapod18", emulated={"limp": []}, robot_ticks=120)
    track = filmed(robot, robot.decode(genome(robot)))
    check = MarkerCheck(robot.score_track, lambda *_: track, log := Log())
    assert check.objection(replace(track, heading=track.heading + np.pi / 2), (), 120) is not None
    assert (log.count("degrees to the right"), check.objection(track, (), 120)) == (1, None)
