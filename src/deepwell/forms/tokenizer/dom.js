// Helpers for one element: its attributes, its ancestors' context, and its box.

const MAX_TEXT_LENGTH = 300;

const cleanText = (text) => (text || "").replace(/[\s\u200b-\u200f\ue000-\uf8ff]+/g, " ").trim();
const attribute = (element, name) => cleanText(element.getAttribute(name));
const markup = (element, ...names) => cleanText(names.map((n) => element.getAttribute(n)).join(" "));
const memoized = (compute) => {
  const known = new Map();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key);
  };
};
const parentOf = (node) => node.assignedSlot || node.parentElement || node.parentNode?.host;
const styleOf = memoized((element) => getComputedStyle(element));
const referenced = (element, name) => attribute(element, name).split(" ")
  .map((id) => id && element.getRootNode().getElementById(id)).filter(Boolean);

const contextOf = memoized((element) => {
  if (!element) return {};
  const outer = contextOf(parentOf(element)), tag = element.localName;
  const { display } = styleOf(element), inline = display === "inline" || display === "contents";
  return {
    block: inline ? outer.block : element,
    // Where a line ends if the page is laid out from its markup alone.
    line: inline || /^(inline|table-cell)/.test(display) ? outer.line : element,
    label: tag === "label" ? element : outer.label,
    link: tag === "a" && element.hasAttribute("href") ? element : outer.link,
    form: tag === "form" ? element : outer.form,
    heading: /^(h[1-6]|legend|th|dt|caption|summary)$/.test(tag) ? tag : outer.heading,
    list: /^[uo]l$/.test(tag) ? element : outer.list,
    search: outer.search || tag === "search" || element.getAttribute("role") === "search",
    chrome: outer.chrome || /^(header|footer|nav)$/.test(tag),
  };
});

const isShown = (element, rect) => rect.width > 2 && rect.height > 2 && rect.right > -500
  && rect.bottom + scrollY > -500 && element.checkVisibility({ visibilityProperty: true });

const boxOf = (rect, { x, y }) =>
  [rect.left + x, rect.top + y, rect.right + x, rect.bottom + y].map(Math.round);

function shownBox(element, frame) {
  const rect = element.getBoundingClientRect();
  return isShown(element, rect) ? boxOf(rect, frame) : null;
}
