"""Which of several subjects a modifier belongs to. The cheapest wins."""

import re

from deepwell.forms.grammar.reading import Reading
from deepwell.forms.grammar.senses import is_general
from deepwell.forms.grammar.texts import is_minor
from deepwell.language import forms
from deepwell.language.matching import words_of

DEAREST = 4.0


def controls_between(subject: Reading, modifier: Reading) -> int:
    """How many other controls stand between the two in reading order."""
    turns = [widget.turn for widget in subject.all_widgets]
    return max(modifier.first.turn - max(turns), min(turns) - modifier.last.turn, 1) - 1


def _hangs_on_a_box(modifier: Reading) -> bool:
    """Whether it comes right after some box, and says how to match rather than where."""
    before = modifier.first.sight["before"]
    follows_box = before.widget and before.widget.type == "text" and not before.texts
    return bool(follows_box) and not forms.SCOPE_FLAG.search(*modifier.labels)


def _numbered_alike(subject: Reading, modifier: Reading) -> bool:
    """Rows that repeat are numbered: `term2` goes with `op2`."""
    ours, theirs = (re.findall(r"\d+", it.first.name_text) for it in (subject, modifier))
    return bool(ours) and ours == theirs


def attachment_cost(subject: Reading, modifier: Reading) -> float:
    follows = modifier.first.rank > subject.first.rank
    in_row = subject.box.same_row(modifier.first.box)
    # In a table, the next control in reading order may be in another column.
    over = modifier.first.sight["above"]
    is_under = follows and over.widget is subject.last and all(map(is_minor, over.texts))
    apart = 0 if is_under else controls_between(subject, modifier)
    shared = set(words_of(subject.caption)) & set(words_of(modifier.caption))
    stem = subject.first.name_text.partition(" ")[0] + " "
    # What stands apart, under a caption of its own, governs the form's general box.
    is_loose = apart > 0 and modifier.first.toggles and not _hangs_on_a_box(modifier)
    stands_apart = modifier.caption_text is not None or is_loose
    governs = is_general(subject) and stands_apart
    lends_caption = modifier.caption_text and not (follows or apart or subject.caption)
    is_namesake = len(subject.first.name_text) > 2 and modifier.first.name_text.startswith(stem)
    is_specific = subject.firmly_named and not is_general(subject)
    is_numbered = not in_row and _numbered_alike(subject, modifier)
    is_tied = in_row or shared or is_namesake or is_numbered or _asks_where(subject)
    if is_specific and not is_tied and (apart or (modifier.caption_text and not follows)):
        return DEAREST
    low, high = modifier.first.company
    return (
        (1 if follows else 1.5 if subject.caption_text else 0.8)
        + 0.8 * (not in_row)
        + apart * (0.2 if governs else 0.5)
        + max(subject.box.y_gap(modifier.box), 0) / (1000 if governs else 200)
        - 0.9 * governs
        - 1.0 * bool(lends_caption)
        - 1.5 * bool(shared)
        - 1.5 * is_namesake
        - 0.6 * (low <= subject.first.id <= high)
        - 0.5 * is_numbered
        - 0.3 * is_under
    )


def are_two_questions(subject: Reading, modifier: Reading) -> bool:
    """Each has a line and a caption of its own, and the box's says what it searches."""
    captioned = subject.caption_text and modifier.caption_text and modifier.firmly_named
    if not captioned or subject.box.same_row(modifier.box) or is_general(subject):
        return False
    return not (_asks_where(subject) or _asks_where(modifier))


def _asks_where(it: Reading) -> bool:
    return forms.SEARCH.search(it.caption) or forms.SCOPE_CAPTION.search(it.caption)
