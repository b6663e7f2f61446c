"""Finding the kinds of device. Every module of this package lists its own in DEVICES."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from host import devices
from host.devices.base import ActuatorDevice, Device, SensorDevice


@cache
def sensor_kinds() -> dict[str, type[SensorDevice[Any]]]:
    return {device.kind: device for device in _all_kinds() if issubclass(device, SensorDevice)}


@cache
def actuator_kinds() -> dict[str, type[ActuatorDevice[Any]]]:
    return {device.kind: device for device in _all_kinds() if issubclass(device, ActuatorDevice)}


def _all_kinds() -> list[type[Device[Any]]]:
    modules = [importlib.import_module(f"host.devices.{each.name}") for each in pkgutil.iter_modules(devices.__path__)]
    return [kind for module in modules for kind in vars(module).get("DEVICES", ())]
