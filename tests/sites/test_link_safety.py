"""Which links of a row or of a record's page may be opened."""

import pytest

from deepwell import Page
from deepwell.pages.urls import resolve_url
from deepwell.sites.routes.safety import is_action_link, may_be_command

HERE = "http://site.test/cases/remove-graffiti?id=7"


def judged(test, markup):
    link = Page(markup).document.select_one("a")
    return test(link, resolve_url(HERE, link.attr("href")), HERE)


@pytest.mark.parametrize(
    ("markup", "acts"),
    [
        ('<a href="/cases/remove-the-fence">Remove the fence</a>', False),
        ('<a href="/track/12">Blue in Green</a>', False),
        ('<a href="/cases/12?start=1">Oak Lane</a>', False),
        ('<a href="/servers/spawn/ada">ada</a>', True),
        ('<a href="/servers?name=ada&action=start">ada</a>', True),
        ('<a href="/cases/12" data-turbo-method="delete">Oak Lane</a>', True),
    ],
)
def test_a_link_whose_text_is_a_value(markup, acts):
    assert judged(is_action_link, markup) == acts


@pytest.mark.parametrize(
    ("markup", "acts"),
    [
        ('<a href="?id=7&tab=contacts">Contacts</a>', False),
        ('<a href="/document?id=7&n=1">Download</a>', False),
        ('<a href="/file/3">Plan to remove the old garden wall</a>', False),
        ('<a href="/track?id=7">Kövesd</a>', True),
        ('<a href="/x?id=7">Suivre ce dossier</a>', True),
        ('<a href="/addToList.do?id=7">+</a>', True),
        ('<a href="/x?id=7"><img alt="Reserve"></a>', True),
    ],
)
def test_a_link_whose_text_is_the_sites_own(markup, acts):
    assert judged(may_be_command, markup) == acts
