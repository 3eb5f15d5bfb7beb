"""Terms that the first form lacks go to the forms that it leads to."""

from contextlib import closing

import pytest

from deepwell import Site, SiteError, UsageError, query
from deepwell.errors import QueryRejectedError
from deepwell.forms.steps import StepExplorer
from deepwell.records import fields_of
from deepwell.server.schemas import parameters_of
from deepwell.sites.routes.window import Window
from tests.support.registry import page

STREETS = {"AB1": ["4 Elm Row", "6 Elm Row"], "CD2": ["3 Oak Row", "5 Oak Row"]}
POSTCODE = """<form method="post" action="/address"><label>Postcode <input name="code"></label>
    <button>Find address</button></form>"""
MENU = '<label>Address <select name="home"><option value="">Choose one{}</select></label>'


def collections(home):
    """Return the rows for an address. Neighbours have the same."""
    return [{"bin": f"Bin {name}", "round": home.split()[1] + name} for name in "ABCDE"]


def council(asked, button="Next"):
    if asked.path == "/address":
        if not (homes := STREETS.get(asked.get("code"))):
            return page(f'<p role="alert">Not in the district.</p>{POSTCODE}')
        menu = MENU.format("".join(f"<option>{home}" for home in homes))
        return page(f"""<p>There is no charge.</p><form method="post" action="/days">{menu}
            <button>Back</button> <button>{button}</button></form>""")
    if asked.path == "/days":
        home = asked.get("home")
        rows = "".join(f"<tr><td>{row['bin']}<td>{row['round']}" for row in collections(home))
        table = f"<p>5 results</p><table><tr><th>Bin<th>Round{rows}</table>"
        return page(f"<h2>Collections at {home}</h2>{table}")
    return page(POSTCODE)


def test_a_postcode_leads_to_a_menu_and_that_to_the_rows(serve, web, tmp_path):
    first = query(serve(council).url, ["postcode=AB1", "address=4 Elm Row"], web=web)
    assert [fields_of(record) for record in first.all()] == collections("4 Elm Row")
    first.site.save(tmp_path / "site.json")
    site = Site.load(tmp_path / "site.json")
    offered = parameters_of(site)
    assert list(offered) == ["postcode", "address"] and "enum" not in offered["address"].schema
    with pytest.raises(UsageError, match=r"wants 'address'.*options: 3 Oak Row, 5 Oak Row"):
        query(site, "postcode=CD2", web=web).all()
    with pytest.raises(QueryRejectedError, match="Not in the district"):
        query(site, ["postcode=XX9", "address=3 Oak Row"], web=web).all()


def test_an_unknown_key_is_told_the_keys_of_each_step(serve, web):
    with pytest.raises(UsageError, match=r"no key 'house'.*Valid keys: postcode, address"):
        query(serve(council).url, ["postcode=AB1", "house=4"], web=web, learns=False).all()


def test_an_order_is_not_sent_as_a_later_step(serve, web):
    server = serve(lambda asked: council(asked, "Order a bin"))
    with pytest.raises(SiteError, match="does not send it"):
        query(server.url, ["postcode=AB1", "address=4 Elm Row"], web=web, learns=False).all()
    assert not server.asked("/days")


def test_a_later_form_must_show_that_it_only_leads_on(serve, web):
    may_be_sent = {
        "{}<button>Weiter</button>": True,
        "{}<button>Cancel</button><button>Show</button>": True,
        "<h2>Find a book</h2>{}<button>Submit</button>": True,
        "<h2>Find and book a slot</h2>{}<button>Submit</button>": False,
        "{}<button>Submit application</button>": False,
        "{}<button>Vahvista</button>": False,
        "{}<button>Akzeptieren und weiter</button>": False,
        "<button>Find address</button>{}<button>Pay now</button>": False,
        '{}<label>Your phone <input name="phone"></label><button>Next</button>': False,
        "<h2>Report a missed bin</h2>{}<button>Continue</button>": False,
    }
    menu = MENU.format("<option>4 Elm Row<option>6 Elm Row")
    forms = (
        f'<form method="post" action="/{n}">{body.format(menu.replace("home", f"n{n}"))}</form>'
        for n, body in enumerate(may_be_sent)
    )
    site = Site(url=serve(lambda asked: page("".join(forms))).url)
    with closing(Window(site.open_session(web), web)) as window:
        window.open()
        found = StepExplorer(window.tab, ()).forms()
    purposes = {form.conditions[0].domain.controls[0]: form.purpose for form in found}
    is_search = {body: purposes[f"n{n}"] == "search" for n, body in enumerate(may_be_sent)}
    assert is_search == may_be_sent


def test_a_menu_that_refines_the_results_is_no_step(serve, web):
    homes = [home for street in STREETS.values() for home in street]
    rows = "".join(f"<tr><td>Bin {n}<td>{homes[n % 4]}" for n in range(7))
    menu = MENU.format("".join(f"<option>{home}" for home in homes))
    results = f"<form>{menu}<button>Filter</button></form><table><tr><th>Bin<th>Home{rows}</table>"

    def answer(asked):
        if asked.path == "/":
            return page(POSTCODE)
        return page(results if asked.get("code") == "AB1" else "<p>No results found.</p>")

    records = query(serve(answer).url, "postcode=AB1", limit=2, web=web, learns=False).all()
    assert [record["bin"] for record in records] == ["Bin 0", "Bin 1"]
