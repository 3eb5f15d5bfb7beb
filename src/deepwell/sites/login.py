"""Stores a site's session, from a sign-in by hand or from an exported file."""

from collections.abc import Callable
from pathlib import Path

from deepwell.errors import SiteError
from deepwell.pages.addresses import check_start, host_of
from deepwell.pages.cookies import Session, stored_session_path


def login(
    url: str,
    *,
    source: str | Path | None = None,
    path: str | Path | None = None,
    finished: Callable[[], bool] = lambda: False,
) -> Path:
    """Keep the site's session where queries will find it, or at `path`. Returns where.

    With no `source` file, a browser opens until its window is closed or `finished()` is true.
    """
    check_start(url)
    if source:
        session = Session.load(source)
    else:
        from deepwell.pages.window import sign_in

        session = sign_in(url, finished)
    session = session.for_site(url)
    if not session.cookies and not session.origins:
        raise SiteError(
            f"There is no live cookie for {host_of(url)}. Sign in there, then try again."
        )
    target = Path(path) if path else stored_session_path(url)
    session.save(target)
    return target
