"""Gets the document of one link: from the folder if it has it, and else from the site."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace

from deepwell.digests import job_digest
from deepwell.errors import FetchError, LimitError
from deepwell.fetching.download import download
from deepwell.fetching.messages import Request
from deepwell.fetching.session import Session
from deepwell.sites.downloads.addresses import ids_in, is_positional
from deepwell.sites.downloads.commands import has_verb
from deepwell.sites.downloads.folder import KeptFile
from deepwell.sites.downloads.keys import LinkKeys, keys_of
from deepwell.sites.downloads.kinds import Downloads, LinkKind
from deepwell.sites.downloads.links import DocumentLink
from deepwell.sites.downloads.replies import DocumentReply, PageInstead
from deepwell.sites.routes.document import Document

log = logging.getLogger(__name__)

LinkedFile = tuple[DocumentLink, KeptFile]
_RANKS = ("certain", "likely", "possible")


class RecordFetcher:
    """Fetches the links of one record, and gathers the `problems` of those that fail."""

    def __init__(
        self,
        downloads: Downloads,
        session: Session,
        record: str,
        values: Collection[str],
        pages: Sequence[Document],
    ) -> None:
        self._downloads, self._folder, self._session = downloads, downloads.folder, session
        self._record, self._values = record, values
        requests = pages[0].requests[:1] if pages else []
        self._opening = [request for request in requests if request.method == "GET"]
        """The request for the record's page, until it has been sent again."""
        self.problems: list[str] = []

    def fetch_all(
        self, links: Sequence[DocumentLink], owner: object, *, may_go_on: bool = True
    ) -> list[LinkedFile]:
        """Return the documents of some links, in their order. `owner` is a part of their keys.

        If it `may_go_on`, a link to a page that lists documents gives those.
        """
        keys = dict(zip(links, keys_of(owner, links), strict=True))
        found: dict[DocumentLink, list[LinkedFile]] = {}
        # Opening a page may change which record the site's session holds, so pages come last.
        for link in sorted(links, key=_urgency):
            reply = self._get(link, keys[link])
            if isinstance(reply, KeptFile):
                found[link] = [(link, reply)]
            elif reply and may_go_on:
                listed = distinct(reply.listed)
                found[link] = self.fetch_all(listed, keys[link].sure[-1], may_go_on=False)
        return [file for link in links for file in found.get(link, ())]

    def _get(self, link: DocumentLink, keys: LinkKeys) -> KeptFile | PageInstead | None:
        """Return a link's document, or the page in its place, or None if it is not tried."""
        is_new_kind = link.kind not in self._downloads.kinds
        is_hopeless = link.rank == "possible" and self._downloads.is_fruitless(link.anchor.place)
        kept = self._folder.find(keys.sure)
        if is_new_kind and is_hopeless and not kept:
            return None
        kind = self._kind_of(link)
        found = kept or self._fetch_unknown(link, keys, kind)
        if isinstance(found, KeptFile) and not kind.has_documents:
            kind.has_documents = True
            self._folder.remember([self._kind_key(link)], found)
            self.problems += kind.doubts
        if is_new_kind and not kind.has_documents:
            self._downloads.add_fruitless(link.anchor.place, self._record)
        return found

    def _kind_key(self, link: DocumentLink) -> str:
        return job_digest([self._session.url, link.kind])

    def _kind_of(self, link: DocumentLink) -> LinkKind:
        kinds = self._downloads.kinds
        if link.kind not in kinds:
            kinds[link.kind] = LinkKind(bool(self._folder.find_of_any_run([self._kind_key(link)])))
        return kinds[link.kind]

    def _fetch_unknown(
        self, link: DocumentLink, keys: LinkKeys, kind: LinkKind
    ) -> KeptFile | PageInstead | None:
        """Return what `_get` does, for a link that the index does not know for sure."""
        # The first files that "Download" offers may be missing, and the later ones there.
        is_given_up = kind.gives_pages and not link.anchor.is_labelled_document
        if is_given_up or self._is_withheld(link, kind):
            return None
        guess = self._folder.find(keys.guessed)
        if guess and kind.is_guess_right:
            self._folder.remember(keys.sure, guess)
            return guess
        if is_positional(link.request.url) and not kind.is_guess_right:
            self._reopen_record()
        found = self._fetch(link, link.request)
        if isinstance(found, PageInstead) and _deserves_retry(found, link, kind):
            found = self._fetch(link, link.request)
        if isinstance(found, PageInstead):
            log.info("No document: %s", found.problem)
            self._note_page(found, link, kind)
            return found
        if guess and kind.is_guess_right is not False:
            kind.is_guess_right = guess.sha256 == found.sha256
        self._folder.remember([*keys.sure, *keys.guessed], found)
        return found

    def _reopen_record(self) -> None:
        """Have the site's session hold this record, since others may have been opened after it."""
        requests, self._opening = self._opening, []
        for request in requests:
            self._session.send(request)

    def _is_withheld(self, link: DocumentLink, kind: LinkKind) -> bool:
        """Return whether a link may be a command. Among documents, a verb is part of a title."""
        if kind.has_documents or not has_verb(link.anchor):
            return False
        kind.add_doubt(
            f'{link.request.url} was not opened, since "{link.anchor.label}" may be a command. '
            "Others like it are documents, so the same command will now fetch it."
        )
        return True

    def _fetch(self, link: DocumentLink, request: Request) -> KeptFile | PageInstead:
        folder = self._folder
        try:
            with folder.scratch_file() as file:
                response = download(self._session, request, link.anchor.page_url, file, folder.path)
                reply = DocumentReply(link, request.url, response, file)
                if reply.is_document:
                    return folder.keep(file, reply.stem, reply.extension)
                page = reply.page_instead(self._values)
                onward = reply.onward() if request is link.request else None
        except LimitError as error:
            return PageInstead(str(error), is_failure=True, may_pass=False, is_too_large=True)
        except FetchError as error:
            # The client has made its own retries.
            return PageInstead(str(error), is_failure=True, may_pass=False)
        return self._behind_viewer(link, onward) if onward else page

    def _behind_viewer(self, link: DocumentLink, url: str) -> KeptFile | PageInstead:
        # An address with no id may give whichever document was last opened.
        keys = [job_digest([url])] if ids_in(url) and not is_positional(url) else []
        found = self._folder.find(keys) or self._fetch(link, Request(url))
        if isinstance(found, PageInstead):
            return replace(found, is_failure=True, shows_record=False, listed=())
        self._folder.remember(keys, found)
        return found

    def _note_page(self, page: PageInstead, link: DocumentLink, kind: LinkKind) -> None:
        """Tell a problem if the link should have given a document, and else learn of its kind."""
        is_document = kind.has_documents or _must_be_document(link, page)
        is_empty_list = kind.lists_documents and not (is_document or page.is_failure)
        if page.listed or is_empty_list:
            kind.lists_documents = True
        elif page.shows_record and link.rank == "possible":
            kind.shows_records = True
        elif is_document or (link.rank == "likely" and page.is_failure):
            self.problems.append(page.problem)
        elif link.rank == "likely" and page.notice and page.notice in kind.notices:
            # Ordinary pages differ from each other.
            self.problems += [*kind.doubts, page.problem]
            kind.doubts.clear()
        elif page.is_failure:
            kind.failures += 1
            kind.add_doubt(page.problem)
        else:
            kind.add_notice(page.notice)
            kind.add_doubt(page.problem)


def _must_be_document(link: DocumentLink, page: PageInstead) -> bool:
    """Return whether a link is to a document, whatever the others of its kind give."""
    is_named = link.anchor.is_labelled_one_file and not page.shows_record
    return link.rank == "certain" or is_named or page.is_too_large


def _deserves_retry(page: PageInstead, link: DocumentLink, kind: LinkKind) -> bool:
    """Return whether a link should have given a document, and may do so if it is asked again."""
    if not page.may_pass or page.listed:
        return False
    if kind.has_documents or link.rank == "certain":
        return True
    is_usual = (kind.gives_pages or kind.lists_documents) and not page.is_failure
    return link.rank == "likely" and not is_usual


def distinct(links: Sequence[DocumentLink]) -> list[DocumentLink]:
    """Return the most promising link for each request, in page order."""
    best: dict[Request, DocumentLink] = {}
    for link in links:
        known = best.get(link.request)
        if not known or _urgency(link) < _urgency(known):
            best[link.request] = link
    return list(best.values())


def _urgency(link: DocumentLink) -> tuple[int, bool]:
    """Return a sort key. A link with a verb waits for others to show what its kind is."""
    return _RANKS.index(link.rank), has_verb(link.anchor)
