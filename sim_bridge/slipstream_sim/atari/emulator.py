"""ALE's games, emulated in its own threads."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from ale_py import roms
from ale_py.vector_env import AtariVectorEnv

from slipstream_sim.arrays import Flags, Ints
from slipstream_sim.atari.console import Outcome, Screens
from slipstream_sim.atari.settings import LEVELS_GAME, AtariSettings
from slipstream_sim.errors import InputError
from slipstream_sim.settings import unknown

_STEP, _RESET = 0, 1
_UNTOUCHED, _UNSEEDED = -2, -1
_RESEED_AFTER = 2000
"""A seed reloads the ROM, which takes as long as 250 steps."""
_TWO_PLAYER_GAMES = ("combat", "joust", "maze_craze", "warlords")
"""ALE ends the process if it is given one."""


class Emulator:
    """ALE's batch cannot save its state, so a journal holds all since each game's last seed."""

    def __init__(self, settings: AtariSettings, count: int, threads: int | None) -> None:
        games = [game for game in roms.get_all_rom_ids() if game not in _TWO_PLAYER_GAMES]
        if settings.game not in games:
            raise InputError(unknown("game", settings.game, [*games, LEVELS_GAME]))
        self._ale = AtariVectorEnv(
            settings.game,
            count,
            num_threads=min(threads or len(os.sched_getaffinity(0)), count),
            repeat_action_probability=settings.sticky_actions,
            full_action_space=settings.full_actions,
            stack_num=1,
            reward_clipping=False,
        )
        self.choices = len(self._ale.ale.get_action_set())
        self._journal: list[tuple[int, ...]] = []
        """The kind of event, then each game's action or seed."""
        self._ages = np.zeros(count, np.int64)
        """Events since each game's last seed, that one included."""

    def reset(self, mask: Flags, rng: np.random.Generator, reseed: bool) -> Screens:
        due = mask & (reseed | (self._ages > _RESEED_AFTER))
        seeds = np.where(mask, _UNSEEDED, _UNTOUCHED)
        seeds[due], self._ages[due] = rng.integers(2**31, size=due.sum()), 0
        self._note(_RESET, seeds)
        del self._journal[: -self._ages.max()]
        return self._reset(seeds)

    def step(self, actions: Ints) -> Outcome:
        self._note(_STEP, actions)
        frames, points, over, out_of_time, info = self._ale.step(actions)
        return Outcome(
            Screens(frames[:, 0], info["lives"]), points.astype(float), over, out_of_time
        )

    def snapshot(self) -> dict[str, Any]:
        return {"journal": np.array(self._journal, np.int32), "ages": self._ages.copy()}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._ale.reset()
        for event in snapshot["journal"]:
            (self._reset if event[0] == _RESET else self._ale.step)(event[1:])
        self._journal = [tuple(event) for event in snapshot["journal"].tolist()]
        self._ages[:] = snapshot["ages"]

    def _note(self, kind: int, values: Ints) -> None:
        self._journal.append((kind, *values.tolist()))
        self._ages += 1

    def _reset(self, seeds: Ints) -> Screens:
        mask = seeds != _UNTOUCHED
        frames: Any
        frames, info = self._ale.reset(seed=seeds[mask], options={"reset_mask": mask})
        return Screens(frames[:, 0], info["lives"])
