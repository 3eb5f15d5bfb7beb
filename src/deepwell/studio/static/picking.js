// Maps a click on the page to an action, and the state to highlights.

import { act, remember, show, store, ui } from "./store.js";

const COLOURS = ["#0b69c7", "#b0307a", "#1d7a46", "#6a45d1", "#b4500b", "#08787f", "#6b6410", "#4a5a8a"];

export const colourOf = (index) => COLOURS[index % COLOURS.length];

export const newDraft = (group = "") => ({ name: "", group, attribute: "" });

/** Returns the field that clicks label. A new one is a draft until its first example. */
export function selectedField(editor) {
  const draft = ui.draft ?? (editor.fields.length ? null : newDraft());
  if (draft) return { name: draft.name.trim() || "the new field", attribute: draft.attribute, index: editor.fields.length, draft };
  const index = Math.max(editor.fields.findIndex((field) => field.name === ui.field), 0);
  return { ...editor.fields[index], index };
}

const rowsOn = (editor) => editor.rows.filter((row) => row.page === editor.page);

const cellsOn = (editor) => rowsOn(editor).flatMap((row) => row.cells.map((cell, index) => ({ row, index, cell })));

const isInside = (box, { x, y }) => Boolean(box) && x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

/** Returns the values at a point in a page that is read line by line, where one node holds many. */
function valuesInLines(editor, page, node, point) {
  const around = new Set([...page.ancestorsOrSelf(node), ...page.children[node]]);
  return cellsOn(editor).flatMap(({ row, index, cell: { nodes, values, offset } }) => {
    const place = { part: values[0], offset };
    const isHit = nodes.some((item) => around.has(item)) && isInside(page.box(nodes, place), point);
    return isHit ? [{ index, nodes, place, row: row.key }] : [];
  });
}

/** Returns the highlighted values that contain a node, as [{ index, nodes }]. */
function valuesAt(editor, page, node) {
  const candidates = new Set([...page.ancestorsOrSelf(node), ...(page.childrenWithText(node).length === 1 ? page.childrenWithText(node) : [])]);
  return rowsOn(editor).flatMap((row) =>
    row.cells.flatMap((cell, index) => {
      const hit = cell.nodes.find((item) => candidates.has(item));
      return hit === undefined ? [] : [{ index, nodes: [hit, ...(cell.values.length > 1 ? [] : cell.nodes)] }];
    }),
  );
}

/** Returns what picking a node would do, as { label, nodes, place, run }. */
export function actionAt(page, node, { part, force, point, offset } = {}) {
  const { editor } = store.state;
  const target = { page: page.number, node };
  const done = () => remember({ tool: null, draft: null });
  if (ui.tool === "next") return { label: "This leads to the next page", run: () => act("pick_next", target, done) };
  if (ui.tool === "follow") return { label: "Follow this link", run: () => act("follow_link", target, done) };
  const field = selectedField(editor);
  const find = editor.lines && point ? valuesInLines : valuesAt;
  const values = field.draft || force ? [] : find(editor, page, node, point);
  const own = values.find((value) => value.index === field.index);
  if (own) {
    const named = own.row ? { row: own.row } : { node: own.nodes[0] };
    const run = () => act("reject", { field: field.name, page: page.number, ...named });
    return { label: `✕ Reject as ${field.name}`, nodes: own.nodes, place: own.place, run };
  }
  // An attribute field, such as a link's URL, normally shares its node with other fields.
  const other = !field.attribute && values.find((value) => !editor.fields[value.index].attribute);
  if (other) {
    const { name } = editor.fields[other.index];
    const run = () => show({ field: name });
    return { label: `Switch to ${name}  ·  Shift adds it to ${field.name}`, nodes: other.nodes, place: other.place, run };
  }
  const attribute = field.attribute || (field.draft && page.tag(node) === "img" ? "src" : null);
  const example = { ...target, part: attribute ? null : part, attribute, offset };
  const isNew = ({ name }) => !editor.fields.some((old) => old.name === name);
  const selectNew = (state) => remember({ draft: null, field: state.editor.fields.find(isNew)?.name });
  const run = () =>
    field.draft
      ? act("add_field", { name: field.draft.name, group: field.draft.group, ...example }, selectNew)
      : act("add", { field: field.name, ...example });
  return { label: `+ Add to ${field.name}`, run };
}

export function highlightsOf({ editor, paging, step }, question) {
  const selected = selectedField(editor);
  const highlights = [];
  for (const row of rowsOn(editor)) {
    if (!editor.single && row.nodes.length) highlights.push({ kind: "record", nodes: row.nodes, record: row.nodes, whole: true });
  }
  const drawn = new Set();
  for (const { row, index, cell } of cellsOn(editor)) {
    const { nodes, values, odd, offset } = cell;
    const { cut, attribute, repeated, group } = editor.fields[index];
    const isSelected = index === selected.index && !ui.tool;
    // A group's heading is a value of every record under it, but is drawn once.
    const key = `${index} ${nodes} ${values} ${offset}`;
    if (!nodes.length || (attribute && !isSelected) || drawn.has(key)) continue;
    drawn.add(key);
    const style = { kind: isSelected ? "selected" : "value", colour: colourOf(index), record: editor.single || !row.nodes.length ? null : row.nodes };
    if (nodes.length === 1 && cut) highlights.push(...values.map((part) => ({ ...style, nodes, part, offset })));
    else if (repeated || group || nodes.length > 1) highlights.push(...nodes.map((node) => ({ ...style, nodes: [node] })));
    else highlights.push({ ...style, nodes });
    if (odd && step === "check") highlights.push({ kind: "odd", nodes, label: "!", part: editor.lines && values[0], offset });
  }
  for (const { field, wanted, given, page, node, text, offset } of editor.examples) {
    if (page !== editor.page || !given || (field && field !== selected.name)) continue;
    const style = wanted ? { kind: "example", label: "✓", colour: colourOf(selected.index), part: text } : { kind: "rejected", label: "✕", part: editor.lines && text };
    highlights.push({ ...style, nodes: [node], offset });
  }
  if (step === "check") highlights.push(...editor.skipped.map((node) => ({ kind: "skipped", nodes: [node], label: "Not taken" })));
  if (paging?.nodes.length) highlights.push({ kind: "next", nodes: paging.nodes, label: "Next page" });
  if (question?.page === editor.page) highlights.push({ kind: "question", nodes: [question.node], label: "?" });
  return highlights;
}
