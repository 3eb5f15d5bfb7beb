"""The outcome of submitting a form, and the errors of doing so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote_plus

from deepwell.errors import DeepwellError, QueryRejectedError, SiteError, UsageError
from deepwell.fetching.messages import Request, Response
from deepwell.forms.model import Form, Identity
from deepwell.language.matching import match_key
from deepwell.pages.page import Page
from deepwell.pages.visible import VisiblePage
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.constraint import Constraint
from deepwell.sites.terms.control_values import ControlValues

CHANGE_THE_QUERY = "Change the query."


class FormChangedError(SiteError):
    """A saved site's form is no longer what it was."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} The site has changed: run `deepwell repair` on the site file.")


@dataclass(frozen=True)
class SentForm:
    """A form that the browser sent as one request for a page, which plain HTTP may also make."""

    form: Form
    """The part that was sent, with the button that was pressed."""
    page: Response
    values: ControlValues
    request: Request
    keys: tuple[str, ...]
    """Of the conditions that were set."""
    is_main: bool
    """Whether it is the interface's main part, sent by its main button."""
    cache: Mapping[str, Response]
    """What its page loaded, by address."""


@dataclass(frozen=True)
class Submission:
    """A query as it was sent."""

    by: Literal["browser", "http", "api", "none"]
    """`none` stands for an address that is the result page itself."""
    terms: tuple[str, ...] = ()
    """As the user gave them."""
    form: Form | None = None
    """As the site has it today."""
    constraints: Sequence[Constraint] = ()
    conditions: Sequence[ActiveCondition] = ()
    before: VisiblePage | None = None
    """The form's page, as it was before the query."""
    form_page: Page | None = None
    """The same, as the server sent it."""
    requests: Sequence[Request] = ()
    """Those that were answered since the form was first touched."""
    navigated: bool = True
    """Whether the answer came as a new page."""
    first_exchange: int = 0
    """How many requests the tab had made before the form was touched."""
    sent_form: SentForm | None = None
    offered: frozenset[Identity] = frozenset()
    """The conditions that were in view on the page of any step that was sent."""

    @property
    def words(self) -> list[str]:
        """Return what was searched for, as match keys."""
        return [word for constraint in self.constraints for word in constraint.words]

    @property
    def sent_values(self) -> list[str]:
        return [value for constraint in self.constraints for value in constraint.sent]

    def unsent(self, later_requests: Sequence[Request]) -> frozenset[str]:
        """Return the keys of the conditions that no answered request has carried."""
        if self.by != "browser":
            return frozenset()
        requests = [*self.requests, *later_requests]
        return frozenset(c.key for c in self.constraints if not carries(requests, c.sent))


class RefusalError(DeepwellError):
    """A query was turned down, though its form was read and filled."""

    def __init__(self, message: str, submission: Submission, *, is_too_broad: bool = False) -> None:
        super().__init__(message)
        self.submission = submission
        self.is_too_broad = is_too_broad


class RefusedSubmissionError(RefusalError, QueryRejectedError):
    """The site answered a submission with a complaint about the query."""


class InvalidFormError(RefusalError, UsageError):
    """The form's own rules, such as a box that is required, kept it from being sent."""


def refusal_message(said: str) -> str:
    return f'The site refuses the query: "{said.rstrip(".")}". {CHANGE_THE_QUERY}'


def carries(requests: Sequence[Request], values: Sequence[str]) -> bool:
    """Return whether each value is in the address or the body of some request."""
    texts = (f"{request.url} {request.body.decode(errors='replace')}" for request in requests)
    sent = f" {match_key(unquote_plus(' '.join(texts)))} "
    return bool(requests) and all(f" {match_key(value)} " in sent for value in values)
