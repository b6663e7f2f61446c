"""The keys of a walker experiment's [robot] table."""

from pydantic import Field

from host.files import Model
from host.network.arithmetic import MAX_TICKS

PHYSICS = "physics"  # the name of the world in MuJoCo


class Build(Model):
    """How the walker in the physics world differs from the usual one."""

    mass: float = Field(default=1.0, ge=0.25, le=10)  # times the usual mass
    friction: float = Field(default=0.8, ge=0.01, le=2)
    servo_speed: float = Field(default=1.0, ge=0.1, le=3)  # times the usual speed
    limp: tuple[str, ...] = ()  # servos with no power, like "left2_lift"


class WalkerSettings(Model):
    legs: int = Field(default=8, ge=4, le=12, multiple_of=2)
    stride_shaping: bool = True
    noise: bool = True
    sim_ticks: int = Field(default=200, ge=40, le=3000)
    robot_ticks: int = Field(default=200, ge=1, le=MAX_TICKS)
    scripted_trials: bool = True  # a robot trial gives each situation equal time, whatever the sensors say
    sensors: bool = True  # false for a walker with none fitted, which then only walks forward by itself
    near: float = Field(default=0.25, ge=0.01, le=0.99)
    back_ticks: int = Field(default=20, ge=1, le=600)
    turn_ticks: int = Field(default=20, ge=0, le=600)
    bump_penalty: float = Field(default=0.01, ge=0)
    physics: Build = Build()
