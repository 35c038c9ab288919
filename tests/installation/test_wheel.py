"""The wheel, installed read-only and used from elsewhere. It borrows this Python's dependencies."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
READ_ONLY = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'


def test_the_wheel_trains_evaluates_and_exports_from_a_read_only_place(tmp_path):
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
    run(command, "train", "time_trial", "steps=1", "evaluation.max_steps=9")
    assert json.loads(run(command, "evaluate", "runs/time_trial", "--json"))["episodes"] == 20
    run(command, "export", "runs/time_trial", "--format", "deepracer")
    assert {"report.html", "model.tar.gz"} <= {each.name for each in work.glob("runs/*/*")}
    assert list((tmp_path / "cache").rglob("*.nbi"))
    assert list(site.glob("slipstream_configs/studies/curves/*.csv"))
