// The live table. Hovering or focusing a cell highlights its nodes on the page.

import { h, icon, iconButton } from "./dom.js";
import { colourOf, selectedField } from "./picking.js";
import { act, remember, show, ui } from "./store.js";
import { showOnPage } from "./viewport.js";

const MAX_ROWS = 300;
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

const hasProblem = (row) => row.cells.some((cell) => cell.odd || !cell.values.length);

function content({ values, odd }) {
  if (!values.length) return h("span.gap", null, "empty");
  const texts = values.length > 1 ? values.map((value) => h("span.item", null, value ?? "empty")) : values;
  return [odd && [icon("warning"), h("span.visually-hidden", null, `Odd value. ${odd} `)], texts];
}

function cellOf(editor, row, number, index, selected) {
  const [cell, { name }] = [row.cells[index], editor.fields[index]];
  const isGap = !cell.values.length;
  const place = editor.lines ? { part: cell.values[0], offset: cell.offset } : {};
  const highlight = () => showOnPage(row.page, isGap ? row.nodes : cell.nodes, isGap ? `No ${name} in this record` : (cell.odd ?? name), isGap, place);
  const choose = () => {
    remember({ field: name, draft: null, tool: null });
    if (row.page === editor.page) show({});
    else act("go", { page: row.page });
  };
  return h(
    "td",
    {
      class: `${index === selected.index ? "selected" : ""} ${cell.odd ? "odd" : ""} ${isGap ? "empty" : ""}`,
      title: [cell.values.join(", "), cell.odd].filter(Boolean).join("\n"),
      tabindex: -1,
      "data-key": `cell ${number} ${index}`,
      onmouseenter: highlight,
      onfocus: highlight,
      onclick: choose,
      onkeydown: ({ key }) => {
        if (key === "Enter") choose();
        if (key === "Delete" && !isGap) act("reject", { field: name, page: row.page, row: row.key });
      },
    },
    content(cell),
  );
}

function rowOf(editor, row, number, selected) {
  const reject = () => act("reject_record", { page: row.page, row: row.key });
  const rejectButton = !editor.single && iconButton("cross", `Row ${number} is not a record`, reject, { tabindex: -1 });
  return h(
    "tr",
    null,
    h("th", { scope: "row", onmouseenter: () => !editor.single && showOnPage(row.page, row.nodes, `Record ${number}`, true) }, h("span", null, number), rejectButton),
    row.cells.map((_, index) => cellOf(editor, row, number, index, selected)),
  );
}

function moveFocus(event) {
  const cell = event.target.closest("td, th");
  if (!MOVES[event.key] || !cell) return;
  const [down, right] = MOVES[event.key];
  const next = event.currentTarget.rows[cell.parentNode.sectionRowIndex + down]?.cells[cell.cellIndex + right];
  (next?.querySelector("button") ?? next)?.focus();
  event.preventDefault();
}

export function table(editor, { checking }) {
  const selected = selectedField(editor);
  const numbered = editor.rows.map((row, index) => [row, index + 1]).filter(([row]) => !(checking && ui.problemsOnly) || hasProblem(row));
  if (!numbered.length) {
    const [title, advice] = editor.rows.length
      ? ["Nothing to correct here", "No row on this page has a gap or an odd value."]
      : ["No records yet", "Click a value on the page, such as the first title. The others like it will appear here."];
    return h("div.centre.grow", null, h("span.empty-icon", null, icon(editor.rows.length ? "tick" : "pointer")), h("h3", null, title), h("p.muted", null, advice));
  }
  const headings = editor.fields.map(({ name }, index) =>
    h("th", { scope: "col", class: index === selected.index ? "selected" : "", style: { "--colour": colourOf(index) }, onclick: () => show({ field: name, draft: null, tool: null }) }, name),
  );
  const body = h("tbody", { onkeydown: moveFocus }, numbered.slice(0, MAX_ROWS).map(([row, number]) => rowOf(editor, row, number, selected)));
  body.querySelector("td").tabIndex = 0;
  return h(
    "div.grow.records",
    { "data-scroll": "table", class: checking ? "checking" : "", style: { "--selected": colourOf(selected.index) }, onmouseleave: () => showOnPage(editor.page, []) },
    h("table", { "aria-label": "Records" }, h("thead", null, h("tr", null, h("th", { scope: "col" }, h("span.visually-hidden", null, "Row")), headings)), body),
    numbered.length > MAX_ROWS && h("p.muted.block", null, `These are the first ${MAX_ROWS}. The download has them all.`),
  );
}

/** Scrolls sideways, if need be, to the selected field's column. */
export function revealColumn() {
  const heading = document.querySelector(".records thead .selected");
  const container = heading?.closest(".records");
  if (!heading) return;
  const [min, max] = [heading.offsetLeft + heading.offsetWidth - container.clientWidth, heading.offsetLeft - 48];
  container.scrollLeft = Math.min(Math.max(container.scrollLeft, min), max);
}
