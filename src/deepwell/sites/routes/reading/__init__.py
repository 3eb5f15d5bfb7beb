"""Reads an HTML page of results: its records, its total, and what it says if it has none."""
