"""The peers' workloads. Each is vectorised, with the same steps per rollout in all."""

import importlib
import itertools
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from stepping import stepping
from turns import hand_over, serve

RACE, ENVS, GAMES = "slipstream_sim:Race-v0", 16, 8
RACE_SETTINGS = {"actions": "continuous", "reward": "centre_line"}

type Settings = dict[str, Any]


def robots(robot: str, seed: int, count: int = ENVS) -> Any:
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import VecNormalize

    return VecNormalize(make_vec_env(robot, count, seed))


def cars(seed: int, count: int = ENVS, randomize: bool = True) -> Any:
    from stable_baselines3.common.env_util import make_vec_env

    def make() -> Any:
        env = gymnasium.make(RACE, randomize=randomize, **RACE_SETTINGS)
        space = env.observation_space["camera"]
        return gymnasium.wrappers.TransformObservation(env, lambda seen: seen["camera"], space)

    return make_vec_env(make, count, seed)


def ppo(library: str, task: str, rollout: int, settings: Settings, seed: int = 0) -> Any:
    policy, envs = ("CnnPolicy", cars(seed)) if task == RACE else ("MlpPolicy", robots(task, seed))
    return importlib.import_module(library).PPO(
        policy, envs, n_steps=rollout // ENVS, seed=seed, device="cpu", **settings
    )


def keep_training(model: Any, warm_up: int, timed: int) -> None:
    model.learn(warm_up)
    hand_over()
    while True:
        began = time.perf_counter()
        model.learn(timed, reset_num_timesteps=False)
        hand_over((time.perf_counter() - began) / timed)


def ppo_training(library: str, task: str, rollout: int, settings: Settings, timed: int) -> None:
    keep_training(ppo(library, task, rollout, settings), 2 * rollout, timed * rollout)


def dqn_training(game: str, timed: int) -> None:
    """SB3's defaults, with a gradient step for every four steps as before, and a smaller replay."""
    import ale_py
    from stable_baselines3 import DQN
    from stable_baselines3.common.env_util import make_atari_env
    from stable_baselines3.common.vec_env import VecFrameStack

    gymnasium.register_envs(ale_py)
    envs = VecFrameStack(make_atari_env(f"{game}NoFrameskip-v4", GAMES), 4)
    often = {"train_freq": 1, "gradient_steps": GAMES // 4}
    keep_training(DQN("CnnPolicy", envs, buffer_size=50_000, device="cpu", **often), 256, timed)


def mean_return(model: Any, robot: str, episodes: int) -> float:
    from stable_baselines3.common.evaluation import evaluate_policy

    envs = robots(robot, 10_000, min(episodes, 20))
    envs.obs_rms, envs.training = model.env.obs_rms, False
    return float(evaluate_policy(model, envs, episodes)[0])


def finished_share(model: Any, _: str, episodes: int) -> float:
    """Of laps from the usual start, however slow."""
    envs = gymnasium.make_vec(RACE, episodes, **RACE_SETTINGS)
    seen, _ = envs.reset(seed=0)
    outcomes, running = np.zeros(episodes), np.ones(episodes, bool)
    while running.any():
        seen, _, over, cut, info = envs.step(model.predict(seen["camera"], deterministic=True)[0])
        outcomes += running & (info["status"] == "lap_complete")
        running &= ~(over | cut)
    return float(outcomes.mean())


def learning(
    library: str,
    task: str,
    rollout: int,
    settings: Settings,
    every: int,
    episodes: int,
    goal: float,
) -> None:
    """Seconds until an evaluation reaches the goal, without the evaluations. A seed per turn."""
    score: Callable[..., float] = finished_share if task == RACE else mean_return
    ppo(library, task, 4 * ENVS if task == RACE else rollout, settings).learn(1)
    patience_s = hand_over()
    for seed in itertools.count():
        model, spent, reached = ppo(library, task, rollout, settings, seed), 0.0, False
        while spent < patience_s and not reached:
            began = time.perf_counter()
            model.learn(every, reset_num_timesteps=False)
            spent += time.perf_counter() - began
            reached = score(model, task, episodes) >= goal
        patience_s = hand_over(spent if reached else -spent)


if __name__ == "__main__":
    serve(globals() | {"stepping": stepping})
