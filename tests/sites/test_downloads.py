"""Each record's documents: which links are fetched, what is a failure, and what is fetched again."""

import csv
import json
import secrets
from collections import Counter
from hashlib import sha256
from urllib.request import urlopen

import pytest

import deepwell
from deepwell import Example, IncompleteError, Page, UsageError, learn, limits, query
from deepwell.fetching import transport
from deepwell.pages.visible import VisiblePage
from deepwell.sites.combined.filters import filter_by_terms
from deepwell.sites.combined.plan import SitePlan
from deepwell.sites.combined.site_run import SiteRun
from deepwell.sites.downloads.finding import ListLinks
from deepwell.sites.downloads.kinds import Downloads
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.reading.records import read
from deepwell.sites.terms.syntax import Term
from tests.support.casebook import Casebook, facts, grid, page, site
from tests.support.server import CUT, Answer, redirect
from tests.support.serving import running

LOGIN = page("<form><input name=user><input type=password name=word></form>")
UNKNOWN_ERROR = page("<p>Palvelu ei ole juuri nyt käytettävissä.</p>")


def content(name):
    return f"%PDF-1.4 {name}".encode()


def pdf(name, **headers):
    return Answer(content(name), headers={"Content-Type": "application/pdf", **headers})


class Filings(Casebook):
    """`in_row` and `on_page` give a case's markup, and `files` answers every other address."""

    headings = ("Number", "Title", "More")

    def __init__(self, in_row="", on_page="", files=lambda asked: pdf(asked.target), count=7):
        super().__init__(count)
        self.in_row, self.on_page, self.files = in_row, on_page, files

    def __call__(self, asked):
        return super().__call__(asked) or self.files(asked)

    def fill(self, markup, case):
        n = case["number"].removeprefix("C-")
        return markup(n) if callable(markup) else markup.format(n=n, token=secrets.token_hex(12))

    def cells(self, case):
        return *super().cells(case), self.fill(self.in_row, case)

    def results(self, number):
        return (
            f'<a href="/guide.pdf">Guide</a> <a href="/all.csv">Export</a>{super().results(number)}'
        )

    def record(self, case, tab, asked):
        values = facts(title=case["title"], judge=case["judge"])
        return f"<h1>{case['number']}</h1>{values}{self.fill(self.on_page, case)}"


NUMBERS = [case["number"].removeprefix("C-") for case in Filings().rows]


def taught(markup, *records):
    return learn([Example(Page(page(markup)), list(records))])


BOOK = Filings()
LIST = taught(
    BOOK.results(1), *({"number": row["number"], "title": row["title"]} for row in BOOK.rows[:2])
)
DETAIL = taught(BOOK.record(BOOK.rows[0], "", None), {"judge": BOOK.rows[0]["judge"]})


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "papers"


@pytest.fixture
def ask(web, folder):
    def run(server, **options):
        saved = site(server, wrapper=LIST)
        return query(saved, download=folder, web=web, learns=False, **options)

    return run


@pytest.fixture
def kept(folder):
    def contents(records):
        """The contents of each record's files."""
        for file in (file for record in records for file in record["_files"]):
            assert sha256((folder / file["path"]).read_bytes()).hexdigest() == file["sha256"]
        return [[(folder / file["path"]).read_bytes() for file in r["_files"]] for r in records]

    return contents


def each(*names):
    return [[content(name.format(n=n)) for name in names] for n in NUMBERS]


def paths(server):
    return Counter(asked.path for asked in server.log if asked.path not in ("/", "/robots.txt"))


def incomplete(results):
    with pytest.raises(IncompleteError) as caught:
        results.all()
    assert len(caught.value.records) == len(NUMBERS)
    return caught.value


