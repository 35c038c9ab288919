"""The transfer methods, by their name in `transfer.method`."""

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
