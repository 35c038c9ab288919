import os
import subprocess
import sys
from pathlib import Path

import guides

from slipstream.runs.table import read_rows


def test_the_guides_method_is_compared_over_five_seeds(tmp_path, monkeypatch):
    (command,) = guides.follow("researcher", tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    subprocess.run(["env", *command], cwd=tmp_path, check=True)
    rows = {row["method"]: row for row in read_rows(tmp_path / "runs/mine/results.csv")}
    assert [row["seeds"] for row in rows.values()] == ["5"] * 3
    assert float(rows["mine"]["steps"]) < float(rows["scratch"]["steps"])
