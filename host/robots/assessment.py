"""How good one controller is in a simulated world: its scenarios, its controls, and its weaknesses in words."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import NamedTuple

from host.robots.robot import Robot
from host.simulation.population import Conditions, Parameters
from host.simulation.world import SimulatedWorld

_CLEAR_LEAD = 0.05  # over a control, as a share of the score


class Assessment(NamedTuple):
    scenarios: dict[str, float]
    controls: dict[str, float]  # each one's worst scenario
    warnings: list[str]


def assess(robot: Robot, world: SimulatedWorld, parameters: Parameters, conditions: Conditions) -> Assessment:
    """Score a population of one on fresh trials, and its controls on the same ones."""
    controls = {
        name: float(world.worst_scores(control, deepcopy(conditions))[0])
        for name, control in robot.control_parameters(parameters).items()
    }
    scenarios = {name: float(scores[0]) for name, scores in world.evaluate(parameters, conditions).items()}
    worst = min(scenarios.values())
    warnings = [
        *weak_scenarios(scenarios, robot.weak_below.get(world.name), f"In {world.name}"),
        *(
            f"In {world.name} it scores {worst:.5g}, and {control:.5g} {name}, so it is not clearly better than that."
            for name, control in controls.items()
            if not beats(worst, control)
        ),
        *robot.design_warnings,
    ]
    return Assessment(scenarios, controls, warnings)


def beats(score: float, control: float) -> bool:
    return control < score - _CLEAR_LEAD * abs(score)


def weak_scenarios(scenarios: Mapping[str, float], least: float | None, where: str) -> Iterator[str]:
    """Name the scenarios that score under `least`. One that scores under a third of that is called out."""
    if least is None:
        return
    if weak := {name: score for name, score in scenarios.items() if score < least}:
        missing = [name for name, score in weak.items() if score < least / 3]
        lacks = f" It barely manages {', '.join(missing)}." if missing else ""
        yield f"{where} it is weak: {listed(weak)}, where a good controller scores {least:g} or more.{lacks}"


def listed(scores: Mapping[str, float]) -> str:
    """Write scores as "forward 0.351, backward 0.34"."""
    return ", ".join(
        f"{name} {score:.0f}" if abs(score) >= 100 else f"{name} {round(score, 4) + 0:.3g}"
        for name, score in scores.items()
    )
