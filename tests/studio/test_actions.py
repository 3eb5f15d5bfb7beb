"""Random actions change what they name, can all be undone, and are saved as they are shown."""

import random

import pytest

from tests.studio.player import Game, Player

WORDS = ["Amber", "Birch", "Cedar", "Delta", "Ember", "Fjord", "Grove", "Haven", "Inlet", "Jetty"]
LAYOUTS = {
    "cards": ("<ul class=results>{}</ul>", "<li class='shop {kind}'>{}</li>", "<div>{}</div>"),
    "table": ("<table>{}</table>", "<tr class='shop {kind}'>{}</tr>", "<td>{}</td>"),
    "runs": ("<dl>{}</dl>", "<dt class='{kind}'>{}</dd>", "{}</dt><dd>"),
    "grid": ("<div class=grid>{}</div>", "<article>{}</article>", "{} "),
}
STEPS = 20


def shop(chance, number, layout):
    """Return a record with gaps, values that recur in others, and second kinds of two values."""
    name = f"{chance.choice('QA')}: {' '.join(chance.sample(WORDS, 2))} {number}"
    street = f"{chance.randint(10, 99)} {chance.choice(WORDS)} Street, Oslo"
    price = f"${chance.randint(1, 9)}.50 incl. VAT"
    parts = [
        f"<h3><a href=/shop/{number}>{name}</a></h3>",
        f"<a class=kind href=/kind>{chance.choice(['Sandwiches and breakfast', 'Bakeries'])}</a>",
        chance.choice([f"<span class=reviews>{chance.randint(1, 3)} reviews</span>"] * 4 + [""]),
        chance.choice([f"<address>{street}</address>"] * 4 + [f"<small><u>{street}</u></small>"]),
        chance.choice([f"<b class=price>{price}</b>"] * 4 + [f"<ins class=offer>{price}</ins>"]),
        "".join(f"<i>{word.lower()}</i> " for word in chance.sample(WORDS, chance.randint(0, 2))),
    ]
    _, record, cell = LAYOUTS[layout]
    kind = chance.choice(["video", *[""] * 7])
    if layout == "runs":
        return record.format(cell.format(parts[0]) + " ".join(parts[1:]), kind=kind)
    return record.format("".join(map(cell.format, parts)), kind=kind)


def new_game(folder, seed, layout, start):
    chance = random.Random(f"{seed} {layout} {start}")
    paths = [folder / f"{number}.html" for number in (1, 2, 3)]
    for at, path in enumerate(paths):
        shops = "".join(shop(chance, 10 * at + number, layout) for number in range(7))
        path.write_text(f"<h1>Shops</h1>{LAYOUTS[layout][0].format(shops)}<p>Page {at + 1}</p>")
    player = Player(paths[: chance.randint(1, 2)])
    if start == "taught":
        player.do("clear")
        for selector in ("h3 a", ".kind", "address", ".price"):
            player.do("add_field", name="", group="", confirmed=True, **player.at(0, selector))
    return Game(player, paths, chance, folder)


@pytest.mark.parametrize("start", ["guessed", "taught"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", [1, 2])
def test_random_actions(tmp_path, seed, layout, start):
    outcomes = new_game(tmp_path, seed, layout, start).play(STEPS)
    assert not outcomes.keys() & {"asked reject", "refused reject", "asked reject_record"}
    assert sum(count for outcome, count in outcomes.items() if " " not in outcome) >= STEPS / 3
