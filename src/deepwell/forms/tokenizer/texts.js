// Builds text tokens: runs joined across inline tags, split at breaks, blocks, labels and wide gaps.

const range = document.createRange();
const labelled = new Map(), controlRanges = new Map();
// The ids of the first and last control inside an element.
const controlRange = (element) => controlRanges.get(element) || [0, -1];

function closestIn(element, map) {
  for (; element; element = parentOf(element)) if (map.has(element)) return element;
}

const measured = memoized((leaf) => {
  const element = leaf.image ? leaf.node : parentOf(leaf.node), context = contextOf(element);
  if (!leaf.image) {
    range.setStart(leaf.node, leaf.start);
    range.setEnd(leaf.node, leaf.end);
  }
  const rect = (leaf.image ? leaf.node : range).getBoundingClientRect();
  const rendered = styleOf(element).display === "contents" ? context.block : element;
  // Text for screen readers alone has a full-sized rectangle inside a block of one pixel.
  const clipped = context.block.offsetWidth === 1 || context.block.offsetHeight === 1;
  const folded = element.localName === "details" && !element.open;
  const box = !clipped && !folded && isShown(rendered, rect) ? boxOf(rect, leaf.frame) : null;
  return { element, context, box, label: closestIn(element, labelled) || context.label };
});

function continues(before, leaf) {
  const a = measured(before), b = measured(leaf);
  if (before.breakAfter || a.label !== b.label || !a.box !== !b.box) return false;
  if (before.image || leaf.image) return false;
  const sameLine = a.box && b.box[1] < a.box[3] - 4 && b.box[3] > a.box[1] + 4;
  if (a.context.block !== b.context.block && !(a.label && sameLine)) return false;
  if (a.label || /^\s*[:：]\s*$/.test(leaf.text)) return true;
  if (a.context.link !== b.context.link || /:\s*$/.test(before.text)) return false;
  // A bold caption starts a new token: "newest first <b>View:</b>"
  const isBolder = styleOf(b.element).fontWeight - styleOf(a.element).fontWeight > 0;
  if (isBolder && /^\s*\p{Lu}.*:\s*$/su.test(leaf.text)) return false;
  return !sameLine || Math.max(b.box[0] - a.box[2], a.box[0] - b.box[2]) < 16;
}

// The small table cell with no control that this text opens.
const opened = new Set();
function cellOpenedBy(element) {
  const cell = element.closest("td,th");
  if (!cell || controlRanges.has(cell) || opened.has(cell) || leafCounts.get(cell) > 12) return null;
  opened.add(cell);
  return cell;
}

function nextFilled(element) {
  do element = element.nextElementSibling; while (element && !leafCounts.get(element));
  return element;
}

// In a row of several headings, each names the same cell of the next row.
function cellBelow(cell) {
  const row = cell.parentElement, { cells } = row;
  if (!cells || controlRanges.has(row) || leafCounts.get(row) === leafCounts.get(cell)) return null;
  const next = nextFilled(row)?.cells;
  return next?.length === cells.length ? next[cell.cellIndex] : null;
}

// A number in a box of its own that ends an option's label is the count of its results.
function asRead(leaf, run, at) {
  const { element, label } = measured(leaf), isLast = at > 0 && at === run.length - 1;
  const isBadge = isLast && label && /^\s*\d[\d.,]*\s*$/.test(leaf.text) && element !== measured(run[at - 1]).element
    && ownWords(element) === cleanText(leaf.text) && element !== label && label.control?.matches("[type=checkbox],[type=radio]");
  return isBadge ? ` (${cleanText(leaf.text)})` : leaf.text;
}

function textToken(run, form) {
  const { element, context, label } = measured(run[0]), style = styleOf(element);
  const boxes = run.map((leaf) => measured(leaf).box), container = closestIn(element, controlRanges);
  const edge = (pick, side) => pick(...boxes.map((box) => box[side]));
  const text = cleanText(run.map((leaf, at) => asRead(leaf, run, at) + (leaf.spaceAfter ? " " : "")).join(""));
  // A link that ends in a colon is a caption that leads to its help.
  const link = Boolean(context.link) && !/[:：]$/.test(text), cell = cellOpenedBy(element);
  return {
    text: text.slice(0, MAX_TEXT_LENGTH),
    box: boxes[0] && [edge(Math.min, 0), edge(Math.min, 1), edge(Math.max, 2), edge(Math.max, 3)],
    label_for: labelled.get(label) || [], in_label: Boolean(label),
    container_range: controlRange(container), container_size: leafCounts.get(container) || 0,
    next_cell_range: controlRange(cell && nextFilled(cell)),
    cell_below_range: controlRange(cell && cellBelow(cell)),
    heading: context.heading || "", is_link: link, is_image: Boolean(run[0].image),
    bold: style.fontWeight >= 600, font_size: parseFloat(style.fontSize) || 0,
    in_list: context.list?.childElementCount > 1 && !controlRanges.has(context.list),
    outside_form: Boolean(form) && context.form !== form,
  };
}
