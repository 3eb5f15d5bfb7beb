// The options in a popup: what is marked as one, or else the rows that repeat in it.

const MAX_OPTION_HEIGHT = 90, MOST_OPTIONS = 3000, MOST_SCROLLS = 150;

const isTypeable = (element) => Boolean(element?.matches("input:read-write")) && ["text", "search"].includes(element.type);

function repeatedRows(elements, widget) {
  const { left, right } = boundsOf(elements.filter(hasContent)), field = rectOf(widget.field ?? elements[0]);
  const isRow = (element) => rectOf(element).height <= MAX_OPTION_HEIGHT && rectOf(element).width >= Math.min(right - left, field.width) / 2
    && !descendants(element).some(isTypeable) && blocksOf(element).length;
  const innermost = (rows) => rows.filter((row, at) => !rows[at + 1] || !isWithin(rows[at + 1], row));
  const kinds = Map.groupBy(elements.filter(isRow), kindOf);
  // Once typing has left one row, only the longer list tells what an option looks like.
  const most = kinds.get(widget.optionKind) ?? Array.from(kinds.values()).reduce((a, b) => innermost(b).length > innermost(a).length ? b : a, []);
  const rows = innermost(most), parents = new Set(rows.map(parentOf)), found = new Set(rows);
  if (rows.length > 1) widget.optionKind = kindOf(rows[0]);
  else if (rows.length && !widget.optionKind && !descendants(rows[0]).some((each) => styleOf(each).cursor === "pointer")) {
    return elements.filter((element) => element.localName === "li" && isRow(element));
  }
  const isSibling = (element) => parents.has(parentOf(element)) && element.localName === rows[0].localName && isRow(element)
    && !descendants(element).some((inner) => found.has(inner));
  return elements.filter((element) => found.has(element) || isSibling(element));
}

function optionsIn(node, options) {
  const popup = popupOf(node, options), elements = popup ? drawnIn(popup) : [];
  if (!elements.some(hasContent)) return [];
  const marked = elements.filter((element) => element.matches(OPTION) && blocksOf(element).length);
  const rows = marked.length ? marked : repeatedRows(elements, widgetOf(node));
  return rows.filter((row) => !row.matches("[aria-disabled=true],:disabled,[role=alert],[role=status],[role=separator]") || isMarkedChosen(row));
}

function isTicked(option) {
  return descendants(option).some((each) => each.checked === true || each.ariaChecked === "true");
}

