"""Real widget libraries with their stock styles. `make test` installs them from package.json."""

import pytest

from deepwell import read_forms
from tests.widgets.register import TOWNS

pytestmark = pytest.mark.usefixtures("real_waits")

TERMS = ["town=Town A1,Town D4,Town B2", "founded=1992-03-04..2008-11-30", "staff=10..90"]
ASKED = {
    "town": "Town A1,Town D4,Town B2",
    "since": "1992-03-04",
    "until": "2008-11-30",
    "least": "10",
    "most": "90",
}


def assets(*paths):
    return "".join(
        f'<link rel="stylesheet" href="/node_modules/{path}">'
        if path.endswith(".css")
        else f'<script src="/node_modules/{path}"></script>'
        for path in paths
    )


def check(site):
    (form,) = read_forms(site.url, web=site.web)
    assert [it.key for it in form.conditions] == ["town", "founded", "staff"]
    assert [option.label for option in form.conditions[0].domain.options] == TOWNS
    site.gives(TERMS, **ASKED)


def test_element_plus(register):
    controls = assets(
        "element-plus/dist/index.css",
        "vue/dist/vue.global.prod.js",
        "element-plus/dist/index.full.min.js",
    )
    controls += """<div id="app"><el-form label-width="90px" style="width:600px">
      <el-form-item label="Town"><el-select-v2 v-model="town" multiple filterable :options="towns"></el-select-v2></el-form-item>
      <el-form-item label="Founded"><el-date-picker v-model="days" type="daterange" value-format="YYYY-MM-DD"></el-date-picker></el-form-item>
      <el-form-item label="Staff"><el-slider v-model="staff" range></el-slider></el-form-item>
      <el-button @click="send">Search</el-button></el-form></div>"""
    script = """Vue.createApp({
      data: () => ({town: [], days: [], staff: [0, 100], towns: TOWNS.map((value) => ({value, label: value}))}),
      methods: {send() {
        ask({town: this.town, since: this.days[0] ?? "", until: this.days[1] ?? "", least: this.staff[0], most: this.staff[1]});
      }},
    }).use(ElementPlus).mount("#app")"""
    check(register(controls, script))


def test_tom_select_flatpickr_and_nouislider(register):
    controls = assets(
        "tom-select/dist/css/tom-select.min.css",
        "tom-select/dist/js/tom-select.complete.min.js",
        "flatpickr/dist/flatpickr.min.css",
        "flatpickr/dist/flatpickr.min.js",
        "nouislider/dist/nouislider.min.css",
        "nouislider/dist/nouislider.min.js",
    )
    controls += """<div style="width:400px"><p><label for="a">Town</label><select id="a" multiple></select></p>
      <p><label for="b">Founded</label><br><input id="b"></p><p>Staff</p><div id="c"></div></div>"""
    script = """a.append(...TOWNS.map((town) => new Option(town)));
      new TomSelect(a, {onChange: (town) => ask({town})});
      flatpickr(b, {mode: "range", altInput: true, onClose(_, text) {
        const [since, until = since] = text.split(" to ");
        ask({since, until});
      }});
      noUiSlider.create(c, {start: [0, 100], step: 5, range: {min: 0, max: 100}})
        .on("set", (ends) => ask({least: Number(ends[0]), most: Number(ends[1])}));"""
    check(register(controls, script))
