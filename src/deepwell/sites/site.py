"""A saved site: what queries have learned about it, so that the next need not learn it again."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from deepwell import limits
from deepwell.credentials import StartAddress, holds_secret, redact
from deepwell.digests import digest
from deepwell.errors import FileError, UsageError
from deepwell.files import describe_errors, read_json, write_json
from deepwell.forms.model import Form
from deepwell.pages.urls import check_start_url, resolve_url
from deepwell.sites.details.plan import DetailPlan
from deepwell.sites.repair.profile import Profile
from deepwell.sites.routes.api.model import Api
from deepwell.sites.terms.binding import bind
from deepwell.sites.terms.range_ends import RangeEnds
from deepwell.sites.terms.syntax import Term, parse_query
from deepwell.sites.terms.widening import gives_range
from deepwell.wrappers import Wrapper

if TYPE_CHECKING:
    from deepwell.fetching.client import Web
    from deepwell.fetching.session import Session

VERSION = 1
_RULES = {"lines", "nested_lines", "sideways", "row_spans", "records", "fields", "exceptions"}
_TYPES = {"fields": {"__all__": {"type", "decimal", "date_order"}}}


class CombinedFileError(FileError):
    """The file is a combination of sites, and not one site."""


class SiteFacts(BaseModel):
    """What control queries have established about a site, so that they need not be sent again."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    heeded: tuple[str, ...] = ()
    """The keys of the conditions that were shown to filter the results."""
    date_formats: dict[str, str] = {}
    """For a box that shows no format, the one that it takes, such as `{d}/{m}/{Y}`."""
    range_ends: dict[str, RangeEnds] = {}
    """For a range of days, whether the site gives the days at its ends."""
    most_records: int = 0
    """The site has given or counted this many records for a search, so fewer is no cap."""
    unfiltered_records: int = 0
    """The same for its list with no conditions, which a cap on searches may not apply to."""
    cap: int | None = None
    empty_page: str | None = None
    """A digest of what a page with no results shows, if it does not say so in known words."""
    pinned: tuple[str, ...] = ()
    """Digests of the rows that head its list for any query."""
    filter_indexes: dict[str, int] = {}
    """For a row of letters or years that only filters the list, how long that list was."""
    total_wording: str | None = None
    """A digest of the words around a count that was shown to be the total."""
    fixed_counts: dict[str, int] = {}
    """By such a digest, the counts that stay the same for any query, and so are no totals."""

    @field_validator("date_formats")
    @classmethod
    def _are_templates(cls, formats: dict[str, str]) -> dict[str, str]:
        for template in formats.values():
            if not re.fullmatch(r"(?:\{[Yymbd]\}|[-/. ,])+", template):
                raise ValueError(f"'{template}' is not a date format such as {{d}}/{{m}}/{{Y}}")
        return formats


