// The token of a text: a run joined across inline tags, and split at breaks, blocks, labels and
// wide gaps.

const range = document.createRange();
const labelled = new Map(), spans = new Map();

function firstUp(element, map) {
  for (; element; element = parentOf(element)) if (map.has(element)) return element;
}

const measured = remembered((leaf) => {
  const element = leaf.image ? leaf.node : parentOf(leaf.node), context = contextOf(element);
  if (!leaf.image) {
    range.setStart(leaf.node, leaf.start);
    range.setEnd(leaf.node, leaf.end);
  }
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
  if (a.label || /^\s*[:：]\s*$/.test(leaf.text)) return true;
  if (a.context.link !== b.context.link || /:\s*$/.test(before.text)) return false;
  // "newest first <b>View:</b>"
  const isBolder = styleOf(b.element).fontWeight - styleOf(a.element).fontWeight > 0;
  if (isBolder && /^\s*\p{Lu}.*:\s*$/su.test(leaf.text)) return false;
  return !sameLine || Math.max(b.box[0] - a.box[2], a.box[0] - b.box[2]) < 16;
}

// The small table cell with no control that this text opens.
const opened = new Set();
function cellOpenedBy(element) {
  const cell = element.closest("td,th");
  if (!cell || spans.has(cell) || opened.has(cell) || leafCounts.get(cell) > 12) return null;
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
  if (!cells || spans.has(row) || leafCounts.get(row) === leafCounts.get(cell)) return null;
  const next = nextFilled(row)?.cells;
  return next?.length === cells.length ? next[cell.cellIndex] : null;
}

function textToken(run, form) {
  const { element, context, label } = measured(run[0]), style = styleOf(element);
  const boxes = run.map((leaf) => measured(leaf).box), holder = firstUp(element, spans);
  const edge = (pick, side) => pick(...boxes.map((box) => box[side]));
  const text = squeeze(run.map((leaf) => leaf.text + (leaf.spaceAfter ? " " : "")).join(""));
  // A link that ends in a colon is a caption that leads to its help.
  const link = Boolean(context.link) && !/[:：]$/.test(text), cell = cellOpenedBy(element);
  return {
    text: text.slice(0, LONGEST_TEXT),
    box: boxes[0] && [edge(Math.min, 0), edge(Math.min, 1), edge(Math.max, 2), edge(Math.max, 3)],
    labels: labelled.get(label) || [], in_label: Boolean(label),
    span: spans.get(holder) || [0, -1], crowd: leafCounts.get(holder) || 0,
    next_cell: spans.get(cell && nextFilled(cell)) || [0, -1],
    cell_below: spans.get(cell && cellBelow(cell)) || [0, -1],
    heading: context.heading || "", link, image: Boolean(run[0].image),
    bold: style.fontWeight >= 600, size: parseFloat(style.fontSize) || 0,
    listed: context.list?.childElementCount > 1 && !spans.has(context.list),
    outside: Boolean(form) && context.form !== form,
  };
}
