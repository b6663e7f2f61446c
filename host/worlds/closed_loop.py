"""A controller let loose in its plant, with the body's rules between them as on a board."""

from host.body.description import BodyReference
from host.controller import Controller
from host.network.arithmetic import ONE
from host.network.reference import Reference
from host.robot import Plant
from host.robots.drawing import Drawable, Sketch


def roam(controller: Controller, plant: Plant, ticks: int) -> list[Sketch]:
    """One sketch for each tick."""
    assert isinstance(plant, Drawable)
    network = controller.network
    reference, tally = Reference(network, controller.parameters), BodyReference(network, controller.body)
    lowest, _ = network.output_range
    sketches = []
    for _ in range(ticks):
        outputs = reference.step(tally.sense([round(level * ONE) for level in plant.sense()]))
        tally.count(outputs)
        plant.move([(output - lowest) / ONE for output in outputs], network.tick_ms / 1000)
        sketches.append(plant.sketch())
    return sketches
