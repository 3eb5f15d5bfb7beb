// Builds the token of a control or a button. Its keys are the fields in tokens.py.

function controlBox({ node, frame, type, field, rect, facet }, labels) {
  if (rect) return isRendered(thumbOf(node) ?? node) ? boxOf(rect, frame) : null;
  const own = shownBox(field || node, frame);
  if (own || facet || (type !== "checkbox" && type !== "radio")) return own;
  // A styled checkbox hides its input and draws a mark at the start of its label.
  const label = labels.map((element) => shownBox(element, frame)).find(Boolean);
  if (!label) return null;
  const x = styleOf(node).direction === "rtl" ? label[2] : label[0] - 4;
  return [x, label[1], x + 4, label[3]];
}

// The texts in a widget's field that are values: those that its list has, and tags.
function chosenIn({ node, display = [] }) {
  const offered = new Set(widgetOf(node).options?.flatMap(({ label, value }) => [withoutCount(label), value]));
  const typed = node.localName === "input" ? cleanText(node.value).split(", ").filter((text) => offered.has(text)) : [];
  const shown = display.flatMap(({ text, element }) => {
    const pieces = (offered.has(withoutCount(text)) ? [withoutCount(text)] : text.split(/, |: /)).filter((piece) => offered.has(piece));
    return pieces.length || text === attribute(node, "aria-label") || !crossOf(element, fieldOf(node)) ? pieces : [text];
  });
  return new Set([...typed, ...shown]);
}

function listedOptions(leaf) {
  const { options } = widgetOf(leaf.node), chosen = chosenIn(leaf);
  const isChosen = ({ label, value, checked }) => chosen.delete(value) || chosen.delete(label) || checked;
  const listed = options.map((option) => [option.label, option.value, isChosen(option)]);
  return [...listed, ...Array.from(chosen, (text) => [text, text, true])];
}

function optionsOf(leaf, type) {
  const { node } = leaf;
  if (widgetOf(node).opens === "list") return listedOptions(leaf);
  if (node.localName === "select") {
    return Array.from(node.options).filter((option) => !option.disabled || option.selected)
      .map((option) => [cleanText(option.label), option.value, option.selected]);
  }
  if (type !== "combobox" || isLive) return [];
  return [...referenced(node, "aria-controls"), ...referenced(node, "aria-owns")]
    .flatMap((list) => Array.from(list.querySelectorAll("[role=option]")))
    .map((option) => [cleanText(option.textContent),
      option.getAttribute("data-value") ?? cleanText(option.textContent),
      option.getAttribute("aria-selected") === "true"]);
}

function ownText(element) {
  const parts = Array.from(childNodesOf(element), (node) => node.nodeType === Node.TEXT_NODE ? node.data
    : node.nodeType !== Node.ELEMENT_NODE || node.matches("select,textarea,script,style") ? ""
      : ` ${node.getAttribute("alt") ?? ownText(node)} `);
  return cleanText(parts.join("")).slice(0, MAX_TEXT_LENGTH);
}

// The first and last control in the smallest ancestor that holds one with another name.
function siblingRange(node) {
  const isOther = (id) => registry[id] !== node && (!node.name || registry[id].name !== node.name);
  let outer = parentOf(node);
  while (outer && !controlRanges.get(outer)?.some(isOther)) outer = parentOf(outer);
  return controlRange(outer);
}

// Whether a click may open a list or a calendar, and none has been tried.
const isUnopened = ({ node, type, isPicker }) => isLive && !widgetOf(node).opens && TEXT_TYPES.has(type)
  && Boolean(isPicker || !node.name || node.autocomplete === "off" || /date|picker|calendar/i.test(markup(node, "name", "id", "class"))
    || /(?<![a-z])(date|calendar)/i.test(markup(parentOf(node), "id", "class")));

