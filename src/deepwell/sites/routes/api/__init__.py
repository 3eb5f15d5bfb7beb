"""Sends the requests that a page's scripts would send for a search, with no browser."""
