"""Robots.txt, rates, proxies, TLS, private addresses and logins."""

import gzip
import json
import ssl
import stat
import subprocess

import httpx2
import pytest

from deepwell import FetchError, FileError, LimitError, Web, limits, login
from deepwell.errors import DisallowedError
from deepwell.fetching.address_guard import AddressGuard
from deepwell.fetching.cookies import stored_session_path
from deepwell.fetching.rate_limit import LocalRateLimiter
from deepwell.pages.text import text_of
from tests.support.server import Answer, redirect


@pytest.mark.parametrize("scripts", [False, True])
def test_robots_txt_is_obeyed_unless_overridden(serve, scripts):
    server = serve(
        lambda asked: "ok" if asked.path != "/" else redirect("/private"),
        robots="User-agent: deepwell\nDisallow: /private",
    )
    with Web() as web, pytest.raises(DisallowedError, match="--ignore-robots"):
        web.load(server.url, scripts=scripts)
    assert not server.asked("/private")
    with Web(ignore_robots=True) as web:
        assert text_of(web.load(server.url, scripts=scripts).document) == "ok"
    assert all(asked.headers["user-agent"].endswith("deepwell/0.1.0)") for asked in server.log)


@pytest.mark.parametrize(
    ("agent", "is_ours"),
    [
        ("Deep", False),
        ("d", False),
        ("deep*", False),
        ("deepwell-images", False),
        ("DeepWell", True),
        ("deepwell/1.0 # with a version", True),
        ("Deep\nUser-agent: deepwell", True),
    ],
)
def test_a_robots_group_applies_by_its_whole_name(serve, agent, is_ours):
    robots = f"User-agent: {agent}\nDisallow: /named\n\nUser-agent: *\nDisallow: /others\n"
    server = serve(lambda _: "ok", robots=robots)
    forbidden, allowed = ("named", "others") if is_ours else ("others", "named")
    with Web() as web:
        assert text_of(web.load(f"{server.url}/{allowed}").document) == "ok"
        with pytest.raises(DisallowedError):
            web.load(f"{server.url}/{forbidden}")


class RecordingLimiter(LocalRateLimiter):
    def __init__(self):
        super().__init__()
        self.intervals = []

    def take(self, host, interval):
        self.intervals.append(interval)
        return 0


@pytest.mark.parametrize(
    ("rate", "robots", "interval"),
    [(None, None, 0), (4, None, 0.25), (4, "User-agent: *\nCrawl-delay: 3", 3)],
)
def test_the_interval_between_requests_on_loopback(serve, rate, robots, interval):
    limiter = RecordingLimiter()
    with Web(rate=rate, rate_limiter=limiter) as web:
        web.load(serve(lambda _: "ok", robots=robots).url)
    assert limiter.intervals[-1] == interval


def test_each_host_has_its_own_rate_limit():
    limiter = LocalRateLimiter()
    assert [round(limiter.take(host, 100), -1) for host in "aab"] == [0, 100, 0]
    limiter.hold("b", 500)
    assert round(limiter.take("b", 0), -1) == 500


ADDRESSES = {
    "public.example": ["93.184.216.34"],
    "inner.example": ["10.0.0.5"],
    "mixed.example": ["93.184.216.34", "::ffff:127.0.0.1"],
}


def mocked_web(answer, sent, **options):
    """No socket is opened: both the resolver and the transport are mocks."""

    def handle(request):
        sent.append(request)
        return httpx2.Response(404) if request.url.path == "/robots.txt" else answer(request)

    resolver = lambda host: ADDRESSES.get(host, [host])  # noqa: E731
    return Web(transport=httpx2.MockTransport(handle), resolver=resolver, **options)


@pytest.mark.parametrize(
    "target",
    ["http://inner.example/", "http://mixed.example/", "http://[::1]/", "file:///tmp/none"],
)
def test_a_public_site_cannot_redirect_to_a_private_address(target):
    sent, limiter = [], RecordingLimiter()
    web = mocked_web(
        lambda _: httpx2.Response(302, headers={"location": target}), sent, rate_limiter=limiter
    )
    with web, pytest.raises(DisallowedError, match="Not opened"):
        web.load("http://public.example/")
    assert {request.url.host for request in sent} == {"public.example"}
    assert limiter.intervals[-1] == 1


