// The entry point: renders the top bar, the notices and the current step, and handles shortcuts.

import { askStep } from "./ask.js";
import { $, announce, button, h, icon, iconButton, render, restoreFocus } from "./dom.js";
import { renderEditor, renderHint } from "./editor.js";
import { openStep } from "./open.js";
import { act, catchUp, show, showError, start, stop, store, ui } from "./store.js";
import { takeStep } from "./take.js";

const STEPS = { ask: "Ask", pick: "Pick", check: "Check", take: "Take away" };
const STEP_VIEWS = { open: openStep, ask: askStep, take: takeStep };

function topBar(state) {
  const steps = Object.entries(STEPS).map(([step, label], index) =>
    button([h("span.number", { "aria-hidden": true }, index + 1), h("span.name", null, label)], () => act("go", { step }), {
      "aria-label": label,
      "aria-current": state.step === step && "step",
      disabled: step === "ask" ? !state.has_form : !state.has_results,
      title: step === "ask" && state.has_results && !state.has_form ? "This page has no search form to run" : null,
    }),
  );
  const historyButton = (action, label) =>
    button([icon(action), h("span.wide-only", null, label)], () => act(action), {
      class: "quiet",
      repeats: true,
      "aria-label": label,
      disabled: !state[action],
      title: state[action] && `${label} ${state[action]}`,
    });
  const status = state.saved ? [icon("tick"), "Saved"] : "Not saved yet";
  return [
    h("h1.brand", null, h("img", { src: "/static/icon.svg", alt: "" }), "deepwell ", h("span", null, "studio")),
    h("nav.steps", { "aria-label": "Steps" }, steps),
    h("div.row.end", null, state.has_results && h("span.status", null, status), historyButton("undo", "Undo"), historyButton("redo", "Redo")),
  ];
}

function renderNotices({ state, error, waiting }) {
  const busy = state?.step !== "open" && state?.busy;
  document.body.classList.toggle("waiting", waiting);
  $("main").inert = $("top").inert = Boolean(busy);
  $("main").ariaBusy = Boolean(state?.busy);
  if (!busy) render($("busy"));
  else if ($("progress")) $("progress").textContent = `${busy}…`;
  else {
    const stopButton = button("Stop", stop);
    render($("busy"), h("div.toast", null, h("span.spinner"), h("span", { id: "progress" }, `${busy}…`), stopButton));
    stopButton.focus();
  }
  const dismiss = iconButton("cross", "Dismiss", () => showError(null));
  render($("error"), error && state?.step !== "open" && h("div.toast.bad", null, icon("warning"), h("span", null, error), dismiss));
}

let renderedStep = null;
let renderedWait = null;

store.render = ({ noticesOnly, hintOnly } = {}) => {
  const { state } = store;
  if (hintOnly) return renderHint(state);
  renderNotices(store);
  if (!state || (noticesOnly && renderedStep && state.step !== "open")) return void (store.waiting || restoreFocus());
  // Drawn again, the waiting screen would lose a click on its Stop button.
  const waitingFor = state.step === "open" && state.busy;
  if (waitingFor && waitingFor === renderedWait) return;
  renderedWait = waitingFor;
  const view = STEP_VIEWS[state.step];
  render($("top"), topBar(state));
  $("editor").hidden = Boolean(view);
  $("step").hidden = !view;
  render($("step"), view?.(state));
  if (!view) renderEditor(state);
  restoreFocus({ afresh: renderedStep !== state.step });
  if (state.outcome) announce(state.outcome);
  renderedStep = state.step;
};

document.addEventListener("keydown", (event) => {
  if (document.querySelector("dialog")) return;
  const key = event.key.toLowerCase();
  if (key === "escape") {
    if (store.error) showError(null);
    else if (ui.tool || ui.draft) show({ tool: null, draft: null });
  } else if ((event.ctrlKey || event.metaKey) && (key === "z" || key === "y")) {
    if (event.target.matches("input:not([type=checkbox]), textarea")) return;
    event.preventDefault();
    act(key === "y" || event.shiftKey ? "redo" : "undo");
  }
});

document.addEventListener("visibilitychange", () => document.hidden || catchUp());

start();
