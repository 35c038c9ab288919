"""Learners, and the experience that they learn from."""
