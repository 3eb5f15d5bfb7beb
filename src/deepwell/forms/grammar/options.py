"""Radios and checkboxes: each with its text, then in lists, grids and matrices.

( ) exact  ( ) any          Title   [x]  ( )
[x] Books  [ ] Films        Status  [ ]  ( )
"""

from collections.abc import Hashable, Iterator
from itertools import pairwise

from deepwell.forms.grammar.reading import Reading, sees, stage
from deepwell.forms.grammar.texts import (
    LONGEST_ROW,
    column_heading,
    has_colon,
    is_aside,
    is_mark,
    is_minor,
    row_heading,
    tidy,
)
from deepwell.forms.tokens import Text, Widget
from deepwell.language import forms
from deepwell.language.matching import common_start, name_words, words_of
from deepwell.parsing import Group, Instance, Production, Relation
from deepwell.parsing.grammar import Rule

_DEAREST_LABEL = 5
_MANY_CHECKBOXES = 7


def toggle_value(widget: Widget) -> Reading:
    label = widget.label or widget.title
    return Reading("flag", (widget,), (widget.choice(tidy(label), widget.value, widget.checked),))


def _ends_bare(widget: Widget) -> bool:
    """Whether its row of toggles ends without a text, so that the texts must lead."""
    for _ in range(LONGEST_ROW):
        view = widget.sight["right"]
        if not view.texts or not view.widget or not view.widget.toggles:
            wrapped = any(not it.starts_line for it in widget.sight["after"].texts[:1])
            return not (view.texts or wrapped)
        widget = view.widget
    return False


def _label_cost(text: Text, toggle: Reading) -> float:
    widget = toggle.first
    sight, gap = widget.sight, text.box.distance(widget.box)
    if widget.id in text.labels:
        return gap / 200 + 2 * is_mark(text.text) + text.image + 0.5 * has_colon(text)
    beside = sight["right"]
    if text in beside.texts[:2]:
        cost = 1 + min(gap / 80, 2) + 3 * has_colon(text) + (text is not beside.texts[0])
        cost += 1.5 * (is_mark(text.text) and any(it.in_label for it in beside.texts[1:2]))
        if beside.widget and not beside.widget.toggles and text is beside.texts[-1]:
            cost += 1.5 * (text.box.distance(beside.widget.box) < gap)
    elif text in sight["left"].texts[:1]:
        heads_matrix_row = beside.widget and not beside.texts and beside.widget.name == widget.name
        leads = _ends_bare(widget) and bool(beside.texts)
        cost = (0.8 if leads else 2.2) + gap / 300 + 9 * bool(heads_matrix_row)
        cost += 3 * is_aside(text.text) + bool(beside.texts and sight["left"].widget and not leads)
    elif text in sight["after"].texts[:1] and not text.starts_line:
        cost = 2.5 + 3 * has_colon(text)
    elif text in sight["before"].texts[:1] and not widget.starts_line:
        cost = 3.5 + 3 * is_aside(text.text)
    else:
        return _DEAREST_LABEL
    is_elsewhere = not text.span[0] <= widget.id <= text.span[1]
    punctuation = not words_of(text.text)
    return cost + 2 * (bool(text.labels) + is_elsewhere + punctuation) + 3 * text.outside


def _labelled(text: Text, toggle: Reading) -> Reading:
    option = toggle.options[0].model_copy(update={"label": tidy(text.text) or text.text})
    return toggle.but(options=(option,), own_texts=(text,), cost=_label_cost(text, toggle))


def _texts_between(a: Reading, b: Reading) -> list[Text]:
    own = (*a.own_texts[-1:], *b.own_texts[:1])
    return [t for t in b.first.sight["before"].texts if t not in own and not is_minor(t)]


def _runs_on(a: Reading, b: Reading) -> bool:
    """Whether b follows a with nothing between them that could head a new list."""
    near = a.last.box.y_gap(b.first.box) < 60 or a.last.box.top > b.first.box.top
    return a.first.type == b.first.type and near and not _texts_between(a, b)


def _starts_new_list(a: Reading, b: Reading) -> bool:
    """Facets often share one name, and only their headings part them."""
    if b.first.type == "radio" or not b.own_texts or b.first.rank != a.first.rank + 1:
        return False
    return any(text.heading or text.bold for text in _texts_between(a, b))


def _is_switch(option: Reading) -> bool:
    """Whether a lone checkbox reads as a yes-or-no sentence rather than as a value."""
    label = option.options[0].label
    is_sentence = forms.SWITCH.match(label) or forms.ONLY.search(label)
    return len(option.widgets) == 1 and (is_sentence or forms.MATCHING.search(label))


def _stem(name: str) -> list[str]:
    return [word for word in name_words(name) if not word.isdigit()]


def _common_start(readings: list[Reading]) -> str:
    return common_start([(it.first.name or "").rpartition("$")[2] for it in readings])


