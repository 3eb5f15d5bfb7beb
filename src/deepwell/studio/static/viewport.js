// The viewport in which the site's page is shown and picked from.

import { $, announce, dialog, h, labelled } from "./dom.js";
import { Highlights } from "./highlights.js";
import { actionAt, highlightsOf } from "./picking.js";
import { Pointer } from "./pointer.js";
import { Snapshot } from "./snapshot.js";
import { idle, remember, showError, store, ui } from "./store.js";

// Narrower than this, many sites switch to their mobile layout.
const DESKTOP_WIDTH = 1000;
// Smaller than this, a page's text cannot be read.
const LEAST_SCALE = 0.6;
// A mouse that only crosses the table does not scroll the page.
const SCROLL_DELAY_MS = 120;

let current = null;
let requestedPage = null;
let scrollTimer = null;

function fit() {
  const { clientWidth, clientHeight } = $("viewport");
  if (!current || !clientWidth) return;
  const scale = ui.actualSize ? 1 : Math.min(1, Math.max(clientWidth / DESKTOP_WIDTH, LEAST_SCALE));
  Object.assign(current.page.frame.style, { width: `${clientWidth / scale}px`, height: `${clientHeight / scale}px`, transform: `scale(${scale})` });
  Object.assign(current, { isFitted: true, actualSize: ui.actualSize });
  current.highlights.rescale(scale);
}

function point(node, byKey) {
  if (!current || !store.state.editor) return;
  const { page, highlights, pointer } = current;
  if (node === null) return highlights.hover(null);
  const { label, nodes = [node], place } = actionAt(page, node, { force: pointer.isWidened, point: pointer.position });
  // No label just after a pick: it would offer to reject the value, and cover the new highlight.
  if (node !== current.picked || store.state.editor.lines) current.picked = null;
  highlights.hover({ nodes, ...place, label: current.picked === null && label });
  if (byKey) announce(`${page.text(node).slice(0, 120) || "Picture"}. Enter: ${label}`);
}

async function pick(node, options) {
  const { page } = current;
  current.picked = node;
  // The click may have blurred a name input, whose rename must finish first.
  await idle();
  if (store.state.editor?.page === page.number) actionAt(page, node, options).run();
}

function promptForPart(node) {
  const part = h("input", { value: current.page.text(node), required: true });
  const content = [h("p.muted", null, "Delete what does not belong to the value."), labelled("Part of the text", part)];
  dialog("Teach part of a text", content, "Add example", () => pick(node, { part: part.value, force: true }));
}

function promptForText() {
  const text = h("input", { value: ui.sought ?? "", required: true });
  const find = () => {
    remember({ sought: text.value });
    if (!current.pointer.find(text.value)) throw new Error("That text is not shown on this page. Try a part of it.");
  };
  dialog("Go to a text on the page", labelled("Text to find", text), "Find next", find);
  text.select();
}

/** Returns the first record's first text. It is remembered, since the records start there even once the fields are cleared. */
function firstValue() {
  const cells = store.state.editor?.rows.find((row) => row.page === requestedPage)?.cells ?? [];
  const nodes = cells.flatMap((cell) => cell.nodes);
  const first = nodes.find((node) => current?.page.text(node) && current.page.box([node])) ?? nodes[0];
  if (first !== undefined) remember({ starts: { ...ui.starts, [requestedPage]: first } });
  return ui.starts?.[requestedPage];
}

async function load(number) {
  requestedPage = number;
  current = null;
  $("viewport").replaceChildren();
  const page = await Snapshot.load(number, $("viewport"));
  if (requestedPage !== number) return page.frame.remove();
  const start = () => firstValue() ?? page.leaves().find((leaf) => page.box([leaf]));
  const pointer = new Pointer(page, { point, pick, promptForPart, promptForText, start, focus: () => $("viewport").focus({ focusVisible: false }) });
  current = { page, pointer, highlights: new Highlights(page) };
  if (store.state.editor) renderViewport(store.state);
  // Each style sheet that arrives moves the records.
  const showRecords = () => firstValue() !== undefined && page.reveal(firstValue(), "center");
  const onStyleSheet = ({ target }) => {
    if (target.localName !== "link") return;
    page.setStyled(!ui.plain);
    requestAnimationFrame(showRecords);
  };
  for (const event of ["load", "error"]) page.doc.addEventListener(event, onStyleSheet, true);
  showRecords();
}

export function renderViewport(state) {
  if (requestedPage !== state.editor.page) return void load(state.editor.page).catch(showError);
  if (!current) return;
  if (current.actualSize !== ui.actualSize || !current.isFitted) fit();
  current.page.setStyled(!ui.plain);
  firstValue();
  current.highlights.set(highlightsOf(state, store.question));
  // With the mouse off the page, the hover highlight may belong to a table cell.
  if (current.pointer.node !== null) point(current.pointer.node);
}

/** Highlights some nodes and scrolls to them. With no nodes, clears the highlight. */
export function showOnPage(page, nodes, label, whole, place) {
  clearTimeout(scrollTimer);
  if (current?.page.number !== page) return;
  if (nodes.length) scrollTimer = setTimeout(() => current?.page.number === page && current.page.reveal(nodes[0], "center"), SCROLL_DELAY_MS);
  current.highlights.hover(nodes.length ? { nodes, label, whole, ...place } : null);
}

new ResizeObserver(fit).observe($("viewport"));

document.addEventListener("keydown", (event) => {
  const isForPage = event.target === $("viewport") || (/^[wnpf]$/.test(event.key) && !event.target.closest("input, select, textarea, dialog"));
  if (isForPage && !(event.ctrlKey || event.metaKey || event.altKey) && current?.pointer.press(event)) event.preventDefault();
});
