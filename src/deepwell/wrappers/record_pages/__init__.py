"""Guesses the fields of pages that each show one record, by comparing several of them."""
