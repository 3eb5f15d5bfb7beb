"""Turns what a run observed into the site to save. No other code updates a site from a run."""

from dataclasses import dataclass, field
from typing import Literal

from deepwell.forms.model import Form
from deepwell.records import Record
from deepwell.sites.repair.digested import digested
from deepwell.sites.repair.profile import Profile
from deepwell.sites.routes.api.model import Api
from deepwell.sites.site import Facts, Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.constraint import Constraint
from deepwell.wrappers import Wrapper


@dataclass
class Trace:
    """What a driver has observed of a site during one query."""

    form: Form | None = None
    """As the site has it today."""
    constraints: list[Constraint] = field(default_factory=list)
    conditions: list[ActiveCondition] = field(default_factory=list)
    submitted: Literal["browser", "http", "none"] | None = None
    replays: bool = False
    """Whether plain HTTP was shown to send what the browser sent."""
    http_keys: tuple[str, ...] | None = None
    """The conditions for which that was shown. None stands for all of them."""
    served_as_drawn: bool | None = None
    """Whether the pages had the same records before their scripts ran. None if untried."""
    paging: Literal["http", "browser"] | None = None
    """How the latest page was turned."""
    wrapper: Wrapper | None = None
    unread_markup: tuple[str, ...] | None = None
    """If the wrapper was guessed in this run, the elements whose text it leaves out."""
    profile: Profile | None = None
    """Of the first page, if the site had no profile."""
    api: Api | None = None
    """If it was learned or extended in this run."""
    more_pages: bool = False
    details: list[Record] = field(default_factory=list)
    """The detail fields of the first page's first records, as text."""


def learn_site(site: Site, trace: Trace, facts: Facts | None = None) -> Site:
    """Return the site with its form, wrapper and profile, and the cheapest way shown to ask it."""
    learned: dict[str, object] = {"wrapper": trace.wrapper or site.wrapper}
    if trace.api:
        learned["api"] = trace.api
    if trace.unread_markup is not None:
        learned["unread_markup"] = trace.unread_markup
    if trace.submitted == "none":
        learned["submit"] = "none"
    elif trace.submitted == "browser":
        learned["form"] = trace.form and trace.form.without_typed_values()
    if trace.served_as_drawn and trace.replays:
        learned |= {"submit": "http", "http_keys": trace.http_keys}
    elif trace.served_as_drawn is False and site.submit == "http":
        learned |= {"submit": "browser", "http_keys": None}
    if paging := trace.paging or (trace.served_as_drawn is False and "browser"):
        learned["paging"] = paging
    profile = site.profile
    if not profile and trace.profile:
        profile = trace.profile.model_copy(update={"more_pages": trace.more_pages})
    if profile and trace.details and not profile.details:
        profile = profile.model_copy(update={"details": digested(tuple(trace.details))})
    return site.but(**learned, profile=profile, facts=facts or site.facts)
