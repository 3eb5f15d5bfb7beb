"""Date pickers, dates in segments, and sliders."""

import pytest

from deepwell import DeepwellError, UsageError, query
from tests.support.registry import Registry, page
from tests.widgets.register import HERE

BOXES = """<p><label>Founded from <input id="a" readonly></label>
<label>Founded to <input id="b" readonly></label></p>"""
BOX = '<p><label>Founded <input id="a" readonly></label></p>'
SLIDER = '<div id="a"><b>Staff</b></div>', 'slider(a, ["least", "most"], 100, 5)'
SPAN = {"since": "1996-03-04", "until": "1999-11-30"}


@pytest.mark.parametrize(
    "terms", [["founded=1996-03-04..1999-11"], ["founded from=1996-03-04", "founded_to=1999-11-30"]]
)
def test_two_read_only_boxes(register, terms):
    register(BOXES, 'calendar(a, ["since"]); calendar(b, ["until"])').gives(terms, **SPAN)


def test_years_on_date_pickers(register):
    boxes = BOXES.replace("readonly", 'name="day" autocomplete="off"')
    site = register(boxes, 'calendar(a, ["since"]); calendar(b, ["until"])')
    site.gives(["founded=1996..1999"], since="1996-01-01", until="1999-12-31")


def test_a_date_that_a_picker_rewrites_is_an_error(register, web):
    rewrite = 'calendar(a, ["since"], () => setTimeout(() => a.value = "06/06/1995", 150))'
    site = register(BOX.replace("Founded", "Founded after"), rewrite)
    with pytest.raises(DeepwellError, match=r"does not (keep|show)"):
        query(site.url, "founded_after=1995-06-30", web=web, learns=False).all()


def test_a_box_that_is_given_a_date_is_tried_for_a_calendar(register):
    box = '<p><label>Founded after <input id="a" name="x"></label> <input type="search"></p>'
    register(box, 'calendar(a, ["since"])').gives(["founded_after=2001-03-04"], since="2001-03-04")


def test_a_range_in_one_box(register):
    site = register(BOX, 'calendar(a, ["since", "until"])')
    site.gives(["founded=1996-03-04..1999-11-30"], **SPAN)


def test_a_calendar_of_one_day_refuses_a_range(register, web):
    site = register(BOX, 'calendar(a, ["since"])')
    with pytest.raises(UsageError, match="takes one day"):
        query(site.url, "founded=1996-03-04..1999-11-30", web=web, learns=False).all()


def test_a_date_in_segments(register):
    site = register('<p><b>Founded after</b> <span id="a"></span></p>', 'segments(a, "since")')
    site.gives(["founded_after=2010-03-04"], since="2010-03-04")


def test_a_calendars_format_is_learned_for_plain_http(serve, web):
    class DaysFirst(Registry):
        form = f"""<form action="/results"><label>Founded after <input id="a" name="after" readonly>
          </label><button>Search</button></form>
          <script>{(HERE / "widgets.js").read_text()}; calendar(a, ["day"], () => {{}})</script>"""

        def matching(self, asked):
            since = "-".join(reversed(asked.get("after").split("/")))
            return [firm for firm in self.rows if firm["founded"] >= since]

        def __call__(self, asked):
            return (
                '<meta charset="utf-8">' + page(self.form)
                if asked.path == "/"
                else super().__call__(asked)
            )

    server = serve(DaysFirst())
    first = query(server.url, "founded_after=2000-03-04", web=web)
    assert len(first.all()) == 9
    assert first.site.submit == "http"
    query(first.site, "founded_after=2001-02-03", web=web).all()
    assert "03/02/2001" in [each.get("after") for each in server.asked("/results")]


def test_a_slider_with_no_roles(register):
    register(*SLIDER).gives(["staff=35..60"], least="35", most="60")


def test_a_value_between_a_sliders_steps_is_refused(register, web):
    with pytest.raises(UsageError, match="from 35 to 40 in one step"):
        query(register(*SLIDER).url, "staff=37..", web=web, learns=False).all()
