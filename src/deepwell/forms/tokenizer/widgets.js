// Makes one leaf of each scripted widget, in place of the inputs, texts and buttons that draw it.

const MAX_SLIDER_HEIGHT = 80, MAX_ARROW_WIDTH = 60, MAX_LEAVES_IN_FIELD = 30, SEGMENTS_OF_A_DATE = 3;
const TEXT_TYPES = new Set(["text", "search", "combobox"]);

// The leaves on both sides of one, as far as they are inside an element.
function leavesWithin(element, { position }) {
  const found = [];
  for (const step of [-1, 1]) {
    for (let at = position + step; leaves[at] && isWithin(leaves[at].node, element); at += step) found.push(leaves[at]);
  }
  return found;
}

// What a script draws for a select that it has hidden.
function faceOf(select) {
  const isHidden = styleOf(select).display === "none" || select.closest("[aria-hidden=true]") === select
    || parentOf(select).ariaHidden === "true" || (select.checkVisibility() && !isRendered(select));
  if (!isHidden) return null;
  const holder = parentOf(select).childElementCount === 1 ? parentOf(select) : select;
  const label = cleanText(select.selectedOptions[0]?.label), marks = `${TRIGGER},[tabindex],input:not([name],[type=hidden])`;
  return [holder.nextElementSibling, holder.previousElementSibling].find((other) =>
    other && !other.matches("select,label,input[name]") && styleOf(other).display !== "none"
    && !other.querySelector("select,input[name]:not([type=hidden],[role=combobox])")
    && (other.matches(marks) || other.querySelector(marks) || (label && cleanText(other.textContent).startsWith(label))));
}

function readSelect(leaf) {
  const face = faceOf(leaf.node);
  // A widget may keep a select that no one can reach, for its form's sake.
  if (!face) return void (leaf.dropped ||= isLive && leaf.node.ariaHidden === "true" && leaf.node.tabIndex < 0);
  const inside = leavesWithin(parentOf(face), leaf).filter((other) => isWithin(other.node, face));
  const trigger = inside.find((other) => other.settable);
  // A select that holds only the chosen options tells nothing of the others.
  if (isLive && trigger && leaf.node.options.length < 2) return void (leaf.dropped = widgetOf(trigger.node).standsForSelect = true);
  widgetOf(leaf.node).face = leaf.field = face;
  leaf.standIn = trigger?.node;
  for (const other of inside) other.dropped = true;
}

const hidesCaret = (node) => /pointer|default/.test(styleOf(node).cursor) && !node.name && !node.disabled;

function readBox(leaf) {
  const { node } = leaf, wrapper = closestWhere(node, (element) => element.matches(TRIGGER) && rectOf(element).height <= MAX_FIELD_HEIGHT, MAX_FIELD_LEVELS);
  // What is drawn around a box in a collapsed panel is the panel's heading, and not its field.
  const isCollapsed = !node.checkVisibility() && !parentOf(node).checkVisibility();
  if (!wrapper && (!isLive || isCollapsed)) return;
  const field = fieldOf(node), inside = leavesWithin(field, leaf).filter((other) => !other.dropped);
  const others = inside.filter((other) => other.settable && isRendered(other.node) && isDrawn(other.node));
  const twin = others.length === 1 && others[0].type === leaf.type && node.localName === "input" && others[0];
  if (others.length && !twin) return;
  const own = rectOf(node), isPicker = Boolean(wrapper || node.readOnly || hidesCaret(node) || widgetOf(node).opens
    || widgetOf(node).standsForSelect || node.localName !== "input");
  const covers = ({ element }) => {
    const rect = rectOf(element);
    return own.width < 30 || (rect.left < own.right - 8 && rect.right > own.left + 8);
  };
  leaf.display = twin ? [] : displayOf(node).filter((text) => isPicker || covers(text));
  leaf.isPicker = isPicker || leaf.display.length > 0;
  if (twin) leaf.twin = twin.position < leaf.position ? twin : null;
  else leaf.field = field;
  const labels = referenced(node, "aria-labelledby");
  const isLabel = (element) => element !== field && (element.localName === "label" || labels.includes(element));
  for (const other of inside.filter((other) => other !== twin)) {
    const label = closestWhere(parentOf(other.node), isLabel, 2), holder = parentOf(other.node);
    if (other.type && !other.settable) other.inField = leaf.isPicker;
    else if (label && isWithin(label, field)) continue;
    else if (leaf.isPicker || holder.closest("legend")) other.dropped = true;
  }
}

// The arrow at the end of a field may be marked as a list of its own.
function isArrowOfField({ node, type, position }) {
  const own = rectOf(node);
  if (type !== "combobox" || node.matches(NATIVE) || own.width > MAX_ARROW_WIDTH || widgetOf(node).caption || /[\p{L}\d]/u.test(shownTexts(node, (each) => !isIcon(each)).map(({ text }) => text).join(""))) return false;
  return leaves.slice(Math.max(position - 8, 0), position).some((other) => {
    const field = other.settable && !other.dropped && other.node.localName === "input" && rectOf(fieldOf(other.node));
    return field && own.left > field.left && own.left < field.right + 8 && own.top < field.bottom && own.bottom > field.top;
  });
}

