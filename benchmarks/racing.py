"""The racing presets: the time that each takes to train, and how it then drives.

Arguments are a folder of DeepRacer's track files, a folder for the runs, and optionally the
presets to try. What the second folder already holds is not made again.
"""

import json
import sys
from pathlib import Path
from typing import Any

import slipstream
from slipstream.runs.table import read_rows
from slipstream_sim import Track

GAZEBO = {"env.simulator": "gazebo"}


def trials(tracks: Path) -> dict[str, tuple[dict[str, Any], dict[str, dict[str, Any]]]]:
    """By preset: its training's overrides, and those of each evaluation."""
    reinvent = {"env.track": tracks / "reinvent_base.npy"}
    race = {"evaluation.rules": "race", "evaluation.episodes": 21}
    among_objects = {
        "twin": {"evaluation.episodes": 200},
        "Gazebo": GAZEBO | {"evaluation.episodes": 20},
    }
    unseen = {
        file.stem: {"env.track": file, "env.direction": "forward", "evaluation.episodes": 20}
        for file in sorted(tracks.glob("*.npy"))
        if Track.load(file).closed
    }
    return {
        "race_pace": (
            reinvent,
            {"twin": race, "Gazebo": GAZEBO | race, "Gazebo, from rest": GAZEBO},
        ),
        "any_track": ({}, unseen),
        "obstacles": ({}, among_objects),
        "head_to_bot": ({}, among_objects),
        "time_trial": (reinvent, {look: GAZEBO | {"env.look": look} for look in ("arena", "hall")}),
    }


def main(tracks: str, out: str, *presets: str) -> None:
    print("| Preset | Seconds | Driven in | Clean laps | Crashes | Lap (s) |\n" + "|---" * 6 + "|")
    for preset, (settings, evaluations) in trials(Path(tracks)).items():
        if presets and preset not in presets:
            continue
        if not (run := Path(out, preset)).exists():
            slipstream.train(preset, settings, out=run)
        seconds = float(read_rows(run / "metrics.csv")[-1]["seconds"])
        for place, overrides in evaluations.items():
            if not (file := run / f"{place}.json").exists():
                file.write_text(json.dumps(slipstream.evaluate(run, overrides)))
            scores = json.loads(file.read_text())
            laps = scores["episodes"]
            clean, crashes = (
                round(laps * scores[key]) for key in ("completion_rate", "crash_rate")
            )
            lap = scores.get("flying_lap_s", scores["lap_time_s"])
            print(
                f"| `{preset}` | {seconds:.0f} | {place} | {clean} in {laps} | {crashes} | {lap} |",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
