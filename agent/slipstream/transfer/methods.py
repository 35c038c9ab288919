"""The transfer methods, by their name in `transfer.method`."""

from slipstream.transfer.repaint import Repaint
from slipstream.transfer.scratch import Scratch

METHODS: dict[str, type[Scratch]] = {"scratch": Scratch, "repaint": Repaint}
