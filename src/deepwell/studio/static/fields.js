// The list of fields, and the settings of the selected one.

import { button, checkbox, dialog, h, icon, iconButton, labelled, menu } from "./dom.js";
import { colourOf, newDraft, selectedField } from "./picking.js";
import { act, attempt, remember, show, store, ui } from "./store.js";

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

function exampleItem({ number, wanted, given, trims, text, page }) {
  const kind = trims ? "Example of the trim" : wanted ? "Example" : "Rejected";
  return h(
    "li",
    { class: wanted ? "" : "rejected", title: `${kind}: ${text}${page === null ? " (on a page that is not open)" : ""}` },
    h("span.visually-hidden", null, `${kind}: `),
    h(wanted ? "span" : "s", null, text || "(no text)"),
    given && iconButton("cross", `Forget ${text}`, () => act("retract", { example: number })),
  );
}

function listRow(caption, items) {
  return items.length > 0 && h("div.row", null, h("span.caption", null, caption), h("ul.examples", { "aria-label": caption }, items.map(exampleItem)));
}

function examples(editor, field) {
  const own = editor.examples.filter((item) => item.field === field.name);
  const given = own.filter((item) => item.given);
  return [listRow("Examples", given.length ? given : own), listRow("Dropped rows", editor.examples.filter((item) => !item.field))];
}

function editTrim({ name, trim }) {
  const [after, before, split] = ["after", "before", "split"].map((key) => h("input", { value: trim?.[key] ?? "" }));
  const content = [
    h("p.muted", null, "This applies to the whole column, on every page. Spaces count."),
    h("div.row", null, labelled("Keep the text after", after), labelled("Keep the text before", before), labelled("Split it at", split)),
  ];
  dialog(`Trim ${name}`, content, "Apply", () => attempt("set_trim", { field: name, after: after.value, before: before.value, split: split.value }));
}

function trimRow(field) {
  const { name, trim } = field;
  const link = (label, click) => button(label, click, { class: "link", "aria-label": `${label}: ${name}` });
  return h(
    "div.row.trim",
    null,
    h("span.caption", null, "Keeps"),
    h("span.clipped", { title: trim?.english }, trim?.english ?? "the whole text"),
    link(trim ? "Change trim" : "Trim", () => editTrim(field)),
    trim && link("Remove trim", () => act("set_trim", { field: name })),
  );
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
    trimRow(field),
    examples(editor, field),
  ];
}

export function fieldSettings(editor) {
  const field = selectedField(editor);
  const content = field.draft ? draftSettings(editor, field.draft) : savedSettings(editor, field);
  return h("div.settings.stack", { role: "group", "aria-label": "Field settings", style: { "--colour": colourOf(field.index) } }, content);
}
