"""A robot as the rest of gapwalk meets it, whether it is built in or a user's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from host.errors import BadInput
from host.robot import Conditions, Parameters, Plant, Robot, Scores
from host.worlds.base import CLOSED_LOOP, ROBOT
from host.worlds.simulated import SimulatedWorld

if TYPE_CHECKING:
    from host.plotting import Chart


class LoadedRobot(Robot):
    """A robot whose simulations are World objects.

    A subclass passes a function for each of its worlds. A world is built when it is first needed, since that may
    import Numba or MuJoCo. Every robot also gets the closed-loop world, unless it has one of that name.
    """

    fitness_note = ""  # what a reader of its fitness curve should know

    def __init__(self, builders: Mapping[str, Callable[[], SimulatedWorld]]) -> None:
        self._builders = dict(builders)
        self._builders.setdefault(CLOSED_LOOP, self._closed_loop)
        self._built: dict[str, SimulatedWorld] = {}
        self.worlds = tuple(self._builders)

    def world(self, name: str) -> SimulatedWorld:
        """Return the simulated world of that name. Raise GapwalkError if it cannot run on this computer."""
        if name not in self._builders:
            raise BadInput(
                f"This robot has no simulated world {name!r}. Choose one of {', '.join(self.worlds)}; "
                "`gapwalk trial` scores on the robot."
            )
        if name not in self._built:
            self._built[name] = self._builders[name]()
        return self._built[name]

    def check_world(self, world: str) -> None:
        if world != ROBOT:
            self.world(world)

    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        return self.world(conditions.world).simulate(parameters, conditions)

    def evaluate(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        return self.world(conditions.world).evaluate(parameters, conditions)

    def measure(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        return self.world(conditions.world).measure(parameters, conditions)

    def charts(self, parameters: Sequence[int]) -> Iterator["Chart"]:
        """Draw what is particular to this robot about one controller, for the report."""
        return iter(())

    def plant_to_draw(self) -> tuple[Plant | None, str]:
        """Return the plant in which a report shows the robot moving, and a caption that says which it is."""
        return self.plant(0), "In the model that an emulated board drives."

    def _closed_loop(self) -> SimulatedWorld:
        from host.worlds.closed_loop import ClosedLoopWorld

        return ClosedLoopWorld(self)
