"""Chooses the button that runs a search, and recognises those that would change something."""

from enum import IntEnum

from deepwell.forms.tokens import ButtonToken, ControlToken, TokenizedForm
from deepwell.language import actions, forms, paging
from deepwell.language.matching import split_identifiers

_MAX_DISTANCE = 300


class ButtonScore(IntEnum):
    """How clearly a button runs a search. "Go" is GENERIC, and "Show" counts as FILTER."""

    NONE = 0
    GENERIC = 1
    FILTER = 2
    SEARCH = 3


def button_label(button: ButtonToken) -> str:
    """Return a button's text, or for an icon, the words of its markup."""
    if any(map(str.isalpha, button.text)):
        return button.text
    # A framework may start every control's id with "edit-".
    return split_identifiers(button.title, button.name or "", button.markup.removeprefix("edit-"))


def is_unsafe(button: ButtonToken) -> bool:
    """Return whether pressing the button may change or send something."""
    label = button_label(button)
    # "Search the archive" only searches; "Find and replace" and "Report abuse" do more.
    if forms.SEARCH.match(label) and not forms.AND.search(label) and "&" not in label:
        return False
    return bool(forms.REPORTS.match(label)) or actions.may_act(label)


def search_button_score(button: ButtonToken | None) -> ButtonScore:
    if not button or button.type == "reset" or button.opens_popup or is_unsafe(button):
        return ButtonScore.NONE
    label, submits = button_label(button), button.type in ("submit", "image")
    if actions.NON_SUBMIT.search(label):
        return ButtonScore.NONE
    proceeds = submits or actions.GENERIC_SUBMIT.search(label)
    if forms.SEARCH.search(label):
        score, holds = ButtonScore.SEARCH, button.type != "link" or len(label) < 16
    elif button.type == "link":
        score, holds = ButtonScore.GENERIC, actions.GENERIC_SUBMIT.fullmatch(label)
    elif forms.SEARCH.search(split_identifiers(button.name or "", button.markup.partition(" ")[0])):
        score, holds = ButtonScore.SEARCH, proceeds
    elif actions.FILTERS.search(label):
        score, holds = ButtonScore.FILTER, proceeds or actions.FILTERS.fullmatch(label)
    elif submits:
        return ButtonScore.FILTER if actions.SHOWS.match(label) else ButtonScore.GENERIC
    else:
        score = ButtonScore.GENERIC
        holds = actions.GENERIC_SUBMIT.match(label) or actions.SHOWS.fullmatch(label)
    return score if holds else ButtonScore.NONE


def says_search(button: ButtonToken) -> bool:
    """Return whether the button's label or name says that it searches or filters."""
    return search_button_score(button) >= ButtonScore.FILTER


def _turns_page(form: TokenizedForm, button: ButtonToken, label: str) -> bool:
    """Return whether a button such as "Next" is the pager's, and not the next step of a form."""
    may_page = form.beside_list and (button.type != "submit" or not form.method)
    return may_page and bool(paging.NEXT.search(label.casefold()) or forms.PAGE.search(label))


def submit_button(form: TokenizedForm) -> tuple[ButtonToken | None, str]:
    """Return the likeliest search button, and a phrase that says which it is and why.

    Of equals, the one that ends the longest run of controls wins.
    """
    ranks: dict[ButtonToken, tuple[int, ...]] = {}
    run, last = 0, None
    for token in form.tokens:
        if isinstance(token, ControlToken):
            run, last = run + token.shown, token
        elif isinstance(token, ButtonToken) and (score := search_button_score(token)):
            label, searches = button_label(token), score >= ButtonScore.FILTER
            if _turns_page(form, token, label) or not (form.method or token.shown):
                continue
            # A form that wraps the page holds buttons that have nothing to do with its controls.
            is_near = last is not None and token.box.distance(last.box) < _MAX_DISTANCE
            is_labelled = searches or actions.GENERIC_SUBMIT.search(label)
            if is_labelled or is_near or len(form.buttons) == 1:
                is_generic = actions.GENERIC_SUBMIT.match(label)
                ranks[token] = token.shown, score, token.type != "link", is_generic, run
                run = 0 if searches else run
    if not ranks:
        return None, "Enter: no button is both safe and likely to search"
    best = max(ranks, key=ranks.__getitem__)
    label, kind = button_label(best), search_button_score(best).name.lower()
    return best, f"{label!r}: a {kind} button, the best of {len(ranks)} that may search"


def side_buttons(
    form: TokenizedForm, submit: ButtonToken | None
) -> dict[ControlToken, ButtonToken]:
    """Return the controls that have their own search button, as a site search in a wrapping form.

    The server tells such buttons apart by name.
    """
    found: dict[ControlToken, ButtonToken] = {}
    run: list[ControlToken] = []
    for token in form.tokens:
        if not token.shown:
            continue
        if isinstance(token, ControlToken):
            run.append(token)
        elif isinstance(token, ButtonToken) and (token is submit or says_search(token)):
            if submit and token.name and token.name != submit.name:
                found |= {it: token for it in run if it.box.distance(token.box) < _MAX_DISTANCE}
            run = []
    return found
