"""Tells whether two rows are the same record."""
