"""What the studio was asked to open: a URL, a saved page, a wrapper file or a site file."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from deepwell.errors import UsageError
from deepwell.files import check_no_overwrite, check_writable, read_json
from deepwell.pages.page import Page
from deepwell.pages.saved import read_file
from deepwell.pages.urls import check_start_url, host_of, is_url
from deepwell.sites.site import Site
from deepwell.wrappers import Wrapper


@dataclass(frozen=True)
class StudioTarget:
    """A site or a saved page. With neither, it is a wrapper that still needs a page."""

    source: str
    site: Site | None = None
    page: Page | None = None
    wrapper: Wrapper | None = None
    site_file: Path | None = None
    wrapper_file: Path | None = None

    def source_file(self, *, wrapper_only: bool) -> Path | None:
        """Return the opened file that a save of this kind may replace."""
        return self.wrapper_file if wrapper_only or not self.site else self.site_file

    def unused_path(self) -> Path:
        """Return a file name that is not taken, made from the host or the page's name."""
        name = host_of(self.site.url).removeprefix("www.") if self.site else Path(self.source).stem
        stem = re.sub(r"\W+", "-", name) if re.search(r"[^\d.:]", name) else ""
        stem = stem or ("site" if self.site else "wrapper")
        paths = (Path(f"{stem}{f'-{n}' * (n > 1)}.json") for n in range(1, 10_000))
        return next(path for path in paths if not path.exists())


def read_target(source: str, wrapper_file: Path | None, output: Path | None) -> StudioTarget:
    """Return the target. Files are read now, so that mistakes show early; nothing is fetched."""
    if output:
        check_writable(output)
    wrapper = Wrapper.load(wrapper_file) if wrapper_file else None
    target = StudioTarget(source, wrapper=wrapper, wrapper_file=wrapper_file)
    if is_url(source):
        return replace(target, site=Site(url=check_start_url(source)))
    path = Path(source)
    if path.suffix.lower() != ".json":
        check_no_overwrite(output, path)
        return replace(target, page=read_file(source))
    data = read_json(path)
    if isinstance(data, dict) and "url" in data:
        site = Site.load(path)
        return replace(target, site=site, wrapper=wrapper or site.wrapper, site_file=path)
    if wrapper:
        raise UsageError(f"{source} is no page. Give a URL or a saved page with --wrapper.")
    return StudioTarget(source, wrapper=Wrapper.load(path), wrapper_file=path)
