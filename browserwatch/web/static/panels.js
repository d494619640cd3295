// The lists beside the picker: values, rules, suggestions and the preview. Page text only ever goes in as text.

import { messageNodes } from "./api.js";
import { conditionOf, ruleFrom } from "./draft.js";

const byId = (id) => document.getElementById(id);
const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Draws the values and rules. `edited` is called after each change, with true if the lists must be drawn again. */
export function drawLists(draft, edited) {
  byId("value-list").replaceChildren(...draft.values.map((value) => valueRow(draft, value, edited)));
  byId("rule-list").replaceChildren(...draft.rules.map((rule) => ruleRow(draft, rule, edited)));
  byId("no-values").hidden = draft.values.length > 0;
  byId("no-rules").hidden = draft.rules.length > 0;
}

function valueRow(draft, value, edited) {
  const row = fromTemplate("value-row");
  const { name, type, select, alert, operand, column } = Object.fromEntries(
    [...row.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]),
  );
  const { spec } = value;
  // Such a value only finds rows. Its types are those of its fields, which are edited as YAML.
  const hasFields = Boolean(spec.fields || spec.link || (spec.key && spec.json && !spec.rows));
  type.disabled = hasFields;
  select.disabled = hasFields && !spec.json;
  if (select.disabled) select.placeholder = `Rows with ${Object.keys(spec.fields ?? {}).join(", ") || "links"}: see the YAML`;
  const showOperand = () => {
    const example = alert.selectedOptions[0]?.dataset.example;
    Object.assign(operand, { hidden: !example, placeholder: `e.g. ${example}` });
  };
  [name.value, type.value, select.value] = [value.name, spec.type ?? "text", spec.select ?? ""];
  [alert.value, operand.value] = conditionOf(spec);
  showOperand();
  for (const field of row.querySelectorAll("[data-key]")) {
    field.value = spec[field.dataset.key] ?? "";
    if (field.value && field.dataset.key !== "unit") field.closest("details").open = true;
  }
  column.hidden = !value.column?.rows || Boolean(spec.rows);
  column.addEventListener("click", () => {
    draft.widenToColumn(value);
    edited(true);
    byId("add-value").focus();
  });
  row.addEventListener("input", ({ target }) => {
    if (target.dataset.key) spec[target.dataset.key] = target.value.trim() || undefined;
    else if (target === name) value.name = draft.freeName(name.value.trim() || "value", value);
    else if (target === type) spec.type = type.value;
    else if (target === select) spec.select = select.value.trim() || undefined;
    else {
      showOperand();
      const needsNumber = alert.selectedOptions[0].hasAttribute("data-needs-number");
      if (needsNumber && type.value === "text" && !hasFields) spec.type = type.value = "number";
      if (alert.selectedOptions[0].hasAttribute("data-needs-date")) spec.type = type.value = "date";
      spec.alert = [operand.hidden ? alert.value : { [alert.value]: operand.value }];
      if (!operand.hidden && !operand.value) return; // the operand is still to be typed
    }
    if (target === type && type.value !== "number") [spec.unit, row.querySelector("[data-key=unit]").value] = [undefined, ""];
    edited();
  });
  name.addEventListener("change", () => (name.value = value.name));
  row.querySelector(".remove").addEventListener("click", () => {
    draft.values = draft.values.filter((other) => other !== value);
    edited(true);
    byId("add-value").focus();
  });
  return row;
}

function ruleRow(draft, rule, edited) {
  const row = fromTemplate("rule-row");
  const [kind, text, remove] = row.children;
  [kind.value, text.value] = [rule.kind, rule.text.replaceAll("\n", " ")];
  row.addEventListener("input", () => {
    Object.assign(rule, { kind: kind.value, text: text.value });
    edited();
  });
  remove.addEventListener("click", () => {
    draft.rules = draft.rules.filter((other) => other !== rule);
    edited(true);
    byId("add-rule").focus();
  });
  return row;
}

export function showSuggestionsNote(text) {
  byId("suggestions").replaceChildren(element("p", "quiet small", ...messageNodes(text)));
}

export function drawSuggestions({ suggestions, left }, accept) {
  const rows = suggestions.map(({ key, rule: written, why }) => {
    const rule = ruleFrom(key, written);
    const button = element("button", "", "Leave out");
    const row = element("div", "notice between", element("div", "", element("code", "", rule.text), element("p", "small", why)), button);
    button.addEventListener("click", () => {
      row.remove();
      accept(rule);
      byId("find-noise").focus();
    });
    return row;
  });
  byId("suggestions").replaceChildren(...rows, ...left.map((note) => element("p", "quiet small", ...messageNodes(note))));
}

function asText(value) {
  if (value === null) return "(none)";
  if (Array.isArray(value)) return value.join("\n");
  if (typeof value !== "object") return String(value);
  const cells = ({ link, ...fields }) => [...Object.entries(fields).map(([name, cell]) => `${name} ${asText(cell)}`), ...(link ? [link] : [])];
  return Object.entries(value).map(([key, entry]) => `${key}: ${entry instanceof Object ? cells(entry).join(", ") : asText(entry)}`).join("\n");
}

export function drawPreview({ values = {}, error }) {
  const fields = Object.entries(values).map(([name, value]) => {
    const text = asText(value);
    // In a text area, text can be selected by keyboard too.
    const area = Object.assign(element("textarea", ""), { value: text, dir: "auto", spellcheck: false });
    area.rows = Math.min(10, text.split("\n").length);
    area.ariaReadOnly = "true";
    area.inputMode = "none";
    area.addEventListener("beforeinput", (event) => event.preventDefault());
    return element("label", "", name, area);
  });
  byId("preview").replaceChildren(...fields);
  byId("preview-problem").replaceChildren(...messageNodes(error?.message ?? ""));
}
