"""Tiny environments whose right answers are known."""

import os
import time

import gymnasium
import numpy as np
from gymnasium import spaces


class Clock(gymnasium.Env):
    """Shows its step number and pays 1 a step. Episodes end after three."""

    observation_space = spaces.Box(0, 3, (1,), np.float32)
    action_space = spaces.Discrete(2)

    def __init__(self, ending="terminated", spoil=None, after=0):
        self.ending, self.spoil, self.healthy_steps = ending, spoil, after

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.time += 1
        self.healthy_steps -= 1
        spoilt = self.spoil if self.healthy_steps < 0 else None
        seen = np.array([np.nan if spoilt == "observation" else self.time], np.float32)
        ending = self.ending if self.time == 3 else None
        reward = np.nan if spoilt == "reward" else 1.0
        return seen, reward, ending == "terminated", ending == "truncated", {}


class Fragile(Clock):
    """Takes its process down, or raises, once it has been stepped."""

    def __init__(self, fault=None, pause=0.0):
        super().__init__()
        self.fault, self.pause = fault, pause

    def step(self, action):
        time.sleep(self.pause)
        if self.fault == "crash":
            os._exit(9)
        if self.fault:
            raise KeyError(self.fault)
        return super().step(action)


def picture(side):
    image = np.zeros((36, 40, 3), np.uint8)
    image[:, 20 * side : 20 * side + 20] = 255
    return image


SIGHTS = {
    "vector": (spaces.Box(0, 200, (2,), np.float64), lambda side: np.array([100.0 + side, 100.0])),
    "category": (spaces.Discrete(2, start=3), lambda side: 3 + side),
    "image": (spaces.Box(0, 255, (36, 40, 3), np.uint8), picture),
    "dim image": (spaces.Box(0, 255, (36, 40, 3), np.uint8), lambda side: picture(side) // 3),
    "dict": (
        spaces.Dict(blank=spaces.Box(0, 255, (36, 40, 3), np.uint8), cue=spaces.MultiBinary(1)),
        lambda side: {"blank": picture(0), "cue": np.array([side], np.int8)},
    ),
}


class Pointer(gymnasium.Env):
    """Shows one of two sides, and pays 1 for pointing at it, or with `flipped` at the other."""

    def __init__(self, sight="vector", continuous=False, flipped=False):
        self.observation_space, self.show = SIGHTS[sight]
        self.action_space = spaces.Box(4, 6, (1,)) if continuous else spaces.Discrete(2, start=5)
        self.flipped = flipped

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.side = int(self.np_random.integers(2))
        return self.show(self.side), {}

    def step(self, action):
        assert self.action_space.contains(action)
        right = (np.sum(action) > 5) == (self.side != self.flipped)
        return self.show(self.side), float(right), True, False, {}


gymnasium.register("Clock-v0", Clock, disable_env_checker=True)
gymnasium.register("Fragile-v0", Fragile, disable_env_checker=True)
gymnasium.register("Pointer-v0", Pointer)


def config(name="Pointer-v0", **options):
    return {
        "steps": 1536,
        "env": {"id": f"toys:{name}", "count": 8, "options": options},
        "network": {"convolutions": [[4, 8, 4]], "dense": [16]},
        "ppo": {"rollout_steps": 128, "epochs": 3, "learning_rate": 0.005},
        "dqn": {
            "rollout_steps": 128,
            "warm_up_steps": 0,
            "target_steps": 128,
            "epsilon_steps": 512,
            "learning_rate": 0.005,
        },
        "evaluation": {"every": 4},
    }
