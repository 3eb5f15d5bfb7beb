"""What is one site to a browser, and which cookies go where. No socket is opened."""

import json

import httpx2
import pytest

from deepwell import DeepwellError, Web, query
from deepwell.fetching.cookie_jar import CookieJar
from deepwell.pages.urls import same_site


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("www.site.test", "api.site.test", True),
        ("a.council.gov.uk", "b.council.gov.uk", True),
        ("leeds.gov.uk", "york.gov.uk", False),
        ("ann.github.io", "bo.github.io", False),
        ("10.0.0.1", "11.0.0.1", False),
    ],
)
def test_a_site_is_a_registrable_domain(one, other, is_same):
    assert same_site(f"https://{one}/", f"https://{other}/") is is_same


@pytest.mark.parametrize(
    ("attributes", "reaches"),
    [
        ("", {"https://www.a.co.uk/app/x", "http://www.a.co.uk/app"}),
        ("; Secure", {"https://www.a.co.uk/app/x"}),
        (
            "; Domain=.A.co.uk",
            {"https://www.a.co.uk/app/x", "http://www.a.co.uk/app", "https://api.a.co.uk/app/"},
        ),
        ("; Path=/application", {"https://www.a.co.uk/application"}),
        ("; Domain=co.uk", set()),
        ("; Domain=b.co.uk", set()),
        ("; Max-Age=0", set()),
        ("; Expires=Thu, 01-Jan-1970 00:00:00 GMT", set()),
    ],
)
def test_the_scope_of_a_cookie(attributes, reaches):
    jar = CookieJar()
    jar.store("https://www.a.co.uk/app/login", f"id=1{attributes}")
    urls = [
        "https://www.a.co.uk/app/x",
        "http://www.a.co.uk/app",
        "https://www.a.co.uk/application",
        "https://api.a.co.uk/app/",
        "https://b.co.uk/app/",
    ]
    assert {url for url in urls if jar.header(url) == "id=1"} == reaches


def stand_in(answer, tmp_path, robots=""):
    hosts = ("www.site.test", "api.site.test", "other.test")
    cookies = [{"name": "sid", "value": host, "domain": host} for host in hosts]
    (tmp_path / "state.json").write_text(json.dumps({"cookies": cookies}))

    def handle(request):
        if request.url.path == "/robots.txt":
            return httpx2.Response(200, text=robots * (request.url.host == "api.site.test"))
        return answer(request)

    transport = httpx2.MockTransport(handle)
    return Web(
        transport=transport, resolver=lambda _: [], rate=1000, session=tmp_path / "state.json"
    )


@pytest.mark.parametrize("scripts", [False, True])
def test_each_host_of_a_redirect_gets_its_own_cookies_and_another_site_none(tmp_path, scripts):
    hosts, sent = ["site.test", "www.site.test", "api.site.test", "other.test"], {}

    def answer(request):
        sent[request.url.host] = request.headers.get("cookie")
        later = hosts[hosts.index(request.url.host) + 1 :]
        return (
            httpx2.Response(302, headers={"location": f"http://{later[0]}/"})
            if later
            else httpx2.Response(200, html="end")
        )

    with stand_in(answer, tmp_path) as web:
        web.load("http://site.test/", scripts=scripts)
    assert list(sent.values()) == [None, "sid=www.site.test", "sid=api.site.test", None]


@pytest.mark.parametrize(
    ("robots", "message"), [("", "HTTP 403"), ("User-agent: *\nDisallow: /", "does not allow")]
)
def test_a_sibling_host_that_fails_or_forbids_fails_the_query(tmp_path, robots, message):
    page = """<form onsubmit="fetch('http://api.site.test/find?q=' + q.value); return false">
        <label>Keywords <input name=q></label><button>Search</button></form><ul></ul>"""

    def answer(request):
        return httpx2.Response(403 if request.url.host == "api.site.test" else 200, html=page)

    with stand_in(answer, tmp_path, robots) as web, pytest.raises(DeepwellError, match=message):
        query("http://www.site.test/", "oak", web=web).all()
