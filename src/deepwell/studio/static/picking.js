// What a click on the page means, and what the page should therefore show.

import { act, remember, show, store, ui } from "./store.js";

const COLOURS = ["#0b69c7", "#b0307a", "#1d7a46", "#6a45d1", "#b4500b", "#08787f", "#6b6410", "#4a5a8a"];

export const colourOf = (at) => COLOURS[at % COLOURS.length];

export const newDraft = (group = "") => ({ name: "", group, attribute: "" });

/** The field that clicks teach. A new one is a draft until its first example. */
export function chosenField(desk) {
  const draft = ui.draft ?? (desk.fields.length ? null : newDraft());
  if (draft) return { name: draft.name.trim() || "the new field", attribute: draft.attribute, at: desk.fields.length, draft };
  const at = Math.max(desk.fields.findIndex((field) => field.name === ui.field), 0);
  return { ...desk.fields[at], at };
}

const rowsOn = (desk) => desk.rows.filter((row) => row.page === desk.page);

/** The highlighted values that a node is, or is inside: [{ at, nodes }]. */
function valuesAt(desk, page, node) {
  const near = new Set([...page.lineage(node), ...(page.filled(node).length === 1 ? page.filled(node) : [])]);
  return rowsOn(desk).flatMap((row) =>
    row.cells.flatMap((cell, at) => {
      const hit = cell.nodes.find((one) => near.has(one));
      return hit === undefined ? [] : [{ at, nodes: [hit, ...(cell.values.length > 1 ? [] : cell.nodes)] }];
    }),
  );
}

/** What picking a node would do: { label, nodes, run }. */
export function meaningOf(page, node, { part, force } = {}) {
  const { desk } = store.state;
  const where = { page: page.number, node };
  const done = () => remember({ tool: null, draft: null });
  if (ui.tool === "next") return { label: "This leads to the next page", run: () => act("pick_next", where, done) };
  if (ui.tool === "follow") return { label: "Follow this link", run: () => act("follow_link", where, done) };
  const field = chosenField(desk);
  const values = field.draft || force ? [] : valuesAt(desk, page, node);
  const own = values.find((value) => value.at === field.at);
  if (own) {
    const run = () => act("reject", { field: field.name, page: page.number, node: own.nodes[0] });
    return { label: `✕ Reject as ${field.name}`, nodes: own.nodes, run };
  }
  // A link's or a picture's address shares its node with other fields as a matter of course.
  const other = !field.attribute && values.find((value) => !desk.fields[value.at].attribute);
  if (other) {
    const { name } = desk.fields[other.at];
    const run = () => show({ field: name });
    return { label: `Switch to ${name}  ·  Shift adds it to ${field.name}`, nodes: other.nodes, run };
  }
  const attribute = field.attribute || (field.draft && page.tag(node) === "img" ? "src" : null);
  const example = { ...where, part: attribute ? null : part, attribute };
  const isNew = ({ name }) => !desk.fields.some((old) => old.name === name);
  const chooseNew = (state) => remember({ draft: null, field: state.desk.fields.find(isNew)?.name });
  const run = () =>
    field.draft
      ? act("add_field", { name: field.draft.name, group: field.draft.group, ...example }, chooseNew)
      : act("add", { field: field.name, ...example });
  return { label: `+ Add to ${field.name}`, run };
}

export function marksOf({ desk, paging, step }, question) {
  const chosen = chosenField(desk);
  const marks = [];
  // How often each was drawn. A group's heading is a value of every record under it.
  const drawn = new Map();
  for (const row of rowsOn(desk)) {
    if (!desk.single && row.nodes.length) marks.push({ kind: "record", nodes: row.nodes, record: row.nodes, whole: true });
    row.cells.forEach(({ nodes, values, odd }, at) => {
      const { cut, attribute, repeated, group } = desk.fields[at];
      const isChosen = at === chosen.at && !ui.tool;
      const key = `${at} ${nodes} ${values}`;
      const nth = drawn.get(key) ?? 0;
      if (!nodes.length || (attribute && !isChosen) || (nth && !desk.lines)) return;
      drawn.set(key, nth + 1);
      const look = { kind: isChosen ? "chosen" : "value", colour: colourOf(at), record: desk.single || !row.nodes.length ? null : row.nodes };
      if (nodes.length === 1 && cut) marks.push(...values.map((part) => ({ ...look, nodes, part, nth })));
      else if (repeated || group || nodes.length > 1) marks.push(...nodes.map((node) => ({ ...look, nodes: [node] })));
      else marks.push({ ...look, nodes });
      if (odd && step === "check") marks.push({ kind: "odd", nodes, label: "!" });
    });
  }
  for (const { field, wanted, given, page, node, text } of desk.examples) {
    if (page !== desk.page || !given || (field && field !== chosen.name)) continue;
    const look = wanted ? { kind: "example", label: "✓", colour: colourOf(chosen.at), part: text } : { kind: "rejected", label: "✕" };
    marks.push({ ...look, nodes: [node] });
  }
  if (step === "check") marks.push(...desk.skipped.map((node) => ({ kind: "skipped", nodes: [node], label: "Not taken" })));
  if (paging?.nodes.length) marks.push({ kind: "next", nodes: paging.nodes, label: "Next page" });
  if (question?.page === desk.page) marks.push({ kind: "doubt", nodes: [question.node], label: "?" });
  return marks;
}
