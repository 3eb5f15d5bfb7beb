"""Fills and sends a search form, in its markup or in the browser."""
