"""Slipstream's workloads, and the limits that the machine sets them."""

import itertools
import os
import tempfile
import time
from collections.abc import Callable, Mapping
from typing import Any

import torch
from stepping import stepping
from torch.utils.flop_counter import FlopCounterMode
from turns import hand_over, serve

import slipstream
from slipstream import api
from slipstream.runs import trainer  # noqa: F401  Importing belongs to the warm-up.

UNEXAMINED = {"evaluation.every": 10**6, "evaluation.episodes": 1, "evaluation.max_steps": 1}
ENDLESS = {"steps": 10**9, "checkpoint_s": 10**6}

type Settings = dict[str, Any]


def train(
    preset: str, settings: Settings, watch: Callable[[Mapping[str, Any]], bool | None]
) -> None:
    """A transfer method gets an untrained teacher, which costs as much as any other."""
    api.report = lambda *runs: None
    settings = settings | {"device": "cpu"}
    with tempfile.TemporaryDirectory() as folder:
        if "transfer.method" in settings:
            teacher = slipstream.train(preset, UNEXAMINED, steps=0, out=f"{folder}/teacher")
            settings["transfer.teachers"] = teacher
        slipstream.train(preset, settings, out=f"{folder}/run", watch=lambda _, row: watch(row))


def training(preset: str, settings: Settings, warm_up: int, timed: int) -> None:
    """Seconds per step. The counts are of iterations."""
    steps, began = 0, 0.0

    def watch(row: Mapping[str, Any]) -> None:
        nonlocal steps, began
        if row["iteration"] >= warm_up and (row["iteration"] - warm_up) % timed == 0:
            hand_over((time.perf_counter() - began) / (row["steps"] - steps))
            steps, began = row["steps"], time.perf_counter()

    train(preset, settings | UNEXAMINED | ENDLESS, watch)


def learning(preset: str, settings: Settings, score: str, goal: float) -> None:
    """Seconds until an evaluation reaches the goal, without the evaluations. A seed per turn."""

    def attempt(seed: int) -> float:
        began, found = time.perf_counter(), []

        def watch(row: Mapping[str, Any]) -> bool:
            nonlocal began
            began += row.get("time/evaluation", 0)
            if row.get(score, -float("inf")) >= goal:
                found.append(time.perf_counter() - began)
            return not found

        train(preset, settings | {"seed": seed}, watch)
        return found[0] if found else began - time.perf_counter()

    train(preset, settings | UNEXAMINED | {"steps": 1}, lambda row: None)
    hand_over()
    for seed in itertools.count():
        hand_over(attempt(seed))


def arithmetic(preset: str, settings: Settings) -> None:
    """Seconds per step, if all its multiplications ran as fast as a large matrix product's."""
    counter, counts = FlopCounterMode(display=False), []

    def watch(row: Mapping[str, Any]) -> bool:
        counts.append(counter.get_total_flops() / row["steps"])
        return False

    with counter:
        train(preset, settings | UNEXAMINED | {"ppo.compile_after": None}, watch)
    matrix = torch.randn(2048, 2048)
    hand_over()
    while True:
        began = time.perf_counter()
        for _ in range(5):
            matrix @ matrix
        hand_over(counts[0] * (time.perf_counter() - began) / (5 * 2 * len(matrix) ** 3))


def physics(robot: str) -> None:
    """Seconds per step, if every core did nothing but MuJoCo's own work."""
    import gymnasium
    import mujoco

    env: Any = gymnasium.make(robot).unwrapped
    actions = [env.action_space.sample() for _ in range(50)]
    hand_over()
    while True:
        spent = 0.0
        for _ in range(20):
            env.reset()
            began = time.perf_counter()
            for action in actions:
                env.data.ctrl[:] = action
                mujoco.mj_step(env.model, env.data, env.frame_skip)
            spent += time.perf_counter() - began
        hand_over(spent / (20 * len(actions)) / len(os.sched_getaffinity(0)))


if __name__ == "__main__":
    serve(globals() | {"stepping": stepping})
