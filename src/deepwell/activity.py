"""Says what a run is doing at the moment, for the status line of a terminal."""

import logging

ACTIVITY = logging.getLogger("deepwell.activity")
"""Each of its messages replaces the one before. They are below the level that `-v` prints."""


def announce(activity: str) -> None:
    """Report a step that may take seconds, such as "Reading the form"."""
    ACTIVITY.debug("%s", activity)