@pytest.mark.parametrize(
    ("markup", "target"),
    [
        ('<a href="/f/{n}/vote.PDF#page=2">Claim</a>', "/f/{n}/vote.PDF"),
        ('<a href="/x?k={n}" download>Hae</a>', "/x?k={n}"),
        ('<a href="/x?k={n}" type="application/pdf">Hae</a>', "/x?k={n}"),
        ('<a href="/getfile.aspx?id={n}"><img src="/i.png"></a>', "/getfile.aspx?id={n}"),
        ('<a href="/x/{n}">Herunterladen</a>', "/x/{n}"),
        ('<a href="/x/9{n}1">Kartta {n}</a>', "/x/9{n}1"),
        ('<a href="/x/9{n}1"><i class="icon-pdf"></i></a>', "/x/9{n}1"),
        ("""<a href="#" onclick="window.open('/f/{n}.pdf')">Open</a>""", "/f/{n}.pdf"),
        ('<object data="/x/{n}"></object>', "/x/{n}"),
        ('<a href="/upload/{n}/a.pdf">Claim</a>', "/upload/{n}/a.pdf"),
        ('<a href="/archive/download/{n}">PDF</a>', "/archive/download/{n}"),
        ('<a href="/x?k={n}">Minutes</a>', "/x?k={n}"),
        ('<a href="/x?k={n}">Read the judgment in full (PDF, 12 KB)</a>', "/x?k={n}"),
    ],
)
def test_a_rows_documents_are_kept_once(serve, ask, kept, markup, target):
    server = serve(Filings(markup))
    first = ask(server).all()
    assert kept(first) == each(target)
    assert first[0]["_files"][0]["url"] == server.url + target.format(n=NUMBERS[0])
    # One request shows that the rows' first links are pages.
    assert paths(server).total() == len(NUMBERS) + 1
    server.log.clear()
    assert [r["_files"] for r in ask(server)] == [r["_files"] for r in first]
    assert paths(server) == {"/case": 1}


def test_a_rows_own_link_may_be_a_document(serve, ask, kept):
    book = Filings()
    server = serve(lambda asked: pdf(asked.get("id")) if asked.path == "/case" else book(asked))
    assert kept(ask(server).all()) == each("C-{n}")


COMMANDS = (
    '<a href="/track?id={n}">Seuraa</a> <a href="/fylgjast?id={n}">Fylgjast með máli</a> '
    '<a href="/documents/archive/8{n}">PDF</a> '
    '<a href="/x/8{n}" data-method="post">Hae</a> <a href="/delete/{n}/a.pdf">a.pdf</a> '
    '<a href="/file/r/8{n}" aria-label="Delete the old plan {n}.pdf"></a> '
    '<a href="/r/{n}.pdf">Remove {n}.pdf</a> <a href="/vakta?id=8{n}">Vakta</a> <a href="/y/8{n}">Delete</a> <a href="/file/z?id={n}">Track this file</a>'
)


def test_a_link_that_may_act_is_never_requested(serve, ask, kept):
    server = serve(Filings(COMMANDS, f"<p>{COMMANDS}</p><ul><li>{COMMANDS}</ul>"))
    assert kept(ask(server, detail=DETAIL).all()) == each()
    assert set(paths(server)) == {"/case"}


def test_pages_give_their_documents_in_order_and_not_the_sites(serve, ask, kept):
    table = grid(
        ("Title", "File"),
        [
            ("Plan", '<a href="/get?id={n}&n=0">View</a>'),
            ("Letter", '<a href="/get?id={n}&n=1">Change of use</a>'),
            ("Conditions", '<a href="/get?id=12&n=0">View</a>'),
        ],
    )
    others = '<a href="/help.pdf">Help</a> <ul><li>By <a href="/people/9{n}">Ann {n}</a></ul>'
    last = '<iframe src="/f/{n}.pdf"></iframe><a href="/row/{n}.pdf">Again</a>'

    def files(asked):
        return (
            page(f"<h1>Person {asked.path}</h1>") if "people" in asked.path else pdf(asked.target)
        )

    server = serve(Filings('<a href="/row/{n}.pdf">PDF</a>', others + table + last, files))
    results = ask(server, detail=DETAIL)
    names = "/row/{n}.pdf", "/get?id={n}&n=0", "/get?id={n}&n=1", "/get?id=12&n=0", "/f/{n}.pdf"
    assert kept(results.all()) == each(*names)
    assert paths(server)["/get"] == 2 * len(NUMBERS) + 1
    assert sum("people" in path for path in paths(server)) == 2
    assert (results.count, results.pages, results.files) == (7, 9, 35)
    assert "_files" in results.columns
    assert "papers" not in json.dumps(results.site.to_data())


def test_a_heading_holds_for_the_links_straight_below_it(serve, ask, kept):
    links = '<p><a href="/x/9{n}1">Kartta</a><p><a href="/x/9{n}2">Lupa</a>'
    after = '<p>Two files<p><a href="/vakta?id=8{n}">Vakta</a>'
    server = serve(Filings("", f"<h2>Attachments</h2>{links}{after}"))
    assert kept(ask(server, detail=DETAIL).all()) == each("/x/9{n}1", "/x/9{n}2")


