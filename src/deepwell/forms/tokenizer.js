// Takes every form's tokens from Chromium's layout, in one call that changes nothing on the page.
// `registry` receives the live controls; a control's id is its index there.
(registry) => {
  const TEXTS_BEFORE = 20, TEXTS_AFTER = 6, TEXTS_BETWEEN_LOOSE_CONTROLS = 10, LONGEST_TEXT = 300;
  const UNSEEN = new Set(["script", "style", "template", "head", "datalist", "svg", "noembed",
    "noframes", "object", "video", "audio"]);
  const BUTTON_TYPES = new Set(["submit", "image", "reset", "button"]);
  const ARIA_TYPES = new Map([["combobox", "combobox"], ["searchbox", "search"], ["textbox", "text"],
    ["checkbox", "checkbox"], ["switch", "checkbox"], ["radio", "radio"]]);
  const NATIVE = "input:not([type=hidden]),select,textarea";
  const WIDGET = /select|chosen|dropdown|combo|choices/i;

  const squeeze = (text) => (text || "").replace(/[\s\u200b-\u200f\ue000-\uf8ff]+/g, " ").trim();
  const attribute = (element, name) => squeeze(element.getAttribute(name));
  const markup = (element, ...names) => squeeze(names.map((n) => element.getAttribute(n)).join(" "));
  const remembered = (compute) => {
    const known = new Map();
    return (key) => {
      if (!known.has(key)) known.set(key, compute(key));
      return known.get(key);
    };
  };
  const parentOf = (node) => node.assignedSlot || node.parentElement || node.parentNode?.host;
  const styleOf = remembered((element) => getComputedStyle(element));
  const referenced = (element, name) => attribute(element, name).split(" ")
    .map((id) => id && element.getRootNode().getElementById(id)).filter(Boolean);

  // 1. The leaves of the page (controls, texts, breaks) in reading order, not yet measured.

  const leaves = [], standIns = new Map(), leafCounts = new Map();

  // The grey completion that a suggestion widget draws behind its real box.
  const isDecoration = (input) => !input.name && (input.readOnly || input.disabled)
    && (input.tabIndex < 0 || input.ariaHidden === "true") && input.type === "text";

  function controlType(element, tag) {
    if (tag === "input") return isDecoration(element) ? "hidden" : element.type;
    if (tag === "select") return element.multiple ? "select-multiple" : "select";
    if (tag === "textarea") return element.readOnly ? "hidden" : "textarea";
    const type = ARIA_TYPES.get(element.getAttribute("role"));
    if (type && !element.querySelector(NATIVE)) return type;
    if (tag !== "button") return null;
    // The button that folds a group of filters is the group's heading.
    const isHeading = element.parentElement?.matches("h2,h3,h4,h5,h6,legend") && element.ariaExpanded;
    return isHeading ? null : element.type;
  }

  // A script's replacement for a hidden select gives the select its place, and is not read itself.
  function noteStandIn(select) {
    if (isShown(select, select.getBoundingClientRect())) return;
    const widget = select.nextElementSibling;
    if (widget && !widget.matches("select,label") && !widget.querySelector("select")
      && WIDGET.test(markup(widget, "class", "role"))) standIns.set(select, widget).set(widget, null);
  }

  function collect(node, frame) {
    if (node.nodeType === Node.TEXT_NODE) {
      if (/\S/.test(node.data)) leaves.push({ node, frame, text: node.data });
      else if (leaves.length) leaves[leaves.length - 1].spaceAfter = true;
      return;
    }
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    const tag = node.localName;
    if (UNSEEN.has(tag) || standIns.get(node) === null) return;
    if (tag === "noscript" && !node.firstElementChild) return;
    const type = controlType(node, tag);
    if (type) {
      if (type !== "hidden") leaves.push({ node, frame, type, settable: !BUTTON_TYPES.has(type) });
      if (tag === "select") noteStandIn(node);
    } else if (tag === "br" || tag === "hr") {
      if (leaves.length) leaves[leaves.length - 1].breakAfter = true;
    } else if (tag === "img") {
      if (squeeze(node.alt)) leaves.push({ node, frame, text: ` ${node.alt} `, image: true });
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

  // 2. What an element's ancestors say about it.

  const contextOf = remembered((element) => {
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
      search: outer.search || tag === "search" || element.getAttribute("role") === "search",
      margin: outer.margin || /^(header|footer|nav)$/.test(tag),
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

  // 3. Controls.

  function placeOf({ node, frame, type }, labels) {
    const own = shownBox(standIns.get(node) || node, frame);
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
        .map((option) => [squeeze(option.label), option.value, option.selected]);
    }
    if (type !== "combobox") return [];
    return [...referenced(node, "aria-controls"), ...referenced(node, "aria-owns")]
      .flatMap((list) => Array.from(list.querySelectorAll("[role=option]")))
      .map((option) => [squeeze(option.textContent),
        option.getAttribute("data-value") ?? squeeze(option.textContent),
        option.getAttribute("aria-selected") === "true"]);
  }

  function ownText(element) {
    const parts = Array.from(element.childNodes, (node) => node.nodeType === Node.TEXT_NODE ? node.data
      : node.nodeType !== Node.ELEMENT_NODE || node.matches("select,textarea,script,style") ? ""
        : ` ${node.getAttribute("alt") ?? ownText(node)} `);
    return squeeze(parts.join("")).slice(0, LONGEST_TEXT);
  }

  function controlToken(leaf) {
    const { node, type, id, labels = [] } = leaf, native = "form" in node;
    const token = {
      id, type, box: placeOf(leaf, labels), name: node.getAttribute("name") || null,
      value: native ? node.value : node.getAttribute("data-value") ?? ownText(node),
      markup: markup(node, "id", "class"),
      title: attribute(node, "aria-label") || attribute(node, "title"),
    };
    if (!leaf.settable) {
      const face = node.localName !== "input" ? ownText(node)
        : type === "image" ? attribute(node, "alt") : squeeze(node.value);
      const source = attribute(node, "src").split("/").pop();
      return { ...token, text: face || token.title, markup: `${token.markup} ${source}`,
        method: attribute(node, "formmethod").toLowerCase() };
    }
    const toggle = type === "checkbox" || type === "radio";
    return {
      ...token,
      value: type === "password" ? "" : token.value,
      label: labels.map(ownText).find(Boolean) || attribute(node, "aria-label")
        || (toggle && !native ? ownText(node) : ""),
      placeholder: attribute(node, "placeholder") || attribute(node, "data-placeholder"),
      checked: Boolean(node.checked) || node.getAttribute("aria-checked") === "true",
      length: Math.max(0, parseInt(node.getAttribute("maxlength")) || 0),
      options: optionsOf(node, type),
      suggests: node.localName !== "select" && (node.hasAttribute("list")
        || node.getAttribute("role") === "combobox"
        || /list|both/.test(attribute(node, "aria-autocomplete"))
        || /autocomplete|typeahead|suggest/i.test(token.markup)),
    };
  }

  // 4. Texts: runs joined across inline tags, and split at breaks, blocks, labels and wide gaps.

  const range = document.createRange();
  const labelled = new Map(), spans = new Map();

  function firstUp(element, map) {
    for (; element; element = parentOf(element)) if (map.has(element)) return element;
  }

  const measured = remembered((leaf) => {
    const element = leaf.image ? leaf.node : parentOf(leaf.node), context = contextOf(element);
    if (!leaf.image) range.selectNodeContents(leaf.node);
    const rect = (leaf.image ? leaf.node : range).getBoundingClientRect();
    const holder = styleOf(element).display === "contents" ? context.block : element;
    // Text for screen readers alone has a full-sized rectangle inside a block of one pixel.
    const clipped = context.block.offsetWidth === 1 || context.block.offsetHeight === 1;
    const folded = element.localName === "details" && !element.open;
    const box = !clipped && !folded && isShown(holder, rect) ? boxOf(rect, leaf.frame) : null;
    return { element, context, box, label: firstUp(element, labelled) || context.label };
  });

  function continues(before, leaf) {
    const a = measured(before), b = measured(leaf);
    if (before.breakAfter || a.label !== b.label || !a.box !== !b.box) return false;
    if (before.image || leaf.image) return false;
    const sameLine = a.box && b.box[1] < a.box[3] - 4 && b.box[3] > a.box[1] + 4;
    if (a.context.block !== b.context.block && !(a.label && sameLine)) return false;
    if (a.label) return true;
    if (a.context.link !== b.context.link || /:\s*$/.test(before.text)) return false;
    return !sameLine || Math.max(b.box[0] - a.box[2], a.box[0] - b.box[2]) < 16;
  }

  function textToken(run, form) {
    const { element, context, label } = measured(run[0]), style = styleOf(element);
    const boxes = run.map((leaf) => measured(leaf).box), holder = firstUp(element, spans);
    const edge = (pick, side) => pick(...boxes.map((box) => box[side]));
    return {
      text: squeeze(run.map((leaf) => leaf.text + (leaf.spaceAfter ? " " : "")).join(""))
        .slice(0, LONGEST_TEXT),
      box: boxes[0] && [edge(Math.min, 0), edge(Math.min, 1), edge(Math.max, 2), edge(Math.max, 3)],
      labels: labelled.get(label) || [], in_label: Boolean(label),
      span: spans.get(holder) || [0, -1], crowd: leafCounts.get(holder) || 0,
      heading: context.heading || "", link: Boolean(context.link), image: Boolean(run[0].image),
      bold: style.fontWeight >= 600, size: parseFloat(style.fontSize) || 0,
      outside: Boolean(form) && context.form !== form,
    };
  }

  // 5. Forms. The browser knows which form owns a control; loose controls are grouped by nearness.

  collect(document.documentElement, { x: scrollX, y: scrollY });
  const groups = new Map();
  let loose = null, textsSince = 0;
  leaves.forEach((leaf, position) => {
    leaf.position = position;
    if (!leaf.type) return void textsSince++;
    const { node } = leaf, form = node.form || contextOf(node).form;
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
      spans.set(outer, [spans.get(outer)?.[0] ?? leaf.id, leaf.id]);
    }
  });

  // One pass over the labels: asking each control for its own would search the page each time.
  const labelsIn = remembered((root) =>
    Map.groupBy(root.querySelectorAll("label"), (label) => label.control));
  for (const leaf of leaves.filter((leaf) => leaf.settable)) {
    const { node } = leaf;
    leaf.labels = [...labelsIn(node.getRootNode()).get(node) || [], ...referenced(node, "aria-labelledby")]
      .filter((label) => label !== node);
    for (const label of leaf.labels) labelled.set(label, [...labelled.get(label) || [], leaf.id]);
  }

  // A form may wrap the whole page, so only the texts near its controls in reading order count.
  function leavesNear(controls, owner) {
    const near = new Set(controls.filter((leaf) => leaf.type !== "link"));
    for (const control of controls.filter((leaf) => leaf.settable)) {
      for (const [step, reach] of [[-1, TEXTS_BEFORE], [1, TEXTS_AFTER]]) {
        for (let distance = 1; distance <= reach; distance++) {
          const leaf = leaves[control.position + step * distance];
          if (!leaf || leaf.settable || leaf.frame !== control.frame) break;
          const other = leaf.type ? leaf.owner : contextOf(parentOf(leaf.node)).form || owner;
          if (other === owner) near.add(leaf);
        }
      }
    }
    return [...near].sort((a, b) => a.position - b.position);
  }

  function describe([owner, controls]) {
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
      action: form ? attribute(form, "action") : "",
      markup: form ? markup(form, "id", "name", "class", "aria-label") : "",
      hidden: Array.from(form?.querySelectorAll("input[type=hidden]") || [],
        (input) => [input.name, input.value.slice(0, 40)]),
      page_title: squeeze(document.querySelector("title")?.textContent),
      landmark: Boolean(context.search), in_margin: Boolean(context.margin),
      rtl: styleOf(form || parentOf(first)).direction === "rtl",
    };
  }

  // Cutting a long text may leave half of a surrogate pair, which is not valid Unicode.
  return JSON.stringify(Array.from(groups, describe).filter((form) => form.tokens.length),
    (_, value) => typeof value === "string" ? value.toWellFormed() : value);
}
