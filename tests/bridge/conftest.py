import os
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from processes import ROOT, Child, Probe, fresh_namespace, node_command

import slipstream


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def namespace():
    return fresh_namespace()


@pytest.fixture
def start(stack, namespace, tmp_path):
    """Start one of our nodes with the given parameters."""
    return lambda name, namespace=namespace, **parameters: stack.enter_context(
        Child(node_command(name, namespace, parameters), tmp_path)
    )


@pytest.fixture
def probe(stack, namespace):
    return stack.enter_context(closing(Probe(namespace)))


@pytest.fixture(scope="session")
def onnx_policy(racer, tmp_path_factory):
    return slipstream.export(racer, out=tmp_path_factory.mktemp("policy") / "policy.onnx")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("colcon")
    colcon = Path(sys.executable).with_name("colcon")
    subprocess.run(
        [colcon, "build", "--base-paths", ROOT / "ros_ws" / "src"], cwd=folder, check=True
    )
    return folder / "install" / "slipstream_ros"


@pytest.fixture
def installed(built, monkeypatch):
    """The built package, on the paths as its set-up script puts it."""
    (modules,) = built.glob("lib/python*/site-packages")
    monkeypatch.setenv("PYTHONPATH", str(modules), prepend=os.pathsep)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(built), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    return built
