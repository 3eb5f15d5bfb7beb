"""Tells whether a link on a page of results stays with the page's query."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qsl, urlsplit

from deepwell.fetching.messages import Request
from deepwell.language import paging
from deepwell.language.matching import match_key
from deepwell.sites.routes.submitting.submission import Submission, carries
from deepwell.sites.terms.binding import control_names


@dataclass(frozen=True)
class QueryLinks:
    """What a query demands of the links to the other sections of its list."""

    url: str
    """Of the page that has the links."""
    kept: Collection[tuple[str, str]]
    """The parameters of that address which the user or the form set."""
    asked: Collection[str]
    """The values of the query's terms, as match keys."""
    sent: Sequence[str]
    """The texts that a request for the query carries."""

    @classmethod
    def of(cls, url: str | None, submission: Submission, start_url: str) -> Self:
        """Return the demands on the page at `url`. `start_url` is the address that was given."""
        pairs, form, sent = _parameters(url or ""), submission.form, submission.sent_values
        if form:
            buttons = {control.name for control in form.controls if control.label}
            names = control_names(form) - buttons
            kept = {pair for pair in pairs if pair[0] in names or pair[1] in sent}
        else:
            given = pairs & _parameters(start_url)
            kept = {pair for pair in given if not paging.PAGE_PARAMETER.fullmatch(pair[0])}
        terms = (term for constraint in submission.constraints for term in constraint.terms)
        return cls(url or "", kept, {match_key(term.value) for term in terms}, sent)

    def changed_by(self, link: str) -> set[tuple[str, str]]:
        """Return the parameters of the query that a link drops, or gives another value."""
        return set(self.kept) - _parameters(link)

    def is_carried_by(self, link: str) -> bool:
        return carries([Request(link)], self.sent)

    def is_beside(self, link: str) -> bool:
        """Return whether a link has the page's path, one below it, or one in the same folder."""
        here, there = (urlsplit(url).path.rstrip("/") for url in (self.url, link))
        folder = here.rpartition("/")[0]
        in_folder = bool(self.kept or folder) and there.rpartition("/")[0] == folder
        return in_folder or f"{there}/".startswith(f"{here}/")

    def is_kept_by(self, link: str | None) -> bool:
        """Return whether a link stays with the query. A control that a script works is taken to."""
        return not link or (self.is_beside(link) and not self.changed_by(link))


def _parameters(url: str) -> set[tuple[str, str]]:
    return set(parse_qsl(urlsplit(url).query))
