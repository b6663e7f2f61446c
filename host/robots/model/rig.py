"""One variant of a robot on a floor, ready to simulate: the design, with hobby servos and that variant's flaws."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations, product
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import NDArray

from host.robots.model.design import Design
from host.robots.model.engine import compiling, mujoco, posed
from host.robots.model.settings import Flaws
from host.robots.model.shapes import Floats, Points, placed

STEP_MS = 5
_LIMP_DRAG = 0.1  # as a share of a powered servo's damping
_FLOOR_RAD_S = 500 / STEP_MS  # the natural frequency of a contact: the hardest that the step allows
_SETTLING_STEPS = 200
_TOUCHING_SHARE = 0.01  # of the robot's size: parts that are nearer than this touch
FULL_STATE = mujoco.mjtState.mjSTATE_FULLPHYSICS  # the time, then the positions, then the speeds


class Rig(NamedTuple):
    """A variant's MJCF and its servos' settings, as plain data that can be sent to another computer."""

    mjcf: str
    rest: Floats  # where each servo aims when its output is in the middle
    reach: Floats  # by output and servo: how far from there a full output sends it
    delay_steps: NDArray[np.intp]  # by servo
    play: float  # in radians, like the dead band
    dead_band: float
    sag: float

    def aims(self, commands: Floats) -> Floats:
        """Turn commands from 0 to 1, which are the last axis, into the servos' angles."""
        angles: Floats = self.rest + (2 * commands - 1) @ self.reach
        return angles

    def controls(self, aims: Floats) -> Floats:
        """Turn angles into MuJoCo's controls. A servo is two one-way actuators, with its play between them."""
        return np.concatenate([aims - self.play / 2, aims + self.play / 2], axis=-1)


class Stand(NamedTuple):
    """A compiled rig, and how it stands once it has been put down."""

    model: Any
    state: Floats
    upright: Floats  # the root's orientation when the robot is upright and faces along x, as a quaternion
    trunk: Points  # the outline of all that is fixed to the root, from there, with x ahead and z up


