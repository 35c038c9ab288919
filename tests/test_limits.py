"""Inputs far past the limits, and a full disk, through the command and under a memory cap."""

import gzip
import resource
import shutil
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
import toys

from slipstream.runs.table import read_rows

COMMAND = Path(sys.executable).with_name("slipstream")
CAP_BYTES = 3 * 2**29


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))


def refusal(folder, *words):
    options = {"capture_output": True, "text": True, "preexec_fn": cap_memory, "timeout": 60}
    done = subprocess.run([COMMAND, *words], cwd=folder, **options)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr[-2000:]
    return done.stderr


def test_a_track_of_a_million_points(tmp_path):
    turn = np.linspace(0, 2 * np.pi, 10**6)[:, None]
    np.save(
        tmp_path / "a.npy", np.hstack([r * f(turn) for r in (3, 2, 4) for f in (np.cos, np.sin)])
    )
    (tmp_path / "a.csv").write_text("".join(f"{i % 10},{i % 7},1\n" for i in range(10**6)))
    assert "limit of 8 MB" in refusal(tmp_path, "train", "time_trial", "env.track=a.npy")
    assert "20,000" in refusal(tmp_path, "train", "time_trial", "env.track=a.csv")


@pytest.mark.parametrize("doubled", ["[*a{0}, *a{0}]", "{{<<: [*a{0}, *a{0}]}}"])
def test_yaml_whose_aliases_multiply(tmp_path, doubled):
    lines = [f"  - &a{level + 1} {doubled.format(level)}" for level in range(60)]
    (tmp_path / "a.yaml").write_text("\n".join(["seed:", "  - &a0 {x: 1}", *lines]))
    assert "aliases" in refusal(tmp_path, "train", "a.yaml")


def test_long_or_deep_yaml(tmp_path):
    (tmp_path / "long.yaml").write_text("seed: 1\n" * 10**6)
    (tmp_path / "deep.yaml").write_text("seed: " + "[" * 10**5)
    assert "256 kB" in refusal(tmp_path, "train", "long.yaml")
    assert "not readable YAML" in refusal(tmp_path, "train", "deep.yaml")


@pytest.mark.parametrize("side", [30_000, 100_000])
def test_a_picture_that_claims_billions_of_pixels(racer, tmp_path, side):
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    head = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    chunks = head, b"IDAT" + zlib.compress(bytes(10**6)), b"IEND"
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)))
    assert "million pixels" in refusal(tmp_path, "adapt", racer, "--frames", ".")


def test_an_archive_that_unpacks_to_gigabytes(tmp_path):
    (tmp_path / "a.tar.gz").write_bytes(gzip.compress(bytes(2**24)) * 400)
    assert "512 MB" in refusal(tmp_path, "evaluate", "a.tar.gz")


def test_a_full_disk_is_named_and_the_run_resumes_once_there_is_room(train, tmp_path):
    run, disk = train(toys.config(), steps=512, checkpoint_s=0), tmp_path / "small dísk"
    disk.mkdir()
    script = f"""
        mount -t tmpfs -o size=2m none "$1" && cp -r "$2" "$1/run" || exit 9
        cat /dev/zero > "$1/filler" 2> /dev/null
        PYTHONPATH={Path(__file__).parent} "$0" train "$1/run" --resume steps=1024
        status=$?; cp -r "$1/run" moved; exit $status
    """
    words = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, COMMAND, disk, run]
    done = subprocess.run(words, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    assert "No space left on device" in done.stderr
    assert "small dísk/run" in done.stderr
    shutil.rmtree(run)
    rows = read_rows(train("moved", resume=True, steps=1024) / "metrics.csv")
    assert [int(row["iteration"]) for row in rows] == list(range(1, 9))
