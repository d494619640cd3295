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

  /** Picking the same node again undoes it. */
  toggleValue({ selector, type }) {
    const others = this.values.filter(({ spec }) => spec.select !== selector);
    if (others.length < this.values.length) this.values = others;
    else this.addValue(wordIn(selector) ?? type, { select: selector, type });
  }

  addValue(wanted, spec) {
    this.values.push({ name: this.freeName(wanted), spec });
  }

  freeName(wanted, own) {
    const isTaken = (name) => this.values.some((value) => value !== own && value.name === name);
    let name = wanted;
    for (let number = 2; isTaken(name); number++) name = `${wanted}_${number}`;
    return name;
  }

  toggleNode({ exclusion }) {
    const others = this.rules.filter(({ kind, text }) => kind !== "selector" || text !== exclusion);
    this.rules = others.length < this.rules.length ? others : [...others, { kind: "selector", text: exclusion }];
  }

  addRule(rule) {
    if (!this.rules.some(({ kind, text }) => kind === rule.kind && text === rule.text)) this.rules.push(rule);
  }
}

/** The last id, class or attribute value in a selector, which usually says what the node is. */
function wordIn(selector) {
  return [...selector.matchAll(/(?:[.#]|=["']?)([A-Za-z][\w-]*)/g)].at(-1)?.[1].toLowerCase().replaceAll("-", "_");
}

/** A value's one condition as a kind and an operand. With several, the kind is empty. */
export function conditionOf(spec) {
  const conditions = listed(spec.alert ?? "change");
  if (conditions.length !== 1) return ["", ""];
  return typeof conditions[0] === "string" ? [conditions[0], ""] : (Object.entries(conditions[0] ?? {})[0] ?? ["", ""]);
}
