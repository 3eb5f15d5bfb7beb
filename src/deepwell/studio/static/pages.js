// The Check step's summary: the pages seen so far, what is amiss on each, and the way on.

import { button, counted, dialog, h, icon, labelled, note } from "./dom.js";
import { act, attempt, show } from "./store.js";

const flawsIn = (gaps, odd) => [gaps && counted(gaps, "gap"), odd && `${odd} odd`].filter(Boolean).join(", ");

function pageButton(desk, page, at, noun) {
  const flaws = flawsIn(page.gaps, page.odd);
  const summary = page.records ? flaws || "no gaps" : "no records";
  const isFine = page.records > 0 && !flaws;
  return button(
    [h("b", null, `${noun} ${at + 1}`), h("span", { class: isFine ? "fine" : "flawed" }, icon(isFine ? "tick" : "warning"), summary)],
    () => act("go", { page: page.number }),
    { class: "page", "aria-pressed": page.number === desk.page, "data-key": `page ${at}` },
  );
}

function tally({ seen, total, ended, doubt }) {
  if (doubt) return note("warn", doubt);
  if (!ended) return null;
  if (total === null) return note("plain", `That was the last page that could be found: ${counted(seen, "record")} in all. The site states no total.`);
  if (seen === total) return note("good", `That is all: ${counted(seen, "record")}, as the site states.`);
  const advice = seen < total ? "Pick the link to the next page, or click a value that was missed." : "Remove the rows that are no records.";
  return note("warn", `The site states ${counted(total, "result")}, but these pages give ${seen}. ${advice}`);
}

/** Names the columns that need a look, since a wide table hides most of them. */
export function flawedFields(desk) {
  const links = desk.fields.flatMap(({ name }, at) => {
    const cells = desk.rows.map((row) => row.cells[at]);
    const flaws = flawsIn(cells.filter((cell) => !cell.values.length).length, cells.filter((cell) => cell.odd).length);
    const look = () => {
      show({ field: name, draft: null, tool: null });
      document.querySelector("td.chosen:is(.lacking, .odd)")?.focus();
    };
    return flaws ? [button(`${name}: ${flaws}`, look, { class: "link" })] : [];
  });
  return links.length > 0 && h("div.flaws", null, h("span.muted", null, "Look at"), links);
}

function addSavedPage(desk) {
  const path = h("input", { value: desk.address, required: true });
  dialog("Check another saved page", labelled("Path of the page", path), "Add", () => attempt("add_saved_page", { path: path.value }));
}

export function pagesBlock({ desk, paging, live, on_details: onDetails }) {
  const noun = onDetails ? "Record" : "Page";
  const next = desk.pages[desk.at + 1];
  const onward = () => (next ? act("go", { page: next.number }) : act("turn_page"));
  const progress = paging && `${counted(paging.seen, "record")} seen${paging.total === null ? "" : ` of ${paging.total.toLocaleString("en")}`}`;
  return h(
    "div.block.stack",
    null,
    h(
      "div.row",
      null,
      h("div.fill", null, h("h2", null, "Does it hold on other pages?"), progress && h("p.muted", null, progress)),
      live
        ? button([`Next ${noun.toLowerCase()}`, icon("onward")], onward, { disabled: !next && Boolean(paging?.ended) })
        : button([icon("plus"), "Add saved page"], () => addSavedPage(desk)),
    ),
    h("div.chips", { role: "group", "aria-label": "Pages", "data-scroll": "pages" }, desk.pages.map((page, at) => pageButton(desk, page, at, noun))),
    paging && tally(paging),
    desk.skipped.length > 0 && note("warn", `${counted(desk.skipped.length, "row")} on this page may be missed, marked “Not taken”. If one is a record, click a value in it.`),
  );
}
