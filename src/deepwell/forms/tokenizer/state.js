// What is kept in the page between calls. `nodes` holds every control seen so far, and a stored
// control's id is its index there. `nodes.panel` is a panel of filters that has been opened.
// Nothing here changes the page.

const nodes = window[Symbol.for("deepwell.controls")] ??= Object.assign([], {
  documentId: String(Math.random()), ids: new Map(), widgets: new WeakMap(), popups: new WeakSet(),
});
const isLive = Symbol.for("deepwell.activity") in window;

function idOf(node) {
  if (!nodes.ids.has(node)) nodes.ids.set(node, nodes.push(node) - 1);
  return nodes.ids.get(node);
}

// What is known of a control: its `field` (the box that it is drawn in), the `face` that stands in
// for a hidden select, and what a click on it opened (`opens`, `options`).
function widgetOf(node) {
  if (!nodes.widgets.has(node)) nodes.widgets.set(node, {});
  return nodes.widgets.get(node);
}
