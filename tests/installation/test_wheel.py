"""The wheel, installed read-only and used from elsewhere. It borrows this Python's dependencies."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import guides
import numpy as np

from slipstream_sim import Track

ROOT = Path(__file__).parents[2]
READ_ONLY = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'


def test_the_racers_guide_works_from_a_read_only_installation(tmp_path):
    source, site, work = (tmp_path / name for name in ("source", "site", "my wörk"))
    for name in ("agent", "sim_bridge", "configs", "launch", "ros_ws/src"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run(
        [
            *pip,
            "install",
            "--no-index",
            "--no-deps",
            "--no-build-isolation",
            "--target",
            site,
            source,
        ],
        check=True,
    )
    shutil.rmtree(source)
    work.mkdir()

    def run(*words):
        environment = os.environ | {
            "PYTHONPATH": str(site),
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
        }
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", READ_ONLY, site, *words]
        return subprocess.check_output(command, cwd=work, env=environment, text=True)

    command = site / "bin" / "slipstream"
    assert str(site) in run(sys.executable, "-c", "import slipstream_sim as s; print(s.__file__)")
    np.save(work / "my_track.npy", Track.load("oval").rows)
    train, evaluate, export = (words[1:] for words in guides.follow("racer", work))
    run(command, *train, "steps=16384", "threads=1")
    assert (work / "runs" / "mine" / "report.html").exists()
    assert json.loads(run(command, "evaluate", "runs/mine", "--json"))["episodes"] == 20
    assert "races finished" in run(command, *evaluate)
    run(command, *export)
    assert {"race.mp4", "model.tar.gz"} <= {each.name for each in work.iterdir()}
    assert list((tmp_path / "cache").rglob("*.nbi"))
    assert list(site.glob("slipstream_configs/studies/curves/*.csv"))
