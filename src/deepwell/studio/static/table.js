// The live table. A cell shows its place on the page when it is hovered or has the focus.

import { h, icon, iconButton } from "./dom.js";
import { chosenField, colourOf } from "./picking.js";
import { spotlight } from "./stage.js";
import { act, remember, show, ui } from "./store.js";

const MOST_ROWS = 300;
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

const isFlawed = (row) => row.cells.some((cell) => cell.odd || !cell.values.length);

function content({ values, odd }) {
  if (!values.length) return h("span.gap", null, "empty");
  const texts = values.length > 1 ? values.map((value) => h("span.item", null, value ?? "empty")) : values;
  return [odd && [icon("warning"), h("span.unseen", null, `Odd value. ${odd} `)], texts];
}

function cellOf(desk, row, number, at, chosen) {
  const [cell, { name }] = [row.cells[at], desk.fields[at]];
  const isGap = !cell.values.length;
  const light = () => spotlight(row.page, isGap ? row.nodes : cell.nodes, isGap ? `No ${name} in this record` : (cell.odd ?? name), isGap);
  const choose = () => {
    remember({ field: name, draft: null, tool: null });
    if (row.page === desk.page) show({});
    else act("go", { page: row.page });
  };
  return h(
    "td",
    {
      class: `${at === chosen.at ? "chosen" : ""} ${cell.odd ? "odd" : ""} ${isGap ? "lacking" : ""}`,
      title: [cell.values.join(", "), cell.odd].filter(Boolean).join("\n"),
      tabindex: -1,
      "data-key": `cell ${number} ${at}`,
      onmouseenter: light,
      onfocus: light,
      onclick: choose,
      onkeydown: (event) => event.key === "Enter" && choose(),
    },
    content(cell),
  );
}

function rowOf(desk, row, number, chosen) {
  const reject = () => act("reject_record", { page: row.page, row: row.at });
  const drop = !desk.single && iconButton("cross", `Row ${number} is not a record`, reject, { tabindex: -1 });
  return h(
    "tr",
    null,
    h("th", { scope: "row", onmouseenter: () => !desk.single && spotlight(row.page, row.nodes, `Record ${number}`, true) }, h("span", null, number), drop),
    row.cells.map((_, at) => cellOf(desk, row, number, at, chosen)),
  );
}

function move(event) {
  const cell = event.target.closest("td, th");
  if (!MOVES[event.key] || !cell) return;
  const [down, right] = MOVES[event.key];
  const next = event.currentTarget.rows[cell.parentNode.sectionRowIndex + down]?.cells[cell.cellIndex + right];
  (next?.querySelector("button") ?? next)?.focus();
  event.preventDefault();
}

export function table(desk, { checking }) {
  const chosen = chosenField(desk);
  const numbered = desk.rows.map((row, at) => [row, at + 1]).filter(([row]) => !(checking && ui.flawedOnly) || isFlawed(row));
  if (!numbered.length) {
    const [title, advice] = desk.rows.length
      ? ["Nothing to correct here", "No row on this page has a gap or an odd value."]
      : ["No records yet", "Click a value on the page, such as the first title. The others like it will appear here."];
    return h("div.centre.grow", null, h("span.emblem", null, icon(desk.rows.length ? "tick" : "pointer")), h("h3", null, title), h("p.muted", null, advice));
  }
  const headings = desk.fields.map(({ name }, at) =>
    h("th", { scope: "col", class: at === chosen.at ? "chosen" : "", style: { "--colour": colourOf(at) }, onclick: () => show({ field: name, draft: null, tool: null }) }, name),
  );
  const body = h("tbody", { onkeydown: move }, numbered.slice(0, MOST_ROWS).map(([row, number]) => rowOf(desk, row, number, chosen)));
  body.querySelector("td").tabIndex = 0;
  return h(
    "div.grow.records",
    { "data-scroll": "table", class: checking ? "checking" : "", style: { "--chosen": colourOf(chosen.at) }, onmouseleave: () => spotlight(desk.page, []) },
    h("table", { "aria-label": "Records" }, h("thead", null, h("tr", null, h("th", { scope: "col" }, h("span.unseen", null, "Row")), headings)), body),
    numbered.length > MOST_ROWS && h("p.muted.block", null, `These are the first ${MOST_ROWS}. The download has them all.`),
  );
}

/** Scrolls sideways, if need be, to the chosen field's column. */
export function revealColumn() {
  const heading = document.querySelector(".records thead .chosen");
  const holder = heading?.closest(".records");
  if (!heading) return;
  const [least, most] = [heading.offsetLeft + heading.offsetWidth - holder.clientWidth, heading.offsetLeft - 48];
  holder.scrollLeft = Math.min(Math.max(holder.scrollLeft, least), most);
}
