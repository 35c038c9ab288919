"""Seconds that whole commands take, start-up included."""

import itertools
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from turns import hand_over, serve

COMMAND = Path(sys.executable).with_name("slipstream")


def command(words: str, *preparations: str, status: int = 0) -> None:
    """Run in a new folder. `{}` stands for a name that is new in each turn."""
    with tempfile.TemporaryDirectory() as folder:

        def run(line: str, expected: int = 0) -> float:
            began = time.perf_counter()
            done = subprocess.run([COMMAND, *shlex.split(line)], cwd=folder, capture_output=True)
            if done.returncode != expected:
                raise SystemExit(done.stderr.decode())
            return time.perf_counter() - began

        for line in preparations:
            run(line)
        hand_over()
        for turn in itertools.count():
            hand_over(run(words.replace("{}", f"turn_{turn}"), status))


def refusal(words: str) -> None:
    command(words, status=2)


def first_step(preset: str) -> None:
    """Until the first iteration's row is logged. It is as short as the preset's cars allow."""
    hand_over()
    while True:
        with tempfile.TemporaryDirectory() as folder:
            log, began = Path(folder, "metrics.csv"), time.perf_counter()
            words = [COMMAND, "train", preset, "ppo.rollout_steps=64", "--out", folder]
            with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as p:
                while not (log.exists() and log.read_text().count("\n") > 1):
                    if p.poll() is not None:
                        raise SystemExit(f"failed: {words}")
                    time.sleep(0.02)
                seconds = time.perf_counter() - began
                p.kill()
        hand_over(seconds)


if __name__ == "__main__":
    serve(globals())
