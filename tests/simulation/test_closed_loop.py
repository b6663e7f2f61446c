import numpy as np
import pytest

from host.api import BadInput, Conditions, evolve, load_controller
from host.robots.catalog import preset_robot
from host.robots.worlds import world_of
from tests.probe import Probe
from tests.support import parameter_sets


def test_each_individual_is_scored_from_the_counters_that_a_board_would_give():
    robot = Probe()
    sets = parameter_sets(robot.network, 4)
    scores = world_of(robot, "closed_loop").simulate(sets, Conditions(np.random.default_rng(0)))
    assert scores.tolist() == [robot.fitness(robot.expected(each)) for each in sets]
    assert len(set(scores)) > 2


def test_the_plant_answers_the_network_and_all_start_alike(rover_run):
    robot, evolved = preset_robot("rover"), load_controller(rover_run).parameters
    blind = (*evolved[:-1], 0)  # the last parameter is the light sensors' gain
    sets = np.array([evolved, evolved, blind, [0] * len(evolved)], np.int16)
    seeing, again, unseeing, still = world_of(robot, "closed_loop").evaluate(
        sets, Conditions(np.random.default_rng(0))
    )["fitness"]
    assert seeing == again > unseeing
    assert still == 0


def test_a_schedule_can_name_it_and_its_scores_are_labelled_emulated(tmp_path):
    (tmp_path / "e.toml").write_text('[robot]\nkind = "rover"\nrobot_ticks = 20\n[optimiser]\nkind = "truncation"\n')
    origin = evolve(tmp_path / "e.toml", tmp_path / "run", schedule="2sim,2closed_loop").origin
    assert (origin.world, origin.emulated, origin.generation) == ("closed_loop", True, 3)


def test_a_robot_with_no_plant_is_refused():
    class Plantless(Probe):
        def plant(self, seed, physics=False):
            return None

    with pytest.raises(BadInput, match="needs a plant"):
        world_of(Plantless(), "closed_loop")
