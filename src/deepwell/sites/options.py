"""The options of one run. They are no part of the saved site."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RunOptions:
    """How a query is run this time."""

    limit: int | None = None
    """The most records that are wanted."""
    raw: bool = False
    """Whether to give the site's own objects."""
    learns: bool = False
    """Whether to find out how later queries can do without the browser."""
    is_control: bool = False
    """Whether it is a control query, which uses the place in the browser of the query it tests."""
    is_patient: bool = True
    """Whether to wait long for a page that has no records yet."""
    keeps_browser: bool = False
    """Whether pages stay as the browser draws them, even if they seem not to need it."""
    typed: bool = False
    """Whether to give columns the date and number types that their values show."""
