"""Track geometry, and the files and designs that it comes from."""
