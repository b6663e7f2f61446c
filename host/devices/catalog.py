"""Finding the kinds of device. Every module of this package that sets DEVICE is one."""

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
    return [vars(module)["DEVICE"] for module in modules if "DEVICE" in vars(module)]
