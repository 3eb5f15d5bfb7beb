"""Facets, panels, column filters and query builders as conditions of one search."""

from urllib.parse import urlencode

import pytest

from deepwell import Site, UsageError, query, read_forms
from tests.support.registry import TOWNS, Registry, own_fields, page, table

BOX = '<input type="search" placeholder="Search" oninput="ask({name: value})">'
PANEL = """<button id="b" type="button">Filters</button>""" + BOX
OPENS_PANEL = """b.onclick = () => {
  const box = popup(b), apply = make("button", {type: "button"}, "Apply"), place = make("p", {}, "Trade ");
  const least = make("input", {type: "number", value: asked.least ?? ""});
  box.append(make("label", {}, "Minimum staff ", least), place, apply);
  place.append(make("select", {}, new Option("Any", ""), ...TRADES.map((trade) => new Option(trade))));
  apply.onclick = () => { ask({least: least.value, trade: place.lastChild.value}); box.remove(); };
}"""


def keys(form):
    return [condition.key for condition in form.conditions]


class Faceted(Registry):
    """The form keeps no facet, but each facet link keeps the words."""

    def results(self, asked, number):
        words = asked.get("name")
        items = (
            f'<li><a href="/results?{urlencode({"name": words, "town": t})}">{t}</a> (9)'
            for t in TOWNS
        )
        form = (
            f'<form><input type="search" name="name" value="{words}"><button>Search</button></form>'
        )
        facet = f'<aside style="width:200px"><h3>Town</h3><ul>{"".join(items)}</ul></aside>'
        return form + facet + super().results(asked, number)


def test_facet_links_are_set_again_once_the_form_has_dropped_them(serve, web):
    registry = Faceted()
    results = query(f"{serve(registry).url}/results", ["mill", "town=Birch"], web=web)
    wanted = [firm for firm in registry.rows if "Mill" in firm["name"] and firm["town"] == "Birch"]
    assert own_fields(results.all()) == wanted
    assert sorted(keys(results.site.form)) == ["name", "town"]


def test_a_facet_that_only_the_results_have(serve, web, tmp_path):
    registry = Faceted(form='<form action="/results"><input type="search" name="name"></form>')
    url = serve(registry).url
    first = query(url, ["mill", "town=Birch"], web=web)
    assert [firm["id"] for firm in first.all()] == [f"{n:03}" for n in range(4, 47, 6)]
    first.site.save(tmp_path / "site.json")
    again = query(Site.load(tmp_path / "site.json"), ["forge", "town=Alder"], web=web)
    assert [firm["id"] for firm in again.all()] == [f"{n:03}" for n in range(3, 47, 6)]
    with pytest.raises(UsageError, match="no key 'colour'"):
        query(url, ["mill", "colour=red"], web=web).all()


def test_checkbox_facets_with_counts(register):
    boxes = "".join(
        f'<li><label><input type="checkbox" value="{t}" onchange="tick()"><span>{t}</span><span>40</span></label>'
        for t in ("Baker", "Cooper", "OK")
    )
    tick = 'tick = () => ask({trade: [...document.querySelectorAll(":checked")].map((box) => box.value)})'
    site = register(
        f"<form onsubmit='return false'>{BOX}</form><div><h3>Trade</h3><ul>{boxes}</ul></div>", tick
    )
    site.gives(["mill", "trade=Baker,OK"], name="mill", trade="Baker,OK")


def test_a_saved_site_keeps_the_conditions_of_a_panel(register, web, tmp_path):
    site = register(PANEL, OPENS_PANEL)
    first = query(site.url, "forge", web=web)
    first.all()
    first.site.save(tmp_path / "site.json")
    saved = Site.load(tmp_path / "site.json")
    assert keys(saved.form) == ["search", "minimum_staff", "trade"]
    site.gives(
        ["mill", "trade=Baker", "minimum_staff=50"],
        site=saved,
        name="mill",
        trade="Baker",
        least="50",
    )


def test_column_filters_are_named_after_their_columns(register, web):
    filters = '<tr><td></td><td><input oninput="ask({name: value})"></td></tr>'
    funnel = 'Trade <span id="f" class="filter-icon" style="display:inline-block;width:14px;height:14px"></span>'
    script = """f.onclick = () => {
      const box = popup(f), ok = make("button", {}, "OK");
      box.append(...TRADES.slice(0, 2).map((trade) => make("label", {style: "display:block"},
        make("input", {type: "checkbox", value: trade, ...asked.trade?.includes(trade) && {checked: ""}}), trade)), ok);
      ok.onclick = () => { ask({trade: [...box.querySelectorAll(":checked")].map((each) => each.value)}); box.remove(); };
    }"""
    site = register("", script, filters=filters, trade=funnel)
    assert sorted(keys(read_forms(site.url, web=web)[0])) == ["name", "trade"]
    site.gives(["name=mill", "trade=Cooper"], name="mill", trade="Cooper")


def test_row_checkboxes_and_a_page_size_are_no_search_form(serve, web):
    rows = table(Registry().rows[:6]).replace(
        "<tr><td>", '<tr><td><input type="checkbox"></td><td>'
    )
    sizes = "<label>Rows per page <select><option>10<option>25<option>50</select></label>"
    forms = read_forms(serve(lambda _: page(rows + sizes)).url, web=web)
    assert [(form.purpose, keys(form)) for form in forms] == [("action", ["rows_per_page"])]


def test_a_bare_word_goes_to_the_one_name_box(serve, web):
    form = """<form action="/results"><p><label>Number <input name="id"></label>
      <p><label>Firm name <input name="name"></label><button>Search</button></form>"""
    assert len(query(serve(Registry(form=form)).url, "mill", web=web).all()) == 23


