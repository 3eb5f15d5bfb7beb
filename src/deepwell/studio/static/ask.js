// Step 1: the site's form with its conditions outlined, and an input for each.

import { button, checkbox, dialog, h, icon, iconButton, labelled, menu, note, render } from "./dom.js";
import { valueInputs } from "./inputs.js";
import { act, attempt, remember, request, show, showError, store, ui, withToken } from "./store.js";

const ROLES = [
  ["filter", "Narrows the results"],
  ["keyword", "Is the main keyword box"],
  ["sort", "Sorts the results"],
  ["page_size", "Sets the page size"],
];

const KINDS = { text: "Text, sent as typed", date: "A date", range: "A range of numbers or words" };

const INPUTS = ".inputs :is(input, select)";

const conditionsLine = h("div.sent", { role: "group", "aria-label": "Conditions that will be sent" });
// An error waits for a pause in the typing, since half a date is no date.
const PAUSE_MS = 300;
let latestRequest = 0;
let errorTimer = null;

function showErrors(errors) {
  for (const place of document.querySelectorAll("[data-place]")) {
    const message = errors[place.dataset.place];
    render(place.querySelector(".error"), message);
    for (const input of place.querySelectorAll(INPUTS)) input.ariaInvalid = Boolean(message);
  }
  const [first] = Object.values(errors);
  if (first) render(conditionsLine, h("span.warn", { title: first }, `Cannot ask yet: ${first}`));
}

/** Shows the conditions that the inputs stand for, as the engine reads them. */
async function check(form, inputs, pause = 0) {
  const number = ++latestRequest;
  clearTimeout(errorTimer);
  const { conditions, errors } = await request(`/api/conditions/${form}`, inputs).catch((error) => ({ errors: { form: error.message } }));
  if (number !== latestRequest) return;
  const tag = ({ text, default: isDefault }) => h("span", null, h("code", null, text), isDefault && h("span.muted", null, " (preselected)"));
  const isValid = !Object.keys(errors).length;
  if (isValid) render(conditionsLine, h("span.muted", null, "Will ask"), conditions.length ? conditions.map(tag) : h("span", null, "for everything"));
  errorTimer = setTimeout(() => showErrors(errors), isValid ? 0 : pause);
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
  for (const node of document.querySelectorAll("[data-condition]")) node.classList.toggle("highlighted", node.dataset.condition === `${index}`);
}

/** Returns the inputs of a condition, or of one more row of it. `changed` is called after each edit of `answer`. */
function answerInputs(condition, title, answer, changed) {
  const change = (changes) => {
    Object.assign(answer, changes);
    changed();
  };
  const choice = (key, options, label, blank) =>
    options.length > 0 &&
    menu(condition.preselected[key] ? options : [["", blank], ...options], answer[key], (value) => change({ [key]: value }), {
      "aria-label": `${title}: ${label}`,
    });
  const asTyped = checkbox("Send as typed", answer.as_typed, (on) => change({ as_typed: on }), `${title}: send as typed`);
  return [
    h(
      "div.inputs",
      null,
      choice("scope", condition.scopes, "where to look", "Look in…"),
      choice("operator", condition.operators, ...(condition.role === "sort" ? ["direction", "Usual order"] : ["how to match", "Usual match"])),
      valueInputs(condition, title, answer, change),
    ),
    ((condition.dated && condition.has_box) || answer.as_typed) && h("div.as-typed", null, asTyped),
  ];
}

/** Returns a function that makes an edit which adds or removes inputs, and draws them again. */
const redrawing = (changed, edit) => () => {
  edit();
  changed();
  store.render();
};

/** Returns the first input inside the element that a selector names. */
const firstInput = (selector) => document.querySelector(`${selector} ${INPUTS}`);
const inputOfCondition = (index) => firstInput(`.condition[data-condition="${index}"]`);

const errorLine = () => h("p.error", { role: "status" });

