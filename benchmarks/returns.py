"""Returns on Reacher at the REPAINT paper's settings, beside SB3's. It needs stable-baselines3."""

import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor

STEPS, SEEDS, EPISODES = 204_800, (0, 1, 2), 500


def sb3_return(seed: int) -> float:
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.evaluation import evaluate_policy
    from stable_baselines3.common.vec_env import VecNormalize

    torch.set_num_threads(1)
    envs = VecNormalize(make_vec_env("Reacher-v5", 16, seed))
    model = PPO("MlpPolicy", envs, n_steps=128, ent_coef=1e-4, seed=seed).learn(STEPS)
    envs.training = False
    return float(evaluate_policy(model, envs, EPISODES)[0])


def our_return(seed: int) -> float:
    import slipstream

    with tempfile.TemporaryDirectory() as folder:
        run = slipstream.train("reacher_paper", seed=seed, steps=STEPS, out=folder)
        return slipstream.evaluate(run / "last.safetensors", episodes=EPISODES)["mean_return"]


if __name__ == "__main__":
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as workers:
        for name, side in {"Slipstream": our_return, "SB3": sb3_return}.items():
            print(f"| {name} | {', '.join(f'{each:.2f}' for each in workers.map(side, SEEDS))} |")
