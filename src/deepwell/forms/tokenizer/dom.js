// Helpers for one element: its attributes, its ancestors' context, and its box.

const MAX_TEXT_LENGTH = 300;
const ROW = "tr,[role=row]", HEADER_CELL = "thead th,thead td,[role=columnheader]";

// The count of results after a label, as in "Open (1,204)". values/labels.py reads it alike.
const withoutCount = (label) => label.replace(/(?<=\S)\s*[([]\s*\d[\d\s.,'’]*[)\]]$/, "");
const isCount = (text) => /^[([]?\s*\d[\d\s.,'’]*[)\]]?$/.test(text);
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

const rectOf = (element) => element.getBoundingClientRect();
const isRendered = (element) => isShown(element, rectOf(element));
const isFloating = (element) => /absolute|fixed/.test(styleOf(element).position);

// The element and its ancestors, through slots and shadow roots.
function* upFrom(element, levels = Infinity) {
  for (; element && levels >= 0; element = parentOf(element), levels--) yield element;
}
const closestWhere = (element, test, levels) => upFrom(element, levels).find(test);
const isWithin = (node, outer) => upFrom(node).some((element) => element === outer);

// The children as they are drawn: those of a shadow root, with each slot's in its place.
function childNodesOf(element) {
  const assigned = element.localName === "slot" ? element.assignedNodes() : [];
  return Array.from(assigned.length ? assigned : (element.shadowRoot || element).childNodes)
    .flatMap((child) => child.localName === "slot" && styleOf(child).display !== "none" ? childNodesOf(child) : child);
}

// The element and what is drawn inside it, in reading order. `enters` can leave out a branch.
function descendants(element, enters = () => true, found = []) {
  if (element.nodeType !== Node.ELEMENT_NODE || !enters(element)) return found;
  found.push(element);
  for (const child of childNodesOf(element)) descendants(child, enters, found);
  return found;
}

function isDrawn(element) {
  const { display, opacity, overflow, clip, clipPath } = styleOf(element);
  const isFolded = element.parentElement?.matches("details:not([open])") && element.localName !== "summary";
  const isClipped = clip === "rect(0px, 0px, 0px, 0px)" || /^inset\((50|100)%/.test(clipPath);
  if (display === "none" || opacity === "0" || isFolded || isClipped) return false;
  if (display === "contents" || overflow === "visible") return true;
  const { width, height } = rectOf(element);
  return width > 1 && height > 1;
}

// The texts that a reader sees in an element, each with the element that holds it.
function shownTexts(root, enters = () => true) {
  const isPlain = (element) => isDrawn(element) && !element.matches("svg,select,style,script") && enters(element);
  return descendants(root, isPlain).filter((element) => styleOf(element).visibility === "visible")
    .map((element) => ({ element, text: ownWords(element) })).filter(({ text }) => text);
}
const ownWords = (element) => cleanText(Array.from(childNodesOf(element),
  (node) => node.nodeType === Node.TEXT_NODE ? node.data : "").join(""));
const shownText = (element) => shownTexts(element).map(({ text }) => text).join(" ");
