"""The balancer's network, body and fitness."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import Field

from host.body.controller import Controller
from host.body.description import Actuator, Body, Sensor, Variable
from host.network.arithmetic import MAX_TICKS, ONE
from host.network.builder import NetworkBuilder
from host.network.description import Network
from host.robots.balancer.motion import Balancers, Flaws
from host.robots.balancer.plant import BalancerPlant
from host.robots.drawing import Film
from host.robots.film import film_plant
from host.robots.fleet import Fleet, WheeledRobot
from host.simulation.scales import COUNTERS
from host.simulation.world import SIM
from host.support.files import Model, validate

TICK_MS = 10
_FALLEN, _UPRIGHT = round(0.6 * ONE), round(0.05 * ONE)  # radians
_MOST_WEIGHTS = {"lean": 32, "tipping": 12, "speed": 12, "place": 6}


class BalancerSettings(Model):
    sim_ticks: int = Field(default=500, ge=1, le=MAX_TICKS)
    robot_ticks: int = Field(default=1000, ge=1, le=MAX_TICKS)
    emulated: Flaws = Flaws()


def build_network() -> Network:
    """One neuron with no bias drives both motors, so they stand still when its inputs are 0."""
    net = NetworkBuilder(list(_MOST_WEIGHTS), tick_ms=TICK_MS, centred=True)
    net.neuron("drive", net.bias("bias", 0, 0))
    for name, most in _MOST_WEIGHTS.items():
        net.connect(name, "drive", net.weight(f"from_{name}", 0, most))
    net.output("left", "drive")
    net.output("right", "drive")
    return net.build()


def _while_up(name: str, rule: str, most: int = ONE) -> Variable:
    return Variable(name=name, rule=f"0 if fallen else {rule}", low=-most, high=most)


BODY = Body(
    sensors=(
        Sensor(name="tilt", kind="pitch"),
        Sensor(name="tilt_rate", kind="pitch_rate"),
        Sensor(name="left_wheel", kind="encoder"),
        Sensor(name="right_wheel", kind="encoder"),
    ),
    actuators=(Actuator(name="left", kind="h_bridge"), Actuator(name="right", kind="h_bridge")),
    before=(
        # Once it has fallen, it switches its motors off until it is stood up again.
        Variable(name="fallen", rule=f"abs(tilt) > ({_UPRIGHT} if fallen else {_FALLEN})", low=0, high=1),
        _while_up("lean", "tilt"),
        _while_up("tipping", "tilt_rate"),
        _while_up("speed", "speed + (8 * (left_wheel + right_wheel) - speed >> 2)"),
        _while_up("rolled", "rolled + left_wheel + right_wheel", most=8 * ONE),
        _while_up("place", "rolled >> 3"),  # ONE is four turns
    ),
    after=(
        Variable(name="falls", rule="falls or fallen", low=0, high=1),
        Variable(name="upright_ticks", rule="upright_ticks + (not falls)", low=0, high=MAX_TICKS),
        # Each tick before a fall earns from a quarter to ONE: less for wandering off, and for shaking.
        Variable(
            name="poise", rule="poise + (0 if falls else max(ONE - abs(place) - 2 * abs(tipping), ONE >> 2))", low=0
        ),
    ),
    counters=("poise", "upright_ticks", "falls"),
)


class Balancer(WheeledRobot[Flaws]):
    """A robot that balances on two wheels. The keywords are those of its [robot] table."""

    fitness_note = "It is 1 for standing still on the spot, and about 0.05 for falling over at once."
    weak_below = {SIM: 0.6, COUNTERS: 0.6}
    plant_type = BalancerPlant
    must_be_held = True
    body = BODY

    def __init__(self, **settings: Any) -> None:
        chosen = validate(BalancerSettings, settings, "The experiment", within="robot")
        self.emulated_flaws = chosen.emulated
        self.sim_ticks, self.robot_ticks, self.network = chosen.sim_ticks, chosen.robot_ticks, build_network()

    def fleet(
        self, variants: Sequence[Flaws], copies: int, rng: np.random.Generator, *, for_board: bool
    ) -> Fleet[Flaws]:
        return Balancers(variants, copies, rng, for_board)

    def scores(self, counters: Mapping[str, Any]) -> Any:
        return counters["poise"] / ONE / np.maximum(counters["ticks"], 1)

    def report_film(self, controller: Controller) -> Film | None:
        caption = "From the side, in the model that an emulated board drives. The marks are 10 cm apart."
        film = film_plant(controller, self.plant(0), caption, ticks=600)
        return film and film._replace(view_m=0.5, from_above=False)


ROBOT = Balancer