def builder_row(column="", operator="=", value=""):
    def select(name, chosen, *labels):
        options = "".join(f"<option{' selected' * (each == chosen)}>{each}" for each in labels)
        return f'<select name="{name}">{options}</select>'

    columns = select("column", column, "- column -", "town", "founded", "id")
    return f'<p>{columns} {select("op", operator, "=", "!=", ">", "<")} <input name="value" value="{value}"></p>'


class Builder(Registry):
    """Shows the rows that were asked, and then an empty one."""

    size, extra = 50, ""

    def rows_of(self, asked):
        values = [value for _, value in asked.pairs]
        return [row for row in zip(*[iter(values)] * 3, strict=True) if row[2]]

    def matching(self, asked):
        tests = {"=": str.__eq__, "!=": str.__ne__, ">": str.__gt__, "<": str.__lt__}
        return [f for f in self.rows if all(tests[op](f[c], v) for c, op, v in self.rows_of(asked))]

    def results(self, asked, number):
        rows = "".join(builder_row(*row) for row in self.rows_of(asked)) + builder_row()
        return f"<form>{rows}{self.extra}<button>Search</button></form>{super().results(asked, number)}"


def test_a_condition_leaves_a_row_that_holds_another(serve, web):
    server = serve(builder := Builder())
    results = query(
        f"{server.url}/results?column=id&op=>&value=030", "town=Birch", web=web, learns=False
    )
    assert [firm["id"] for firm in results.all()] == ["031", "034", "037", "040", "043", "046"]
    assert builder.rows_of(server.log[-1]) == [("id", ">", "030"), ("town", "=", "Birch")]
    assert "id:>=030" in [each.text for each in results.conditions if each.default]


ADDS_ROW = """<button type="button" onclick="before(previousElementSibling.cloneNode(true));
  previousElementSibling.lastElementChild.value = ''">Add filter</button>"""


@pytest.mark.parametrize("extra", [ADDS_ROW, ""], ids=["by a button", "by sending"])
def test_a_builder_is_given_more_rows(serve, web, extra):
    url = f"{serve(Builder(extra=extra)).url}/results"
    results = query(url, ["town=Birch", "id:gt=030", "id:lt=040"], web=web, learns=False)
    assert [firm["id"] for firm in results.all()] == ["031", "034", "037"]


def test_a_menu_of_filters_adds_the_one_that_is_asked(register, web):
    script = """add.onclick = () => {
      const box = popup(add);
      for (const [label, key] of [["Town", "town"], ["Trade", "trade"]]) {
        box.appendChild(make("div", {role: "menuitem"}, label)).onclick = () => {
          rows.appendChild(make("p")).appendChild(make("input")).onchange = ({target}) => ask({[key]: target.value});
          box.remove();
        };
      }
    }"""
    site = register(
        f'{BOX}<button id="add" aria-haspopup="menu">Add filter</button><div id="rows"></div>',
        script,
    )
    assert keys(read_forms(site.url, web=web)[0]) == ["search", "town", "trade"]
    site.gives(["trade=Cooper"], trade="Cooper")


NATIVE_MENU = """<form action="/results"><div id="rows"></div><p>Ja <select onchange="
  rows.append(document.getElementById(value).content); value = ''">
  <option value=""><option value="town">Town<option value="founded">Founded</select>
  <p><input type="search" name="name"><button>Search</button></form>
<template id="town"><p>Town <input name="town"></template>
<template id="founded"><p>Founded <select name="op" onchange="end.hidden = value !== 'in'">
  <option value="eq">on<option value="lt">before<option value="gt">after<option value="in">between</select>
  <input type="date" name="since"> <span id="end" hidden><input type="date" name="until"></span></template>"""


def test_a_native_menu_adds_filters_and_between_brings_a_second_box(serve, web):
    url = serve(registry := Registry(form=NATIVE_MENU)).url
    results = query(url, "founded=1991-01-01..1995-12-31", web=web)
    assert own_fields(results.all()) == [f for f in registry.rows if "1991" < f["founded"] < "1996"]
    assert keys(results.site.form) == ["town", "founded", "name"]


def test_looking_for_a_key_presses_nothing_that_changes_anything(register, web):
    buttons = """<button aria-haspopup="dialog" onclick="fetch('/harm')">Delete all</button>
      <button onclick="fetch('/harm')">Publish</button>
      <button aria-expanded="false" onclick="location = '/harm'">Options</button>"""
    site = register(BOX + buttons)
    with pytest.raises(UsageError, match="no key 'colour'"):
        query(site.url, "colour=red", web=web).all()
    assert not site.server.asked("/harm")


def test_the_pagers_next_button_is_not_taken_for_the_search_button(register):
    site = register(
        f"{BOX}<button onclick=\"fetch('/turned')\" disabled>Previous</button><button>Next</button>"
    )
    site.gives(["mill"], name="mill")
    assert read_forms(site.url, web=site.web)[0].submit is None


def test_a_builder_in_a_collapsed_fieldset_is_one_row(register, web):
    row = (
        "<select name=col><option>name<option>town<option>trade</select>"
        "<select name=op><option>=<option>&lt;<option>&gt;<option>!=</select><input name=val>"
    )
    panel = (
        f"<legend><a href=#row>Search</a></legend><div style='display: none'><div>{row}</div></div>"
    )
    fieldset = f"<fieldset style='display: inline-block'>{panel}</fieldset>"
    site = register(f"<form>{fieldset}<input type=submit value=Select></form>", "")
    (condition,) = read_forms(site.url, web=web)[0].conditions
    assert (len(condition.scopes), len(condition.operators)) == (3, 4)
