"""Runs one job over many pages: in one process, on several cores, or on a cluster."""
