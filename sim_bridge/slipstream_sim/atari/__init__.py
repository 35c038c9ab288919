"""Atari games through ale-py, and a Breakout with levels."""
