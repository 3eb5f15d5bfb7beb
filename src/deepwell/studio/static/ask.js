// Step 1: the site's form with its conditions outlined, and an input for each.

import { button, checkbox, dialog, h, icon, iconButton, labelled, menu, render } from "./dom.js";
import { valueInputs } from "./inputs.js";
import { act, attempt, remember, request, show, ui, withToken } from "./store.js";

const ROLES = [
  ["filter", "Narrows the results"],
  ["keyword", "Is the main keyword box"],
  ["sort", "Sorts the results"],
  ["page_size", "Sets the page size"],
];

const KINDS = { text: "Text, sent as typed", date: "A date", range: "A range of numbers or words" };

const conditionsLine = h("div.sent", { role: "group", "aria-label": "Conditions that will be sent" });
let latestRequest = 0;

/** Shows the conditions that the inputs stand for, as the server reads them. */
async function showConditions(form, answers) {
  const number = ++latestRequest;
  const tag = ({ text, default: isDefault }) => h("span", null, h("code", null, text), isDefault && h("span.muted", null, " (preselected)"));
  const content = await request(`/api/conditions/${form}`, answers).then(
    (conditions) => [h("span.muted", null, "Will ask"), conditions.length ? conditions.map(tag) : h("span", null, "for everything")],
    (error) => h("span.warn", null, error.message),
  );
  if (number === latestRequest) render(conditionsLine, content);
}

const titleOf = (condition) =>
  condition.caption.replace(/[\s:*.…]+$/, "") || condition.key.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

function openCorrectionDialog(form, index, condition) {
  const key = h("input", { value: condition.key, required: true });
  const caption = h("input", { value: condition.caption });
  const role = menu(ROLES, condition.role, () => {});
  const kind = menu(condition.kinds.map((item) => [item, KINDS[item]]), condition.kind, () => {});
  const content = [
    labelled("Name in queries", key),
    h("p.muted.small", null, "Commands use it, as in ", h("code", null, `${condition.key}=…`)),
    labelled("Caption", caption),
    condition.kinds.length > 1 && labelled("What it takes", kind),
    labelled("What it does", role),
  ];
  dialog(`Correct “${titleOf(condition)}”`, content, "Apply", () =>
    attempt("correct_condition", { form, condition: index, key: key.value, caption: caption.value, role: role.value, kind: kind.value }),
  );
}

function highlightCondition(index) {
  for (const each of document.querySelectorAll("[data-condition]")) each.classList.toggle("highlighted", each.dataset.condition === `${index}`);
}

function conditionRow(form, condition, index, answers) {
  const [answer, title] = [answers[index], titleOf(condition)];
  const change = (changes) => {
    Object.assign(answer, changes);
    remember({ answers: { ...ui.answers, [form]: answers } });
    showConditions(form, answers);
  };
  const choice = (key, options, label, blank) =>
    options.length > 0 &&
    menu(condition.answer[key] ? options : [["", blank], ...options], answer[key], (value) => change({ [key]: value }), {
      "aria-label": `${title}: ${label}`,
    });
  return h(
    "div.condition",
    { "data-condition": index, onmouseenter: () => highlightCondition(index), onfocusin: () => highlightCondition(index) },
    h("span.badge", { "aria-hidden": true }, index + 1),
    h("div.caption", null, h("span", null, title), h("code", null, condition.key)),
    h(
      "div.inputs",
      null,
      choice("scope", condition.scopes, "where to look", "Look in…"),
      choice("operator", condition.operators, ...(condition.role === "sort" ? ["direction", "Usual order"] : ["how to match", "Usual match"])),
      valueInputs(condition, title, answer, change),
    ),
    iconButton("pencil", `Rename or correct ${title}`, () => openCorrectionDialog(form, index, condition)),
    condition.dated && condition.has_box && h("div.as-typed", null, checkbox("Send as typed", answer.as_typed, (on) => change({ as_typed: on }), `${title}: send as typed`)),
  );
}

function picture(form, { conditions, pictured }) {
  if (!pictured) return h("div.centre", null, h("p.muted", null, "There is no picture of this form today. Its saved conditions can still be asked."));
  const image = h("img", { src: withToken(`/api/form/${form}`), alt: "The site's search form" });
  const figure = h("div.picture", null, image);
  const focusOn = (index) => document.querySelector(`.condition[data-condition="${index}"] .inputs :is(input, select)`).focus();
  image.addEventListener("load", () => {
    const sizes = [image.naturalWidth, image.naturalHeight];
    const outline = (box, index, isMain) => {
      const [left, top, width, height] = box.map((length, side) => `${(100 * length) / sizes[side % 2]}%`);
      const attributes = { style: { left, top, width, height }, "data-condition": index, "aria-hidden": true };
      const events = { onmouseenter: () => highlightCondition(index), onclick: () => focusOn(index) };
      return h(isMain ? "div.outline" : "div.outline.modifier", { ...attributes, ...events }, isMain && h("span.badge", null, index + 1));
    };
    figure.append(...conditions.flatMap(({ boxes }, index) => boxes.map((box, position) => outline(box, index, position === 0))));
  });
  return figure;
}

export function askStep({ ask, source }) {
  const form = ask.forms[ui.form] ? ui.form : ask.asked;
  const { conditions } = ask.forms[form];
  const answers = ui.answers?.[form] ?? conditions.map((condition) => ({ ...condition.answer }));
  const run = (event) => {
    event.preventDefault();
    act("ask", { form, answers });
  };
  const forms = ask.forms.map((item, index) => [`${index}`, `${index + 1}: ${item.conditions.map(titleOf).slice(0, 3).join(", ")}`]);
  const rows = conditions.map((condition, index) => conditionRow(form, condition, index, answers));
  rows[0].querySelector(".inputs :is(input, select)").dataset.first = "";
  showConditions(form, answers);
  const skipForm = button("Use this page as it is", () => act("ask"), { class: "link" });
  return h(
    "div.split",
    null,
    h("section.page-pane", { "aria-label": "The site's form" }, h("div.bar", null, h("span.address", null, source)), h("div.backdrop", { "data-scroll": "form" }, picture(form, ask.forms[form]))),
    h(
      "form.panel",
      { onsubmit: run, "aria-label": "Query" },
      h(
        "div.block.stack",
        null,
        h("div", null, h("h2", null, "What do you want to ask?"), h("p.muted", null, "Fill in any of the conditions, or none. What the site preselects is filled in.")),
        forms.length > 1 && labelled("Form on the page", menu(forms, `${form}`, (value) => show({ form: Number(value) }))),
      ),
      h("div.grow", { "data-scroll": "conditions" }, rows),
      conditionsLine,
      h("div.panel-footer", null, h("span.muted", null, "Results already showing? ", skipForm), h("button.primary", null, "Run query", icon("forward"))),
    ),
  );
}
