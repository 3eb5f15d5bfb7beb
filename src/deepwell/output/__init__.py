"""Writes and reads records in each output format, and compares two runs."""
