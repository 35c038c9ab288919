"""The array types that the environments pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Flags = NDArray[np.bool_]
type Pixels = NDArray[np.uint8]
type Arrays = dict[str, NDArray[Any]]
type Records = NDArray[Any]
"""A structured array. The module that owns one defines its dtype."""
type Record = Any
"""One element of a structured array, whose fields a kernel reads as attributes."""


def split_fields(records: Records) -> Arrays:
    """A plain copy of each field, to be stored by name whatever the layout."""
    return {name: records[name].copy() for name in records.dtype.names or ()}


def fill_fields(records: Records, fields: Arrays) -> None:
    for name, values in fields.items():
        records[name] = values
