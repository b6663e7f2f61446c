"""A simulation whose scores a test dictates."""

import numpy as np

from host.simulation.world import SimulatedWorld


class WrittenScores(SimulatedWorld):
    """An individual's parameters are its scores, one for each scenario. `luck` is added to the first round's."""

    def __init__(self, luck=0):
        super().__init__("sim", ticks=1)
        self.luck = luck

    def simulate(self, parameters, conditions):
        raise AssertionError("One trial is too little to choose by.")

    def evaluate(self, parameters, conditions):
        luck, self.luck = self.luck, 0
        return {f"scenario {i}": scores + np.asarray(luck, float) for i, scores in enumerate(parameters.T)}
