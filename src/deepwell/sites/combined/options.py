"""Matches the options of one shared condition."""

from deepwell.language.matching import match_key, similarity
from deepwell.language.registers import PLACES, is_known_option, option_meaning
from deepwell.sites.combined.attributes import Attribute
from deepwell.sites.combined.model import DOUBT, BySite

_LEAST_SIMILARITY = 0.8


def names_places(attributes: list[Attribute]) -> bool:
    """Return whether the options are places, of which each site may well have its own."""
    labels = [label for one in attributes for label in one.options]
    is_region = any("state" in one.words for one in attributes)
    is_region &= not any(is_known_option(it) and len(option_meaning(it)) > 2 for it in labels)
    return is_region or any(one.words & PLACES for one in attributes)


def shared_options(attributes: list[Attribute]) -> dict[str, BySite]:
    """Return for each option the sites that spell it differently, or that may."""
    lists = [one for one in attributes if one.options]
    labels: dict[str, dict[str, str]] = {}
    """For each shared option, each site's label."""
    known: dict[str, str] = {}
    for one in lists:
        # A site that has both "Revoked" and "Cancelled" tells them apart.
        meanings = [option_meaning(label) for label in one.options]
        for spell in (match_key, option_meaning, None):
            for label, value in one.options.items():
                if label in (found.get(one.site) for found in labels.values()):
                    continue
                keys = [spell(label)] if spell else [f"={match_key(value)}", option_meaning(value)]
                is_clear = spell is match_key or meanings.count(option_meaning(label)) == 1
                is_clear &= bool(spell) or (value.isalpha() and len(value) > 1)
                name = next(filter(None, map(known.get, keys)), None) if is_clear else None
                if name and one.site not in labels[name]:
                    labels[name][one.site] = label
                elif not spell:
                    labels.setdefault(label, {})[one.site] = label
        for name, found in labels.items():
            if (own := found.get(one.site)) is not None:
                known.setdefault(match_key(own), name)
                if meanings.count(option_meaning(own)) == 1:
                    known.setdefault(option_meaning(own), name)
                    known.setdefault(f"={match_key(one.options[own])}", name)
    are_places = names_places(attributes)
    return {name: _spellings(name, labels, lists, are_places) for name in labels}


def _spellings(
    name: str, labels: dict[str, dict[str, str]], lists: list[Attribute], are_places: bool
) -> BySite:
    own = labels[name]
    found: BySite = {site: label for site, label in own.items() if label != name}
    for site in (one.site for one in lists if one.site not in own):
        # An option that another of this one's sites has too is another option.
        others = [it[site] for it in labels.values() if site in it and own.keys().isdisjoint(it)]
        nearest = max(others, key=lambda it: similarity(it, name), default=None)
        if nearest and similarity(nearest, name) >= _LEAST_SIMILARITY:
            found[site] = DOUBT + nearest
        elif others and (not are_places or _is_code(name) != all(map(_is_code, others))):
            found[site] = DOUBT + others[0] if len(others) == 1 else DOUBT
    return found


def _is_code(label: str) -> bool:
    return len(label) < 4 and not label.istitle()
