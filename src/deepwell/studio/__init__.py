"""Teach a site by pointing and clicking."""
