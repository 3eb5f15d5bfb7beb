from contextlib import suppress

import pytest

from deepwell import IncompleteError, SiteError, watch


@pytest.fixture
def saved(serve, tmp_path):
    """Serves a docket and saves its site. Gives the server."""

    def save(docket, name="court.json", **options):
        server = serve(docket)
        (tmp_path / name).parent.mkdir(exist_ok=True)
        docket.site(server.url, **options).save(tmp_path / name)
        return server

    return save


@pytest.fixture
def run(tmp_path, web):
    """Runs a watch of these files, whether or not a site fails."""

    def run_watch(*names, **options):
        files = [tmp_path / name for name in names or ["court.json"]]
        watching = watch(files, state=tmp_path / "state.sqlite", web=web, **options)
        with suppress(IncompleteError, SiteError), watching as found:
            pass
        return found

    return run_watch
