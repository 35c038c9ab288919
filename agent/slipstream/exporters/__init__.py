"""Policies in the formats that cars run."""
