"""The keys of a model robot's [robot] table."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from host.devices.servo import USUAL_US_PER_DEG
from host.files import Model

EMULATED = "emulated"  # the name of the world with the flaws of [robot.emulated]
GOALS = {"forward": (1, 0), "backward": (-1, 0), "left": (0, 1), "right": (0, -1)}  # along the file's x and y

Degrees = Annotated[float, Field(ge=-360, le=360)]


class Servo(Model):
    """The hobby servo that turns each joint."""

    torque_nm: float = Field(gt=0, le=100)  # at stall
    speed_deg_s: float = Field(ge=10, le=3000)  # with no load
    travel_deg: float = Field(gt=0, le=90)  # to either side of the rest angle, if the joint's limits allow
    speed_us_per_s: int = Field(default=3000, ge=50, le=50_000)  # the firmware's limit, on a servo of 180 degrees

    @property
    def limit_deg_s(self) -> float:
        """The fastest that the firmware tells it to turn."""
        return self.speed_us_per_s / USUAL_US_PER_DEG


class Flaws(Model):
    """How one body differs from the model. The tables are by joint."""

    mass: float = Field(default=1.0, ge=0.25, le=10)  # times the model's
    friction: float = Field(default=0.85, ge=0.01, le=2)
    strength: float = Field(default=1.0, ge=0.05, le=3)  # times the servos' torque
    speed: float = Field(default=1.0, ge=0.1, le=3)  # times their speed
    delay_ms: int = Field(default=0, ge=0, le=500)  # until a servo heeds a command
    off_centre_deg: dict[str, Degrees] = {}
    limp: tuple[str, ...] = ()  # servos with no power
    stuck_deg: dict[str, Degrees] = {}  # from the rest angle
    shortened: dict[str, Annotated[float, Field(ge=0.1, le=1)]] = {}  # the size of all that is beyond the joint


class Copy(Model):
    """The robot of a model file, as MJCF that needs no other file. Runs and controllers carry it."""

    of: str
    mjcf: str = Field(max_length=2_000_000)


class ModelSettings(Model):
    file: str
    goal: Literal["forward", "backward", "left", "right"] = "forward"
    servo: Servo
    rest_deg: dict[str, Degrees] = {}
    travel_deg: dict[str, Annotated[float, Field(gt=0, le=90)]] = {}  # by joint, in place of the servo's
    held: tuple[str, ...] = ()  # joints that stay at their rest angle, each on a fixed servo
    tilt: bool = False  # the trunk carries an MPU6050, whose pitch and roll the network senses
    sim_ticks: int = Field(default=200, ge=50, le=3000)
    robot_ticks: int = Field(default=200, ge=1, le=3000)
    emulated: Flaws = Flaws()
    stored: Copy

    @field_validator("goal", mode="before")
    @classmethod
    def _any_case(cls, goal: object) -> object:
        return goal.lower() if isinstance(goal, str) else goal
