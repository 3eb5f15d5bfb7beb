"""Learns and runs wrappers made of compound filters."""