function conditionRow(form, condition, index, answer, changed) {
  const title = titleOf(condition);
  const addedRow = (row, at) => {
    const name = `${title}, row ${at + 2}`;
    return h("div.added-row", null, answerInputs(condition, name, row, changed), iconButton("cross", `Remove ${name}`, redrawing(changed, () => answer.more.splice(at, 1))));
  };
  const addRow = redrawing(changed, () => answer.more.push({ ...condition.preselected, values: [] }));
  return h(
    "div.condition",
    { "data-condition": index, "data-place": `answers.${index}`, onmouseenter: () => highlightCondition(index), onfocusin: () => highlightCondition(index) },
    h("span.badge", { "aria-hidden": true }, index + 1),
    h("div.caption", null, h("span", null, title), h("code", null, condition.key), condition.step > 0 && h("span.muted.small", null, `Step ${condition.step + 1}`)),
    answerInputs(condition, title, answer, changed),
    iconButton("pencil", `Rename or correct ${title}`, () => openCorrectionDialog(form, index, condition)),
    answer.more.map(addedRow),
    condition.may_add_rows && h("div.added-row", null, button("Add a row", addRow, { class: "link", "aria-label": `Add a row to ${title}` })),
    errorLine(),
  );
}

/** Returns a box for each term that is written as in a command, and a button that adds one. */
function otherRows({ others }, changed) {
  const row = (text, index) => {
    const name = `Written condition ${index + 1}`;
    const oninput = ({ target }) => {
      others[index] = target.value;
      changed();
    };
    return h(
      "div.condition",
      { "data-place": `others.${index}` },
      h("div.inputs", null, h("input", { "aria-label": name, value: text, placeholder: "key=value", spellcheck: "false", oninput })),
      iconButton("cross", `Remove ${name.toLowerCase()}`, redrawing(changed, () => others.splice(index, 1))),
      errorLine(),
    );
  };
  const add = () => {
    redrawing(changed, () => others.push(""))();
    firstInput(`[data-place="others.${others.length - 1}"]`).focus();
  };
  return [others.map(row), h("div.condition", null, button("Write a condition as key=value", add, { class: "link" }))];
}

/** Returns what this tab has typed for a form, or else the last query. The form may have gained a step since. */
function inputsOf(form, { inputs: asked }) {
  const typed = ui.inputs?.[form];
  return typed?.answers.length === asked.answers.length ? typed : structuredClone(asked);
}

function picture(form, { conditions, pictured }) {
  if (!pictured) return h("div.centre", null, h("p.muted", null, "There is no picture of this form today. Its saved conditions can still be asked."));
  const image = h("img", { src: withToken(`/api/form/${form}`), alt: "The site's search form" });
  const figure = h("div.picture", null, image);
  image.addEventListener("load", () => {
    const sizes = [image.naturalWidth, image.naturalHeight];
    const outline = (box, index, isMain) => {
      const [left, top, width, height] = box.map((length, side) => `${(100 * length) / sizes[side % 2]}%`);
      const attributes = { style: { left, top, width, height }, "data-condition": index, "aria-hidden": true };
      const events = { onmouseenter: () => highlightCondition(index), onclick: () => inputOfCondition(index).focus() };
      return h(isMain ? "div.outline" : "div.outline.modifier", { ...attributes, ...events }, isMain && h("span.badge", null, index + 1));
    };
    figure.append(...conditions.flatMap(({ boxes }, index) => boxes.map((box, position) => outline(box, index, position === 0))));
  });
  return figure;
}

export function askStep({ ask, source, outcome }) {
  const form = ask.forms[ui.form] ? ui.form : ask.asked;
  const { conditions } = ask.forms[form];
  const inputs = inputsOf(form, ask.forms[form]);
  const changed = () => {
    remember({ inputs: { ...ui.inputs, [form]: inputs } });
    check(form, inputs, PAUSE_MS);
  };
  const showRefusal = (error) => {
    const input = firstInput(`[data-place="${error.place}"]`);
    return input ? input.focus() : showError(error);
  };
  const focusNextStep = () => inputOfCondition(conditions.length)?.focus();
  const run = (event) => {
    event.preventDefault();
    attempt("ask", { form, inputs }).then(focusNextStep, showRefusal);
  };
  const forms = ask.forms.map((item, index) => [`${index}`, `${index + 1}: ${item.conditions.map(titleOf).slice(0, 3).join(", ")}`]);
  const rows = conditions.map((condition, index) => conditionRow(form, condition, index, inputs.answers[index], changed));
  rows[0].querySelector(INPUTS).dataset.first = "";
  check(form, inputs);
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
      h("div.grow", { "data-scroll": "conditions" }, rows, otherRows(inputs, changed)),
      outcome && h("div.block", null, note("plain", outcome)),
      conditionsLine,
      h("div.panel-footer", null, h("span.muted", null, "Results already showing? ", skipForm), h("button.primary", null, "Run query", icon("forward"))),
    ),
  );
}
