"""The keys of a model robot's [robot] table."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from host.devices.bus.family import FamilyName
from host.devices.servo import LEAST_US_PER_DEG, MOST_US_PER_DEG, USUAL_US_PER_DEG
from host.robots.model.axes import Direction
from host.robots.model.placement import Placements
from host.simulation.physical import PhysicalParameters, physical
from host.support.files import Model

EMULATED = "emulated"  # the name of the world with the flaws of [robot.emulated]
DRIVE = "drive"  # the goal of going wherever it is told
# The way that each goal lies, ahead of the robot and to its left. A driven robot sets off forward.
GOALS = {DRIVE: (1, 0), "forward": (1, 0), "backward": (-1, 0), "left": (0, 1), "right": (0, -1)}

Degrees = Annotated[float, Field(ge=-360, le=360)]


class Servo(Model):
    """The servo that turns each joint."""

    torque_nm: float = Field(gt=0, le=100)  # at stall
    speed_deg_s: float = Field(ge=10, le=3000)  # with no load
    travel_deg: float = Field(gt=0, le=90)  # to either side of the rest angle, if the joint's limits allow
    speed_us_per_s: int = Field(default=3000, ge=50, le=50_000)  # the firmware's limit, on a servo of 180 degrees
    us_per_deg: float | None = Field(default=None, ge=LEAST_US_PER_DEG, le=MOST_US_PER_DEG)  # until it is calibrated
    bus: FamilyName | None = None  # its family, if it is a bus servo

    @property
    def limit_deg_s(self) -> float:
        """The fastest that the firmware tells it to turn."""
        return self.speed_us_per_s / USUAL_US_PER_DEG


class Flaws(PhysicalParameters):
    """How one robot differs from its model. The tables are by joint."""

    mass: float = physical(1.0, "Times the model's mass", allowed=(0.25, 10), sampled=(0.9, 1.3))
    friction: float = physical(0.85, "Of the floor", allowed=(0.01, 2), sampled=(0.5, 1.1))
    floor_damping: float = physical(0.4, "1 would stop all bounce", allowed=(0.1, 1), sampled=(0.25, 0.55))
    strength: float = physical(1.0, "Times the servos' torque", allowed=(0.05, 3), sampled=(0.7, 1.0))
    speed: float = physical(1.0, "Times the servos' speed", allowed=(0.1, 3), sampled=(0.75, 1.0))
    delay_ms: int = physical(0, "The servos' latency", allowed=(0, 500), sampled=(0, 40))
    stagger_ms: int = physical(0, "From the first servo's pulse to the last's", allowed=(0, 20), sampled=(0, 20))
    spin_up_ms: float = physical(10.0, "How long a servo takes to gain speed", allowed=(5, 100))
    full_torque_deg: float = physical(8.6, "The error that gives full torque", allowed=(1.5, 45), sampled=(1.5, 12))
    play_deg: float = physical(0.0, "The free play in the gears", allowed=(0, 10), sampled=(0.3, 1.5))
    dead_band_deg: float = physical(0.0, "The change that a servo ignores", allowed=(0, 10), sampled=(0, 0.9))
    sag: float = physical(0.0, "The share of the supply lost if all stall", allowed=(0, 0.9), sampled=(0, 0.3))
    off_centre_deg: dict[str, Degrees] = {}
    travel: dict[str, Annotated[float, Field(ge=-2, le=2)]] = {}  # times the angle that the servo is told to turn
    limp: tuple[str, ...] = ()  # servos with no power
    stuck_deg: dict[str, Degrees] = {}  # from the rest angle
    shortened: dict[str, Annotated[float, Field(ge=0.1, le=1)]] = {}  # the size of all that is beyond the joint


class Copy(Model):
    """The robot of a model file, as MJCF that needs no other file. Runs and controllers carry it."""

    of: str
    mjcf: str = Field(max_length=2_000_000)


class Reading(Model):
    """What is needed to read the file."""

    xacro_args: dict[str, str] = {}


class ModelSettings(Reading):
    file: str
    up: Direction = "+z"  # in the file
    front: Direction = "+x"
    mass_kg: float | None = Field(default=None, ge=0.005, le=100)  # of the whole robot, in place of the file's
    goal: Literal["drive", "forward", "backward", "left", "right"] = "forward"
    servo: Servo
    rest_deg: dict[str, Degrees] = {}
    travel_deg: dict[str, Annotated[float, Field(gt=0, le=90)]] = {}  # by joint, in place of the servo's
    held: tuple[str, ...] = ()  # joints that stay at their rest angle, each on a fixed servo
    tilt: bool = False  # the trunk carries an MPU6050, whose pitch and roll the network senses
    current: bool = False  # the servos' current is measured and recorded. The network does not sense it
    sensors: Placements = {}  # for obstacles, by name
    sim_ticks: int = Field(default=200, ge=50, le=3000)
    robot_ticks: int = Field(default=200, ge=1, le=3000)
    emulated: Flaws = Flaws()
    stored: Copy

    @field_validator("goal", mode="before")
    @classmethod
    def _any_case(cls, goal: object) -> object:
        return goal.lower() if isinstance(goal, str) else goal
