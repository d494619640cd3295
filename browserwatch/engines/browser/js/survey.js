// Lists what a page shows: each visible element with its text, its place and its selectors. It needs traits.js,
// trait_index.js and selectors.js. The result has the shape of the reader's `Survey`.

// An element is read whole only if it is small, or every level of a page would read it all again.
const SMALL = { elements: 60, characters: 400 }, PARAGRAPH = { elements: 200, characters: 5000 }, PREVIEW = 200;

// Notes which element each run of text comes from.
class FragmentWriter {
  fragments = [];
  open = null;

  constructor(placeOf) {
    this.placeOf = placeOf;
  }

  text(text, node) {
    const owner = node ? this.placeOf(node) : null;
    if (this.open?.node === owner) this.open.text += text;
    else if (text.trim()) this.fragments.push((this.open = { text, node: owner, ends_line: false }));
  }

  gap(gap) {
    if (gap) this.open = null;
    if (gap === "\n" && this.fragments.length) this.fragments.at(-1).ends_line = true;
  }
}

function intersection(box, frame) {
  const [x, y] = [Math.max(box.x, frame.x), Math.max(box.y, frame.y)];
  const width = Math.min(box.x + box.width, frame.x + frame.width) - x;
  const height = Math.min(box.y + box.height, frame.y + frame.height) - y;
  return { x, y, width: Math.max(width, 0), height: Math.max(height, 0) };
}

// The elements that are drawn, parents first, each with how much it holds.
function drawnElements(sight, most) {
  const entries = [];
  const visit = (element, parent, pane, lang) => {
    const { gone, style } = sight.drawingOf(element);
    lang = element.getAttribute("lang") || lang;
    const entry = { element, parent, lang, elements: 1, characters: 0, speaks: false, parts: [] };
    if (gone || (NEVER_TEXT.has(element.localName) && element.localName !== "iframe")) return null;
    if (entries.length >= most) return { ...entry, elements: Infinity };
    const place = entries.push(entry) - 1;
    if (style.position === "fixed" || style.position === "absolute") pane = null;
    entry.box = pane ? intersection(boxOf(element), pane) : boxOf(element);
    if (parent !== null && style.overflowY !== "visible" && !/^(inline|contents)$/.test(style.display)) pane = entry.box;
    for (const child of element.localName === "iframe" ? [] : childrenAsDrawn(element)) {
      if (child.nodeType === Node.TEXT_NODE && child.data.trim()) {
        entry.characters += child.data.trim().length;
        entry.speaks = true;
        entry.parts.push({ text: child.data.trim().slice(0, PREVIEW) });
      }
      const inner = child.nodeType === Node.ELEMENT_NODE && visit(child, place, pane, lang);
      if (!inner) continue;
      entry.elements += inner.elements;
      entry.characters += inner.characters;
      entry.parts.push(inner);
    }
    readEntry(sight, entry);
    return entry;
  };
  if (document.body) visit(document.body, null, null, document.documentElement.lang);
  return entries;
}

function readEntry(sight, entry) {
  const limit = entry.speaks ? PARAGRAPH : SMALL;
  entry.visible = sight.isVisible(entry.element);
  entry.whole = entry.elements <= limit.elements && entry.characters <= limit.characters;
  entry.text = entry.amount = "";
  if (!entry.visible || entry.element.localName === "iframe") return;
  if (entry.whole) {
    entry.text = textOf(sight, entry.element, {}).text;
    if (/\p{Nd}/u.test(entry.text)) entry.amount = textOf(sight, entry.element, { type: "number" }).text;
  } else {
    for (const { text } of entry.parts) {
      if (text && entry.text.length < PREVIEW) entry.text += `${text.trim().slice(0, PREVIEW)} `;
    }
    entry.text &&= `${entry.text.trim()}…`;
  }
}

// A survey is most wanted when a selector is wrong, so one that isn't valid just matches nothing.
function validNodes(finder, selector) {
  try {
    return finder.nodes(selector);
  } catch (error) {
    if (error instanceof BadSelector) return [];
    throw error;
  }
}

function survey({ values, exclude, javascript }, most, withFragments) {
  const finder = new Finder(document);
  const exclusions = exclude.filter((one) => one.tag || validNodes(finder, one).length);
  const sight = new Sight(finder, exclusions, { javascript, mostText: Infinity });
  const [namer, entries] = [new Namer(finder), drawnElements(sight, most)];
  const nodes = entries.map(({ element, parent, box, text, amount, lang, whole, visible }) => ({
    parent, text, amount, lang, whole, visible, ...box,
    tag: element.localName,
    is_block: !/^(inline|contents|table-cell)/.test(sight.drawingOf(element).display),
    excluded: sight.isExcluded(element),
    selectors: namer.selectors(element, whole ? text.slice(0, 100) : ""),
    by_own_label: amount ? namer.selectors(element, text, true) : [],
    kinds: namer.kinds(element),
    column: text ? namer.column(element) : {},
    values: [],
  }));

  const places = new Map(entries.map(({ element }, place) => [element, place]));
  const placeOf = (node) => (node ? (places.get(node) ?? placeOf(node.assignedSlot ?? parentOf(node))) : null);
  const fragments = {};
  for (const [name, spec] of withFragments ? Object.entries(values) : []) {
    const selector = spec.rows ?? spec.select;
    const roots = spec.product ? [] : selector ? counting(sight, validNodes(finder, selector), spec).nodes : [document.body];
    const writer = new FragmentWriter(placeOf);
    for (const root of roots.filter(Boolean)) {
      nodes[placeOf(root)]?.values.push(name);
      sight.write(root, writer, Boolean(spec.hidden));
      writer.gap("\n");
    }
    if (!spec.attribute && !spec.json_path && spec.source !== "html") fragments[name] = writer.fragments;
  }
  const height = Math.max(document.documentElement.scrollHeight, document.body?.scrollHeight ?? 0, innerHeight);
  return { nodes, fragments, height };
}

Object.assign(browserwatch, { survey });
