"""The changes of conditions that a racing policy is put through, one at a time."""

from typing import Any


def _holding(**conditions: float) -> dict[str, Any]:
    return {"env.conditions": conditions}


# Most lie at or beyond the end of the range that training draws from.
TRIALS: dict[str, dict[str, Any]] = {
    "nominal": {},
    "dim light": _holding(exposure=0.4, pixel_noise=6),
    "glare": _holding(exposure=1.2, glare=90),
    "shadows and sheen": _holding(shadow=0.6, sheen=200),
    "pale cloth": _holding(road=125, field=215, line=240, dash=205, texture=22),
    "dark field": _holding(field=40),
    "busy background": _holding(clutter=130, wall=190, wall_height_m=0.3, wall_margin_m=0.5),
    "camera 6° up": _holding(camera_pitch_deg=9),
    "camera 5° down": _holding(camera_pitch_deg=20),
    "camera 4° askew": _holding(camera_yaw_deg=4),
    "twice the delay": _holding(delay_s=0.132),
    "half the frame rate": {"evaluation.frame_every": 2},
    "70% of the grip": _holding(grip_g=0.35),
    **{
        f"Gazebo, {look}": {"env.simulator": "gazebo", "env.look": look}
        for look in ("plain", "hall", "arena")
    },
}