// Some lists mark the option under the pointer in the same way, so this only confirms a click.
function isMarkedChosen(option) {
  const isNamed = (each) => Array.from(each.classList).some((name) => /(?<![a-z])(selected|checked)$/i.test(name) && !/[:[]/.test(name));
  return isTicked(option) || upFrom(option, 1).some((each) => each.ariaSelected === "true") || descendants(option).slice(0, 4).some(isNamed);
}

function describeOption(option) {
  const blocks = blocksOf(option), hasCount = blocks.length > 1 && isCount(blocks.at(-1));
  const count = hasCount ? ` (${blocks.pop().replace(/[()[\]]/g, "").trim()})` : "";
  const code = blocks.length === 1 && (option.getAttribute("data-value") || option.getAttribute("value"));
  // A number may be the option's place in the list, which changes as the list is searched.
  const value = code && !/^\d+$/.test(code) ? code : withoutCount(blocks[0]);
  return { label: blocks.join(" ") + count, value, checked: isTicked(option), isMarked: isMarkedChosen(option) };
}

function scrollerOf(option, popup) {
  const scrolls = (element) => element.scrollHeight > element.clientHeight + 4 && element.clientHeight > 30 && styleOf(element).overflowY !== "visible";
  return upFrom(parentOf(option)).find((element) => isWithin(element, popup) && scrolls(element));
}

// Yields the options at each position, since a virtual list holds only those in view.
async function* scrollThrough(node) {
  let options = optionsIn(node);
  const scroller = options.length && scrollerOf(options[0], popupOf(node));
  const hasFilled = () => {
    options = optionsIn(node);
    const view = rectOf(scroller), drawn = options.length && boundsOf(options);
    return drawn && drawn.top < view.top + MAX_OPTION_HEIGHT / 2 && drawn.bottom > view.bottom - MAX_OPTION_HEIGHT / 2;
  };
  yield options;
  if (!scroller) return;
  for (let top = 0, scrolls = 0; scrolls < MOST_SCROLLS; scrolls++) {
    if (top !== scroller.scrollTop) {
      scroller.scrollTo({ top, behavior: "instant" });
      await nextFrame();
      await within(node, FRAMES_TO_OPEN, hasFilled);
      yield options;
    }
    if (!options.length || scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 2 || scroller.scrollTop < top - 2) return;
    const drawnBelow = boundsOf(options).bottom - rectOf(scroller).top;
    top = scroller.scrollTop + Math.max(drawnBelow - MAX_OPTION_HEIGHT, 0.8 * scroller.clientHeight);
  }
  widgetOf(node).isPartial = true;
}

// The box that searches the list: the control itself, or one in its field or its popup.
function searchBoxOf(node) {
  const popup = popupOf(node), places = [popup, fieldOf(node)].filter(Boolean), active = activeElement(node.ownerDocument);
  const boxes = places.flatMap((place) => descendants(place, (each) => styleOf(each).display !== "none")).filter(isTypeable);
  return boxes.find((box) => box === active) ?? boxes.find((box) => box === node || isRendered(box));
}

Object.assign(actions, {
  async readOptions(node) {
    const found = new Map();
    for await (const options of scrollThrough(node)) {
      const described = options.map(describeOption), isFromTop = !found.has(described[0]?.label) && found.has(described.at(-1)?.label);
      if (isFromTop) found.clear();
      for (const option of described) found.set(option.label, option);
      if (found.size >= MOST_OPTIONS) break;
    }
    const parts = descendants(popupOf(node) ?? node), hasBoxes = parts.some((each) => each.matches("input[type=checkbox],[role=checkbox],[role=menuitemcheckbox]"));
    const widget = widgetOf(node);
    widget.isMultiple ||= hasBoxes || [node, ...parts].some((each) => each.ariaMultiSelectable === "true");
    widget.isPartial ||= found.size >= MOST_OPTIONS;
    return Array.from(found.values());
  },

  // Returns what to click for the option. Counts may change, so they are no part of its label.
  async findOption(node, label) {
    for await (const options of scrollThrough(node)) {
      const option = options.find((each) => withoutCount(describeOption(each).label) === withoutCount(label));
      if (!option) continue;
      const box = descendants(option).find((each) => each.matches(CHECKABLE)), isRowOnly = box && !option.matches(OPTION);
      const target = isRowOnly ? [box, ...box.labels ?? [], parentOf(box)].find(isRendered) : null;
      return idOf(target ?? shownTexts(option)[0]?.element ?? option);
    }
    return null;
  },

  // Returns the text in the search box, which is then selected, or null if there is no such box.
  focusSearch(node) {
    const box = searchBoxOf(node);
    box?.focus({ preventScroll: true });
    box?.select();
    return box ? box.value : null;
  },

  hasSearch: (node) => Boolean(searchBoxOf(node)),

  // The texts around a field, where some lists put their chosen values.
  shownAround(node) {
    const field = fieldOf(node), isOwn = (element) => rectOf(element).height < 3 * MAX_FIELD_HEIGHT
      && descendants(element).every((each) => !each.matches(`${NATIVE},${TRIGGER},${ROW}`) || isWithin(each, field) || isWithin(field, each) || !isRendered(each));
    const own = Array.from(upFrom(field, 5)).findLast(isOwn) ?? field;
    const beside = [own.previousElementSibling, own.nextElementSibling].filter((other) => other && rectOf(other).height < MAX_FIELD_HEIGHT && isOwn(other));
    return [own, ...beside].flatMap((element) => shownTexts(element)).map(({ text }) => text);
  },

  // The cross of the tag with this text, or else the one that empties the field.
  crossOf(node, label) {
    const field = fieldOf(node), tag = displayOf(node).find(({ text }) => text === label);
    const clears = (element) => /clear|remove|close|deselect|delete/i.test(markup(element, "aria-label", "title", "class", "data-testid"))
      && rectOf(element).width < 50;
    const cross = (tag && crossOf(tag.element, field)) || descendants(parentOf(field)).filter(isRendered).findLast(clears);
    return cross ? idOf(cross) : null;
  },

  // What typing has brought under a text box. A link to another page is a result, and no value.
  suggestions(box) {
    const leaves = (element) => /^(?!#|javascript:)./.test((element.closest("a") ?? element.querySelector("a"))?.getAttribute("href") ?? "");
    const found = optionsIn(box, { inline: true }).filter((option) => !leaves(option));
    const beside = [...(box.parentElement?.children ?? [])];
    // An empty hidden field that goes with the box is waiting for the id of a suggestion.
    const waiting = [...(box.form?.elements ?? [])].filter((field) => field.type === "hidden" && !field.value);
    const stem = (box.name || box.id).match(/[a-z]{3,}/i)?.[0];
    return {
      options: found.map((option) => [idOf(shownTexts(option)[0]?.element ?? option), blocksOf(option).join(" ")]),
      floats: found.length > 0 && Boolean(closestWhere(found[0], (each) => isFloating(each) && !shownBefore.has(each) && each !== found[0])),
      namesake: waiting.some((field) => stem && field.name.startsWith(stem)),
      neighbour: waiting.some((field) => beside.includes(field) && Math.abs(beside.indexOf(field) - beside.indexOf(box)) <= 2),
    };
  },
});
