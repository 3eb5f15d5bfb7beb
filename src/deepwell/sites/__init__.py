"""Runs a query on a site, from its terms to its records."""
