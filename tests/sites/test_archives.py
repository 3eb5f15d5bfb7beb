"""A run is kept in a WARC file, and repeated from it with no network."""

import gzip
import json
import re
import secrets
import socket
import time
from datetime import UTC, date, datetime, timedelta

import pytest
from warcio.archiveiterator import ArchiveIterator

from deepwell import (
    Example,
    FetchError,
    FileError,
    IncompleteError,
    Page,
    Site,
    UsageError,
    Web,
    combine,
    extract,
    learn,
    query,
)
from deepwell.credentials.scrubbing import PLACEHOLDER, Scrubber
from deepwell.fetching.archive.matching import keys_of
from deepwell.fetching.archive.recording import Recording
from deepwell.fetching.archive.replaying import Replaying
from deepwell.fetching.messages import Request
from deepwell.sites.archived_columns import ArchivedColumns
from tests.support import file_sites, registry
from tests.support.registry import Registry
from tests.support.scripted_site import ScriptedSite
from tests.support.server import CUT, Answer, Server, redirect

WRAPPER = registry.wrapper()
TOKEN = "Zq8x/Lm3+Vb7Rt2Kw9Yp4Hn6Jd=="


@pytest.fixture
def kept(tmp_path):
    return tmp_path / "run.warc.gz"


@pytest.fixture(scope="module")
def saved(web):
    """A register's site file, which needs no browser, for any address."""
    server = Server(Registry())
    results = query(server.url, "town=Alder", wrapper=WRAPPER, web=web)
    results.all()
    server.close()
    text = json.dumps(results.site.to_data())
    return lambda url: Site.model_validate_json(text.replace(server.url, url))


def listing(server):
    return Site(url=f"{server.url}/results", wrapper=WRAPPER, submit="none", paging="http")


def records_of(path):
    """Return each WARC record's type, head and content by its id, with its digests checked."""
    with path.open("rb") as file:
        return {
            record.rec_headers["WARC-Record-ID"]: (record.rec_type, record.rec_headers, record.content_stream().read())
            for record in ArchiveIterator(file, check_digests="raise")
        }  # fmt: skip


def test_a_replay_gives_the_same_records_and_verdict_without_dns_or_a_socket(
    serve, kept, monkeypatch
):
    site = listing(serve(Registry()))
    live = query(site, archive=kept)
    records = live.all()
    for name in "getaddrinfo", "create_connection":
        monkeypatch.setattr(socket, name, None)
    monkeypatch.setattr(time, "sleep", None)
    again = query(site.but(rate=0.01), replay=kept)
    assert again.all() == records
    assert again.evidence == live.evidence
    assert list(records[0]) == live.columns
    stored = records_of(kept)
    for record in records:
        kind, head, body = stored[record["_capture"]]
        assert (kind, head.protocol) == ("response", "WARC/1.1")
        assert f">{record['name']}<".encode() in body
        assert head["WARC-Date"][:19] == record["_fetched_at"][:19]
    assert registry.own_fields(extract(kept, WRAPPER)) == registry.own_fields(records)


def test_another_wrapper_extracts_anew(serve, kept):
    site, firms = listing(serve(Registry())), registry.firms(47)
    query(site, archive=kept).all()
    towns = [{"place": firm["town"], "code": firm["id"]} for firm in firms]
    other = learn([Example(Page(registry.page(registry.table(firms[:6]))), towns[:2])])
    records = query(site, wrapper=other, replay=kept)
    assert [{"place": row["place"], "code": row["code"]} for row in records] == towns


def test_a_request_that_the_archive_lacks_is_an_error_that_names_it(serve, saved, kept):
    server = serve(Registry())
    query(saved(server.url), "town=Birch", limit=3, archive=kept).all()
    server.log.clear()
    with pytest.raises(FetchError, match=r"has no answer to GET \S+town=Cedar"):
        query(saved(server.url), "town=Cedar", replay=kept).all()
    with pytest.raises(IncompleteError, match=r"has no answer to GET \S+page=2"):
        query(saved(server.url), "town=Birch", replay=kept).all()
    assert not server.log


