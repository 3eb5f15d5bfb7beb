"""What the studio was asked to open, and where it saves."""

import re
from dataclasses import dataclass
from pathlib import Path

from deepwell.errors import UsageError
from deepwell.files import check_apart, check_writable, read_json
from deepwell.pages.page import Page
from deepwell.pages.saved import read_file
from deepwell.pages.urls import check_start, host_of, is_url
from deepwell.sites.site import Site
from deepwell.wrappers import Wrapper


@dataclass(frozen=True)
class Opened:
    """A site or a saved page. With neither, a wrapper is waiting for one."""

    source: str
    site: Site | None = None
    page: Page | None = None
    wrapper: Wrapper | None = None
    site_file: Path | None = None
    wrapper_file: Path | None = None

    def own_file(self, *, wrapper_only: bool) -> Path | None:
        """The opened file that a save of this kind may replace."""
        return self.wrapper_file if wrapper_only or not self.site else self.site_file

    def free_file(self) -> Path:
        """A name, after the site or the page, that no file has."""
        name = host_of(self.site.url).removeprefix("www.") if self.site else Path(self.source).stem
        stem = re.sub(r"\W+", "-", name) if re.search(r"[^\d.:]", name) else ""
        stem = stem or ("site" if self.site else "wrapper")
        paths = (Path(f"{stem}{f'-{n}' * (n > 1)}.json") for n in range(1, 10_000))
        return next(path for path in paths if not path.exists())


def open_source(source: str, wrapper_file: Path | None, output: Path | None) -> Opened:
    """Reads the files, so that a mistake is told before anything starts. Nothing is fetched."""
    if output:
        check_writable(output)
    wrapper = Wrapper.load(wrapper_file) if wrapper_file else None
    if is_url(source):
        return Opened(source, Site(url=check_start(source)), None, wrapper, None, wrapper_file)
    path = Path(source)
    if path.suffix.lower() != ".json":
        check_apart(output, path)
        return Opened(source, None, read_file(source), wrapper, None, wrapper_file)
    data = read_json(path)
    if isinstance(data, dict) and "url" in data:
        site = Site.load(path)
        return Opened(source, site, None, wrapper or site.wrapper, path, wrapper_file)
    if wrapper:
        raise UsageError(f"{source} is no page. Give a URL or a saved page with --wrapper.")
    return Opened(source, wrapper=Wrapper.load(path), wrapper_file=path)
