"""A picture for people: the car's camera beside a map of the race."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from slipstream_sim.arrays import Arrays, Floats
from slipstream_sim.racing.race import Race
from slipstream_sim.racing.tracks.paint import paint
from slipstream_sim.racing.tracks.track import Track
from slipstream_sim.racing.vehicle import CAMERA, STEP_S, VEHICLE

Image = NDArray[np.uint8]

_ZOOM = 3
_WIDTH, _HEIGHT = _ZOOM * CAMERA.width, _ZOOM * CAMERA.height
_SUBPIXEL_BITS = 4
_FIELD, _ROAD, _LINE = (89, 127, 98), (32, 43, 57), (225, 225, 221)
_CAR, _OBJECT = (255, 150, 30), (120, 200, 255)


class Dashboard:
    """Draws RGB frames for one track."""

    def __init__(self, track: Track) -> None:
        low, high = np.reshape(track.bounds, (2, 2))
        self._middle = (low + high) / 2
        self._scale = min((_WIDTH - 40, _HEIGHT - 70) / (high - low))
        self._map = np.full((_HEIGHT, _WIDTH, 3), _FIELD, np.uint8)
        for rings, colour in zip(paint(track)[:2], (_LINE, _ROAD), strict=True):
            outlines = [self._pixels(ring) for ring in rings]
            cv2.fillPoly(self._map, outlines, colour, cv2.LINE_AA, _SUBPIXEL_BITS)

    def draw(self, camera: Image, car: Sequence[float], objects: Floats, steps: int) -> Image:
        """`car` is x, y, heading (degrees), speed and progress; `objects` are x, y and yaw."""
        x, y, heading, speed, progress = car
        board = self._map.copy()
        for pose in objects:
            self._mark(board, complex(*pose[:2]), pose[2], _OBJECT)
        yaw = np.radians(heading)
        self._mark(board, complex(x, y) - VEHICLE.nose_m * np.exp(1j * yaw), yaw, _CAR)
        caption = f"{steps * STEP_S:.1f} s   {speed:.1f} m/s   {progress:.0f}%"
        cv2.putText(board, caption, (12, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.6, _LINE, 1, cv2.LINE_AA)
        view = cv2.resize(np.ascontiguousarray(camera[..., 0]), (_WIDTH, _HEIGHT))
        return np.hstack([cv2.cvtColor(view, cv2.COLOR_GRAY2RGB), board], dtype=np.uint8)

    def _mark(self, board: Image, at: complex, yaw: float, colour: tuple[int, int, int]) -> None:
        size = max(VEHICLE.length_m, 10 / self._scale)
        shape = np.array(
            [0.5 + 0.15j, 0.3 + 0.3j, -0.5 + 0.3j, -0.5 - 0.3j, 0.3 - 0.3j, 0.5 - 0.15j]
        )
        outline = at + size * shape * np.exp(1j * yaw)
        corners = self._pixels(np.column_stack([outline.real, outline.imag]))
        cv2.fillConvexPoly(board, corners, colour, cv2.LINE_AA, _SUBPIXEL_BITS)

    def _pixels(self, points: Floats) -> NDArray[np.int32]:
        centre = np.array([_WIDTH / 2, _HEIGHT / 2 + 14])
        pixels = centre + (points - self._middle) * (self._scale, -self._scale)
        return np.array(pixels * 2**_SUBPIXEL_BITS, np.int32)


def draw_race(race: Race, sensors: Arrays) -> tuple[Image, ...]:
    """A frame for each car."""
    boards = {track: Dashboard(race.tracks[track]) for track in set(race.cars["track"])}
    return tuple(
        boards[car["track"]].draw(
            camera, car[["x", "y", "heading", "speed", "progress"]].item(), objects, car["steps"]
        )
        for car, camera, objects in zip(
            race.cars, sensors["camera"], race.object_poses(), strict=True
        )
    )
