// The inputs that hold one condition's value, by the kind of its controls.

import { checkbox, h, iconButton, menu } from "./dom.js";
import { store } from "./store.js";

const DATE_HINT = "YYYY-MM-DD";

function checkboxes({ options }, title, answer, change) {
  const toggle = (name, on) => change({ values: [...answer.values.filter((item) => item !== name), ...(on ? [name] : [])] });
  const unlisted = answer.values.filter((value) => !options.some(([name]) => name === value)).map((value) => [value, value]);
  const boxes = [...options, ...unlisted].map(([name, text]) => checkbox(text, answer.values.includes(name), (on) => toggle(name, on), `${title}: ${text}`));
  return h("div.options", { role: "group", "aria-label": title }, boxes);
}

/** Returns a menu for each value. A facet or a scripted list may take several, which only asking shows. */
function menus(condition, title, answer, change) {
  const values = answer.values.length ? [...answer.values] : [""];
  const options = [...(condition.clearable ? [["", "Any"]] : []), ...condition.options];
  const choose = (index) => (value) => change({ values: Object.assign(values, { [index]: value }).filter(Boolean) });
  const addMenu = () => {
    change({ values: [...values, ""] });
    store.render();
  };
  const all = values.map((value, index) => menu(options, value, choose(index), { "aria-label": index ? `${title}, value ${index + 1}` : title }));
  return [h("div.menus", null, all), condition.may_repeat && iconButton("plus", `Add a value to ${title}`, addMenu)];
}

/** Returns a box with suggestions, for a list that has more options than it has shown. */
function openList({ key, options }, title, answer, change) {
  const oninput = ({ target }) => change({ values: target.value.trim() ? [target.value.trim()] : [] });
  const box = h("input", { "aria-label": title, value: answer.values.join(","), list: `options-${key}`, placeholder: "Type an option", oninput });
  return [box, h("datalist", { id: `options-${key}` }, options.map(([value]) => h("option", { value })))];
}

/** Returns boxes for the ends of a range. One calendar takes a single day too. */
function endBoxes({ dated, may_span: maySpan }, title, value, set) {
  const ends = value.includes("..") ? value.split("..") : [value, maySpan ? "" : value];
  return ["from", "to"].map((end, index) => {
    const oninput = (event) => {
      ends[index] = event.target.value.trim();
      set(maySpan && !ends[1] ? ends[0] : ends.some(Boolean) ? ends.join("..") : "");
    };
    return h("input", { "aria-label": `${title} ${end}`, placeholder: dated ? `${end} ${DATE_HINT}` : end, value: ends[index], oninput });
  });
}

export function valueInputs(condition, title, answer, change) {
  const [value = ""] = answer.values;
  const set = (text) => change({ values: text ? [text] : [] });
  if (condition.kind === "flag") return checkbox("Yes", value === "yes", (on) => set(on ? "yes" : "no"), title);
  if (condition.kind === "enum") return (condition.has_more ? openList : condition.multiple ? checkboxes : menus)(condition, title, answer, change);
  if (condition.kind === "range" || condition.has_ends || condition.may_span) return endBoxes(condition, title, value, set);
  return h("input", { "aria-label": title, value, placeholder: condition.dated ? DATE_HINT : condition.hint, oninput: (event) => set(event.target.value) });
}
