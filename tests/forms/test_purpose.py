import pytest

from deepwell.forms import read_forms
from deepwell.pages.page import Page
from tests.forms.markup import checkables, select, summary

NAME, MAIL = "Name <input name=n>", "E-mail <input type=email name=m>"
PASSWORD = "Password <input type=password name=p>"
LICENCE = f"{NAME} Licence number <input name=l> Town <input name=t>"


def post(body, button, action="/x"):
    return f"<form method=post action={action}>{body} <button>{button}</button></form>"


def named(name, body, action):
    return f"<form name={name} method=post action={action}>{body} <button>OK</button></form>"


PURPOSES = [
    ("search", "<form action=/x><input name=x></form>"),
    ("search", f"<form action=/x>Kind {select('k', 'A', 'B')} <button>Apply</button></form>"),
    ("search", post(NAME, "Szukaj")),
    ("search", post(NAME, "検索")),
    ("search", post(MAIL, "Look up")),
    ("search", post(NAME, "Search the register", "/register")),
    ("search", post(NAME, "Search archive")),
    ("search", post(NAME, "Show")),
    ("search", "<title>Licence lookup</title>" + post("Number <input name=n>", "Submit")),
    ("search", post(f"County {select('c', 'All counties', 'Kent')}", "Go")),
    ("search", f"<form action=/contacts>{NAME} <button>Go</button></form>"),
    ("search", post(LICENCE, "Submit")),
    ("search", post("Aktenzeichen <input name=a> Gericht <input name=g>", "OK")),
    ("search", f"<form>{LICENCE} <button>Submit</button></form>"),
    ("action", post(f"<h1>Renew a licence</h1>{LICENCE}", "Submit")),
    ("action", post(LICENCE.replace("name=l", "name=l required"), "Submit")),
    ("action", post(f"{LICENCE} Phone <input name=p>", "Submit")),
    ("action", "<title>Search results</title>" + post("Your name <input name=n>", "Submit")),
    ("action", post(f"<h1>Settings</h1>Digest {select('d', 'All posts', 'Replies')}", "OK")),
    ("action", f"<form>{NAME} Guests <input name=g> <button>Submit</button></form>"),
    ("login", post("Verification code <input name=c>", "Verify")),
    ("login", post(NAME + PASSWORD, "Go")),
    ("login", post(MAIL, "Continue", "/login")),
    ("signup", post(MAIL + PASSWORD * 2, "Go")),
    ("signup", post(MAIL, "Subscribe", "/search/alerts")),
    ("signup", f"<form action=/x>{MAIL} <button>OK</button></form>"),
    ("contact", post(f"{NAME} <textarea name=t></textarea>", "Submit")),
    ("contact", post(NAME, "Enviar")),
    ("action", post(NAME, "Submit")),
    ("action", post(NAME, "Save search", "/search")),
    ("action", post(NAME, "OK", "/searches/create")),
    ("action", post("Find <input name=q>", "Find and replace")),
    ("action", post(NAME, "Löschen")),
    ("action", post("", "Log out")),
    ("action", post(checkables("radio", "r", "Cats", "Dogs"), "Submit")),
    ("action", post(checkables("radio", "r", "Cats", "Dogs"), "Vote</button><button>View results")),
    ("action", post(select("action", "---", "Delete selected rows"), "Go", "/search")),
    ("action", post("<input type=file name=f>", "Go", "/search")),
    ("action", post(f"{NAME} <input type=file name=f>", "Submit", "/search")),
    ("action", post(f"{NAME} <input type=file name=f><button type=button>Find</button>", "OK")),
    ("action", post(f"{NAME} <input type=file name=f><button>Find</button>", "Upload")),
    ("search", post(f"{NAME} Or by picture <input type=file name=f>", "Search")),
    ("search", named("insertForm", NAME, "/db/search.do")),
    ("search", named("insertForm id=searchTab", NAME, "/index.php?route=/firms/search")),
    (
        "action",
        named("insertForm id=searchTab", NAME, "/index.php?route=/firms/add&back=/firms/search"),
    ),
    ("action", named("insertForm", NAME, "/db/row.do")),
    ("action", named("createForm", NAME, "/my/searches")),
    ("action", named("editForm", NAME, "/search/settings")),
    ("action", named("saveForm", NAME, "/search")),
    ("action", named("editForm", "A <input name=a value=x> B <input name=b value=y>", "/search")),
    ("contact", named("addForm", f"{NAME} <textarea name=t></textarea>", "/search")),
    ("action", f"<form hidden action=/x>{select('c', 'Narrow', 'Wide')}<button>OK</button></form>"),
    (
        "action",
        "<form hidden method=post action=/x><p><label><input type=checkbox name=a> Logo</label>"
        "<p>Tree <input type=checkbox name=tree><p>Dark <input type=checkbox name=dark>"
        f"<p>Sort by {select('sort', 'Name', 'Date')}<p>Tips <input type=checkbox name=t></form>",
    ),
    ("action", "<form hidden id=settings action=/x>Rows <input name=r><button>OK</button></form>"),
    (
        "search",
        f"<form hidden action=/x>{select('c', 'All towns', 'Ash')}<button>OK</button></form>",
    ),
    ("action", "<form action=/x>Quantity <input name=n> <button>Add to cart</button></form>"),
]


