"""A CSV log that grows by rows, and by columns when a row brings new ones."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from slipstream import storage
from slipstream.errors import InputError


def read_rows(path: Path) -> list[dict[str, str]]:
    """The complete rows. A kill can leave the last one without its line ending."""
    if not path.is_file():
        raise InputError(f"{path} does not exist")
    text = path.read_text(encoding="utf-8-sig")
    return list(csv.DictReader(text[: text.rfind("\n") + 1].splitlines()))


class Table:
    def __init__(self, path: Path, columns: Sequence[str], last_iteration: int) -> None:
        """Open the log, dropping any rows that were written after `last_iteration`."""
        self._path = path
        rows = read_rows(path) if last_iteration and path.exists() else []
        self._columns = list(rows[0] if rows else columns)
        self._rewrite([row for row in rows if int(row["iteration"]) <= last_iteration])

    def append(self, rows: Sequence[Mapping[str, Any]]) -> None:
        if new := {name: None for row in rows for name in row if name not in self._columns}:
            self._columns += new
            self._rewrite(read_rows(self._path))
        with self._path.open("a", newline="", encoding="utf-8") as file:
            csv.DictWriter(file, self._columns, lineterminator="\n").writerows(rows)

    def _rewrite(self, rows: Sequence[Mapping[str, Any]]) -> None:
        with (
            storage.replacing(self._path) as partial,
            partial.open("w", newline="", encoding="utf-8") as file,
        ):
            writer = csv.DictWriter(file, self._columns, lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
