"""Robot steps a second over whole generations, beside JAX and evosax. Needs the `bench` extra.

python -m tools.bench_host [FILE.py]

FILE.py is another octopod trial to compare with. It has a function `steps_per_second()`.
"""

import runpy
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import jax
import numpy as np
from evosax.algorithms import SimpleGA

from host.evolution.preparation import all_cores
from host.experiments.experiment import load_experiment
from host.network.arithmetic import SCALES, STATE_ONE
from host.robots.catalog import load_robot
from host.robots.rover.arena import Floor
from host.robots.rover.motion import draw_starts
from host.simulation.population import Conditions
from host.workflows import evolution
from tools import peers

REPEATS = 3  # the best counts, for gapwalk and for each peer


def gapwalk(preset, population, generations, workers):
    """Steps a second with decoding, selection and storage, and the last run's best controller."""
    experiment = load_experiment(preset, schedule=f"{generations}sim", optimiser={"population": population})
    with tempfile.TemporaryDirectory() as folder:
        runs = [evolution.run_experiment(experiment, Path(folder) / str(i), workers=workers) for i in range(REPEATS)]
    return max(run.robot_steps / run.loop_seconds for run in runs), runs[-1].best


def peer(generation, steps):
    generation()  # compiles
    rates = []
    for _ in range(REPEATS):
        began, count = time.perf_counter(), 0
        while time.perf_counter() < began + 1:
            jax.block_until_ready(generation())
            count += 1
        rates.append(count * steps / (time.perf_counter() - began))
    return max(rates)


def real_numbers(controller, population):
    scales = [SCALES[parameter.kind] for parameter in controller.network.parameters]
    return np.tile(np.divide(controller.parameters, scales).astype("f4"), (population, 1))


def with_evosax(evaluate, genomes):
    search, key = SimpleGA(population_size=len(genomes), solution=genomes[0]), jax.random.key(0)
    settings = search.default_params
    state = search.init(key, genomes, -evaluate(genomes).min(1), settings)

    @jax.jit
    def generation(key, state):
        key, asking, telling = jax.random.split(key, 3)
        population, state = search.ask(asking, state, settings)
        return key, search.tell(telling, population, -evaluate(population).min(1), state, settings)[0]

    return partial(generation, key, state)


def show(name, rate, ours):
    print(
        f"  {name:<28}{rate / 1e6:7.2f} million steps a second"
        + (f"; gapwalk is {ours / rate:.1f} times that" * (rate != ours))
    )


def octopod(cores):
    ours, best = gapwalk("octopod", 100, 3500, cores)
    robot, genomes = load_robot(best.robot), real_numbers(best, 100)
    starts, ticks = np.array([neuron.start for neuron in best.network.neurons]) / STATE_ONE, robot.sim_ticks
    in_jax = jax.jit(jax.vmap(partial(peers.octopod_trial, jax.numpy, jax.lax.scan, starts, ticks)))
    speeds = robot.trace(best.parameters).speeds
    print(f"Octopod, population 100. The best's forward progress is {speeds[:50].mean():.2f} here without support;")
    print(f"with it, {in_jax(genomes)[0, 0]:.2f} in JAX.")
    show("gapwalk", ours, ours)
    show("gapwalk on one core", gapwalk("octopod", 100, 3500, 1)[0], ours)
    show("JAX, evaluation alone", peer(partial(in_jax, jax.numpy.array(genomes)), 100 * ticks), ours)
    show("evosax with JAX", peer(with_evosax(in_jax, jax.numpy.array(genomes)), 100 * ticks), ours)
    for file in sys.argv[1:]:
        show(Path(file).name, max(runpy.run_path(file)["steps_per_second"]() for _ in range(REPEATS)), ours)


def rover(cores, population):
    ours, best = gapwalk("rover", population, 3000, cores)
    robot, genomes = load_robot(best.robot), jax.numpy.array(real_numbers(best, population))
    floor, ticks = Floor(robot.arena), robot.sim_ticks
    world = (jax.numpy.array(floor.clearance), robot.arena.strip, draw_starts(floor, np.random.default_rng(0), 1)[0])
    in_jax = jax.jit(jax.vmap(partial(peers.rover_trial, jax.numpy, jax.lax.scan, *world, ticks)))
    here = robot.simulate(np.array([best.parameters], np.int16), Conditions(np.random.default_rng(0)))[0]
    print(f"Rover, population {population}. The best scores {here:.0f} here and {in_jax(genomes)[0]:.0f} in JAX.")
    show("gapwalk", ours, ours)
    show("JAX, evaluation alone", peer(partial(in_jax, genomes), population * ticks), ours)


def main():
    cores = all_cores()
    octopod(cores)
    for population in (20, 100):
        rover(cores, population)
    one, two = (gapwalk("octopod", 1000, 400, workers)[0] for workers in (1, 2))
    print(f"Octopod, population 1,000: two cores are {two / one:.2f} times one, at {two / 1e6:.1f} million")


if __name__ == "__main__":
    main()
