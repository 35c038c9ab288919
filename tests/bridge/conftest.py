from contextlib import ExitStack, closing

import pytest
from processes import Child, Probe, fresh_namespace, node_command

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
