"""Limits on the size of input and the length of a run. docs/limits.md states them for users."""

PAGE_BYTES = 64 * 2**20
"""A page's size, after decompression."""
ELEMENTS = 1_000_000
NESTING = 5000
"""Elements more than 500 levels down. Browsers flatten a tree at 512."""
CONTROLS = 10_000
REDIRECTS = 20
REQUEST_SECONDS = 120
"""From sending a request to the last byte of its response."""
RETRY_AFTER_SECONDS = 600
PAGES_PER_QUERY = 100_000
PARTS_PER_SPLIT = 10_000
