"""Decides whether an answer is right and whole."""
