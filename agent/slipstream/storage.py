"""Files that are replaced whole or not at all, and the one format of all that a run stores.

A stored file is safetensors: arrays as tensors, and everything else as JSON in its metadata.
Opening one runs no code.
"""

import errno
import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from slipstream.errors import InputError

FORMAT_VERSION = 1
_ARRAY = "__array__"


@contextmanager
def replacing(path: Path, keep_as: Path | None = None) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` once it is safely on disk."""
    partial = path.with_name(f".{path.stem}.partial{path.suffix}")
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        if keep_as and path.exists():
            path.replace(keep_as)
        partial.replace(path)
    except OSError as error:
        if error.errno == errno.ENOSPC:  # It comes with no file's name.
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def save(path: Path, kind: str, tree: Mapping[str, Any], keep_as: Path | None = None) -> None:
    """Store nested dicts and lists of arrays and plain values. An old file moves to `keep_as`."""
    arrays: dict[str, NDArray[Any]] = {}

    def set_aside(array: NDArray[Any]) -> dict[str, str]:
        name = str(len(arrays))
        arrays[name] = np.asarray(array, order="C")
        return {_ARRAY: name}

    content = json.dumps(tree, default=set_aside)
    metadata = {
        "kind": kind,
        "format_version": str(FORMAT_VERSION),
        "content": content,
        "crc32": _checksum(content, arrays),
    }
    with replacing(path, keep_as) as partial:
        partial.write_bytes(safetensors.numpy.save(arrays, metadata))


def load(path: Path, kind: str) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path} does not exist")
    try:
        with safetensors.safe_open(path, framework="np") as file:
            metadata = file.metadata() or {}
            if metadata.get("kind") != kind:
                raise InputError(f"{path} is not a Slipstream {kind}")
            if (version := metadata.get("format_version")) != str(FORMAT_VERSION):
                raise InputError(f"{path} has format version {version}; upgrade Slipstream")
            arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
    except safetensors.SafetensorError as error:
        raise InputError(f"{path} is damaged, or not a Slipstream {kind}: {error}") from None
    if _checksum(metadata.get("content", ""), arrays) != metadata.get("crc32"):
        raise InputError(f"{path} is damaged: its checksum does not match")
    try:
        tree: dict[str, Any] = json.loads(
            metadata["content"],
            object_hook=lambda node: arrays[node[_ARRAY]] if _ARRAY in node else node,
        )
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is damaged: its content cannot be read") from None
    return tree


def _checksum(content: str, arrays: Mapping[str, NDArray[Any]]) -> str:
    checksum = zlib.crc32(content.encode())
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].ravel().data, checksum)
    return f"{checksum:08x}"
