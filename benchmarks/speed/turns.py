"""Each side of a comparison is a process of its own, and only one runs at a time.

A side's first turn is its warm-up. Every later turn gives one measurement, in seconds.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any


class Side:
    def __init__(self, python: Path, script: str, workload: str, *arguments: Any) -> None:
        command = [python, Path(__file__).with_name(script), json.dumps([workload, *arguments])]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
        )
        self._answer()

    def measure(self, patience_s: float) -> float:
        """Negative if the side gave up."""
        print(patience_s, file=self._process.stdin)
        return self._answer()

    def close(self) -> None:
        self._process.communicate()

    def _answer(self) -> float:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            raise SystemExit(f"failed: {self._process.args}")
        return float(line)


def hand_over(seconds: float = 0.0) -> float:
    """A side's end: report, and wait for its next turn. Returns how long that one may take."""
    print(seconds, file=sys.__stdout__, flush=True)
    if not (line := sys.stdin.readline()):
        raise SystemExit
    return float(line)


def serve(workloads: Mapping[str, Callable[..., None]]) -> None:
    sys.stdout = open(os.devnull, "w")  # noqa: PTH123, SIM115
    name, *arguments = json.loads(sys.argv[1])
    workloads[name](*arguments)
