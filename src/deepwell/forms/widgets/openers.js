// Buttons that may bring more of the search interface, and what pressing one has brought.

const SETTABLE = `${NATIVE},[role=combobox],[role=slider],[role=checkbox],[role=radio],[role=switch],[role=spinbutton],[aria-haspopup=listbox]`;
const DISCLOSURE = "[aria-haspopup]:not([aria-haspopup=false]),[aria-expanded=false],[data-toggle],[data-bs-toggle],[popovertarget],details:not([open])>summary";

function describeOpener(element) {
  const chrome = closestWhere(element, (each) => each.matches("header,footer,nav"));
  const icons = descendants(element).slice(0, 4).map((each) => markup(each, "class", "id", "aria-label", "title", "data-icon", "data-testid"));
  return {
    node: idOf(element), label: labelOf(element).slice(0, 80), names: icons.join(" ").slice(0, 400),
    column: columnOf(element),
    is_marked: element.matches(DISCLOSURE), in_chrome: Boolean(chrome) && chrome.querySelectorAll(SETTABLE).length < 2,
    submits: element.type === "submit" && Boolean(element.form),
    ends_options: upFrom(element, 2).some((each) => rectOf(each).width < innerWidth / 2 && each.querySelectorAll(`${CHECKABLE},li>a`).length > 2),
  };
}

// A checkbox or a list may hide its input inside what it draws.
function settableIn(elements) {
  const drawn = new Set(elements), isHidden = (each) => !drawn.has(each) && styleOf(each).display !== "none";
  const hiddenIn = (element) => Array.from(element.children).filter(isHidden).flatMap((child) => [child, ...child.children]);
  return elements.flatMap((element) => element.matches(SETTABLE) ? [element]
    : hiddenIn(element).filter((each) => each.matches(`${CHECKABLE},input[role=combobox],input[aria-haspopup]`) && !drawn.has(each)));
}

Object.assign(actions, {
  openers() {
    const elements = drawnIn(nodes.panel ?? document.documentElement);
    const fields = new Set(nodes.filter((node) => node.isConnected && (widgetOf(node).opens || node.matches(SETTABLE))).map((node) => widgetOf(node).field));
    const isInResults = (each) => each.matches(ROW) && !each.querySelector(HEADER_CELL) && !each.matches("form tr");
    const isFunnel = (element) => rectOf(element).width < 40 && /filter/i.test(markup(element, "class", "aria-label", "title")) && element.closest(HEADER_CELL);
    const isButton = (element) => (element.matches(`button,[role=button],input[type=button],a:not([href]),a[href^="#"],a[href^=javascript],${DISCLOSURE}`) || isFunnel(element))
      && !element.matches(`${SETTABLE.replace(NATIVE, "select,input:not([type=button])")},[aria-expanded=true],:disabled,[role=tab],${HEADER_CELL}`)
      && !upFrom(element).some((each) => fields.has(each) || isInResults(each));
    // An icon at the end of a box opens that box's own popup.
    const endsField = (element) => !/[\p{L}\d]/u.test(blocksOf(element).join("")) && !isFunnel(element) && !/filter/i.test(labelOf(element))
      && Array.from(element.parentElement?.children ?? []).some((other) => fields.has(other) && Math.abs(rectOf(other).right - rectOf(element).left) < 12);
    const buttons = new Set(elements.filter((element) => isButton(element) && !endsField(element)));
    return Array.from(buttons).filter((button) => !upFrom(parentOf(button), 4).some((each) => buttons.has(each))).map(describeOpener);
  },

  // Counts what has come, in a popup or else in the page itself.
  async brought(node) {
    widgetOf(node).field = node;
    const inPage = () => settableIn(Array.from(freshRoots(node).values()).flat()).filter((each) => !each.closest("[role=row],tbody:not(form *)"));
    await within(node, FRAMES_TO_OPEN, () => popupOf(node, { anywhere: true }) || inPage().length);
    await within(node, 2, () => false);
    const popup = popupOf(node, { anywhere: true }), controls = popup ? settableIn(drawnIn(popup)) : inPage();
    const options = popup ? optionsIn(node) : [];
    return {
      floats: Boolean(popup), has_calendar: Boolean(popup && monthsIn(popup).length), options: options.map(labelOf),
      is_menu: options.some((option) => option.matches("[role=menuitem],a") || option.querySelector("a")),
      has_lists: controls.some((each) => !each.matches(CHECKABLE) && !isTypeable(each)) && !options.some((each) => each.matches(OPTION)),
      checkables: controls.filter((each) => each.matches(CHECKABLE)).length,
      others: controls.filter((each) => !each.matches(CHECKABLE)).map(idOf),
    };
  },

  // While a panel is open, the tokenizer reads nothing else. Returns where to click if a calendar
  // covers it.
  enterPanel(node) {
    const active = activeElement(node.ownerDocument);
    nodes.panel = popupOf(node, { anywhere: true });
    return nodes.panel && isTypeable(active) && monthsIn(nodes.panel).length ? aimBeside(active) : null;
  },

  // Lists in the panel have been watched since it opened, so it must count as new again.
  leavePanel(node) {
    const { panel } = nodes, elements = new Set(panel?.isConnected ? descendants(panel) : []);
    nodes.panel = null;
    shownBefore = new Set(drawnIn(node.ownerDocument.documentElement).filter((element) => !elements.has(element)));
    widgetOf(node).popup = panel;
  },
});
