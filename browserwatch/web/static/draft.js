// A monitor's settings while they are edited. Keys that the panels don't know pass through untouched.

const asList = (given) => [given ?? []].flat();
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
    this.rules = [...asList(exclude).map((one) => ruleFrom("exclude", one)), ...asList(ignore).map((one) => ruleFrom("ignore", one))];
  }

  get settings() {
    const settings = { ...this.others };
    if (this.values.length) settings.values = Object.fromEntries(this.values.map(({ name, spec }) => [name, spec]));
    for (const { kind, text } of this.rules.filter((rule) => rule.text.trim())) {
      (settings[KEYS[kind]] ??= []).push(kind === "selector" || kind === "text" ? text : { [kind]: text });
    }
    return settings;
  }

  /** Returns the value that reads this node, alone or with its column. */
  valueAt({ selector, column, frame }) {
    const reads = ({ rows, select }) => (rows ? rows === column.rows && select === column.select : select === selector);
    return this.values.find(({ spec }) => (spec.frame ?? "") === frame && reads(spec));
  }

  ruleAt({ selector, exclusion }) {
    return this.rules.find(({ kind, text }) => kind === "selector" && [selector, exclusion].includes(text));
  }

  /** Tracks the node as a value, or stops tracking it. */
  toggleValue(node) {
    const { selector, type, column, unit, frame } = node;
    const spec = { ...(frame && { frame }), select: selector, type, ...(unit && type === "number" && { unit }) };
    const picked = this.valueAt(node);
    if (picked) this.values = this.values.filter((value) => value !== picked);
    else this.addValue(nameFromSelector(selector) ?? type, spec, column);
  }

  /** Adds a value. `column` has the keys that would read the same in every row of its table. */
  addValue(wanted, spec, column) {
    this.values.push({ name: this.freeName(wanted), spec, column });
  }

  /** Makes the value read its whole column. A name that was made from its row is replaced by the column's heading. */
  widenToColumn(value) {
    const { spec, column } = value;
    if (value.name === nameFromSelector(spec.select ?? "")) value.name = this.freeName(nameFromSelector(column.select) ?? "rows", value);
    // Other rows may be in other units.
    Object.assign(spec, column, { unit: undefined });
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

/** Returns the last id, class or attribute value in a selector, which usually says what the node is. */
function nameFromSelector(selector) {
  return [...selector.matchAll(/(?:[.#]|=["'])([A-Za-z][\w-]*)/g)].at(-1)?.[1].toLowerCase().replaceAll("-", "_");
}

/** Returns the kind and operand of a value's condition. The kind is empty if there are several, or an `if`. */
export function conditionOf(spec) {
  const conditions = asList(spec.alert ?? "change");
  if (conditions.length !== 1 || conditions[0]?.if) return ["", ""];
  return typeof conditions[0] === "string" ? [conditions[0], ""] : (Object.entries(conditions[0] ?? {})[0] ?? ["", ""]);
}
