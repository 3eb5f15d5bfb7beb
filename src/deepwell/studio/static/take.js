// Step 4: save the file, download the records, and copy the code that repeats the job.

import { announce, button, checkbox, dialog, h, icon, labelled, menu, note, plural } from "./dom.js";
import { act, attempt, remember, showError, ui, withToken } from "./store.js";

const FORMATS = [
  ["csv", "CSV"],
  ["xlsx", "Excel workbook"],
  ["json", "JSON"],
  ["jsonl", "JSON Lines"],
  ["sqlite", "SQLite"],
];

const EXTRAS = [
  ["details", "Record pages", "The fields on each record's own page."],
  ["documents", "Documents", "The files that the records link to."],
  ["typed", "Types", "Dates and numbers as such, not as text."],
  ["archive", "Archive", "Every page of the run, to check or replay it later."],
];

const CLAIMS = { asked: "The query was asked", whole: "The list is whole", read: "Every row was read" };
const STATUSES = { shown: ["good", "shown"], unproven: ["warn", "not proven"], contradicted: ["bad", "contradicted"] };
const slowerNote = (file) =>
  `After your changes, queries will run in a browser, which is slower. To make them quick again, save, and run this once: deepwell query ${file} --save ${file}`;

const card = (title, advice, ...content) =>
  h("section.card.stack", { "aria-label": title }, h("div", null, h("h2", null, title), h("p.muted", null, advice)), content);

function summary({ take, source }) {
  const entry = (term, value) => [h("dt", null, term), h("dd", null, value)];
  const tags = (names) => names.map((name) => h("code", null, name));
  return h(
    "dl.summary",
    null,
    entry("From", source),
    take.query.length > 0 && entry("Query", tags(take.query)),
    take.defaults.length > 0 && entry("Preselected", tags(take.defaults)),
    entry("Fields", tags(take.fields)),
    take.detail_fields.length > 0 && entry("Detail fields", tags(take.detail_fields)),
  );
}

const save = (path, wrapperOnly) => attempt("save", { path, wrapper_only: wrapperOnly }, () => remember({ file: null }));

function saveWrapper({ file, wrapper_file: own }) {
  const path = h("input", { value: own ?? file.replace(/(\.json)?$/i, ".wrapper.json"), required: true });
  const advice = h("p.muted", null, "A wrapper holds the rules for the result page alone, for use with deepwell extract.");
  dialog("Save the wrapper alone", [advice, labelled("Wrapper file", path)], "Save wrapper", () => save(path.value, true));
}

function saveCard(state) {
  const kind = state.live ? "site" : "wrapper";
  const path = h("input", { value: ui.file ?? state.file, required: true, oninput: (event) => remember({ file: event.target.value }) });
  const onsubmit = (event) => {
    event.preventDefault();
    save(path.value, false).catch(showError);
  };
  return card(
    `Save the ${kind}`,
    "One small file holds all that you taught, ready to run or reopen.",
    h("form.row.bottom", { onsubmit }, labelled("File name", path), h("button.primary", { "data-first": true }, `Save ${kind} file`)),
    h("div.stack", { role: "status" }, state.saved && note("good", `Saved to ${state.take.path}`), state.outcome && note("good", state.outcome)),
    state.take.lost_api && note("plain", slowerNote(state.file)),
    state.live && h("div", null, button("Save the wrapper alone", () => saveWrapper(state), { class: "link" })),
  );
}

function evidenceList(evidence) {
  const item = ([claim, title]) => {
    const { status, reasons } = evidence[claim];
    const [kind, word] = STATUSES[status];
    const mark = h("span", { class: kind }, icon(kind === "good" ? "tick" : "warning"));
    return h("li", null, mark, h("div", null, h("b", null, `${title}: ${word}`), reasons.map((reason) => h("p.muted", null, reason))));
  };
  return h("ul.evidence", { "aria-label": "Evidence" }, Object.entries(CLAIMS).map(item));
}

const downloadLink = ({ name, number }) => h("a", { href: `${withToken("/api/records")}&number=${number}`, download: name }, name);

