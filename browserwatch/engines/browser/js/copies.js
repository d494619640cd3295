// Copies rows as they are drawn, and stands the copies in for a list that holds only some of its rows at a time.
// Selectors, exclusions and text then work on the whole list as they do on any other.

const isCustom = (element) => element.localName.includes("-");
const elementChildren = (element) => [...childrenAsDrawn(element)].filter((child) => child instanceof Element);

// A custom element would draw itself anew, and empty. Its namesake in another namespace stays as it is made.
function shallowCopy(element) {
  if (element.localName === "slot") return Object.assign(document.createElement("span"), { style: "display: contents" });
  if (!isCustom(element)) return element.cloneNode(false);
  const copy = document.createElementNS("urn:browserwatch", element.localName);
  for (const { name, value } of element.attributes) if (/^(?!on)[a-z][\w-]*$/.test(name)) copy.setAttribute(name, value);
  return copy;
}

// `inShadow` is true below a shadow root, whose styles the copy won't have.
function deepCopy(node, onCopy, inShadow = false) {
  if (!(node instanceof Element)) return node.cloneNode();
  if (node.matches("script, style, iframe, video, audio, object")) return "";
  const display = (inShadow || isCustom(node)) && getComputedStyle(node).display;
  if (display === "none") return "";
  const copy = node.matches("select, svg") ? node.cloneNode(true) : shallowCopy(node);
  if (!copy.firstChild) copy.append(...[...childrenAsDrawn(node)].map((child) => deepCopy(child, onCopy, inShadow || Boolean(shadowOf(node)))));
  if (display && copy.style) copy.style.display = display;
  else if (display && !display.startsWith("inline")) copy.append(document.createElement("br"));
  onCopy?.(copy, node);
  return copy;
}

// Finds an element again by its position, if the page has replaced it or one of its ancestors.
class Place {
  constructor(element) {
    this.path = [element, ...ancestorsOf(element)].map((node) => {
      const parent = drawnParent(node);
      return { node, index: parent ? elementChildren(parent).indexOf(node) : 0 };
    });
  }

  get element() {
    const depth = this.path.findIndex(({ node }) => node.isConnected);
    return this.path.slice(0, depth).reduceRight((at, { index }) => at && elementChildren(at)[index], this.path[depth]?.node);
  }
}

// Takes an element's place. `show` is called before every reading, since the page may have drawn over it.
class StandIn {
  constructor(place, children) {
    Object.assign(this, { place, children, copy: shallowCopy(place.element) });
  }

  show() {
    const { copy, children } = this;
    if (children.some((child) => child.parentNode !== copy) || copy.childNodes.length !== children.length) {
      copy.replaceChildren();
      for (const child of children) copy.append(child);
    }
    if (!copy.isConnected) (this.original = this.place.element)?.replaceWith(copy);
  }

  remove() {
    if (this.original) this.copy.replaceWith(this.original);
  }
}

// Gathers the cells of rows whose columns are recycled, as `scroller` is moved sideways.
class Columns {
  #positions = new WeakMap();
  hasGrown = false;

  constructor(scroller) {
    this.scroller = scroller;
  }

  copy(element) {
    return deepCopy(element, (copy, original) => this.#positions.set(copy, this.#positionOf(original)));
  }

  // Adds to `copy` whichever of these children it lacks. `byRow` orders them by their top first.
  merge(copy, children, byRow = false) {
    for (const child of children) {
      const now = this.#positionOf(child);
      if (!now.text) continue;
      const twin = [...copy.children].find((one) => isSamePosition(this.#positions.get(one), now));
      if (!twin) copy.append(this.copy(child));
      else if (this.#positions.get(twin).text !== now.text) this.merge(twin, elementChildren(child));
      this.hasGrown ||= !twin;
    }
    const cells = [...copy.children].map((cell) => ({ cell, ...this.#positions.get(cell) }));
    if (cells.length === copy.childNodes.length || !copy.textContent.trim() || byRow) {
      cells.sort((a, b) => (byRow && Math.round(a.top - b.top)) || a.x - b.x);
      copy.append(...cells.map(({ cell }) => cell));
    }
  }

  #positionOf(element) {
    const { left, top } = element.getBoundingClientRect();
    return { element, left, top, x: left + this.scroller.scrollLeft, text: element.textContent.trim() };
  }
}

function isSamePosition(before, now) {
  if (!before?.text || Math.abs(before.top - now.top) > 2) return false;
  const isPinned = before.element === now.element && Math.abs(before.left - now.left) < 2 && before.text === now.text;
  return isPinned || Math.abs(before.x - now.x) < 2;
}
