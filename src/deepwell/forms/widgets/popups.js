// A widget's popup is what is drawn over the page, beside its field, once it has been pressed.

const MAX_POPUP_GAP = 60, FRAMES_TO_OPEN = 12;
const OPTION = "[role=option],[role^=menuitem],[role=treeitem]";
const CHECKABLE = "input[type=checkbox],input[type=radio],[role=checkbox],[role=radio]";
const TYPED = "input:not([type]),input[type=text],input[type=search]";
let shownBefore = new Set();

const drawnIn = (root) => descendants(root, (element) => element.matches("html,body")
  || (isDrawn(element) && !element.parentElement?.matches("svg,select"))).filter(isRendered);
const hasContent = (element) => Boolean(ownWords(element)) || element.matches(`${NATIVE},[role=slider]`);

const kindOf = (element) => `${element.localName} ${element.classList[0]}`;

function boundsOf(elements) {
  const rects = elements.map(rectOf), edge = (pick, side) => rects.reduce((at, rect) => pick(at, rect[side]), rects[0][side]);
  return { left: edge(Math.min, "left"), right: edge(Math.max, "right"), top: edge(Math.min, "top"), bottom: edge(Math.max, "bottom") };
}

// The elements that were not drawn before, by the outermost such ancestor of each.
function freshRoots(node) {
  const fresh = drawnIn(node.ownerDocument.documentElement).filter((element) => !shownBefore.has(element));
  const isOld = memoized((element) => !element || shownBefore.has(element) || isWithin(node, element));
  return Map.groupBy(fresh.filter((element) => !isOld(element)), (element) => closestWhere(element, (each) => isOld(parentOf(each))));
}

// `anywhere` also takes a dialog far from the field, and `inline` what pushes the page down.
function popupOf(node, { anywhere, inline } = {}) {
  const widget = widgetOf(node), field = fieldOf(node), own = rectOf(field);
  const isOpen = (popup) => popup?.isConnected && upFrom(popup).every((each) => each.matches("html,body") || isDrawn(each))
    && drawnIn(popup).some((element) => hasContent(element) && !shownBefore.has(element));
  if (isOpen(widget.popup)) return widget.popup;
  let best = null, bestScore = 0;
  for (const [root, elements] of freshRoots(node)) {
    const content = elements.filter(hasContent);
    if (!content.length) continue;
    const box = boundsOf(elements), isMarked = elements.some((element) => element.matches(OPTION));
    const floats = upFrom(content[0]).some((each) => isFloating(each) && !isWithin(node, each) && !shownBefore.has(each))
      || upFrom(root, 2).some((each) => isFloating(each) && !isWithin(node, each) && !each.matches(ROW));
    const gap = Math.max(box.top - own.bottom, own.top - box.bottom, box.left - own.right, own.left - box.right);
    const isInField = box.top > own.top - 14 && box.bottom < own.bottom + 8 && box.left < own.right && box.right > own.left;
    const isDialog = elements.some((element) => element.matches("dialog,[role=dialog]"));
    const fits = isMarked || (!isInField && (floats || inline) && !root.matches(ROW) && (anywhere || isDialog || gap < MAX_POPUP_GAP));
    const score = fits && content.length + 1000 * (isMarked + floats);
    if (score > bestScore) [best, bestScore] = [root, score];
  }
  return (widget.popup = best);
}

// The words of an element in reading order, a text for each block in it.
function blocksOf(root) {
  const blocks = [""];
  const read = (node) => {
    if (node.nodeType === Node.TEXT_NODE) blocks[blocks.length - 1] += node.data;
    if (node.nodeType !== Node.ELEMENT_NODE || !isDrawn(node) || node.matches("svg,style,script,select") || isIcon(node)) return;
    const isBlock = !/^(inline|contents)$/.test(styleOf(node).display) && !node.matches("mark,em,b,strong");
    if (isBlock) blocks.push("");
    for (const child of childNodesOf(node)) read(child);
    if (isBlock) blocks.push("");
  };
  read(root);
  return blocks.map(cleanText).filter((text) => /[^\s✓✔☑☐×✕•]/u.test(text));
}

const labelOf = (element) => blocksOf(element).join(" ") || attribute(element, "aria-label") || attribute(element, "title")
  || (element.localName === "input" ? element.value : "");

