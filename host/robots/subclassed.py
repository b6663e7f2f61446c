"""What a user's subclass of a built-in robot inherits, beyond the methods of Robot."""

from host.robot import Robot
from host.robots.loaded import LoadedRobot

_ALWAYS = (
    *("counters_see_motion", "cautions", "flaws_table", "effort", "must_be_held", "runs_jobs", "camera_view_m"),
    *("controls", "score_track", "calibration_hints", "charts", "film", "trial_plant", "simulated_plant"),
)
_WITH_THE_SAME_SCORES = ("fitness_note", "weak_below", "forecast_measures")


def inherit(wrapper: LoadedRobot, robot: Robot) -> None:
    """Give the wrapper of a user's robot all that its built-in parent knows, if it has one."""
    if isinstance(robot, LoadedRobot):
        rescored = any(map(robot.overrides, ("simulate", "evaluate", "fitness")))
        for name in _ALWAYS if rescored else (*_ALWAYS, *_WITH_THE_SAME_SCORES):
            setattr(wrapper, name, getattr(robot, name))
