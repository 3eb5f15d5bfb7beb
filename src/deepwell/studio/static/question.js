// Offers to apply the last correction more widely, or asks about the node that the learner is least sure of.

import { button, h, render, sampleList } from "./dom.js";
import { act, remember, request, store, ui } from "./store.js";
import { renderViewport, showOnPage } from "./viewport.js";

// Requested only after a pause, so that computing it never delays a click.
const PAUSE_MS = 350;
const ATTRIBUTES = { href: "link", src: "picture" };

export const questionBox = h("div", { role: "group", "aria-label": "Question" });

let timer = null;
let requestedFor = null;

const keyOf = ({ field, page, node }) => `${field} ${page} ${node}`;

/** Returns the offer to apply the last correction to the values or rows like it. */
function offerOf({ offer, kind, samples }) {
  const decline = () => {
    store.question = null;
    store.render();
  };
  return h(
    "div.question.offer",
    null,
    h("div.fill", null, h("p", null, h("b", null, "Correct others like it? "), kind && `On every page, this rejects each one that ${kind}. `, `That would ${offer}.`), sampleList(samples)),
    button("Correct them too", () => act("generalise")),
    button("No, only this", decline, { class: "quiet" }),
  );
}

function renderQuestion() {
  const { question, state } = store;
  if (!question) return render(questionBox);
  if (question.offer) return render(questionBox, offerOf(question));
  const { field, page, node, text } = question;
  const attribute = state.editor.fields.find((item) => item.name === field)?.attribute;
  const selectField = () => remember({ field });
  const highlight = () => showOnPage(page, [node], `Is this ${field}?`);
  const skip = () => {
    remember({ skipped: [...(ui.skipped ?? []), keyOf(question)] });
    store.question = null;
    store.render();
  };
  const showButton = page !== state.editor.page && button("Show", () => act("go", { page }), { class: "quiet" });
  render(
    questionBox,
    h(
      "div.question",
      { onmouseenter: highlight, onfocusin: highlight, onmouseleave: () => showOnPage(page, []) },
      h("span.badge", { "aria-hidden": true }, "?"),
      h("p.fill", null, "Is ", attribute && `the ${ATTRIBUTES[attribute] ?? attribute} of `, text ? h("q", null, text) : "the marked part", " a value of ", h("b", null, field), "?"),
      showButton,
      button("Yes", () => act("add", { field, page, node, attribute }, selectField)),
      button("No", () => act("reject", { field, page, node }, selectField)),
      button("Skip", skip, { class: "quiet" }),
    ),
  );
}

export function updateQuestion(state) {
  renderQuestion();
  if (requestedFor === state) return;
  requestedFor = state;
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const question = store.waiting ? null : await request("/api/question").catch(() => null);
    if (!question || store.state !== state || ui.skipped?.includes(keyOf(question))) return;
    store.question = question;
    renderQuestion();
    renderViewport(state);
  }, PAUSE_MS);
}
