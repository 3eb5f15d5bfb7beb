"""The parts of operators: "is smaller than or equal to" is less and equal, and so `lte`."""

from deepwell.language.matching import WordList
from deepwell.language.regex import regex

# Phrases that mean more than their words, and scripts that set no words apart.
_IDIOMS = {
    "gt": "gt, 大于, より大きい",
    "gte": "gte, ge, at least, min, from, since, ab, mindestens, depuis, desde, 大于等于, 以上",
    "lt": "lt, 小于, より小さい",
    "lte": "lte, le, at most, max, to, until, up to, bis, höchstens, hasta, 小于等于, 以下",
    "eq": "eq, is, ist, est, es, 等于",
    "ne": "ne, neq, <>, ungleich, 不等于",
    "contains": "icontains, ilike, 包含, 含む",
    "starts": "startswith, istartswith",
    "ends": "endswith, iendswith",
}
FAMILY_OF_IDIOM = {
    idiom: family for family, idioms in _IDIOMS.items() for idiom in idioms.split(", ")
}
WORDS_OF_PART = {
    "less": WordList("""
        less lesser smaller lower fewer under below before earlier kleiner weniger vor inférieur*
        avant menor antes minore prima mniejsz* меньше
    """),
    "greater": WordList("""
        greater larger bigger higher more over above after later größer mehr nach supérieur* après
        mayor maior después depois maggiore dopo groter większ* больше
    """),
    "equal": WordList("equal* exact exactly on gleich égal* igual uguale gelijk równ* равно"),
    "not": WordList("not no nicht pas non não niet nie не différent* different distinto diverso"),
    "contains": WordList("contain* includes like enthält contient contiene contém bevat содержит"),
    "starts": WordList("start* begin* prefix commence comienza empieza começa inizia начинается"),
    "ends": WordList("end ends ending suffix endet termine finit termina eindigt заканчивается"),
    "between": WordList("between range zwischen entre tra tussen между"),
}
PARTS_OF_SIGN = {
    "<": {"less"},
    ">": {"greater"},
    "=": {"equal"},
    "!": {"not"},
    "≤": {"less", "equal"},
    "≥": {"greater", "equal"},
    "≠": {"not", "equal"},
}
LINKING = WordList("""
    is does than then or to with in ist als oder mit est n ne se ou à de par que es o por con com di
    a dan of aan met niż lub чем или с на
""")
FAMILIES = {
    "gt": [{"greater"}],
    "gte": [{"greater", "equal"}, {"not", "less"}],
    "lt": [{"less"}],
    "lte": [{"less", "equal"}, {"not", "greater"}],
    "eq": [{"equal"}],
    "ne": [{"not"}, {"not", "equal"}],
    "contains": [{"contains"}],
    "starts": [{"starts"}],
    "ends": [{"ends"}],
    "between": [{"between"}],
}
# Other marks change the meaning, as in `= ''` and `<t+`.
PLAIN = regex(r"[\w\s<>=!≤≥≠().…%-]+")
