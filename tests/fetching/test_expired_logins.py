"""A login that has lapsed stops the run, and one that has not goes on."""

import time

import pytest

from deepwell import FetchError, Web, login
from tests.support.server import Answer, redirect

PAST, FUTURE = 1_700_000_000, 4_102_444_800
DELETE = {"Set-Cookie": "sid=; Max-Age=0; Path=/"}


@pytest.fixture
def cookies(tmp_path):
    def write(**expiries):
        lines = (f"127.0.0.1\tFALSE\t/\tFALSE\t{at}\t{name}\tin" for name, at in expiries.items())
        (tmp_path / "cookies.txt").write_text("\n".join(lines))
        return tmp_path / "cookies.txt"

    return write


@pytest.mark.parametrize(
    "expiries",
    [
        {"member": PAST},
        {"sid": PAST * 1000},
        {"sessionid": PAST, "lang": FUTURE, "csrftoken": FUTURE},
        {"member": PAST, "lang": FUTURE, "_ga": FUTURE},
    ],
)
def test_an_expired_login_is_refused_before_any_request(serve, cookies, expiries):
    site = serve(lambda _: "public")
    with Web(session=cookies(**expiries)) as web, pytest.raises(FetchError, match="has expired"):
        web.load(site.url)
    with pytest.raises(FetchError, match="has expired"):
        login(site.url, source=cookies(**expiries))
    assert not site.log


@pytest.mark.parametrize("expiry", [0, -5, "inf", FUTURE, FUTURE * 1000, FUTURE * 10**6])
def test_a_live_login_reaches_the_browser(serve, cookies, expiry):
    site = serve(lambda _: "private")
    with Web(session=cookies(sid=expiry, lang=PAST, auth=PAST)) as web:
        web.load(site.url, scripts=True)
    assert site.asked("/")[0].headers["cookie"] == "sid=in"


@pytest.mark.parametrize("scripts", [False, True])
def test_a_login_that_the_site_deletes(serve, cookies, scripts):
    site = serve(lambda _: Answer("public", headers=DELETE))
    with Web(session=cookies(sid=0)) as web, pytest.raises(FetchError, match="has expired"):
        web.load(site.url, scripts=scripts)


def test_a_login_that_expires_during_a_run_unless_it_is_renewed(serve, cookies):
    replies = {
        "/": "list",
        "/slow": "list",
        "/renew": redirect("/renewed", **DELETE),
        "/renewed": Answer("list", headers={"Set-Cookie": "sid=new; Max-Age=60"}),
    }

    def answer(asked):
        if asked.path == "/slow":  # The cookie expires while this request is under way.
            time.sleep(max(expiry - time.time(), 0))
        return replies[asked.path]

    site, expiry = serve(answer), time.time() + 3
    with Web(session=cookies(sid=expiry)) as web:
        left, renewed = web.open_session(site.url), web.open_session(site.url)
        renewed.get(f"{site.url}/renew")
        assert left.get(f"{site.url}/slow").body == b"list"
        assert renewed.get(site.url).body == b"list"
        with pytest.raises(FetchError, match="has expired"):
            left.get(site.url)


@pytest.mark.parametrize(
    "expiries",
    [
        {"lang": PAST},
        {"__cf_bm": PAST, "_gid": PAST, "cookie_consent": PAST},
        {"_hjSession_41": PAST, "member": FUTURE},
    ],
)
def test_an_expired_cookie_that_every_visitor_gets_stops_nothing(serve, cookies, expiries):
    with Web(session=cookies(**expiries)) as web:
        assert web.load(serve(lambda _: "list").url).body == b"list"
