// Offers the node that the learner is least sure of as a question.

import { button, fill, h } from "./dom.js";
import { drawStage, spotlight } from "./stage.js";
import { act, call, remember, store, ui } from "./store.js";

// Asked for only in a pause, so that the work it takes never delays a click.
const PAUSE_MS = 350;
const ATTRIBUTES = { href: "link", src: "picture" };

export const questionBox = h("div", { role: "group", "aria-label": "Question" });

let timer = null;
let askedOf = null;

const keyOf = ({ field, page, node }) => `${field} ${page} ${node}`;

function draw() {
  const { question, state } = store;
  if (!question) return fill(questionBox);
  const { field, page, node, text } = question;
  const attribute = state.desk.fields.find((one) => one.name === field)?.attribute;
  const chosen = () => remember({ field });
  const light = () => spotlight(page, [node], `Is this ${field}?`);
  const skip = () => {
    remember({ skipped: [...(ui.skipped ?? []), keyOf(question)] });
    store.question = null;
    store.draw();
  };
  const elsewhere = page !== state.desk.page && button("Show", () => act("go", { page }), { class: "quiet" });
  fill(
    questionBox,
    h(
      "div.question",
      { onmouseenter: light, onfocusin: light, onmouseleave: () => spotlight(page, []) },
      h("span.badge", { "aria-hidden": true }, "?"),
      h("p.fill", null, "Is ", attribute && `the ${ATTRIBUTES[attribute] ?? attribute} of `, text ? h("q", null, text) : "the marked part", " a value of ", h("b", null, field), "?"),
      elsewhere,
      button("Yes", () => act("add", { field, page, node, attribute }, chosen)),
      button("No", () => act("reject", { field, page, node }, chosen)),
      button("Skip", skip, { class: "quiet" }),
    ),
  );
}

export function offerQuestion(state) {
  draw();
  if (askedOf === state) return;
  askedOf = state;
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const question = store.waiting ? null : await call("/api/question").catch(() => null);
    if (!question || store.state !== state || ui.skipped?.includes(keyOf(question))) return;
    store.question = question;
    draw();
    drawStage(state);
  }, PAUSE_MS);
}
