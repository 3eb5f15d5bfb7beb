"""A site's own API as its site file holds it: data only, with no cookie or token."""

from datetime import date
from typing import Any, Literal

from pydantic import Field, JsonValue, field_validator

from deepwell.errors import BrowserError, DeepwellError, SiteError
from deepwell.forms.model import FrozenModel
from deepwell.sites.routes.model import RouteUnavailableError


class NotShownError(RouteUnavailableError):
    """Replay has not been shown to handle this query or this reply, so the browser must."""

    def without_browser(self, error: BrowserError) -> DeepwellError:
        return SiteError(f"{self} That takes the browser, but: {error}")


class Edit(FrozenModel):
    """A change to the request. A text may hold placeholders such as `${value}`."""

    at: str = Field(pattern="^/")
    op: Literal["set", "remove", "add", "replace"] = "set"
    """`add` appends to a list, and `replace` changes the part `old` of a text."""
    value: JsonValue = None
    old: str = ""


Edits = tuple[Edit, ...]
Envelope = dict[str, tuple[str, ...]]
"""The kinds of value of each member around a reply's records. With none, any is expected."""


class Parameter(FrozenModel):
    """How one condition changes the request."""

    shapes: dict[str, Edits]
    """By the kind of value that is asked, such as `text`, `low`, `one` or `option Active`."""
    ids: dict[str, JsonValue] = Field(default={})
    """What is sent for each option, by its label. Empty if that is the label itself."""


class TokenSource(FrozenModel):
    """Where a value that the request needs is taken from, anew in each run."""

    source: Literal["element", "cookie", "storage", "text", "reply"]
    name: str = ""
    """Of a meta element, box, cookie or stored item; the text before it; or a pointer."""
    url: str | None = None
    """Of the script or the reply that has it or sets it. By default the search page."""
    method: Literal["GET", "POST"] = "GET"
    body: str = ""
    """The JSON that is posted to `url`."""


class Paging(FrozenModel):
    """How the request for a later page differs from that for the first."""

    edits: Edits = ()
    cursor: str | None = None
    """The place in a reply that gives `${cursor}`, or else the next page's address."""
    parts: tuple[str, ...] = ()
    """The places that give `${cursor 2}` and so on, if the cursor has several parts."""
    size: Edits = ()
    """What asks for `${size}` records."""

    @property
    def cursors(self) -> tuple[str, ...]:
        return (self.cursor, *self.parts) if self.cursor else ()


class CountRequest(FrozenModel):
    """How the page asks a second endpoint for the total."""

    edits: Edits
    """What turns the request for a query's first page into this one."""
    total: str
    """The place of the count in its reply."""


class FieldFormat(FrozenModel):
    """How a page writes one field of an object."""

    text: str | None = None
    """A template such as `${/city}, ${/state}` or `$${/fee|1,000.00}`."""
    labels: dict[str, str | None] = Field(default={})
    """For the format `label`, the text of each code."""
    blank: dict[str, str | None] = Field(default={})
    """The template for an object in which these values are blank, such as `/fee=null`."""


class Layout(FrozenModel):
    """How a page turns an object into a record."""

    fields: dict[str, FieldFormat]
    shown: dict[str, tuple[str, ...]]
    """For each member of an object, the kinds of value that the page was seen to draw."""
    is_tried: bool = False
    """Whether the page was given objects with changed members, and drew what the fields give."""


class Api(FrozenModel):
    """The request behind a search, and how its reply holds the records."""

    request: dict[str, JsonValue]
    query: tuple[str, ...] = ()
    """The terms that `request` asks as it stands."""
    conditions: dict[str, Parameter] | None = None
    """By key. None if they have not been tried."""
    combined: tuple[str, ...] = ()
    """The keys that, asked together, were shown to give the browser's request."""
    joiner: str | None = None
    """What stands between two conditions that go into one text."""
    tokens: dict[str, TokenSource] = Field(default={})
    opens_page: bool = False
    """Whether the search page is fetched first, for its cookies."""
    records: str
    """The place in a reply of the list of objects, or of a piece of HTML."""
    frame: str | None = None
    """For HTML, the markup that stands before it in the page."""
    layout: Layout | None = None
    totals: tuple[str, ...] = ()
    count: CountRequest | None = None
    envelope: Envelope | None = None
    members: tuple[str, ...] | None = None
    """Only older files have this. The layout now lists the members of the objects."""
    zone: str | None = None
    """The time zone that it was learned in, on which a page's dates may depend."""
    day: date | None = None
    """The day that it was learned on, if its request has a date that may move with the days."""
    page_size: int = Field(gt=0)
    """How many records the page itself asks for."""
    paging: Paging | None = None
    """None if no second page has been seen. With no edits or cursor, one reply has all records."""
    wrapper: str
    """A digest of the wrapper whose records this was shown to give."""
    is_private: bool = Field(default=False, exclude=True)
    """Whether the request holds a token whose source is unknown, so that it is not saved."""

    @property
    def edits(self) -> list[Edit]:
        """Return all the edits that some query or page makes to the request."""
        shapes = (
            edits for one in (self.conditions or {}).values() for edits in one.shapes.values()
        )
        paging = self.paging or Paging()
        return [edit for edits in (*shapes, paging.edits, paging.size) for edit in edits]

    @field_validator("envelope", mode="before")
    @classmethod
    def _lists_kinds(cls, envelope: Any) -> Any:
        """Return the envelope of an older file, which has a flag's value or null, with kinds."""
        if not isinstance(envelope, dict):
            return envelope
        older = {None: (), True: ("true",), False: ("false",)}
        return {at: older[v] if isinstance(v, bool | None) else v for at, v in envelope.items()}
