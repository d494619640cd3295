// Tells the items of a listing apart, so that what its pages show is gathered once.

// Two 32-bit FNV-1a sums, since one alone would collide among 100,000 items.
function checksum(text) {
  let [one, other] = [0x811c9dc5, 0x9747b28c];
  for (let at = 0; at < text.length; at++) {
    one = Math.imul(one ^ text.charCodeAt(at), 0x01000193);
    other = Math.imul(other ^ text.charCodeAt(at), 0x5bd1e995);
    other ^= other >>> 15;
  }
  return `${(one >>> 0).toString(36)}.${(other >>> 0).toString(36)}`;
}

const ITEM_TAGS = "li, tr, article, [role=row], [role=listitem]";
const MAX_ITEM_DEPTH = 8;
const kindOf = (element) => CSS.escape(element.localName) + (element.classList[0] ? `.${CSS.escape(element.classList[0])}` : "");

// Returns the row or card that an element lies in, or the element itself.
function itemOf(element) {
  for (let at = element, depth = 0; at && at !== document.body && depth < MAX_ITEM_DEPTH; at = parentOf(at), depth++) {
    if (at.matches(ITEM_TAGS)) return at;
    const neighbours = at.matches("td, th, span, b, i, img") ? [] : [at.previousElementSibling, at.nextElementSibling];
    if (neighbours.some((one) => one && kindOf(one) === kindOf(at))) return at;
  }
  return element;
}

// A link's query is left out, as it often holds the item's place in the list or a token.
function itemChecksum(item) {
  const link = item.matches("a[href]") ? item : item.querySelector("a[href]");
  return checksum(`${item.textContent} ${link?.pathname ?? ""} ${item.querySelector("img")?.alt ?? ""}`);
}

// Returns, for a page of a listing:
// `nodes`: for each piece of a value, checksums of its node and of the item around that;
// `kinds`: selectors for the items around values that most items may lack, such as a "Sale" badge;
// `items`: checksums of all such items or, until a value of that sort has matched, of the page.
function describeListing(sight, values, knownKinds) {
  const [nodes, kinds, checksums] = [{}, new Set(), new Map()];
  const checksumOf = (item) => checksums.get(item) ?? checksums.set(item, itemChecksum(item)).get(item);
  let [hasMatch, isSparse] = [false, false];
  for (const [name, spec] of Object.entries(values)) {
    const matched = spec.rows || spec.select ? sight.finder.all(spec.rows ?? spec.select) : null;
    if (!Array.isArray(matched)) continue;
    const isTally = spec.type === "count" || spec.type === "exists";
    const mayLack = isTally || (spec.optional && (spec.type === "list" || spec.rows));
    const counted = counting(sight, matched, spec).nodes.filter((node) => !spec.attribute || node.hasAttribute?.(spec.attribute));
    hasMatch ||= counted.length > 0 && Boolean(isTally || spec.rows || spec.type === "list");
    isSparse ||= mayLack;
    if (spec.rows) continue;
    nodes[name] = counted.map((node) => {
      const element = node instanceof Element ? node : (parentOf(node) ?? document.documentElement);
      const item = itemOf(element);
      if (mayLack && item !== element && item.parentElement) kinds.add(`${kindOf(item.parentElement)} > ${kindOf(item)}`);
      return [checksum(spec.attribute ? node.getAttribute(spec.attribute) : (node.textContent ?? "")), checksumOf(item)];
    });
  }
  const selectors = knownKinds.length ? knownKinds : [...kinds].slice(0, 3);
  const items = selectors.flatMap((selector) => sight.finder.nodes(selector)).map(checksumOf);
  if (isSparse && !hasMatch && !selectors.length) items.push(checksum(document.body?.innerText ?? ""));
  return { nodes, kinds: selectors, items };
}
