// A monitor's settings while they are edited. Keys that the panels don't know pass through untouched.

const listed = (given) => [given ?? []].flat();
const KEYS = { selector: "exclude", html: "exclude", text: "ignore", regex: "ignore" };

export function ruleFrom(key, written) {
  if (typeof written === "string") return { kind: key === "exclude" ? "selector" : "text", text: written };
  return key === "exclude" ? { kind: "html", text: written?.html ?? "" } : { kind: "regex", text: written?.regex ?? "" };
}

export class Draft {
  constructor(settings) {
    this.load(settings);
  }

  load({ values, exclude, ignore, ...others }) {
    this.others = others;
    this.values = Object.entries(values ?? {}).map(([name, spec]) => ({
      name,
      spec: typeof spec === "string" ? { select: spec } : { ...spec },
    }));
    this.rules = [...listed(exclude).map((one) => ruleFrom("exclude", one)), ...listed(ignore).map((one) => ruleFrom("ignore", one))];
  }

  get settings() {
    const settings = { ...this.others };
    if (this.values.length) settings.values = Object.fromEntries(this.values.map(({ name, spec }) => [name, spec]));
    for (const { kind, text } of this.rules.filter((rule) => rule.text.trim())) {
      (settings[KEYS[kind]] ??= []).push(kind === "selector" || kind === "text" ? text : { [kind]: text });
    }
    return settings;
  }

  /** The value that reads this node, alone or with its column. */
  valueAt({ selector, column }) {
    const reads = ({ rows, select }) => (rows ? rows === column.rows && select === column.select : select === selector);
    return this.values.find(({ spec }) => reads(spec));
  }

  ruleAt({ selector, exclusion }) {
    return this.rules.find(({ kind, text }) => kind === "selector" && [selector, exclusion].includes(text));
  }

  /** Picking the same node again undoes it. */
  toggleValue(node) {
    const { selector, type, column } = node;
    const picked = this.valueAt(node);
    if (picked) this.values = this.values.filter((value) => value !== picked);
    else this.addValue(wordIn(selector) ?? type, { select: selector, type }, column);
  }

  /** `column` has the keys that would read the same in every row of its table. */
  addValue(wanted, spec, column) {
    this.values.push({ name: this.freeName(wanted), spec, column });
  }

  /** A name that came from its row gives way to the column's heading. */
  widenToColumn(value) {
    const { spec, column } = value;
    if (value.name === wordIn(spec.select ?? "")) value.name = this.freeName(wordIn(column.select) ?? "rows", value);
    Object.assign(spec, column);
  }

  freeName(wanted, own) {
    const isTaken = (name) => this.values.some((value) => value !== own && value.name === name);
    let name = wanted;
    for (let number = 2; isTaken(name); number++) name = `${wanted}_${number}`;
    return name;
  }

  toggleNode(node) {
    const picked = this.ruleAt(node);
    if (picked) this.rules = this.rules.filter((rule) => rule !== picked);
    else this.addRule({ kind: "selector", text: node.exclusion });
  }

  addRule(rule) {
    if (!this.rules.some(({ kind, text }) => kind === rule.kind && text === rule.text)) this.rules.push(rule);
  }
}

/** The last id, class or attribute value in a selector, which usually says what the node is. */
function wordIn(selector) {
  return [...selector.matchAll(/(?:[.#]|=["'])([A-Za-z][\w-]*)/g)].at(-1)?.[1].toLowerCase().replaceAll("-", "_");
}

/** A value's one condition as a kind and an operand. With several, the kind is empty. */
export function conditionOf(spec) {
  const conditions = listed(spec.alert ?? "change");
  if (conditions.length !== 1) return ["", ""];
  return typeof conditions[0] === "string" ? [conditions[0], ""] : (Object.entries(conditions[0] ?? {})[0] ?? ["", ""]);
}
