"""Learns the requests that a page's scripts send for a search, and sends them with no browser."""