def test_scripts_and_frames_cannot_reach_a_private_address(serve):
    inner, sent = serve(lambda _: "secret"), []
    html = f"""<iframe src="{inner.url}/f"></iframe><img src="/hop">
        <script>fetch('{inner.url}/x'); fetch('/hop'); new WebSocket('ws{inner.url[4:]}/w')</script>"""

    def answer(request):
        if request.url.path == "/hop":
            return httpx2.Response(302, headers={"location": inner.url})
        return httpx2.Response(200, html=html)

    with (
        mocked_web(answer, sent, rate_limiter=RecordingLimiter()) as web,
        web.open("http://public.example/"),
    ):
        pass
    assert {request.url.host for request in sent} == {"public.example"}
    assert "/hop" in {request.url.path for request in sent}
    assert not inner.log


def test_dns_rebinding_is_caught_once_connected():
    with pytest.raises(DisallowedError):
        AddressGuard("http://public.example/", ADDRESSES.get).check_peer(
            "http://public.example/", "127.0.0.1"
        )


def test_tls_is_checked(serve, web, tmp_path):
    pem = tmp_path / "own.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -days 1"
    subprocess.run([*request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with pytest.raises(FetchError, match="TLS certificate"):
        web.load(serve(lambda _: "ok", tls=context).url)


def test_a_dead_host_and_an_http_error(serve):
    server = serve(lambda _: None)
    with Web() as web, pytest.raises(FetchError, match="HTTP 404 Not Found"):
        web.load(server.url)
    server.close()
    with Web() as web, pytest.raises(FetchError, match="Cannot reach"):
        web.load(server.url)


def test_a_page_that_inflates_past_the_limit(serve, web, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 2**20)
    bomb = Answer(gzip.compress(bytes(2**23)), headers={"Content-Encoding": "gzip"})
    with pytest.raises(LimitError, match="larger than 1 MiB"):
        web.load(serve(lambda _: bomb).url)


def test_a_very_long_retry_after_is_not_waited_for(serve, web):
    with pytest.raises(FetchError, match="pause of 120 minutes"):
        web.load(serve(lambda _: Answer("", 429, {"Retry-After": "7200"})).url)


@pytest.mark.parametrize(
    "value", ["Fri, 31 Dec 99999 23:59:59 GMT", f"1 Jan {'9' * 30} 00:00 GMT", "soon", "-5"]
)
def test_a_retry_after_that_cannot_be_read_is_ignored(serve, web, value):
    replies = iter([Answer("", 503, {"Retry-After": value}), "ok"])
    assert text_of(web.load(serve(lambda _: next(replies)).url).document) == "ok"


COOKIES_TXT = (
    "#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\tours\r\n"
    "127.0.0.1\tFALSE\t/\tFALSE\t1\told\texpired\r\n\r\n"
    "localhost\tFALSE\t/\tFALSE\t0\tsid\ttheirs\r\n"
)


@pytest.mark.parametrize("scripts", [False, True])
def test_a_session_goes_to_its_own_site_alone(serve, web, tmp_path, scripts):
    other_port = serve(lambda _: "end")
    other_host = serve(lambda _: redirect(other_port.url), host="localhost")
    site = serve(lambda _: redirect(other_host.url))
    (tmp_path / "cookies.txt").write_text(COOKIES_TXT)
    stored = login(site.url, source=tmp_path / "cookies.txt")
    assert stat.S_IMODE(stored.stat().st_mode) == 0o600
    assert [cookie["value"] for cookie in json.loads(stored.read_text())["cookies"]] == ["ours"]
    web.load(site.url, scripts=scripts)
    assert site.asked("/")[0].headers["cookie"] == "sid=ours"
    assert other_port.asked("/")
    assert not any("cookie" in asked.headers for asked in other_host.log + other_port.log)


def test_a_cookie_for_localhost(serve, tmp_path):
    site = serve(lambda _: "ok", host="localhost")
    (tmp_path / "cookies.txt").write_text(COOKIES_TXT)
    with Web(session=tmp_path / "cookies.txt") as web:
        web.load(site.url)
    assert site.asked("/")[0].headers["cookie"] == "sid=theirs"


@pytest.mark.parametrize("text", ["sid=secret", '{"origins": [{"localStorage": ["secret"]}]}'])
def test_a_wrong_session_file_is_not_quoted(tmp_path, text):
    (tmp_path / "bad.txt").write_text(text)
    with pytest.raises(FileError, match="seven columns") as caught:
        login("http://127.0.0.1/", source=tmp_path / "bad.txt")
    assert "secret" not in str(caught.value)


def test_logins_are_stored_where_the_manual_says(monkeypatch, tmp_path):
    url, name = "https://shop.example:8443/search", "deepwell/sessions/shop.example_8443.json"
    assert stored_session_path(url) == tmp_path / "config" / name
    monkeypatch.delenv("XDG_CONFIG_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert stored_session_path(url) == tmp_path / ".config" / name
