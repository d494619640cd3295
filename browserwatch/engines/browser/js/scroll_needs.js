// Works out what scrolling a monitor's values need. It runs with every reading; scrolling.js is loaded only if needed.
//
// A need is [kind, selector]. `page` is a pass through the whole document, `range` is one along a selector's nodes and
// through their panes, and `node` brings one node into view.

// The library is evaluated again when it gains a file, so what must last is kept on the world's global object.
const scrollState = (globalThis.browserwatchScrolling ??= { met: new Set(), copies: [] });

const needKey = (need, exclude) => JSON.stringify([need, exclude]);
const drawnParent = (node) => node.assignedSlot ?? parentOf(node);
const isWindowBox = (element) => element === document.documentElement || element === document.scrollingElement;

function ancestorsOf(node) {
  const found = [];
  for (let at = drawnParent(node); at; at = drawnParent(at)) found.push(at);
  return found;
}

// A pane scrolls up and down by itself. `overflows` says which values of `overflow-y` count.
function isPane(element, overflows = /auto|scroll/) {
  if (isWindowBox(element) || !element.clientHeight || element.scrollHeight <= element.clientHeight + 4) return false;
  const isWindows = element === document.body && getComputedStyle(document.documentElement).overflowY === "visible";
  return !isWindows && overflows.test(getComputedStyle(element).overflowY);
}

function visibleElements(sight, selector) {
  const elements = sight.finder.nodes(selector).map((node) => (node instanceof Element ? node : parentOf(node)));
  return elements.filter((element) => element && !sight.isExcluded(element) && sight.isVisible(element));
}

function needOf(sight, spec) {
  const selector = spec.rows ?? spec.select;
  if (spec.product) return null;
  if (!selector || !sight.finder.nodes(selector).length) return ["page"];
  const elements = visibleElements(sight, selector);
  if (!elements.length) return spec.hidden || spec.attribute || spec.json_path || spec.source === "html" ? null : ["page"];
  if (spec.type === "exists" && !spec.regex) return null;
  const [first, last] = [elements[0], elements.at(-1)];
  const [{ top }, { bottom, height }] = [first.getBoundingClientRect(), last.getBoundingClientRect()];
  const anyPane = (element) => isPane(element, /auto|scroll|hidden/) && element.clientHeight > 50;
  const isMany = Boolean(spec.rows) || spec.type === "list" || spec.type === "count" || elements.length > 1;
  if (height > innerHeight || anyPane(first) || descendants(first).some(anyPane)) return ["range", selector];
  // A frame can't tell whether it is in view itself. A recycling list draws its rows as far as the window's edge.
  const isInView = window === window.top && top >= 0 && bottom + (isMany ? height : 0) <= innerHeight;
  return isInView && !ancestorsOf(last).some(anyPane) ? null : [isMany ? "range" : "node", selector];
}

// Returns the needs that have not been met in this document yet. A frame may get its address only once it is in view.
function scrollNeeds(sight, values, frames, exclude, isAwaiting) {
  const specs = [...Object.values(values), ...frames.map((select) => ({ select }))];
  const needs = [...specs.map((spec) => needOf(sight, spec)), isAwaiting && ["page"]];
  return needs.filter((need) => need && !scrollState.met.has(needKey(need, exclude)));
}
