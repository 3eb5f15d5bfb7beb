"""Turn a searchable website into an API.

Names are imported on first use, so that the command starts quickly.
"""

from typing import TYPE_CHECKING

from deepwell.lazy import exports
from deepwell.version import __version__ as __version__

if TYPE_CHECKING:
    from deepwell.bulk.distributing import extract_on_cluster as extract_on_cluster
    from deepwell.bulk.distributing import forms_on_cluster as forms_on_cluster
    from deepwell.bulk.distributing import query_on_cluster as query_on_cluster
    from deepwell.bulk.extracting import extract as extract
    from deepwell.bulk.extracting import survey_forms as survey_forms
    from deepwell.demo.catalogue import demo_site as demo_site
    from deepwell.errors import BrowserError as BrowserError
    from deepwell.errors import DeepwellError as DeepwellError
    from deepwell.errors import FetchError as FetchError
    from deepwell.errors import FileError as FileError
    from deepwell.errors import GrammarError as GrammarError
    from deepwell.errors import IncompleteError as IncompleteError
    from deepwell.errors import LearningError as LearningError
    from deepwell.errors import LimitError as LimitError
    from deepwell.errors import SiteError as SiteError
    from deepwell.errors import UsageError as UsageError
    from deepwell.forms import explain_forms as explain_forms
    from deepwell.forms import forms_json as forms_json
    from deepwell.forms import picture_forms as picture_forms
    from deepwell.forms import read_forms as read_forms
    from deepwell.forms.model import Condition as Condition
    from deepwell.forms.model import Form as Form
    from deepwell.output.diff import diff as diff
    from deepwell.output.diff import read_records as read_records
    from deepwell.output.writing import write as write
    from deepwell.pages.foreign import as_page as as_page
    from deepwell.pages.page import Page as Page
    from deepwell.pages.web import Web as Web
    from deepwell.records import Record as Record
    from deepwell.server.agents import serve_mcp as serve_mcp
    from deepwell.server.http import serve as serve
    from deepwell.sites.login import login as login
    from deepwell.sites.querying import query as query
    from deepwell.sites.results import Results as Results
    from deepwell.sites.site import Site as Site
    from deepwell.sites.upkeep.checks import check as check
    from deepwell.sites.upkeep.repairs import repair as repair
    from deepwell.studio import open_studio as open_studio
    from deepwell.wrappers import Example as Example
    from deepwell.wrappers import Lesson as Lesson
    from deepwell.wrappers import Wrapper as Wrapper
    from deepwell.wrappers import describe as describe
    from deepwell.wrappers import guess as guess
    from deepwell.wrappers import learn as learn
else:
    __all__, __getattr__ = exports(
        __name__,
        {
            "bulk.distributing": ("extract_on_cluster", "forms_on_cluster", "query_on_cluster"),
            "bulk.extracting": ("extract", "survey_forms"),
            "demo.catalogue": ("demo_site",),
            "errors": (
                "BrowserError",
                "DeepwellError",
                "FetchError",
                "FileError",
                "GrammarError",
                "IncompleteError",
                "LearningError",
                "LimitError",
                "SiteError",
                "UsageError",
            ),
            "forms": ("explain_forms", "forms_json", "picture_forms", "read_forms"),
            "forms.model": ("Condition", "Form"),
            "output.diff": ("diff", "read_records"),
            "output.writing": ("write",),
            "pages.foreign": ("as_page",),
            "pages.page": ("Page",),
            "pages.web": ("Web",),
            "records": ("Record",),
            "server.agents": ("serve_mcp",),
            "server.http": ("serve",),
            "sites.login": ("login",),
            "sites.querying": ("query",),
            "sites.results": ("Results",),
            "sites.site": ("Site",),
            "sites.upkeep.checks": ("check",),
            "sites.upkeep.repairs": ("repair",),
            "studio": ("open_studio",),
            "wrappers": ("Example", "Lesson", "Wrapper", "describe", "guess", "learn"),
        },
    )

    def __dir__() -> list[str]:
        return __all__
