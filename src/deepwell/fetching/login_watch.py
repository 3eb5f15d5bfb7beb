"""Notices that a login has lapsed, before the site's public pages pass for the whole answer."""

import re
from collections.abc import Sequence

from deepwell.credentials import is_login_secret, remember_secrets
from deepwell.errors import FetchError
from deepwell.fetching.cookie_jar import CookieJar
from deepwell.fetching.cookies import Cookie, StorageState
from deepwell.fetching.messages import Request, Response

_LOGIN_NAME = re.compile(r"sess|sid\b|auth(?!or)|login|logged|token|jwt|remember", re.I)
# A site gives these to every visitor, so their dates say nothing about a login.
_EVERY_VISITORS_NAME = re.compile(
    r"""
    csrf | xsrf | forgery | verification  # Guards against forged requests
    | ^(__cf|_cfuvid|cf_|ak_bmsc|bm_|_abck|incap_ses|visid_incap|datadome)  # Bot filters
    | ^(awsalb|awselb|arraffinity|bigipserver)  # Load balancers
    | ^(_ga|_gid|_gcl|__utm|_fbp|_hj|_pk_|_clck|_clsk|_uet|ai_session|ai_user)  # Analytics
    | consent | optanon | (\b|_)(lang|language|locale|theme|timezone|tz|currency)$  # Settings
    """,
    re.I | re.X,
)


class LoginWatch:
    """Follows the cookies that carry a login, as the site renews or deletes them."""

    def __init__(self, state: StorageState, url: str) -> None:
        self._url = url
        cookies = _login_cookies(state.for_site(url, with_expired=True))
        self._names = {cookie.name for cookie in cookies}
        # The session's own jar is not told of what the browser receives.
        self._jar = CookieJar(cookies)

    def check(self) -> None:
        """Raise `FetchError` if the login had cookies, and all have expired or been deleted."""
        if self._names and not self._live_cookies():
            raise FetchError(
                f"The login for {self._url} has expired, so the site would show only its public "
                "part. Sign in again with `deepwell login URL`, or export the session anew. "
                "To go on without a login, delete its file."
            )

    def observe(self, request: Request, response: Response) -> None:
        """Take in the cookies that a response sets, and `check` unless it shows a live login."""
        if not self._names:
            return
        set_cookies = [value for name, value in response.headers if name == "set-cookie"]
        for set_cookie in set_cookies:
            self._jar.store(request.url, set_cookie)
        remember_secrets(StorageState(cookies=self._live_cookies()).secrets())
        # A script may have renewed a cookie, which only the browser's request then shows.
        sent = _names_in((request.header("cookie") or "").split(";"))
        was_signed_in = bool(self._names & (sent - _names_in(set_cookies)))
        # A site may delete a cookie in a redirect, and set the new one on the next page.
        if not was_signed_in and not response.is_redirect:
            self.check()

    def _live_cookies(self) -> list[Cookie]:
        return [cookie for cookie in self._jar.cookies if cookie.name in self._names]


def _names_in(pairs: Sequence[str]) -> set[str]:
    return {pair.partition("=")[0].strip() for pair in pairs}


def _login_cookies(state: StorageState) -> Sequence[Cookie]:
    """Return the cookies most likely to carry the login, and not a setting or a visitor count."""
    cookies = [cookie for cookie in state.cookies if not _EVERY_VISITORS_NAME.search(cookie.name)]
    named = [cookie for cookie in cookies if _LOGIN_NAME.search(cookie.name)]
    hidden = [cookie for cookie in cookies if cookie.httpOnly]
    if both := [cookie for cookie in named if cookie.httpOnly]:
        return both
    if StorageState(origins=state.origins).secrets():
        return []  # The login is in local storage, which has no expiry.
    secret = [cookie for cookie in cookies if is_login_secret(cookie.name, cookie.value)]
    return (named + hidden) or secret or cookies
