"""Controls that no role marks, and the controls of a list's rows, which are no conditions."""

import pytest

from deepwell import query, read_forms
from tests.support.registry import Registry, page
from tests.widgets.register import TRADES

BOX = '<input type="search" placeholder="Search" oninput="ask({name: value})">'


def keys(form):
    return [condition.key for condition in form.conditions]


def test_the_rows_of_a_list_and_what_moves_through_it_are_left_alone(serve, web):
    cards = "".join(
        f"""<article><input type=checkbox><a href="/firm/{firm["id"]}">{firm["name"]}</a>
        <span>{firm["town"]}</span><select><option>Open<option>Closed</select>
        <button aria-haspopup=dialog onclick="fetch('/pressed')">{firm["founded"]}</button>
        <button>Delete</button></article>"""
        for firm in Registry().rows[:5]
    )
    towns = "".join(
        f'<div><input type=checkbox name=town value={town}><a href="?t={town}">{town}</a> (4)</div>'
        for town in ("Alder", "Birch", "Cedar")
    )
    controls = f"""<div hidden>{BOX}</div>{BOX}<h3>Town</h3><div>{towns}</div>
      <p><select><option value=/news>News<option value=/shop>Shop</select>
      <p><select name=batch><option>Valitse<option>Poista</select>
      <p>Sivu <input value=1 size=2> / 12<div><input type=checkbox></div>"""
    server = serve(lambda _: page(f"{controls}<section>{cards}</section>"))
    assert [keys(form) for form in read_forms(f"{server.url}/firms", web=web)] == [
        ["search", "town"]
    ]
    assert not server.asked("/pressed")


DROP_DOWNS = """<style>.x { display: inline-block; width: 200px; border: 1px solid; padding: 6px; cursor: pointer }
  .x::after { content: "▾"; float: right }</style>
  <p><span>Trade</span> <span id="a" class="x">Any</span></p>
  <p><button type="button" class="select-none" onclick="fetch('/pressed')">Restart <i style="padding: 4px">↻</i></button></p>"""
OPENS_LIST = """onClick(a, () => {
  const box = popup(a);
  for (const trade of TRADES) onClick(box.appendChild(make("div", {}, trade)), () => {
    a.textContent = trade; box.remove(); ask({trade});
  });
})"""


def test_a_drop_down_is_known_by_its_look_and_a_button_with_an_icon_is_not_pressed(register, web):
    site = register(BOX + DROP_DOWNS, OPENS_LIST)
    _, trade = read_forms(site.url, web=web)[0].conditions
    assert (trade.key, [option.label for option in trade.domain.options]) == ("trade", [*TRADES])
    site.gives(["mill", "trade=Cooper"], name="mill", trade="Cooper")
    assert not site.server.asked("/pressed")


CHIPS = """const chosen = [];
let box;
const add = (town) => {
  chosen.push(town);
  chips.append(make("span", {style: "background:#ddd;padding:2px"}, town, make("b", {}, " ×")));
  entry.value = ""; box?.remove(); ask({town: chosen.join()});
};
"""
SUGGESTS = """entry.oninput = async () => {
  const towns = entry.value ? await (await fetch(`/towns?starts=${entry.value}`)).json() : [];
  box?.remove();
  if (towns.length) box = popup(entry);
  for (const town of towns) onClick(box.appendChild(make("div", {style: "cursor:pointer"}, town)), () => add(town));
}"""
ON_ENTER = 'entry.onkeydown = ({key}) => { if (key === "Enter") add(entry.value); }'
INSIDE = """<p><label for="entry">Town</label> <span style="display:inline-block;border:1px solid;padding:4px">
  <span id="chips"></span><input id="entry" style="border:0"></span></p>"""
UNDER = (
    '<p><label>Town <input id="entry" name="town" autocomplete="off"></label></p><p id="chips"></p>'
)


@pytest.mark.parametrize(
    ("markup", "script", "towns"),
    [
        (INSIDE, SUGGESTS, "Town A1"),
        (UNDER, SUGGESTS, "Town A1,Town C2"),
        (INSIDE, ON_ENTER, "Town A1"),
    ],
    ids=["in the box", "under the box", "by Enter"],
)
def test_a_box_that_makes_chips(register, markup, script, towns):
    register(BOX + markup, CHIPS + script).gives([f"town={towns}"], town=towns)


HITS = """<header><input id="entry" role="combobox" placeholder="Search firms"><button>Log in</button></header>
<div id="hits"></div><script>
entry.oninput = async () => { hits.innerHTML = await (await fetch(`/hits?name=${entry.value}`)).text(); };
entry.onblur = () => { entry.value = hits.innerHTML = ""; };
</script>"""


def test_a_search_box_that_drops_its_text_and_its_hits_when_it_is_left(serve, web):
    def answer(asked):
        if asked.path != "/hits":
            return page(HITS)
        found = Registry(12).matching(asked)
        hits = "".join(f"<li><b>{f['name']}</b> <i>{f['founded']}</i></li>" for f in found)
        return f"<p>{len(found)} results</p><ul>{hits}</ul>"

    assert len(query(serve(answer).url, "mill", web=web, learns=False).all()) == 6


def test_trying_what_only_looks_like_a_list_posts_nothing(serve, web):
    post = "fetch('/changed', {method: 'POST'})"
    controls = f"""<form action="/results"><input name="q"> <button>Search</button>
        <select onchange="{post}"><option value="">Weka yote<option>Imefungwa</select></form>
        <button class="btn-select" onclick="{post}">Anzisha upya
        <span style="display: inline-block; width: 12px">↻</span></button>"""
    server = serve(lambda _: page(controls))
    assert keys(read_forms(server.url, web=web)[0])[0] == "q"
    assert not server.asked("/changed")
