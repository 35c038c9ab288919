"""The array types that the environments pass around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
Arrays: TypeAlias = dict[str, NDArray[Any]]
Records: TypeAlias = NDArray[Any]
"""A structured array. The module that owns one defines its dtype."""
Record: TypeAlias = Any
"""One element of a structured array, whose fields a kernel reads as attributes."""


def split_fields(records: Records) -> Arrays:
    """A plain copy of each field, to be stored by name whatever the layout."""
    return {name: records[name].copy() for name in records.dtype.names or ()}


def fill_fields(records: Records, fields: Arrays) -> None:
    for name, values in fields.items():
        records[name] = values
