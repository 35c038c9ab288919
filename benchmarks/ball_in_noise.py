"""How often a matched filter finds Pong's ball in one noisy frame, at both of the network's sizes.

The filter is cut from the clean frame, so it knows more than any policy can.
"""

from contextlib import closing

import cv2
import gymnasium
import numpy as np
from numpy.typing import NDArray

from slipstream_sim.alterations import add_noise

STEPS, SIGMA = 700, 50
COURT = np.s_[16:76, 14:70]
"""Between the walls and the paddles, where nothing but the ball is drawn."""
WHOLE_BALL = 200
"""The grey that a ball adds to the court, at least. Less means that it is partly outside."""
NEAR = 2


def court(frame: NDArray[np.uint8], shrink: int) -> NDArray[np.float32]:
    part = frame[COURT].astype(np.float32)
    return cv2.resize(part, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)


def found(frame: NDArray[np.uint8], noisy: NDArray[np.uint8], shrink: int) -> bool:
    floor = np.median(frame[COURT]).item()
    clean = court(frame, shrink) - floor
    x, y, width, height = cv2.boundingRect((clean > 2).astype(np.uint8))
    ball = clean[y : y + height, x : x + width]
    response = cv2.matchTemplate(court(noisy, shrink) - floor, ball, cv2.TM_CCORR)
    best_x, best_y = cv2.minMaxLoc(response)[3]
    return max(abs(best_x - x), abs(best_y - y)) * shrink <= NEAR


def main() -> None:
    rng = np.random.default_rng(0)
    with closing(gymnasium.make("Atari-v0")) as env:
        env.reset(seed=0)
        frames = [env.step(int(rng.integers(6)))[0][-1].copy() for _ in range(STEPS)]
    frames = [each for each in frames if (each[COURT] - np.median(each[COURT])).sum() >= WHOLE_BALL]
    noisy = [add_noise(each, SIGMA, rng) for each in frames]
    for shrink in (1, 2):
        share = np.mean([found(*pair, shrink) for pair in zip(frames, noisy, strict=True)])
        print(f"{84 // shrink}×{84 // shrink}: {share:.0%} of {len(frames)} frames")


if __name__ == "__main__":
    main()
