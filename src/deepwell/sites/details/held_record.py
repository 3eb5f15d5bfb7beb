"""Leads back to its list a site that holds one record open in the visitor's session."""

import logging

from deepwell.sites.details.loading import PageLoader
from deepwell.sites.details.row_click import back_control
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.paging.next_request import postback_request

log = logging.getLogger(__name__)


class HeldRecord:
    """The record that a site may still hold open."""

    def __init__(self, loader: PageLoader) -> None:
        self._loader = loader
        self._latest: Document | None = None
        self._is_state = False
        self._blocks_others = False
        """Whether the site has shown one record again when it was asked for the next."""

    def note(self, document: Document, *, is_state: bool) -> None:
        """Note the latest record's page. It `is_state` if it has no address of its own."""
        self._latest, self._is_state = document, is_state

    def close(self) -> None:
        """Press the latest record's way back, if the site may hold it."""
        if self._latest and (self._is_state or self._blocks_others):
            self._press_back(self._latest)
        self._latest = None

    def before_next(self) -> None:
        """Close the record, if the site is known to show no other until then."""
        if self._blocks_others:
            self.close()

    def after_wrong_page(self, wrong: Document) -> None:
        """Lead the site back if it has given the latest record again in place of the wanted one."""
        if self._latest and self._latest.view.all_lines == wrong.view.all_lines:
            self._blocks_others = True
        if self._blocks_others or self._is_state:
            self._press_back(wrong)

    def _press_back(self, document: Document) -> None:
        control = back_control(document.view)
        if control and (control.url or postback_request(control.element, document.view)):
            log.info("Leading the site back to its list by '%s'.", control.label)
            self._loader.follow(control, document)
