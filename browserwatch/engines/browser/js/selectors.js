// Writes a selector that matches one element and no other. It asks an index, never the page, whether a trait is
// unique, and builds on what it found for the ancestors, so naming every element takes time in step with their number.
// A step that goes by position also pins what it counts among, so that a shifted layout gives no match, not a neighbour.

const MAX_ANCESTORS = 12, MAX_TRAITS = 4, LABEL_REACH = 12;
const cheapest = (names) => names.reduce((best, name) => (!best || name.cost < best.cost ? name : best), null);
const byCost = (one, other) => one.cost - other.cost;
// XPath can't enter a shadow root, and in XHTML it would need namespaces.
const takesXPath = (element) => element.getRootNode() === document && document.contentType === "text/html";
const ROWS = "li, tr, article, [role=row], [role=listitem]";

// A name is {css, xpath, cost, words, labels}, with either spelling missing if it has none.
const WHOLE_PAGE = { css: "", xpath: "", cost: 0, words: [], labels: [] };

function extended(name, step, cssJoint, xpathJoint) {
  const has = (one) => typeof one === "string";
  return {
    css: has(name.css) && step.css ? (name.css && name.css + cssJoint) + step.css : null,
    xpath: has(name.xpath) && step.xpath ? name.xpath + xpathJoint + step.xpath : null,
    cost: name.cost + step.cost + 0.3,
    words: step.word ? [...name.words, step.word] : name.words,
    labels: step.label ? [...name.labels, step.label] : name.labels,
  };
}

class Namer {
  constructor(finder) {
    this.index = new TraitIndex(finder);
    this.names = new Map();
    this.anchors = new Map();
    this.positions = new Map();
    this.paths = new Map();
  }

  // The best few, as [selector, cost]. With `byOwnLabel`, those that rest on words inside the element; else the others.
  selectors(element, text, byOwnLabel = false) {
    const usable = this.#namesOf(element).filter(
      ({ words, labels }) =>
        labels.some((label) => this.index.holds(element, label)) === byOwnLabel && !words.some((word) => echoes(word, text)),
    );
    if (!byOwnLabel && !usable.some((name) => name.css)) usable.push(this.#path(element));
    const chosen = [...usable.slice(0, byOwnLabel ? 1 : 2), usable.find((name) => name.css)].filter(Boolean);
    return [...new Map(chosen.map((name) => [name.css ?? name.xpath, name.cost]))];
  }

  // Selectors that it shares with others of its kind.
  kinds(element) {
    return this.index.facts.get(element).traits.filter(({ cost, isTag }) => cost <= COSTS.stem && !isTag).map(({ css }) => css);
  }

