"""The transfer methods, by their name in `transfer.method`."""

import pkgutil

from slipstream.errors import InputError
from slipstream.transfer.alignment import Alignment
from slipstream.transfer.auto import Auto
from slipstream.transfer.baselines import (
    InstanceTransfer,
    JumpStart,
    Kickstarting,
    Naive,
    WarmStart,
)
from slipstream.transfer.relevance import Relevance
from slipstream.transfer.repaint import Integrated, Repaint
from slipstream.transfer.scratch import Scratch

METHODS: dict[str, type[Scratch]] = {
    "auto": Auto,
    "repaint": Repaint,
    "repaint_integrated": Integrated,
    "scratch": Scratch,
    "warm_start": WarmStart,
    "kickstarting": Kickstarting,
    "instance": InstanceTransfer,
    "relevance": Relevance,
    "jump_start": JumpStart,
    "naive": Naive,
    "adversarial": Alignment,
    "coral": Alignment,
}


def find_method(name: str) -> type[Scratch]:
    """One of ours, or a user's `module:Class`."""
    if name in METHODS:
        return METHODS[name]
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise InputError(f"transfer.method {name}: {error}; is it on PYTHONPATH?") from None
    if not (isinstance(found, type) and issubclass(found, Scratch)):
        raise InputError(
            f"transfer.method {name} must be a subclass of {Scratch.__module__}.Scratch"
        )
    return found
