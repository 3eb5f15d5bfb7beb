// Builds the token of a control or a button. Its keys are the fields in tokens.py.

function controlBox({ node, frame, type }, labels) {
  const own = shownBox(replacements.get(node) || node, frame);
  if (own || (type !== "checkbox" && type !== "radio")) return own;
  // A styled checkbox hides its input and draws a mark at the start of its label.
  const label = labels.map((element) => shownBox(element, frame)).find(Boolean);
  if (!label) return null;
  const x = styleOf(node).direction === "rtl" ? label[2] : label[0] - 4;
  return [x, label[1], x + 4, label[3]];
}

function optionsOf(node, type) {
  if (node.localName === "select") {
    return Array.from(node.options).filter((option) => !option.disabled || option.selected)
      .map((option) => [cleanText(option.label), option.value, option.selected]);
  }
  if (type !== "combobox") return [];
  return [...referenced(node, "aria-controls"), ...referenced(node, "aria-owns")]
    .flatMap((list) => Array.from(list.querySelectorAll("[role=option]")))
    .map((option) => [cleanText(option.textContent),
      option.getAttribute("data-value") ?? cleanText(option.textContent),
      option.getAttribute("aria-selected") === "true"]);
}

function ownText(element) {
  const parts = Array.from(element.childNodes, (node) => node.nodeType === Node.TEXT_NODE ? node.data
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

function controlToken(leaf) {
  const { node, type, id, labels = [] } = leaf;
  const native = node.matches(NATIVE) || (node.localName === "button" && !leaf.settable);
  const token = {
    id, type, box: controlBox(leaf, labels), name: node.getAttribute("name") || null,
    value: native ? node.value : node.getAttribute("data-value") ?? (node.getAttribute("value") || ownText(node)),
    markup: markup(node, "id", "class"),
    title: attribute(node, "aria-label") || attribute(node, "title"),
  };
  if (!leaf.settable) {
    const label = node.localName !== "input" ? ownText(node)
      : type === "image" ? attribute(node, "alt") : cleanText(node.value);
    const source = attribute(node, "src").split("/").pop();
    return { ...token, text: label || token.title, markup: `${token.markup} ${source}`,
      method: attribute(node, "formmethod").toLowerCase() };
  }
  const checkable = type === "checkbox" || type === "radio";
  const handlers = markup(node, "onfocus", "onblur", "onclick");
  return {
    ...token,
    value: type === "password" ? "" : token.value,
    label: labels.map(ownText).find(Boolean) || attribute(node, "aria-label")
      || (checkable && !native ? ownText(node) : ""),
    placeholder: attribute(node, "placeholder") || attribute(node, "data-placeholder"),
    required: node.hasAttribute("required") || node.ariaRequired === "true",
    // A handler that quotes the box's first value clears it on focus, or restores it.
    clears_on_focus: !checkable && token.value.length > 2
      && (handlers.includes(token.value) || /defaultValue|value ?= ?(''|"")/.test(handlers)),
    checked: Boolean(node.checked) || node.getAttribute("aria-checked") === "true",
    max_length: Math.max(0, parseInt(node.getAttribute("maxlength")) || 0),
    options: optionsOf(node, type),
    sibling_range: siblingRange(node), font_size: parseFloat(styleOf(node).fontSize) || 0,
    suggests: node.localName !== "select" && (node.hasAttribute("list")
      || node.getAttribute("role") === "combobox"
      || /list|both/.test(attribute(node, "aria-autocomplete"))
      || /autocomplete|typeahead|suggest/i.test(token.markup)),
  };
}
