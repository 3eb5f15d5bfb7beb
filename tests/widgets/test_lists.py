"""Scripted selects and comboboxes."""

import pytest

from deepwell import UsageError, query, read_forms
from tests.widgets.register import TOWNS, TRADES

FIELDS = """<p><label for="town">Town</label> <span id="a"></span></p>
<p><span>Trade</span> <span id="b"></span></p>"""
LOCAL = 'virtualSelect(a, "town", TOWNS); countingSelect(b, "trade", TRADES)'
REMOTE = 'remoteSelect(a, "town"); countingSelect(b, "trade", TRADES)'


def options(form):
    return {c.key: [option.label for option in c.domain.options] for c in form.conditions}


def test_forms_lists_the_options_of_virtual_lists_and_of_shadow_roots(register, web):
    site = register(FIELDS, LOCAL)
    (form,) = read_forms(site.url, web=web)
    assert options(form) == {"town": TOWNS, "trade": list(TRADES)}
    assert [it.domain.multiple for it in form.conditions] == [False, True]
    assert not site.searches()


def test_an_option_far_down_and_several_values(register):
    site = register(FIELDS, LOCAL)
    site.gives(["town=town d3", "trade=Baker,Cooper"], town="Town D3", trade="Baker,Cooper")


def test_an_option_named_ok_is_no_button(register):
    register(FIELDS, LOCAL).gives(["trade=Baker"], trade="Baker")


def test_a_remote_list_is_searched_for_the_value(register, web):
    site = register(FIELDS, REMOTE)
    assert read_forms(site.url, web=web)[0].conditions[0].domain.partial
    site.gives(["town=Town C2"], town="Town C2")


@pytest.mark.parametrize("script", [LOCAL, REMOTE])
def test_an_unknown_value_is_refused_before_anything_is_sent(register, web, script):
    site = register(FIELDS, script)
    with pytest.raises(UsageError, match="'town' has no option 'Town Z'"):
        query(site.url, ["trade=Baker", "town=Town Z"], web=web, learns=False).all()
    assert not site.searches()


def test_a_list_of_one_value_refuses_two(register, web):
    with pytest.raises(UsageError, match="takes one value"):
        query(register(FIELDS, LOCAL).url, "town=Town A1,Town A2", web=web, learns=False).all()


def test_a_list_that_drops_the_choice_is_an_error(register, web):
    forgets = 'virtualSelect(a, "town", TOWNS); addEventListener("click", () => a.querySelector("span").textContent = "")'
    with pytest.raises(UsageError, match="cannot be set to town=Town A1"):
        query(register(FIELDS, forgets).url, "town=Town A1", web=web, learns=False).all()


def test_a_dependent_list_names_the_key_to_set_first(register, web):
    controls = """<form><label>Trade <select name="t" onchange="ask({trade: value});
      form.w.append(...TOWNS.map((town) => new Option(town)))"><option value="">Any<option>Baker</select></label>
      <label>Town <select name="w" onchange="ask({town: value})"><option value="">Any</select></label></form>"""
    site = register(controls)
    assert [it.depends_on for it in read_forms(site.url, web=web)[0].conditions] == [None, "trade"]
    with pytest.raises(UsageError, match="depend on 'trade'"):
        query(site.url, "town=Town A0", web=web, learns=False).all()
    site.gives(["town=Town A0", "trade=Baker"], town="Town A0", trade="Baker")
