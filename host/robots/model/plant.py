"""One model robot in MuJoCo, as an emulated board drives it."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from host.body.description import Sensor
from host.robots.model.engine import mujoco
from host.robots.model.rig import FULL_STATE, STEP_MS, Floats, Rig, stand
from host.robots.model.walking import sensor_levels, turn_of

_RUN_UP_M = 2.0  # from the start to the middle of the camera's view


class ModelPlant:
    """The plant of a model robot. It starts at the left of the floor, and its goal lies to the right."""

    def __init__(self, rig: Rig, goal: tuple[int, int], sensors: Sequence[Sensor] = ()) -> None:
        self._sensors = sensors
        self._rig, self._standing, self._goal = rig, stand(rig), complex(*goal)
        self._data = mujoco.MjData(self._standing.model)
        self.put_back()

    @property
    def pose(self) -> tuple[float, float, float]:
        ahead = turn_of(self._standing, self._state).apply([1, 0, 0]).ravel()
        heading = math.atan2(ahead[1], ahead[0])
        place = complex(*self._data.qpos[:2]) / self._goal - _RUN_UP_M
        return place.real, place.imag, heading - float(np.angle(self._goal))

    def put_back(self) -> None:
        mujoco.mj_setState(self._standing.model, self._data, self._standing.state, FULL_STATE)
        self._on_the_way = deque([self._rig.rest] * self._rig.delay_steps)
        self._owed_ms = 0.0

    def move(self, actuators: Sequence[float | None], seconds: float) -> None:
        """Let time pass. Until all its servos have a signal, the robot is held still, as by an operator."""
        if None in actuators:
            return
        aims = self._rig.aims(np.array(actuators))
        steps, self._owed_ms = divmod(round(self._owed_ms + 1000 * seconds, 6), STEP_MS)
        for _ in range(int(steps)):
            self._on_the_way.append(aims)
            self._data.ctrl[:] = self._on_the_way.popleft()
            mujoco.mj_step(self._standing.model, self._data)

    def sense(self) -> Sequence[float]:
        return list(sensor_levels(self._sensors, self._standing, self._state))

    @property
    def _state(self) -> Floats:
        return np.concatenate([[0], self._data.qpos, self._data.qvel])
