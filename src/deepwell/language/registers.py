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
    facility employer supplier contractor vendor
holder licensee licencee registrant permittee operator owner proprietor inhaber titulaire titular
    practitioner professional member
applicant claimant petitioner appellant antragsteller demandeur solicitante
person officer director agent contact representative manager inspector
author creator writer autor auteur verfasser artist maker designer kunstler urheber
number no nr num id identifier ref reference code nummer numero aktenzeichen
licence license permit registry register certificate authorisation authorization reg lic lizenz
    licencia
city town locality municipality village settlement borough commune community stadt ort gemeinde
    ville localite ciudad localidad municipio cidade citta comune plaats based suburb parish sitz
    wohnort
region province territory bundesland provincia
county district ward area kreis
country nation land pays pais
address street premises adresse anschrift direccion property site where
postcode zip postal plz
status standing situation condition stage zustand statut estado stand availability progress etat
category type kind class classification sector trade activity industry kategorie art typ categorie
    tipo categoria branche form structure genre sort gattung rechtsform forme nature
issued issue granted registered filed incorporated incorporation founded established opened created
    formed start started commenced entered listed licensed approved received submitted lodged
    published effective erteilt gegrundet formation founding grant made posted commencement
expiry expires expire expiration expired renewal lapses ends end ablauf
decided decision determined
updated modified changed revised
date day datum fecha data
year jahr annee ano
fee price cost charge amount preis prix precio gebuhr value budget sum valeur montant wert betrag
description summary details abstract beschreibung proposal proposed works development subject objet
phone telephone tel telefon
link url website web
result outcome rating grade verdict finding ergebnis resultat
deadline due closing closes submission frist
inspected inspection visited visit checked
agency authority buyer department purchaser issuer behorde
"""
# Which of its senses one of these has depends on what it is compared with.
SENSES = {
    "state": {"status", "region"},
    "location": {"city", "address"},
    "place": {"city", "address"},
    "registration": {"licence", "issued"},
}
_SHORTEST_ENDING = 4
# These say what sort of value it is, and not what it belongs to.
GENERIC = frozenset({"name", "number", "date", "year"})
PLACES = frozenset({"city", "region", "county", "country", "postcode"})
_OPTIONS = """
active, current, live, valid, in force, in good standing, trading, operating, registered, aktiv
expired, lapsed, out of date, abgelaufen
inactive, not active, dormant
dissolved, struck off, wound up, ceased, defunct, ceased trading, geloscht
suspended, on hold
revoked, cancelled, canceled, rescinded, terminated, widerrufen
pending, awaiting decision, under review, under consideration, in review, undecided
approved, granted, permitted, allowed, accepted
refused, rejected, denied, declined
pass, passed, satisfactory, compliant
fail, failed, unsatisfactory, non compliant
in liquidation, being wound up, liquidating, winding up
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
    return frozenset(map(_concept, kept))


def _concept(word: str) -> str:
    known = _concept_of()
    # A compound such as "Aktennummer" ends in the word that it is a kind of.
    endings = (word[at:] for at in range(_SHORTEST_ENDING, len(word) - _SHORTEST_ENDING + 1))
    spellings = (word, word.removesuffix("s"), *endings)
    return word if word in SENSES else next(filter(None, map(known.get, spellings)), word)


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
    return _option_of().get(key) or (key.removesuffix("s") if len(key) > _SHORTEST_ENDING else key)


def is_known_option(label: str) -> bool:
    return match_key(label) in _option_of()
