// Finds the boxes that `screenshot` outlines: values, exclusions, and likely nodes for a selector that matches nothing.
// It needs the engine's lookalikes.js.

const MOST_BOXES = 200;
const LABELLED_ONCE = ["value", "row", "key", "cell"];

function outlines({ values, exclude, wait_for: waitFor, ...options }) {
  const finder = new Finder(document);
  const sight = new Sight(finder, exclude, options);
  const boxes = [];
  const add = (kind, label, nodes) => {
    // A label on each of a table's rows would cover the row above.
    nodes.slice(0, MOST_BOXES).forEach((node, i) => boxes.push({ kind, label: i && LABELLED_ONCE.includes(kind) ? "" : label, ...boxOf(node) }));
  };
  const visible = (selector) => finder.nodes(selector).filter((node) => sight.isVisible(node));
  const nearestVisible = (node) => (!parentOf(node) || sight.isVisible(node) ? node : nearestVisible(parentOf(node)));

  const outlineCells = (name, spec, rows) => {
    const inRow = (row, part) => {
      const matched = part.select ? finder.all(part.select, row) : [];
      return Array.isArray(matched) ? counting(sight, matched, { hidden: spec.hidden, ...part }).nodes : [];
    };
    const keyOf = (row) => (spec.key ? inRow(row, { select: spec.key })[0] : linkNode(sight, spec.link, row));
    add("key", spec.key ? "key" : "link", rows.map(keyOf).filter(Boolean));
    const keyed = spec.key && !Array.isArray(finder.all(spec.key, rows[0])) ? rows : rows.filter(keyOf);
    for (const [label, part] of Object.entries(spec.fields ?? (spec.link ? {} : { value: spec }))) {
      const cells = keyed.map((row) => inRow(row, part));
      add("cell", label, cells.flat());
      const isRequired = part.select && !part.optional && !["count", "exists"].includes(part.type);
      const lacking = keyed.find((row, i) => isRequired && !cells[i].length && Array.isArray(finder.all(part.select, row)));
      if (lacking) add("miss", `${name}: no ${label} in this row`, [lacking]);
    }
  };

  add("excluded", "excluded", [...sight.excluded]);
  const wanted = [...Object.entries(values), ...waitFor.map((select) => ["wait_for", { select }])];
  for (const [name, spec] of wanted) {
    const selector = spec.rows ?? spec.select;
    if (!selector) continue;
    const matched = finder.nodes(selector);
    const { nodes } = counting(sight, matched, spec);
    add(spec.rows ? "row" : "value", name, nodes);
    if (spec.rows && nodes.length) outlineCells(name, spec, nodes.slice(0, MOST_BOXES));
    if (nodes.length || !Array.isArray(finder.all(selector))) continue;
    const [excluded, hidden] = [true, false].map((is) => matched.filter((node) => sight.isExcluded(node) === is));
    add("miss", `${name}: excluded`, excluded);
    add("miss", `${name}: hidden in here`, [...new Set(hidden.map(nearestVisible))]);
    if (matched.length) continue;
    for (const other of lookalikes(sight, selector)) add("hint", `${name}: ${other}?`, visible(other));
    for (const frame of visible("iframe")) add("hint", `needs frame: ${describeNode(frame)}`, [frame]);
  }
  return boxes;
}

function frameCorner(selector) {
  const frame = browserwatch.frameElement(selector);
  const { x, y } = boxOf(frame);
  return { x: x + frame.clientLeft, y: y + frame.clientTop };
}

Object.assign(browserwatch, { outlines, frameCorner });
