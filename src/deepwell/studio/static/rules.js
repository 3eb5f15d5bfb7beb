// Each rule in English and as XPath, and the dialogs that edit one.

import { button, dialog, h, labelled } from "./dom.js";
import { attempt } from "./store.js";

const RECORDS = "_records";
const titleOf = (rule) => (rule.name === RECORDS ? "Records" : rule.name);
const code = (value, rows) => h("textarea.code", { value, rows, spellcheck: "false" });

function editXPath(rule) {
  const xpath = code(rule.xpath, 5);
  const advice = "Write an XPath that selects the values on this page. End it in an attribute, such as /@href, to take that and not the text. The rule that is learned may read differently, and keeps your trims and rejections.";
  dialog(`Edit the XPath of ${rule.name}`, [h("p.muted", null, advice), labelled("XPath", xpath)], "Apply", () =>
    attempt("edit_rule", { name: rule.name, xpath: xpath.value }),
  );
}

/** Returns inputs for the substring rules, which write into the rule's JSON. */
function substringInputs(rule, json) {
  const input = (caption, key, wrap) => {
    const oninput = ({ target }) => {
      let sources = rule.sources;
      try {
        sources = JSON.parse(json.value);
      } catch {
        // Invalid JSON is replaced by the original rule.
      }
      for (const source of sources) {
        source.cut = { ...source.cut, [key]: target.value ? wrap(target.value) : undefined };
        if (!Object.values(source.cut).some(Boolean)) delete source.cut;
      }
      json.value = JSON.stringify(sources, null, 2);
    };
    const current = rule.sources[0].cut?.[key];
    return labelled(caption, h("input", { value: current?.text ?? current ?? "", oninput }));
  };
  const delimiter = (text) => ({ text });
  return h("div.row", null, input("Keep the text after", "after", delimiter), input("Keep the text before", "before", delimiter), input("Split it at", "split", String));
}

function editRule(rule) {
  const json = code(JSON.stringify(rule.sources ?? rule.records, null, 2), 12);
  const content = [h("p.muted", null, rule.english), rule.sources && substringInputs(rule, json), labelled("The rule, as in the wrapper file", json)];
  dialog(`Edit the rule for ${titleOf(rule)}`, content, "Apply", () => attempt("edit_rule", { name: rule.name, rule: json.value }));
}

export function ruleList(rules, { editable } = {}) {
  const edit = (label, rule, open) => button(label, () => open(rule), { class: "link", "aria-label": `${label}: ${titleOf(rule)}` });
  const item = (rule) =>
    h(
      "li",
      null,
      h("div.row", null, h("h3.fill", null, titleOf(rule)), editable && [edit("Edit rule", rule, editRule), rule.sources && rule.xpath && edit("Edit XPath", rule, editXPath)]),
      h("p", null, rule.english),
      rule.xpath && h("code", null, rule.xpath),
    );
  return h("ul.rules", { "aria-label": "Rules" }, rules.map(item));
}
