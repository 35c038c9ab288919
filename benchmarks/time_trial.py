"""The whole `slipstream train time_trial` command, beside 3,000 steps of SB3's default CNN PPO.

Arguments are tracks. The first gets five seeds, and the others one each.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gymnasium
from stable_baselines3 import PPO

import slipstream

COMMAND = str(Path(sys.executable).with_name("slipstream"))
SB3_STEPS = 3000


def sb3_seconds(track: str) -> float:
    """SB3 learns in rollouts of 2,048 steps, so one is timed and scaled, without start-up."""
    model = PPO(
        "MultiInputPolicy", gymnasium.make("slipstream_sim:Race-v0", track=track), device="cpu"
    )
    began = time.perf_counter()
    model.learn(model.n_steps)
    return (time.perf_counter() - began) * SB3_STEPS / model.n_steps


def timed_training(preset: str, *words: str) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    began = time.perf_counter()
    command = [COMMAND, "train", preset, "device=cpu", *words]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e9


def main(first: str = "harbour", *others: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        timed_training("time_trial", "steps=1", "--out", f"{folder}/compiling")
        cases = [(first, seed) for seed in range(5)] + [(track, 0) for track in others]
        # All children run first: on Linux, a child's peak memory starts at its parent's.
        costs = [
            timed_training(
                "time_trial", f"env.track={track}", f"seed={seed}", "--out", f"{folder}/{index}"
            )
            for index, (track, seed) in enumerate(cases)
        ]
        peer = sb3_seconds(first)
        print(f"SB3, {SB3_STEPS:,} steps: {peer:.1f} s\n")
        print("| Track | Seed | Seconds | Share of SB3's | Peak GB | Clean laps in 20 | Lap (s) |")
        print("|---|---|---|---|---|---|---|")
        for index, ((track, seed), (seconds, memory)) in enumerate(zip(cases, costs, strict=True)):
            scores = slipstream.evaluate(f"{folder}/{index}")
            print(
                f"| {Path(track).stem} | {seed} | {seconds:.1f} | {seconds / peer:.2f} "
                f"| {memory:.2f} | {20 * scores['completion_rate']:.0f} | {scores['lap_time_s']} |"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
