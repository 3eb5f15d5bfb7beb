"""Controls side by side: one condition, a modifier and its subject, or two questions."""

import pytest

from tests.forms.markup import checkables, select, summary


def boxes(*labels, attributes=""):
    return " ".join(
        f"<input type=checkbox name={name} {attributes}> {label}"
        for name, label in zip("abcdefg", labels, strict=False)
    )


FIELDS = select("b", "Alle velden", "Inhoud", "Uitspraak", "Zaak")
CASES = {
    "a caption centred on a tall cell": (
        f"""<table><td>Sort by:<td>{select("a", "Age", "Size")}<br>
        {checkables("radio", "b", "Ascending", "Descending", between="<br>")}</table>""",
        ["Sort by: enum a by b"],
    ),
    "a caption over a remark in its cell": (
        "<table><td>Breeder:<br>A star stands for anything<td><input name=a></table>",
        ["Breeder: text a"],
    ),
    "a checkbox that switches a box on": (
        "<table><td><input type=checkbox name=a>Breed:<td><input name=b></table>",
        ["Breed: flag a", "Breed: text b"],
    ),
    "captions that lead to their help": (
        """<a href=/1>Breed</a>: <input name=a><br><a href=/2>Town</a>: <input name=b>
        <table><td><a href=/3>Colour</a><td><input name=c><td><input name=d></table>""",
        ["Breed: text a", "Town: text b", "Colour: text c", "None: text d"],
    ),
    "a legend over a period and its side": (
        f"""<fieldset><legend>Search the last</legend>{select("a", "7 days", "30 days")}<br>
        {checkables("radio", "b", "Nýrra", "Eldra")}</fieldset>""",
        ["Search the last: enum a by b"],
    ),
    "a checkbox under each of two boxes": (
        """<table><td>Keywords<br><input name=a><br><input type=checkbox name=b> Exact phrase
        <td>Breeder<br><input name=c><br><input type=checkbox name=d> Match case</table>""",
        ["Keywords: text a by b", "Breeder: text c by d"],
    ),
    "a logo": ("<img alt=Seekly width=90 height=20><br><input name=q>", ["None: text q"]),
    "a letter of an icon font": ("S <input name=a placeholder=Breed>", ["Breed: text a"]),
    "a value that a script empties": (
        """<input name=a value=breed onfocus="this.value = ''">""",
        ["breed: text a"],
    ),
    "a value that names a field": ("<input name=a value='Zip Code'>", ["Zip Code: text a"]),
    "a long caption over one select": (
        f"How much of the log to list:<br>{select('a', 'All events', 'Faults')}",
        ["How much of the log to list: enum a"],
    ),
    "a heading that says what to search by": (
        "<p>Search by the name of the breeder</p><input name=a> Town <input name=b>",
        ["Search by the name of the breeder: text a", "Town: text b"],
    ),
    "words that resemble a date format": ("Da data <input name=a>", ["Da data: text a"]),
    "checkboxes that are opposites": (boxes("Open", "Closed"), ["None: enum a b"]),
    "checkboxes that are all on": (boxes("Cats", "Dogs", attributes="checked"), ["None: enum a b"]),
    "checkboxes with nothing in common": (
        boxes("Signed", "Boxed set"),
        ["Signed: flag a", "Boxed set: flag b"],
    ),
    "ends in unknown words": (
        "Verð frá <input name=pfrom><br>Verð að <input name=pto>",
        ["Verð frá: range pfrom pto"],
    ),
    "a journey, which is no range": (
        "Flying from <input name=from><br>Flying to <input name=to>",
        ["Flying from: text from", "Flying to: text to"],
    ),
    "ends that take few letters": (
        "De <input name=a maxlength=4> Até <input name=b maxlength=4>",
        ["De: range a b"],
    ),
    "a checkbox whose name says how to match": (
        "Notandi <input name=a> <input type=checkbox name=exactname> Nákvæmt",
        ["Notandi: text a by exactname"],
    ),
    "a checkbox that joins the choices of a list": (
        f"Tags {select('a', 'x', 'y', attributes='multiple')}"
        "<input type=checkbox name=operator> Match all",
        ["Tags: enum a by operator"],
    ),
    "a bound in unknown words": (
        f"{select('a', 'Minnst', 'Mest')} <input name=b type=number> svör",
        ["svör: text b by a"],
    ),
    "radios for the least or the most": (
        "Owner <input name=a><br><input type=radio name=b value=min> En az"
        "<input type=radio name=b value=max> En çok<br><input name=c size=4>",
        ["Owner: text a", "None: text c by b"],
    ),
    "a direction in unknown words": (
        f"Sort by {select('a', 'Dags', 'Nafn')} {select('b', 'Hækkandi', 'Lækkandi')}",
        ["Sort by: enum a by b"],
    ),
    "which side of a period": (
        f"Aldur {select('a', '1 dagur', '1 vika')} {checkables('radio', 'b', 'Nýrra', 'Eldra')}",
        ["Aldur: enum a by b"],
    ),
    "a list of unknown fields": (f"Zoekterm <input name=a> {FIELDS}", ["Zoekterm: text a in b"]),
    "a filter under a box": (
        f"Notes <input name=a><br>{checkables('radio', 'b', 'All', 'Paid', 'Due')}",
        ["Notes: text a", "None: enum b"],
    ),
    "a way to join all the boxes": (
        f"Breed <input name=a><br>Combine: {checkables('radio', 'b', 'and', 'or')}",
        ["Breed: text a", "Combine: enum b"],
    ),
    "an operator past a long list": (
        f"Keywords <input name=a><br>Shelf: {checkables('radio', 'b', *'ABCDEFGHIJKL')}"
        f"<br>Match: {checkables('radio', 'c', 'all words', 'exact phrase')}",
        ["Keywords: text a by c", "Shelf: enum b"],
    ),
    "an operator past another box": (
        f"Keywords <input name=a> {select('b', 'all words', 'any words')} Breeder <input name=c>"
        f"<br>Town {select('d', 'Ayr', 'Rye')}<br><input type=checkbox name=e> Titles only",
        ["Keywords: text a by b e", "Breeder: text c", "Town: enum d"],
    ),
}


@pytest.mark.parametrize(("markup", "expected"), CASES.values(), ids=CASES)
def test_adjacent_controls(read, markup, expected):
    assert summary(read(markup)) == expected
