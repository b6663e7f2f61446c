"""Bringing the contents of a stored file up to today's format. No other code knows the older ones."""

import math
import re
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

_US_PER_DEG = 2000 / 180


def migrate_calibration(data: dict[str, Any]) -> dict[str, Any]:
    """In format 1, a servo's range and speed did not follow the controller, and had defaults of their own."""
    if data.get("format", 1) != 1:
        return data
    servos = data.get("servos", {"range_us": 300, "speed_us_per_s": 3000})
    actuators = data.get("actuators", {})
    with suppress(AttributeError, TypeError):  # what is malformed is named when the file is validated
        # Only a file that was written for format 2 has this key, whatever it says or leaves out at the top.
        if any("us_per_deg" in table for table in actuators.values()):
            servos = data.get("servos", {})
    return data | {"format": 2, "servos": servos}


def migrate_controller(data: dict[str, Any]) -> dict[str, Any]:
    """Up to format 2, only a model robot's settings said how far and how fast its servos turn."""
    if data["format"] not in (1, 2):
        return data
    with suppress(AttributeError, LookupError, TypeError, ValueError, ElementTree.ParseError):  # another robot
        robot = data["robot"]
        speed_deg_s = robot["servo"].get("speed_us_per_s", 3000) / _US_PER_DEG
        motions = {
            name: {"travel_deg": min(robot["servo"]["travel_deg"], room), "speed_deg_s": speed_deg_s}
            for name, room in _room_deg(robot).items()
        }
        actuators = [
            part | motions[part["name"]] if part["kind"] == "servo" else part for part in data["body"]["actuators"]
        ]
        data = data | {"body": data["body"] | {"actuators": actuators}}
    return data | {"format": 3}


def _room_deg(robot: dict[str, Any]) -> dict[str, float]:
    """Return how far each joint of a stored model can turn to both sides of rest."""
    rests = {_letters(name): angle for name, angle in robot.get("rest_deg", {}).items()}
    rooms = {}
    for joint in ElementTree.fromstring(robot["stored"]["mjcf"]).iter("joint"):
        low, high = (math.degrees(float(end)) for end in joint.get("range", "-inf inf").split())
        rest = rests.get(_letters(joint.attrib["name"]), math.degrees(float(joint.get("user", 0))))
        rooms[joint.attrib["name"]] = max(round(min(rest - low, high - rest), 2), 0)
    return rooms


def _letters(joint: str) -> str:
    return re.sub("[^a-z0-9]+", "_", joint.lower()).strip("_").removeprefix("joint_")
