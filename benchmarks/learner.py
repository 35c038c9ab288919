"""PPO at the REPAINT paper's settings: steps per second beside SBX, and returns beside SB3.

`speed` needs sbx-rl. Each side runs in a process of its own, with 16 environments and normalised
observations, and its first iterations, in which it compiles, are left out.
"""

import functools
import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np

ROLLOUT, ENVS = 2048, 16
WARM_UP, TIMED, ROUNDS = 6, 15, 3
LEARNING_STEPS, SEEDS, EPISODES = 204_800, (0, 1, 2), 500


def peer(library: str, robot: str, seed: int = 0) -> Any:
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import VecNormalize

    envs = VecNormalize(make_vec_env(robot, ENVS, seed))
    settings = {"n_steps": ROLLOUT // ENVS, "batch_size": 64, "n_epochs": 10, "ent_coef": 1e-4}
    return __import__(library).PPO("MlpPolicy", envs, seed=seed, **settings)


def sbx_rate(robot: str) -> float:
    model = peer("sbx", robot).learn(WARM_UP * ROLLOUT)
    began = time.perf_counter()
    model.learn(TIMED * ROLLOUT, reset_num_timesteps=False)
    return TIMED * ROLLOUT / (time.perf_counter() - began)


def our_rate(robot: str) -> float:
    import slipstream

    clock: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        slipstream.train(
            robot,
            {"ppo.compile_after": 0, "evaluation": {"every": 1000, "episodes": 1}},
            steps=(WARM_UP + TIMED) * ROLLOUT,
            out=folder,
            watch=lambda config, row: clock.append(time.perf_counter()),
        )
    return TIMED * ROLLOUT / (clock[-1] - clock[WARM_UP - 1])


def sb3_return(seed: int) -> float:
    import torch
    from stable_baselines3.common.evaluation import evaluate_policy

    torch.set_num_threads(1)
    model = peer("stable_baselines3", "Reacher-v5", seed).learn(LEARNING_STEPS)
    model.env.training = False
    return float(evaluate_policy(model, model.env, EPISODES)[0])


def our_return(seed: int) -> float:
    import slipstream

    with tempfile.TemporaryDirectory() as folder:
        run = slipstream.train("reacher_paper", seed=seed, steps=LEARNING_STEPS, out=folder)
        return slipstream.evaluate(run / "last.safetensors", episodes=EPISODES)["mean_return"]


pool = functools.partial(ProcessPoolExecutor, mp_context=multiprocessing.get_context("spawn"))


def speed() -> None:
    print("| Task | Slipstream | SBX | Ratio (least to most) |\n|---|---|---|---|")
    with pool(1) as ours, pool(1) as theirs:
        for robot in ("Reacher-v5", "Ant-v5"):
            sides = (ours, our_rate), (theirs, sbx_rate)
            rates = np.array(
                [[side.submit(rate, robot).result() for side, rate in sides] for _ in range(ROUNDS)]
            )
            least, middle, most = np.sort(rates[:, 0] / rates[:, 1])
            ratio = f"{middle:.1f} ({least:.1f} to {most:.1f})"
            print("| {} | {:,.0f} | {:,.0f} | {} |".format(robot, *np.median(rates, axis=0), ratio))


def returns() -> None:
    with pool() as workers:
        found = {
            "SB3": workers.map(sb3_return, SEEDS),
            "Slipstream": workers.map(our_return, SEEDS),
        }
        for name, each in found.items():
            print(f"| {name} | {', '.join(f'{value:.2f}' for value in each)} |")


if __name__ == "__main__":
    {"speed": speed, "returns": returns}[sys.argv[1]]()