@pytest.mark.parametrize(
    ("between", "targets"),
    [
        ('<meta http-equiv=refresh content="0;url=/raw?id={n}">', ["/raw?id={n}"]),
        ('<script>location.href = "/raw/{n}.pdf"</script>', ["/raw/{n}.pdf"]),
        ('<iframe src="/raw?id={n}"></iframe>', ["/raw?id={n}"]),
        (
            '<a href="/raw/{n}-a.pdf">A</a> <a href="/raw/{n}-b.pdf">B</a> <a href="/faq.pdf">?</a>',
            ["/raw/{n}-a.pdf", "/raw/{n}-b.pdf"],
        ),
    ],
)
def test_a_page_may_stand_between_a_link_and_its_documents(serve, ask, kept, between, targets):
    def files(asked):
        is_between = asked.path == "/papers"
        return page(between.format(n=asked.get("id"))) if is_between else pdf(asked.target)

    server = serve(Filings('<a href="/papers?id={n}">Documents</a>', files=files))
    assert kept(ask(server).all()) == each(*targets)


def test_a_viewer_may_show_every_document_at_one_address(serve, ask, kept):
    def files(asked):
        if asked.path == "/viewdoc":
            return page('<embed src="/current.pdf">')
        return pdf(server.asked("/viewdoc")[-1].get("id"))

    server = serve(Filings('<a href="/viewdoc?id={n}">View</a>', files=files))
    assert kept(ask(server).all()) == each("{n}")


def test_a_download_link_is_tried_though_the_first_gave_pages(serve, ask, kept):
    notices = {NUMBERS[0]: "<p>This is not yet public.", NUMBERS[1]: "<p>Please ask the clerk."}

    def files(asked):
        return page(notices[asked.get("id")]) if asked.get("id") in notices else pdf("x")

    error = incomplete(ask(serve(Filings('<a href="/x?id={n}">Download</a>', files=files))))
    assert [len(files) for files in kept(error.records)] == [0, 0, 1, 1, 1, 1, 1]


def test_a_document_that_only_a_script_opens_is_told(serve, ask):
    server = serve(Filings('<a href="javascript:fetchIt(9{n})">Download</a>'))
    assert "only a script" in str(incomplete(ask(server)))
    assert ask(serve(Filings('<a href="#" onclick="window.print()">PDF</a>'))).all()


@pytest.mark.parametrize(
    ("link", "reply"),
    [
        ("/{n}.pdf", Answer("No such file", headers={"Content-Type": "application/pdf"})),
        ("/{n}.docx", Answer("", headers={"Content-Disposition": "attachment; filename=a.docx"})),
        ("/x/{n}", page("<div id=app></div>")),
        ("/doc/{n}", Answer(LOGIN, headers={"Content-Disposition": "inline; filename=in.html"})),
    ],
)
def test_a_message_under_a_files_name_is_not_kept(serve, ask, kept, link, reply):
    server = serve(Filings(f'<a href="{link}">PDF</a>', files=lambda _: reply))
    assert kept(incomplete(ask(server)).records) == each()


def test_a_viewer_leads_on_to_its_document(serve, ask, kept):
    def files(asked):
        if asked.path.startswith("/raw"):
            return pdf(asked.target)
        if asked.path == "/viewdoc":
            return page(f'<embed src="/raw?id={asked.get("id")}">')
        return page(f'<a href="/other.pdf">Other</a><a href="/raw{asked.path}">Get it</a>')

    links = (
        '<a href="/{n}/a.pdf">a</a><a href="/raw/{n}/a.pdf">b</a><a href="/viewdoc?id={n}">c</a>'
    )
    server = serve(Filings(links, files=files))
    assert kept(ask(server).all()) == each("/raw/{n}/a.pdf", "/raw?id={n}")
    assert paths(server)["/raw/700/a.pdf"] == 1


@pytest.mark.parametrize(
    ("name", "media_type", "body"),
    [
        ("fix.patch", "text/plain", "+ raise Error"),
        ("saved.html", "application/octet-stream", "<html>Saved"),
        ("data.json", "application/json", "{}"),
    ],
)
def test_an_attachment_may_be_text(serve, ask, kept, name, media_type, body):
    def files(asked):
        return Answer(body, headers={"Content-Type": media_type})

    records = ask(serve(Filings(f'<a href="/file{{n}}/{name}">download</a>', files=files))).all()
    assert kept(records) == [[body.encode()]] * len(NUMBERS)
    assert records[0]["_files"][0]["path"].endswith(name.partition(".")[2])


def test_another_host_gets_no_cookie(serve, ask, kept):
    bucket = serve(lambda asked: pdf(asked.path), host="localhost")
    book = Filings(
        '<a href="/doc/{n}">Get</a>',
        files=lambda asked: redirect(bucket.url + asked.path, **{"Set-Cookie": "sid=1; Path=/"}),
    )
    server = serve(book)
    assert kept(ask(server).all()) == each("/doc/{n}")
    assert server.log[-1].headers["cookie"] == "sid=1"
    assert not any("cookie" in asked.headers for asked in bucket.log)


