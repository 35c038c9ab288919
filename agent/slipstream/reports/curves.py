"""Figures of a run's metrics."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import EngFormatter

from slipstream.reports.stored_run import StoredRun

WIDTH_IN = 11.0

_PANELS = {
    "eval/mean_return": "Evaluation return",
    "eval/completion_rate": "Share of clean laps",
    "eval/lap_time_s": "Lap time (s)",
    "mean_return": "Training return",
    "mean_reward": "Training reward per step",
    "entropy": "Entropy",
    "td_loss": "TD loss",
    "imitation_loss": "Error in the source world",
    "alignment_loss": "Alignment loss",
    "discriminator_accuracy": "Discriminator's accuracy",
}


def learning_curves(runs: Sequence[StoredRun]) -> Figure:
    columns = [name for name in _PANELS if any(len(run.curve(name)[0]) for run in runs)]
    across = 3 if len(columns) > 4 else 2
    down = -(-len(columns) // across)
    figure = Figure((WIDTH_IN, 2.7 * down + 0.3), layout=ConstrainedLayoutEngine(hspace=0.08))
    for position, name in enumerate(columns, start=1):
        axes = figure.add_subplot(down, across, position)
        for run in runs:
            steps, values = run.curve(name)
            axes.plot(steps, values, marker="." if len(steps) < 40 else "")
        if name == "eval/completion_rate":
            axes.set_ylim(-0.04, 1.04)
        over_steps(axes, _PANELS[name], max(run.metrics["steps"][-1] for run in runs))
        if all("adaptation" in run.best for run in runs):
            axes.set_xlabel("gradient steps")
    if len(runs) > 1:
        labels = [run.label for run in runs]
        figure.legend(
            figure.axes[0].lines, labels, loc="outside upper center", ncols=4, frameon=False
        )
    return figure


def terms_and_time(run: StoredRun) -> Figure:
    """The reward's terms where the environment has them, and where the time went."""
    figure = Figure((WIDTH_IN, 2.7), layout="constrained")
    terms = run.group("reward/")
    *left, right = figure.subplots(1, 2 if terms else 1, squeeze=False)[0]
    for axes in left:
        for name in terms:
            axes.plot(*run.curve(name), label=name.removeprefix("reward/"))
        axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
        over_steps(axes, "Reward terms, per training step", run.metrics["steps"][-1])

    seconds = {
        name.removeprefix("time/"): float(np.nansum(run.metrics[name]))
        for name in run.group("time/")
    }
    seconds["logs and saving"] = max(run.metrics["seconds"][-1] - sum(seconds.values()), 0)
    bars = right.barh(list(seconds), list(seconds.values()), color="#52708f")
    right.bar_label(bars, fmt="%.1f s", padding=3)
    right.set(title="Where the time went", xticks=[])
    right.margins(x=0.15)
    right.invert_yaxis()
    right.spines[["top", "right", "bottom"]].set_visible(False)
    return figure


def over_steps(axes: Axes, title: str, last_step: float) -> None:
    axes.set(title=title, xlabel="environment steps", xlim=(0, 1.02 * last_step))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
