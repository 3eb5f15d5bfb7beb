"""Turns the text that a field reads into its value."""