@pytest.mark.parametrize("is_guessed", [False, True])
def test_another_wrapper_needs_no_column_for_the_conditions(serve, saved, kept, is_guessed):
    site, firms = saved(serve(Registry()).url), registry.firms(6)
    site = site.but(wrapper=None, profile=None) if is_guessed else site
    terms = ["town=Birch", "founded=1991-01-01..2001-01-01"]
    records = query(site, terms, archive=kept, learns=False).all()
    names = [{"firm": firm["name"]} for firm in firms[:2]]
    other = learn([Example(Page(registry.page(registry.table(firms))), names)])
    again = query(site, terms, wrapper=other, replay=kept).all()
    assert [row["firm"] for row in again] == [row["name"] for row in records]
    assert len(again) > Registry.size


def test_a_missing_request_is_an_error_even_if_the_run_could_do_without_it(
    serve, saved, kept, monkeypatch
):
    site, firms = saved(serve(Registry()).url), registry.firms(6)
    query(site, "town=Birch", archive=kept).all()
    names = [{"firm": firm["name"]} for firm in firms[:2]]
    other = learn([Example(Page(registry.page(registry.table(firms))), names)])
    # Without the town in its rows, the query calls for a control query.
    monkeypatch.setattr(ArchivedColumns, "added_to", lambda _, page: page)
    with pytest.raises(IncompleteError, match="has no answer"):
        query(site, "town=Birch", wrapper=other, accept_unproven=True, replay=kept).all()


def test_retries_and_failures_are_kept_and_repeated(serve, kept, monkeypatch):
    monkeypatch.setattr("deepwell.fetching.transport._BACKOFF_SECONDS", (0, 0))
    register, faults = Registry(), {"2": [Answer("Busy", 503)], "4": [CUT] * 9}
    site = listing(serve(lambda asked: (faults.get(asked.get("page")) or [register(asked)]).pop()))
    outcomes = []
    for option in "archive", "replay":
        with pytest.raises(IncompleteError, match="broke") as raised:
            query(site, **{option: kept}).all()
        outcomes.append((raised.value.records, raised.value.problems))
    assert outcomes[0] == outcomes[1]
    assert len(outcomes[0][0]) == 30
    assert b"Busy" in gzip.decompress(kept.read_bytes())
    assert len(list(extract(kept, WRAPPER))) == 30


def test_a_batch_a_combination_and_relative_dates_replay_on_a_later_day(
    serve, saved, kept, tmp_path, monkeypatch
):
    register = Registry()
    register.rows[2]["founded"] = str(date.today() - timedelta(3))
    for name in "ab":
        saved(serve(register).url).save(tmp_path / f"{name}.json")
    both = combine([tmp_path / "a.json", tmp_path / "b.json"])
    asked = {"queries": ["founded=-5d..", "town=Birch"], "accept_unproven": True}
    records = query(both, **asked, archive=kept).all()
    assert len({record["_capture"] for record in records}) == 6

    class Later(datetime):
        @classmethod
        def now(cls, zone=None):
            return datetime.now(zone) + timedelta(40)

    monkeypatch.setattr("deepwell.clock.datetime", Later)
    assert query(both, **asked, replay=kept).all() == records


def test_a_row_with_no_match_cites_the_page_that_says_so(serve, saved, kept):
    site = saved(serve(Registry()).url)
    asked = {"queries": [{"Firm": "Works 47"}, {"Firm": "Zzyzx"}], "map": {"Firm": "name"}}
    found, none = query(site, **asked, archive=kept).all()
    assert none["_match"] == "none"
    assert b"No firms match" in records_of(kept)[none["_capture"]][2]
    assert query(site, **asked, replay=kept).all() == [found, none]


def test_extract_reads_a_page_of_one_row_as_its_run_did(serve, kept):
    def cards(*names):
        items = (f"<div class=hit><b>{name}</b> <i>In {name}</i></div>" for name in names)
        return registry.page(f"<p>{len(names)} results</p>{''.join(items)}")

    wrapper = learn([Example(Page(cards("Ash", "Elm", "Oak")), [{"tree": "Ash"}, {"tree": "Elm"}])])
    site = listing(serve(lambda _: cards("Yew"))).but(wrapper=wrapper)
    query(site, archive=kept).all()
    assert [record["tree"] for record in extract(kept)] == ["Yew"]