@pytest.mark.parametrize(
    ("link", "failing"),
    [
        ('<a href="/doc?id={n}">View</a>', NUMBERS[3]),
        ('<a href="/x/9{n}?id={n}">Kartta {n}</a>', NUMBERS[0]),
    ],
)
@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (LOGIN, "login page"),
        (UNKNOWN_ERROR, "a page in place of a document"),
        (Answer(UNKNOWN_ERROR, headers={"Content-Type": "application/pdf"}), "a page in place"),
        (Answer('{"ok": false}', headers={"Content-Type": "application/json"}), "a page in place"),
        (
            Answer(UNKNOWN_ERROR, headers={"Content-Disposition": "attachment; filename=a.docx"}),
            "a page in place",
        ),
        (Answer("Ei löydy", headers={"Content-Type": "text/plain"}), "a page in place"),
        (None, "404"),
        (CUT, "broke"),
        (pdf("x" * 20_000), "limit for a document"),
    ],
)
def test_a_missing_document_makes_the_run_incomplete(
    serve, ask, kept, monkeypatch, link, failing, reply, message
):
    monkeypatch.setattr(transport, "_BACKOFF_SECONDS", ())
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 10_000)
    book = Filings(
        link, files=lambda asked: reply if asked.get("id") == failing else pdf(asked.get("id"))
    )
    error = incomplete(ask(serve(book)))
    assert "1 of the documents" in str(error) and message in str(error)
    assert kept(error.records) == [[] if n == failing else [content(n)] for n in NUMBERS]


@pytest.mark.parametrize("reply", [LOGIN, UNKNOWN_ERROR])
def test_it_is_told_if_every_document_fails(serve, ask, reply):
    server = serve(Filings('<a href="/doc?id={n}">View</a>', files=lambda _: reply))
    assert "7 of the documents" in str(incomplete(ask(server)))


def test_a_page_in_place_of_a_document_is_asked_for_once_more(serve, ask, kept):
    def files(asked):
        return pdf(asked.path) if len(server.asked(asked.path)) > 1 else UNKNOWN_ERROR

    server = serve(Filings('<a href="/doc/{n}">View</a>', files=files))
    assert kept(ask(server).all()) == each("/doc/{n}")


def test_robots_txt_holds(serve, ask):
    server = serve(Filings('<a href="/f/{n}.pdf">PDF</a>'), robots="User-agent: *\nDisallow: /f/")
    assert "does not allow robots" in str(incomplete(ask(server)))
    assert set(paths(server)) == {"/case"}


@pytest.mark.parametrize(("name", "again"), [("sid", 0), ("t", 1)])
def test_a_token_in_the_address_fetches_nothing_again(serve, ask, kept, folder, name, again):
    server = serve(
        Filings(
            f'<a href="/doc?id={{n}}&{name}={{token}}">View</a>',
            files=lambda asked: pdf(asked.get("id")),
        )
    )
    assert kept(ask(server).all()) == each("{n}")
    token = server.asked("/doc")[0].get(name).encode()
    assert not any(token in path.read_bytes() for path in folder.iterdir())
    server.log.clear()
    assert kept(ask(server).all()) == each("{n}")
    assert paths(server)["/doc"] == again


def test_a_token_may_be_all_that_names_a_document(serve, ask, kept):
    names = {}

    def links(n):
        tokens = {secrets.token_hex(12): f"{n}{letter}" for letter in "ab"}
        names.update(tokens)
        return "".join(f'<a href="/doc?token={token}">View</a>' for token in tokens)

    server = serve(Filings(links, files=lambda asked: pdf(names[asked.get("token")])))
    for _ in range(2):
        assert kept(ask(server).all()) == each("{n}a", "{n}b")
    assert paths(server)["/doc"] == 2 * len(NUMBERS)


def test_a_code_that_is_an_id_gives_the_new_document(serve, ask, kept):
    server = serve(Filings('<a href="/doc?id={token}">View</a>'))
    first, second = (kept(ask(server).all()) for _ in range(2))
    assert all(old != new for old, new in zip(first, second, strict=True))


