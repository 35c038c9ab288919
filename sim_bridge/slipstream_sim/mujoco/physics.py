"""A batch of gymnasium's MuJoCo simulations, stepped without its per-step Python."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import gymnasium
import mujoco
import numpy as np

from slipstream_sim.arrays import Arrays, Floats
from slipstream_sim.mujoco.robots import ROBOTS

_WHOLE_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
_MOST_THREADS = 8


class Physics:
    """Gymnasium's environments still hold the models, and reset and draw them."""

    def __init__(
        self, name: str, count: int, threads: int | None, options: Mapping[str, Any]
    ) -> None:
        robot = ROBOTS[name]
        self.envs: list[Any] = [gymnasium.make(name, **options).unwrapped for _ in range(count)]
        self._views = {
            field: [getattr(env.data, field) for env in self.envs] for field in robot.fields
        }
        self.state: Arrays = {field: np.array(views) for field, views in self._views.items()}
        self._forces = "cfrc_ext" in robot.fields
        self._bodies = [(env.model, env.data, env.data.ctrl) for env in self.envs]
        threads = threads or min(os.cpu_count() or 1, _MOST_THREADS)
        self._helpers = min(threads, count) - 1 if robot.heavy else 0
        self._pool = ThreadPoolExecutor(self._helpers or 1)

    def reset(self, chosen: Sequence[int], rng: np.random.Generator) -> None:
        for index in chosen:
            env = self.envs[index]
            env.np_random = rng
            env.reset()
            for field, views in self._views.items():
                self.state[field][index] = views[index]

    def step(self, controls: Floats) -> Arrays:
        # MuJoCo releases the GIL, and each thread takes whichever robot is next.
        waiting = iter(list(zip(self._bodies, controls, strict=True)))
        helpers = [self._pool.submit(self._advance, waiting) for _ in range(self._helpers)]
        self._advance(waiting)
        for helper in helpers:
            helper.result()
        before = self.state["xpos"]
        self.state = {field: np.array(views) for field, views in self._views.items()}
        velocity = (self.state["xpos"] - before) / self.envs[0].dt
        return self.state | {"ctrl": controls, "velocity": velocity}

    def snapshot(self) -> Arrays:
        size = mujoco.mj_stateSize(self.envs[0].model, _WHOLE_STATE)
        states = np.empty((len(self.envs), size))
        for env, state in zip(self.envs, states, strict=True):
            mujoco.mj_getState(env.model, env.data, state, _WHOLE_STATE)
        return {"integration": states} | {field: each.copy() for field, each in self.state.items()}

    def restore(self, snapshot: Mapping[str, Floats]) -> None:
        for env, state in zip(self.envs, snapshot["integration"], strict=True):
            mujoco.mj_setState(env.model, env.data, state, _WHOLE_STATE)
        self.state = {field: snapshot[field].copy() for field in self._views}

    def close(self) -> None:
        self._pool.shutdown()
        for env in self.envs:
            env.close()

    def _advance(self, waiting: Any) -> None:
        substeps = self.envs[0].frame_skip
        for (model, data, ctrl), control in waiting:
            ctrl[:] = control
            mujoco.mj_step(model, data, substeps)
            if self._forces:
                mujoco.mj_rnePostConstraint(model, data)
