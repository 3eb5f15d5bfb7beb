"""Gives a column of text the date or number type that all its values show."""