def test_a_site_file_that_has_changed_since_replays_as_it_was(serve, saved, kept):
    site = saved(serve(Registry()).url)
    records = query(site, "name=Mill", archive=kept).all()
    assert (
        query(site.but(submit="browser", wrapper=None), "name=Mill", replay=kept).all() == records
    )


def test_a_file_answer_names_its_capture(serve, kept):
    server = serve(lambda _: file_sites.file(file_sites.as_csv(file_sites.licences())))
    records = query(f"{server.url}/all.csv", use_form=False, archive=kept).all()
    assert query(f"{server.url}/all.csv", use_form=False, replay=kept).all() == records
    assert records_of(kept)[records[0]["_capture"]][2].count(b"\n") >= len(records)


def test_documents_are_kept_even_if_the_folder_has_them(serve, kept, tmp_path):
    register = Registry(3)

    def answer(asked):
        if asked.path.endswith(".pdf"):
            headers = {"Content-Type": "application/pdf", "Content-Encoding": "gzip"}
            return Answer(gzip.compress(f"%PDF-1.4 {asked.path} %%EOF".encode()), 200, headers)
        return re.sub(r"/firm/(\d+)", r"/files/\1.pdf", register(asked))

    site = listing(serve(answer))
    query(site, download=tmp_path / "first").all()
    records = query(site, download=tmp_path / "first", archive=kept).all()
    assert query(site, download=tmp_path / "second", replay=kept).all() == records
    assert len(list((tmp_path / "second").glob("*.pdf"))) == 3


def test_a_scripted_site_replays_with_its_random_numbers_its_clock_and_its_token(serve, kept):
    scripted = ScriptedSite("""fetch(`/timing?ms=${performance.now()}`), fetch(`/api?_=${Date.now()}&r=${Math.random().toString(36)}`, {
      method: 'POST', headers: {'Content-Type': 'application/json', 'X-CSRF-Token': token},
      body: JSON.stringify({...asked, size: 10, call: crypto.randomUUID(), after: page > 1 ? reply.after : null})})""")
    server = serve(lambda asked: scripted(asked) or "")
    records = query(server.url, "name=Bakery North", learns=False, archive=kept).all()
    server.log.clear()
    assert query(server.url, "name=Bakery North", replay=kept).all() == records
    assert len(records) == 20
    assert not server.log
    stored, content = records_of(kept), gzip.decompress(kept.read_bytes()).decode()
    assert all(row["name"].encode() in stored[row["_capture"]][2] for row in records)
    assert not any(token in content for token in scripted.tokens)


def test_a_resumed_run_adds_to_its_archive_even_if_a_kill_cut_it(serve, kept, tmp_path):
    site, journal = listing(serve(Registry())), tmp_path / "journal"
    with query(site, archive=kept, journal=journal) as stopped:
        first = [next(stopped) for _ in range(25)]
    with pytest.raises(UsageError, match="was not kept in"):
        query(site, archive=tmp_path / "other.warc.gz", journal=journal, resume=True)
    kept.write_bytes(kept.read_bytes()[:-30])
    records = query(site, archive=kept, journal=journal, resume=True).all()
    assert records[:20] == first[:20]
    assert all(record["_capture"] in records_of(kept) for record in records[::10])
    assert registry.own_fields(query(site, replay=kept)) == registry.own_fields(records)


def test_a_replay_goes_past_the_failure_that_the_run_was_resumed_after(serve, kept, tmp_path):
    register = Registry()
    server = serve(lambda asked: Answer("", 501) if asked.get("page") == "4" else register(asked))
    options = {"archive": kept, "journal": tmp_path / "journal"}
    with pytest.raises(IncompleteError):
        query(listing(server), **options).all()
    server.answer = register
    records = query(listing(server), **options, resume=True).all()
    assert query(listing(server), replay=kept).all() == records