class Site(BaseModel):
    """A search page with its form, its wrappers and the settings for asking it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    url: str
    """Without its credentials."""
    credentials: tuple[str, ...] = ()
    """The names of the tokens that the address needs. A login has their values."""
    address: str | None = Field(default=None, exclude=True, repr=False)
    """The address with its credentials, while they are not stored. It is never in the file."""
    query: tuple[str, ...] = ()
    """The terms that it runs when given none."""
    presets: tuple[str, ...] = ()
    """Terms that every query has, unless it sets the same key."""
    clicks: tuple[str, ...] = ()
    """Texts to click before the form, such as "I agree"."""
    submit: Literal["browser", "http", "none"] = "browser"
    """How the form is sent; `none` when the URL is the result page itself."""
    http_keys: tuple[str, ...] | None = None
    """With `http`, the only conditions shown to need no browser. None for all of them."""
    paging: Literal["unseen", "http", "browser"] = "unseen"
    next_label: str | None = None
    """The text or tooltip of the paging control, where the user had to pick it."""
    rate: float | None = Field(default=None, ge=limits.SLOWEST_RATE, allow_inf_nan=False)
    ignore_robots: bool = False
    accept_unproven: bool = False
    """Whether a run passes if nothing speaks against it, though something is not shown."""
    key: tuple[str, ...] = ()
    split: tuple[str, ...] = ()
    """The keys to try first where a query must be asked in parts."""
    no_split: bool = False
    follow: str | None = None
    """The field whose link leads to a record's detail page; by default the link is tried out."""
    wrapper: Wrapper | None = None
    detail: Wrapper | None = None
    detail_plan: DetailPlan = DetailPlan()
    unread_markup: tuple[str, ...] | None = None
    """If the wrapper is a guess, the elements of a row whose text it is known to leave out."""
    facts: SiteFacts = SiteFacts()
    profile: Profile | None = None
    form: Form | None = None
    api: Api | None = None

    @model_validator(mode="before")
    @classmethod
    def _splits_address(cls, data: Any) -> Any:
        url = data.get("url") if isinstance(data, dict) else None
        if not isinstance(url, str) or not _has_credentials(url):
            return data
        if data.get("credentials"):  # The login already has the whole address.
            return data | {"url": StartAddress.of(url).public}
        return data | address_fields(url)

    @field_validator("url")
    @classmethod
    def _is_web_address(cls, url: str) -> str:
        try:
            return check_start_url(url)
        except UsageError as error:
            raise ValueError(str(error)) from None

    @field_validator("form")
    @classmethod
    def _is_coherent(cls, form: Form | None) -> Form | None:
        known = {None, *(control.id for control in form.controls)} if form else set()
        for condition in form.conditions if form else ():
            domain = condition.domain
            choices = [*condition.operators, *condition.scopes, *domain.options]
            choices += [option for part in domain.parts for option in part.options]
            used = [each.control_id for each in choices] + [
                part.control_id for part in domain.parts
            ]
            if not known.issuperset([*used, condition.submit]):
                raise ValueError(f"'{condition.key}' uses a control that 'controls' does not list")
            lacks_options = domain.kind == "flag" and not domain.options
            if lacks_options or (domain.kind not in ("enum", "flag") and not domain.parts):
                raise ValueError(f"'{condition.key}' has no control to take its value")
        if form and form.submit not in known:
            raise ValueError("'submit' is a control that 'controls' does not list")
        return form

    def but(self, **changes: object) -> Self:
        """Return a copy with these fields changed."""
        same = all(getattr(self, name) is value for name, value in changes.items())
        return self if same else self.model_copy(update=changes)

    @property
    def is_wrapper_guessed(self) -> bool:
        """Return whether nobody has taught the wrapper, so that it may leave out a row's text."""
        return self.unread_markup is not None

    @property
    def field_names(self) -> list[str]:
        """Return the wrapper's fields, or the columns of the file that the site answers with."""
        if self.wrapper:
            return list(self.wrapper.field_names)
        return list(self.profile.fields) if self.profile else []

    @property
    def has_details(self) -> bool:
        """Return whether each record's own page is read."""
        return self.detail is not None or self.detail_plan.is_guessed

    def accepting_unproven(self) -> Self:
        return self.but(accept_unproven=True)

    def without_range_ends(self) -> Self:
        """Return the site that sends each range of days with the very ends that it is given."""
        return self.but(facts=self.facts.model_copy(update={"range_ends": {}}))

    def rules_digest(self) -> str:
        """Return a digest of the rules that give the records' text."""
        rules = self.wrapper and self.wrapper.model_dump_json(include=_RULES, exclude=_TYPES)
        return digest(rules or "")

    def usable_api(self, *, raw: bool = False, must_be_probed: bool = False) -> bool:
        """Return whether the site has an API that gives the records of its present wrapper."""
        api = self.api
        if not api or self.has_details or (must_be_probed and api.conditions is None):
            return False
        if raw:
            return api.frame is None
        return api.wrapper == self.rules_digest() and bool(api.layout or api.frame is not None)

    def keys_needing_browser(self) -> list[str]:
        """Return the keys of the form that no query can be asked by without a browser."""
        conditions = self.form.conditions if self.form else ()
        keys = [condition.key for condition in conditions if condition.role != "page_size"]
        if self.submit == "http":
            return [key for key in keys if self.http_keys is not None and key not in self.http_keys]
        replayed = (
            self.api.conditions if self.api and self.usable_api() and self._keeps_api() else ()
        )
        return [key for key in keys if key not in (replayed or ())]

    def _keeps_api(self) -> bool:
        """Return whether the file is to have the API, which would not work without its secret."""
        if not self.api or self.api.is_private:
            return False
        return not holds_secret(self.api.model_dump(mode="json", exclude_defaults=True))

    def open_session(self, web: "Web") -> "Session":
        """Return a new HTTP session, under the site's own rate and robots setting."""
        return web.open_session(
            self.address or self.url,
            rate=self.rate,
            ignore_robots=self.ignore_robots,
            credentials=() if self.address else self.credentials,
        )

    def prepared(self, terms: Sequence[Term]) -> list[Term]:
        """Return the terms with what is known of their dates, and the presets that they leave."""
        form, facts = self.form, self.facts
        if not form or not (self.presets or facts.date_formats or facts.range_ends):
            return [replace(term, range_ends=None) for term in terms]
        bindings = {(t.key, t.value): b for b in bind(form, terms) for t in b.terms}

        def dated(term: Term) -> Term:
            binding = bindings[term.key, term.value]
            return replace(
                term,
                date_format=term.date_format or facts.date_formats.get(binding.key),
                range_ends=facts.range_ends.get(binding.key)
                if gives_range(form, binding)
                else None,
            )

        keys = {binding.key for binding in bindings.values()}
        presets = (term for term in parse_query(self.presets) if term.key not in keys)
        return [*map(dated, terms), *presets]

    @classmethod
    def load(cls, path: str | Path) -> Self:
        data = read_json(Path(path))
        if isinstance(data, dict) and "sites" in data and "url" not in data:
            raise CombinedFileError(f"{path} combines several sites. Give one site's own file.")
        if not isinstance(data, dict) or "url" not in data:
            raise FileError(f"{path} is not a site file. Make one with: deepwell query URL --save")
        if isinstance(data.get("version"), int) and data["version"] > VERSION:
            raise FileError(f"{path} is of a newer version. Upgrade deepwell to open it.")
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise FileError(f"{path} is not a valid site:\n{describe_errors(error)}") from error

    def to_data(self) -> dict[str, object]:
        """Return the content of the site file."""
        wrappers = {"wrapper": self.wrapper, "detail": self.detail}
        data = {
            "version": self.version,
            **self.model_dump(mode="json", exclude_defaults=True),
            **{name: each.model_dump(mode="json") for name, each in wrappers.items() if each},
        }
        if "detail_plan" in data:
            data["detail_plan"] = self.detail_plan.model_dump(mode="json")
        if self.api and not self._keeps_api():
            del data["api"]
        return redact(data) | {"url": self.url}

    def store_credentials(self) -> None:
        """Keep the address's credentials with the site's login, where a saved site finds them."""
        if self.address:
            from deepwell.fetching.cookies import store_address

            store_address(self.address)

    def save(self, path: str | Path) -> None:
        self.store_credentials()
        write_json(Path(path), self.to_data())


def _has_credentials(url: str) -> bool:
    return (
        bool(resolve_url("", url) and StartAddress.of(url).credential_names)
        and urlsplit(url).password is None
    )


def address_fields(url: str) -> dict[str, Any]:
    """Return a site's fields for an address that the user gave."""
    address = StartAddress.of(check_start_url(url))
    names = address.credential_names
    return {"url": address.public, "credentials": names, "address": url if names else None}
