// The list of fields, and the settings of the chosen one.

import { button, checkbox, h, icon, iconButton, labelled, menu } from "./dom.js";
import { chosenField, colourOf, newDraft } from "./picking.js";
import { act, remember, show, store, ui } from "./store.js";

const TYPES = [
  ["text", "Text"],
  ["integer", "Whole number"],
  ["number", "Number"],
  ["price", "Price"],
  ["date", "Date"],
  ["url", "Web address"],
];
const READINGS = [
  ["", "Its text"],
  ["href", "Its link's address"],
  ["src", "Its picture's address"],
  ["title", "Its tooltip"],
  ["alt", "Its picture's description"],
];

function startField(desk) {
  show({ draft: newDraft(chosenField(desk).group), tool: null });
  document.querySelector('[aria-label="Name"]').focus();
}

export function fieldChips(desk, { canAdd }) {
  const chosen = chosenField(desk);
  const chip = (name, at, choose) =>
    button([h("span.dot"), name], choose, { class: "chip", "aria-pressed": at === chosen.at, style: { "--colour": colourOf(at) } });
  return h(
    "div.chips",
    { role: "group", "aria-label": "Fields", "data-scroll": "chips" },
    desk.fields.map(({ name }, at) => chip(name, at, () => show({ field: name, draft: null, tool: null }))),
    chosen.draft ? chip("New field", chosen.at) : canAdd && button([icon("plus"), "Add field"], () => startField(desk), { class: "chip add" }),
  );
}

function draftSettings(desk, draft) {
  const change = (key) => (value) => {
    remember({ draft: Object.assign(draft, { [key]: value }) });
    store.draw({ hintOnly: true });
  };
  const onkeydown = (event) => event.key === "Enter" && document.getElementById("window").focus();
  const input = (key, more) => h("input", { value: draft[key], oninput: (event) => change(key)(event.target.value), onkeydown, ...more });
  const groups = [...new Set(desk.fields.map((field) => field.group))].filter(Boolean);
  const groupHelp = "For rows that repeat inside one record, such as a product's offers. Give their fields the same group.";
  return [
    h(
      "div.row.bottom",
      null,
      labelled("Name", input("name", { placeholder: "Automatic" })),
      labelled("Take", menu(READINGS, draft.attribute, change("attribute"))),
      labelled("Nested in group", input("group", { placeholder: "None", list: "groups", title: groupHelp })),
      h("datalist", { id: "groups" }, groups.map((value) => h("option", { value }))),
    ),
    h(
      "div.row",
      null,
      h("span.muted.fill", null, "Now click one of its values on the page."),
      desk.fields.length > 0 && button("Cancel", () => show({ draft: null }), { class: "quiet" }),
    ),
  ];
}

function examples(desk, field) {
  const given = desk.examples.filter((one) => (one.given || one.wanted) && (one.field === field.name || !one.field));
  const shown = given.some((one) => one.given && one.field) ? given.filter((one) => one.given) : given;
  const items = shown.map(({ field: name, wanted, given: isOwn, text, page, node }) =>
    h(
      "li",
      { class: wanted ? "" : "rejected", title: text },
      h("span.unseen", null, wanted ? "Example: " : "Rejected: "),
      h(wanted ? "span" : "s", null, text || "(no text)"),
      isOwn && iconButton("cross", `Forget ${text}`, () => act("retract", { field: name, page, node })),
    ),
  );
  return items.length > 0 && h("div.row", null, h("span.muted.small", null, "Examples"), h("ul.examples", { "aria-label": "Examples" }, items));
}

function knownSettings(desk, field) {
  const { name, own, group } = field;
  const keepChosen = (renamed) => [name, undefined].includes(ui.field) && remember({ field: renamed });
  const renamer = (old, value, after) =>
    h("input", {
      value,
      onchange: ({ target }) => act("rename", { field: old, name: target.value }, () => keepChosen(after(target.value.trim()))),
    });
  const level = group.split(".").at(-1);
  return [
    h(
      "div.row.bottom",
      null,
      labelled("Name", renamer(name, own, (typed) => name.slice(0, -own.length) + typed)),
      group && labelled("Group", renamer(group, level, (typed) => `${group.slice(0, -level.length)}${typed}.${own}`)),
      labelled("Type", menu(TYPES, field.type, (kind) => act("set_type", { field: name, kind }))),
      checkbox("List", field.repeated, (repeated) => act("set_repeated", { field: name, repeated })),
      button("Delete", () => act("delete", { field: name }), { class: "quiet danger", "aria-label": `Delete field ${name}` }),
    ),
    examples(desk, field),
  ];
}

export function fieldSettings(desk) {
  const field = chosenField(desk);
  const content = field.draft ? draftSettings(desk, field.draft) : knownSettings(desk, field);
  return h("div.settings.stack", { role: "group", "aria-label": "Field settings", style: { "--colour": colourOf(field.at) } }, content);
}
