import numpy as np
import pytest

from slipstream_sim import InputError, Track

TURN = np.linspace(0, 2 * np.pi, 40, endpoint=False)
CIRCLE = np.column_stack([3 * np.cos(TURN), 3 * np.sin(TURN), np.full(40, 0.8)]).round(4)


def load(tmp_path, text, encoding="utf-8"):
    (file := tmp_path / "Track.CSV").write_bytes(text.encode(encoding))
    return Track.load(file)


def plain(table=CIRCLE, header="x,y,width"):
    return "\n".join([header, *(",".join(map(str, row)) for row in table)])


def test_a_centre_line_gets_borders_and_closes(tmp_path):
    track = load(tmp_path, plain())
    assert track.closed
    assert track.length == pytest.approx(2 * np.pi * 3, rel=0.01)
    assert np.hypot(*track.left.T) == pytest.approx(2.6, abs=0.01)
    assert np.hypot(*track.right.T) == pytest.approx(3.4, abs=0.01)


def test_each_side_can_have_its_own_width(tmp_path):
    table = np.column_stack([CIRCLE[:, :2], np.full(40, 0.2), np.full(40, 0.6)])
    track = load(tmp_path, plain(table, "# x_m,y_m,w_tr_right_m,w_tr_left_m"))
    assert np.hypot(*track.left.T) == pytest.approx(2.4, abs=0.01)
    assert np.hypot(*track.right.T) == pytest.approx(3.2, abs=0.01)


@pytest.mark.parametrize("seed", range(60))
def test_a_file_as_people_save_it_gives_the_clean_result(tmp_path, seed):
    rng = np.random.default_rng(seed)
    separator = rng.choice([",", ";", "\t", ", ", " "])
    order = rng.permutation(3)
    names = np.array([["x", "y", "width"], ["X", "Y", "WIDTH"], ["x_m", "y_m", "Width_m"]])
    rows = [names[rng.integers(3)][order], *CIRCLE[:, order].astype(str)]
    if separator in ";\t" and rng.random() < 0.5:
        rows = [[cell.replace(".", ",") for cell in row] for row in rows]
    if rng.random() < 0.3:
        rows = [[f'"{cell}"' for cell in row] for row in rows]
    lines = [separator.join(row) for row in rows]
    for _ in range(rng.integers(3)):
        lines.insert(rng.integers(len(lines) + 1), rng.choice(["", separator * 2]))
    if rng.random() < 0.5:
        lines.insert(0, "Café")
    text = rng.choice(["\n", "\r\n", "\r"]).join(lines)

    saved = load(tmp_path, text, rng.choice(["utf-8", "utf-8-sig", "cp1252"]))
    assert np.array_equal(saved.rows, load(tmp_path, plain()).rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows of numbers"),
        (plain(header="lat,lon,width"), "line 1: expected the columns"),
        (plain().replace(".", ","), "decimal commas"),
        (plain() + "\n1,oops,0.8", "line 42: y is 'oops'"),
        (plain() + "\n3,-0.1,-0.8", "line 42: width is not positive"),
        (plain(CIRCLE[:, :2], ""), "2 columns and no header"),
        (plain() + "\n#DIV/0!,1,0.8", "line 42: x is '#DIV/0!'"),
    ],
    ids=range(7),
)
def test_a_doubtful_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)