@pytest.mark.parametrize(("purpose", "markup"), PURPOSES)
def test_purpose(read, purpose, markup):
    assert read(markup).purpose == purpose


PICKER = '<input role=combobox placeholder="Search members">'


@pytest.mark.parametrize(
    ("purpose", "markup"),
    [
        ("search", f"{PICKER}<button>Login</button>"),
        ("search", '<input placeholder="Firmen suchen"><button>Anmelden</button>'),
        ("search", '<input placeholder="Search users"><button>New</button><button>Import</button>'),
        ("login", '<input placeholder="User name"><button>Login</button>'),
        ("action", f"{PICKER}<button>Add</button>"),
        ("action", '<input placeholder="Search name"><button>Save</button>'),
        ("action", '<input placeholder="Name your search"><button>Add to favourites</button>'),
    ],
)
def test_a_button_that_only_stands_near_a_search_box(web, purpose, markup):
    assert read_forms(Page(markup), web=web)[0].purpose == purpose


def test_bulk_actions_and_files_are_no_conditions(read):
    rows = "<tr><td><input type=checkbox name=id><td>Ash<td>Open" * 2
    body = f"""{NAME} <input type=file name=f> {select("action2", "Mehr", "In den Papierkorb")}
        Action {select("action", "All", "Delete")}<table><tr><th><th>Town<th>State{rows}</table>"""
    assert summary(read(post(body, "Search"))) == ["Name: text n", "Action: enum action"]


def get(body, button="Go", action="/x"):
    return f"<form action={action}>{body} <button>{button}</button></form>"


CODE, SIZE = "Code <input name=c>", f"Size {select('z', 'S', 'M')}"
BOOKING = "Booking reference <input name=r> Surname <input name=n>"
LISTS = f"Member number <input name=m> List {select('l', 'All lists', 'Offers')}"
STAY = "Check-in <input name=a> Check-out <input name=b>"
SIDE_EFFECT = {
    "a check-in, by its button": get(BOOKING, "Check in"),
    "a check-in, by its heading": "<h1>Online check-in</h1>" + get(BOOKING, "Continue"),
    "a check-in, by its page": "<title>Check in online</title>" + get(BOOKING),
    "a check-in, by its address": get(BOOKING, action="/checkin/start"),
    "leaving a list, by its address": get(LISTS, action="/lists/unsubscribe.php"),
    "leaving a list, by its legend": get(f"<legend>Unsubscribe</legend>{LISTS}", "OK"),
    "leaving a list, in German": get(CODE, "Abbestellen"),
    "a hidden command": get(f"<input type=hidden name=do value=subscribe>{CODE}"),
    "subscribing to a search": get("<input name=q>", "OK", "/search/subscribe"),
    "a poll": get(f"<p>Cats or dogs?<p>{checkables('radio', 'r', 'Cats', 'Dogs')}", "Submit"),
    "a rating": get(f"<input type=hidden name=poll_id value=3>{select('r', 1, 2, 3)}"),
    "a basket, by a hidden name": get(f"<input type=hidden name=add-to-cart value=7>{SIZE}"),
    "a basket, by a link": f"<form action=/x>{SIZE} <a href=#>Add to basket</a></form>",
    "redeeming, by its button": get(CODE, "Redeem"),
    "redeeming, by its text": get(f"<p>Type the code to redeem your gift.<p>{CODE}"),
    "redeeming, behind Verify": get(CODE, "Verify", "/redeem"),
    "a voucher": get("Voucher number <input name=v>", "Apply"),
}
ONLY_READS = {
    "a hotel": get(STAY),
    "a hotel with headings for captions": get(
        "<h4>Check-in</h4><input name=a><h4>Check-out</h4><input name=b>"
    ),
    "a hotel with a calendar link": get(f"{STAY} <a href=#>Pick a check-in day</a>"),
    "a hotel under a sales pitch": "<h2>Check in somewhere new</h2>" + get(STAY, "Search"),
    "a site box on a check-in page": "<h1>Online check-in</h1>" + get("<input name=q>"),
    "a record of votes": "<h1>Votes</h1>" + get(f"{NAME} Year <input name=y>"),
    "a lookup of one vote": "<h1>Find a vote</h1>" + get(CODE, action="/vote-search"),
    "an article's address": get(NAME, action="/news/how-to-unlock-a-door"),
    "a link beside it": "<a href=/s>Subscribe</a>" + get(NAME),
    "radios that filter": get(f"Status: {checkables('radio', 'r', 'Open', 'Closed')}"),
    "a sort in a basket": "<h1>Your basket</h1>" + get(f"Sort by {select('s', 'Name', 'Price')}"),
    "an icon with a framework's id": """<form method=post action=/x><input name=search>
        <input type=submit id=edit-submit value=""></form>""",
}


