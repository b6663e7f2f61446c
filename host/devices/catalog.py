"""Finding the kinds of device. Each is a class in this package that sets `kind`."""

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
    classes = [each for module in modules for each in vars(module).values() if isinstance(each, type)]
    return [each for each in classes if "kind" in vars(each)]
