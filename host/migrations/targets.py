"""Bringing a user's target folder up to date as it is read: its target.toml, and its copies of gapwalk's templates."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from host.support.errors import BadInput

_CHANNELS = {f"CH{number}": number for number in range(16)}
# What the templates of earlier releases called, and what they would say today.
_TEMPLATE_CHANGES = {
    "board.measures_battery(calibration)": "calibration.measures_battery(board.battery_pin)",
    "c.drives(body, calibration, target)": '(devices.actuators | map(attribute="drive") | list)',
    "c.sensor_levels(body, calibration)": '(devices.sensors | map(attribute="levels") | list)',
    'from "java/macros.j2" import wiring': 'from "bricks.j2" import wiring',
    "wiring(body, calibration) }}": "wiring(devices, device_code) }}",
    "c.BEAT_MS": "pulsed.BEAT_MS",
    'helpers("c").BEAT_MS': "pulsed.BEAT_MS",
    "c.MOTOR_RANGE_US": "pulsed.BRICK_RANGE_US",
    'helpers("c").MOTOR_STILL_US': "pulsed.BRICK_STILL_US",
    "actuators.items() %}\n    {{ board.channel(setup.pin)": f"actuators.items() %}}\n    {{{{ {_CHANNELS}[setup.pin]",
}


def migrate_template(source: str) -> str:
    for old, new in _TEMPLATE_CHANGES.items():
        source = re.sub(rf"\b{re.escape(old)}", new, source)
    return source


def migrate_target(data: dict[str, Any], path: Path) -> dict[str, Any]:
    """In release 0.1, [values.channels] gave the number of each PCA9685 output. Now its name does, as in CH3."""
    with suppress(AttributeError, LookupError, TypeError):  # what is malformed is named when the target is validated
        values = data["values"]
        if "pca9685_address" not in values:
            return data
        names = {pin: f"CH{number}" for pin, number in values["channels"].items() if pin not in values.get("ports", {})}
        for pin, name in names.items():
            if re.fullmatch(r"CH\d+", pin) and pin != name:  # a calibration that names it would move another servo
                raise BadInput(
                    f"{path} makes {pin} another output of the PCA9685, which is now always called {name}. Write that "
                    f"in pins.actuator and in your calibration, and remove {pin} from [values.channels]."
                )
        return data | {"pins": data["pins"] | {"actuator": [names.get(pin, pin) for pin in data["pins"]["actuator"]]}}
    return data
