"""Shorter waits for sites on loopback. As a script, it is the command with these waits.

Each wait still runs its course, and a tab still waits for every request and timer that it knows of.
"""

from pkgutil import resolve_name

SHORT_WAITS = {
    # After every action in a tab.
    "deepwell.fetching.browser.live_tab._POLL_SECONDS": 0.025,
    "deepwell.fetching.browser.live_tab._QUIET_SECONDS": 0.075,
    # For something that may never come.
    "deepwell.fetching.transport._BACKOFF_SECONDS": (0.01, 0.02, 0.04, 0.08),
    "deepwell.sites.repair.repair._LATE_RESULTS_SECONDS": 1,
    "deepwell.sites.routes.browser_route.LATE_RESULTS_SECONDS": 1.5,
    "deepwell.sites.routes.browser_route._LATE_SECTION_SECONDS": 0.5,
    "deepwell.sites.routes.browser_route._UNEXPECTED_RESULTS_SECONDS": 0.2,
    "deepwell.sites.routes.reading.first_page.LATE_RESULTS_SECONDS": 1.5,
    "deepwell.sites.routes.reading.first_page._ANSWERED_PAGE_SECONDS": 0.3,
    "deepwell.sites.routes.window._PAUSE_SECONDS": 0.1,
}


def set_waits(waits, set_attribute=setattr):
    for path, seconds in waits.items():
        module, _, name = path.rpartition(".")
        set_attribute(resolve_name(module), name, seconds)


if __name__ == "__main__":
    from deepwell.cli.main import run

    set_waits(SHORT_WAITS)
    run()
