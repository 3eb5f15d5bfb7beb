"""Stores a site's cookies, from a sign-in by hand or from an exported file."""

from collections.abc import Callable
from pathlib import Path

from deepwell.credentials import StartAddress
from deepwell.errors import SiteError
from deepwell.fetching.cookies import StorageState, stored_session_path, stored_state
from deepwell.fetching.login_watch import LoginWatch
from deepwell.pages.urls import check_start_url, host_of


def login(
    url: str,
    *,
    source: str | Path | None = None,
    path: str | Path | None = None,
    finished: Callable[[], bool] = lambda: False,
) -> Path:
    """Keep the site's session where queries will find it, or at `path`. Returns where.

    With no `source` file, a browser opens until its window is closed or `finished()` is true.
    An address that holds a token needs no browser: the token is what is kept.
    """
    address = StartAddress.of(check_start_url(url))
    if source:
        state = StorageState.load(source)
        LoginWatch(state, address.public).check()
    elif address.credential_names:
        state = StorageState() if path else stored_state(url)
    else:
        from deepwell.fetching.browser.login_window import sign_in

        state = sign_in(url, finished)
    state = state.for_site(url)
    state.addresses = {} if path else stored_state(url).addresses
    if address.credential_names:
        state.addresses[address.public] = url
    elif not state.cookies and not state.origins:
        raise SiteError(
            f"There is no live cookie for {host_of(url)}. Sign in there, then try again."
        )
    target = Path(path) if path else stored_session_path(url)
    state.save(target)
    return target
