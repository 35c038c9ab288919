"""Reacher and Ant as tasks: gymnasium's own models, batched, with weighted reward features."""