def build_rig(design: Design, flaws: Flaws) -> Rig:
    mjcf, servo = ElementTree.fromstring(design.mjcf), design.servo
    torque = servo.torque_nm * flaws.strength
    damping = torque / math.radians(servo.speed_deg_s * flaws.speed)  # so no torque is left at top speed
    _add_floor(mjcf, flaws)
    _let_parts_collide(mjcf, _touching_at_rest(design.mjcf, tuple(design.rest.items())))
    for element in mjcf.iterfind(".//*[@mass]"):
        _scale(element, ("mass", "diaginertia"), flaws.mass)
    for name, share in flaws.shortened.items():
        _shrink(mjcf, name, share)
    actuators, joints = SubElement(mjcf, "actuator"), {joint.get("name"): joint for joint in mjcf.iter("joint")}
    for name in design.rest:
        joints[name].set("damping", str(damping * (_LIMP_DRAG if name in flaws.limp else 1)))
        joints[name].set("armature", str(damping * (flaws.spin_up_ms / 1000)))
    for torques, name in product((f"0 {torque}", f"{-torque} 0"), design.rest):
        gain = 0 if name in flaws.limp else torque / math.radians(flaws.full_torque_deg)
        SubElement(actuators, "position", joint=name, kp=str(gain), forcerange=torques)
    _add_sensors(mjcf, design)
    offsets = flaws.off_centre_deg | flaws.stuck_deg
    rest = np.array([angle + math.radians(offsets.get(name, 0)) for name, angle in design.rest.items()])
    follows = [[name == output and name not in flaws.stuck_deg for name in design.rest] for output in design.joints]
    travels = [travel * flaws.travel.get(name, 1) for name, travel in design.travel_deg.items()]
    delays_ms = flaws.delay_ms + np.linspace(0, flaws.stagger_ms, len(rest))
    return Rig(
        ElementTree.tostring(mjcf, "unicode"),
        rest,
        reach=np.radians(travels)[:, None] * np.array(follows),
        delay_steps=(delays_ms // STEP_MS).astype(np.intp),
        play=math.radians(flaws.play_deg),
        dead_band=math.radians(flaws.dead_band_deg),
        sag=flaws.sag,
    )


def stand(rig: Rig) -> Stand:
    return _stand(rig.mjcf, tuple(rig.rest), tuple(rig.controls(rig.rest)))


def servo_joints(model: Any) -> NDArray[np.intp]:
    """Return the number of each servo's joint in a rig's model."""
    joints: NDArray[np.intp] = model.actuator_trnid[: model.nu // 2, 0]
    return joints


@lru_cache(maxsize=8)
def _stand(mjcf: str, rest: tuple[float, ...], controls: tuple[float, ...]) -> Stand:
    with compiling("the model"):
        model = mujoco.MjModel.from_xml_string(mjcf)
    data, parts = mujoco.MjData(model), range(1, model.ngeom)
    data.ctrl[:], data.qpos[model.jnt_qposadr[servo_joints(model)]] = controls, rest
    data.qpos[:3] = 0
    mujoco.mj_kinematics(model, data)
    outlines = {geom: placed(model, data, geom) for geom in parts}
    trunk = [outlines[geom] for geom in parts if model.body_weldid[model.geom_bodyid[geom]] == 1]
    upright = data.qpos[3:7].copy()
    data.qpos[2] = -min(points[:, 2].min() for points in outlines.values())
    mujoco.mj_step(model, data, _SETTLING_STEPS)
    data.time, state = 0, np.empty(mujoco.mj_stateSize(model, FULL_STATE))
    mujoco.mj_getState(model, data, state, FULL_STATE)
    return Stand(model, state, upright, np.concatenate(trunk or [np.zeros((1, 3))]))


def _add_floor(mjcf: Element, flaws: Flaws) -> None:
    """Add a floor, and a free joint that lets the robot move on it."""
    SubElement(mjcf, "option", timestep=str(STEP_MS / 1000), integrator="implicitfast")
    SubElement(mjcf, "size", memory="4M")
    [world] = mjcf.findall("worldbody")
    world.findall("body")[0].insert(0, Element("freejoint"))
    # In MuJoCo, a foot that slides on a well damped floor floats, and so grips less and seems not to scuff.
    spring = f"{-(_FLOOR_RAD_S**2)} {-2 * _FLOOR_RAD_S * flaws.floor_damping}"
    contact = {"friction": f"{flaws.friction} 0.005 0.0001", "solref": spring}
    SubElement(world, "geom", contact, type="plane", size="0 0 1", priority="1")


def _add_sensors(mjcf: Element, design: Design) -> None:
    """Have MuJoCo report each servo's torque, and then the place and the three axes of each limb's last link."""
    sensors = SubElement(mjcf, "sensor")
    for name in design.rest:
        SubElement(sensors, "jointactuatorfrc", joint=name)
    for limb, kind in product(design.limbs, ("framepos", "framexaxis", "frameyaxis", "framezaxis")):
        [link] = mjcf.findall(f".//joint[@name='{limb[-1]}']/..")
        SubElement(sensors, kind, objtype="xbody", objname=link.attrib["name"])


def _let_parts_collide(mjcf: Element, exempt: Iterable[tuple[int, int]]) -> None:
    """Let every part meet every other, also across a joint, but for the exempt pairs. Parts count from 1."""
    for number, body in enumerate(mjcf.iter("body"), 1):
        body.set("name", f"part{number}")
    SubElement(mjcf.findall("option")[0], "flag", filterparent="disable")
    contact = SubElement(mjcf, "contact")
    for first, second in exempt:
        SubElement(contact, "exclude", body1=f"part{first}", body2=f"part{second}")


@lru_cache(maxsize=8)
def _touching_at_rest(mjcf: str, rest: tuple[tuple[str, float], ...]) -> list[tuple[int, int]]:
    """Return the pairs of parts that touch in the rest pose. A model's simple shapes often overlap there."""
    model, data = posed(mjcf, dict(rest))
    gap = _TOUCHING_SHARE * np.ptp(np.concatenate([placed(model, data, g) for g in range(model.ngeom)]), axis=0).max()
    bodies, welds = model.geom_bodyid.tolist(), model.body_weldid[model.geom_bodyid].tolist()
    return sorted(
        {
            (bodies[first], bodies[second])
            for first, second in combinations(range(model.ngeom), 2)
            if welds[first] != welds[second] and mujoco.mj_geomDistance(model, data, first, second, gap, None) < gap
        }
    )


def _shrink(mjcf: Element, joint: str, share: float) -> None:
    """Shrink all that is beyond a joint towards it."""
    [body] = mjcf.findall(f".//joint[@name='{joint}']/..")
    pivot = _numbers(body.findall(f"joint[@name='{joint}']")[0], "pos")
    for part in body.iterfind(".//*[@pos]"):
        centre = pivot if part in list(body) else 0
        part.set("pos", " ".join(map(str, centre + share * (_numbers(part, "pos") - centre))))
        _scale(part, ("size",), share)
        for mesh in mjcf.findall(f"asset/mesh[@name='{part.get('mesh')}']"):
            _scale(mesh, ("vertex",), share)


def _scale(element: Element, keys: tuple[str, ...], factor: float) -> None:
    for key in element.attrib.keys() & keys:
        element.set(key, " ".join(map(str, factor * _numbers(element, key))))


def _numbers(element: Element, key: str) -> Floats:
    return np.array(element.attrib[key].split(), float)
