"""Gets the document of one link: from the folder if it has it, and else from the site."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace

from deepwell.digests import job_digest
from deepwell.errors import FetchError, LimitError
from deepwell.fetching.download import download
from deepwell.fetching.messages import Request
from deepwell.fetching.session import Session
from deepwell.sites.downloads.addresses import is_positional
from deepwell.sites.downloads.commands import has_verb
from deepwell.sites.downloads.folder import KeptFile
from deepwell.sites.downloads.keys import LinkKeys
from deepwell.sites.downloads.kinds import Downloads, LinkKind
from deepwell.sites.downloads.links import DocumentLink
from deepwell.sites.downloads.replies import DocumentReply, PageInstead
from deepwell.sites.routes.document import Document

log = logging.getLogger(__name__)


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

    def get(self, link: DocumentLink, keys: LinkKeys) -> KeptFile | None:
        """Return a link's document, or None if it is none or cannot be had."""
        is_new_kind = link.kind not in self._downloads.kinds
        is_hopeless = link.rank == "possible" and self._downloads.is_fruitless(link.anchor.place)
        kept = self._folder.find(keys.sure)
        if is_new_kind and is_hopeless and not kept:
            return None
        kind = self._kind_of(link)
        kept = kept or self._anew(link, keys, kind)
        if kept and not kind.has_documents:
            kind.has_documents = True
            self._folder.remember([self._kind_key(link)], kept)
            self.problems += kind.doubts
        if is_new_kind and not kind.has_documents:
            self._downloads.add_fruitless(link.anchor.place, self._record)
        return kept

    def _kind_key(self, link: DocumentLink) -> str:
        return job_digest([self._session.url, link.kind])

    def _kind_of(self, link: DocumentLink) -> LinkKind:
        kinds = self._downloads.kinds
        if link.kind not in kinds:
            kinds[link.kind] = LinkKind(bool(self._folder.find([self._kind_key(link)])))
        return kinds[link.kind]

    def _anew(self, link: DocumentLink, keys: LinkKeys, kind: LinkKind) -> KeptFile | None:
        """Return the document of a link that the index does not know for sure."""
        if kind.gives_pages or self._is_withheld(link, kind):
            return None
        guess = self._folder.find(keys.guessed)
        if guess and kind.is_guess_right:
            self._folder.remember(keys.sure, guess)
            return guess
        if is_positional(link.request.url) and not kind.is_guess_right:
            self._reopen_record()
        found = self._fetch(link, link.request)
        is_expected = link.rank != "possible" or kind.has_documents
        if isinstance(found, PageInstead) and is_expected and found.may_pass:
            found = self._fetch(link, link.request)
        if isinstance(found, PageInstead):
            log.info("No document: %s", found.problem)
            self._weigh(found, link, kind)
            return None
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
        keys = [job_digest([url])]
        found = self._folder.find(keys) or self._fetch(link, Request(url))
        if isinstance(found, PageInstead):
            return replace(found, is_failure=True, shows_record=False)
        self._folder.remember(keys, found)
        return found

    def _weigh(self, page: PageInstead, link: DocumentLink, kind: LinkKind) -> None:
        """Tell a problem if the link should have given a document, and else learn of its kind."""
        is_document = link.rank == "certain" or kind.has_documents or page.is_too_large
        if page.shows_record and link.rank == "possible":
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
            kind.notices.append(page.notice)
            kind.add_doubt(page.problem)
