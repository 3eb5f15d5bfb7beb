// Builds the studio's own elements. Strings only ever become text nodes, never markup.

export const $ = (id) => document.getElementById(id);

const PROPERTIES = new Set(["value", "checked", "selected"]);
const flattened = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** Returns a new element, as in h("button.primary", { onclick }, "Save"). */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.append(...flattened(children));
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (value === undefined || value === null) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "class") classes.push(...value.split(" ").filter(Boolean));
    else if (key === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (PROPERTIES.has(key)) element[key] = value;
    else if (key.startsWith("aria-")) element.setAttribute(key, value);
    else if (value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  if (classes.length) element.className = classes.join(" ");
  return element;
}

const CONTROLS = "button, input, select, textarea, summary, a, [tabindex]";
const focusKey = (element) =>
  element.dataset.key ?? element.getAttribute("aria-label") ?? element.labels?.[0]?.firstChild.textContent ?? element.textContent;

let lastFocused = null;
let usesKeyboard = false;
for (const name of ["keydown", "pointerdown"]) document.addEventListener(name, () => (usesKeyboard = name === "keydown"), true);
document.addEventListener("focusin", ({ target }) => {
  if (!target.closest("dialog, #notices")) lastFocused = focusKey(target);
});

/** If the focus is nowhere, gives it to the control that last had it or, failing that, to where the step starts. */
export function restoreFocus({ afresh } = {}) {
  if (document.querySelector("dialog[open]") || !(afresh || document.activeElement === document.body)) return;
  const usable = (selector) => [...document.querySelectorAll(selector)].filter((e) => !e.disabled && e.checkVisibility());
  const same = !afresh && usable(CONTROLS).find((e) => focusKey(e) === lastFocused);
  const next = same || usable("[data-first]")[0];
  next?.focus({ preventScroll: true, focusVisible: usesKeyboard || next.matches("input") });
}

/** Replaces a region's content, and keeps the focus and the scrolling where they were. */
export function render(region, ...children) {
  const focused = region.contains(document.activeElement) && focusKey(document.activeElement);
  const scrolled = [...region.querySelectorAll("[data-scroll]")].map((e) => [e.dataset.scroll, e.scrollLeft, e.scrollTop]);
  region.replaceChildren(...flattened(children));
  for (const [key, left, top] of scrolled) region.querySelector(`[data-scroll="${key}"]`)?.scrollTo(left, top);
  if (focused) [...region.querySelectorAll(CONTROLS)].find((e) => focusKey(e) === focused)?.focus({ preventScroll: true });
}

const ICONS = {
  undo: "M6 3 2.5 6.5 6 10M3 6.5h6.5a3.5 3.5 0 0 1 0 7H7",
  redo: "m10 3 3.5 3.5L10 10m3-3.5H6.5a3.5 3.5 0 0 0 0 7H9",
  plus: "M8 3v10M3 8h10",
  cross: "m4 4 8 8m0-8-8 8",
  tick: "m3 8.5 3.3 3.3L13 5",
  forward: "M3 8h10M9 4l4 4-4 4",
  down: "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  warning: "M8 2 1.5 13.5h13zM8 6.5v3m0 2v.1",
  pointer: "m3.5 2.5 9.5 4.5-4 1.5-1.5 4.5z",
  pencil: "m10.5 3 2.5 2.5L5.5 13H3v-2.5z",
  copy: "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1",
};

export function icon(name) {
  const create = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const svg = create("svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(create("path")).setAttribute("d", ICONS[name]);
  return svg;
}

/** Returns a button. Unless it `repeats`, a double click is one press: its first may put another button under the mouse. */
export function button(label, press, { repeats, ...attributes } = {}) {
  const onclick = (event) => (repeats || event.detail < 2) && press?.(event);
  const onkeydown = (event) => !repeats && event.repeat && event.key === "Enter" && event.preventDefault();
  return h("button", { type: "button", onclick, onkeydown, ...attributes }, label);
}

export const iconButton = (name, label, onclick, attributes) =>
  button(icon(name), onclick, { class: "quiet square", "aria-label": label, title: label, ...attributes });

/** Returns a control under its visible caption. */
export function labelled(caption, control) {
  control.setAttribute("aria-label", caption);
  return h("label.labelled", null, h("span", null, caption), control);
}

export const checkbox = (caption, checked, change, name = caption) =>
  h("label.checkbox", null, h("input", { type: "checkbox", "aria-label": name, checked, onchange: (e) => change(e.target.checked) }), caption);

/** Returns a select. `options` are [value, label] pairs. */
export function menu(options, value, change, attributes) {
  const known = options.some(([item]) => item === value) ? options : [...options, [value, value]];
  const items = known.map(([item, label]) => h("option", { value: item, selected: item === value }, label));
  return h("select", { onchange: (event) => change(event.target.value), ...attributes }, items);
}

export const note = (kind, ...content) =>
  h(`div.note.${kind}`, null, kind !== "plain" && icon(kind === "good" ? "tick" : "warning"), h("div", null, content));

export const plural = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const sampleList = (samples) => samples.length > 0 && h("ul.samples", null, samples.map((sample) => h("li", null, sample)));

export const announce = (text) => ($("announcer").textContent = text);

/** Opens a modal form, and resolves when it closes. It stays open, with the message, if `confirm` throws. */
export function dialog(title, content, submitLabel, confirm) {
  const alert = h("div", { role: "alert" });
  const submit = async (event) => {
    event.preventDefault();
    try {
      await confirm();
      modal.close();
    } catch (error) {
      render(alert, note("bad", error.message));
    }
  };
  const buttons = h("div.row.end", null, button("Cancel", () => modal.close()), h("button.primary", null, submitLabel));
  const form = h("form.stack", { onsubmit: submit }, h("h2", null, title), content, alert, buttons);
  const modal = h("dialog", { "aria-label": title }, form);
  document.body.append(modal);
  modal.showModal();
  return new Promise((resolve) =>
    modal.addEventListener("close", () => {
      modal.remove();
      restoreFocus();
      resolve();
    }),
  );
}
