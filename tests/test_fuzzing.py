"""Our readers, on good files that are damaged at random. Each gives a result or an `InputError`."""

import contextlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import slipstream
from slipstream import InputError, storage
from slipstream.deepracer.archive import read_model
from slipstream.runs.config_sources import build_config
from slipstream_sim import Track

OLD_RUN = Path(__file__).parent / "runs" / "version_1"
WORDS = [
    b"nan",
    b"-1",
    b"1e999",
    b"null",
    b"[]",
    b"{}",
    b'"',
    b"\xff",
    b"\0",
    b"\n",
    b",",
    b"0",
    b"&a",
    b"9" * 30,
]
ODD_VALUES = [None, -1, 0, 1e308, 10**12, "", "x", [], {}, [[]], [0], True]


def with_damaged_bytes(content, count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        start = rng.integers(len(content))
        stop = rng.choice([start, start + 1, start + 4, len(content)], p=[0.3, 0.4, 0.25, 0.05])
        yield (
            content[:start] + [*WORDS, rng.bytes(1)][rng.integers(len(WORDS) + 1)] + content[stop:]
        )


def with_an_odd_value(tree, count):
    rng = np.random.default_rng(0)

    def change(node):
        if not (isinstance(node, dict | list) and node and rng.random() < 0.9):
            return ODD_VALUES[rng.integers(len(ODD_VALUES))]
        key = list(node if isinstance(node, dict) else range(len(node)))[rng.integers(len(node))]
        (copy := node.copy())[key] = change(node[key])
        return copy

    return (change(tree) for _ in range(count))


def refusals(read, file, contents):
    count = 0
    for content in contents:
        file.write_bytes(content)
        try:
            read(file)
        except InputError as error:
            count += bool(str(error))
    return count


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    archive = slipstream.export(OLD_RUN, out=tmp_path_factory.mktemp("model") / "model.tar.gz")
    return archive, read_model(archive)


@pytest.mark.parametrize("name", ["track.npy", "track.csv"])
def test_tracks(tmp_path, name):
    rows, file = Track.load("oval").rows[::8], tmp_path / name
    np.save(file, rows) if name.endswith("npy") else np.savetxt(file, rows, "%.3f", ",")
    assert refusals(Track.load, file, with_damaged_bytes(file.read_bytes(), 400)) > 50


def test_configs(tmp_path):
    text = (OLD_RUN / "config.yaml").read_bytes()
    trees = with_an_odd_value(build_config("head_to_bot", {}).model_dump(mode="json"), 300)
    contents = [*with_damaged_bytes(text, 200), *(json.dumps(each).encode() for each in trees)]
    assert refusals(lambda file: build_config(file, {}), tmp_path / "a.yaml", contents) > 100


def test_metadata(tmp_path, model):
    def read(file):
        slipstream.import_deepracer(tmp_path, out=tmp_path / "out.yaml")
        (tmp_path / "out.yaml").unlink()

    tree = model[1].metadata.model_dump(mode="json")
    contents = [json.dumps(each).encode() for each in with_an_odd_value(tree, 300)]
    contents += with_damaged_bytes(json.dumps(tree).encode(), 100)
    assert refusals(read, tmp_path / "model_metadata.json", contents) > 100


def test_graphs_and_archives(tmp_path, model):
    archive, (graph, metadata) = model
    (tmp_path / "model_metadata.json").write_text(metadata.model_dump_json())

    def drive(file):
        assert slipstream.load_policy(file).act({"camera": np.zeros((120, 160, 1))}).shape == (2,)

    rng = np.random.default_rng(0)
    flips = [
        graph[:at] + rng.bytes(1) + graph[at + 1 :] for at in rng.integers(len(graph), size=400)
    ]
    assert refusals(drive, tmp_path / "model.pb", flips) > 20
    assert refusals(drive, tmp_path / "a.tar.gz", with_damaged_bytes(archive.read_bytes(), 50)) > 40


def test_policies_whose_checksum_is_right(tmp_path):
    file = shutil.copy(OLD_RUN / "best.safetensors", tmp_path / "policy.safetensors")
    stored, opened = storage.load(file, "policy"), 0
    for spec in with_an_odd_value(stored["spec"], 300):
        storage.save(file, "policy", stored | {"spec": spec})
        with contextlib.suppress(InputError):
            opened += bool(slipstream.load_policy(file))
    assert 0 < opened < 100
    huge = stored["spec"] | {"network": stored["spec"]["network"] | {"dense": [16_384] * 99}}
    storage.save(file, "policy", stored | {"spec": huge})
    with pytest.raises(InputError, match="larger than its weights"):
        slipstream.load_policy(file)