// What a script-driven control adds to its token, or has in place of a native one's attributes.
function widgetAttributes(leaf, token) {
  const { node, facet, display = [] } = leaf, { opens, isPartial, isMultiple } = widgetOf(node);
  if (facet) return { ...facet, widget: "link" };
  if (token.type === "range") {
    const [value, ...ends] = ["value", "min", "max"].map((name) => node.getAttribute(`aria-value${name === "value" ? "now" : name}`) ?? node[name]);
    const thumb = thumbOf(node), track = thumb && trackOf(thumb);
    const isAtEnd = track && ["left", "right"].some((side) => Math.abs(rectOf(thumb)[side] - rectOf(track)[side]) <= rectOf(thumb).width / 2 + 1);
    return { value: value == null || ends.includes(value) || isAtEnd ? "" : value, widget: thumb ? "slider" : null };
  }
  if (!leaf.isPicker && !opens) return {};
  const isInput = node.localName === "input", chosen = opens === "list" ? chosenIn(leaf) : new Set();
  const isValue = ({ text, muted }) => opens === "list" ? chosen.has(text) : !muted && (!opens || /\d/.test(text));
  const texts = (test) => display.filter(test).map(({ text }) => text).join(" ");
  return {
    type: opens === "list" || (isInput && node.readOnly && !opens && node.matches("[role=combobox],[aria-haspopup=listbox]")) ? "combobox" : opens && opens !== "nothing" ? "text" : token.type,
    widget: opens === "nothing" || !isLive ? null : opens ?? "unknown",
    ...isLive && !opens && { suggests: true },
    value: isInput && (node.value || (!node.readOnly && opens !== "list")) ? node.value : texts(isValue),
    placeholder: attribute(node, "placeholder") || texts((text) => !opens || !isValue(text)),
    is_picker: opens !== "nothing", is_partial: Boolean(isPartial), is_multiple: Boolean(isMultiple),
  };
}

function controlToken(leaf) {
  const { node, type, id, labels = [] } = leaf;
  const native = node.matches(NATIVE) || (node.localName === "button" && !leaf.settable);
  const token = {
    id, node: idOf(node), type, box: controlBox(leaf, labels), name: node.getAttribute("name") || null,
    value: native ? node.value : node.getAttribute("data-value") ?? (node.getAttribute("value") || ownText(node)),
    markup: markup(node, "id", "class"),
    title: attribute(node, "aria-label") || attribute(node, "title"),
  };
  if (!leaf.settable) {
    const label = node.localName !== "input" ? ownText(node)
      : type === "image" ? attribute(node, "alt") : cleanText(node.value);
    const source = attribute(node, "src").split("/").pop();
    return { ...token, opens_popup: Boolean(leaf.inField) || (isLive && node.matches(TRIGGER) && !(type === "submit" && node.form)),
      text: label || token.title, markup: `${token.markup} ${source}`,
      method: attribute(node, "formmethod").toLowerCase() };
  }
  const checkable = type === "checkbox" || type === "radio";
  const handlers = markup(node, "onfocus", "onblur", "onclick");
  return {
    ...token,
    value: type === "password" ? "" : token.value,
    was_filled: widgetOf(node).wasFilled ??= Boolean(token.value),
    label: labels.map(ownText).find(Boolean) || attribute(node, "aria-label")
      || (checkable && !native ? ownText(node) : ""),
    placeholder: attribute(node, "placeholder") || attribute(node, "data-placeholder"),
    required: node.hasAttribute("required") || node.ariaRequired === "true",
    // A handler that quotes the box's first value clears it on focus, or restores it.
    clears_on_focus: !checkable && token.value.length > 2
      && (handlers.includes(token.value) || /defaultValue|value ?= ?(''|"")/.test(handlers)),
    checked: Boolean(node.checked) || (node.ariaChecked ?? node.ariaPressed ?? node.ariaSelected) === "true",
    shows_label: checkable && !native && Boolean(leaf.facet ?? shownText(node)),
    max_length: Math.max(0, parseInt(node.getAttribute("maxlength")) || 0),
    options: optionsOf(leaf, type),
    sibling_range: siblingRange(node), font_size: parseFloat(styleOf(node).fontSize) || 0,
    suggests: node.localName !== "select" && (node.hasAttribute("list")
      || node.getAttribute("role") === "combobox"
      || /list|both/.test(attribute(node, "aria-autocomplete"))
      || /autocomplete|typeahead|suggest/i.test(token.markup)),
    disabled: [node, leaf.field].some((element) => element?.matches(":disabled,[aria-disabled=true]")),
    twin: leaf.twin?.id ?? null,
    given_caption: widgetOf(node).caption || (isLive ? columnOf(node) : ""),
    widget: isUnopened(leaf) ? "unknown" : null,
    ...widgetAttributes(leaf, token),
  };
}
