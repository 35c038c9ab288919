"""Steps per second of `Race-v0` beside gymnasium's `CarRacing-v3`, under random actions."""

import statistics
import time
from typing import Any

import gymnasium

RACE = "slipstream_sim:Race-v0"
TRAFFIC = {"sensors": ["stereo", "lidar"], "bots": 4}
ROUNDS, SECONDS = 5, 1.0


def rate(env: Any) -> float:
    cars = getattr(env, "num_envs", None)
    actions = [env.action_space.sample() for _ in range(50)]
    steps, began = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < SECONDS:
        _, _, terminated, truncated, _ = env.step(actions[steps % len(actions)])
        steps += 1
        if cars is None and (terminated or truncated):
            env.reset()
    return steps * (cars or 1) / elapsed


def main() -> None:
    envs: dict[str, Any] = {
        "CarRacing-v3": gymnasium.make("CarRacing-v3"),
        "1 car, `gymnasium.make`": gymnasium.make(RACE),
        "64 cars": gymnasium.make_vec(RACE, 64),
        "64 cars, randomised": gymnasium.make_vec(RACE, 64, randomize=True),
        "64 cars, stereo, lidar and 4 bots": gymnasium.make_vec(RACE, 64, **TRAFFIC),
        "1,024 cars": gymnasium.make_vec(RACE, 1024),
        "64 cars on 20 tracks": gymnasium.make_vec(
            RACE, 64, track=[f"random:{seed}" for seed in range(20)]
        ),
    }
    for env in envs.values():
        env.reset(seed=0)
        env.step(env.action_space.sample())  # Compiles.
    rounds = [[rate(env) for env in envs.values()] for _ in range(ROUNDS)]

    print("| Environment | Steps/s | Times CarRacing-v3 (least to most) |\n|---|---|---|")
    for index, name in enumerate(envs):
        ratios = [rates[index] / rates[0] for rates in rounds]
        speed = statistics.median(rates[index] for rates in rounds)
        spread = f"{statistics.median(ratios):.0f} ({min(ratios):.0f} to {max(ratios):.0f})"
        print(f"| {name} | {speed:,.0f} | {spread} |")


if __name__ == "__main__":
    main()
