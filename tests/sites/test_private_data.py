"""What must stay out of site files, records and messages."""

import json
from base64 import b64encode

import pytest

from deepwell import DeepwellError, Site, UsageError, check, login, query
from deepwell.credentials import StartAddress, without_tokens
from deepwell.fetching.cookies import stored_session_path

SECRET = "s3cr3tvalue"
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
    "query_", ["session=2024", "session=2023-2024", "assessment=ab12cd34ef", "key=name"]
)
def test_an_ordinary_parameter_is_no_token(query_):
    url = f"http://site.test/?{query_}"
    assert StartAddress.of(url).public == without_tokens(url) == url
