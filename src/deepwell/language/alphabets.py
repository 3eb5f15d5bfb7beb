"""The characters with which names start and go on."""

import string

SCRIPTS = (
    string.ascii_lowercase,
    "абвгдеёжзийклмнопрстуфхцчшщъыьэюяіїєґўђјљњћџ",
    "αβγδεζηθικλμνξοπρστυφχψωάέήίόύώϊϋ",
    "אבגדהוזחטיכלמנסעפצקרשתךםןףץ",
    "اأإآبتثجحخدذرزسشصضطظعغفقكلمنهويىةء",
)
"""A site that shows one letter of a script may have names with any of the others."""

FIRST_ACCENTED = "áàâäåæçčďéèêíîłñóôöøřšśşúüžż"
FIRST_SIGNS = "\"'(#@.&+"
# A name's later letters are asked for each prefix that is too large, so their lists are shorter.
LATER_ACCENTED = "áäåéèíłóöøúü"
LATER_SIGNS = " -.'&,/"

COMMON_STARTS = ("Mar", "San", "Bro", "Ale", "Ива", "Пет", "Кон", "Παπ", "Κων", "Γεω", "כהן", "محم")
"""Most registers of people, firms or places have names that start with one of these."""
