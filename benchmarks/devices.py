"""Training steps per second on the CPU and on a CUDA GPU, for networks of several sizes.

Simulation stays on the CPU. The first iteration, in which kernels load, is left out.
"""

import tempfile
import time

import slipstream

CASES = {
    "CartPole-v1": 5,
    "time_trial": 20,
    "head_to_bot": 10,
    "time_trial_paper": 2,
    "head_to_bot_4_layers_paper": 1,
}
"""The iterations to time."""
FIXED = {"ppo.rollout_episodes": None, "evaluation.every": 1000, "evaluation.episodes": 1}


def rate(preset: str, iterations: int, device: str) -> float:
    rollout = 512 if preset.endswith("_paper") else 2048
    clock: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        slipstream.train(
            preset,
            FIXED | {"ppo.rollout_steps": rollout},
            steps=(1 + iterations) * rollout,
            device=device,
            out=folder,
            watch=lambda config, row: clock.append(time.perf_counter()),
        )
    return iterations * rollout / (clock[-1] - clock[0])


def main() -> None:
    print("| Config | `cpu` | `cuda` | Ratio |\n|---|---|---|---|")
    for preset, iterations in CASES.items():
        cpu, cuda = (rate(preset, iterations, device) for device in ("cpu", "cuda"))
        print(f"| `{preset}` | {cpu:,.0f} | {cuda:,.0f} | {cuda / cpu:.1f} |", flush=True)


if __name__ == "__main__":
    main()
