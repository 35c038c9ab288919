"""What is compared with what."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import slipstream

RACE, SB3, SBX = "slipstream_sim:Race-v0", "stable_baselines3", "sbx"

type Workload = tuple[Any, ...]
"""A script, one of its functions, and the arguments."""


class Rival(NamedTuple):
    name: str
    workload: Workload
    target: str = ""


class Case(NamedTuple):
    path: str
    ours: Workload
    rivals: list[Rival]
    unit: str = "steps/s"
    rounds: int = 3
    patience: float = 1.0
    """How many times our seconds a rival may take to learn."""
    target: str = ""


NATURE = {
    "network": {
        "crop_top": 0,
        "shrink": 1,
        "level_images": False,
        "convolutions": [[32, 8, 4], [64, 4, 2], [64, 3, 1]],
        "dense": [512],
    }
}
SB3_PPO = NATURE | {
    "network.critic": "shared",
    "env.count": 16,
    "ppo": {"rollout_steps": 256, "epochs": 10, "minibatch": 64, "state_weight": 0},
}
SB3_DQN = NATURE | {
    **{f"network.{key}": False for key in ("frame_differences", "layer_norm", "duelling")},
    "dqn": {"minibatch": 32, "update_steps": 4, "n_steps": 1, "warm_up_steps": 100},
    "dqn.target_steps": 10_000,
}
# From RL Zoo's hyperparams/ppo.yml. For Ant it has SB3's defaults.
ZOO_REACHER = {
    "batch_size": 32,
    "gamma": 0.9,
    "learning_rate": 1.04019e-4,
    "ent_coef": 7.52585e-8,
    "clip_range": 0.3,
    "n_epochs": 5,
    "gae_lambda": 1.0,
    "max_grad_norm": 0.9,
    "vf_coef": 0.950368,
}


def ours(*workload: Any) -> Workload:
    return "ours.py", *workload


def peers(*workload: Any) -> Workload:
    return "peers.py", *workload


def commands(*workload: Any) -> Workload:
    return "commands.py", *workload


def robot(name: str, target: str = "") -> Case:
    sbx = peers("ppo_training", SBX, name, 2048, {"ent_coef": 1e-4}, 4)
    return Case(
        f"PPO at the paper's settings, {name}",
        ours("training", name, {"ppo.compile_after": 0}, 2, 4),
        [Rival("SBX", sbx, target), Rival("Physics", ours("physics", name))],
    )


def dqn(game: str, target: str = "") -> Case:
    settings = SB3_DQN | {"env.game": game.lower()}
    return Case(
        f"DQN with SB3's network and settings, {game}",
        ours("training", "pong", settings, 1, 1),
        [
            Rival("SB3", peers("dqn_training", game, 512), target),
            Rival("Arithmetic", ours("arithmetic", "pong", settings)),
        ],
    )


def transfer(method: str, preset: str, warm_up: int, timed: int, target: str) -> Case:
    plain = {"dqn.warm_up_steps": 0}
    taught = plain | {"transfer.method": method, "transfer.iterations": 1000}
    return Case(
        f"`{method}` on `{preset}`",
        ours("training", preset, taught, warm_up, timed),
        [Rival("`scratch`", ours("training", preset, plain, warm_up, timed), target)],
    )


def preset(name: str, settings: dict[str, Any], timed: int) -> Case:
    return Case(
        f"The `{name}` preset",
        ours("training", name, settings, 1, timed),
        [Rival("Arithmetic", ours("arithmetic", name, settings))],
    )


def race(path: str, count: int | None, settings: dict[str, Any], target: str = "") -> Case:
    rival = Rival("`CarRacing-v3`", peers("stepping", "CarRacing-v3"), target)
    return Case(f"`Race-v0`, {path}", ours("stepping", RACE, count, settings), [rival])


def growth(path: str, small: Workload, large: Workload) -> Case:
    rival = Rival("Ten times the input", large, "10 at most")
    return Case(path, small, [rival], "s", rounds=1)


def long_track(folder: Path) -> str:
    """A wavy ring, 100 m round."""
    angles = np.linspace(0, 2 * np.pi, 600, endpoint=False)
    line = (1 + 0.1 * np.sin(7 * angles)) * np.exp(1j * angles)
    line *= 100 / np.abs(line - np.roll(line, 1)).sum()
    np.savetxt(file := folder / "long.csv", np.c_[line.real, line.imag, np.ones(600)])
    return str(file)


def learners() -> list[Case]:
    laps = {"evaluation.rules": "lap", "evaluation.every": 1}
    reacher = {"evaluation": {"every": 2, "episodes": 100}}
    ant = {"evaluation": {"every": 10, "episodes": 10}}
    return [
        robot("Reacher-v5", "2"),
        robot("Ant-v5", "2"),
        robot("HalfCheetah-v5"),
        Case(
            "PPO with SB3's CNN and settings, `Race-v0`",
            ours("training", "time_trial", SB3_PPO, 1, 1),
            [
                Rival("SB3", peers("ppo_training", SB3, RACE, 256, {}, 1)),
                Rival("Arithmetic", ours("arithmetic", "time_trial", SB3_PPO), "0.7"),
            ],
        ),
        dqn("Pong", "2"),
        dqn("Seaquest"),
        preset("time_trial", {}, 3),
        preset("pong", {"dqn.warm_up_steps": 0}, 2),
        transfer("repaint", "reacher_paper", 10, 4, "0.8"),
        transfer("repaint", "time_trial", 2, 4, "0.8"),
        transfer("adversarial", "pong", 1, 2, "0.67"),
        Case(
            "`reacher` to a return of −5",
            ours("learning", "reacher", reacher, "eval/mean_return", -5),
            [
                Rival(
                    "SBX, RL Zoo's settings",
                    peers("learning", SBX, "Reacher-v5", 512, ZOO_REACHER, 4096, 100, -5),
                    "3",
                )
            ],
            "s",
            patience=4,
        ),
        Case(
            "`ant` to a return of 2,000",
            ours("learning", "ant", ant, "eval/mean_return", 2000),
            [
                Rival(
                    "SBX, RL Zoo's settings",
                    peers("learning", SBX, "Ant-v5", 2048, {}, 40_960, 10, 2000),
                    "3",
                )
            ],
            "s",
            rounds=1,
            patience=3,
        ),
        Case(
            "`time_trial` to 19 clean laps in 20",
            ours("learning", "time_trial", laps, "eval/completion_rate", 0.95),
            [Rival("SB3's CNN PPO", peers("learning", SB3, RACE, 2048, {}, 2048, 20, 0.95), "20")],
            "s",
            rounds=1,
            patience=20,
        ),
    ]


def environments(folder: Path) -> list[Case]:
    return [
        race("1 car by `gymnasium.make`", None, {}, "50"),
        race("1 car on a 100 m track", None, {"track": long_track(folder)}),
        race("64 cars", 64, {}),
        race("64 cars, randomised", 64, {"randomize": True}),
        race("64 cars, stereo, lidar and 4 bots", 64, {"sensors": ["stereo", "lidar"], "bots": 4}),
        race("64 cars on a 100 m track", 64, {"track": long_track(folder)}),
        race("64 cars on 20 tracks", 64, {"track": [f"random:{seed}" for seed in range(20)]}),
        race("1,024 cars", 1024, {}),
    ]


def command_lines(folder: Path) -> list[Case]:
    run = folder / "run"
    brief = "evaluation.every=1000 evaluation.max_steps=9"
    few_cars = f"env.count=2 ppo.rollout_steps=2 ppo.epochs=1 {brief}"

    def both(path: str, small: object, large: object, *lines: str) -> Case:
        sides = (
            commands("command", *(line.replace("SIZE", str(size)) for line in lines))
            for size in (small, large)
        )
        return growth(path, *sides)

    return [
        Case("`slipstream --help`", commands("command", "--help"), [], "s", 5, target="0.3 s"),
        Case("A config error", commands("refusal", "train time_trial sed=1"), [], "s", 5, 1, "1 s"),
        Case("The first training step", commands("first_step", "time_trial"), [], "s", 3, 1, "5 s"),
        both("`evaluate`, 20 laps", 20, 200, f"evaluate {run} --episodes SIZE"),
        both(
            "`evaluate --video`, 100 frames",
            100,
            1000,
            f"evaluate {run} env.track={long_track(folder)} evaluation.rules=lap "
            "evaluation.max_steps=SIZE --episodes 1 --video lap.mp4",
        ),
        both(
            "`report`, 100 iterations",
            200,
            2000,
            "report run",
            f"train time_trial steps=SIZE {few_cars} --out run",
        ),
        both(
            "`export`, a dense layer of 128",
            128,
            1280,
            "export run",
            f"train time_trial steps=0 network.dense=[SIZE] {brief} --out run",
        ),
        both(
            "`adapt`, one lap's frames and 300 updates",
            1,
            10,
            f"adapt {run} updates=300 --frames seen --out {{}}",
            f"evaluate {run} evaluation.rules=lap --episodes SIZE --frames seen",
        ),
    ]


def train_racer(folder: Path) -> None:
    """The run that `command_lines` use."""
    slipstream.train("time_trial", steps=40_960, device="cpu", out=folder / "run")
