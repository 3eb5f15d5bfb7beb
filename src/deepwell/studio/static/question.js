// Offers the node that the learner is least sure of as a question.

import { button, h, render } from "./dom.js";
import { act, remember, request, store, ui } from "./store.js";
import { renderViewport, showOnPage } from "./viewport.js";

// Requested only after a pause, so that computing it never delays a click.
const PAUSE_MS = 350;
const ATTRIBUTES = { href: "link", src: "picture" };

export const questionBox = h("div", { role: "group", "aria-label": "Question" });

let timer = null;
let requestedFor = null;

const keyOf = ({ field, page, node }) => `${field} ${page} ${node}`;

function renderQuestion() {
  const { question, state } = store;
  if (!question) return render(questionBox);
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
