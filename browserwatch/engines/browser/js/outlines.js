// Where values lie on the page, and where they may have gone when a selector misses.

function likeness(one, other) {
  const pairs = (word) => new Set(Array.from(` ${word}`, (_, i) => ` ${word} `.toLowerCase().slice(i, i + 2)));
  const [a, b] = [pairs(one), pairs(other)];
  const shared = [...a].filter((pair) => b.has(pair)).length;
  const within = one.length > 3 && other.toLowerCase().includes(one.toLowerCase());
  return Math.max((2 * shared) / (a.size + b.size), within ? 0.7 : 0);
}

// Selectors that do match, and that resemble the last class or id in one that doesn't.
function lookalikes(sight, selector) {
  const wanted = [...selector.matchAll(isXPath(selector) ? /['"]([\w-]+)['"]/g : /[.#]([\w-]+)/g)].at(-1)?.[1];
  if (!wanted) return [];
  const names = new Set();
  for (const element of sight.finder.elements) {
    if (element.id) names.add(`#${CSS.escape(element.id)}`);
    for (const name of element.classList) names.add(`.${CSS.escape(name)}`);
  }
  return [...names]
    .map((name) => ({ name, score: likeness(wanted, name.slice(1, 60)) }))
    .filter(({ name, score }) => score >= 0.5 && name !== selector)
    .sort((a, b) => b.score - a.score)
    .slice(0, 20)
    .filter(({ name }) => sight.finder.nodes(name).some((node) => sight.isVisible(node)))
    .slice(0, 3)
    .map(({ name }) => name);
}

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
    const [shaded, hidden] = [true, false].map((is) => matched.filter((node) => sight.isExcluded(node) === is));
    add("miss", `${name}: excluded`, shaded);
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

Object.assign(browserwatch, { outlines, frameCorner, lookalikes: (selector) => lookalikes(plainSight(), selector) });
