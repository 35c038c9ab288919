"""Adapting a racing policy to unlabelled pictures of another world."""
