"""The car's network, body and fitness."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field

from host.body.description import Actuator, Body, Sensor, Variable
from host.network.arithmetic import MAX_TICKS, ONE
from host.network.builder import NetworkBuilder
from host.network.description import Network
from host.robots.car.motion import WHEEL_TURN, Cars, Flaws
from host.robots.car.plant import CarPlant
from host.robots.fleet import Encoders, Fleet, WheeledRobot
from host.simulation.population import Parameters
from host.support.files import Model, validate

TICK_MS = 80  # an HC-SR04 needs 60
_SIDES = ("left", "right")
_NEURONS = ("left_motor", "right_motor", "first_memory", "second_memory")
_TOO_NEAR = round(0.9 * ONE)  # 10 cm, where the wheels may be slipping against the obstacle


class CarSettings(Model):
    sim_ticks: int = Field(default=250, ge=1, le=MAX_TICKS)
    robot_ticks: int = Field(default=250, ge=1, le=MAX_TICKS)
    encoders: Literal["quadrature", "single"] = "quadrature"
    sonar_servo: bool = False  # the sonar stands on a servo, which is held straight
    emulated: Flaws = Flaws()


def build_network() -> Network:
    net = NetworkBuilder(["near", "rolling"], tick_ms=TICK_MS, centred=True)
    for target in _NEURONS:
        net.connect("near", target, net.weight(f"near_to_{target}", -16, 16))
        for source in ("rolling", *_NEURONS):
            net.connect(source, target, net.weight(f"{source}_to_{target}", -8, 8))
        net.neuron(target, net.bias(f"{target}_bias", -8, 8), net.rate(f"{target}_rate", 0.05, 1))
    for side in _SIDES:
        net.output(side, f"{side}_motor")
    return net.build()


def build_body(settings: CarSettings) -> Body:
    is_single = settings.encoders == "single"

    def turned(side: str) -> Variable:
        # One channel cannot tell the direction, so it is taken from the motor's last command.
        rule = f"-{side}_wheel if {side}_was_back else {side}_wheel" if is_single else f"{side}_wheel"
        return Variable(name=f"{side}_turned", rule=rule, low=-ONE, high=ONE)

    slower, faster = "min(left_turned, right_turned)", "max(left_turned, right_turned)"
    directions = [Variable(name=f"{side}_was_back", rule=f"{side} < 0", low=0, high=1) for side in _SIDES]
    return Body(
        sensors=(
            Sensor(name="near", kind="sonar"),
            *(Sensor(name=f"{side}_wheel", kind="tachometer" if is_single else "encoder") for side in _SIDES),
        ),
        actuators=(
            *(Actuator(name=side, kind="h_bridge") for side in _SIDES),
            *([Actuator(name="neck", kind="fixed_servo")] if settings.sonar_servo else []),
        ),
        before=(
            *map(turned, _SIDES),
            Variable(name="rolling", rule="2 * (left_turned + right_turned)", low=-ONE, high=ONE),
        ),
        after=(
            # A curve earns less than a straight line, or driving in circles would need no sonar.
            Variable(
                name="ahead", rule=f"ahead + (max(2 * {slower} - {faster}, 0) if near < {_TOO_NEAR} else 0)", low=0
            ),
            Variable(name="back", rule=f"back - min({faster}, 0)", low=0),
            Variable(name="near_ticks", rule=f"near_ticks + (near >= {_TOO_NEAR})", low=0, high=MAX_TICKS),
            *(directions if is_single else []),
        ),
        counters=("ahead", "back", "near_ticks"),
    )


class Car(WheeledRobot[Flaws]):
    """A car with a sonar. The keywords are those of its [robot] table."""

    plant_type = CarPlant
    fitness_note = "It is the straight, forward speed in cm/s that the encoders count."

    def __init__(self, **settings: Any) -> None:
        self.settings = chosen = validate(CarSettings, settings, "The experiment", within="robot")
        self.emulated_flaws = chosen.emulated
        self.sim_ticks, self.robot_ticks = chosen.sim_ticks, chosen.robot_ticks
        self.network, self.body = build_network(), build_body(chosen)

    def fleet(
        self, variants: Sequence[Flaws], copies: int, rng: np.random.Generator, *, for_board: bool
    ) -> Fleet[Flaws]:
        signed = self.settings.encoders == "quadrature"
        return Cars(variants, copies, rng, Encoders(None if for_board else 660 if signed else 40), signed)

    def scores(self, counters: Mapping[str, Any]) -> Any:
        seconds = np.maximum(counters["ticks"], 1) * TICK_MS / 1000
        return 100 * WHEEL_TURN * (counters["ahead"] - counters["back"]) / ONE / seconds

    def control_parameters(self, parameters: Parameters) -> dict[str, Parameters]:
        deaf = np.array([parameter.name.startswith("near_to") for parameter in self.network.parameters])
        return {"blindfolded": np.where(deaf, 0, parameters).astype(np.int16)}


ROBOT = Car
