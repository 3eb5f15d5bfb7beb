// The window in which the site's page is shown and picked from.

import { $, dialog, h, labelled, say } from "./dom.js";
import { Marks } from "./marks.js";
import { marksOf, meaningOf } from "./picking.js";
import { Pointer } from "./pointer.js";
import { Snapshot } from "./snapshot.js";
import { complain, settled, store, ui } from "./store.js";

// Narrower than this, many sites fold into their layout for phones.
const DESKTOP_WIDTH = 1000;
// A mouse that only crosses the table does not scroll the page.
const DWELL_MS = 120;

let shown = null;
let wanted = null;
let dwelling = null;

function fit() {
  const { clientWidth, clientHeight } = $("window");
  if (!shown || !clientWidth) return;
  const scale = ui.actualSize ? 1 : Math.min(1, clientWidth / DESKTOP_WIDTH);
  Object.assign(shown.page.frame.style, { width: `${clientWidth / scale}px`, height: `${clientHeight / scale}px`, transform: `scale(${scale})` });
  Object.assign(shown, { isFitted: true, actualSize: ui.actualSize });
  shown.marks.rescale(scale);
}

function point(node, byKey) {
  if (!shown || !store.state.desk) return;
  const { page, marks, pointer } = shown;
  if (node === null) return marks.hover(null);
  const { label, nodes = [node] } = meaningOf(page, node, { force: pointer.isWidened });
  // Just after a pick, the label would offer to take it back, and would hide what it did.
  if (node !== shown.picked) shown.picked = null;
  marks.hover({ nodes, label: shown.picked === null && label });
  if (byKey) say(`${page.text(node).slice(0, 120) || "Picture"}. Enter: ${label}`);
}

async function pick(node, how) {
  const { page } = shown;
  shown.picked = node;
  // A name that was being typed is sent as the click takes the focus from it.
  await settled();
  if (store.state.desk?.page === page.number) meaningOf(page, node, how).run();
}

function askPart(node) {
  const part = h("input", { value: shown.page.text(node), required: true });
  const content = [h("p.muted", null, "Delete what does not belong to the value."), labelled("Part of the text", part)];
  dialog("Teach part of a text", content, "Add example", () => pick(node, { part: part.value, force: true }));
}

const firstValue = () => store.state.desk?.rows.find((row) => row.page === wanted)?.cells.flatMap((cell) => cell.nodes)[0];

async function load(number) {
  wanted = number;
  shown = null;
  $("window").replaceChildren();
  const page = await Snapshot.load(number, $("window"));
  if (wanted !== number) return page.frame.remove();
  const start = () => firstValue() ?? page.leaves().find((leaf) => page.box([leaf]));
  const pointer = new Pointer(page, { point, pick, askPart, start, grab: () => $("window").focus({ focusVisible: false }) });
  shown = { page, pointer, marks: new Marks(page) };
  if (store.state.desk) drawStage(store.state);
  // Each style sheet that arrives moves the records.
  const showRecords = () => firstValue() !== undefined && page.reveal(firstValue(), "center");
  const onSheet = ({ target }) => {
    if (target.localName !== "link") return;
    page.setStyled(!ui.plain);
    requestAnimationFrame(showRecords);
  };
  for (const event of ["load", "error"]) page.doc.addEventListener(event, onSheet, true);
  showRecords();
}

export function drawStage(state) {
  if (wanted !== state.desk.page) return void load(state.desk.page).catch(complain);
  if (!shown) return;
  if (shown.actualSize !== ui.actualSize || !shown.isFitted) fit();
  shown.page.setStyled(!ui.plain);
  shown.marks.set(marksOf(state, store.question));
  // With the mouse off the page, a cell of the table may be showing its place.
  if (shown.pointer.node !== null) point(shown.pointer.node);
}

/** Shows where some nodes are, as for a cell of the table. With none, stops showing. */
export function spotlight(page, nodes, label, whole) {
  clearTimeout(dwelling);
  if (shown?.page.number !== page) return;
  if (nodes.length) dwelling = setTimeout(() => shown?.page.number === page && shown.page.reveal(nodes[0], "center"), DWELL_MS);
  shown.marks.hover(nodes.length ? { nodes, label, whole } : null);
}

new ResizeObserver(fit).observe($("window"));

document.addEventListener("keydown", (event) => {
  const isOurs = event.target === $("window") || (/^[wnp]$/.test(event.key) && !event.target.closest("input, select, textarea, dialog"));
  if (isOurs && !(event.ctrlKey || event.metaKey || event.altKey) && shown?.pointer.press(event)) event.preventDefault();
});
