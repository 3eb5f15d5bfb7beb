"""The keys by which the index knows a link again. They are digests, so they hold no secret."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from deepwell.digests import job_digest
from deepwell.language.ages import has_age
from deepwell.pages.urls import is_url
from deepwell.sites.downloads.addresses import is_positional, masked_address
from deepwell.sites.downloads.links import DocumentLink


@dataclass(frozen=True)
class LinkKeys:
    """The keys of one link."""

    sure: tuple[str, ...]
    guessed: tuple[str, ...]
    """Those that another document may have too, until the site has shown otherwise."""


def record_key(site: str, values: Sequence[str]) -> str:
    """Return a digest of a record's values, without what changes from visit to visit."""
    lasting = (masked_address(value) if is_url(value) else value for value in values)
    return job_digest([site, *(value for value in lasting if not has_age(value))])


def keys_of(record: object, links: Sequence[DocumentLink]) -> Iterator[LinkKeys]:
    """Yield the keys of each of a record's links.

    An address that lacks a token identifies a document for every record. With its token taken
    out, it may be that of many documents, so it counts only together with its record and the text
    around it. The same goes for a postback link, which has no address.
    """
    likenesses = [_likeness(link) for link in links]
    totals, seen = Counter(likenesses), Counter[object]()
    for link, likeness in zip(links, likenesses, strict=True):
        seen[likeness] += 1
        place = (record, likeness, seen[likeness], totals[likeness])
        url, address = link.anchor.url, link.anchor.address
        own = job_digest([place, address])
        if not url:
            yield LinkKeys((own,), ())
        elif is_positional(url):
            yield LinkKeys((own,), (job_digest([url]),))
        else:
            yield LinkKeys((job_digest([url]), own), (job_digest([place]),))


def _likeness(link: DocumentLink) -> tuple[str, ...]:
    anchor = link.anchor
    context = anchor.label if has_age(anchor.context) else anchor.context
    return masked_address(anchor.url) if anchor.url else anchor.shape, context
