"""Submits forms and turns pages, by plain HTTP or in the browser."""
