"""Runs saved queries again and again, and keeps what changed between the runs."""
