"""Notices that a saved site has changed, and repairs it."""
