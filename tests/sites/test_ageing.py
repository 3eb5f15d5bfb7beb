"""A column of ages changes its wording by itself, which is no change of the site."""

import pytest

from deepwell import query
from tests.support.casebook import Casebook, site


class Docket(Casebook):
    headings = ("Number", "Title", "Activity")
    age = "13 minutes ago"

    def cells(self, case):
        return *super().cells(case), self.age


@pytest.mark.parametrize("later", ["1 1/2 hours ago", "last week"])
def test_a_saved_site_stays_complete_as_its_records_age(serve, web, later):
    docket = Docket()
    first = query(site(serve(docket)), web=web, learns=False)
    first.all()
    assert first.site.profile.fields["activity"].ages
    docket.age = later
    assert query(first.site, web=web, learns=False).all()[0]["activity"] == later
