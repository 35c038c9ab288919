"""The least that a lock-step loop can do: turn the wheels, run, and wait for the frame.

`gazebo.py` runs this in Gazebo's own Python, with a world and a start pose. For each line of input
it drives for that many seconds, and prints its steps per second.
"""

import os
import queue
import sys
import time
from typing import Any

import gz.math
import gz.sim
import gz.transport
from gz.msgs.image_pb2 import Image

world_file, substeps, x, y, yaw = sys.argv[1], int(sys.argv[2]), *map(float, sys.argv[3:])
frames: queue.SimpleQueue[Any] = queue.SimpleQueue()
axles: list[Any] = []


def before_physics(info: Any, ecm: Any) -> None:
    if not axles:
        car = gz.sim.Model(gz.sim.World(gz.sim.world_entity(ecm)).model_by_name(ecm, "car"))
        car.set_world_pose_cmd(ecm, gz.math.Pose3d(x, y, 0, 0, 0, yaw))
        joints = map(gz.sim.Joint, car.joints(ecm))
        axles.extend(joint for joint in joints if joint.name(ecm).endswith("axle"))
    # Back and forth, so that the track stays in view.
    rate = 20.0 if info.iterations // 150 % 2 == 0 else -20.0
    for axle in axles:
        axle.set_velocity(ecm, [rate])


node = gz.transport.Node()
node.subscribe(Image, "/left", frames.put)
fixture = gz.sim.TestFixture(world_file)
fixture.on_pre_update(before_physics)
fixture.finalize()
server = fixture.server()
for _ in range(20):  # Rendering starts late.
    server.run(True, substeps, False)
    time.sleep(0.2)
while not frames.empty():
    frames.get()

for line in sys.stdin:
    steps, began = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < float(line):
        server.run(True, substeps, False)
        frames.get(timeout=10)
        steps += 1
    print(steps / elapsed, flush=True)
os._exit(0)
