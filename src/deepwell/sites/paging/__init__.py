"""Finds the way to the next results, and takes it."""
