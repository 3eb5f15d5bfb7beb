"""Ties a query to its archive, so that a replay begins as the archived run began."""

import glob
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from deepwell.digests import digest
from deepwell.errors import FileError, UsageError
from deepwell.fetching.archive.base import Archive
from deepwell.fetching.archive.recording import Recording
from deepwell.fetching.archive.replaying import Replaying
from deepwell.sites.archived_columns import ArchivedColumns
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term
from deepwell.wrappers.wrapper import Wrapper, WrapperLike, wrapper_of

if TYPE_CHECKING:
    from deepwell.sites.combined.model import Combination
    from deepwell.sites.lookup.sheet import LookupSheet


@dataclass(frozen=True)
class RunStart:
    """What decides the requests of a run, apart from its query."""

    target: "Site | Combination"
    learns: bool
    columns: ArchivedColumns | None = None
    """Set for a replay whose wrapper is not the archived run's."""


def open_archive(
    archive: str | Path | None,
    replay: str | Path | None,
    searched: Collection[str],
    journal: Path | None,
    *,
    resume: bool,
) -> Archive:
    """Return the archive to write, or the one to replay. `searched` are the query's values."""
    if archive and not replay:
        # A combination has a resume file for each site, with a number after the name.
        files = journal.parent.glob(f"{glob.escape(journal.name)}*") if journal else ()
        return Recording(Path(archive), searched, resume=resume, has_resume_file=any(files))
    if replay and not archive:
        return Replaying(Path(replay), searched)
    raise UsageError("--archive keeps a live run, and --replay repeats one. Give only one.")


def cells_as_terms(sheet: "LookupSheet") -> list[list[Term]]:
    """Return each row's mapped cells as they are written. What they ask depends on the form."""
    columns = list(zip(sheet.places, sheet.terms, strict=True))
    return [[replace(term, value=str(row[place])) for place, term in columns] for row in sheet.rows]


def as_archived(
    archive: Archive,
    target: "Site | Combination",
    terms: Sequence[Term],
    batch: object,
    *,
    learns: bool,
    wrapper: WrapperLike | None,
) -> RunStart:
    """Return the start of the archived run, since a site file may have learned more since.

    A recording keeps the present one. `batch` is anything that tells this job's rows from
    another's, and `wrapper` is the one that takes the place of the site's.
    """
    given = wrapper_of(wrapper) if wrapper else None
    sites = {"": target} if isinstance(target, Site) else target.members
    own_query = target.query if isinstance(target, Site) else ()
    plan = archive.begin(
        {
            "terms": digest(tuple(map(str, terms)) or own_query),
            "batch": digest(batch),
            "learns": learns,
            "wrapper": given.to_data() if given else None,
            "sites": {name: site.to_data() for name, site in sites.items()},
        }
    )
    if not archive.is_replay:
        return RunStart(target, learns)
    try:
        sites = {
            name: _archived_site(site, plan["sites"].get(name)) for name, site in sites.items()
        }
        archived = Wrapper.model_validate(plan["wrapper"]) if plan.get("wrapper") else None
    except ValidationError:
        raise FileError(
            f"{archive.path} has a site of a newer version. Upgrade deepwell."
        ) from None
    if not isinstance(target, Site):
        return RunStart(target.with_members(sites), plan["learns"])
    site = sites[""]
    columns = None if given == archived else ArchivedColumns(archived or site.wrapper)
    return RunStart(site, plan["learns"], columns)


def _archived_site(site: Site, data: dict[str, Any] | None) -> Site:
    """Return the archived site with this one's query, or this one if it is another site."""
    if not data or data["url"] != site.url:
        return site
    return Site.model_validate(data).but(query=site.query, address=site.address)
