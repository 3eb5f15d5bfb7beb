"""The pipeline from the tokenizer's output to forms. It needs no browser."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from deepwell.forms.buttons import side_buttons, submit_button
from deepwell.forms.conditions import conditions_of, controls_of
from deepwell.forms.grammar import FORM_GRAMMAR
from deepwell.forms.merger import Merged, merge
from deepwell.forms.model import Form
from deepwell.forms.neighbours import find_neighbours
from deepwell.forms.non_conditions import is_condition
from deepwell.forms.purpose import classify, split_login
from deepwell.forms.token_attributes import set_token_attributes
from deepwell.forms.tokens import FormToken, TokenizedForm, load_forms
from deepwell.forms.values import PartialCondition
from deepwell.parsing import Box, Grammar, Parse, Token, parse
from deepwell.scoring import Model

log = logging.getLogger(__name__)

_MAIN_FORM = Model("main_form")


@dataclass(frozen=True)
class Analysis:
    """A form, with what the stored model leaves out: its parse and its place on the page."""

    form: Form
    parse: Parse
    merged: Merged
    tokenized: TokenizedForm
    values: dict[str, PartialCondition]
    """What each condition was built from, by key."""
    parts: Sequence["Analysis"] = ()
    """The other forms that were joined into this one."""

    @property
    def boxes(self) -> dict[str, Box]:
        """Each condition's box in page coordinates, by key. A hidden condition has none."""
        return {key: box for key, value in self.values.items() if (box := _page_box(value))}

    @property
    def modifier_boxes(self) -> dict[str, list[Box]]:
        """The boxes of each condition's scopes and operators, which may stand apart from it."""
        return {
            key: list(filter(None, map(_page_box, value.scopes + value.operators)))
            for key, value in self.values.items()
        }


def _page_box(value: PartialCondition) -> Box | None:
    labels = () if value.in_matrix else value.option_texts
    tokens = *value.controls, *labels, value.caption_token
    boxes = [token.page_box for token in tokens if token and token.page_box]
    return Box.around(boxes) if boxes else None


def analyse(
    tokenizer_json: str, like: Sequence[Form] = (), grammar: Grammar = FORM_GRAMMAR
) -> list[Analysis]:
    """Return a page's forms: search forms first, and the main one first of all."""
    parts = [part for form in load_forms(tokenizer_json) for part in split_login(form)]
    return sorted((_analyse(part, like, grammar) for part in parts), key=_prominence, reverse=True)


def _analyse(tokenized: TokenizedForm, like: Sequence[Form], grammar: Grammar) -> Analysis:
    find_neighbours(tokenized)
    set_token_attributes(tokenized)
    parsed = parse(grammar, _terminals(tokenized))
    merged = merge(tokenized, parsed, like)
    values = merged.values
    button, button_reason = submit_button(tokenized)
    purpose, reason = classify(tokenized, values, button)
    is_search, name = purpose == "search", " ".join(map(str, tokenized.controls[:3]))
    log.info("The form with controls %s has the purpose '%s': %s.", name, purpose, reason)
    submit = button if is_search else None
    if is_search:
        values = [value for value in values if is_condition(tokenized, value)]
        log.info("The form with controls %s is submitted by %s.", name, button_reason)
    form = Form(
        purpose=purpose,
        conditions=conditions_of(values, side_buttons(tokenized, submit), is_search=is_search),
        conflicts=tuple(merged.conflicts),
        missing=tuple(merged.missing),
        controls=controls_of(tokenized, values, submit),
        submit=submit.node if submit else None,
        budget_spent=parsed.budget_spent,
    )
    by_key = {it.key: value for it, value in zip(form.conditions, values, strict=True)}
    return Analysis(form, parsed, merged, tokenized, by_key)


def _terminals(form: TokenizedForm) -> list[Token]:
    """Return the controls, and the texts that are neighbours of one or tied to one by markup."""
    texts = [text for it in form.controls for side in it.all_neighbours for text in side.texts]
    texts += [text for text in form.texts if text.shown and text.is_tied_by_markup]
    texts += [text for it in form.controls for text in it.openers]
    symbols: dict[FormToken, str] = dict.fromkeys(texts, "text")
    for it in form.controls:
        symbols[it] = "checkable" if it.is_checkable else "select" if it.is_select else "textbox"
    return [Token(symbols[it], it.box, it) for it in sorted(symbols, key=lambda it: it.order)]


def _prominence(analysis: Analysis) -> tuple[bool, bool, float, float]:
    """Return a sort key that is highest for the page's main search form."""
    form = analysis.form
    shown = [value.first for value in analysis.values.values() if value.first.shown]
    features = {
        "conditions": sum(it.role in ("filter", "keyword") for it in form.conditions[: len(shown)]),
        "keyword_box": any(it.role == "keyword" for it in form.conditions),
        "search_button": form.submit is not None,
        "in_page_chrome": analysis.tokenized.in_page_chrome,
        "no_form_element": not analysis.tokenized.method,
    }
    width = max((control.box.width for control in shown), default=0)
    return form.purpose == "search", bool(shown), -_MAIN_FORM.cost(features), width
