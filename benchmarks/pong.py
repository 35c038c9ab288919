"""The whole `slipstream train pong` command, beside 50,000 steps of SB3's default DQN.

Arguments are seeds.
"""

import sys
import tempfile
import time

import ale_py
import gymnasium
from stable_baselines3 import DQN
from stable_baselines3.common.env_util import make_atari_env
from stable_baselines3.common.vec_env import VecFrameStack
from time_trial import timed_training

import slipstream

SB3_STEPS, SB3_TIMED = 50_000, 5000


def sb3_seconds() -> float:
    """A tenth is timed and scaled, without start-up. The replay is cut to the steps asked for."""
    gymnasium.register_envs(ale_py)
    env = VecFrameStack(make_atari_env("PongNoFrameskip-v4"), 4)
    model = DQN("CnnPolicy", env, buffer_size=SB3_STEPS, device="cpu").learn(500)
    began = time.perf_counter()
    model.learn(SB3_TIMED, reset_num_timesteps=False)
    return (time.perf_counter() - began) * SB3_STEPS / SB3_TIMED


def main(*seeds: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        costs = {
            seed: timed_training("pong", f"seed={seed}", "--out", f"{folder}/{seed}")
            for seed in seeds or "012"
        }
        peer = sb3_seconds()
        print(f"SB3, {SB3_STEPS:,} steps: {peer:.0f} s\n")
        print("| Seed | Seconds | Share of SB3's | Peak GB | Score |\n|---|---|---|---|---|")
        for seed, (seconds, memory) in costs.items():
            score = slipstream.evaluate(f"{folder}/{seed}")["mean_return"]
            print(f"| {seed} | {seconds:.0f} | {seconds / peer:.2f} | {memory:.2f} | {score:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
