"""Textures, painted when a world is written so that nothing is shipped or downloaded."""

from pathlib import Path

import cv2
import numpy as np

from slipstream_sim.arrays import Floats
from slipstream_sim.gazebo.sdf import Colour

_SIDE = 256


def _ripples(rng: np.random.Generator, across: float, down: float) -> Floats:
    """Smooth noise of unit spread that tiles. The arguments are its grain, in pixels."""
    frequencies = np.fft.fftfreq(_SIDE)
    keep = np.exp(-((frequencies * across) ** 2 + (frequencies[:, None] * down) ** 2))
    noise = np.fft.ifft2(np.fft.fft2(rng.normal(size=(_SIDE, _SIDE))) * keep).real
    return np.asarray((noise - noise.mean()) / noise.std())


def cloth(path: Path, colour: Colour, unevenness: float, streaks: float) -> Path:
    """Blotches, creases and weave, and bright streaks, each of about so many grey levels."""
    rng = np.random.default_rng(round(sum(colour)))
    creases = np.maximum(_ripples(rng, 9, 90), _ripples(rng, 110, 11)).clip(1.2) - 1.2
    shade = 0.7 * _ripples(rng, 70, 70) + 0.4 * _ripples(rng, 3, 3) + 2.5 * creases
    shade = unevenness * (shade - shade.mean()) + streaks * (_ripples(rng, 14, 160) - 1.3).clip(
        0, 1
    )
    return _save(path, np.add(colour, shade[..., None]))


def signs(path: Path, colour: Colour, count: int, contrast: float) -> Path:
    """A strip of posters and lettering on a plain ground."""
    rng = np.random.default_rng(count)
    picture = np.full((_SIDE, 4 * _SIDE, 3), colour, np.uint8)
    for _ in range(count):
        x, y, width, height = rng.integers((0, 10, 50, 40), (870, 130, 150, 120)).tolist()
        paper, ink = rng.integers(20, 256, (2, 3)).tolist()
        cv2.rectangle(picture, (x, y), (x + width, y + height), paper, cv2.FILLED)
        word = str(rng.choice(["RACE", "PIT", "LAP 1", "GO"]))
        cv2.putText(
            picture, word, (x + 4, y + height - 9), cv2.FONT_HERSHEY_SIMPLEX, width / 95, ink, 3
        )
    return _save(path, np.add(colour, contrast * np.subtract(picture, colour)))


def _save(path: Path, rgb: Floats) -> Path:
    cv2.imwrite(str(path), rgb.round().clip(0, 255).astype(np.uint8)[..., ::-1])
    return path
