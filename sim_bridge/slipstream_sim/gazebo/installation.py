"""Finding Gazebo, and the command that runs a script in its Python."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from slipstream_sim.errors import InputError

VARIABLE = "SLIPSTREAM_GAZEBO"
HOW_TO_INSTALL = (
    f"run `make gazebo` in Slipstream's folder, or set {VARIABLE} to an environment that has "
    "Gazebo's Python bindings"
)
_BESIDE_CHECKOUT = Path(__file__).parents[3] / ".gazebo"
# conda-forge's renderer finds its shaders through variables that these scripts set.
_ACTIVATE = 'for each in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$each"; done; exec "$@"'


class Installation(NamedTuple):
    python: list[str]
    """Takes a script and its arguments."""
    environment: dict[str, str]


def find_gazebo() -> Installation:
    """The environment that the variable names, or this Python's own, or the checkout's."""
    if named := os.environ.get(VARIABLE):
        prefix = Path(named).expanduser().absolute()
        python = prefix / "bin" / "python3"
    elif find_spec("gz"):
        prefix, python = Path(sys.base_prefix), Path(sys.executable)
    else:
        prefix, python = _BESIDE_CHECKOUT, _BESIDE_CHECKOUT / "bin" / "python3"
    if not python.exists():
        problem = (
            f"{VARIABLE} is set, but {python} does not exist" if named else "Gazebo is missing"
        )
        raise InputError(f"{problem}; {HOW_TO_INSTALL}")

    # -P keeps the script's folder, with its own module names, off the import path.
    if not (prefix / "conda-meta").is_dir():
        return Installation([str(python), "-P"], dict(os.environ))
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("LD_LIBRARY_PATH", "PYTHONPATH")
    }
    environment |= {"CONDA_PREFIX": str(prefix), "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    return Installation(["bash", "-c", _ACTIVATE, "activate", str(python), "-P"], environment)
