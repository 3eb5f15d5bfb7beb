"""Leads back to its list a site that holds one record open in the visitor's session."""

import logging

from deepwell.sites.details.loading import PageLoader
from deepwell.sites.details.row_click import back_control
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.paging.next_request import postback_request

log = logging.getLogger(__name__)


class OpenRecord:
    """The record that a site may still hold open."""

    def __init__(self, loader: PageLoader) -> None:
        self.page: Document | None = None
        self._loader = loader
        self._blocks_others = False
        """Whether the site has shown one record again when it was asked for the next."""

    def close(self) -> None:
        """Press the open record's way back, if there is one."""
        if self.page:
            self._press_back(self.page)
            self.page = None

    def before_next(self) -> None:
        """Close the record, if the site is known to show no other until then."""
        if self._blocks_others:
            self.close()

    def after_wrong_page(self, wrong: Document) -> None:
        """Lead the site back from a page that it gave in place of the wanted one."""
        if self.page and self.page.view.all_lines == wrong.view.all_lines:
            self._blocks_others = True
        self._press_back(wrong)

    def _press_back(self, document: Document) -> None:
        control = back_control(document.view)
        if control and (control.url or postback_request(control.element, document.view)):
            log.info("Leading the site back to its list by '%s'.", control.label)
            self._loader.follow(control, document)
