"""Tells a page that answers a query from one that first wants a further form, or terms accepted."""

from functools import cached_property

from deepwell.errors import QueryRejectedError, SiteError
from deepwell.forms.model import Condition, Form
from deepwell.language import forms
from deepwell.language.matching import match_key
from deepwell.pages.text import joined_text, text_of
from deepwell.pages.visible import VisiblePage
from deepwell.sites.evidence.facts import Sign
from deepwell.sites.routes.reading.first_page import FirstPage, FirstPageReader
from deepwell.sites.routes.reading.records import PageRecords
from deepwell.sites.routes.submitting.clicks import buttons_of_fields
from deepwell.sites.routes.submitting.later_forms import LaterForms, further_step_error
from deepwell.sites.routes.submitting.submission import RefusedSubmissionError, Submission
from deepwell.sites.routes.submitting.terms_gate import (
    Gate,
    covering_gate,
    find_gate,
    speaks_of_terms,
)
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site
from deepwell.sites.terms.binding import control_names
from deepwell.sites.terms.choices import is_prompt
from deepwell.sites.terms.form_steps import step_of_term
from deepwell.sites.terms.syntax import Term

_CONTROLS = "select, label, [role=combobox], input:not([type=hidden i], [type=submit i])"
# Clauses or instructions may pass for a list, but not for one with more fields than this.
_MOST_FIELDS_OF_PROSE = 2
_BOX_AND_BUTTON = 2


class InterimPage:
    """What the window shows now that a form was sent. Reading it may have raised an `error`."""

    def __init__(self, site: Site, submission: Submission, window: Window) -> None:
        self.site, self.submission, self.window = site, submission, window
        self.reader = FirstPageReader(site, submission, window.document())
        self.first: FirstPage | None = None
        self.error: SiteError | None = None
        try:
            self.first = self.reader.read(site.wrapper)
        except SiteError as error:
            self.error = error

    @cached_property
    def records(self) -> PageRecords | None:
        """The page's list, unless that is only the options of a form."""
        page = self.first.page if self.first else None
        return page if page and page.records and not _are_options(page) else None

    @cached_property
    def has_results(self) -> bool:
        """Whether the query, a count or a pager shows that its list is the results."""
        return bool(self.records and self.reader.is_result(self.records))

    @property
    def says_none(self) -> bool:
        return bool(self.first and self.first.shows(Sign.NO_RESULTS))

    def raise_if_unfinished(self) -> None:
        """Raise if the site wants terms accepted, or a further form, before it gives results."""
        self.raise_for_terms()
        error, before = self.error, self.submission.before
        is_too_broad = isinstance(error, RefusedSubmissionError) and error.is_too_broad
        if self.has_results or is_too_broad or self._has_failed or self.submission.by != "browser":
            return
        if not before or _controls(self.window.view) <= _controls(before):
            return
        later = LaterForms(self.window, self.site.form, self.submission)
        for form, conditions in later.further_steps():
            if self._must_be_sent(form, conditions):
                assert self.submission.form
                raise further_step_error(self.submission.form, form, conditions)

    def raise_for_terms(self) -> None:
        """Raise if the page has terms to accept in place of results, or over a failed search."""
        if self._is_unanswered() and (dialog := covering_gate(self.window)):
            raise dialog.error(self.site.clicks)
        before, records = self.submission.before, self.records
        gate = None if self.has_results else find_gate(self.window.view, before)
        if not gate or not (gate.is_certain or self._has_only(gate)):
            return
        if records and (_has_many_fields(records) or not gate.agrees):
            return
        # "There is no warranty" reads as "no results".
        if gate.names_terms or not (records or self.says_none):
            raise gate.error(self.site.clicks)

    def _is_unanswered(self) -> bool:
        """Return whether a query has brought nothing, or only a fault or a word about terms."""
        before = self.submission.before
        if not before or not self.submission.constraints or self.has_results:
            return False
        new_lines = self.window.view.all_lines - before.all_lines
        if not new_lines:
            # A script may have filtered the form's own list.
            return not (self.first and self.records) or self.first.opening.is_unchanged
        return not self.records and (self._has_failed or speaks_of_terms(*new_lines))

    @property
    def _has_failed(self) -> bool:
        """Whether the site reports a fault. "Please select your address" reads as a refusal."""
        return self.error is not None and not isinstance(self.error, QueryRejectedError)

    def _has_only(self, gate: Gate) -> bool:
        """Return whether a search has led to a box and a button, with nothing else to send."""
        view, has_box = self.window.view, len(gate.controls) == _BOX_AND_BUTTON
        others = [it for it in buttons_of_fields(view) if not it.closest("header, nav")]
        return bool(self.submission.before) and has_box and not others

    def _must_be_sent(self, form: Form, new: list[Condition]) -> bool:
        """Return whether a form is the next step, and not one by which to refine the search."""
        if self.records:
            menus = list(filter(_awaits_choice, new))
            return bool(menus) and not self.site.wrapper and not self._is_list_to_refine(menus)
        if any(step_of_term(self.site.form, Term(condition.key, "")) for condition in new):
            return True
        has_menu, is_separate = any(map(_is_single_choice, new)), not self._repeats_query(form)
        if self.says_none:  # A menu that is already set may be a setting of the empty list.
            return any(map(_awaits_choice, new)) and is_separate
        is_silent = bool(self.first and not self.first.opening.message)
        return has_menu or is_separate or is_silent

    def _is_list_to_refine(self, menus: list[Condition]) -> bool:
        """Return whether the page's list is results: it has many fields, or a menu's options."""
        assert self.first and self.records
        if self.first.shows(Sign.MAY_BE_MENU):
            return False
        cells = {str(cell) for record in self.records.records for cell in record.values()}
        has_option = any(option.label in cells for menu in menus for option in menu.domain.options)
        return has_option or _has_many_fields(self.records)

    def _repeats_query(self, form: Form) -> bool:
        """Return whether a form has a box of the form that was sent, or holds the query's words."""
        sent, held = self.submission.form, [match_key(control.value) for control in form.controls]
        names = {name for condition in form.conditions for name in condition.domain.controls}
        has_words = any(word in text for word in self.submission.words for text in held)
        return has_words or bool(sent and names & control_names(sent))


def _controls(view: VisiblePage) -> set[tuple[str | None, ...]]:
    """Return the name and the text of each control in view, which is quicker than a parse."""
    shown = filter(view.shows, view.page.document.select(_CONTROLS))
    return {(control.attr("name"), control.attr("id"), control.text) for control in shown}


def _has_many_fields(page: PageRecords) -> bool:
    return len(page.records[0]) > _MOST_FIELDS_OF_PROSE


def _are_options(page: PageRecords) -> bool:
    """Return whether each record is no more than the label of a radio button."""
    document = page.view.page.document
    if not document.select_one("input[type=radio i]"):
        return False
    labels = {text_of(label) for label in document.select("label")}
    return all(joined_text(span) in labels for span in page.spans)


def _is_single_choice(condition: Condition) -> bool:
    """Return whether it takes one of its options, of which none says "all"."""
    domain = condition.domain
    has_all = any(forms.ANY_OPTION.match(option.label) for option in domain.options)
    return domain.kind == "enum" and bool(domain.options) and not domain.multiple and not has_all


def _awaits_choice(condition: Condition) -> bool:
    """Return whether it is a single choice, and shows a prompt or no option at all."""
    chosen = [option for option in condition.domain.options if option.selected]
    return _is_single_choice(condition) and all(is_prompt(it) or not it.value for it in chosen)
