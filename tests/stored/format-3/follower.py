import numpy as np

from host.api import ONE, Actuator, Batch, Body, NetworkBuilder, Robot, Sensor, Variable

SIDES = ("left", "right")


class Floor:
    """Any number of robots, each on a circular line of 40 cm radius. Lengths are in metres."""

    def __init__(self, count, rng):
        self.count, self.rng = count, rng
        self.put_back()

    def put_back(self):
        # Places are complex numbers. Either way round, so that a steady curve is no solution.
        self.place = np.full(self.count, 0.4 + 0j)
        self.heading = np.full(self.count, self.rng.choice([-1, 1]) * np.pi / 2 + self.rng.normal(0, 0.2))

    def sense(self):
        eyes = [self.place + np.exp(1j * self.heading) * (0.05 + 0.015j * side) for side in (1, -1)]
        return np.clip(abs(np.abs(eyes) - 0.4) / 0.03, 0, 1).squeeze()  # 0 on the line, 1 beside it

    def move(self, commands, seconds):
        left, right = (0 if command is None else 0.4 * (command - 0.5) for command in commands)
        self.heading += (right - left) / 0.1 * seconds
        self.place += np.exp(1j * self.heading) * (left + right) / 2 * seconds


class Follower(Robot):
    sim_ticks = robot_ticks = 100

    def __init__(self):
        net = NetworkBuilder(["light_left", "light_right"], tick_ms=50)
        for side in SIDES:
            net.neuron(f"{side}_drive", net.bias(f"{side}_bias", -4, 4))
            for eye in ("light_left", "light_right"):
                net.connect(eye, f"{side}_drive", net.weight(f"{eye}_to_{side}", -8, 8))
            net.output(side, f"{side}_drive")
        self.network = net.build()
        self.body = Body(
            sensors=[Sensor(name=f"light_{side}", kind="light") for side in SIDES],
            actuators=[Actuator(name=side, kind="motor") for side in SIDES],
            after=[
                Variable(name="on_line", rule="min(light_left, light_right) < 8192", low=0, high=1),
                Variable(name="travel", rule="travel + (left + right - ONE if on_line else 0)"),
            ],
            counters=["travel"],
        )

    def simulate(self, parameters, conditions):
        total = 0
        for _ in range(4):
            brains, floor = Batch(self.network, parameters), Floor(len(parameters), conditions.rng)
            for _ in range(self.sim_ticks):
                light = floor.sense().reshape(2, -1)
                commands = brains.step(light.T * ONE).T / ONE
                floor.move(commands, 0.05)
                total += (commands.sum(axis=0) - 1) * (light.min(axis=0) < 0.5)
        return total / (4 * self.sim_ticks)

    def fitness(self, counters):
        return counters["travel"] / ONE / counters["ticks"]

    def plant(self, seed, physics=False):
        return Floor(1, np.random.default_rng(seed))
