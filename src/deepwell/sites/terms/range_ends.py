"""What is known of how a site takes the ends of a range of days."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Inclusion = Literal["included", "excluded"]


class RangeEnds(BaseModel):
    """Whether one condition's range has the days at its ends. None where that is not known."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    first: Inclusion | None = None
    last: Inclusion | None = None
    """It is `excluded` too if the site gives only the records of that day's first moment."""
    column: str | None = None
    """Where an end is excluded, the column that was seen to show the day that is searched by."""
    past_today: Literal["day after", "open end", "last day"] = "day after"
    """What is sent if the day after the last is in the future, which the site may refuse."""
