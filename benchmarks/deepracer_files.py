"""What a reward file costs in training, and an exported policy's inference beside DeepRacer's.

It needs the test group, for OpenVINO, TensorFlow and LiteRT.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import slipstream
from slipstream.deepracer.archive import read_model
from slipstream.deepracer.frozen_graph import input_name, output_name
from slipstream.exporters.onnx_model import open_session

REWARD = """
import math

def reward_function(params):
    points, here = params["waypoints"], (params["x"], params["y"])
    nearest = min(range(len(points)), key=lambda index: math.dist(points[index], here))
    x, y = points[(nearest + 5) % len(points)]
    bearing = math.degrees(math.atan2(y - here[1], x - here[0]))
    error = abs((bearing - params["heading"] + 180) % 360 - 180)
    print("error", error)
    return params["speed"] * max(1 - error / 60, 0.001) * params["all_wheels_on_track"]
"""
ROUNDS, ITERATIONS, CALLS = 5, 6, 200
CAMERA, FRAME = input_name("FRONT_FACING_CAMERA"), np.full((1, 120, 160, 1), 99, np.float32)
BRIEF = {"evaluation": {"every": 1000, "episodes": 1, "max_steps": 1}}


def iteration_s(folder: Path, reward: Any) -> float:
    clock: list[float] = []
    slipstream.train(
        "time_trial",
        BRIEF | {"env.reward": reward},
        steps=2048 * ITERATIONS,
        out=tempfile.mkdtemp(dir=folder),
        watch=lambda config, row: clock.append(time.perf_counter()),
    )
    return float(np.median(np.diff(clock)))


def onnxruntime(run: Path) -> Callable[[], Any]:
    session, inputs = open_session(slipstream.export(run)), {"camera": FRAME.astype(np.uint8)}
    return lambda: session.run(None, inputs)


def graph_file(run: Path) -> Path:
    (file := run / "graph.pb").write_bytes(
        read_model(slipstream.export(run, format="deepracer")).graph
    )
    return file


def tflite(run: Path) -> Callable[[], Any]:
    import tensorflow.compat.v1 as tf
    from ai_edge_litert.interpreter import Interpreter

    converter = tf.lite.TFLiteConverter.from_frozen_graph(
        str(graph_file(run)), [CAMERA], [output_name()], {CAMERA: list(FRAME.shape)}
    )
    interpreter = Interpreter(model_content=converter.convert(), num_threads=1)
    interpreter.allocate_tensors()
    index = interpreter.get_input_details()[0]["index"]
    return lambda: (interpreter.set_tensor(index, FRAME), interpreter.invoke())


def openvino(run: Path) -> Callable[[], Any]:
    sys.modules["openvino_telemetry"] = None  # It would report to its makers.
    from openvino import Core

    model = (core := Core()).read_model(graph_file(run))
    model.reshape(list(FRAME.shape))
    request = core.compile_model(model, "CPU", {"INFERENCE_NUM_THREADS": 1}).create_infer_request()
    return lambda: request.infer([FRAME])


def call_s(infer: Callable[[], Any]) -> float:
    began = time.perf_counter()
    for _ in range(CALLS):
        infer()
    return (time.perf_counter() - began) / CALLS


def spread(ratios: list[float], form: str) -> str:
    return f"{statistics.median(ratios):{form}} ({min(ratios):{form}} to {max(ratios):{form}})"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        (file := (folder := Path(name)) / "reward_function.py").write_text(REWARD)
        kept = [
            iteration_s(folder, "centre_line") / iteration_s(folder, file) for _ in range(ROUNDS)
        ]
        print(f"Speed kept with a reward file: {spread(kept, '.0%')}\n")

        runs = [
            slipstream.train(preset, BRIEF, steps=0, out=folder / preset)
            for preset in ("time_trial", "time_trial_paper")
        ]
        print("| Runtime | Ours (µs) | Shallow network (µs) | Ratio |\n|---|---|---|---|")
        for runtime in (onnxruntime, tflite, openvino):
            sides = [runtime(run) for run in runs]
            times = np.array([[call_s(side) for side in sides] for _ in range(ROUNDS + 1)])[1:]
            ours, theirs = np.median(times, axis=0) * 1e6
            ratio = spread((times[:, 1] / times[:, 0]).tolist(), ".0f")
            print(f"| {runtime.__name__} | {ours:.0f} | {theirs:,.0f} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
