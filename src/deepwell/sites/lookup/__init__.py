"""Looks up each row of a sheet, and gives it with its matches."""
