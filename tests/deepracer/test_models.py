import io
import json
import tarfile

import numpy as np
import pytest
from driving import make_vec

import slipstream
from slipstream import InputError, TrainingError
from slipstream.deepracer import archive
from slipstream.deepracer.frozen_graph import input_name, output_name
from slipstream.exporters.graph_writer import GraphWriter
from slipstream.runs.table import read_rows

OUTPUT = "main_level/agent/main/online/network_1/ppo_head_0/policy"
AWS_OPERATIONS = {
    *("Placeholder", "Const", "Identity", "RealDiv", "Sub", "Add", "Mul", "Conv2D", "BiasAdd"),
    *("Relu", "Shape", "StridedSlice", "Pack", "Reshape", "MatMul", "StopGradient", "Softmax"),
}
NARROW_TABLE = {"sensors": ["stereo", "lidar"], "actions": [[-15, 1], [0, 2], [10, 1]], "bots": 3}
NARROW_RANGE = {"sensors": ["camera", "lidar"], "actions": {"steering_deg": [-10, 20]}}
BRIEF = {"evaluation.max_steps": 5, "steps": 4096}


def unpack(path):
    with tarfile.open(path) as packed:
        assert packed.getnames() == ["agent/model.pb", "model_metadata.json"]
        graph, metadata = (packed.extractfile(each).read() for each in packed)
    return graph, json.loads(metadata)


def pack(path, files):
    with tarfile.open(path, "w:gz") as packed:
        for name, content in files.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            packed.addfile(member, io.BytesIO(content))
    return path


def in_tensorflow(file, shapes):
    import tensorflow.compat.v1 as tf

    with tf.Graph().as_default():
        tf.import_graph_def(tf.GraphDef.FromString(file.read_bytes()), name="")
        session = tf.Session()
    return lambda inputs: session.run(f"{OUTPUT}:0", {f"{k}:0": v for k, v in inputs.items()})


def in_tflite(file, shapes):
    import tensorflow.compat.v1 as tf
    from ai_edge_litert.interpreter import Interpreter

    converter = tf.lite.TFLiteConverter.from_frozen_graph(str(file), list(shapes), [OUTPUT], shapes)
    interpreter = Interpreter(model_content=converter.convert())
    interpreter.allocate_tensors()

    def run(inputs):
        for each in interpreter.get_input_details():
            interpreter.set_tensor(each["index"], inputs[each["name"]])
        interpreter.invoke()
        (output,) = interpreter.get_output_details()
        return interpreter.get_tensor(output["index"])

    return run


def in_openvino(file, shapes):
    import openvino

    core = openvino.Core()
    model = core.read_model(file)
    model.reshape({f"{name}:0": shape for name, shape in shapes.items()})
    openvino.save_model(model, file.with_suffix(".xml"), compress_to_fp16=True)
    compiled = core.compile_model(
        file.with_suffix(".xml"), "CPU", {"INFERENCE_PRECISION_HINT": "f32"}
    )
    return lambda inputs: compiled({f"{k}:0": v for k, v in inputs.items()})[0]


def as_the_car_would(output, space):
    """Steering, with full lock as 30°, and speed."""
    if isinstance(space, list):
        chosen = space[output.argmax()]
        return 30 * chosen["steering_angle"] / max(
            abs(each["steering_angle"]) for each in space
        ), chosen["speed"]
    steering, speed = (
        np.interp(value, (-1, 1), (space[name]["low"], space[name]["high"]))
        for value, name in zip(output, ("steering_angle", "speed"), strict=True)
    )
    return 30 * steering / space["steering_angle"]["high"], speed


@pytest.mark.parametrize("env", [{"actions": "continuous"}, NARROW_TABLE, NARROW_RANGE])
def test_real_runtimes_steer_the_car_as_the_policy_does(train, racer, tmp_path, env):
    import tensorflow.compat.v1 as tf

    run = train("time_trial", BRIEF, env=env) if "sensors" in env else racer
    graph, metadata = unpack(slipstream.export(run, format="deepracer", out="model.tar.gz"))
    assert {node.op for node in tf.GraphDef.FromString(graph).node} <= AWS_OPERATIONS
    (file := tmp_path / "model.pb").write_bytes(graph)

    policy, envs = slipstream.load_policy(run), make_vec(200, randomize=True, **env)
    seen, _ = envs.reset(seed=0)
    expected = envs.race.actions.commands(policy.act(seen), 200)
    assert len(np.unique(expected[:, 0])) > 1
    names = [f"main_level/agent/main/online/network_0/{each}/{each}" for each in metadata["sensor"]]
    inputs = {name: seen[key].astype(np.float32) for name, key in zip(names, seen, strict=True)}
    for runtime, tolerance in [(in_tensorflow, 1e-3), (in_tflite, 1e-3), (in_openvino, 0.2)]:
        infer = runtime(file, {name: [1, *values.shape[1:]] for name, values in inputs.items()})
        outputs = [infer({k: v[i : i + 1] for k, v in inputs.items()})[0] for i in range(200)]
        found = np.array([as_the_car_would(each, metadata["action_space"]) for each in outputs])
        # Half precision may break a near tie between two choices the other way.
        assert (np.abs(found - expected).max(axis=1) > tolerance).sum() <= 2 * (
            runtime is in_openvino
        )
    assert slipstream.load_policy("model.tar.gz").act(seen) == pytest.approx(
        policy.act(seen), abs=1e-4
    )


