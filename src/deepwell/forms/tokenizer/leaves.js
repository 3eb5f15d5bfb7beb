// Collects the page's leaves (controls, texts, breaks) in reading order, without measuring them.

const IGNORED_TAGS = new Set(["script", "style", "template", "head", "datalist", "svg", "noembed",
  "noframes", "object", "video", "audio"]);
const BUTTON_TYPES = new Set(["submit", "image", "reset", "button"]);
const ARIA_TYPES = new Map([["combobox", "combobox"], ["searchbox", "search"], ["textbox", "text"],
  ["checkbox", "checkbox"], ["switch", "checkbox"], ["radio", "radio"]]);
const NATIVE = "input:not([type=hidden]),select,textarea";
const UP_TO_TWO_NO_BREAK_SPACES = /\S+(?:(?![^\S\u00a0]*\u00a0[^\S\u00a0]*\u00a0)\s+\S+)*/g;
const SELECT_WIDGET = /select|chosen|dropdown|combo|choices/i;

const leaves = [], replacements = new Map(), leafCounts = new Map();

// The grey completion that a suggestion widget draws behind its real box.
const isDecoration = (input) => !input.name && (input.readOnly || input.disabled)
  && (input.tabIndex < 0 || input.ariaHidden === "true") && input.type === "text";

// A style sheet opens the site's menu when this checkbox is ticked. It is no condition.
const MENU_NAMES = "nav|navbar|navigation|menu|sidebar|drawer|burger|toc|toctree|theme";
const MENU_TOGGLE = new RegExp(`(${MENU_NAMES})[-_]*(toggle|state|btn|button|trigger|switch)`
  + `|toggle[-_ ]*(${MENU_NAMES})(?![a-z])|hamburger`, "i");
const opensMenu = (input) => input.type === "checkbox" && !input.form && !input.hasAttribute("value")
  && (input.ariaHasPopup || MENU_TOGGLE.test(markup(input, "id", "class")));

function controlType(element, tag) {
  if (tag === "input") return isDecoration(element) || opensMenu(element) ? "hidden" : element.type;
  if (tag === "select") return element.multiple ? "select-multiple" : "select";
  if (tag === "textarea") return element.readOnly ? "hidden" : "textarea";
  const type = ARIA_TYPES.get(element.getAttribute("role"));
  if (type && !element.querySelector(NATIVE)) return type;
  if (tag !== "button") return null;
  // The button that folds a group of filters is the group's heading.
  const isHeading = element.parentElement?.matches("h2,h3,h4,h5,h6,legend") && element.ariaExpanded;
  return isHeading ? null : element.type;
}

// A script's replacement for a hidden select lends the select its box, and is not read itself.
function noteReplacement(select) {
  if (isShown(select, select.getBoundingClientRect())) return;
  const widget = select.nextElementSibling;
  if (widget && !widget.matches("select,label") && !widget.querySelector("select")
    && SELECT_WIDGET.test(markup(widget, "class", "role"))) {
    replacements.set(select, widget).set(widget, null);
  }
}

// Pages without style sheets set texts apart with no-break spaces, which are no part of either.
function partsOf(data) {
  if (!data.includes("\u00a0")) return [{ text: data, start: 0, end: data.length }];
  return Array.from(data.matchAll(UP_TO_TWO_NO_BREAK_SPACES), ({ 0: text, index }) => {
    const end = index + text.length;
    return { text: data.slice(Math.max(index - 1, 0), end + 1), start: index, end };
  });
}

function collect(node, frame) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (/\S/.test(node.data)) partsOf(node.data).forEach((it) => leaves.push({ node, frame, ...it }));
    else if (leaves.length) leaves[leaves.length - 1].spaceAfter = true;
    return;
  }
  if (node.nodeType !== Node.ELEMENT_NODE) return;
  const tag = node.localName;
  if (IGNORED_TAGS.has(tag) || replacements.get(node) === null) return;
  if (tag === "label" && node.control && opensMenu(node.control)) return;
  if (tag === "noscript" && !node.firstElementChild) return;
  const type = controlType(node, tag);
  if (type) {
    if (type !== "hidden") leaves.push({ node, frame, type, settable: !BUTTON_TYPES.has(type) });
    if (tag === "select") noteReplacement(node);
  } else if (tag === "br" || tag === "hr") {
    if (leaves.length) leaves[leaves.length - 1].breakAfter = true;
  } else if (tag === "img") {
    if (cleanText(node.alt)) leaves.push({ node, frame, text: ` ${node.alt} `, image: true });
  } else if (tag === "iframe" || tag === "frame") {
    const root = node.contentDocument?.documentElement, { left, top } = node.getBoundingClientRect();
    const x = frame.x + left + node.clientLeft, y = frame.y + top + node.clientTop;
    if (root && node.checkVisibility()) collect(root, { x, y });
  } else if (tag === "slot" && node.assignedNodes().length) {
    for (const child of node.assignedNodes()) collect(child, frame);
  } else if (node.getAttribute("role") !== "listbox" || node.querySelector(NATIVE)) {
    if (actsAsButton(node, tag)) leaves.push({ node, frame, type: "link" });
    const start = leaves.length;
    for (let child = (node.shadowRoot || node).firstChild; child; child = child.nextSibling) {
      collect(child, frame);
    }
    leafCounts.set(node, leaves.length - start);
  }
}

const actsAsButton = (element, tag) => element.getAttribute("role") === "button"
  || (tag === "a" && /^(javascript:|#?$)/i.test(element.getAttribute("href") ?? ""));
