"""Two real Ray nodes on this host, whose mount namespaces hide the test's own files from them."""

import os
import secrets
import shlex
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
import toys

import slipstream
from slipstream.algorithms.rollout import Collector, side_by_side
from slipstream.policy.policy import Policy
from slipstream.runs.config_sources import build_config
from slipstream.runs.environments import open_envs, policy_spec
from slipstream.runs.table import read_rows
from slipstream_sim import Track

BRIEF = {
    "env.count": 6,
    "ppo.rollout_steps": 192,
    "evaluation": {"every": 1, "episodes": 1, "max_steps": 20},
}


class Cluster:
    def __init__(self, folder):
        self.private = folder / "private"
        self.private.mkdir()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address, self.nodes = f"127.0.0.1:{self.port}", []
        self.add(
            "--head", f"--port={self.port}", "--include-dashboard=false", "--disable-usage-stats"
        )
        self.add(f"--address={self.address}")

    def add(self, *words):
        ray = [Path(sys.executable).with_name("ray"), "start", "--block", "--num-cpus=1", *words]
        ray += ["--node-ip-address=127.0.0.1", "--object-store-memory=100000000"]
        hide = f'mount -t tmpfs none {shlex.quote(str(self.private))} && exec "$@"'
        node = subprocess.Popen(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", hide, "node", *ray],
            env=os.environ
            | {
                "PYTHONPATH": str(Path(toys.__file__).parent),
                "PYTHONUNBUFFERED": "1",
                "RAY_USAGE_STATS_ENABLED": "0",
            },
            stdout=subprocess.PIPE,
            text=True,
        )
        self.nodes.append(node)
        assert any("runtime started" in line for line in node.stdout)

    def busy(self, title):
        """The processes of the second node that are at the given work."""
        found = []
        for each in psutil.Process(self.nodes[-1].pid).children(recursive=True):
            try:
                found += [each] * " ".join(each.cmdline()).startswith(f"ray::{title}")
            except psutil.Error:
                continue
        return found

    def lose(self, node):
        self.nodes.remove(node)
        for each in [*psutil.Process(node.pid).children(recursive=True), node]:
            try:
                each.kill()
            except psutil.Error:
                continue
        node.wait()
        node.stdout.close()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("Ray listens on every interface, so this needs a namespace with loopback only")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_AUTH_MODE", "token")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        yield (cluster := Cluster(tmp_path_factory.mktemp("ray")))
    for node in cluster.nodes[::-1]:
        cluster.lose(node)


@pytest.fixture
def own_files(cluster):
    np.save(track := cluster.private / "mine.npy", Track.load("oval").rows)
    (reward := cluster.private / "mine.py").write_text(
        "def reward_function(p):\n    return p['speed']"
    )
    return {"env.track": str(track), "env.reward": str(reward)}


def test_training_survives_the_death_of_a_rollout_worker(cluster, own_files, train, caplog):
    def kill(config, row):
        if row["iteration"] == 2:
            (worker,) = cluster.busy("_Worker")
            worker.send_signal(signal.SIGKILL)

    run = train("time_trial", BRIEF | own_files, steps=4 * 192, ray=cluster.address, watch=kill)
    assert caplog.text.count("Replacing worker") == 1
    train(run, resume=True, steps=5 * 192)
    rows = read_rows(run / "metrics.csv")
    assert [int(row["steps"]) for row in rows] == [192 * each for each in range(1, 6)]
    assert all(0.8 < float(row["reward/function"]) < 1.6 for row in rows)


def test_a_taught_student_learns_from_workers(cluster, train):
    teacher = train(toys.config(), out=cluster.private / "teacher")
    run = train(toys.config(flipped=True), {"transfer.teachers": teacher}, ray=cluster.address)
    assert slipstream.evaluate(run)["mean_return"] == 1


def test_a_study_equals_a_local_one_though_a_node_is_lost(cluster, own_files):
    study = {
        "config": "time_trial",
        "settings": BRIEF | own_files | {"steps": 384},
        "teachers": {"first": {}},
        "methods": ["scratch", "repaint"],
        "seeds": 2,
    }

    def lose_a_busy_node():
        deadline = time.monotonic() + 120
        while not cluster.busy("_train") and time.monotonic() < deadline:
            time.sleep(0.05)
        cluster.lose(cluster.nodes[-1])

    (saboteur := threading.Thread(target=lose_a_busy_node)).start()
    far = slipstream.study(study, out=cluster.private / "far", ray=cluster.address)
    saboteur.join()
    near = slipstream.study(study, out=cluster.private / "near", workers=1)
    runs = [each.relative_to(near) for each in near.glob("cells/*")]
    assert len(runs) == 4
    for run in runs:
        ours, theirs = (slipstream.load_policy(each / run).snapshot() for each in (near, far))
        np.testing.assert_equal(ours, theirs)
        assert len(read_rows(far / "curves" / f"{run.name}.csv")) == 2
        assert slipstream.evaluate(far / run)["episodes"] == 1


def test_an_address_where_nothing_listens_is_refused_at_once(train):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(slipstream.InputError, match="no Ray cluster answers"):
            train("time_trial", ray=f"127.0.0.1:{unused.getsockname()[1]}")


def test_rollouts_side_by_side_equal_one_of_all_their_environments():
    config = build_config(toys.config("Clock-v0", ending="truncated"), {})
    policy = Policy.create(spec := policy_spec(open_envs(config, 1), config))
    whole, *parts = (
        Collector(open_envs(config, n), spec, 7 * n, 0).collect(policy) for n in (5, 2, 3)
    )
    joined = side_by_side(parts, policy.device)
    for name in ("observations", "after_cuts", "distributions", "cut", "ages", "rewards"):
        torch.testing.assert_close(getattr(joined, name), getattr(whole, name))