@pytest.mark.parametrize(
    "network",
    [
        {"activation": "tanh", "layer_norm": True, "normalize": True, "frame_differences": True},
        {
            "shrink": 1,
            "crop_top": 0,
            "level_images": False,
            "convolutions": [[4, 8, 8]],
            "dense": [],
        },
    ],
)
def test_other_networks_export_too(train, network):
    run = train("time_trial", BRIEF, env={"sensors": ["stereo", "lidar"]}, network=network)
    seen, _ = make_vec(9, sensors=["stereo", "lidar"]).reset(seed=0)
    exported = slipstream.load_policy(slipstream.export(run, format="deepracer"))
    assert exported.act(seen) == pytest.approx(slipstream.load_policy(run).act(seen), abs=1e-4)


def test_an_export_carries_its_provenance_and_is_checked(racer, tmp_path, monkeypatch):
    _, metadata = unpack(slipstream.export(racer, out=tmp_path / "a.tar.gz"))
    ours = metadata["slipstream"]
    assert (ours["tracks"], ours["name"], len(ours["policy_sha256"])) == (
        ["oval"],
        "time_trial",
        64,
    )
    # At 0.8 m/s of 1.6, the car gives 80% of the setting, and 0.8 m/s is 20% of 4.
    assert ours["throttle_percent"] == 25
    monkeypatch.setattr(GraphWriter, "_centred", lambda self, values, size: values)
    with pytest.raises(TrainingError, match="nothing was written"):
        slipstream.export(racer, out=tmp_path / "b.tar.gz")
    assert not (tmp_path / "b.tar.gz").exists()


def test_a_model_is_evaluated_and_teaches(train, racer, tmp_path):
    graph, metadata = unpack(slipstream.export(racer, out="ours.tar.gz"))
    del metadata["slipstream"]
    files = {
        "./x/model.pb": graph,
        "x/._model.pb": b"",
        "model_metadata.json": json.dumps(metadata).encode(),
    }
    model = pack(tmp_path / "theirs.tar.gz", files)
    scores = slipstream.evaluate(model, {"env.track": "oval"})
    assert scores == pytest.approx(slipstream.evaluate(racer), rel=0.01)

    settings = {"env.track": "oval", "transfer.teachers": model, "steps": 4096}
    rows = read_rows(train("time_trial", settings | {"transfer.method": "repaint"}) / "metrics.csv")
    assert float(rows[0]["distillation_loss"]) > 0
    assert slipstream.evaluate(train("time_trial", settings))["completion_rate"] >= 0.8
    with pytest.raises(InputError, match="is a DeepRacer model"):
        train("time_trial", settings | {"transfer.method": "warm_start"})


def test_a_graph_that_tensorflow_wrote_gives_tensorflows_answers(tmp_path):
    """SAC, with stereo and sector lidar."""
    import tensorflow.compat.v1 as tf

    rng = np.random.default_rng(0)
    with tf.Graph().as_default() as graph:
        pixels = tf.placeholder(
            tf.float32, (None, 120, 160, 2), input_name("STEREO_CAMERAS", "sac")
        )
        sectors = tf.placeholder(tf.float32, (None, 8), input_name("SECTOR_LIDAR", "sac"))
        maps = tf.nn.conv2d(pixels / 255, rng.normal(0, 0.1, (8, 8, 2, 3)), [1, 8, 8, 1], "VALID")
        flat = tf.reshape(tf.nn.relu(maps), tf.stack([tf.shape(maps)[0], -1]))
        joined = tf.stop_gradient([tf.concat([sectors, flat], 1)])[0]
        means = tf.identity(joined @ rng.normal(0, 0.1, (908, 2)), output_name("sac"))
        seen, _ = make_vec(64, sensors=["stereo", "lidar"], randomize=True).reset(seed=0)
        seen["lidar"] = rng.uniform(0.45, 1, (64, 64)).astype(np.float32)
        near = seen["lidar"].reshape(64, 8, 8).min(axis=2) < 0.5
        expected = tf.Session().run(tf.tanh(means), {pixels: seen["camera"], sectors: near})
    (tmp_path / "agent").mkdir()
    (tmp_path / "agent" / "model.pb").write_bytes(graph.as_graph_def().SerializeToString())
    ranges = {"steering_angle": {"low": -30, "high": 30}, "speed": {"low": 1, "high": 2}}
    metadata = {
        "action_space": ranges,
        "sensor": ["SECTOR_LIDAR", "STEREO_CAMERAS"],
        "training_algorithm": "sac",
    }
    (tmp_path / "model_metadata.json").write_text(json.dumps(metadata))
    assert slipstream.load_policy(tmp_path).act(seen) == pytest.approx(expected, abs=1e-4)


def test_bad_models_are_refused_with_their_cause(racer, tmp_path, monkeypatch):
    graph, metadata = unpack(slipstream.export(racer, out=tmp_path / "good.tar.gz"))
    writer = GraphWriter()
    writer.add("ReadFile", [1], name=OUTPUT)
    described = json.dumps(metadata).encode()
    cases = {
        "exactly one \\*.pb, and has a.pb, b.pb": {"a.pb": graph, "b.pb": graph},
        "not a frozen TensorFlow graph": {"model.pb": graph[:999]},
        "the operation ReadFile": {"../model.pb": writer.graph.SerializeToString()},
        "which its metadata does not call for": {
            "model.pb": graph,
            "model_metadata.json": described.replace(b"FRONT_FACING_CAMERA", b"STEREO_CAMERAS"),
        },
        "unpacks to more than the limit": {"model.pb": bytes(2**22)},
    }
    monkeypatch.setattr(archive, "MAX_BYTES", 2**21)
    for message, files in cases.items():
        with pytest.raises(InputError, match=message):
            slipstream.load_policy(
                pack(tmp_path / "bad.tar.gz", {"model_metadata.json": described} | files)
            )
    assert sorted(each.name for each in tmp_path.iterdir()) == ["bad.tar.gz", "good.tar.gz"]
