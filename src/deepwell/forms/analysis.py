"""From the tokenizer's report to forms: parse, merge, name and order. Needs no browser."""

from collections.abc import Sequence
from dataclasses import dataclass

from deepwell.forms.buttons import side_buttons, submit_button
from deepwell.forms.conditions import button_control, conditions_of, widget_control
from deepwell.forms.grammar import FORM_GRAMMAR
from deepwell.forms.grammar.reading import Reading
from deepwell.forms.layout import arrange
from deepwell.forms.merger import merge
from deepwell.forms.model import Form
from deepwell.forms.purpose import purpose_of, split_login
from deepwell.forms.surroundings import mark_surroundings
from deepwell.forms.tokens import Piece, Source, sources_from
from deepwell.parsing import Box, Grammar, Parse, Token, parse


@dataclass(frozen=True)
class Analysis:
    """A form, with what the stored model leaves out: its parse and its place on the page."""

    form: Form
    parse: Parse
    source: Source
    readings: list[Reading]

    @property
    def boxes(self) -> dict[str, Box]:
        """Each condition's box in page coordinates, by key. A hidden condition has none."""
        pairs = zip(self.form.conditions, self.readings, strict=True)
        return {it.key: box for it, reading in pairs if (box := _page_box(reading))}

    @property
    def modifier_boxes(self) -> dict[str, list[Box]]:
        """The boxes of each condition's scopes and operators, which may stand apart from it."""
        return {
            it.key: list(filter(None, map(_page_box, reading.scopes + reading.operators)))
            for it, reading in zip(self.form.conditions, self.readings, strict=True)
        }


def _page_box(reading: Reading) -> Box | None:
    texts = () if reading.in_matrix else reading.own_texts
    pieces = (*reading.widgets, *texts, reading.caption_text)
    shown = [piece.page_box for piece in pieces if piece and piece.page_box]
    return Box.around(shown) if shown else None


def analyse(
    report: str, like: Sequence[Form] = (), grammar: Grammar = FORM_GRAMMAR
) -> list[Analysis]:
    """A page's forms: search forms first, and the main one first of all."""
    sources = [part for source in sources_from(report) for part in split_login(source)]
    found = [_analyse(source, like, grammar) for source in sources]
    return sorted(found, key=_prominence, reverse=True)


def _tokens(source: Source) -> list[Token]:
    """The controls, and the texts that any of them has in sight or that the markup ties to one."""
    seen = {text for w in source.widgets for sight in w.sight.values() for text in sight.texts}
    seen |= {t for t in source.texts if t.shown and t.is_tied}
    symbols: dict[Piece, str] = dict.fromkeys(seen, "text")
    for widget in source.widgets:
        symbols[widget] = "toggle" if widget.toggles else "select" if widget.lists else "box"
    return [Token(symbols[piece], piece.box, piece) for piece in source.pieces if piece in symbols]


def _analyse(source: Source, like: Sequence[Form], grammar: Grammar) -> Analysis:
    arrange(source)
    mark_surroundings(source)
    parsed = parse(grammar, _tokens(source))
    merged = merge(source, parsed, like)
    button = submit_button(source)
    purpose = purpose_of(source, merged.readings, button)
    searches = purpose == "search"
    submit = button if searches else None
    hints = {widget: it.hint for it in merged.readings for widget in it.widgets}
    controls = [widget_control(widget, hints.get(widget, "")) for widget in source.widgets]
    controls += [button_control(b) for b in source.buttons if b.type != "link" or b is submit]
    form = Form(
        purpose=purpose,
        conditions=conditions_of(merged.readings, side_buttons(source, submit), searches=searches),
        conflicts=tuple(merged.conflicts),
        missing=tuple(merged.missing),
        controls=tuple(sorted(controls, key=lambda control: control.id)),
        submit=submit.id if submit else None,
        budget_spent=parsed.budget_spent,
    )
    return Analysis(form, parsed, source, merged.readings)


def _prominence(it: Analysis) -> tuple[bool, bool, float, float]:
    shown = [reading for reading in it.readings if reading.first.shown]
    filters = sum(c.role in ("filter", "keyword") for c in it.form.conditions[: len(shown)])
    weight = (
        filters
        + 1.5 * any(condition.role == "keyword" for condition in it.form.conditions)
        + 0.5 * (it.form.submit is not None)
        - 1.2 * it.source.in_margin
        - 1.0 * (not it.source.method)
    )
    width = max((reading.first.box.width for reading in shown), default=0)
    return it.form.purpose == "search", bool(shown), weight, width