@pytest.mark.parametrize("markup", SIDE_EFFECT.values(), ids=SIDE_EFFECT)
def test_a_get_form_with_side_effects_is_no_search(read, markup):
    form = read(markup)
    assert form.purpose != "search"
    assert form.submit is None


@pytest.mark.parametrize("markup", ONLY_READS.values(), ids=ONLY_READS)
def test_a_search_may_mention_side_effects(read, markup):
    assert read(markup).purpose == "search"


@pytest.mark.parametrize(
    ("buttons", "expected"),
    [
        ("<input type=reset><button>Save search</button><button>Search</button>", "Search"),
        ("<button>Clear</button><button>Delete</button><button>Go</button>", "Go"),
        ("<button>Advanced search</button><input type=image alt=Find>", "Find"),
        ("<a href='javascript:go()'>Search</a>", "Search"),
        ("<input type=reset><button type=button>Help</button>", None),
    ],
)
def test_the_button_that_runs_the_search(read, buttons, expected):
    form = read(f"<form action=/find>Words <input name=q> {buttons}</form>")
    assert (form.submit and form.control(form.submit).label) == expected


def test_a_form_that_wraps_a_login_box_and_a_search(web):
    page = Page(f"""<form method=post><header>User <input name=u> {PASSWORD}
        <input type=submit value="Log in"></header><h1>Permits</h1>
        <p>{NAME}<p>Town <input name=t><p><input type=submit value=Search></form>""")
    search, login = read_forms(page, web=web)
    assert (search.purpose, login.purpose) == ("search", "login")
    assert summary(search) == ["Name: text n", "Town: text t"]
    assert search.control(search.submit).label == "Search"


def test_the_main_search_form_comes_first(web):
    page = Page(f"""{post(NAME + PASSWORD, "Log in")}
        <header><form action=/site><input name=q></form></header>
        <form action=/permits>{NAME} Town <input name=t> <button>Search</button></form>""")
    assert [form.conditions[0].domain.controls for form in read_forms(page, web=web)] == [
        ("n",),
        ("q",),
        ("n",),
    ]


def test_a_site_search_in_a_wrapping_form_keeps_its_own_button(read):
    form = read(f"""<form method=post><input name=q> <input type=submit name=site value=Search>
        <h1>Permits</h1><p>{NAME}<p>Kind {select("k", "A", "B")}
        <p><input type=submit name=permits value=Search></form>""")
    site, name, _ = form.conditions
    assert (form.control(site.submit).name, form.control(form.submit).name) == ("site", "permits")
    assert (name.role, name.submit) == ("keyword", None)


def test_the_purpose_and_the_button_are_logged_with_their_reasons(read, caplog):
    caplog.set_level("INFO", "deepwell.forms")
    read("<form><input name=q><button>Delete</button><button>Find</button></form>")
    read("<form><input name=u><input type=password name=p value=secret></form>")
    assert caplog.messages == [
        "The form with controls [q] has the purpose 'search': its button says search.",
        "The form with controls [q] is submitted by 'Find': a search button, the best of 1 that may search.",
        "The form with controls [u] [p] has the purpose 'login': it has a password box.",
    ]
