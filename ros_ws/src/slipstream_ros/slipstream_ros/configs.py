"""A training config from a node's parameters."""

import re
import shlex
from typing import Any

from rclpy.node import Node

from slipstream.errors import InputError
from slipstream.runs.config_sources import parse_overrides
from slipstream_ros.session import parameter

_SHORTHANDS = ("track", "simulator", "sensors", "bots", "boxes", "look", "gui")


def read_config(node: Node) -> tuple[str, dict[str, Any]]:
    """The config's name and its overrides, as `slipstream.train` takes them."""
    source = parameter(node, "config", "time_trial", "A preset, a YAML file or a run folder")
    words = parameter(node, "overrides", "", "key=value words, as on the command line")
    try:
        overrides = parse_overrides(words if isinstance(words, list) else shlex.split(str(words)))
    except ValueError as error:
        raise InputError(f"overrides: {error}") from None
    for name in _SHORTHANDS:
        value = parameter(node, name, "", f"env.{name}; if empty, the config's")
        if value != "":
            listed = name == "sensors" and isinstance(value, str)
            overrides[f"env.{name}"] = re.findall(r"\w+", value) if listed else value
    return str(source), overrides
