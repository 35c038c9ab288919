"""A twin policy in Gazebo's other looks, before and after `slipstream adapt`.

Arguments are a track and a folder. What the folder already holds is not made again.
"""

import json
import sys
from pathlib import Path

import slipstream
from slipstream.runs.table import read_rows

LOOKS = ("hall", "arena")
ADAPTED = {
    "adversarial": (2000, {}),
    "coral": (2000, {"method": "coral"}),
    "adversarial, 100 frames": (100, {}),
    "no alignment": (2000, {"alignment_weight": 0}),
}


def scores(run: Path, look: str, frames: Path | None = None) -> str:
    if not (file := run / f"{look}.json").exists():
        gazebo = {"env.simulator": "gazebo", "env.look": look}
        file.write_text(json.dumps(slipstream.evaluate(run, gazebo, frames=frames)))
    found = json.loads(file.read_text())
    return f"{20 * found['completion_rate']:.0f} ({found['lap_time_s']} s)"


def some_frames(source: Path, count: int) -> Path:
    """An even spread, if the unadapted policy drove that many."""
    files = sorted(source.iterdir())
    if not (folder := source.with_name(f"{source.name}-{count}")).exists():
        folder.mkdir()
        for file in {files[place * len(files) // count] for place in range(count)}:
            (folder / file.name).hardlink_to(file)
    return folder


def report(label: str, run: Path, look: str, frames: Path | None = None) -> None:
    seconds = float(read_rows(run / "metrics.csv")[-1]["seconds"])
    print(f"| {look} | {label} | {seconds:.0f} | {scores(run, look, frames)} |", flush=True)


def main(track: str, out: str) -> None:
    folder = Path(out)
    for name, randomize in {"plain": False, "randomised": True}.items():
        if not (folder / name).exists():
            settings = {"env.track": track, "env.randomize": randomize}
            slipstream.train("time_trial", settings, out=folder / name)
    print("| Look | Policy | Seconds to make | Clean laps in 20 |\n|---|---|---|---|")
    for look in LOOKS:
        report("unadapted", folder / "plain", look, frames=folder / look)
        report("randomised", folder / "randomised", look)
    for label, (count, settings) in ADAPTED.items():
        for look in LOOKS:
            if not (run := folder / f"{look} {label}").exists():
                frames = some_frames(folder / look, count)
                slipstream.adapt(folder / "plain", settings, frames=frames, out=run)
            report(label, run, look)


if __name__ == "__main__":
    main(*sys.argv[1:])
