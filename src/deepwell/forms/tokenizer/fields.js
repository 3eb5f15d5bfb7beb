// The field of a scripted control is the box that it is drawn in. Its display is the text there.

const NATIVE = "input:not([type=hidden]),select,textarea";
const TRIGGER = "[role=combobox],[aria-haspopup]:not([aria-haspopup=false])";
const PRESSABLE = "button,[role=button],a";
const MAX_FIELD_HEIGHT = 90, MAX_FIELD_LEVELS = 6;
// Placeholders are grey. Values are darker than this, on a scale from 0 to 255.
const MAX_VALUE_BRIGHTNESS = 104;

const hasBorder = (style) => parseFloat(style.borderBottomWidth) > 0;
const channels = (colour) => colour.match(/[\d.]+/g)?.map(Number) ?? [0, 0, 0];

function isOutlined(element) {
  const style = styleOf(element);
  if (hasBorder(style) || style.boxShadow !== "none") return true;
  if (element.localName === "input") return false;
  const { width, height } = rectOf(element);
  const covers = (child) => isFloating(child) && rectOf(child).width >= 0.9 * width
    && Math.abs(rectOf(child).height - height) < 12 && !child.matches("input") && !child.querySelector("input");
  return channels(style.backgroundColor)[3] !== 0 || Array.from(element.children).some(covers)
    || ["::before", "::after"].some((part) => hasBorder(getComputedStyle(element, part)));
}

function fieldOf(node) {
  const widget = widgetOf(node);
  if (widget.field?.isConnected) return widget.field;
  const start = widget.face ?? node;
  // An input that is clipped or transparent is not where its widget is drawn.
  const path = Array.from(upFrom(start, MAX_FIELD_LEVELS)), unseen = path.slice(0, 3).findLastIndex((element) => !isDrawn(element));
  const around = path.slice(unseen + 1).filter((element) =>
    rectOf(element).height <= MAX_FIELD_HEIGHT && element.localName !== "form" && !element.matches("td,th,tr,body"));
  const isWhole = start.localName !== "input" && unseen < 0 && isRendered(start) && rectOf(start).height >= 28;
  const field = isWhole ? start : around.find(isOutlined) ?? around.find(isRendered) ?? start;
  if (isRendered(field)) widget.field = field;
  return field;
}

function isMuted(element, field) {
  const path = Array.from(upFrom(element)), inner = path.slice(0, path.indexOf(field) + 1);
  if (inner.some((each) => /placeholder(?![:\]-]*[:\]])/i.test(attribute(each, "class")) && each !== field)) return true;
  const [red, green, blue, alpha = 1] = channels(styleOf(element).color);
  const opacity = inner.reduce((product, each) => product * styleOf(each).opacity, alpha);
  const isGrey = Math.max(red, green, blue) - Math.min(red, green, blue) < 50;
  return isGrey && 255 - opacity * (255 - (red + green + blue) / 3) > MAX_VALUE_BRIGHTNESS;
}

// A tag is a chosen value with a cross of its own.
function crossOf(element, field) {
  const tag = closestWhere(element, (each) => each === field || each.childElementCount > (each === element ? 0 : 1), 3);
  if (!tag || tag === field || tag.querySelector("input") || rectOf(tag).width > 0.9 * rectOf(field).width) return null;
  const isCross = (each) => each !== tag && !/[\p{L}\d]/u.test(shownText(each)) && isRendered(each);
  const painted = upFrom(element).take(4).some((each) => isWithin(each, field) && each !== field && isOutlined(each));
  return (painted && descendants(tag).find(isCross)) || null;
}

// The texts in a control's field, apart from its labels and its list.
function displayOf(node) {
  const field = fieldOf(node), labels = referenced(node, "aria-labelledby").filter((label) => !isWithin(label, node));
  const bottom = rectOf(field).bottom;
  const isValue = (element) => element === field || !(element.matches("label,legend,[role=listbox],[aria-live]:empty")
    || labels.includes(element) || (isFloating(element) && rectOf(element).top >= bottom - 2));
  return shownTexts(field, isValue).filter(({ text, element }) => /[\p{L}\d]/u.test(text) && !isIcon(element))
    .map(({ element, text }) => ({ element, text, muted: isMuted(element, field) }));
}

const isIcon = (element) => /icon|symbol/i.test(styleOf(element).fontFamily.split(",")[0]);

// A slider's thumb is marked as one, or holds a range input that is not drawn.
function thumbOf(node) {
  const isSmall = (element) => isRendered(element) && isDrawn(element) && rectOf(element).width < 60;
  return node.localName === "input" ? closestWhere(parentOf(node), isSmall, 2) : node;
}
// What takes a slider's arrow keys: its thumb, an element around that, or the track itself.
const focusOfSlider = (thumb) => closestWhere(thumb, (each) => each.tabIndex >= 0, 3) ?? trackOf(thumb)?.querySelector("[tabindex='0']");
const trackOf = (thumb) => closestWhere(thumb, (element) => rectOf(element).width >= 70, 5);

// The heading of the table column that a filter stands in, above the rows or under them.
function columnOf(node) {
  const row = closestWhere(node, (each) => each.matches(ROW)), table = row?.closest("table,[role=grid],[role=treegrid],[role=table]");
  const heads = Array.from(table?.querySelectorAll(`${HEADER_CELL},tr:first-child>th`) ?? []), { left, right } = rectOf(node);
  const isFilterRow = row && (row.closest("thead,tfoot") || row.querySelector("[role=columnheader]")
    || (table?.role && heads.length && !shownText(row) && row.parentElement.contains(heads[0])));
  if (!isFilterRow || heads.length < 2) return "";
  const isOver = (head) => rectOf(head).left <= (left + right) / 2 && rectOf(head).right >= (left + right) / 2;
  const isOwn = (element) => element === widgetOf(node).field || element.matches(`${TRIGGER},${NATIVE}`) && !element.matches(HEADER_CELL) && !element.querySelector(HEADER_CELL);
  const titles = heads.filter(isOver).map((head) => shownTexts(head, (element) => !isOwn(element)).find(({ text, element }) => /\p{L}/u.test(text) && !isIcon(element)));
  return titles.findLast(Boolean)?.text ?? "";
}
