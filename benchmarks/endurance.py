"""20,000 steps and 500 resets in Gazebo, directly and over ROS 2, checking every step.

Each frame is compared with the twin's view from the car's pose, and from its pose one step before:
a stale frame would be nearer to the second. A skipped or doubled step would show as a distance
that does not fit the car's speed. The argument is a track.
"""

import sys
import time
from contextlib import closing
from typing import Any

import gymnasium
import numpy as np
from gazebo import RACE, follow_the_road, simulator_node

from slipstream_sim.racing.conditions import ConditionSampler
from slipstream_sim.racing.vehicle import STEP_S
from slipstream_sim.twin.simulator import Twin

RESETS, STEPS_EACH = 500, 40


def endure(name: str, **settings: Any) -> None:
    with closing(gymnasium.make(RACE, actions="continuous", **settings).unwrapped) as env:
        twin, car = Twin(env.race.scene), np.zeros(1, np.int64)
        conditions = ConditionSampler({}).draw(np.random.default_rng(0), 1)

        def mismatch(frame: Any, motion: Any) -> float:
            view = twin.place(car, car, motion[:, :3], np.empty((1, 0, 3)), conditions)
            return float((np.abs(view.sensors["camera"][0].astype(int) - frame) > 35).sum())

        _, info = env.reset(seed=0)
        steps = stale = skipped = 0
        slowest = 0.0
        for _ in range(RESETS):
            for step in range(STEPS_EACH + 1):
                before, began = env.race.motion, time.perf_counter()
                seen, *_, info = env.step(follow_the_road(info)) if step else env.reset()
                slowest = max(slowest, time.perf_counter() - began)
                now = env.race.motion
                moved = np.hypot(*(now - before)[0, :2])
                if moved > 0.02:
                    stale += mismatch(seen["camera"], now) > mismatch(seen["camera"], before)
                if step:
                    steps += 1
                    skipped += abs(moved - STEP_S * (now + before)[0, 3] / 2) > 0.01
        print(f"| {name} | {steps:,} | {RESETS} | {stale} | {skipped} | {1000 * slowest:.0f} ms |")


def main(track: str = "harbour") -> None:
    print(
        "| Path | Steps | Resets | Stale frames | Skipped steps | Slowest step |"
        "\n|---|---|---|---|---|---|"
    )
    endure("Direct", track=track, simulator="gazebo")
    with simulator_node(track) as namespace:
        endure("Over ROS 2", track=track, simulator="ros", namespace=namespace)


if __name__ == "__main__":
    main(*sys.argv[1:])
