"""Runs over many documents: in order, in constant memory, on many cores, and resumable."""
