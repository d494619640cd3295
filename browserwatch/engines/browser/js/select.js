// Resolves selectors: XPath, and CSS that reaches into shadow roots.

class BadSelector extends Error {}

const isXPath = (selector) => /^(\/|\(|\.\.?\/|xpath:)/.test(selector);
// A form's fields hide the form's own properties of the same name.
const own = (node, name) => (node instanceof HTMLFormElement ? Reflect.get(HTMLElement.prototype, name, node) : node[name]);
const parentOf = (node) => own(node, "ownerElement") ?? own(node, "parentElement") ?? own(node, "parentNode")?.host ?? null;
const shadowOf = (node) => own(node, "shadowRoot");

// Returns every element below `scope`, including those in shadow roots, in document order.
function descendants(scope, found = []) {
  if (shadowOf(scope)) descendants(scope.shadowRoot, found);
  for (const element of scope.querySelectorAll("*")) {
    found.push(element);
    if (shadowOf(element)) descendants(element.shadowRoot, found);
  }
  return found;
}

// "a > b, c" becomes [[{combinator: "", compound: "a"}, {combinator: ">", compound: "b"}], [...]].
function parseCss(selector) {
  const alternatives = [[]];
  let depth = 0, part = { combinator: "", compound: "" };
  const close = () => {
    if (!part.compound) return;
    alternatives.at(-1).push(part);
    part = { combinator: " ", compound: "" };
  };
  for (const token of selector.match(/\\[0-9a-f]{1,6}\s?|\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^]/gi)) {
    if (token === "(" || token === "[") depth++;
    if (depth > 0 || !/^[\s>+~,]$/.test(token)) {
      part.compound += token;
    } else {
      close();
      if (token === ",") alternatives.push([]);
      else if (token.trim()) part.combinator = token;
    }
    if (token === ")" || token === "]") depth--;
  }
  close();
  return alternatives;
}

// A host counts as the parent of what is in its shadow root.
function matchesAcrossRoots(element, parts, index, scope) {
  const { compound, combinator } = parts[index];
  if (!(compound === ":scope" ? element === scope : element.matches(compound))) return false;
  if (index === 0) return true;
  const step = "+~".includes(combinator) ? (node) => node.previousElementSibling : parentOf;
  for (let other = step(element); other; other = step(other)) {
    if (matchesAcrossRoots(other, parts, index - 1, scope)) return true;
    if (combinator === ">" || combinator === "+") break;
  }
  return false;
}

// CSS ignores prefixes, so in a feed `title` matches <dc:title> too. That is wanted only where no <title> matches.
function withoutPrefixedTwins(elements, selector) {
  const named = new Set(selector.match(/[\w-]+/g));
  const unprefixed = new Set(elements.filter((element) => !element.prefix).map((element) => element.localName));
  return elements.filter(({ prefix, localName }) => !prefix || !named.has(localName) || !unprefixed.has(localName));
}

// Finds nodes in one document. It caches, so it must not outlive the task that made it.
class Finder {
  constructor(doc) {
    this.doc = doc;
    this.elements = descendants(doc);
    this.hasShadows = this.elements.some(shadowOf);
    this.compiled = new Map();
    // Set while text is read: an image was read as an icon, or a spinning reel was brought to its end.
    this.needsImages = this.hasStoppedReel = false;
  }

  // Returns nodes or, from XPath, a string, a number or a boolean.
  all(selector, scope = this.doc) {
    try {
      return isXPath(selector) ? this.#xpath(selector, scope) : this.#css(selector, scope);
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
      throw new BadSelector(`'${selector}' is not valid ${isXPath(selector) ? "XPath" : "CSS"}`);
    }
  }

  nodes(selector, scope) {
    const found = this.all(selector, scope);
    return Array.isArray(found) ? found : [];
  }

  #once(key, make) {
    if (!this.compiled.has(key)) this.compiled.set(key, make());
    return this.compiled.get(key);
  }

  #css(selector, scope) {
    if (selector === ":scope" && scope !== this.doc) return [scope];
    const native = [...scope.querySelectorAll(selector)];
    if (this.doc !== document) return withoutPrefixedTwins(native, selector);
    if (!this.hasShadows) return native;
    const alternatives = this.#once(selector, () => parseCss(selector));
    return (scope === this.doc ? this.elements : descendants(scope)).filter((element) =>
      alternatives.some((parts) => matchesAcrossRoots(element, parts, parts.length - 1, scope)),
    );
  }

  #xpath(selector, scope) {
    let path = selector.replace(/^xpath:\s*/, "");
    // Inside a row, //td means that row's cells.
    if (scope !== this.doc) path = path.replace(/("[^"]*"|'[^']*')|(?<=^|[(|,]\s*)\//g, (_, text) => text ?? "./");
    const namespaceOf = (prefix) => this.elements.find((element) => element.prefix === prefix)?.namespaceURI ?? "none:";
    const result = this.#once(`xpath:${path}`, () => this.doc.createExpression(path, namespaceOf));
    const any = result.evaluate(scope);
    if (any.resultType === XPathResult.NUMBER_TYPE) return any.numberValue;
    if (any.resultType === XPathResult.STRING_TYPE) return any.stringValue;
    if (any.resultType === XPathResult.BOOLEAN_TYPE) return any.booleanValue;
    const ordered = result.evaluate(scope, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: ordered.snapshotLength }, (_, i) => ordered.snapshotItem(i));
  }

  // Returns the elements that equal a chunk of HTML (given as a tree), apart from white space and attribute order.
  like(chunk) {
    const squeezed = (text) => text.replace(/\s+/g, "");
    const words = (text) => text.trim().split(/\s+/).sort().join(" ");
    const same = (element, wanted) =>
      element.localName.toLowerCase() === wanted.tag &&
      Object.entries(wanted.attributes).every(
        ([name, value]) => element.hasAttribute(name) && words(element.getAttribute(name)) === words(value),
      ) &&
      squeezed(element.textContent) === squeezed(wanted.text) &&
      (squeezed(wanted.text) || wanted.children.every((child, i) => element.children[i] && same(element.children[i], child)));
    return this.elements.filter((element) => same(element, chunk));
  }
}
