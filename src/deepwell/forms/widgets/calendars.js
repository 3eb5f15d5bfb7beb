// A calendar is a popup whose texts count from 1 to at least 28, once for each month that it shows.

const SHORTEST_MONTH = 28, DAYS_OF_A_WEEK = 7, MAX_ARROW_SIZE = 64;

function monthsIn(popup) {
  const cells = shownTexts(popup).filter(({ text, element }) => /^\d\d?$/.test(text) && isRendered(element));
  const months = [];
  let run = [];
  cells.forEach(({ text, element }, at) => {
    // The number of a week may stand between two days, and may equal the later one.
    const isNext = (cell) => Number(cell?.text) === run.length + 1;
    if (isNext(cells[at]) && isNext(cells[at + 1])) return;
    if (isNext(cells[at])) return void run.push(element);
    if (isNext(cells[at + 1]) && run.length && !(text === "1" && run.length >= SHORTEST_MONTH)) return;
    if (run.length >= SHORTEST_MONTH) months.push(run);
    run = text === "1" ? [element] : [];
  });
  if (run.length >= SHORTEST_MONTH) months.push(run);
  const columns = (days) => new Set(days.map((day) => Math.round((rectOf(day).left + rectOf(day).right) / 16))).size;
  return months.filter((days) => columns(days) >= DAYS_OF_A_WEEK);
}

// The texts over a month's days, nearest first, without the row of weekdays.
function headingOf(days, months, popup) {
  const box = boundsOf(days), middle = ({ left, right }) => (left + right) / 2;
  const values = drawnIn(popup).filter((element) => element.matches("select,input"))
    .map((element) => ({ element, text: element.selectedOptions?.[0]?.label ?? element.value }));
  const offset = (element, month) => Math.abs(middle(rectOf(element)) - middle(boundsOf(month)));
  const above = [...shownTexts(popup), ...values].filter(({ element }) => isRendered(element) && rectOf(element).bottom <= box.top + 4
    && rectOf(element).right > box.left - 20 && rectOf(element).left < box.right + 20
    && months.every((other) => offset(element, days) <= offset(element, other) + 4));
  const lines = Map.groupBy(above, ({ element }) => Math.round(rectOf(element).top / 4));
  return Array.from(lines).sort(([a], [b]) => b - a).flatMap(([, texts]) => texts.length < DAYS_OF_A_WEEK ? texts : []).map(({ text }) => text);
}

// The small buttons around the days that are named as arrows, or else those with only an icon.
function arrowsIn({ popup, months }, words) {
  const box = boundsOf(months.flat()), named = new RegExp(words.arrow, "i"), other = new RegExp(words.other, "i");
  const isButton = (element) => {
    const rect = rectOf(element), isOutside = rect.bottom <= box.top || rect.right <= box.left - 12 || rect.left >= box.right + 12;
    const isPressed = element.matches(PRESSABLE) || (styleOf(element).cursor === "pointer" && !element.matches("select,input"));
    return isPressed && isOutside && rect.top < box.bottom && rect.width > 2 && Math.max(rect.width, rect.height) <= MAX_ARROW_SIZE;
  };
  const buttons = [];
  descendants(popup, (element) => styleOf(element).display !== "none" && !(isButton(element) && buttons.push(element)));
  const namesOf = (button) => descendants(button).slice(0, 3).map((each) => markup(each, "aria-label", "title", "class")).join(" ");
  const icons = buttons.filter((button) => !/[\p{L}\d]/u.test(blocksOf(button).join("")) || named.test(blocksOf(button).join(" ")));
  const arrows = icons.filter((button) => named.test(`${blocksOf(button)} ${namesOf(button)}`));
  return arrows.length ? arrows : icons.filter((button) => !other.test(namesOf(button)));
}

function calendarOf(node) {
  const popup = popupOf(node), months = popup ? monthsIn(popup) : [];
  return months.length ? { popup, months } : null;
}

const unitOf = (segment) => ({ 12: "month", 28: "day", 29: "day", 30: "day", 31: "day" })[segment.ariaValueMax] ?? "year";

Object.assign(actions, {
  hasCalendar: async (node) => Boolean(await within(node, 3, () => calendarOf(node))),

  async readCalendar(node, words) {
    const { popup, months } = await within(node, 3, () => calendarOf(node)) ?? {};
    if (!popup) return null;
    const labelsOf = (day) => Array.from(upFrom(day, 3)).flatMap((element) => Array.from(element.attributes))
      .filter(({ name }) => /^(aria-label|title|data-|datetime|id$)/.test(name)).map(({ value }) => value);
    return {
      months: months.map((days) => ({ labels: labelsOf(days[14]), heading: headingOf(days, months, popup) })),
      arrows: arrowsIn({ popup, months }, words).length,
    };
  },

  dayOf(node, month, day) {
    const cell = calendarOf(node)?.months[month]?.[day - 1];
    return cell ? idOf(cell) : null;
  },

  // A year may be a hundred months away, which is too far to go a frame at a time.
  async pressArrow(node, words, index, times) {
    let arrow = null;
    for (let pressed = 0; pressed < times; pressed++) {
      const calendar = arrow?.isConnected || calendarOf(node);
      if (!calendar) return;
      if (calendar !== true) arrow = arrowsIn(calendar, words)[index];
      if (!arrow || !isRendered(arrow)) return;
      press(descendants(arrow).findLast((each) => each.matches(PRESSABLE)) ?? arrow);
      await scheduler.yield();
    }
    await within(node, 2, () => false);
  },

  // Sets a menu or a box in the calendar's heading that holds the year.
  setYear(node, year) {
    const holds = (element) => element.matches("select,input") && /^\d{4}$/.test(element.selectedOptions?.[0]?.label ?? element.value);
    const box = descendants(calendarOf(node)?.popup ?? node).find(holds);
    const value = box?.options ? Array.from(box.options).find((option) => option.label === year)?.value : year;
    if (box && value) write(box, value);
  },

  segmentsOf: (node) => widgetOf(node).segments.map((segment) => [idOf(segment), unitOf(segment), segment.ariaValueNow ?? cleanText(segment.textContent)]),
});