  #namesOf(element) {
    return remembered(this.names, element, () => {
      const { traits, labels, place, end } = this.index.facts.get(element);
      const says = end - place <= LABEL_REACH ? element.textContent.slice(0, 100) : "";
      const lasting = traits.filter(({ word, isTag }) => !isTag && !echoes(word, says)).sort(byCost).slice(0, MAX_TRAITS);
      const parent = parentOf(element);
      const names = [...lasting, traits.at(-1), ...labels.slice(0, 1)].flatMap((trait) => this.#scoped(trait, parent));
      if (lasting.length) names.push(...this.#byContrast(element, lasting[0]));
      names.push(...this.#byPosition(element, parent));
      if (takesXPath(element)) names.push(...this.#byInnerLabel(element), ...this.#byLabelBefore(element), ...this.#byColumn(element));
      else for (const name of names) name.xpath = null;
      const sorted = names.filter((name) => name.css || name.xpath).sort(byCost);
      const firstCss = sorted.findIndex((name) => name.css);
      return sorted.filter((_, rank) => rank < 6 || rank === firstCss);
    });
  }

  // What the names of an element's descendants build on: its best name, and its best in CSS.
  anchorsOf(element) {
    return remembered(this.anchors, element, () => {
      const names = this.#namesOf(element);
      return [...new Set([names[0], names.find((name) => name.css)])].filter(Boolean);
    });
  }

  // The trait on its own, or after the best of the ancestors within which it is unique.
  #scoped(trait, nearest) {
    const names = [];
    for (let scope = nearest, climbed = 0; scope && climbed < MAX_ANCESTORS; scope = parentOf(scope), climbed++) {
      if (this.index.count(trait, scope) !== 1) break;
      // The further a common tag is looked for, the likelier a second one turns up.
      const step = trait.cost >= COSTS.tag && !trait.label ? { ...trait, cost: trait.cost - 3 + climbed * 1.5 } : trait;
      names.push(...this.anchorsOf(scope).map((anchor) => extended(anchor, step, " ", "//")));
    }
    if (this.index.count(trait) === 1) {
      const step = trait.isTag && trait.cost >= COSTS.tag ? { ...trait, cost: trait.cost + 5 } : trait;
      names.push(extended(WHOLE_PAGE, step, "", "//"));
    }
    const spelt = names.filter((name) => name.css || name.xpath);
    return [...new Set([cheapest(spelt), cheapest(spelt.filter((name) => name.css))])].filter(Boolean);
  }

  // One of two that share a trait, by what only the other has: `.price:not(.old)`.
  #byContrast(element, trait) {
    let scope = parentOf(element);
    for (let climbed = 0; scope && this.index.count(trait, scope) === 1 && climbed < MAX_ANCESTORS; climbed++) {
      scope = parentOf(scope);
    }
    if (!scope || this.index.count(trait, scope) !== 2) return [];
    const other = this.index.having(trait, scope).find((one) => one !== element);
    for (let at = other; at && !this.index.holds(at, element); at = at.parentElement) {
      const marks = this.kinds(at).map((kind) => (at === other ? kind : `${kind} *`));
      const mark = marks.find((one) => other.matches(one) && !element.matches(one));
      if (!mark) continue;
      const step = { ...trait, css: `${trait.css}:not(${mark})`, xpath: null, cost: trait.cost + COSTS.looks };
      return this.anchorsOf(scope).map((anchor) => extended(anchor, step, " "));
    }
    return [];
  }

  #byPosition(element, parent) {
    const step = this.position(element);
    return parent ? this.anchorsOf(parent).map((anchor) => extended(anchor, step, " > ", "/")) : [this.#path(element)];
  }

  // Its number among the siblings of its tag, and those siblings.
  #place(element) {
    if (!this.positions.has(element)) {
      const siblings = [...element.parentNode.children];
      for (const alike of Map.groupBy(siblings, (one) => one.localName).values()) {
        alike.forEach((one, index) => this.positions.set(one, [index + 1, alike]));
      }
    }
    return this.positions.get(element);
  }

  position(element) {
    const [nth, alike] = this.#place(element);
    const [tag, host] = [xpathTag(element), parentOf(element)?.shadowRoot];
    // A host has two sets of children, and only those outside its shadow root have a parent element.
    const side = host?.host.firstElementChild ? (element.parentElement ? ":is(* > *)" : ":not(* > *)") : "";
    const css = CSS.escape(element.localName) + side;
    if (alike.length === 1) return { css, xpath: tag, cost: COSTS.tag };
    const [cssPin, xpathPin] = this.#leadsList(nth, alike)
      ? ["", ""]
      : [`:nth-last-of-type(${alike.length - nth + 1})`, `[last()=${alike.length}]`];
    return { css: `${css}:nth-of-type(${nth})${cssPin}`, xpath: tag && `${tag}${xpathPin}[${nth}]`, cost: COSTS.position };
  }

