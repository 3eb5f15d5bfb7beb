// Recognises the controls and buttons that belong to the rows of a list of results. Such a control
// recurs in a run of like elements, and those show records: several texts that vary.

const MIN_ROWS = 3, SAMPLE_ROWS = 8, MAX_LEVELS_IN_ROW = 12, MAX_SIDE_BAR_SHARE = 0.36;
const MIN_RECORD_TEXTS = 3, MIN_LINKED_RECORD_TEXTS = 2;
const TOGGLE = "input[type=checkbox],[role=checkbox],[role=switch]";

const isMost = (items, test) => items.filter(test).length > items.length / 2;
const controlKind = (element) => [element.localName, element.type, element.role, element.classList[0],
  attribute(element, "name").replace(/\d+/g, "")].join(" ");

// The texts of a row that name no control, and that few of the other rows have.
function varyingTexts(rows) {
  const isPlain = (element) => !element.matches(`label,legend,button,${TRIGGER}`);
  const texts = rows.map((row) => shownTexts(row, isPlain).filter(({ text }) => /[\p{L}\d]/u.test(text) && !isCount(text)));
  const isCommon = (text) => texts.every((own) => own.some((other) => other.text === text));
  return texts.map((own) => own.filter(({ text }) => !isCommon(text)));
}

function showRecords(rows, control) {
  // The rows of a form have a box each too, with a caption, a type and a hint.
  const needsLink = control.matches(`${NATIVE},${TRIGGER}`) && !control.matches(`${TOGGLE},button`);
  return isMost(varyingTexts(rows), (texts) => {
    if (texts.some(({ element }) => element.closest("a[href]"))) return texts.length >= MIN_LINKED_RECORD_TEXTS;
    return !needsLink && texts.length >= MIN_RECORD_TEXTS;
  });
}

function recursInRecords(control, list, rowTag) {
  const rows = Array.from(list.children).filter((child) => child.localName === rowTag).slice(0, SAMPLE_ROWS).filter(isRendered);
  if (rows.length < MIN_ROWS || rectOf(list).width < MAX_SIDE_BAR_SHARE * innerWidth) return false;
  const kind = controlKind(control);
  const hasOwn = (row) => {
    const twins = descendants(row).filter((element) => element.localName === control.localName && controlKind(element) === kind);
    // Several checkboxes are a group of options.
    return control.matches(`${NATIVE},${TOGGLE}`) ? twins.length === 1 : twins.length > 0;
  };
  const owners = rows.filter(hasOwn);
  return owners.length >= MIN_ROWS && owners.length > rows.length / 2 && showRecords(owners, control);
}

// Returns a test for such controls. It remembers each list, so it holds while the page stays as it is.
function rowControlTest() {
  const answersIn = memoized(() => new Map());
  return (control) => !control.matches("[type=radio],[role=radio]") && upFrom(parentOf(control), MAX_LEVELS_IN_ROW).some((row) => {
    const list = row.parentElement, question = `${row.localName} ${controlKind(control)}`;
    if (!list) return false;
    const answers = answersIn(list);
    if (!answers.has(question)) answers.set(question, recursInRecords(control, list, row.localName));
    return answers.get(question);
  });
}
