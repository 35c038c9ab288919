"""Grids of teachers, methods and seeds: running them, and what they show."""
