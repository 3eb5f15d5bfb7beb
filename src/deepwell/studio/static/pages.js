// The Check step's summary: the pages seen so far, the problems of each, and the button for the next.

import { button, dialog, h, icon, labelled, note, plural } from "./dom.js";
import { act, attempt, show } from "./store.js";

const describeProblems = (gaps, odd) => [gaps && plural(gaps, "gap"), odd && `${odd} odd`].filter(Boolean).join(", ");

function pageButton(editor, page, index, noun) {
  const problems = describeProblems(page.gaps, page.odd);
  const summary = page.records ? problems || "no gaps" : "no records";
  const isOk = page.records > 0 && !problems;
  return button(
    [h("b", null, `${noun} ${index + 1}`), h("span", { class: isOk ? "good" : "warn" }, icon(isOk ? "tick" : "warning"), summary, page.dropped > 0 && `, ${page.dropped} dropped`)],
    () => act("go", { page: page.number }),
    { class: "page", title: page.address, "aria-pressed": page.number === editor.page, "data-key": `page ${index}` },
  );
}

function endNote({ seen, total, ended, doubt }) {
  if (doubt) return note("warn", doubt);
  if (!ended) return null;
  if (total === null) return note("plain", `That was the last page that could be found: ${plural(seen, "record")} in all. The site states no total.`);
  if (seen === total) return note("good", `That is all: ${plural(seen, "record")}, as the site states.`);
  const advice = seen < total ? "Pick the link to the next page, or click a value that was missed." : "Remove the rows that are no records.";
  return note("warn", `The site states ${plural(total, "result")}, but these pages give ${seen}. ${advice}`);
}

/** Returns links to the columns with gaps or outliers, which a wide table may hide. */
export function fieldsWithProblems(editor) {
  const links = editor.fields.flatMap(({ name }, index) => {
    const cells = editor.rows.map((row) => row.cells[index]);
    const problems = describeProblems(cells.filter((cell) => !cell.values.length).length, cells.filter((cell) => cell.odd).length);
    const focusProblem = () => {
      show({ field: name, draft: null, tool: null });
      document.querySelector("td.selected:is(.empty, .odd)")?.focus();
    };
    return problems ? [button(`${name}: ${problems}`, focusProblem, { class: "link" })] : [];
  });
  return links.length > 0 && h("div.problems", null, h("span.muted", null, "Look at"), links);
}

function addSavedPage(editor) {
  const path = h("input", { value: editor.address, required: true });
  dialog("Check another saved page", labelled("Path of the page", path), "Add", () => attempt("add_saved_page", { path: path.value }));
}

export function pagesSummary({ editor, paging, live, on_details: onDetails }) {
  const noun = onDetails ? "Record" : "Page";
  const next = editor.pages[editor.at + 1];
  const nextPage = () => (next ? act("go", { page: next.number }) : act("turn_page"));
  const remove = !live && editor.pages.length > 1 && button(`Remove page ${editor.at + 1}`, () => act("remove_page", { page: editor.page }), { class: "link" });
  const progress = paging && `${plural(paging.seen, "record")} seen${paging.total === null ? "" : ` of ${paging.total.toLocaleString("en")}`}`;
  return h(
    "div.block.stack",
    null,
    h(
      "div.row",
      null,
      h("div.fill", null, h("h2", null, "Does it hold on other pages?"), progress && h("p.muted", null, progress)),
      live
        ? button([`Next ${noun.toLowerCase()}`, icon("forward")], nextPage, { repeats: true, disabled: !next && Boolean(paging?.ended) })
        : button([icon("plus"), "Add saved page"], () => addSavedPage(editor)),
    ),
    h("div.chips", { role: "group", "aria-label": "Pages", "data-scroll": "pages" }, editor.pages.map((page, index) => pageButton(editor, page, index, noun)), remove),
    paging && endNote(paging),
    editor.skipped.length > 0 && note("warn", `${plural(editor.skipped.length, "row")} on this page may be missed, marked “Not taken”. If one is a record, click a value in it.`),
  );
}
