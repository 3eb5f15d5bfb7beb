import pytest

from deepwell.forms import read_forms
from deepwell.pages.page import Page


@pytest.fixture
def read(web):
    """The main form of some markup, which is put in a form of its own if it has none."""

    def main_form(markup, **options):
        if "<form" not in markup:
            markup = f"<form action=/find>{markup}<p><button>Search</button></form>"
        return read_forms(Page(f"<!doctype html>{markup}"), web=web, **options)[0]

    return main_form
