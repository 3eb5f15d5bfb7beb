"""Which of several subjects a modifier belongs to. The cheapest wins."""

from deepwell.forms.grammar import words
from deepwell.forms.grammar.reading import Reading
from deepwell.forms.grammar.senses import is_general
from deepwell.forms.matching import words_of

DEAREST = 4.0


def controls_between(subject: Reading, modifier: Reading) -> int:
    """How many other controls stand between the two in reading order."""
    turns = [widget.turn for widget in subject.all_widgets]
    return max(modifier.first.turn - max(turns), min(turns) - modifier.last.turn, 1) - 1


def _hangs_on_a_box(modifier: Reading) -> bool:
    """Whether it comes right after some box, and says how to match rather than where."""
    before = modifier.first.sight["before"]
    follows_box = before.widget and before.widget.type == "text" and not before.texts
    return bool(follows_box) and not words.SCOPE_FLAG.occur_in(*modifier.labels)


def attachment_cost(subject: Reading, modifier: Reading) -> float:
    follows = modifier.first.rank > subject.first.rank
    in_row = subject.box.same_row(modifier.first.box)
    apart = controls_between(subject, modifier)
    shared = set(words_of(subject.caption)) & set(words_of(modifier.caption))
    stem = subject.first.name_text.partition(" ")[0] + " "
    # What stands apart, under a caption of its own, governs the form's general box.
    is_loose = apart > 0 and modifier.first.toggles and not _hangs_on_a_box(modifier)
    stands_apart = modifier.caption_text is not None or is_loose
    governs = is_general(subject) and stands_apart
    lends_caption = modifier.caption_text and not (follows or apart or subject.caption)
    is_namesake = len(subject.first.name_text) > 2 and modifier.first.name_text.startswith(stem)
    is_specific = subject.firmly_named and not is_general(subject)
    if is_specific and apart and not (in_row or shared or is_namesake or _asks_where(subject)):
        return DEAREST
    return (
        (1 if follows else 1.5 if subject.caption_text else 0.8)
        + 0.8 * (not in_row)
        + apart * (0.2 if governs else 0.5)
        + max(subject.box.y_gap(modifier.box), 0) / (1000 if governs else 200)
        - 0.9 * governs
        - 1.0 * bool(lends_caption)
        - 1.5 * bool(shared)
        - 1.5 * is_namesake
    )


def are_two_questions(subject: Reading, modifier: Reading) -> bool:
    """Each has a line and a caption of its own, and the box's says what it searches."""
    captioned = subject.caption_text and modifier.caption_text and modifier.firmly_named
    if not captioned or subject.box.same_row(modifier.box) or is_general(subject):
        return False
    return not (_asks_where(subject) or _asks_where(modifier))


def _asks_where(it: Reading) -> bool:
    return words.SEARCH.occur_in(it.caption) or words.SCOPE_CAPTION.occur_in(it.caption)
