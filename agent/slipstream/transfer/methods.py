"""The transfer methods, by their name in `transfer.method`."""

import pkgutil
from typing import TYPE_CHECKING

from slipstream.errors import InputError

if TYPE_CHECKING:
    from slipstream.transfer.scratch import Scratch

METHODS = {
    "auto": "auto:Auto",
    "repaint": "repaint:Repaint",
    "repaint_integrated": "repaint:Integrated",
    "scratch": "scratch:Scratch",
    "warm_start": "baselines:WarmStart",
    "kickstarting": "baselines:Kickstarting",
    "instance": "baselines:InstanceTransfer",
    "relevance": "relevance:Relevance",
    "jump_start": "baselines:JumpStart",
    "naive": "baselines:Naive",
    "adversarial": "alignment:Alignment",
    "coral": "alignment:Alignment",
}
"""Classes in this package. They are named, so that checking a config does not wait for torch."""


def find_method(name: str) -> "type[Scratch]":
    """One of ours, or a user's `module:Class`."""
    from slipstream.transfer.scratch import Scratch

    try:
        found = pkgutil.resolve_name(f"{__package__}.{METHODS[name]}" if name in METHODS else name)
    except (ImportError, AttributeError) as error:
        raise InputError(f"transfer.method {name}: {error}; is it on PYTHONPATH?") from None
    if not (isinstance(found, type) and issubclass(found, Scratch)):
        raise InputError(
            f"transfer.method {name} must be a subclass of {Scratch.__module__}.Scratch"
        )
    return found
