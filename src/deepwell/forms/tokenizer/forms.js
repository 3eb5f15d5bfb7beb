// Assigns the leaves to forms, and returns their tokens as JSON. The browser knows which form
// owns a control; loose controls are grouped by nearness. A token's `id` is its index in
// `registry`, which is in reading order.

const TEXTS_BEFORE = 20, TEXTS_AFTER = 6, TEXTS_BETWEEN_LOOSE_CONTROLS = 10;

if (!nodes.panel?.isConnected) nodes.panel = null;
const root = nodes.panel ?? document.documentElement;
if (isLive) findFacets(root);
collect(root, { x: scrollX, y: scrollY });
readWidgets();
readRows();
leaves = leaves.filter((leaf) => !leaf.dropped);

const groups = new Map(), registry = [];
let loose = null, textsSince = 0;
leaves.forEach((leaf, position) => {
  leaf.position = position;
  if (!leaf.type) return void textsSince++;
  const { node } = leaf, form = leaf.owner || node.form || contextOf(node).form;
  const near = loose?.frame === leaf.frame && textsSince <= TEXTS_BETWEEN_LOOSE_CONTROLS;
  if (!form && !near && !leaf.settable) return;
  if (leaf.type !== "link") {
    loose = form ? null : near ? loose : { frame: leaf.frame };
    textsSince = 0;
  }
  leaf.owner = form || loose;
  if (!groups.has(leaf.owner)) groups.set(leaf.owner, []);
  groups.get(leaf.owner).push(leaf);
  leaf.id = registry.push(node) - 1;
  if (!leaf.settable) return;
  for (let outer = parentOf(node); outer; outer = parentOf(outer)) {
    controlRanges.set(outer, [controlRanges.get(outer)?.[0] ?? leaf.id, leaf.id]);
  }
});

// One pass over the labels: asking each control for its own would search the page each time.
const labelsIn = memoized((root) =>
  Map.groupBy(root.querySelectorAll("label"), (label) => label.control));
for (const leaf of leaves.filter((leaf) => leaf.settable)) {
  const { node } = leaf;
  const labelsOf = (element) => [...labelsIn(element.getRootNode()).get(element) || [], ...referenced(element, "aria-labelledby")];
  leaf.labels = [...new Set([node, leaf.standIn].filter(Boolean).flatMap(labelsOf))]
    .filter((label) => !isWithin(label, leaf.standIn?.role === "group" ? node : leaf.standIn ?? node));
  for (const label of leaf.labels) labelled.set(label, [...labelled.get(label) || [], leaf.id]);
}

// A form may wrap the whole page, so only the texts near its controls in reading order count.
function leavesNear(controls, owner) {
  const near = new Set(controls.filter((leaf) => leaf.type !== "link"));
  for (const control of controls.filter((leaf) => leaf.settable)) {
    for (const [step, limit] of [[-1, TEXTS_BEFORE], [1, TEXTS_AFTER]]) {
      for (let distance = 1; distance <= limit; distance++) {
        const leaf = leaves[control.position + step * distance];
        if (!leaf || leaf.settable || leaf.frame !== control.frame) break;
        const other = leaf.type ? leaf.owner : (!owner.isFacet && contextOf(parentOf(leaf.node)).form) || owner;
        if (other === owner) near.add(leaf);
      }
    }
  }
  return [...near].sort((a, b) => a.position - b.position);
}

// The path that a form is sent to, or "" for the page's own.
function targetOf(form, page) {
  const action = form && attribute(form, "action"), url = action && URL.parse(action, page.baseURI);
  return url && url.protocol.startsWith("http") && url.pathname !== page.location.pathname ? url.host + url.pathname : "";
}

// A query may empty the list, and its filters stay filters.
nodes.hasList ||= isLive && hasList();

function tokenizedForm([owner, controls]) {
  const form = owner.localName ? owner : null, first = controls[0].node, context = contextOf(first);
  const runs = [];
  for (const leaf of leavesNear(controls, owner)) {
    const before = runs.at(-1)?.at(-1);
    const joined = !leaf.type && before && !before.type && before.position === leaf.position - 1;
    if (joined && continues(before, leaf)) runs.at(-1).push(leaf);
    else runs.push([leaf]);
  }
  // In `<table><form><tr>` a form owns controls that it does not contain.
  const container = controls.every(({ node }) => contextOf(node).form === form) ? form : null;
  let last = {};
  const tokens = runs.map((run) => {
    const token = run[0].type ? controlToken(run[0]) : textToken(run, container);
    const { line } = contextOf(parentOf(run[0].node));
    token.starts_line = line !== last.line || Boolean(last.leaf?.breakAfter);
    last = { line, leaf: run.at(-1) };
    return token;
  });
  return {
    tokens,
    method: form ? attribute(form, "method").toLowerCase() || "get" : "",
    is_scripted: Boolean(form) && !attribute(form, "method") && !attribute(form, "action"),
    action: form ? attribute(form, "action") : "",
    markup: form ? markup(form, "id", "name", "class", "aria-label") : "",
    hidden_inputs: Array.from(form?.querySelectorAll("input[type=hidden]") || [],
      (input) => [input.name, input.value.slice(0, 40)]),
    page_title: cleanText(document.querySelector("title")?.textContent),
    page_path: first.ownerDocument.location.pathname, selects_rows: formsThatSelectRows.has(form),
    in_search_landmark: Boolean(context.search), in_page_chrome: Boolean(context.chrome),
    beside_list: Boolean(nodes.hasList || nodes.panel), in_table_header: isLive && Boolean(columnOf(first)),
    target: targetOf(form, first.ownerDocument),
    rtl: styleOf(form || parentOf(first)).direction === "rtl",
  };
}

// Cutting a long text may leave half of a surrogate pair, which is not valid Unicode.
return JSON.stringify(Array.from(groups, tokenizedForm).filter((form) => form.tokens.length),
  (_, value) => typeof value === "string" ? value.toWellFormed() : value);
