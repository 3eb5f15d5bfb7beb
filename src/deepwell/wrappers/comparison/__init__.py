"""Compares units that are built alike: what recurs is a caption, and what varies is a value."""
