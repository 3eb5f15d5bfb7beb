"""What must stay out of site files, records and messages."""

import json
import logging
import re
from base64 import b64encode

import pytest

from deepwell import (
    DeepwellError,
    Site,
    UsageError,
    Web,
    check,
    extract,
    login,
    query,
    read_records,
    write,
)
from deepwell.credentials import (
    StartAddress,
    mask,
    redact,
    remember_secrets,
    unmask,
    without_tokens,
)
from deepwell.fetching.cookies import StorageState, stored_session_path
from tests.support.server import Answer

SECRET = "s3cr3tvalue"
KEY = "Zx81LmQ4vT7pWc20HsYd9B"
HEX = "5f4dcc3b5aa765d61d8327deb882cf99"
UUID = "0b9e2c54-7d1a-4f3b-9c68-2a5e8d41f7c0"
NAMES = [f"{name} Oakley" for name in ("Ann", "Bashir", "Chidi", "Dagny", "Eero", "Fatima", "Gus")]


def register(asked):
    basic = "Basic " + b64encode(f"{SECRET}:".encode()).decode()
    token = asked.get("access_token")
    if token != SECRET and asked.headers.get("authorization") != basic:
        return None
    if asked.path == "/":
        return f"""<form action=/find><input type=hidden name=access_token value="{token}">
            <label>Keywords <input name=q></label> <label>Owner <input name=o value=me@home.test></label>
            <button>Search</button></form>"""
    rows = (
        f"<tr><td>F-{n}<td><a href='/f/{n}?access_token={token}&v=1'>{name}</a><td>Private"
        for n, name in enumerate(NAMES)
    )
    return f"<p>7 results</p><table><tr><th>Number<th>Name<th>Status{''.join(rows)}</table>"


@pytest.mark.parametrize("address", ["http://{}/?access_token=" + SECRET, f"http://{SECRET}@{{}}/"])
def test_a_token_is_kept_with_the_login_alone(serve, web, tmp_path, address):
    site, path = serve(register), tmp_path / "site.json"
    address = address.format(site.url.removeprefix("http://"))
    results = query(address, "oakley", web=web, journal=tmp_path / "resume")
    records = results.all()
    results.site.save(path)
    assert [one["_source"] for one in records] == [f"{site.url}/"] * 7
    assert SECRET not in json.dumps(records) + path.read_text()
    assert len(query(path, web=web).all()) == 7
    stored_session_path(site.url).unlink()
    with pytest.raises(UsageError, match="deepwell login"):
        query(path, web=web).all()
    login(address)
    assert check(path, web=web).status == "ok"


def test_a_site_file_has_no_record_and_no_prefilled_value(serve, web, tmp_path):
    results = query(f"{serve(register).url}/?access_token={SECRET}", "oakley", web=web)
    results.all()
    results.site.save(tmp_path / "site.json")
    text = (tmp_path / "site.json").read_text()
    assert not [one for one in (*NAMES, "F-3", "Private", "me@home.test") if one in text]
    assert Site.load(tmp_path / "site.json").to_data() == json.loads(text)


def test_a_token_in_an_older_site_file_is_moved_out(tmp_path):
    path = tmp_path / "site.json"
    path.write_text(
        json.dumps({"version": 1, "url": f"http://site.test/s?lang=en&api_key={SECRET}"})
    )
    Site.load(path).save(path)
    assert json.loads(path.read_text())["url"] == "http://site.test/s?lang=en"
    assert SECRET in stored_session_path("http://site.test/").read_text()


def test_an_error_does_not_quote_a_token(serve, web):
    with pytest.raises(DeepwellError, match="404") as caught:
        web.load(f"{serve(lambda _: None).url}/?token={SECRET}")
    assert SECRET not in str(caught.value)


@pytest.mark.parametrize(
    "query_",
    [
        "session=2024",
        "session=2023-2024",
        "assessment=ab12cd34ef",
        "key=name",
        "key=PROJ-1234",
        "secretary=Smith",
        "signature=Johnson",
        "token=ETH",
        "token_type=utility",
        "sort_key=lastModifiedDateTime",
        "report=AnnualReport2024FinalVersion",
        "campaign=B2B_SaaS_Q3FY2024_WebinarSignup",
        "filter=eyJ0b3duIjoiQXNoYnkiLCJ5ZWFyIjoyMDI0fQ",
        f"dataset={UUID}",
        f"dataset_key={UUID}",
        f"document={HEX}",
        "folderId=Hq3Zr8Kd1Xw6Nb4Tm9Vc2L",
        "keyword=Hq3Zr8Kd1Xw6Nb4Tm9Vc2L",
        "nextPageToken=Hq3Zr8Kd1Xw6Nb4Tm9Vc2L",
    ],
)
def test_an_ordinary_parameter_is_no_token(query_):
    url = f"http://site.test/?{query_}"
    assert StartAddress.of(url).public == without_tokens(url) == url


