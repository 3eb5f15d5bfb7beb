"""Sends a filled form, by plain HTTP or in the browser."""
