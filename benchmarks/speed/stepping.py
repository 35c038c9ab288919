"""Seconds per step of an environment under random actions, for either side."""

import time
from typing import Any

import gymnasium
from turns import hand_over

TURN_S = 1.0


def stepping(name: str, count: int | None = None, settings: dict[str, Any] | None = None) -> None:
    make = gymnasium.make_vec if count else gymnasium.make
    env: Any = make(name, **(settings or {}), **({"num_envs": count} if count else {}))
    env.reset(seed=0)
    actions = [env.action_space.sample() for _ in range(50)]
    env.step(actions[0])
    hand_over()
    while True:
        steps, began = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - began) < TURN_S:
            _, _, terminated, truncated, _ = env.step(actions[steps % len(actions)])
            steps += 1
            if not count and (terminated or truncated):
                env.reset()
        hand_over(elapsed / steps / (count or 1))
