"""Matches a changed form's conditions to the keys that a site file has."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import product

from deepwell.forms.model import Condition, Form
from deepwell.language.matching import match_key
from deepwell.sites.terms.choices import means_any

_ALIKE = 0.5
_CLOSE_SPELLING = 0.75
# Beside a weight of 1 for the caption and for the HTML names.
_SAME_OPTIONS, _BOTH_KEYWORD, _OTHER_KIND = 0.8, 0.6, -0.4


def _share(a: set[str], b: set[str]) -> float:
    return len(a & b) / len(a | b) if a and b else 0


def _labels(condition: Condition) -> set[str]:
    choices = (*condition.domain.options, *condition.scopes)
    return {match_key(choice.label) for choice in choices if not means_any(choice)}


def _similar(a: str, b: str) -> float:
    a, b = match_key(a), match_key(b)
    close = SequenceMatcher(None, a, b).ratio()
    shared_words = _share(set(a.split()), set(b.split()))
    return max(shared_words, close if a and close > _CLOSE_SPELLING else 0)


def similarity(old: Condition, new: Condition) -> float:
    """Return a score from captions, HTML names and options. Any one of them is enough."""
    takes_options = {condition.domain.kind in ("enum", "flag") for condition in (old, new)}
    captions = product((old.key, old.own_caption), (new.key, new.attribute or ""))
    caption = max(_similar(a, b) for a, b in captions)
    names = _share(set(old.domain.controls), set(new.domain.controls))
    both_keyword = old.role == new.role == "keyword"
    score = caption + names + _SAME_OPTIONS * _share(_labels(old), _labels(new))
    return score + _BOTH_KEYWORD * both_keyword + _OTHER_KIND * (len(takes_options) > 1)


def match_form(old: Form, forms: Sequence[Form]) -> tuple[Form, list[str]]:
    """Return the most similar form under the old keys, and the old keys that it lacks."""
    matchings = [(form, _pair(old, form)) for form in forms]
    form, keys = max(matchings, key=lambda matching: len(matching[1]))
    reserved = {condition.key for condition in old.conditions}
    conditions = []
    for condition in form.conditions:
        was = keys.get(condition.key)
        # An old key on an unrelated condition would let old queries ask the wrong thing.
        free = f"{condition.key}_new" if condition.key in reserved else condition.key
        key = was.key if was else free
        role = "keyword" if was and was.role == "keyword" else condition.role
        conditions.append(condition.model_copy(update={"key": key, "role": role}))
    kept = {was.key for was in keys.values()}
    lost = [condition.key for condition in old.conditions if condition.key not in kept]
    return form.model_copy(update={"conditions": tuple(conditions)}), lost


def _pair(old: Form, new: Form) -> dict[str, Condition]:
    scored = [(similarity(was, now), was, now) for was in old.conditions for now in new.conditions]
    pairs: dict[str, Condition] = {}
    taken: set[str] = set()
    for score, was, now in sorted(scored, key=lambda entry: -entry[0]):
        if score >= _ALIKE and was.key not in taken and now.key not in pairs:
            pairs[now.key] = was
            taken.add(was.key)
    return pairs
