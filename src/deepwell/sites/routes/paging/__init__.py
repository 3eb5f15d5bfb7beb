"""Finds the control that leads to the next page of results."""