// A list's search box may be drawn over the list's own field, and is then a part of it.
function readOverlay(leaf) {
  const own = rectOf(leaf.node), isOver = (other) => {
    const { left, right, top, bottom } = rectOf(other.node), x = (left + right) / 2, y = (top + bottom) / 2;
    return other.node.localName === "input" && TEXT_TYPES.has(other.type) && own.left < x && x < own.right && own.top < y && y < own.bottom;
  };
  const overlay = leaves.slice(leaf.position + 1, leaf.position + MAX_LEAVES_IN_FIELD).find((other) => other.settable && !other.dropped && isOver(other));
  const shared = overlay && closestWhere(overlay.node, (element) => isWithin(leaf.node, element), MAX_FIELD_LEVELS);
  if (!shared || rectOf(shared).height > MAX_FIELD_HEIGHT) return;
  widgetOf(leaf.node).field = shared;
  overlay.dropped = true;
}

// A widget may hide an input in its place, only to have the browser validate or fill it.
const isHiddenHelper = ({ node, type }) => TEXT_TYPES.has(type) && node.localName === "input" && !node.name
  && styleOf(node).display === "none" && isRendered(parentOf(node));

// The thumbs of one track share its width. The numbers along it are no captions.
function readSlider(leaf) {
  const thumb = thumbOf(leaf.node), track = trackOf(thumb ?? parentOf(leaf.node));
  if (!track) return;
  const thumbs = [leaf, ...leavesWithin(track, leaf)].filter((other) => other.type === "range").sort((a, b) => a.position - b.position);
  if (thumbs.length === 2 && thumbs[1] === leaf) leaf.twin = thumbs[0];
  if (!thumb) return;
  const { left, width, top, bottom } = rectOf(track), share = width / thumbs.length, at = thumbs.indexOf(leaf);
  leaf.rect = { left: left + at * share, right: left + (at + 1) * share - 1, top: Math.min(top, rectOf(thumb).top), bottom: Math.max(bottom, rectOf(thumb).bottom) };
  const whole = Array.from(upFrom(track, 3)).findLast((element) => rectOf(element).height <= MAX_SLIDER_HEIGHT) ?? track;
  for (const other of leavesWithin(whole, leaf)) {
    const isNumber = /^\P{L}*(\p{L}{1,3}\P{L}*)?$/u.test(other.text) && /\d/.test(other.text);
    if (!other.type && (isNumber || isWithin(other.node, thumb))) other.dropped = true;
  }
}

// Day, month and year that are typed one by one make one date box.
function readSegments(leaf) {
  const group = closestWhere(leaf.node, (element) => element.querySelectorAll("[role=spinbutton]").length >= SEGMENTS_OF_A_DATE, 4);
  if (!group) return void (leaf.dropped = true);
  const inside = leavesWithin(group, leaf).filter((other) => other.position > leaf.position);
  const segments = [leaf, ...inside.filter((other) => other.type === "segment")].slice(0, SEGMENTS_OF_A_DATE);
  for (const other of inside) if (!other.type || segments.includes(other)) other.dropped = true;
  const [first, last] = [segments[0], segments.at(-1)].map(({ node }) => rectOf(node));
  const named = closestWhere(group, (element) => element.role === "group", 3);
  const before = named && leavesWithin(named, leaf).find((other) => other.type === "text" && other.position < leaf.position);
  Object.assign(leaf, { type: "text", isPicker: true, twin: before, standIn: before ? null : named });
  leaf.rect = { left: first.left, right: last.right, top: first.top, bottom: last.bottom };
  Object.assign(widgetOf(leaf.node), { opens: "segments", field: named ?? group, segments: segments.map(({ node }) => node) });
}

// A closed popup's own search box, month menu and buttons belong to the widget that opens it.
function isInClosedPopup({ node }) {
  if (node.getAttribute("name") || widgetOf(node).face) return false;
  const isClosed = (element) => isFloating(element) && element !== node
    && (!isDrawn(element) || styleOf(element).visibility !== "visible" || !element.checkVisibility() || rectOf(element).right < 0);
  const popup = closestWhere(node, isClosed);
  // A widget may hide its own input in the same way, with nothing else.
  const isOwnInput = popup && !/\S/.test(popup.textContent) && popup.querySelectorAll(NATIVE).length === 1
    && styleOf(popup).display !== "none" && rectOf(closestWhere(parentOf(popup), isRendered, 2) ?? root).height <= MAX_FIELD_HEIGHT;
  return Boolean(popup) && !isOwnInput && !popup.querySelector("form,search,[role=search]") && !popup.matches("form,search,[role=search]");
}

// A page may keep a second search box for small screens. With no name, its placeholder tells.
function isHiddenCopy({ node, type }) {
  if (type !== "search" || node.name || !node.placeholder || node.checkVisibility()) return false;
  return leaves.some((other) => other.type === type && other.node.placeholder === node.placeholder && isRendered(other.node));
}

function readWidgets() {
  leaves.forEach((leaf, position) => { leaf.position = position; });
  const each = (test, read) => leaves.forEach((leaf) => leaf.type && !leaf.dropped && test(leaf) && read(leaf));
  each(({ node }) => node.localName === "select", readSelect);
  if (isLive) each((leaf) => isInClosedPopup(leaf) || isHiddenHelper(leaf) || isHiddenCopy(leaf), (leaf) => { leaf.dropped = true; });
  if (isLive) each(({ node, type }) => type === "combobox" && !node.matches(NATIVE), readOverlay);
  if (isLive) each(isArrowOfField, (leaf) => Object.assign(leaf, { type: "button", settable: false, inField: true }));
  each(({ type }) => type === "range", readSlider);
  each(({ type }) => type === "segment", readSegments);
  each(({ type, rect }) => TEXT_TYPES.has(type) && !rect, readBox);
}
