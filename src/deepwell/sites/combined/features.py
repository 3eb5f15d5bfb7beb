"""Features of two attributes as the same thing. Their weights are in `weights/matches.json`."""

from deepwell.language.registers import GENERIC, SENSES, is_known
from deepwell.scoring import Features, Model
from deepwell.sites.combined.attributes import Attribute

MATCHES = Model("matches")
_FEWEST_SHARED_VALUES = 2
_WORDY, _NUMERIC = {"text", "choice", "code"}, {"number", "price", "code", "choice"}


def pair_features(a: Attribute, b: Attribute) -> Features:
    """Return the signs that two conditions, two columns, or one of each are about one thing."""
    shared_values = len(a.digests & b.digests) if not (a.options and b.options) else 0
    shared_values += len(a.meanings & b.meanings)
    fewest = min(len(one.options or one.digests) for one in (a, b))
    are_alike = shared_values >= _FEWEST_SHARED_VALUES and 2 * shared_values >= fewest
    are_numerals = all(label.isdigit() for one in (a, b) for label in one.options)
    are_answers = (a.meanings | b.meanings) <= {"yes", "no"}
    is_telling = not (a.options and b.options and (are_numerals or are_answers))
    is_sole = a.is_sole and b.is_sole and a.look == b.look
    is_keywords = ("keyword" in a.words) != ("keyword" in b.words)
    return _word_features(a.words, b.words) | {
        "same_markup": bool(a.markup_words) and a.markup_words in (b.markup_words, b.words),
        "same_values": are_alike and is_telling,
        "some_values": shared_values > 0 and is_telling,
        "other_options": bool(a.options and b.options) and not shared_values,
        "same_look": a.look == b.look != "unknown",
        "other_look": not _may_be_one_look(a, b),
        "choice_against_text": {a.look, b.look} in ({"choice", "code"}, {"choice", "number"}),
        "sole_of_its_look": is_sole,
        "sole_code_or_link": is_sole and a.look in ("code", "link", "price"),
        "sole_box": is_sole
        and a.look == "text"
        and a.is_condition
        and b.is_condition
        and not is_keywords,
        "keywords_against_field": is_keywords,
    }


def _word_features(ours: frozenset[str], theirs: frozenset[str]) -> Features:
    ours, theirs = _sensed(ours, theirs), _sensed(theirs, ours)
    shared, own, others = ours & theirs, ours - theirs, theirs - ours
    # "Date issued" is "Issued", but "Owner name" is not "Company name".
    known = [{it for it in words - {"licence"} if is_known(it)} for words in (own, others)]
    differ = all(words - GENERIC for words in known) or all(words & GENERIC for words in known)
    differ &= shared.isdisjoint({"category", "status", "result"})
    is_part = bool(shared) and not (own and others)
    adds_subject = bool((own | others) - GENERIC - {"licence"})
    is_narrower = bool(own or others) and (adds_subject or shared == {"licence"})
    return {
        "same_words": is_part and not is_narrower,
        "part_of_words": is_part and is_narrower,
        "date_of_something": is_part and adds_subject and shared <= {"date", "year"},
        "some_words": bool(shared - GENERIC) and not is_part,
        "other_concepts": differ,
    }


def _sensed(words: frozenset[str], others: frozenset[str]) -> frozenset[str]:
    """Return the words, with an ambiguous one in the sense that the other side has."""
    return frozenset(min(SENSES.get(it, set()) & others, default=it) for it in words)


def _may_be_one_look(a: Attribute, b: Attribute) -> bool:
    looks = {a.look, b.look}
    if "range" in (a.kind, b.kind):
        return looks <= {"date", "number", "price", "code", "unknown"}
    is_number_box = "text" in looks and looks <= _NUMERIC | {"text"}
    return len(looks - {"unknown"}) < 2 or looks <= _WORDY or looks <= _NUMERIC or is_number_box
