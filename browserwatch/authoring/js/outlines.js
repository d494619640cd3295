// Finds the boxes that `screenshot` outlines: values, exclusions, and likely nodes for a selector that matches nothing.
// It needs the engine's lookalikes.js.

function outlines({ values, exclude, wait_for: waitFor, ...options }) {
  const finder = new Finder(document);
  const sight = new Sight(finder, exclude, options);
  const boxes = [];
  const add = (kind, label, nodes) => {
    // A label on each of a table's rows would cover the row above.
    nodes.slice(0, 200).forEach((node, i) => boxes.push({ kind, label: i && kind === "value" ? "" : label, ...boxOf(node) }));
  };
  const visible = (selector) => finder.nodes(selector).filter((node) => sight.isVisible(node));
  const nearestVisible = (node) => (!parentOf(node) || sight.isVisible(node) ? node : nearestVisible(parentOf(node)));

  add("excluded", "excluded", [...sight.excluded]);
  const wanted = [...Object.entries(values), ...waitFor.map((select) => ["wait_for", { select }])];
  for (const [name, spec] of wanted) {
    const selector = spec.rows ?? spec.select;
    if (!selector) continue;
    const matched = finder.nodes(selector);
    const { nodes } = counting(sight, matched, spec);
    add("value", name, nodes);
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
