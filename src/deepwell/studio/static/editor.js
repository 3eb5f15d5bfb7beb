// Steps 2 and 3, Pick and Check: the page on the left, its fields and records on the right.

import { $, button, checkbox, h, icon, note, plural, render } from "./dom.js";
import { fieldChips, fieldSettings } from "./fields.js";
import { fieldsWithProblems, pagesSummary } from "./pages.js";
import { colourOf, selectedField } from "./picking.js";
import { questionBox, updateQuestion } from "./question.js";
import { ruleList } from "./rules.js";
import { act, remember, show, ui } from "./store.js";
import { revealColumn, table } from "./table.js";
import { renderViewport } from "./viewport.js";

const TOOL_HINTS = {
  next: "Click the link or button that leads to the next page of results.",
  follow: "Click the link that leads to a record's own page, such as its title.",
};
const KEYS = [
  ["Arrows", "move"],
  ["Enter", "pick"],
  ["W", "wider"],
  ["N", "narrower"],
  ["P", "part"],
  ["F", "find"],
];

const tab = (label, isOn, choose) => button(label, choose, { "aria-pressed": isOn });

function toolbar({ editor, live, on_details: onDetails, has_details: hasDetails }) {
  const switchTo = (details) => act("go", { details }, () => remember({ draft: null, tool: null }));
  const isFollowing = ui.tool === "follow";
  const tabs = [
    tab("Results", !onDetails && !isFollowing, () => switchTo(false)),
    tab([!hasDetails && icon("plus"), "Detail page"], onDetails || isFollowing, () => (hasDetails ? switchTo(true) : show({ tool: "follow" }))),
  ];
  return h(
    "div.bar",
    null,
    live && h("div.tabs", { role: "group", "aria-label": "Kind of page" }, tabs),
    h("span.address", { title: editor.address }, editor.address),
    checkbox("Site's styles", !ui.plain, (on) => show({ plain: !on })),
    h("span.zoom", null, checkbox("Actual size", Boolean(ui.actualSize), (actualSize) => show({ actualSize }))),
  );
}

export function renderHint({ editor }) {
  const field = selectedField(editor);
  const name = h("b.field-name", { style: { "--colour": colourOf(field.index) } }, field.name);
  const instruction = field.draft
    ? ["Click a value of ", name, ", or drag across part of a text."]
    : ["Teaching ", name, ". Click a missed value to add it, or a boxed one to reject it. Drag to take more or less."];
  const cancel = ui.tool && button("Cancel", () => show({ tool: null }), { class: "link" });
  const keys = h("p.keys", null, KEYS.map(([key, effect]) => h("span", null, h("kbd", null, key), effect)));
  render($("hint"), h("div.hint", { class: ui.tool ? "tool" : "" }, icon("pointer"), h("p.instruction", null, TOOL_HINTS[ui.tool] ?? instruction), keys, cancel));
}

function footer({ editor, paging, live, on_details: onDetails }) {
  if (!live) return null;
  const link = (label, click, attributes) => button(label, click, { class: "link", ...attributes });
  const scripts = !editor.scripted && link("Something missing? Run its scripts", () => act("run_scripts"));
  if (onDetails) {
    const stop = link("Stop following", () => act("stop_following"));
    return h("div.bar", null, h("span.muted", null, "Fields picked here are added to each record."), stop, h("span.fill"), scripts);
  }
  return h(
    "div.bar",
    null,
    h("span.muted.clipped", null, "Link to the next page: ", paging.label ? h("b", null, paging.label) : "none found"),
    link(paging.label ? "Change" : "Pick it", () => show({ tool: "next" }), { "aria-label": `${paging.label ? "Change" : "Pick it"}: the link to the next page` }),
    paging.picked && link("Reset", () => act("pick_next")),
    h("span.fill"),
    scripts,
  );
}

function panelFooter(label, step, state, other) {
  const go = () => act("go", { step }, () => remember({ draft: null, tool: null }));
  return h("div.panel-footer", null, other, button([label, icon("forward")], go, { class: "primary", disabled: !state.editor.fields.length && !state.on_details }));
}

const outcomeLine = ({ outcome }) => outcome && h("p.outcome", null, outcome);

function pickPanel(state) {
  const { editor, paging, on_details: onDetails } = state;
  const count = onDetails ? `From ${plural(editor.pages.length, "detail page")}` : `${plural(editor.rows.length, "record")} on this page`;
  const hasFields = editor.fields.length > 0;
  const clearButton = hasFields && button("Clear all", () => act("clear"), { class: "link", title: "Delete every field, and pick from scratch" });
  const singleToggle = hasFields && checkbox("Page is one record", editor.single, (single) => act("set_single", { single }));
  return [
    h(
      "div.block.stack",
      null,
      h("div.row", null, h("h2.fill", null, onDetails ? "Fields of the detail page" : "Fields"), clearButton),
      paging?.doubt && !editor.rows.length && note("warn", paging.doubt),
      fieldChips(editor, { canAdd: true }),
      fieldSettings(editor),
    ),
    table(editor, { checking: false }),
    outcomeLine(state),
    questionBox,
    panelFooter("Check", "check", state, h("div.row", null, h("b", { role: "status" }, count), singleToggle)),
  ];
}

function checkPanel(state) {
  const { editor } = state;
  const tabs = [tab("Records", !ui.rules, () => show({ rules: false })), tab("Rules", Boolean(ui.rules), () => show({ rules: true }))];
  const filter = !ui.rules && checkbox("Only rows with gaps or odd values", Boolean(ui.problemsOnly), (problemsOnly) => show({ problemsOnly }));
  return [
    pagesSummary(state),
    h("div.bar", null, h("div.tabs", { role: "group", "aria-label": "View" }, tabs), h("span.fill"), filter),
    !ui.rules && fieldsWithProblems(editor),
    ui.rules ? h("div.grow", { "data-scroll": "rules" }, ruleList(editor.rules, { editable: true })) : table(editor, { checking: true }),
    outcomeLine(state),
    questionBox,
    panelFooter("Take away", "take", state, h("span.muted", null, "To correct a cell, click it, then its value.")),
  ];
}

let revealedColumn = null;

export function renderEditor(state) {
  renderViewport(state);
  render($("toolbar"), toolbar(state));
  renderHint(state);
  render($("footer"), footer(state));
  render($("panel"), state.step === "pick" ? pickPanel(state) : checkPanel(state));
  updateQuestion(state);
  const column = `${state.step} ${selectedField(state.editor).name}`;
  if (revealedColumn !== column) revealColumn();
  revealedColumn = column;
}
