"""The adversarial paper's Breakout, whose paddle narrows with each level.

Lengths are in pixels of its 210×160 screen, which is drawn straight at 84×84.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slipstream_sim.arrays import (
    Flags,
    Floats,
    Ints,
    Pixels,
    Record,
    Records,
    fill_fields,
    split_fields,
)
from slipstream_sim.atari.console import Outcome, Screens
from slipstream_sim.atari.settings import SIDE
from slipstream_sim.compiled import kernel
from slipstream_sim.noise import uniform

PADDLE_WIDTHS = (30, 20, 10, 5)
FIRE, RIGHT, LEFT = 1, 2, 3
LIVES, MAX_STEPS = 5, 10_000
WEST, EAST, TOP, BOTTOM = 8, 152, 32, 194
PADDLE_Y, PADDLE_HEIGHT, PADDLE_SPEED = 189, 4, 3
BALL_HEIGHT, BALL_WIDTH, BALL_DY, BALL_DX = 5, 2, 4, 2
ROWS, COLUMNS, BRICKS_Y, BRICK_HEIGHT, BRICK_WIDTH = 6, 18, 57, 6, 8
_SCREEN_HEIGHT, _SCREEN_WIDTH, _CEILING_Y, _SERVE_Y = 210, 160, 17, 100

_NUMBERS = ("x", "y", "dx", "dy", "paddle", "lives", "steps", "seed")
_GAME = np.dtype([*((name, np.int64) for name in _NUMBERS), ("bricks", np.uint8, (ROWS, COLUMNS))])
"""The ball's top left corner and velocity, and the paddle's left end. `dy` is 0 until a serve."""


class Breakout:
    choices = 4

    def __init__(self, level: int, count: int) -> None:
        self.games: Records = np.zeros(count, _GAME)
        self._width = PADDLE_WIDTHS[level - 1]

    def reset(self, mask: Flags, rng: np.random.Generator, reseed: bool) -> Screens:
        fresh = np.zeros(mask.sum(), _GAME)
        fresh["paddle"], fresh["lives"] = (WEST + EAST - self._width) // 2, LIVES
        fresh["bricks"], fresh["seed"] = True, rng.integers(2**31, size=len(fresh))
        self.games[mask] = fresh
        return self._screens()

    def step(self, actions: Ints) -> Outcome:
        points = _step(self.games, actions, self._width)
        over = self.games["lives"] <= 0
        return Outcome(self._screens(), points, over, (self.games["steps"] >= MAX_STEPS) & ~over)

    def snapshot(self) -> dict[str, Any]:
        return split_fields(self.games)

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        fill_fields(self.games, dict(snapshot))

    def _screens(self) -> Screens:
        return Screens(_draw(self.games, self._width), self.games["lives"].copy())


@kernel
def _step(games: Records, actions: Ints, width: int) -> Floats:
    points = np.zeros(len(games))
    for i, game in enumerate(games):
        game.steps += 1
        move = PADDLE_SPEED * (int(actions[i] == RIGHT) - int(actions[i] == LEFT))
        game.paddle = min(max(game.paddle + move, WEST), EAST - width)
        if game.dy:
            _fly(game, width)
            points[i] = _break_brick(game)
        elif actions[i] == FIRE:
            _serve(game)
    return points


@kernel
def _serve(game: Record) -> None:
    game.x = WEST + int(uniform(game.seed, 2 * game.lives) * (EAST - WEST - BALL_WIDTH))
    game.dx = BALL_DX if uniform(game.seed, 2 * game.lives + 1) < 0.5 else -BALL_DX
    game.y, game.dy = _SERVE_Y, BALL_DY


@kernel
def _fly(game: Record, width: int) -> None:
    if not WEST <= game.x + game.dx <= EAST - BALL_WIDTH:
        game.dx = -game.dx
    if game.y + game.dy < TOP:
        game.dy = BALL_DY
    game.x += game.dx
    game.y += game.dy
    if game.y + BALL_HEIGHT > PADDLE_Y and game.paddle - BALL_WIDTH < game.x < game.paddle + width:
        game.dy = -BALL_DY
    elif game.y + BALL_HEIGHT > BOTTOM and game.dy > 0:
        game.lives -= 1
        game.dy = 0


@kernel
def _break_brick(game: Record) -> int:
    """The one under the middle of the ball's leading edge, if any."""
    row = (game.y + (BALL_HEIGHT - 1) * (game.dy > 0) - BRICKS_Y) // BRICK_HEIGHT
    column = (game.x + BALL_WIDTH // 2 - WEST) // BRICK_WIDTH
    if not (0 <= row < ROWS and game.bricks[row, column]):
        return 0
    game.bricks[row, column], game.dy = 0, -game.dy
    if not game.bricks.any():
        game.bricks[:] = 1
    return int(ROWS - row)


@kernel
def _draw(games: Records, width: int) -> Pixels:
    frames = np.empty((len(games), SIDE, SIDE), np.uint8)
    walls = np.full((SIDE, SIDE), 0.5, np.float32)
    _add_box(walls, 0, _CEILING_Y, _SCREEN_WIDTH, BOTTOM - _CEILING_Y, 142)
    _add_box(walls, WEST, TOP, EAST - WEST, BOTTOM - TOP, -142)
    for i, game in enumerate(games):
        canvas = walls.copy()
        for row in range(ROWS):
            for column in np.flatnonzero(game.bricks[row]):
                x, y = WEST + int(column) * BRICK_WIDTH, BRICKS_Y + row * BRICK_HEIGHT
                _add_box(canvas, x, y, BRICK_WIDTH, BRICK_HEIGHT, 200 - 20 * row)
        _add_box(canvas, game.paddle, PADDLE_Y, width, PADDLE_HEIGHT, 143)
        if game.dy:
            _add_box(canvas, game.x, game.y, BALL_WIDTH, BALL_HEIGHT, 143)
        frames[i] = np.minimum(canvas, np.float32(255)).astype(np.uint8)
    return frames


@kernel
def _add_box(canvas: NDArray[Any], x: int, y: int, width: int, height: int, grey: int) -> None:
    """Each pixel gains in proportion to the share of it that is covered."""
    left, right = x * SIDE / _SCREEN_WIDTH, (x + width) * SIDE / _SCREEN_WIDTH
    top, bottom = y * SIDE / _SCREEN_HEIGHT, (y + height) * SIDE / _SCREEN_HEIGHT
    for row in range(int(top), min(math.ceil(bottom), SIDE)):
        tall = min(row + 1, bottom) - max(row, top)
        for column in range(int(left), min(math.ceil(right), SIDE)):
            canvas[row, column] += grey * tall * (min(column + 1, right) - max(column, left))
