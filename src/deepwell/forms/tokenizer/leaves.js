// Collects the page's leaves (controls, texts, breaks) in reading order, without measuring them.

const IGNORED_TAGS = new Set(["script", "style", "template", "head", "datalist", "svg", "noembed",
  "noframes", "object", "video", "audio"]);
const BUTTON_TYPES = new Set(["submit", "image", "reset", "button"]);
const ARIA_TYPES = new Map([["combobox", "combobox"], ["searchbox", "search"], ["textbox", "text"],
  ["checkbox", "checkbox"], ["switch", "checkbox"], ["radio", "radio"], ["slider", "range"],
  ["spinbutton", "segment"]]);
const UP_TO_TWO_NO_BREAK_SPACES = /\S+(?:(?![^\S\u00a0]*\u00a0[^\S\u00a0]*\u00a0)\s+\S+)*/g;

let leaves = [];
const leafCounts = new Map(), facetLinks = new Map();

// The grey completion behind a suggestion box, or the copy of a widget's value for its form.
function isDecoration(input) {
  const isSkipped = input.tabIndex < 0, isUnspoken = input.ariaHidden === "true";
  if (input.matches(TRIGGER) || input.type === "range") return false;
  if (isLive && isSkipped && (isUnspoken || (input.type === "text" && (styleOf(input).opacity === "0" || (input.readOnly && input.offsetHeight < 5))))) return true;
  return !input.name && (input.readOnly || input.disabled) && (isSkipped || isUnspoken) && input.type === "text";
}

// A select that says so in no way: it takes the focus, and is drawn as a box with a hand over it.
function looksLikeSelect(element) {
  if (element.tabIndex < 0 || !element.hasAttribute("tabindex") || element.role || element.matches("a,li,label,button")) return false;
  const { width, height } = rectOf(element);
  return width > 60 && height > 20 && height < 60 && styleOf(element).cursor === "pointer"
    && isOutlined(fieldOf(element)) && !element.closest("tbody,[role=row]");
}

// The same for a slider's thumb, which is placed along its track.
function looksLikeThumb(element) {
  if (!element.style?.left.includes("%") || element.role || !isFloating(element) || element.querySelector(`${NATIVE},[role=slider]`)) return false;
  const { width, height } = rectOf(element), track = trackOf(element);
  const takesFocus = element.hasAttribute("tabindex") || (descendants(element).some(isOutlined) && !/\S/.test(element.textContent)
    && track && focusOfSlider(element) && !track.querySelector("input,[role=slider]"));
  return Boolean(takesFocus) && width < 60 && Math.min(width, height) > 9;
}

// An option that is always in view, in a list box or in a group of tags.
const isChip = (element) => element.matches("[role=option],[role=row]") && element.ariaSelected !== null && isRendered(element)
  && shownTexts(element).length === 1 && !element.querySelector(NATIVE) && !isPoppedUp(element);
const isPoppedUp = (element) => upFrom(parentOf(element)).some((each) => each !== nodes.panel && !isWithin(nodes.panel, each) && styleOf(each).position === "absolute")
  || Boolean(closestWhere(element, (each) => !isDrawn(each) || each.matches(TRIGGER), 6)) || element.querySelectorAll(CELL).length > 1;

function scriptedType(element) {
  const { opens } = widgetOf(element), role = element.getAttribute("role");
  if (opens === "list" || opens === "calendar") return opens === "list" ? "combobox" : "text";
  if (ARIA_TYPES.has(role)) return ARIA_TYPES.get(role);
  if (element.ariaHasPopup === "listbox") return "combobox";
  if (!isLive) return null;
  if (isChip(element)) return closestWhere(element, (each) => each.ariaMultiSelectable === "true", 4) ? "checkbox" : "radio";
  if (element.ariaPressed && /[\p{L}\d]/u.test(shownText(element))) return "checkbox";
  return looksLikeThumb(element) ? "range" : looksLikeSelect(element) ? "combobox" : null;
}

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
  const isMarked = element.hasAttribute("role") || element.hasAttribute("tabindex") || element.hasAttribute("aria-haspopup")
    || (isLive && element.style?.left);
  const type = (isMarked || tag === "button" || nodes.widgets.has(element)) && scriptedType(element);
  // A widget that wraps a native control is worked through that one, if it can be seen.
  const isUsable = (inner) => inner.matches(NATIVE) && (!isLive || (inner.tabIndex >= 0 && isRendered(inner) && !isInClosedPopup({ node: inner })));
  if (type && (widgetOf(element).opens || !descendants(element).some(isUsable))) return type;
  if (tag !== "button") return null;
  // The button that folds a group of filters is its heading, and the one after a switch its label.
  const isHeading = element.parentElement?.matches("h2,h3,h4,h5,h6,legend") && element.ariaExpanded;
  const labelsSwitch = element.type === "button" && element.parentElement?.childElementCount === 2
    && element.previousElementSibling?.role === "switch" && !/\S/.test(element.previousElementSibling.textContent);
  return isHeading || labelsSwitch ? null : element.type;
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
  if (IGNORED_TAGS.has(tag) || (nodes.popups.has(node) && node !== nodes.panel)) return;
  if (facetLinks.has(node)) return void leaves.push({ ...facetLinks.get(node), frame });
  if (tag === "label" && node.control && opensMenu(node.control)) return;
  // An outline is broken for a floating label by an unseen copy of it.
  if (tag === "legend" && node.parentElement?.ariaHidden === "true") return;
  if (tag === "noscript" && !node.firstElementChild) return;
  const type = controlType(node, tag);
  if (type) {
    if (type !== "hidden") leaves.push({ node, frame, type, settable: !BUTTON_TYPES.has(type) });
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
  } else if (node.getAttribute("role") !== "listbox" || (isLive ? isRendered(node) && (node.querySelector(NATIVE) || !isPoppedUp(node)) : node.querySelector(NATIVE))) {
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
