// The list of fields, and the settings of the selected one.

import { button, checkbox, h, icon, iconButton, labelled, menu } from "./dom.js";
import { colourOf, newDraft, selectedField } from "./picking.js";
import { act, remember, show, store, ui } from "./store.js";

const TYPES = [
  ["text", "Text"],
  ["integer", "Whole number"],
  ["number", "Number"],
  ["price", "Price"],
  ["date", "Date"],
  ["url", "Web address"],
];
const ATTRIBUTES = [
  ["", "Its text"],
  ["href", "Its link's address"],
  ["src", "Its picture's address"],
  ["title", "Its tooltip"],
  ["alt", "Its picture's description"],
];

function startField(editor) {
  show({ draft: newDraft(selectedField(editor).group), tool: null });
  document.querySelector('[aria-label="Name"]').focus();
}

export function fieldChips(editor, { canAdd }) {
  const selected = selectedField(editor);
  const chip = (name, index, choose) =>
    button([h("span.dot"), name], choose, { class: "chip", "aria-pressed": index === selected.index, style: { "--colour": colourOf(index) } });
  return h(
    "div.chips",
    { role: "group", "aria-label": "Fields", "data-scroll": "chips" },
    editor.fields.map(({ name }, index) => chip(name, index, () => show({ field: name, draft: null, tool: null }))),
    selected.draft ? chip("New field", selected.index) : canAdd && button([icon("plus"), "Add field"], () => startField(editor), { class: "chip add" }),
  );
}

function draftSettings(editor, draft) {
  const change = (key) => (value) => {
    remember({ draft: Object.assign(draft, { [key]: value }) });
    store.render({ hintOnly: true });
  };
  const onkeydown = (event) => event.key === "Enter" && document.getElementById("viewport").focus();
  const input = (key, attributes) => h("input", { value: draft[key], oninput: (event) => change(key)(event.target.value), onkeydown, ...attributes });
  const groups = [...new Set(editor.fields.map((field) => field.group))].filter(Boolean);
  const groupHelp = "For rows that repeat inside one record, such as a product's offers. Give their fields the same group.";
  return [
    h(
      "div.row.bottom",
      null,
      labelled("Name", input("name", { placeholder: "Automatic" })),
      labelled("Take", menu(ATTRIBUTES, draft.attribute, change("attribute"))),
      labelled("Nested in group", input("group", { placeholder: "None", list: "groups", title: groupHelp })),
      h("datalist", { id: "groups" }, groups.map((value) => h("option", { value }))),
    ),
    h(
      "div.row",
      null,
      h("span.muted.fill", null, "Now click one of its values on the page."),
      editor.fields.length > 0 && button("Cancel", () => show({ draft: null }), { class: "quiet" }),
    ),
  ];
}

function examples(editor, field) {
  const given = editor.examples.filter((item) => (item.given || item.wanted) && (item.field === field.name || !item.field));
  const shown = given.some((item) => item.given && item.field) ? given.filter((item) => item.given) : given;
  const items = shown.map(({ field: name, wanted, given: isOwn, text, page, node }) =>
    h(
      "li",
      { class: wanted ? "" : "rejected", title: text },
      h("span.visually-hidden", null, wanted ? "Example: " : "Rejected: "),
      h(wanted ? "span" : "s", null, text || "(no text)"),
      isOwn && iconButton("cross", `Forget ${text}`, () => act("retract", { field: name, page, node })),
    ),
  );
  return items.length > 0 && h("div.row", null, h("span.muted.small", null, "Examples"), h("ul.examples", { "aria-label": "Examples" }, items));
}

function savedSettings(editor, field) {
  const { name, own, group } = field;
  const keepSelected = (renamed) => [name, undefined].includes(ui.field) && remember({ field: renamed });
  const nameInput = (old, value, after) =>
    h("input", {
      value,
      onchange: ({ target }) => act("rename", { field: old, name: target.value }, () => keepSelected(after(target.value.trim()))),
    });
  const level = group.split(".").at(-1);
  return [
    h(
      "div.row.bottom",
      null,
      labelled("Name", nameInput(name, own, (typed) => name.slice(0, -own.length) + typed)),
      group && labelled("Group", nameInput(group, level, (typed) => `${group.slice(0, -level.length)}${typed}.${own}`)),
      labelled("Type", menu(TYPES, field.type, (kind) => act("set_type", { field: name, kind }))),
      checkbox("List", field.repeated, (repeated) => act("set_repeated", { field: name, repeated })),
      button("Delete", () => act("delete", { field: name }), { class: "quiet danger", "aria-label": `Delete field ${name}` }),
    ),
    examples(editor, field),
  ];
}

export function fieldSettings(editor) {
  const field = selectedField(editor);
  const content = field.draft ? draftSettings(editor, field.draft) : savedSettings(editor, field);
  return h("div.settings.stack", { role: "group", "aria-label": "Field settings", style: { "--colour": colourOf(field.index) } }, content);
}
