"""One walker in MuJoCo, moved by servo commands."""

import math
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from host.robots.drawing import Line, Point, Sketch, placed
from host.robots.walker import arena
from host.robots.walker.arena import Pose
from host.robots.walker.body import DISTANCE_SENSORS, SWITCHES
from host.robots.walker.network import leg_names
from host.robots.walker.settings import Build
from host.support.errors import import_extra

mujoco = import_extra("mujoco", "physics")

TRAVEL_DEGREES = 27  # of a servo to either side: the default 300 microseconds
IR_RANGE = 0.45  # metres; the level falls evenly from 1 to 0
_SCENERY_ONLY = np.array([1, 0, 0, 0, 0, 0], np.uint8)
_OUTLINE = ((-0.15, -0.05), (0.15, -0.05), (0.15, 0.05), (-0.15, 0.05))
_FEELERS = ((0.17, 0.17), (0.2, 0.08), (0.2, 0.0), (0.15, 0.0), (0.2, 0.0), (0.2, -0.08), (0.17, -0.17))


def build_model(legs: int, build: Build, in_arena: bool) -> Any:
    """Build the walker's MuJoCo model. Without the arena, the floor is empty and endless."""
    text = Path(__file__).with_name("walker.xml.j2").read_text(encoding="utf-8")
    xml = jinja2.Template(text, undefined=jinja2.StrictUndefined).render(
        legs=legs, names=leg_names(legs), build=build, travel=TRAVEL_DEGREES, arena=arena if in_arena else None
    )
    return mujoco.MjModel.from_xml_string(xml)


class PhysicsPlant:
    """The walker in MuJoCo. Its model says whether it is in the arena or on an open floor."""

    def __init__(self, model: Any, seed: int, has_sensors: bool = True) -> None:
        self._has_sensors = has_sensors
        self.model, self.data = model, mujoco.MjData(model)
        self._in_arena = np.count_nonzero(model.geom_bodyid == 0) > 1  # more than the floor is fixed to the world
        self._rng = random.Random(seed)
        self._legs = leg_names(model.nu // 2)
        self._floor, self._trunk = model.geom("floor").id, model.geom("trunk").id
        self._switches = [model.geom(name).id for name in SWITCHES]
        self._infrared_sites = [model.site(name).id for name in DISTANCE_SENSORS]
        self.put_back()

    @property
    def pose(self) -> Pose:
        x, y, _, w, i, j, k = self.data.qpos[:7].tolist()
        return Pose(x, y, math.atan2(2 * (w * k + i * j), 1 - 2 * (j * j + k * k)))

    @pose.setter
    def pose(self, pose: Pose) -> None:
        """Stand the robot there, with its servos centred."""
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[:2] = pose.x, pose.y
        self.data.qpos[3:7] = math.cos(pose.heading / 2), 0, 0, math.sin(pose.heading / 2)
        mujoco.mj_forward(self.model, self.data)
        self.belly_seconds = self._owed_seconds = 0.0
        self._touched: set[int] = set()

    def put_back(self) -> None:
        self.pose = Pose(0.0, 0.0, self._rng.uniform(-math.pi, math.pi))

    def move(self, actuators: Sequence[float | None], seconds: float) -> None:
        travel, step = math.radians(TRAVEL_DEGREES), self.model.opt.timestep
        # A servo with no signal aims at wherever it is, and so gives way slowly.
        self.data.ctrl[:] = [
            angle if command is None else (2 * command - 1) * travel
            for command, angle in zip(actuators, self.data.actuator_length, strict=True)
        ]
        steps = round((self._owed_seconds + seconds) / step)
        self._owed_seconds += seconds - steps * step
        self._touched = set()
        for _ in range(steps):
            self._step()

    def sense(self) -> Sequence[float]:
        """Read the infrared sensors and the switches. A switch is closed if it met an obstacle in the last move."""
        if not self._has_sensors:
            return []
        return [
            *map(self._infrared, self._infrared_sites),
            *(float(switch in self._touched) for switch in self._switches),
        ]

    def scenery(self) -> Sequence[Line]:
        return arena.scenery() if self._in_arena else []

    def sketch(self) -> Sketch:
        def above(place: Any) -> Point:
            return float(place.xpos[0]), float(place.xpos[1])

        body, site, pose = self.data.body, self.data.site, self.pose
        legs = [
            [above(body(f"{leg}_hip")), above(site(f"{leg}_knee")), above(site(f"{leg}_foot"))] for leg in self._legs
        ]
        contacts = self.data.contact.geom.tolist()
        shins = [self.model.geom(f"{leg}_shin").id for leg in self._legs]
        feet = [leg[-1] for leg, shin in zip(legs, shins, strict=True) if [self._floor, shin] in contacts]
        return Sketch(pose[:2], placed(_OUTLINE, *pose), [*legs, placed(_FEELERS, *pose)], feet)

    def _step(self) -> None:
        mujoco.mj_step(self.model, self.data)
        contacts = self.data.contact.geom.tolist()
        if [self._floor, self._trunk] in contacts:
            self.belly_seconds += self.model.opt.timestep
        self._touched.update(*(pair for pair in contacts if self._floor not in pair))  # the floor is no obstacle

    def _infrared(self, site_id: int) -> float:
        start, direction = self.data.site_xpos[site_id], self.data.site_xmat[site_id, 2::3].copy()
        distance = mujoco.mj_ray(self.model, self.data, start, direction, _SCENERY_ONLY, 1, -1, np.zeros(1, np.int32))
        return max(0.0, 1 - float(distance) / IR_RANGE) if distance >= 0 else 0.0
