"""Give Stable-Baselines3's PPO the CPU time that a default run takes, on the same model, and compare the speeds.

python -m tools.bench_ppo EXPERIMENT. It needs `pip install stable-baselines3`.

PPO has its default settings and normalised observations. It meets the same varied bodies, servos and firmware limits.
It also senses every joint and the trunk, which the evolved gait does not, and few hobby robots can.
"""

import argparse
import tempfile
import time
from pathlib import Path

import gymnasium
import mujoco
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from host.experiments.experiment import load_experiment
from host.robots.catalog import load_robot
from host.robots.model.network import TICK_MS
from host.robots.model.rig import FULL_STATE, build_rig, stand
from host.robots.model.variation import worn
from host.robots.model.walking import STEPS_A_TICK, up_of
from host.robots.worlds import world_of
from host.runs.evaluation import figures
from host.simulation.tick import most_changes
from host.workflows import evolution

ENVIRONMENTS, TEST_BODIES = 8, 20


class Walking(gymnasium.Env):
    """The reward is the speed along x. A fall ends the episode."""

    def __init__(self, robot):
        self.robot = robot
        self.action_space = gymnasium.spaces.Box(-1, 1, (len(robot.design.joints),))
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, self.reset(seed=0)[0].shape)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.rig = build_rig(self.robot.design, worn(self.robot.design, self.np_random))
        self.standing, self.ticks = stand(self.rig), 0
        self.data, self.command = mujoco.MjData(self.standing.model), np.full(self.action_space.shape, 0.5)
        mujoco.mj_setState(self.standing.model, self.data, self.standing.state, FULL_STATE)
        self.on_the_way = [self.rig.rest] * self.rig.delay_steps
        return self.observe(), {}

    def observe(self):
        return np.concatenate([self.data.qpos[2:], self.data.qvel, self.command], dtype=np.float32)

    def step(self, action):
        most, before = most_changes(self.robot.network, self.robot.body), self.data.qpos[0]
        self.command = np.clip((action + 1) / 2, self.command - most, self.command + most)
        self.on_the_way += [self.rig.aims(self.command)] * STEPS_A_TICK
        for _ in range(STEPS_A_TICK):
            self.data.ctrl[:] = self.on_the_way.pop(0)
            mujoco.mj_step(self.standing.model, self.data)
        self.ticks += 1
        fell = up_of(self.standing, np.concatenate([[0], self.data.qpos]))[2] < 0.5
        speed = 100 * (self.data.qpos[0] - before) / (TICK_MS / 1000)
        return self.observe(), speed, bool(fell), self.ticks == self.robot.sim_ticks, {}


class Budget(BaseCallback):
    def __init__(self, seconds):
        super().__init__()
        self.end = time.process_time() + seconds

    def _on_step(self):
        return time.process_time() < self.end


def speed_of(agent, normaliser, robot, seed):
    environment, total, is_over = Walking(robot), 0.0, False
    observation, _ = environment.reset(seed=seed)
    while not is_over:
        action, _ = agent.predict(normaliser.normalize_obs(observation), deterministic=True)
        observation, speed, fell, is_over, _ = environment.step(action)
        total += speed
        if fell:
            return 0.0
    return total / robot.sim_ticks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment")
    experiment = load_experiment(parser.parse_args().experiment)
    robot, began = load_robot(experiment.robot), time.process_time()
    with tempfile.TemporaryDirectory() as scratch:
        best = evolution.run_experiment(experiment, Path(scratch, "run"), workers=1).best
    seconds = time.process_time() - began
    print(f"gapwalk: {figures(best, world_of(robot, 'sim'), 0)['speed_cm_s']:.1f} cm/s after {seconds:.0f} s of CPU")

    torch.set_num_threads(1)
    environments = VecNormalize(DummyVecEnv([lambda: Walking(robot)] * ENVIRONMENTS))
    agent = PPO("MlpPolicy", environments, n_steps=2048 // ENVIRONMENTS, seed=1, device="cpu")
    agent.learn(10**9, Budget(seconds))
    speeds = [speed_of(agent, environments, robot, 1000 + seed) for seed in range(TEST_BODIES)]
    print(f"PPO: {np.mean(speeds):.1f} cm/s after {agent.num_timesteps:,} steps")


if __name__ == "__main__":
    main()