@pytest.mark.parametrize("pair", [f"k={KEY}", f"appid={HEX}", f"partner-key={UUID}"])
def test_what_may_be_a_key_has_a_placeholder_in_the_start_address(pair):
    name = pair.partition("=")[0]
    public = StartAddress.of(f"http://site.test/?a=1&{pair}&b=2").public
    assert re.fullmatch(rf"http://site.test/\?a=1&{name}=REDACTED-\w{{16}}&b=2", public)
    assert not StartAddress.of(public).tokens


def test_two_lists_whose_ids_look_like_keys_stay_apart(serve, web, tmp_path):
    def answer(asked):
        rows = "".join(f"<tr><td>{asked.get('list')[0]}-{name}<td>Kent" for name in NAMES)
        return f"<p>7 results</p><table><tr><th>Name<th>County{rows}</table>"

    site, table = serve(answer), tmp_path / "lists.db"
    for letter in "AB":
        results = query(f"{site.url}/?list={letter}{KEY[::-1]}9q", use_form=False, web=web)
        write(results, table, key=["name"])
        results.site.save(tmp_path / f"{letter}.json")
    assert len(list(read_records(table))) == 14
    assert query(tmp_path / "A.json", web=web).all()[0]["name"] == "A-Ann Oakley"


def test_a_short_password_is_masked_only_where_it_is_one():
    remember_secrets(["tulip"])
    masked = mask("/f?flower=tulip&password=tulip&v=1")
    assert re.fullmatch(r"/f\?flower=tulip&password=REDACTED-\w+&v=1", masked)
    assert unmask(masked) == "/f?flower=tulip&password=tulip&v=1"


@pytest.mark.parametrize("pair", [f"$$app_token={KEY}", "password=tulip"])
def test_a_secret_is_taken_out_of_the_start_address(pair):
    assert (
        StartAddress.of(f"http://site.test/?a=1&{pair}&b=2").public == "http://site.test/?a=1&b=2"
    )


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("/f?other=Jw7%2BqP2%2fzK9xR4%3D&v=1", "/f?v=1"),
        ("Who? See /f?v=1&other=Jw7+qP2/zK9xR4= & more", "Who? See /f?v=1 & more"),
        ("/go?to=%2Ff%3Fk%3DJw7%252BqP2%252FzK9xR4%253D", "/go?to=%2Ff%3Fk%3DREDACTED"),
        ("Your key is Jw7+qP2/zK9xR4=.", "Your key is REDACTED."),
        ("/f?password=tulip&flower=tulip", "/f?flower=tulip"),
        ("A tulip at /f?csrf_token=a1b2c3d4", "A tulip at /f?csrf_token=a1b2c3d4"),
    ],
)
def test_a_secret_is_removed_in_any_spelling_and_nothing_else_is(text, redacted):
    remember_secrets(["Jw7+qP2/zK9xR4=", "tulip"])
    assert redact({"links": [text], "count": 1}) == {"links": [redacted], "count": 1}


def test_only_the_secrets_of_a_login_count():
    user = {"id": UUID, "name": "Ann Oakley", "auth": {"key": KEY}, "seen": [{"key": HEX}]}
    items = {"user": json.dumps(user), "lastSearch": "annual-report-2024"}
    items["accounts"] = json.dumps([{"accessToken": SECRET}])
    cookies = {"next-step.session-token": UUID[::-1], "lang": "en-GB", "me": HEX[::-1]}
    state = StorageState(
        cookies=[{"name": name, "value": text, "domain": "a"} for name, text in cookies.items()],
        origins=[{"localStorage": [{"name": name, "value": text} for name, text in items.items()]}],
    )
    assert state.secrets() == [KEY, SECRET, UUID[::-1], HEX[::-1]]


