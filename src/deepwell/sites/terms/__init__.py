"""Turns a query's terms into values for a form's controls."""
