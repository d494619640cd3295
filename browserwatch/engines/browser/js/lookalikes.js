// Finds class names and ids that resemble those in a selector which matches nothing.

// Returns a score from 0 to 1, by the pairs of letters that two names share.
function similarity(one, other) {
  const pairs = (word) => new Set(Array.from(` ${word}`, (_, i) => ` ${word} `.toLowerCase().slice(i, i + 2)));
  const [a, b] = [pairs(one), pairs(other)];
  const shared = [...a].filter((pair) => b.has(pair)).length;
  const within = one.length > 3 && other.toLowerCase().includes(one.toLowerCase());
  return Math.max((2 * shared) / (a.size + b.size), within ? 0.7 : 0);
}

// Returns selectors that do match, and that resemble the last class or id in one that doesn't.
function lookalikes(sight, selector) {
  const wanted = [...selector.matchAll(isXPath(selector) ? /['"]([\w-]+)['"]/g : /[.#]([\w-]+)/g)].at(-1)?.[1];
  if (!wanted) return [];
  const names = new Set();
  for (const element of sight.finder.elements) {
    if (element.id) names.add(`#${CSS.escape(element.id)}`);
    for (const name of element.classList) names.add(`.${CSS.escape(name)}`);
  }
  return [...names]
    .map((name) => ({ name, score: similarity(wanted, name.slice(1, 60)) }))
    .filter(({ name, score }) => score >= 0.5 && name !== selector)
    .sort((a, b) => b.score - a.score)
    .slice(0, 20)
    .filter(({ name }) => sight.finder.nodes(name).some((node) => sight.isVisible(node)))
    .slice(0, 3)
    .map(({ name }) => name);
}

Object.assign(browserwatch, { lookalikes: (selector) => lookalikes(plainSight(), selector) });