  // The first row of a list, below any headings, is still that however many rows there are.
  #leadsList(nth, alike) {
    const isHeadings = (row) => row.localName === "tr" && !row.querySelector(":scope > td");
    if (nth !== 1 + isHeadings(alike[0])) return false;
    const isCard = (one, kind) => one.localName !== "td" && one.firstElementChild && one.matches(kind);
    const areCards = (kind) => alike.length > 2 && alike.every((one) => isCard(one, kind));
    return alike[0].matches(ROWS) || this.kinds(alike[0]).some(areCards);
  }

  // Positions all the way down, for when nothing else will do.
  #path(element) {
    return remembered(this.paths, element, () => {
      const parent = parentOf(element);
      if (!parent) return extended(WHOLE_PAGE, { css: ":root", xpath: "*", cost: COSTS.landmark }, "", "/");
      return extended(this.#path(parent), this.position(element), " > ", "/");
    });
  }

  // The element as found from a label near its start: the row that says "Price", the card titled "Grinder".
  #byInnerLabel(element, fromItself = false) {
    const { place, end } = this.index.facts.get(element);
    const names = [];
    let passed = 0;
    for (const inner of this.index.elements.slice(place + !fromItself, Math.min(end, place + LABEL_REACH))) {
      const [label] = this.index.facts.get(inner).labels;
      if (!label || inner.getRootNode() !== document || !inner.checkVisibility()) continue;
      let [way, cost] = ["", passed++ * 1.5];
      for (let at = inner; at !== element; at = at.parentElement) [way, cost] = [`${way}/..`, cost + 0.4];
      for (const name of this.#scoped(label, parentOf(element))) {
        names.push({ ...name, xpath: name.xpath + way, cost: name.cost + cost, isPlain: label.isPlain });
      }
      if (passed === 3) break;
    }
    return names;
  }

  #byLabelBefore(element) {
    const [before, tag] = [element.previousElementSibling, xpathTag(element)];
    if (!before || !tag) return [];
    const opens = !before.previousElementSibling;
    const isPair = before.localName === "dt" || (tag === "td" && opens && !element.nextElementSibling);
    const { place, end } = this.index.facts.get(before);
    if (end - place > LABEL_REACH || (tag === "td" && !opens && before.localName !== "th")) return [];
    // Among labels of another tag it must stand alone after its own. Otherwise as many must follow the label as now.
    const [nth, alike] = this.#place(element);
    const xpath = [before, element.nextElementSibling].some((one) => one?.localName === tag)
      ? `following-sibling::${tag}[last()=${alike.length - nth + 1}][1]`
      : `following-sibling::*[1]/self::${tag}[not(following-sibling::*[1]/self::${tag})]`;
    return this.#byInnerLabel(before, true).map((name) => {
      // Words in the middle of a run of siblings are as likely another value as a label.
      const cost = isPair ? 0 : opens || name.isPlain ? 5 : 9;
      return extended(name, { xpath, cost }, "", "/");
    });
  }

  #byColumn(cell) {
    const step = this.columnStep(cell);
    return step ? this.anchorsOf(cell.parentElement).map((row) => extended(row, step, "", "/")) : [];
  }

  // From a row to its cell under a heading, wherever that column moves. It matches nothing if the heading goes, or if
  // the row and the headings differ in length.
  columnStep(cell) {
    const table = cell.localName === "td" && cell.cellIndex > 0 ? cell.closest("table") : null;
    const headings = table?.rows[0]?.cells;
    if (!headings || headings.length !== cell.parentElement.cells.length || table.rows[0] === cell.parentElement) return null;
    const heading = headings[cell.cellIndex];
    const { place, end } = this.index.facts.get(heading);
    const inside = this.index.elements.slice(place, Math.min(end, place + LABEL_REACH));
    const [label] = inside.flatMap((one) => this.index.facts.get(one).labels);
    if (heading.localName !== "th" || !label || this.index.count(label, table) !== 1) return null;
    const climb = label.label === heading ? "" : "/ancestor::th[1]";
    const linesUp = "last()=count(ancestor::table[1]/descendant::tr[1]/*)";
    const xpath = `*[position()>1 and ${linesUp}][count(ancestor::table[1]//${label.xpath}${climb}/preceding-sibling::*)]`;
    return { xpath, cost: 3.5, label: label.label };
  }
}
