"""Where a new look's features lie among the source's, before and after transfer."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from slipstream.reports.curves import WIDTH_IN
from slipstream_sim.arrays import Floats


def draw_features(features: Mapping[str, Floats]) -> Figure:
    """Both panels show the same plane: the first two principal components of all the points."""
    every = np.concatenate(list(features.values()), dtype=float)
    centre = every.mean(axis=0)
    plane = np.linalg.svd(every - centre, full_matrices=False).Vh.take([0, 1], 0, mode="clip").T
    figure = Figure((WIDTH_IN, 3.8), layout="constrained")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, when in zip(panels, ("before", "after"), strict=True):
        for label, name in {"source": "source", "target": when}.items():
            axes.scatter(*((features[name] - centre) @ plane).T, s=5, alpha=0.5, label=label)
        axes.set(title=when.capitalize(), xticks=[], yticks=[])
    panels[0].legend(frameon=False, markerscale=3)
    return figure