def test_postback_links_are_sent_once(serve, ask, kept):
    def link(target, text):
        return f"""<a href="javascript:__doPostBack('gvDocuments${target}','')">{text}</a>"""

    rows = [(f"Plan {k}", link(f"ctl0{k}$lnk", "View"), link(f"ctl0{k}$x", "Eyða")) for k in (2, 3)]
    hidden = "<input type=hidden name=__EVENTTARGET><input type=hidden name=__EVENTARGUMENT>"
    form = f'<form method=post action="/post"><input type=hidden name=state value={{n}}>{hidden}{grid("abc", rows)}</form>'
    server = serve(
        Filings("", form, lambda asked: pdf(asked.get("state") + asked.get("__EVENTTARGET")))
    )
    for _ in range(2):
        records = ask(server, detail=DETAIL).all()
        assert kept(records) == each("{n}gvDocuments$ctl02$lnk", "{n}gvDocuments$ctl03$lnk")
    assert paths(server)["/post"] == 2 * len(NUMBERS)


def test_a_site_that_serves_the_open_records_files(serve, ask, kept):
    def files(asked):
        return pdf(server.asked("/case")[-1].get("id"))

    server = serve(Filings("", '<ul><li><a href="/file?n=0">Plan</a></ul>', files))
    for _ in range(2):
        assert kept(ask(server, detail=DETAIL).all()) == each("C-{n}")
    assert paths(server)["/file"] == len(NUMBERS)


def test_resuming_fetches_only_what_is_missing(serve, ask, kept, folder, tmp_path):
    server, journal = serve(Filings('<a href="/f/{n}.pdf">PDF</a>')), tmp_path / "run.resume"
    with ask(server, journal=journal) as results:
        first = [next(results) for _ in range(6)]
    (folder / first[0]["_files"][0]["path"]).unlink()
    server.log.clear()
    assert kept(ask(server, journal=journal, resume=True).all()) == each("/f/{n}.pdf")
    assert set(paths(server)) == {"/case", "/f/700.pdf", "/f/718.pdf"}
    with pytest.raises(UsageError, match="another query"):
        query(site(server, wrapper=LIST), journal=journal, resume=True)


def test_the_addresses_in_a_json_answer_are_its_links(serve, web, kept, folder):
    def answer(asked):
        items = [
            {
                "id": n,
                "url": f"/case/{n}",
                "thumb": f"/t/{n}.jpg",
                "more": [{"href": f"/f/{n}.pdf"}],
                "follow": f"/follow/{n}",
            }
            for n in NUMBERS
        ]
        if asked.path == "/":
            return Answer(
                json.dumps({"total": 7, "items": items}),
                headers={"Content-Type": "application/json"},
            )
        return page(f"<h1>{asked.path}</h1>") if "case" in asked.path else pdf(asked.path)

    server = serve(answer)
    records = query(site(server), raw=True, download=folder, web=web, learns=False).all()
    assert kept(records) == each("/f/{n}.pdf")
    assert paths(server).total() == len(NUMBERS) + 2


@pytest.mark.parametrize(
    ("markup", "are_held"), [("", True), ('<a href="/{n}.pdf">PDF</a>', False)]
)
def test_an_api_is_no_way_to_links_that_no_field_holds(markup, are_held):
    view = VisiblePage(Page(page(Filings(markup).results(1)), url="http://site.test/"))
    assert ListLinks(read(view, LIST)).are_in_records == are_held


def test_the_command_a_combination_and_the_server(serve, cli, kept, folder, tmp_path):
    for name in "ab":
        server = serve(Filings('<a href="/f/{n}.pdf">PDF</a>'))
        site(server, wrapper=LIST).save(tmp_path / f"{name}.json")
    deepwell.combine([tmp_path / "a.json", tmp_path / "b.json"]).save(tmp_path / "all.json")
    assert cli("query", "all.json", "--download", folder, "-o", "all.csv").returncode == 0
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        records = [{"_files": json.loads(row["_files"])} for row in csv.DictReader(file)]
    assert kept(records) == 2 * each("/f/{n}.pdf")
    with running("serve", tmp_path / "a.json", "--port", 0, "--download", folder) as url:
        assert kept(json.load(urlopen(f"{url.rstrip('/')}/a"))["records"]) == each("/f/{n}.pdf")


def test_a_filtered_site_fetches_only_the_documents_of_its_matches(serve, web, kept, folder):
    server = serve(Filings('<a href="/f/{n}.pdf">PDF</a>'))
    plan = SitePlan("a", site(server, wrapper=LIST), {})
    plan.filters.append(filter_by_terms("title", [Term("title", "Mill 39")]))
    run = SiteRun(plan, RunOptions(downloads=Downloads(folder)))
    assert kept(list(run.records(web))) == [[content("/f/703.pdf")]]
    assert set(paths(server)) == {"/case", "/f/703.pdf"}
    assert not run.problems


def test_a_cluster_is_refused(serve, ask, tmp_path):
    with pytest.raises(UsageError, match="--download"):
        deepwell.query_on_cluster(ask(serve(Filings())), tmp_path / "parts", "local")
