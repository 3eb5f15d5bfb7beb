"""`query` for tests that are not about what a saved site learns."""

from functools import partial

import deepwell

query = partial(deepwell.query, learns=False)
"""Asks as the command does without `--save`, which spares a second tab and its trials."""
