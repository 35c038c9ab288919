"""Track files: DeepRacer's `.npy`, and CSV centre lines with widths."""

import csv
import math
import re
from pathlib import Path
from tokenize import TokenError

import numpy as np

from slipstream_sim.arrays import Floats
from slipstream_sim.errors import InputError
from slipstream_sim.racing.tracks.borders import with_borders

MAX_FILE_BYTES, MAX_WAYPOINTS = 8 * 2**20, 20_000

_BORDER_COLUMNS = ("x", "y", "inner x", "inner y", "outer x", "outer y")
_UNNAMED_COLUMNS = {3: ("x", "y", "width"), 4: ("x", "y", "right", "left"), 6: _BORDER_COLUMNS}
# Words that say nothing about which column this is, as in "x_m", "w_tr_left_m" or "Centre X".
_FILLER = {"m", "metres", "meters", "tr", "track", "centre", "center"}


def is_track_file(name: str) -> bool:
    return name.lower().endswith((".npy", ".csv"))


def read_rows(path: Path) -> Floats:
    """The file's N×6 rows: centre line and both borders."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"is larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
        if path.suffix.lower() == ".npy":
            return _read_npy(path)
        # Only titles and comments can hold letters outside ASCII, and those are not used.
        return _read_csv(path.read_text(encoding="utf-8-sig", errors="replace"))
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None


def _read_npy(path: Path) -> Floats:
    try:
        # Mapping checks the header's shape against the file's size before anything is allocated.
        table = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, TypeError, SyntaxError, OverflowError, TokenError) as error:
        raise InputError(f"is not a NumPy array of numbers: {error}") from None
    if table.dtype.kind not in "fiu":
        raise InputError(f"holds {table.dtype}, not numbers")
    return np.array(table, dtype=np.float64)


def _read_csv(text: str) -> Floats:
    if "\0" in text:
        raise InputError("is not UTF-8 text; save it as CSV UTF-8")
    if len(lines := text.splitlines()) > 5 * MAX_WAYPOINTS:
        raise InputError(f"has {len(lines):,} lines; {MAX_WAYPOINTS:,} waypoints are allowed")
    # The last rows hold data, whereas a title may hold any punctuation.
    tail = "\n".join([line for line in lines if re.match(r'[\s"]*[-+.\d]', line)][-5:])
    separator = next((mark for mark in ";\t|," if mark in tail), " ")
    try:
        table = [
            (number, [cell.strip() for cell in cells])
            for number, cells in enumerate(
                csv.reader(lines, delimiter=separator, skipinitialspace=True), start=1
            )
            if "".join(cells).strip()
        ]
    except csv.Error as error:
        raise InputError(f"is not valid CSV: {error}") from None

    columns, data = _find_columns(table)
    values = {
        name: np.array([_number(cells, index, name, number) for number, cells in data])
        for name, index in columns.items()
    }
    if "inner x" in values:
        return np.column_stack([values[name] for name in _BORDER_COLUMNS])
    left, right = (
        values.get(side, values.get("width", np.zeros(1)) / 2) for side in ("left", "right")
    )
    if min(left.min(), right.min()) <= 0:
        raise InputError(f"line {data[np.minimum(left, right).argmin()][0]}: width is not positive")
    return with_borders(np.column_stack([values["x"], values["y"]]), left, right)


def _find_columns(
    table: list[tuple[int, list[str]]],
) -> tuple[dict[str, int], list[tuple[int, list[str]]]]:
    """Where each quantity stands, and the numbered data rows. Rows above those are titles."""
    start = next((i for i, (_, cells) in enumerate(table) if _is_data(cells)), None)
    if start is None:
        raise InputError("has no rows of numbers; expected the columns x, y and width")
    data = [(number, cells) for number, cells in table[start:] if not _is_comment(cells)]
    filled = [index for index, cell in enumerate(data[0][1]) if cell]

    for number, cells in reversed(table[:start]):
        names = [_column_name(cell) for cell in cells]
        layout = next((each for each in _UNNAMED_COLUMNS.values() if set(each) <= set(names)), None)
        if layout:
            if twice := [name for name in layout if names.count(name) > 1]:
                raise InputError(f"line {number}: two columns are called {twice[0]}")
            if any(len(row) > len(cells) and any(row[len(cells) :]) for _, row in data):
                raise InputError(
                    f"rows have more cells than the header on line {number}; "
                    "decimal commas need semicolons between the columns"
                )
            # Rows between the header and the first good row are data too, to be reported as bad.
            skipped = [row for row in table[:start] if row[0] > number and _has_number(row[1])]
            return {name: names.index(name) for name in layout}, skipped + data
        if sum(map(bool, cells)) >= len(filled) and not _is_comment(cells):
            raise InputError(
                f"line {number}: expected the columns x, y and width (or right and left) in "
                f"metres, found {', '.join(cells):.80}"
            )
    if len(filled) not in _UNNAMED_COLUMNS:
        raise InputError(f"has {len(filled)} columns and no header; expected x, y and width")
    for number, cells in data:
        if sum(map(bool, cells)) != len(filled):
            raise InputError(f"line {number}: expected {len(filled)} numbers, as on the first row")
    return dict(zip(_UNNAMED_COLUMNS[len(filled)], filled, strict=True)), data


def _column_name(cell: str) -> str:
    words = [word for word in re.findall("[a-z]+", cell.lower()) if word not in _FILLER]
    words = ["width" if word == "w" else word for word in words]
    if "left" in words or "right" in words:
        words = [word for word in words if word != "width"]
    return " ".join(sorted(words))


def _parse(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def _has_number(cells: list[str]) -> bool:
    return not _is_comment(cells) and any(_parse(cell) is not None for cell in cells)


def _is_data(cells: list[str]) -> bool:
    return not _is_comment(cells) and sum(_parse(cell) is not None for cell in cells) >= 2


def _number(cells: list[str], index: int, name: str, line: int) -> float:
    cell = cells[index] if index < len(cells) else ""
    value = _parse(cell)
    if value is None or not math.isfinite(value):
        raise InputError(f"line {line}: {name} is {cell!r:.30}, not a number")
    return value


def _is_comment(cells: list[str]) -> bool:
    """A spreadsheet's error, such as #DIV/0!, is a bad number instead."""
    return cells[0].startswith("#") and not re.fullmatch(r"#(N/A|[A-Z/0]+[!?])", cells[0])
