// Tells a page's list of results from its controls.

const CELL = "td,th,[role=cell],[role=gridcell],[role=rowheader]";
const MIN_TEXT_CELLS = 2, MAX_COLUMN_OFFSET = 30;
const COLUMN_TYPE = /^(n?(var)?char|(tiny|small|medium|big)?(int|text)|integer|real|float|double|decimal|numeric|date(time)?|time(stamp)?|bool(ean)?|blob|enum|character varying)\b[\w(), ]*$/i;

const cellsOf = (row) => Array.from(row.querySelectorAll(CELL)).filter((cell) => cell.closest(ROW) === row);
const isTextCell = (cell) => !cell.querySelector(`${NATIVE},[role=checkbox]`) && /\S/.test(cell.textContent);

// A checkbox alone in the first cell of a row of values selects that row. One in the heading, all.
function selectsRow({ node, type }) {
  const cell = type === "checkbox" && node.closest(`${CELL},[role=columnheader]`), row = cell && cell.closest(ROW);
  const table = row && row.closest("table,[role=grid],[role=table],[role=treegrid]");
  if (!table || !table.querySelector(`${HEADER_CELL},tr:first-child>th+th`)) return false;
  const cells = cell.matches(CELL) ? cellsOf(row) : Array.from(row.querySelectorAll("[role=columnheader]"));
  const hasOthers = cells.some((other) => other !== cell && other.querySelector("select,input[type=text],input[type=checkbox],input:not([type])"));
  const isHeading = cell.matches(`th,${HEADER_CELL}`);
  const isAlone = shownText(cell).length < 12 && cells.indexOf(cell) < 2 && (isHeading || !hasOthers);
  return isAlone && cells.filter(isTextCell).length >= MIN_TEXT_CELLS && (isHeading || table.querySelectorAll(ROW).length > 1);
}

// In `name | varchar(20) | utf8 | [operator] [value]`, only the first cell is a caption.
function dropColumnTypes(leaf) {
  const row = leaf.node.closest("tr"), cells = row ? cellsOf(row) : [];
  const before = cells.slice(0, cells.findIndex((cell) => cell.querySelector(NATIVE)));
  const details = before.slice(before.findIndex(isTextCell) + 1);
  if (!details.some((cell) => COLUMN_TYPE.test(cleanText(cell.textContent)))) return;
  for (const other of leavesWithin(row, leaf)) other.dropped ||= details.some((cell) => cell.contains(other.node));
  for (const cell of details) leafCounts.set(cell, 0);
}

// The checkbox that ticks every row says so, or stands over theirs with no name and no label.
function selectsAllRows({ node, type }, first) {
  if (type !== "checkbox" || node.hasAttribute("value")) return false;
  const labels = Array.from(node.labels ?? [], shownText).join(" ");
  if (/(select|check|toggle|mark)[-_ ]?all/i.test(`${markup(node, "id", "name", "class", "aria-label")} ${labels}`)) return true;
  const own = rectOf(node), below = rectOf(first);
  return !node.name && !labels.trim() && Math.abs(own.left - below.left) < MAX_COLUMN_OFFSET && own.top < below.top;
}

// The forms that have checkboxes for rows. Null stands for the controls that have no form.
const formsThatSelectRows = new Set();

function readRows() {
  const isRowControl = rowControlTest(), selectors = [];
  for (const leaf of leaves.filter((leaf) => leaf.type && !leaf.dropped && !leaf.facet)) {
    // Enter may press a row's submit button, so that one still tells what its form does.
    const submits = ["submit", "image"].includes(leaf.type) && leaf.node.form;
    leaf.dropped = selectsRow(leaf) || (isLive && !submits && isRowControl(leaf.node));
    if (leaf.dropped && leaf.type === "checkbox") selectors.push(leaf);
    if (!leaf.dropped && leaf.node.localName === "select") dropColumnTypes(leaf);
  }
  for (const { node } of selectors) formsThatSelectRows.add(node.form ?? null);
  if (!selectors.length) return;
  const [first] = selectors, before = leaves.slice(0, first.position).filter((leaf) => leaf.type === "checkbox" && !leaf.dropped);
  const all = first.node.closest(ROW) ? null : before.findLast((leaf) => selectsAllRows(leaf, first.node));
  if (all) all.dropped = true;
}

// Whether the page shows several like items of a few texts each, or a table, outside its menus.
function hasList() {
  const counts = new Map();
  for (const [element, size] of leafCounts) {
    if (element.matches("thead,[role=grid]")) return true;
    if (size < 2 || contextOf(element).chrome || controlRanges.has(element)) continue;
    const siblings = counts.get(parentOf(element)) ?? counts.set(parentOf(element), {}).get(parentOf(element));
    const kind = `${element.localName} ${element.classList[0]}`;
    if ((siblings[kind] = (siblings[kind] ?? 0) + 1) > MIN_ROWS && isRendered(element)) return true;
  }
  return false;
}
