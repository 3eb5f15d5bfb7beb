// Buttons that may bring more of the search interface, and what pressing one has brought.

const SETTABLE = `${NATIVE},[role=combobox],[role=slider],[role=checkbox],[role=radio],[role=switch],[role=spinbutton],[aria-haspopup=listbox]`;
const DISCLOSURE = "[aria-haspopup]:not([aria-haspopup=false]),[aria-expanded=false],[data-toggle],[data-bs-toggle],[popovertarget],details:not([open])>summary";

// A link to a page that is not under this one, and that asks nothing of it, is navigation.
function leadsElsewhere(element) {
  const link = element.closest("a[href]") ?? element.querySelector("a[href]"), url = link && URL.parse(link.href);
  return Boolean(url?.protocol.startsWith("http")) && !url.search && !url.pathname.startsWith(link.ownerDocument.location.pathname);
}

const DROP_DOWN_NAME = /(?<![a-z])((?<!(no|user)-)select(?!-(none|all|text|auto))|multiselect|drop-?down|combo(box)?|picker|caret|(chevron|arrow|angle)[-_]?down)(?![a-z])/i;
const MAX_ICON_WIDTH = 40, MIN_GAP_TO_ARROW = 24, MAX_CAPTION_LENGTH = 40;

// The text before a field, in the smallest element that holds both.
function captionBefore(field) {
  for (const outer of upFrom(parentOf(field), 4)) {
    const texts = shownTexts(outer, (each) => each !== field);
    if (texts.length) return texts.length === 1 && texts[0].text.length <= MAX_CAPTION_LENGTH ? texts[0].text : "";
  }
  return "";
}

// Where the arrow at the end of a field starts: an icon, a sign, or what a style sheet draws.
function arrowStart(field) {
  const own = rectOf(field), isSmall = ({ width, height }) => width > 2 && width < MAX_ICON_WIDTH && height < own.height + 2;
  const isArrow = (each) => isSmall(rectOf(each)) && own.right - rectOf(each).right < MAX_ICON_WIDTH && rectOf(each).left > own.left + own.width / 2
    && !/[\p{L}\d]/u.test(blocksOf(each).join(""));
  const arrow = descendants(field).find(isArrow);
  if (arrow) return rectOf(arrow).left;
  const isDrawnByStyle = getComputedStyle(field, "::after").content !== "none" || styleOf(field).backgroundImage.startsWith("url");
  return isDrawnByStyle || /[▾▼⌄]$/.test(shownText(field)) ? own.right - MIN_GAP_TO_ARROW : null;
}

// A list that no role marks: a value and an arrow in a box. Since a button may have an icon too, it
// must also be named as a list, or have a caption and keep its text to one side.
function looksLikeDropDown(element) {
  const { width, height } = rectOf(element);
  if (width < MAX_ICON_WIDTH || height > MAX_FIELD_HEIGHT || element.querySelector(`${SETTABLE},button,a[href]`)) return false;
  const parent = parentOf(element), isWrapped = rectOf(parent).width < width + MAX_ICON_WIDTH && shownText(parent) === shownText(element);
  const field = isWrapped ? parent : element, texts = shownTexts(element).filter(({ text }) => /[\p{L}\d]/u.test(text));
  const arrow = texts.length ? arrowStart(element) ?? arrowStart(field) : null;
  if (arrow === null) return false;
  const named = [...upFrom(element, 2).filter((each) => shownText(each) === shownText(element)), ...descendants(field)].map((each) => markup(each, "class", "data-icon", "data-testid"));
  if (named.some((names) => DROP_DOWN_NAME.test(names))) return true;
  const range = element.ownerDocument.createRange();
  range.selectNodeContents(Array.from(childNodesOf(texts.at(-1).element)).findLast((node) => node.data?.trim()));
  return arrow - range.getBoundingClientRect().right > MIN_GAP_TO_ARROW && [element, field].some(isOutlined) && Boolean(captionBefore(field));
}

// The outermost element with a hand over it, which only a script can make do anything.
const hasOwnPointer = (element) => styleOf(element).cursor === "pointer" && styleOf(parentOf(element) ?? element).cursor !== "pointer"
  && !element.matches("a,label,input,select,button,th,summary");

function describeOpener(element) {
  const chrome = closestWhere(element, (each) => each.matches("header,footer,nav,[role=banner],[role=navigation]"));
  const icons = descendants(element).slice(0, 4).map((each) => markup(each, "class", "id", "aria-label", "title", "data-icon", "data-testid"));
  const isDropDown = looksLikeDropDown(element);
  return {
    node: idOf(element), label: labelOf(element).slice(0, 80), names: icons.join(" ").slice(0, 400),
    column: columnOf(element), text_before: isDropDown ? captionBefore(element) : "",
    is_drop_down: isDropDown, is_marked: element.matches(DISCLOSURE),
    is_navigation: (Boolean(chrome) && chrome.querySelectorAll(SETTABLE).length < 2) || leadsElsewhere(element),
    is_alone: element.parentElement?.querySelectorAll("button,[role=button]").length < 2,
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
    const isButton = (element) => (element.matches(`button,[role=button],input[type=button],a:not([href]),a[href^="#"],a[href^=javascript],${DISCLOSURE}`)
      || isFunnel(element) || (hasOwnPointer(element) && looksLikeDropDown(element)))
      && !element.matches(`${SETTABLE.replace(NATIVE, "select,input:not([type=button])")},[aria-expanded=true],:disabled,[role=tab],${HEADER_CELL}`)
      && !upFrom(element).some((each) => fields.has(each) || isInResults(each));
    // An icon at the end of a box opens that box's own popup.
    const endsField = (element) => !/[\p{L}\d]/u.test(blocksOf(element).join("")) && !isFunnel(element) && !/filter/i.test(labelOf(element))
      && Array.from(element.parentElement?.children ?? []).some((other) => fields.has(other) && Math.abs(rectOf(other).right - rectOf(element).left) < 12);
    const isRowControl = rowControlTest();
    const buttons = new Set(elements.filter((element) => isButton(element) && !endsField(element) && !isRowControl(element)));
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
      is_navigation: isMost(options, leadsElsewhere),
      has_search: controls.some((each) => each.type === "search"),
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