// A point beside the field at which a click only closes the popup.
function aimBeside(node) {
  const field = fieldOf(node), page = node.ownerDocument, { left, right, top, bottom } = rectOf(field);
  const isInert = (hit) => hit && styleOf(hit).cursor !== "pointer" && !closestWhere(hit, (each) => each.matches(`label,a,button,${HEADER_CELL}`))
    && (isWithin(parentOf(field), hit) || (!shownBefore.has(hit) && rectOf(hit).width > 0.9 * innerWidth && !isWithin(field, hit)));
  const points = [4, 12, 30].flatMap((gap) => [[right + gap, (top + bottom) / 2], [left - gap, (top + bottom) / 2], [right - 8, top - gap]]);
  const point = points.find(([x, y]) => isInert(elementAt(page, x, y)));
  return point ? inTopFrame(page, ...point) : null;
}

// The icon at the end of a field, or the button right after it.
function iconOf(node) {
  const field = fieldOf(node), own = rectOf(field);
  const isIconAtEnd = (element) => {
    const rect = rectOf(element);
    return element.matches(`${PRESSABLE},svg,i,img`) && rect.width < 60 && rect.left > own.left + own.width / 2 && rect.left < own.right + 12
      && rect.top < own.bottom && rect.bottom > own.top && !(element.type === "submit" && element.form) && !/\p{L}/u.test(blocksOf(element).join(""))
      && !/clear|remove|reset|search/i.test(markup(element, "aria-label", "title", "class"));
  };
  const icon = drawnIn(parentOf(field)).findLast(isIconAtEnd);
  return icon ? idOf(icon) : null;
}

// The texts that show a control's value.
function shownIn(node) {
  const typed = [node, ...drawnIn(fieldOf(node))].filter((element) => element.matches("input:not([type=checkbox],[type=radio])"));
  const boxes = node.localName === "input" ? [node] : typed;
  return [...boxes.map((box) => cleanText(box.value)), ...displayOf(node).map(({ text }) => text)].filter(Boolean);
}

Object.assign(actions, {
  aimBeside, iconOf, shownIn,
  watch(node) {
    finishAnimations(node.ownerDocument);
    shownBefore = new Set(drawnIn(node.ownerDocument.documentElement));
    widgetOf(node).popup = null;
  },
  pressOutside({ ownerDocument: page }) {
    activeElement(page)?.blur();
    press(nodes.panel ?? page.body);
  },
  sharesField: (node, other) => isWithin(nodes[other], fieldOf(node)) || activeElement(node.ownerDocument) === nodes[other],
  isOpen: (node) => Boolean(popupOf(node)),
  opens: async (node, options) => Boolean(await within(node, FRAMES_TO_OPEN / 2, () => popupOf(node, options))),
  closes: async (node) => Boolean(await within(node, 2 * FRAMES_TO_OPEN, () => !popupOf(node))),
  buttonsIn(node) {
    const popup = popupOf(node), isButton = (element) => element.matches(`${PRESSABLE},input[type=button],input[type=submit]`) && !element.matches(":disabled")
      && !closestWhere(element, (each) => each.matches(OPTION) || widgetOf(node).optionKind === kindOf(each) && each.localName !== "button", 3);
    return popup ? drawnIn(popup).filter(isButton).map((button) => [idOf(button), labelOf(button)]) : [];
  },
  note(node, facts) {
    const { opens, popup } = Object.assign(widgetOf(node), facts);
    if (popup && facts.opens && opens !== "nothing") nodes.popups.add(popup);
  },
  describe: (node) => ({
    isNamed: Boolean(node.getAttribute("name")), isTyped: isTypeable(node),
    isMarked: Boolean(widgetOf(node).standsForSelect ?? closestWhere(node, (each) => each.matches(`${TRIGGER},[aria-autocomplete]`), 3)),
    isSiteSearch: closestWhere(node, (each) => each.matches("header,nav,[role=banner]"))?.querySelectorAll(TYPED).length === 1,
    hasDisplay: displayOf(node).length > 0,
    isUsable: isRendered(fieldOf(node)) && ![node, fieldOf(node)].some((each) => each.matches(":disabled,[aria-disabled=true]")),
  }),
});
