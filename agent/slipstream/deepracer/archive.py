"""A DeepRacer model on disk: a frozen graph and its metadata, loose or in the car's archive."""

import gzip
import io
import json
import tarfile
import zlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from slipstream import storage
from slipstream.deepracer import metadata
from slipstream.deepracer.metadata import Metadata
from slipstream.errors import InputError

MAX_BYTES = 2**29
"""Of a graph, and of all that an archive unpacks to."""
_MAX_MEMBERS = 10_000
_GRAPH = "agent/model.pb"


class Model(NamedTuple):
    graph: bytes
    metadata: Metadata


def is_model(path: Path) -> bool:
    return path.name.lower().endswith((".pb", ".gz", ".tgz"))


def find_graph(folder: Path) -> Path | None:
    """In an unpacked archive."""
    return next((path for name in ("model.pb", _GRAPH) if (path := folder / name).is_file()), None)


def read_model(path: Path) -> Model:
    if path.suffix.lower() != ".pb":
        return _read_archive(path)
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB")
    for folder in path.resolve().parents[:2]:
        if (file := folder / metadata.FILE).is_file():
            return Model(path.read_bytes(), Metadata.checked(metadata.read_json(file), str(file)))
    raise InputError(f"{path} needs its {metadata.FILE} beside it, or in the folder above")


def write_archive(path: Path, graph: bytes, described: Mapping[str, Any]) -> None:
    """The same model gives the same bytes."""
    files = {_GRAPH: graph, metadata.FILE: json.dumps(described, indent=2).encode()}
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    with storage.replacing(path) as partial:
        partial.write_bytes(gzip.compress(packed.getvalue(), 6, mtime=0))


def _read_archive(path: Path) -> Model:
    try:
        with gzip.open(path) as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"{path} unpacks to more than the limit of {MAX_BYTES >> 20} MB")
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
            members = [each for each, _ in zip(archive, range(_MAX_MEMBERS), strict=False)]
            graph, described = (
                _only(archive, members, pattern, path) for pattern in ("*.pb", metadata.FILE)
            )
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is not a readable .tar.gz archive: {error}") from None
    where = f"{metadata.FILE} in {path}"
    return Model(graph, Metadata.checked(metadata.parse_json(described, where), where))


def _only(
    archive: tarfile.TarFile, members: list[tarfile.TarInfo], pattern: str, path: Path
) -> bytes:
    # macOS adds a hidden twin of every file.
    found = [
        each
        for each in members
        if each.isfile()
        and not each.issparse()
        and (name := PurePosixPath(each.name.lower())).match(pattern)
        and not name.name.startswith(".")
    ]
    if len(found) != 1:
        names = ", ".join(each.name for each in found[:5]) or "none"
        raise InputError(f"{path} must hold exactly one {pattern}, and has {names}")
    file = archive.extractfile(found[0])
    assert file is not None
    return file.read()
