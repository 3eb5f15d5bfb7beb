// Before there is a page: loading, a failure to load, or a wrapper that needs one.

import { button, h, labelled, note } from "./dom.js";
import { ruleList } from "./rules.js";
import { act, remember, stop, store, ui } from "./store.js";

export function openStep(state) {
  if (state.busy) {
    const waiting = [h("span.spinner.large"), h("h2", null, "Getting the page ready"), h("p.muted", null, `${state.busy}…`), button("Stop", stop)];
    return h("div.centre", { role: "status" }, waiting);
  }
  const source = h("input", {
    value: ui.source ?? (state.needs_page ? "" : state.source),
    placeholder: "https://example.org/search",
    required: true,
    "data-first": true,
    oninput: (event) => remember({ source: event.target.value }),
  });
  const open = (event) => {
    event.preventDefault();
    act("open_page", { source: source.value });
  };
  const problem = store.error ?? state.error;
  return h(
    "div.narrow.stack",
    null,
    h(
      "form.card.stack",
      { onsubmit: open },
      h("h2", null, state.needs_page ? "Which page is this wrapper for?" : "The page did not open"),
      state.needs_page && h("p.muted", null, `${state.source} holds rules, but no page. Name one to see its examples and teach it more.`),
      problem && h("div", { role: "alert" }, note("bad", problem)),
      h("div.row.bottom", null, labelled("Web address or saved page", source), h("button.primary", null, state.needs_page ? "Open" : "Try again")),
    ),
    state.rules.length > 0 && h("section.card.flush", { "aria-label": "Rules" }, ruleList(state.rules)),
  );
}
