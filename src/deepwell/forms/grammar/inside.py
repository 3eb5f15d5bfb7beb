"""The names that a control offers itself: a placeholder, a prompt option, a hidden label.

Their costs are on the scale of `captions`, whose texts they compete with.
"""

from deepwell.forms.grammar.reading import Reading
from deepwell.forms.grammar.texts import has_colon, has_digits, is_aside, is_mark, tidy
from deepwell.forms.tokens import Widget
from deepwell.language import forms
from deepwell.language.matching import name_words, words_of

NO_CAPTION = 5.0
_OWN_LABEL = 4.6


def names_itself(value: Reading) -> bool:
    return value.kind == "flag" and bool(value.labels)


def prompt_of(widget: Widget) -> tuple[str, float]:
    """A select's first option, when it names the select rather than being a value."""
    label, value, _ = widget.options[0] if widget.options else ("", "", False)
    text = tidy(label)
    if is_mark(text) or forms.ANY.fullmatch(text) or forms.PROMPT.fullmatch(text):
        return "", NO_CAPTION
    if forms.ANY.match(text):
        return text, 4.2
    invites = forms.PROMPT.search(text) or text != label or label.endswith(("...", "…"))
    invites = invites or forms.FILTER.search(text)
    says_sort = forms.SORT.match(text) and len(words_of(text)) < 3
    if invites or says_sort or words_of(text) == tuple(name_words(widget.name or "")):
        return text, 3.2
    # "Make (any)", or "Min price" over a list of prices.
    rest = [other for other, _, _ in widget.options[1:6]]
    if forms.ATTRIBUTES.fullmatch(text) and not _lists_attributes(rest):
        return text, 3.6
    heads_numbers = bool(rest) and all(map(has_digits, rest)) and not has_digits(text)
    names_them = forms.QUANTITY.search(text) or text.endswith(")")
    if (heads_numbers and names_them) or forms.ANY.match(text.partition("(")[2]):
        return text, 4.0
    is_blank = value in ("", "0", "-1") and not _is_a_value(text, widget)
    return (text, 4.0) if is_blank else ("", NO_CAPTION)


def _lists_attributes(labels: list[str]) -> bool:
    """In a scope or a sort order, "Price" is one attribute among others."""
    known = (forms.ATTRIBUTES, forms.FIELDS, forms.QUANTITY, forms.RANKING)
    return any(it.match(label) for it in known for label in labels)


def _is_a_value(first: str, widget: Widget) -> bool:
    """In a list of months, "0" is January. A prompt is unlike the options after it."""
    others = widget.options[1:8]
    if len(others) == 1 or any(value == widget.options[0][1] for _, value, _ in others[:1]):
        return True
    if others and all(len(label) == len(first) for label, _, _ in others):
        return True
    known = (forms.RANKING, forms.COMPARING, forms.MATCHING, forms.STATES)
    return forms.MONTH_NAMES.fullmatch(first) or any(it.search(first) for it in known)


def _text_of_toggle_before(widget: Widget) -> str:
    """( ) Case number [      ]: the toggle's text names the box as well."""
    view = widget.sight["left"]
    if len(view.texts) != 1 or view.texts[0].image or not (view.widget and view.widget.toggles):
        return ""
    is_close = view.texts[0].box.x_gap(widget.box) < 120
    if not (is_close or has_colon(view.texts[0]) or _alternates(view.widget)):
        return ""
    text = view.texts[0].text
    if forms.LEADING_IN.search(*words_of(text)[-1:]):
        return text
    if view.widget.type == "checkbox" and not has_colon(view.texts[0]):
        return ""
    return text if not widget.lists or forms.LOW.search(text) or _alternates(view.widget) else ""


def _alternates(radio: Widget) -> bool:
    """Whether each radio of its group opens a line, and has a control of its own after it."""
    own = radio.sight["after"].widget
    following = own and own.sight["after"].widget
    after_gap = radio.namesake and radio.rank - radio.namesake.rank > 1
    return radio.starts_line and bool(after_gap or (following and following.namesake is radio))


def _invites_typing(widget: Widget) -> bool:
    """Whether a box's first value is a prompt that a script clears, rather than a query."""
    typed = widget.value
    if widget.lists or widget.type not in ("text", "search"):
        return False
    if widget.clears or typed in (widget.label, widget.title):
        return True
    echoes = any(len(word) > 2 and word in words_of(typed) for word in widget.name_text.split())
    asks = forms.PROMPT.match(typed) or forms.SEARCH.match(typed) or forms.KEYWORD.search(typed)
    telling = [word for word in words_of(typed) if not forms.FILLER.has(word)]
    known = (forms.FIELDS, forms.PLACE, forms.IDENTIFIER)
    names = typed[:1].isupper() and all(any(it.has(word) for it in known) for word in telling)
    return echoes or asks or names or typed.endswith(("...", "…", ":", "?"))


def inner_caption(value: Reading) -> tuple[str, float]:
    """The best name that the control itself offers, and its cost."""
    widget = value.first
    if names_itself(value):
        return value.labels[0], _OWN_LABEL
    if widget.toggles:
        return "", NO_CAPTION
    offers = [
        prompt_of(widget) if widget.options else (widget.placeholder, 3.2),
        (widget.label, 3.6 if widget.shown else 2),
        (widget.value if _invites_typing(widget) else "", 3.8),
        (_text_of_toggle_before(widget), 4.4),
        (widget.title if not widget.shown else "", 5),
    ]
    usable = [(tidy(text), cost) for text, cost in offers if text and not is_aside(text)]
    return min(usable, key=lambda offer: offer[1], default=("", NO_CAPTION))
