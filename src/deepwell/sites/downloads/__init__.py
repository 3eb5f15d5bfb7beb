"""Finds the documents of each record, and keeps them in a folder."""
