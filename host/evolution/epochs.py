"""What happens where a run passes from one scale of scores to another."""

import numpy as np

from host.evolution.result import BLIND
from host.evolution.winner import INCUMBENT, Winner, best_in_simulation, choice_conditions, choose_winner, is_blind
from host.experiments.digests import robot_digest
from host.experiments.experiment import Experiment
from host.operator.base import Operator
from host.operator.events import Caution, Notice
from host.robots.calls import decode
from host.robots.robot import Robot
from host.robots.worlds import world_of
from host.runs.store import Store
from host.simulation.scales import UNKNOWN
from host.simulation.world import ROBOT, SIM, World
from host.trials.connection import RobotLink


def begin_epoch(store: Store, robot: Robot, world: World, operator: Operator, workers: int) -> None:
    """Tell the operator what this world's scores cannot do, and keep the best genome safe from blind ones."""
    if world.simulated and not world.emulated:
        return
    scale, last = world.scale(robot_digest(store.experiment, robot, world.name)), store.last_generation()
    unfinished = list(store.trials(range(store.completed, store.completed + 1)))
    earlier = [each.scale for each in ([last] if last and last.world == world.name else [])]
    earlier += [trial.scale for trial in unfinished if world.name == ROBOT]
    if earlier and scale not in earlier:
        again = " The unfinished generation's are tried again." if unfinished else ""
        operator.tell(
            Notice(
                "The measure, the calibration, the robot's code or flaws, or whether it is emulated may have changed. "
                f"Earlier trials stay in the run, but are on another scale and are not compared with new ones.{again}"
            )
        )
    if is_blind(scale, robot):
        operator.tell(Caution(BLIND))
        if not (last and is_blind(last.scale, robot)) and (best := _best_so_far(store, robot, workers)):
            store.set_facts({INCUMBENT: {"genome": best.genome.tolist(), "generation": best.generation}})


def adopt_unfinished_trials(store: Store, experiment: Experiment, link: RobotLink) -> None:
    """Let a generation that was interrupted in format 1 go on, if what is known of its scale is the same."""
    trials = list(store.trials(range(store.completed, store.completed + 1)))
    if store.experiment.trials.measure == experiment.trials.measure:
        same = [trial for trial in trials if (trial.scale, trial.emulated) == (UNKNOWN, link.runner.emulated)]
        if same and all(trial.scale != link.scale for trial in trials):
            store.set_scale(same, link.scale)


def _best_so_far(store: Store, robot: Robot, workers: int) -> Winner | None:
    conditions = choice_conditions(store, workers)
    if store.completed:
        return choose_winner(store, robot, conditions)
    if (start := store.start()) is not None:
        return Winner(np.array(start[best_in_simulation(world_of(robot, SIM), decode(robot, start), conditions)]), 0)
    return None
