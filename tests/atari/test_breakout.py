import numpy as np
import pytest

from slipstream_sim.atari.breakout import FIRE, LEFT, PADDLE_WIDTHS, RIGHT, Breakout


def started(level=1, count=1):
    console = Breakout(level, count)
    console.reset(np.ones(count, bool), np.random.default_rng(0), True)
    return console


def put(console, **fields):
    for name, value in fields.items():
        console.games[name] = value


@pytest.mark.parametrize(("level", "width"), [(1, 30), (2, 20), (3, 10), (4, 5)])
def test_the_paddle_is_drawn_at_its_width(level, width):
    frame = started(level).step(np.array([0])).screens.frames[0]
    assert frame[70:, 6:78].sum() / 143 == pytest.approx(width * 4 * 84**2 / (160 * 210), rel=0.02)


def test_a_brick_pays_by_its_row_and_a_cleared_wall_refills():
    for row in range(6):
        put(console := started(), x=50, y=57 + 6 * row + 7, dx=2, dy=-4, bricks=False)
        console.games["bricks"][0, row, 5] = True
        assert console.step(np.array([0])).points == 6 - row
        assert console.games["bricks"].all()
        assert console.games["dy"] == 4


def test_five_missed_balls_end_a_game_and_nothing_moves_before_a_serve():
    console = started(4)
    for lives in range(4, -1, -1):
        put(console, x=20, y=188, dx=2, dy=4)
        outcome = console.step(np.array([0]))
        assert (outcome.screens.lives, outcome.over) == (lives, lives == 0)
        assert console.step(np.array([0])).screens.lives == lives


@pytest.mark.parametrize("level", [1, 4])
def test_under_any_play_the_ball_stays_in_the_field_and_points_match_the_bricks(level):
    console, rng, points = started(level, 32), np.random.default_rng(level), 0
    games, serves = console.games, None
    for _ in range(900):
        behind = games["paddle"] + PADDLE_WIDTHS[level - 1] / 2 < games["x"] + 1
        actions = np.where(games["dy"], np.where(behind, RIGHT, LEFT), FIRE)
        actions = np.where(rng.random(32) < 0.1 * (serves is not None), 0, actions)
        points += console.step(actions).points
        serves = games["x"].copy() if serves is None else serves
        assert ((games["x"] >= 8) & (games["x"] <= 150) & (games["y"] >= 32)).all()
    assert len(set(serves)) > 20
    assert (points == (games["bricks"] == 0).sum(axis=2) @ np.arange(6, 0, -1)).all()
    assert points.mean() > 10


def test_a_game_ends_after_ten_thousand_steps():
    put(console := started(), steps=9998)
    assert [console.step(np.array([0])).out_of_time[0] for _ in range(2)] == [False, True]
