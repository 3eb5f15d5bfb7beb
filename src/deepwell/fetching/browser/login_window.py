"""A visible browser for the user to sign in with. Its requests are not intercepted."""

import time
from collections.abc import Callable
from contextlib import closing, suppress

from deepwell.errors import BrowserError, FetchError
from deepwell.fetching.browser.chromium import Chromium
from deepwell.fetching.cookies import StorageState

_POLL_SECONDS = 0.3
_LOCAL_STORAGE = """({
    origin: location.origin,
    localStorage: Object.entries(localStorage).map(([name, value]) => ({name, value})),
})"""


def sign_in(url: str, finished: Callable[[], bool]) -> StorageState:
    """Return the cookies and local storage once the window closes or `finished()` is true."""
    with closing(Chromium(visible=True)) as chromium:
        run = chromium.run
        context = run(chromium.process.new_context(no_viewport=True))
        page = run(context.new_page())
        try:
            run(page.goto(url, wait_until="commit"))
        except BrowserError as error:
            raise FetchError(f"{url} did not open. {error}. Check the address.") from error
        cookies, origins = [], {}
        # Poll, since nothing can be read once the last window is closed.
        while True:
            done = not context.pages or finished()
            with suppress(BrowserError):
                cookies = run(context.cookies())
                for tab in context.pages:
                    storage = run(tab.evaluate(_LOCAL_STORAGE))
                    origins[storage["origin"]] = storage
            if done:
                kept = [origin for origin in origins.values() if origin["localStorage"]]
                return StorageState.model_validate({"cookies": cookies, "origins": kept})
            time.sleep(_POLL_SECONDS)