def _are_kin(a: Reading, b: Reading) -> bool:
    """Neighbours whose names differ only in an index or an ending, or an "all" and its list."""
    if not _runs_on(a, b):
        return False
    first, second = a.first.name or "", b.first.name or ""
    if first == second:
        return True
    if a.first.type == "radio":
        return False
    if _stem(first) == _stem(second):
        return True
    if _is_switch(a) or _is_switch(b):
        return False
    stem = _common_start([a, b])
    label = a.options[0].label
    return "[" in stem or (forms.ANY.search(label) and len(words_of(label)) <= 3)


def _list(members: list[Reading]) -> Reading:
    widgets = tuple(widget for member in members for widget in member.widgets)
    options = [option for member in members for option in member.options]
    own_texts = tuple(text for member in members for text in member.own_texts)
    if len(widgets) == 1:
        return members[0]
    # In a matrix, an option has no text of its own: its row or its column names it.
    heading = column_heading if widgets[0].box.same_row(widgets[1].box) else row_heading
    borrowed = {i: heading(w) for i, w in enumerate(widgets) if not options[i].label}
    for i, label in borrowed.items():
        options[i] = options[i].model_copy(update={"label": label or options[i].value})
    in_matrix = heading is row_heading and 2 * sum(map(bool, borrowed.values())) > len(widgets)
    return Reading("enum", widgets, tuple(options), own_texts=own_texts, in_matrix=in_matrix)


def _are_alternatives(lists: list[Reading]) -> bool:
    """All are on at first, or they are known opposites, or share a root: Freehold, Leasehold."""
    labels = ["".join(words_of(it.options[0].label)) for it in lists]
    rhymes = any(a[-4:] == b[-4:] and len(a) > 3 for a, b in pairwise(labels))
    known = sum(forms.STATES.search(*it.labels, it.first.name_text) for it in lists)
    opposites = known > 0.7 * len(lists)
    # A text before its checkbox is the caption of a question of its own.
    leading = all(text.order < it.first.order for it in lists for text in it.own_texts)
    all_on = all(it.first.checked for it in lists) and not (leading and len(lists) == 2)
    places = all(forms.WITHIN.match(it.options[0].label) for it in lists)
    return all_on or opposites or places or (rhymes and len(lists) == 2)


def _cluster(lists: list[Reading]) -> Reading:
    stem = _common_start(lists)
    evident = len(lists) >= _MANY_CHECKBOXES or (len(lists) > 2 and len(stem) > 2)
    evident = evident or _are_alternatives(lists)
    return _list(lists).but(loose=not evident and lists[0].first.type == "checkbox")


def _are_singles(a: Reading, b: Reading) -> bool:
    """Whether both are lone toggles. A colon marks a field of its own, as does a last switch."""
    captioned = any(has_colon(text) for text in (*a.own_texts[-1:], *b.own_texts[:1]))
    following = b.last.sight["after"].widget
    ends_run = b.first.starts_line and not (following and following.type == "checkbox")
    is_afterthought = ends_run and _is_switch(b) and not _is_switch(a)
    return len(a.widgets) == len(b.widgets) == 1 and not captioned and not is_afterthought


def _are_values(lists: list[Reading]) -> bool:
    switches = sum(map(_is_switch, lists))
    labels = [label for it in lists for label in it.labels]
    return len(lists) > 1 and 4 * switches < len(lists) and not any(len(s) > 80 for s in labels)


def _label_keys(toggle: Instance) -> Iterator[Hashable]:
    yield toggle.value.first.id
    yield from sees("left", "right", "before", "after").second(toggle)


may_label = Relation(lambda text: [text.value, *text.value.labels], _label_keys)
follows = Relation(lambda a: [a.value.last.rank + 1], lambda b: [b.value.first.rank])
same_name = Relation(
    lambda a: [a.value.first],
    lambda b: [b.value.first.namesake],
    lambda a, b: not _starts_new_list(a.value, b.value),
)
kin = Relation(follows.first, follows.second, lambda a, b: _are_kin(a.value, b.value))
runs_on = Relation(
    follows.first,
    follows.second,
    lambda a, b: _are_singles(a.value, b.value) and _runs_on(a.value, b.value),
)

RULES: list[Rule] = [
    Production("Toggle", "toggle", build=toggle_value),
    *stage(
        "Option",
        "Toggle",
        "a toggle takes its best-placed text",
        Production(
            "Option",
            "text Toggle",
            may_label("text", "Toggle"),
            where=lambda text, toggle: _label_cost(text, toggle) < _DEAREST_LABEL,
            build=_labelled,
            name="labelled",
        ),
    ),
    Group("List", "Option", same_name, kin, build=_list),
    Group("Cluster", "List", runs_on, where=_are_values, build=_cluster, name="run of checkboxes"),
]
