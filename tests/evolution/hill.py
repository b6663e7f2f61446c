"""A robot whose simulation is a smooth hill, whose top is usually where all three parameters are 128."""

from host.api import Actuator, Body, NetworkBuilder, Robot, Sensor, Variable

BONUS = 0


class Hill(Robot):
    robot_ticks = 3

    def __init__(self, top=(1, 1, 1)):
        self.top = top
        net = NetworkBuilder(["eye"])
        for i in range(3):
            net.neuron(f"n{i}", net.bias(f"b{i}", -4, 4))
        net.output("wheel", "n0")
        self.network = net.build()
        self.body = Body(
            sensors=[Sensor(name="eye", kind="light")],
            actuators=[Actuator(name="wheel", kind="motor")],
            after=[Variable(name="total", rule="total + wheel")],
            counters=["total"],
        )

    def simulate(self, parameters, conditions):
        return -((parameters / 128 - self.top) ** 2).sum(axis=1)

    def vary(self, rng):
        return {"top": rng.uniform(-2, 2, 3).tolist()}

    def fitness(self, counters):
        return counters["total"] + BONUS
