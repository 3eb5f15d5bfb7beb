"""Random actions change what they name, can all be undone, and are saved as they are shown."""

import json
import random
import time
from collections import Counter

import pytest

from deepwell import Web, Wrapper
from deepwell.errors import LearningError, UsageError
from deepwell.pages.saved import read_file
from deepwell.studio.confirmation import UnconfirmedError
from deepwell.studio.dispatcher import Dispatcher
from deepwell.studio.session import StudioSession
from deepwell.studio.target import read_target

WORDS = ["Amber", "Birch", "Cedar", "Delta", "Ember", "Fjord", "Grove", "Haven", "Inlet", "Jetty"]
LAYOUTS = {
    "cards": ("<ul class=results>{}</ul>", "<li class=shop>{}</li>", "<div>{}</div>"),
    "table": ("<table>{}</table>", "<tr class=shop>{}</tr>", "<td>{}</td>"),
    "runs": ("<dl>{}</dl>", "<dt>{}</dd>", "{}</dt><dd>"),
}
STEPS = 14


def shop(chance, number, layout):
    """Return a record with gaps, values that recur in others, and a second kind of address."""
    name = f"{' '.join(chance.sample(WORDS, 2))} {number}"
    street = f"{chance.randint(1, 99)} {chance.choice(WORDS)} Street"
    parts = [
        f"<h3><a href=/shop/{number}>{name}</a></h3>",
        f"<a class=kind href=/kind>{chance.choice(['Sandwiches and breakfast', 'Bakeries'])}</a>",
        chance.choice([f"<span class=reviews>{chance.randint(1, 3)} reviews</span>"] * 4 + [""]),
        chance.choice([f"<address>{street}</address>"] * 4 + [f"<small><u>{street}</u></small>"]),
        "".join(f"<i>{word.lower()}</i> " for word in chance.sample(WORDS, chance.randint(0, 2))),
    ]
    _, record, cell = LAYOUTS[layout]
    if layout == "runs":
        return record.format(cell.format(parts[0]) + " ".join(parts[1:]))
    return record.format("".join(map(cell.format, parts)))


class Player:
    """Sends the studio's actions as its browser would, and reads the tables that it shows."""

    def __init__(self, paths, wrapper=None):
        self.paths = paths
        self.session = StudioSession(read_target(str(paths[0]), wrapper, None), None, None, Web())
        self.dispatcher = Dispatcher(self.session)
        self.do("open_page")
        while self.dispatcher.state()["busy"]:
            time.sleep(0.005)
        for path in paths[1:]:
            self.do("add_saved_page", path=str(path))

    def do(self, action, **arguments):
        return self.dispatcher.dispatch(action, arguments)

    def editors(self):
        return [self.do("go", page=page)["editor"] for page in range(len(self.paths))]

    def cells(self):
        """Return each filled cell's values and nodes, by its page, row and field."""
        return {
            (row["page"], row["key"], field["name"]): (cell["values"], cell["nodes"])
            for editor in self.editors()
            for row in editor["rows"]
            for field, cell in zip(editor["fields"], row["cells"], strict=True)
            if cell["values"]
        }

    def number(self, page, node):
        return self.session.store.pages[page].sanitized.numbers[node]

    def select(self, page, selector):
        return self.session.store.pages[page].view.page.document.select(selector)


