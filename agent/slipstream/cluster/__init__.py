"""Many machines, through Ray. None of them needs to share a disk."""
