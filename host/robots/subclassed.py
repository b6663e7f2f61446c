"""What a user's subclass of a built-in robot inherits, beyond the methods of Robot."""

from host.robot import Robot
from host.robots.loaded import LoadedRobot

_ALWAYS = (
    *("counters_see_motion", "cautions", "flaws_table", "effort", "must_be_held", "runs_jobs", "camera_view_m"),
    *("controls", "score_track", "calibration_hints", "charts"),
)
_WITH_THE_SAME_PLANT = ("film", "trial_plant", "simulated_plant")
_WITH_THE_SAME_SCORES = ("fitness_note", "weak_below", "forecast_measures")


def inherit(wrapper: LoadedRobot, robot: Robot) -> None:
    """Give the wrapper of a user's robot all that its built-in parent knows, if it has one."""
    if not isinstance(robot, LoadedRobot):
        return
    names = list(_ALWAYS)
    # Counters that cannot see motion score no simulation.
    if not any(map(robot.overrides, ["simulate", "evaluate", *["fitness"] * robot.counters_see_motion])):
        names += _WITH_THE_SAME_SCORES
    if not robot.overrides("plant"):
        names += _WITH_THE_SAME_PLANT
    for name in names:
        setattr(wrapper, name, getattr(robot, name))