def test_bad_input_gets_a_short_error(serve, kept, tmp_path):
    site, other = listing(serve(Registry(12))), tmp_path / "other.warc"
    query(site, archive=kept).all()
    whole = kept.read_bytes()
    for resume in False, True:
        with pytest.raises(UsageError, match="never overwritten"):
            query(site, archive=kept, journal=tmp_path / "journal", resume=resume)
    with pytest.raises(UsageError, match="only one"):
        query(site, archive=other, replay=kept)
    with pytest.raises(UsageError, match=r"as in run\.warc\.gz"):
        query(site, archive=tmp_path / "run.zip")
    with pytest.raises(FileError, match="Cannot read"):
        query(site, replay=other)
    edited = gzip.decompress(whole).replace(b"Mill Works 2<", b"Mill Works 7<")
    no_address = gzip.decompress(whole).replace(b"-URI: http", b"-URL: http")
    for content in b"", b"<p>Text", whole[:-1], whole[:-200], whole[:40], edited, no_address:
        other.write_bytes(content)
        with pytest.raises(FileError, match=r"not the archive of a run|damaged or cut short"):
            query(site, replay=other)
    assert kept.read_bytes() == whole


def test_the_command_says_how_to_report_a_fault(serve, cli, tmp_path):
    register = Registry(pager=lambda *_: "")
    listing(serve(register)).save(tmp_path / "site.json")
    done = cli("query", "site.json")
    assert done.returncode == 3
    assert "add --archive RUN.warc.gz" in " ".join(done.stderr.split())
    live = cli("query", "site.json", "--archive", "run.warc.gz", "--format", "csv")
    again = cli("query", "site.json", "--replay", "run.warc.gz", "--format", "csv")
    assert (again.returncode, again.stdout) == (3, live.stdout)
    assert "_capture" in live.stdout


def visit(archive, url, steps, **settings):
    """Return what `steps` returns for a session whose requests pass through the archive."""
    with Web(ignore_robots=True, **settings).with_archive(archive) as web:
        return steps(lambda: web.open_session(url))


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_equal_requests_get_the_answers_of_their_own_search_in_order(method, serve, kept):
    searches = {}

    def answer(asked):
        if asked.get("q"):
            visitor = secrets.token_hex(8)
            searches[f"s={visitor}"] = (f"{asked.get('q')}{page}" for page in range(1, 9))
            return redirect("/list", **{"Set-Cookie": f"s={visitor}"})
        return next(searches[asked.headers["cookie"]])

    url = serve(answer).url

    def read(open_session, word, pages):
        session = open_session()
        body = f"q={word}".encode() if method == "POST" else b""
        first = session.send(Request(url if body else f"{url}?q={word}", method, body)).body
        return [first, *(session.get(f"{url}/next").body for _ in range(pages - 1))]

    visit(Recording(kept), url, lambda session: (read(session, "a", 3), read(session, "b", 2)))
    assert visit(Replaying(kept), url, lambda session: read(session, "b", 2)) == [b"b1", b"b2"]
    with pytest.raises(FetchError, match="has no answer"):
        visit(Replaying(kept), url, lambda session: read(session, "b", 3))


def test_no_secret_is_kept_and_the_requests_still_match(serve, kept, tmp_path):
    login, key, visitor, unnamed = (f"{n}k{secrets.token_hex(12)}" for n in range(4))
    data = "<a href='/item?key=ab12cd34ef'>ab12cd34ef</a> <a href='/a?sid=9f8e7d6c5b'>en 42</a><a href='/a?sid=1a2b3c4d5e'>"
    page = f"""<input value="{TOKEN.replace("+", "&#x2B;")}" name=_csrf><a href="/x;jsessionid={visitor}">{data}
      <script>start("{unnamed}", {json.dumps(TOKEN).replace("/", chr(92) + "/")}, "{login}")</script>"""
    cookies = {"Set-Cookie": f"JSESSIONID={visitor}; HttpOnly", "set-cookie": "count=42"}
    server = serve(lambda asked: Answer(page, 200, cookies) if asked.path == "/" else "Found")
    session_file = tmp_path / "cookies.txt"
    session_file.write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tauth\t{login}\n")
    url = f"{server.url}/?api_key={key}&password=horse"

    def steps(open_session):
        session = open_session()
        shown = session.get(url)
        token = shown.document.select("input")[0].attr("value")
        bearer = re.search(r'start\("(\w+)', shown.body.decode())[1]
        body = json.dumps({"token": token, "password": "open sesame", "q": "horse"}).encode()
        headers = (("Authorization", f"Bearer {bearer}"), ("X-CSRF-Token", token))
        return shown.body, session.send(Request(f"{server.url}/api", "POST", body, headers), url)

    visit(Recording(kept), url, steps, session=session_file)
    content = gzip.decompress(kept.read_bytes()).decode()
    for secret in login, key, visitor, unnamed, "Vb7Rt2Kw9", "=horse", "sesame", "ookie:":
        assert secret not in content
    assert '"q": "horse"' in content
    shown, reply = visit(Replaying(kept), url, steps)
    assert data.encode() in shown
    assert reply.body == b"Found"


