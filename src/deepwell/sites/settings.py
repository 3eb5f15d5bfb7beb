"""The options of a query that change how a site is asked. They are saved with the site."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from deepwell.errors import UsageError
from deepwell.fetching.client import Web
from deepwell.sites.details.plan import DetailPlan, RecordTab
from deepwell.sites.site import Site
from deepwell.wrappers.wrapper import Wrapper, WrapperLike, wrapper_of

AUTO = "auto"
"""In place of a detail wrapper, this asks for a guess."""


@dataclass(frozen=True)
class SiteSettings:
    """The arguments of `query` with these names. One that is not given leaves the site's own."""

    wrapper: WrapperLike | None = None
    detail: WrapperLike | Sequence[WrapperLike] | None = None
    follow: str | None = None
    clicks: tuple[str, ...] = ()
    use_form: bool = True
    key: tuple[str, ...] = ()
    split: tuple[str, ...] | Literal[False] = ()
    accept_unproven: bool = False

    def applied_to(self, site: Site, web: Web | None = None) -> Site:
        """Return the site with these settings, and with the manners of `web`."""
        if self.wrapper:
            site = site.but(wrapper=wrapper_of(self.wrapper), profile=None, unread_markup=None)
        if self.detail:
            site = _with_details(site, self.detail)
        given = {
            "follow": self.follow,
            "clicks": self.clicks,
            "key": self.key,
            "split": self.split,
            "submit": None if self.use_form else "none",
            "accept_unproven": self.accept_unproven,
            "rate": web and web.rate,
            "ignore_robots": web and web.ignore_robots,
        }
        site = site.but(**{name: value for name, value in given.items() if value})
        if self.split or self.split is False:
            site = site.but(no_split=not self.split)
        if site.follow and not site.has_details:
            raise UsageError(
                "--follow names the link for --detail. Add --detail auto, or a wrapper."
            )
        return site

    def for_one_site(self) -> list[str]:
        """Return the names of the given options that a combination cannot take."""
        given = {
            "wrapper": self.wrapper,
            "detail with a wrapper": self.detail and _detail_options(self.detail) != [AUTO],
            "follow": self.follow,
            "click": self.clicks,
            "no-form": not self.use_form,
            "split": self.split,
        }
        return [name for name, value in given.items() if value]


def _with_details(site: Site, detail: WrapperLike | Sequence[WrapperLike]) -> Site:
    """Return the site that reads each record's pages with these wrappers, or with a guess."""
    given = _detail_options(detail)
    if given == [AUTO] and site.detail_plan.is_guessed:
        return site
    if given == [AUTO]:
        first, plan = None, DetailPlan(is_guessed=True)
    elif AUTO in given:
        raise UsageError(
            "--detail auto reads every tab by itself. Give it alone, or only wrappers."
        )
    else:
        first, *others = map(wrapper_of, given)
        plan = DetailPlan(tabs=tuple(RecordTab(wrapper=other) for other in others))
    profile = site.profile
    if profile and profile.details and first != site.detail:
        profile = profile.model_copy(update={"details": ()})
    return site.but(detail=first, detail_plan=plan, profile=profile)


def _detail_options(detail: WrapperLike | Sequence[WrapperLike]) -> list[WrapperLike]:
    return [detail] if isinstance(detail, Wrapper | str | Path) else list(detail)
