"""Evaluation of a race: clean laps, crashes and lap times."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from slipstream.runs.environments import Envs
from slipstream.runs.evaluation import FILMED_STEPS, Scorecard
from slipstream_sim.arrays import Flags, Floats
from slipstream_sim.racing.vector_env import RaceVectorEnv
from slipstream_sim.racing.vehicle import STEP_S

CLEAN_MPS, CLEAN_AMONG_OBJECTS_MPS = 1.0, 0.7
PATH_FIELDS = ("x", "y", "heading", "speed", "progress")
_RECORDED_TRACKS = 4


def median_s(steps: list[int]) -> float | None:
    return round(float(np.median(steps)) * STEP_S, 3) if steps else None


class LapCard(Scorecard):
    """Also records the first round's paths, and what its first car saw."""

    def __init__(self, envs: Envs) -> None:
        super().__init__(envs)
        self._race = cast(RaceVectorEnv, envs.unwrapped).race
        self._least_mps = CLEAN_AMONG_OBJECTS_MPS if self._race.scene.objects else CLEAN_MPS
        self._filming = True
        self._laps: list[dict[str, Any]] = []
        self._latest = self._race.cars.copy()
        self._statuses = np.full(envs.num_envs, "", object)
        self._paths: list[Floats] = []
        self._frames: list[Any] = []
        self._objects: list[Floats] = []

    def reset_options(self, seed: int, share: float) -> dict[str, Any]:
        """Each round starts in the gaps that the others leave, and goes on through the tracks."""
        cars = self.envs.num_envs
        start = (np.random.default_rng(seed).random() + share / cars) % 1
        return {"start": start, "episode": len(self._laps) // cars}

    def observe(self, observation: Any, info: Mapping[str, Any], running: Flags) -> None:
        np.copyto(self._latest, self._race.cars, where=running)
        self._statuses[running] = info["status"][running]
        if not self._laps:
            self._paths.append(np.column_stack([info[name] for name in PATH_FIELDS]))
            if running[0] and self._filming and len(self._frames) < FILMED_STEPS:
                self._frames.append(observation["camera"][0].copy())
                self._objects.append(self._race.object_poses()[0])

    def close_round(self, returns: Floats) -> None:
        super().close_round(returns)
        for car, status, _ in zip(self._latest, self._statuses, returns, strict=False):
            speed = float(car["travelled"] / (car["steps"] * STEP_S))
            lap = {"track": int(car["track"]), "steps": int(car["steps"]), "status": status}
            self._laps.append(
                lap
                | {"speed": speed, "clean": status == "lap_complete" and speed >= self._least_mps}
            )

    def summary(self) -> dict[str, Any]:
        clean_steps = [lap["steps"] for lap in self._laps if lap["clean"]]
        return super().summary() | {
            "completion_rate": len(clean_steps) / len(self._laps),
            "crash_rate": self._share("crashed"),
            "lap_time_s": median_s(clean_steps),
        }

    def rank(self) -> list[float]:
        """Finishing comes first, then reward per step times speed.

        A lap's return alone would favour the slower car, which collects more steps' rewards, and
        lap time alone would ignore a task such as keeping to a lane.
        """
        if (finished := self._share("lap_complete")) == 0:
            return [0.0, float(np.mean([lap["speed"] * lap["steps"] for lap in self._laps]))]
        per_step = sum(self.returns) / sum(lap["steps"] for lap in self._laps)
        speed = max(float(np.mean([lap["speed"] for lap in self._laps])), 1e-3)
        return [finished, per_step * speed if per_step > 0 else per_step / speed, speed]

    def recording(self) -> dict[str, Any]:
        paths = np.stack(self._paths, axis=1, dtype=np.float32)
        tracks = self._race.tracks[:_RECORDED_TRACKS]
        return {
            "tracks": [{"name": track.name, "rows": track.rows} for track in tracks],
            "laps": [
                lap | {"path": path[: lap["steps"]]}
                for lap, path in zip(self._laps, paths, strict=False)
                if lap["track"] < len(tracks)
            ],
            "frames": np.stack(self._frames),
            "objects": np.stack(self._objects),
        }

    def _share(self, status: str) -> float:
        return sum(lap["status"] == status for lap in self._laps) / len(self._laps)