@pytest.mark.parametrize(
    "text",
    [
        '[{"token": "0x9f8e7d6c5b4a", "n": 1}, {"token": "0x1a2b3c4d5e6f", "n": 2}]',
        '{"session": "a1b2c3d4e5", "key": "f6a7b8c9d0", "nextPageToken": "Zq8xLm3Vb7Rt2Kw9"}',
        '{"password": "Password", "csrfHeader": "X-CSRF-Token", "secretary": "smith1990"}',
        "<a href='?annonce_id=9f8e7d6c5b'></a><a href='?annonce_id=1a2b3c4d5e'></a>",
        "<a href='?token=bitcoin2&has_password=true'>bitcoin2</a><script>a;token=e.token2</script>",
        "<td>9f8e7d6c5b</td><td><a href='/firm?sid=9f8e7d6c5b'>The only row</a></td>",
    ],
)
def test_data_is_not_taken_for_a_secret(text):
    scrubber = Scrubber(searched=["bitcoin2"])
    scrubber.learn_from_request("/search?token=bitcoin2&has_password=true")
    scrubber.learn_from_response(text)
    assert scrubber.scrubbed(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "<form><input name=token value=582015:2529></form><form><input name=token value=77:252900>",
        "<a href='/edit?id=7&amp;_nonce=7107252934'>",
        '<meta name="csrf-token" content="ab2529cdef">',
        '<div data-state="{&quot;accessToken&quot;:&quot;Zq2529Lm3Vb7Rt2K&quot;}">',
        '<input id="f1" name = "csrf" value = "ab2529cdef">',
        "<input type=password name=pin value=horse2529>",
        '<script>set({"apiKey" :\n  "Zq2529Lm3Vb7Rt2K"}, "Bearer Kw2529Yp4Hn6JdZq8x")</script>',
        '<a href="/login?next=%2Flist%3Faccess_token%3DZq2529Lm3Vb7Rt2K%26page%3D2">',
        '<a href="/(S(lit3py2529t21z5v55vlm25s))/list.aspx">',
        '<a href="?sid=ab2529cdef"></a><script>ids = [ ab2529cdef ]</script>',
    ],
)
def test_a_token_that_is_never_sent_is_left_out_too(text):
    scrubber = Scrubber()
    scrubber.learn_from_response(text)
    assert "2529" not in PLACEHOLDER.sub("", scrubber.scrubbed(text))


NOW = datetime(2030, 5, 6, 7, 8, 9, tzinfo=UTC)
STAMP = int(NOW.timestamp())


@pytest.mark.parametrize(
    ("first", "second", "are_equal"),
    [
        (f"_={STAMP}123", f"_={STAMP + 9}456", True),
        ("from=2030-04-06T07%3A08%3A09.123Z", "from=2030-04-06T07%3A08%3A11.456Z", True),
        ("r=0.123456789012345", "r=0.987654321098765", True),
        ("from=2030-04-06T07%3A08%3A09.123Z", "from=2030-04-07T07%3A08%3A09.123Z", False),
        (f"before={STAMP - 5000}123", f"before={STAMP - 5001}123", False),
        ("id=1234567890", "id=1234567891", False),
        ("id=ab12cd34ef", "id=ab12cd34ee", False),
    ],
)
def test_requests_may_differ_only_in_the_time_when_they_are_made(first, second, are_equal):
    keys = [keys_of(Request(f"http://a.example/?{own}"), NOW, NOW) for own in (first, second)]
    assert (keys[0].timeless == keys[1].timeless) == are_equal
