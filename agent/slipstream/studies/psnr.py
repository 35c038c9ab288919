"""The adversarial paper's Figure 5: how far an augmentation moves images, against the score."""

import math
from collections.abc import Mapping
from contextlib import closing

import numpy as np
from matplotlib.figure import Figure

from slipstream.policy.spec import flatten
from slipstream.reports.curves import WIDTH_IN
from slipstream.runs.config import Config
from slipstream.runs.environments import describe_spaces, open_envs
from slipstream.studies.statistics import Estimate

_STEPS = 32


def psnr_db(config: Config) -> float:
    """Of the mean squared error over all observations, altered or not, in random play."""
    rng, errors = np.random.default_rng(0), []
    always = config.augmentation.model_copy(update={"chance": 1.0})
    with closing(open_envs(config.in_twin(), 1)) as envs:
        inputs = describe_spaces(envs)[0]
        images = [name for name, each in inputs.items() if each.kind == "image"]
        envs.reset(seed=0)
        envs.action_space.seed(0)
        for _ in range(_STEPS):
            observation, _, over, cut, _ = envs.step(envs.action_space.sample())
            altered = always.apply(inputs, seen := flatten(observation), rng)
            errors += [
                np.square(altered[name] - seen[name].astype(float)).mean() for name in images
            ]
            if over[0] or cut[0]:
                envs.reset()
    error = config.augmentation.chance * float(np.mean(errors))
    return 10 * math.log10(255**2 / error) if error else math.inf


def draw_psnr(points: Mapping[str, tuple[Config, Estimate]]) -> Figure:
    figure = Figure((WIDTH_IN * 0.6, 3.6), layout="constrained")
    axes = figure.subplots()
    for label, (config, final) in points.items():
        if config.augmentation.kind == "none":
            axes.axhline(final.value, color="black", dashes=(4, 3), linewidth=0.8, label=label)
            continue
        place = psnr_db(config), final.value
        axes.plot(*place, "o", label=label)
        axes.vlines(place[0], final.low, final.high, color="grey", linewidth=0.8)
    axes.set(xlabel="PSNR (dB)", ylabel="final score, on unaltered images")
    axes.margins(0.15)
    axes.grid(alpha=0.25)
    figure.legend(loc="outside right upper", frameon=False)
    return figure
