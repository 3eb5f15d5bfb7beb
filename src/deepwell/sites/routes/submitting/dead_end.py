"""Says why a term cannot be asked, when the steps that were sent lead to no form for it."""

from collections.abc import Sequence

from deepwell.errors import DeepwellError, QueryRejectedError, SiteError, UsageError, suggest
from deepwell.forms.model import Form
from deepwell.sites.routes.reading.empty_page import message_of
from deepwell.sites.routes.reading.page_status import alerts_of
from deepwell.sites.routes.submitting.form_finder import check_saved_key
from deepwell.sites.routes.submitting.interim_page import InterimPage
from deepwell.sites.routes.submitting.later_forms import LaterForms
from deepwell.sites.terms.binding import candidates, keys_of, unknown_key
from deepwell.sites.terms.form_steps import step_of_term, unset_keys, with_step
from deepwell.sites.terms.syntax import Term

_LONGEST_QUOTE = 200


def dead_end(page: InterimPage, terms: Sequence[Term], pending: Sequence[Term]) -> DeepwellError:
    """Return the error for a page that has no form for the `pending` terms of a query."""
    sent, term = page.submission.form, pending[0]
    assert sent
    later = LaterForms(page.window, page.site.form, page.submission)
    if later.would_change_site(pending):
        return SiteError(
            f"The form that takes {term} may order, report or change something on the site, so "
            "deepwell does not send it. Add -v to see why."
        )
    page.raise_for_terms()
    if page.error and not isinstance(page.error, QueryRejectedError):
        return page.error
    check_saved_key(sent, page.site.form, term)
    reached = sent
    for form, new in later.further_steps():
        reached = with_step(reached, form, new, sent.last_step + 1)
    is_known = step_of_term(page.site.form, term) is not None or bool(candidates(sent, term.key))
    if reached is sent and not page.records:
        return _refusal(
            page, sent, term, is_known=is_known, has_free_key=bool(unset_keys(sent, terms))
        )
    if not is_known:
        return unknown_key(reached, term)
    # Other values may lead to the key, so a batch goes on.
    offer = suggest(term.key or "", keys_of(reached), "keys")
    return UsageError(f"With these values, the site does not offer {term}. {offer}")


def _refusal(
    page: InterimPage, sent: Form, term: Term, *, is_known: bool, has_free_key: bool
) -> DeepwellError:
    """Return the error for a page with no list and no new form, in the site's words.

    A key that was never seen may be mistyped, and that may be why the site refuses.
    """
    view, before = page.window.view, page.submission.before
    known = alerts_of(before) if before else []
    alert = next((text for text in alerts_of(view) if text and text not in known), None)
    said = alert[:_LONGEST_QUOTE] if alert else message_of(view, before)
    asked = " ".join(map(str, page.submission.constraints)) or "the form"
    answer = f'The site answers {asked} with "{said}" and' if said else f"{asked} leads to"
    if is_known or ((alert or page.error) and not has_free_key):
        return QueryRejectedError(f"{answer} no form for {term}. Change the query.")
    return UsageError(f"{answer} no further form. {unknown_key(sent, term)}")
