"""What registers and catalogues call the same thing, in captions, headings and options."""

from functools import cache

from deepwell.language import forms
from deepwell.language.matching import match_key, name_words, words_of

# A line and those indented under it are one concept. Its first word is its name.
_CONCEPTS = """
keyword keywords search query term terms words text find suche suchbegriff stichwort recherche
name title called nom titre nombre nome naam titel bezeichnung denomination designation style
company business firm trader trading organisation organization enterprise entity corporation
    establishment undertaking venture concern firma unternehmen entreprise societe empresa bedrijf
holder licensee licencee registrant permittee operator owner proprietor inhaber titulaire titular
applicant claimant petitioner appellant antragsteller demandeur solicitante
person officer director agent contact representative manager inspector
author creator writer autor auteur verfasser
number no nr num id identifier ref reference code nummer numero aktenzeichen
licence license permit registration registry register certificate authorisation authorization reg
    lic lizenz licencia
city town locality municipality village settlement place location borough commune community stadt
    ort gemeinde ville localite ciudad localidad municipio cidade citta comune plaats
region province territory bundesland provincia
county district ward area kreis
country nation land pays pais
address street premises adresse anschrift direccion
postcode zip postal plz
status standing situation condition stage zustand statut estado stand
category type kind class classification sector trade activity industry kategorie art typ categorie
    tipo categoria branche
issued issue granted registered filed incorporated incorporation founded established opened created
    formed start started commenced entered listed licensed approved received submitted lodged
    published effective erteilt gegrundet
expiry expires expire expiration expired renewal lapses ends end ablauf
decided decision determined
updated modified changed revised
date day datum fecha data
year jahr annee ano
fee price cost charge amount preis prix precio gebuhr
description summary details proposal abstract beschreibung
phone telephone tel telefon
link url website web
"""
# These say what sort of value it is, and not what it belongs to.
GENERIC = frozenset({"name", "number", "date", "year"})
PLACES = frozenset({"city", "region", "county", "country", "postcode"})
_OPTIONS = """
active, current, live, valid, in force, in good standing, good standing, trading, operating, aktiv
expired, lapsed, out of date, abgelaufen
inactive, not active, dormant
dissolved, struck off, wound up, ceased, defunct, ceased trading, geloscht
suspended, on hold
revoked, cancelled, canceled, rescinded, terminated, widerrufen
pending, awaiting decision, under review, under consideration, in review, undecided
approved, granted, permitted, allowed, accepted
refused, rejected, denied, declined
yes, true, ja, oui
no, false, nein, non
"""
_STATES = """
AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, CT Connecticut,
DE Delaware, DC District of Columbia, FL Florida, GA Georgia, HI Hawaii, ID Idaho, IL Illinois,
IN Indiana, IA Iowa, KS Kansas, KY Kentucky, LA Louisiana, ME Maine, MD Maryland, MA Massachusetts,
MI Michigan, MN Minnesota, MS Mississippi, MO Missouri, MT Montana, NE Nebraska, NV Nevada,
NH New Hampshire, NJ New Jersey, NM New Mexico, NY New York, NC North Carolina, ND North Dakota,
OH Ohio, OK Oklahoma, OR Oregon, PA Pennsylvania, PR Puerto Rico, RI Rhode Island,
SC South Carolina, SD South Dakota, TN Tennessee, TX Texas, UT Utah, VT Vermont, VA Virginia,
WA Washington, WV West Virginia, WI Wisconsin, WY Wyoming
"""


@cache
def _concept_of() -> dict[str, str]:
    lines = map(str.split, _CONCEPTS.replace("\n ", "").strip().splitlines())
    return {word: line[0] for line in lines for word in line}


def concepts(text: str) -> frozenset[str]:
    """Return the concepts that a caption names: `Name of business` gives name and company.

    A word that is no known concept stands for itself.
    """
    known, words = _concept_of(), (w for w in name_words(text) if not w.isdigit())
    kept = [w for w in words if w in known or not _is_filler(w)]
    return frozenset(known.get(w) or known.get(w.removesuffix("s")) or w for w in kept)


def _is_filler(word: str) -> bool:
    lists = (forms.FILLER, forms.NO_COLUMN_NAME, forms.PROMPT, forms.ANY)
    return word in ("on", "contains") or any(each.has(word) for each in lists)


def is_known(concept: str) -> bool:
    return concept in _concept_of()


@cache
def _option_of() -> dict[str, str]:
    lines = ([one.strip() for one in line.split(",")] for line in _OPTIONS.strip().splitlines())
    states = (" ".join(words_of(one)).split(" ", 1) for one in _STATES.split(","))
    same = {label: line[0] for line in lines for label in line}
    return same | {name: code for code, name in states}


def option_meaning(label: str) -> str:
    """Return one key for the spellings of an option: `Current` gives active, and `Texas` tx."""
    key = match_key(label)
    return _option_of().get(key, key)


def is_known_option(label: str) -> bool:
    return match_key(label) in _option_of()
