// Steps 2 and 3, Pick and Check: the page on the left, what is read from it on the right.

import { $, button, checkbox, counted, fill, h, icon, note } from "./dom.js";
import { fieldChips, fieldSettings } from "./fields.js";
import { flawedFields, pagesBlock } from "./pages.js";
import { chosenField, colourOf } from "./picking.js";
import { offerQuestion, questionBox } from "./question.js";
import { ruleList } from "./rules.js";
import { drawStage } from "./stage.js";
import { act, remember, show, ui } from "./store.js";
import { revealColumn, table } from "./table.js";

const TOOLS = {
  next: "Click the link or button that leads to the next page of results.",
  follow: "Click the link that leads to a record's own page, such as its title.",
};
const KEYS = [
  ["Arrows", "move"],
  ["Enter", "pick"],
  ["W", "wider"],
  ["N", "narrower"],
  ["P", "part of the text"],
];

const tab = (label, isOn, choose) => button(label, choose, { "aria-pressed": isOn });

function toolbar({ desk, live, on_details: onDetails, has_details: hasDetails }) {
  const turnTo = (details) => act("go", { details }, () => remember({ draft: null, tool: null }));
  const isFollowing = ui.tool === "follow";
  const tabs = [
    tab("Results", !onDetails && !isFollowing, () => turnTo(false)),
    tab([!hasDetails && icon("plus"), "Detail page"], onDetails || isFollowing, () => (hasDetails ? turnTo(true) : show({ tool: "follow" }))),
  ];
  return h(
    "div.bar",
    null,
    live && h("div.tabs", { role: "group", "aria-label": "Kind of page" }, tabs),
    h("span.address", { title: desk.address }, desk.address),
    checkbox("Site's styles", !ui.plain, (on) => show({ plain: !on })),
    h("span.zoom", null, checkbox("Actual size", Boolean(ui.actualSize), (actualSize) => show({ actualSize }))),
  );
}

export function drawHint({ desk }) {
  const field = chosenField(desk);
  const name = h("b.named", { style: { "--colour": colourOf(field.at) } }, field.name);
  const words = field.draft
    ? ["Click a value of ", name, ", or drag across part of a text."]
    : ["Teaching ", name, ". Click a missed value to add it, or a boxed one to reject it. Drag to take more or less."];
  const cancel = ui.tool && button("Cancel", () => show({ tool: null }), { class: "link" });
  const keys = h("p.keys", null, KEYS.map(([key, does]) => h("span", null, h("kbd", null, key), does)));
  fill($("hint"), h("div.hint", { class: ui.tool ? "tool" : "" }, icon("pointer"), h("p.words", null, TOOLS[ui.tool] ?? words), keys, cancel));
}

function footer({ desk, paging, live, on_details: onDetails }) {
  if (!live) return null;
  const link = (label, click, more) => button(label, click, { class: "link", ...more });
  const scripts = !desk.scripted && link("Something missing? Run its scripts", () => act("run_scripts"));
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

function onward(label, step, state, other) {
  const go = () => act("go", { step }, () => remember({ draft: null, tool: null }));
  return h("div.foot", null, other, button([label, icon("onward")], go, { class: "primary", disabled: !state.desk.fields.length && !state.on_details }));
}

function pickPanel(state) {
  const { desk, paging, on_details: onDetails } = state;
  const count = onDetails ? `From ${counted(desk.pages.length, "detail page")}` : `${counted(desk.rows.length, "record")} on this page`;
  const hasFields = desk.fields.length > 0;
  return [
    h(
      "div.block.stack",
      null,
      h(
        "div.row",
        null,
        h("h2.fill", null, onDetails ? "Fields of the detail page" : "Fields"),
        hasFields && button("Clear all", () => act("clear"), { class: "link", title: "Delete every field, and pick from scratch" }),
      ),
      paging?.doubt && !desk.rows.length && note("warn", paging.doubt),
      fieldChips(desk, { canAdd: true }),
      fieldSettings(desk),
    ),
    table(desk, { checking: false }),
    questionBox,
    onward(
      "Check",
      "check",
      state,
      h("div.row", null, h("b", { role: "status" }, count), hasFields && checkbox("Page is one record", desk.single, (single) => act("set_single", { single }))),
    ),
  ];
}

function checkPanel(state) {
  const { desk } = state;
  const tabs = [tab("Records", !ui.rules, () => show({ rules: false })), tab("Rules", Boolean(ui.rules), () => show({ rules: true }))];
  const filter = !ui.rules && checkbox("Only rows with gaps or odd values", Boolean(ui.flawedOnly), (flawedOnly) => show({ flawedOnly }));
  return [
    pagesBlock(state),
    h("div.bar", null, h("div.tabs", { role: "group", "aria-label": "View" }, tabs), h("span.fill"), filter),
    !ui.rules && flawedFields(desk),
    ui.rules ? h("div.grow", { "data-scroll": "rules" }, ruleList(desk.rules, { editable: true })) : table(desk, { checking: true }),
    questionBox,
    onward("Take away", "take", state, h("span.muted", null, "To correct a cell, click it, then its value.")),
  ];
}

let revealed = null;

export function drawDesk(state) {
  drawStage(state);
  fill($("toolbar"), toolbar(state));
  drawHint(state);
  fill($("footer"), footer(state));
  fill($("panel"), state.step === "pick" ? pickPanel(state) : checkPanel(state));
  offerQuestion(state);
  const column = `${state.step} ${chosenField(state.desk).name}`;
  if (revealed !== column) revealColumn();
  revealed = column;
}
