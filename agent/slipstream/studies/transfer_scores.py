"""The adversarial paper's measure: the area under a learning curve, relative to the baseline's."""

from collections.abc import Mapping

import numpy as np

from slipstream.studies.statistics import Seeds

CLIP = 2.0


def transfer_scores(
    seeds: Seeds, baseline: Seeds, floor: float, until: float | None, source: float | None
) -> Mapping[str, float]:
    """Areas lie above `floor`, the random policy's score, and end where the baseline first
    averages `until`. The ceiling is the score of holding the `source`'s level from the start.
    """
    horizon = min(baseline.horizon(until), seeds.steps[-1])
    (ours, drawn), (theirs, drawn_base) = (each.level(horizon) for each in (seeds, baseline))
    # A baseline that is no better than chance leaves nothing to be relative to.
    rise = theirs - floor if theirs > floor else np.nan
    score, resampled = (ours - floor) / rise, (drawn - floor) / (drawn_base - floor).clip(1e-9)
    low, high = np.percentile(resampled, (2.5, 97.5)).tolist()
    return {
        "horizon": horizon,
        "random_score": floor,
        "transfer_score": float(np.minimum(score, CLIP)),
        "unclipped": score,
        "unclipped_low": low,
        "unclipped_high": high,
        "ceiling": np.nan if source is None else (source - floor) / rise,
    }
