"""How near the simulators come to recorded laps, and to each other.

The argument is a DeepRacer trace. This needs `tests` on the import path, for the replay.
"""

import sys
from contextlib import closing
from pathlib import Path

import numpy as np
from driving import place, replay_errors, scene

from slipstream_sim import Track
from slipstream_sim.gazebo.simulator import Gazebo
from slipstream_sim.racing.scene import BOT
from slipstream_sim.twin.simulator import Twin

SCANS = 200


def replay(trace: Path) -> None:
    for kind, cars, every in ((Twin, 64, 1), (Gazebo, 2, 8)):
        with closing(kind(scene(Track.load("oval"), cars))) as simulator:
            errors = replay_errors(simulator, trace, cars, (0, 0, 0), every)
        print(f"{kind.__name__}: median error {np.median(errors):.3f} m in {len(errors)} windows")


def lidar() -> None:
    world, rng = (
        scene(Track.load("oval"), lidar=True, prop=BOT, objects=1),
        np.random.default_rng(0),
    )
    twin, gaps = Twin(world), []
    with closing(Gazebo(world)) as gazebo:
        for _ in range(SCANS):
            near = 2 + rng.uniform(0.4, 1) * np.exp(1j * rng.uniform(0, 2 * np.pi))
            bot = [(near.real, near.imag, rng.uniform(-3, 3))]
            ours, theirs = (place(each, (2, 0, 0), bot).sensors["lidar"] for each in (twin, gazebo))
            gaps += list(np.abs(ours - theirs)[(ours < 1) | (theirs < 1)])
    print(
        f"Lidar: of {len(gaps)} beams that hit, the median differs by {np.median(gaps):.4f} m, "
        f"and {np.mean(np.array(gaps) > 0.02):.1%} by over 0.02 m"
    )


if __name__ == "__main__":
    replay(Path(sys.argv[1]))
    lidar()
