"""The REPAINT paper's studies, and the curves of the cells that we have run."""
