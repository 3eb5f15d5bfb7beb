"""Ties a query to its archive, so that a replay begins as the archived run began."""

import glob
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from deepwell.digests import digest
from deepwell.errors import FileError, UsageError
from deepwell.fetching.archive.base import Archive
from deepwell.fetching.archive.recording import Recording
from deepwell.fetching.archive.replaying import Replaying
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term

if TYPE_CHECKING:
    from deepwell.sites.combined.model import Combination


def open_archive(
    archive: str | Path | None,
    replay: str | Path | None,
    terms: Iterable[Term],
    journal: Path | None,
    *,
    resume: bool,
) -> Archive:
    """Return the archive to write, or the one to replay, for a run with these terms."""
    values = {term.value for term in terms}
    if archive and not replay:
        # A combination has a resume file for each site, with a number after the name.
        files = journal.parent.glob(f"{glob.escape(journal.name)}*") if journal else ()
        return Recording(Path(archive), values, resume=resume, has_resume_file=any(files))
    if replay and not archive:
        return Replaying(Path(replay), values)
    raise UsageError("--archive keeps a live run, and --replay repeats one. Give only one.")


def as_archived(
    archive: Archive,
    target: "Site | Combination",
    terms: Sequence[Term],
    batch: object,
    *,
    learns: bool,
) -> tuple["Site | Combination", bool]:
    """Return the target and `learns` as they were when the archived run began.

    Both decide which requests are made, and a site file may have learned more since. A recording
    keeps the present ones. `batch` is anything that tells this job's rows from another's.
    """
    sites = {"": target} if isinstance(target, Site) else target.members
    own_query = target.query if isinstance(target, Site) else ()
    plan = archive.settle_plan(
        {
            "terms": digest(tuple(map(str, terms)) or own_query),
            "batch": digest(batch),
            "learns": learns,
            "sites": {name: site.to_data() for name, site in sites.items()},
        }
    )
    if not archive.clock:
        return target, learns
    try:
        sites = {name: _earlier(site, plan["sites"].get(name)) for name, site in sites.items()}
    except ValidationError:
        raise FileError(
            f"{archive.path} has a site of a newer version. Upgrade deepwell."
        ) from None
    return sites[""] if isinstance(target, Site) else target.with_members(sites), plan["learns"]


def _earlier(site: Site, data: dict[str, Any] | None) -> Site:
    """Return the archived site with this one's query, or this one if it is another site."""
    if not data or data["url"] != site.url:
        return site
    return Site.model_validate(data).but(query=site.query, address=site.address)
