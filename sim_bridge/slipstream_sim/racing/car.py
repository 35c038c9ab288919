"""What the race knows about one car. The rules write it; rewards and `info` read it."""

import numpy as np

STATUSES = (
    "prepare",
    "in_progress",
    "lap_complete",
    "off_track",
    "crashed",
    "reversed",
    "immobilized",
    "time_up",
)
PREPARE, IN_PROGRESS, LAP_COMPLETE, OFF_TRACK, CRASHED, REVERSED, IMMOBILIZED, TIME_UP = range(8)

# Positions are those of the nose, the point at which DeepRacer measures.
CAR = np.dtype(
    [
        ("track", np.int64),  # Index into the race's tracks.
        ("episode", np.int64),
        ("next_start", np.float64),  # Share of the lap.
        ("steps", np.int64),
        ("status", np.int64),
        ("x", np.float64),
        ("y", np.float64),
        ("heading", np.float64),  # Degrees, ±180.
        ("speed", np.float64),  # Measured, m/s.
        ("yaw_rate", np.float64),  # rad/s.
        ("steering", np.float64),  # Commanded, degrees.
        ("previous_steering", np.float64),
        ("throttle", np.float64),  # Commanded, m/s.
        ("segment", np.int64),
        ("closest_waypoint", np.int64),
        ("arc", np.float64),
        ("offset", np.float64),  # From the centre line; left is positive.
        ("inward", np.float64),  # 1 on the inner border, 0 on the centre line, −1 on the outer.
        ("advance", np.float64),  # Along the centre line, in this step.
        ("travelled", np.float64),  # Along the centre line, from the episode's start.
        ("lap_length", np.float64),
        ("progress", np.float64),  # Percent.
        ("falling_steps", np.int64),
        ("still_steps", np.int64),
        ("object_distance", np.float64),  # To the nearest object.
        ("all_wheels_on_track", np.bool_),
        ("heading_for_object", np.bool_),
        ("object_in_lane", np.bool_),  # One that the camera sees, in the car's own lane.
    ],
    align=True,
)