function downloadResult(download) {
  const { records, problems, evidence } = download;
  const link = downloadLink(download);
  const reasons = Object.values(evidence ?? {}).flatMap((proof) => proof.reasons);
  const others = problems.filter((problem) => !reasons.some((reason) => problem.endsWith(reason)));
  const isUnproven = evidence && !others.length && Object.values(evidence).every(({ status }) => status !== "contradicted");
  const verdict = problems.length
    ? note("warn", h("b", null, isUnproven ? "Not shown to be complete. " : "Incomplete. "), `The ${plural(records, "record")} that could be read are in `, link, others.map((problem) => h("p", null, problem)))
    : note("good", `Complete: ${plural(records, "record")} in `, link);
  return [verdict, evidence && evidenceList(evidence)];
}

/** Changes the options at once, so that a click which comes before the server's reply has them too. */
const choose = ({ options }, changes) => act("choose_export", { options: Object.assign(options, changes) });

function extras({ take, live }) {
  const extra = ([name, caption, advice]) => {
    const isTaught = name === "details" && take.detail_fields.length > 0;
    const box = checkbox(caption, isTaught || take.options[name], (on) => choose(take, { [name]: on }));
    box.querySelector("input").disabled = isTaught;
    return [box, h("span.muted.small", null, isTaught ? "The fields that you picked on the detail pages." : advice)];
  };
  return h("div.extras", { role: "group", "aria-label": "Also take" }, EXTRAS.filter(([name]) => live || name === "typed").map(extra));
}

function downloadCard(state) {
  const { take, live } = state;
  const download = () => act("download", { options: take.options }, (done) => downloadLink(done.take.download).click());
  const total = take.total ? ` The site states ${plural(take.total, "result")}.` : "";
  return card(
    "Download the records",
    live ? `Runs the query through every page.${total}` : "Every record on the saved pages.",
    extras(state),
    h(
      "div.row.bottom",
      null,
      labelled("Format", menu(FORMATS, take.options.format, (format) => choose(take, { format }))),
      button([icon("down"), "Download records"], download, { class: "primary" }),
    ),
    (take.options.documents || take.options.archive) && h("p.muted.small", null, "All of it comes in one ZIP file."),
    h("div.stack", { role: "status" }, take.download && downloadResult(take.download)),
  );
}

/** Returns the text with each option in one piece, since a line would break after its dashes. */
const withWholeOptions = (text) => text.split(/(?<= )(--?[a-z]+)/).map((part, at) => (at % 2 ? h("span", null, part) : part));

function snippet(title, text) {
  const copy = async ({ currentTarget }) => {
    await navigator.clipboard.writeText(text).catch(() => {
      throw new Error("The browser would not copy. Select the text and copy it yourself.");
    });
    currentTarget.replaceChildren(icon("tick"), "Copied");
    announce("Copied");
  };
  const copyButton = button([icon("copy"), "Copy"], (event) => copy(event).catch(showError), { class: "quiet", "aria-label": `Copy ${title}` });
  return h("div.snippet", null, h("div.row", null, h("h3.fill", null, title), copyButton), h("pre", { role: "group", "aria-label": title }, withWholeOptions(text)));
}

export function takeStep(state) {
  const { take } = state;
  if (!take.fields.length) {
    const back = button("Pick a field", () => act("go", { step: "pick", details: false }), { class: "primary" });
    return h("div.centre", null, h("span.empty-icon", null, icon("pointer")), h("h2", null, "Nothing to take away yet"), back);
  }
  const where = state.saved ? "Run either in the folder where you started the studio." : "Save the file first: both of these read it.";
  const advice = take.options.archive ? `${where} Each run needs a new name for its archive.` : where;
  return h(
    "div.wide.stack",
    null,
    h("div", null, h("h2.large", null, "Take it away"), summary(state)),
    h("div.pair", null, saveCard(state), downloadCard(state)),
    card("Repeat the job", advice, h("div.pair", null, snippet("Command", take.command), snippet("Python", take.python))),
  );
}
