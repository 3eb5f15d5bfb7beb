// The frame around the steps: the bar at the top, the notices, and the shortcuts.

import { askStep } from "./ask.js";
import { drawDesk, drawHint } from "./desk.js";
import { $, button, fill, h, icon, iconButton } from "./dom.js";
import { openStep } from "./open.js";
import { act, call, complain, show, start, store, ui } from "./store.js";
import { takeStep } from "./take.js";

const STEPS = { ask: "Ask", pick: "Pick", check: "Check", take: "Take away" };
const SHEETS = { open: openStep, ask: askStep, take: takeStep };

function topBar(state) {
  const steps = Object.entries(STEPS).map(([step, label], at) =>
    button([h("span.number", { "aria-hidden": true }, at + 1), label], () => act("go", { step }), {
      "aria-current": state.step === step && "step",
      disabled: step === "ask" ? !state.has_form : !state.has_results,
      title: step === "ask" && state.has_results && !state.has_form ? "This page has no search form to run" : null,
    }),
  );
  const history = (action, label) =>
    button([icon(action), label], () => act(action), {
      class: "quiet",
      disabled: !state[action],
      title: state[action] && `${label} ${state[action]}`,
    });
  const status = state.saved ? [icon("tick"), "Saved"] : "Not saved yet";
  return [
    h("h1.brand", null, h("img", { src: "/static/icon.svg", alt: "" }), "deepwell ", h("span", null, "studio")),
    h("nav.steps", { "aria-label": "Steps" }, steps),
    h("div.row.end", null, state.has_results && h("span.status", null, status), history("undo", "Undo"), history("redo", "Redo")),
  ];
}

function drawNotices({ state, error, waiting }) {
  const busy = state?.step !== "open" && state?.busy;
  document.body.classList.toggle("waiting", waiting);
  $("main").inert = $("top").inert = Boolean(busy);
  $("main").ariaBusy = Boolean(state?.busy);
  if (!busy) fill($("busy"));
  else if ($("doing")) $("doing").textContent = `${busy}…`;
  else {
    const stop = state.step === "take" && button("Stop", () => call("/api/stop", {}));
    fill($("busy"), h("div.toast", null, h("span.spinner"), h("span", { id: "doing" }, `${busy}…`), stop));
  }
  const dismiss = iconButton("cross", "Dismiss", () => complain(null));
  fill($("error"), error && state?.step !== "open" && h("div.toast.bad", null, icon("warning"), h("span", null, error), dismiss));
}

let drawnStep = null;

store.draw = ({ noticesOnly, hintOnly } = {}) => {
  const { state } = store;
  if (hintOnly) return drawHint(state);
  drawNotices(store);
  if (!state || (noticesOnly && drawnStep && state.step !== "open")) return;
  const sheet = SHEETS[state.step];
  fill($("top"), topBar(state));
  $("desk").hidden = Boolean(sheet);
  $("sheet").hidden = !sheet;
  fill($("sheet"), sheet?.(state));
  if (!sheet) drawDesk(state);
  if (drawnStep !== state.step) $("sheet").querySelector("[data-first]")?.focus({ preventScroll: true });
  drawnStep = state.step;
};

document.addEventListener("keydown", (event) => {
  if (document.querySelector("dialog")) return;
  const key = event.key.toLowerCase();
  if (key === "escape") {
    if (store.error) complain(null);
    else if (ui.tool || ui.draft) show({ tool: null, draft: null });
  } else if ((event.ctrlKey || event.metaKey) && (key === "z" || key === "y")) {
    if (event.target.matches("input:not([type=checkbox]), textarea")) return;
    event.preventDefault();
    act(key === "y" || event.shiftKey ? "redo" : "undo");
  }
});

start();