def officers(key):
    """Return a list of three pages, which needs the key and repeats it in every link."""

    def answer(asked):
        if key not in asked.target + asked.headers.get("cookie", ""):
            return Answer("", 403)
        number = int(asked.get("page", "1"))
        rows = "".join(
            f"<tr><td>F-{number}{n}<td><a href='/f/{number}{n}?k={key}&id={UUID}'>{name}</a><td>Kent"
            for n, name in enumerate(NAMES)
        )
        link = f"<a href='/?k={key}&page={number + 1}'>Next</a>" if number < 3 else ""
        return f"<p>21 results</p><table><tr><th>Number<th>Name<th>County{rows}</table>{link}"

    return answer


@pytest.mark.parametrize("jobs", [1, 2])
def test_extracted_links_lose_the_key_and_keep_their_ids(serve, web, tmp_path, jobs):
    key = f"{KEY}{jobs}x"
    site = serve(officers(key))
    for number in range(110):  # Enough for worker processes to be used.
        (tmp_path / f"{number}.html").write_text("<p>No results found.")
    records = list(extract([f"{site.url}/?k={key}", tmp_path], jobs=jobs, web=web))
    assert key not in json.dumps(records)
    assert f"{site.url}/f/10?id={UUID}" in records[0].values()


@pytest.mark.parametrize(
    ("origin", "key"), [("address", f"A7{KEY[::-1]}"), ("cookie", HEX[2:] * 2)]
)
def test_a_run_resumes_with_no_key_in_its_files_or_log(serve, tmp_path, caplog, origin, key):
    site, journal, cookies = serve(officers(key)), tmp_path / "resume", tmp_path / "cookies.txt"
    cookies.write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tme\t{key}" if origin == "cookie" else "")
    address = f"{site.url}/?k={key}" if origin == "address" else site.url
    with Web(session=cookies) as web, caplog.at_level(logging.INFO, "deepwell"):
        with query(address, use_form=False, journal=journal, web=web) as stopped:
            for _ in range(15):
                next(stopped)
        stored = journal.read_text()
        resumed = query(address, use_form=False, journal=journal, resume=True, web=web)
        records = resumed.all()
        resumed.site.save(tmp_path / "site.json")
        logging.getLogger("deepwell.sites").info("Sent %s", key)
    assert len(records) == 21
    assert "Sent REDACTED" in caplog.text and "Starting the query again" not in caplog.text
    assert key not in stored + json.dumps(records) + (tmp_path / "site.json").read_text()


SCRIPTED = """<form><label>Name <input name=q></label> <button>Search</button></form><p></p><table></table>
<script>document.forms[0].onsubmit = async event => {
  event.preventDefault();
  const key = JSON.parse(localStorage.user).grant.value;
  const reply = await fetch("/api?q=" + event.target.q.value, {headers: {"X-Member": "v1 " + key}});
  const {items} = await reply.json();
  document.querySelector("p").textContent = items.length ? items.length + " results" : "No results found.";
  document.querySelector("table").innerHTML =
    "<tr><th>Number<th>Name" + items.map(o => `<tr><td>${o.id}<td>${o.name}`).join("");
}</script>"""


def test_a_saved_api_takes_its_key_from_local_storage(serve, tmp_path):
    key = f"Q5{KEY[3:]}t8"

    def answer(asked):
        if asked.path == "/":
            return SCRIPTED
        if asked.headers.get("x-member") != f"v1 {key}":
            return Answer("", 401)
        items = [{"id": f"F-{n}", "name": name, "for": key} for n, name in enumerate(NAMES)]
        found = [item for item in items if asked.get("q") in item["name"].lower()]
        reply = {"total": len(found), "items": found}
        return Answer(json.dumps(reply), headers={"Content-Type": "application/json"})

    site, path, session = serve(answer), tmp_path / "site.json", tmp_path / "login.json"
    stored = [{"name": "user", "value": json.dumps({"grant": {"value": key}})}]
    session.write_text(json.dumps({"origins": [{"origin": site.url, "localStorage": stored}]}))
    with Web(session=session) as web:
        results = query(site.url, "oakley", web=web)
        results.all()
        results.site.save(path)
        site.log.clear()
        objects = query(path, raw=True, web=web).all()
    assert key not in path.read_text()
    assert not site.asked("/")
    assert [one["for"] for one in objects] == ["REDACTED"] * 7


def test_an_older_site_file_with_one_of_two_keys_stored_still_opens():
    public = f"http://site.test/?k={KEY}"
    whole = f"{public}&api_key={SECRET}"
    StorageState(addresses={public: whole}).save(stored_session_path(public))
    site = Site.model_validate({"url": public, "credentials": ["api_key"]})
    with Web() as web:
        assert site.open_session(web).address.url == whole
    assert KEY not in site.url