def random_action(player, chance):
    """Return an action, its arguments, and a test of whether it names a cell with some values."""
    page = chance.randrange(len(player.paths))
    editor = player.do("go", page=page)["editor"]
    if not editor["rows"]:
        return None
    row, at = chance.choice(editor["rows"]), chance.randrange(len(editor["fields"]))
    field, cell = editor["fields"][at]["name"], row["cells"][at]
    shown = player.session.store.pages[page]
    inside = [one for node in row["nodes"] for one in shown.node(node).select("a, span, u, i")]
    given = [one for one in editor["examples"] if one["given"] and not one["wanted"]]
    kind = chance.choice(["reject"] * 4 + ["add"] * 3 + ["drop"] * 2 + ["new", "forget", "other"])
    here = (page, row["key"])

    def column(key, _):
        return key[2] == field

    if kind == "reject" and cell["nodes"]:
        where = {"field": field, "page": page, "node": chance.choice(cell["nodes"])}
        return "reject", where, lambda key, _: key == (*here, field)
    if kind == "drop":
        return "reject_record", {"page": page, "row": row["key"]}, lambda key, _: key[:2] == here
    # The second example of a field that has only just been started is about its whole column.
    is_new = (
        editor["examples"][-1]["given"]
        and [one for one in editor["examples"] if one["field"] == field] == editor["examples"][-1:]
    )
    if kind in ("add", "new") and inside:
        where = {"page": page, "node": player.number(page, chance.choice(inside))}
        if kind == "new":
            return "add_field", {"name": "", "group": "", **where}, lambda _, lost: not lost
        named = column if is_new else lambda key, _: key == (*here, field)
        return "add", {"field": field, **where}, lambda key, lost: named(key, lost) or not lost
    if kind == "forget" and given:
        one = chance.choice(given)
        where = {name: one[name] for name in ("field", "page", "node")}
        return (
            "retract",
            where,
            lambda key, _: key[0] == one["page"] and one["field"] in ("", key[2]),
        )
    rule = next(one for one in editor["rules"] if one["name"] == field)
    return chance.choice(
        [
            ("edit_rule", {"name": field, "xpath": rule["xpath"]}, lambda *_: False),
            ("edit_rule", {"name": field, "rule": json.dumps(rule["sources"])}, lambda *_: False),
            ("set_repeated", {"field": field, "repeated": chance.random() < 0.5}, column),
            ("delete", {"field": field}, column),
        ][: 3 + (len(editor["fields"]) > 2)]
    )


def play(player, chance, folder):
    """Check each of some random actions, and return how they ended."""
    history, outcomes = [player.cells()], Counter()
    for _ in range(STEPS):
        if not (found := random_action(player, chance)):
            continue
        action, arguments, names = found
        before = history[-1]
        try:
            player.do(action, **arguments)
        except UnconfirmedError as question:
            assert any(map(str.isdigit, str(question))) and player.cells() == before
            outcomes[f"asked {action}"] += 1
            continue
        except (LearningError, UsageError):
            assert player.cells() == before
            outcomes[f"refused {action}"] += 1
            continue
        history.append(after := player.cells())
        outcomes[action] += 1
        player.dispatcher.question()  # Working out an offer or a question changes nothing.
        assert player.cells() == after
        for key in before.keys() | after.keys():
            old, new = (set(table.get(key, ([],))[0]) for table in (before, after))
            assert old == new or names(key, old - new), (action, arguments, key, old, new)
        if action in ("reject", "reject_record"):
            assert after != before, (action, arguments)

    player.do("save", path=str(folder / "saved.json"))
    assert Player(player.paths, folder / "saved.json").cells() == history[-1]
    saved = Wrapper.load(folder / "saved.json")
    for path, editor in zip(player.paths, player.editors(), strict=True):
        records = [list(record.values()) for record in saved.extract(read_file(path))]
        listed = [[v if isinstance(v, list) else [v] * bool(v) for v in row] for row in records]
        assert listed == [[cell["values"] for cell in row["cells"]] for row in editor["rows"]]

    for move, tables in ("undo", history[-2::-1]), ("redo", history[1:]):
        for table in tables:
            player.do(move)
            assert player.cells() == table
    return outcomes


@pytest.mark.parametrize("start", ["guessed", "taught"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", [1, 2])
def test_random_actions(tmp_path, seed, layout, start):
    chance, paths = random.Random(f"{seed} {layout}"), [tmp_path / f"{n}.html" for n in (1, 2)]
    for at, path in enumerate(paths):
        shops = "".join(shop(chance, 10 * at + number, layout) for number in range(8))
        path.write_text(f"<h1>Shops</h1>{LAYOUTS[layout][0].format(shops)}<p>Page {at + 1}</p>")
    player = Player(paths)
    if start == "taught":
        player.do("clear")
        for selector in ("h3 a", ".kind", ".reviews", "address"):
            node = player.number(0, player.select(0, selector)[0])
            player.do("add_field", name="", group="", page=0, node=node, confirmed=True)
    outcomes = play(player, chance, tmp_path)
    assert not outcomes.keys() & {"asked reject", "refused reject", "asked reject_record"}
    assert outcomes["reject"] + outcomes["reject_record"] + outcomes["add"] >= 3
