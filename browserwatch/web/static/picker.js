// Lets people point at a picture of a page, by mouse, touch or keyboard. Only boxes and text come from the page, never its HTML.

import { messageNodes } from "./api.js";

const area = (node) => node.width * node.height;
const contains = (node, x, y) => x >= node.x && x <= node.x + node.width && y >= node.y && y <= node.y + node.height;
const surrounds = (outer, inner) =>
  area(outer) > area(inner) && contains(outer, inner.x, inner.y) && contains(outer, inner.x + inner.width, inner.y + inner.height);
const smallest = (nodes) => nodes.reduce((best, node) => (best && area(best) < area(node) ? best : node), null);

export class Picker {
  #stage = document.getElementById("stage");
  #note = document.getElementById("stage-note");
  #pointer = document.getElementById("pointer");
  #page = { nodes: [] };
  #current = null;

  /** `picked` is called with the chosen node, and "track" or "exclude". */
  constructor(picked) {
    const pick = (mode = document.querySelector("[name=mode]:checked").value) => this.#current && picked(this.#current, mode);
    const keys = {
      ArrowRight: () => this.#step(1),
      ArrowDown: () => this.#step(1),
      ArrowLeft: () => this.#step(-1),
      ArrowUp: () => this.#widen(),
      Enter: pick,
      " ": pick,
      x: () => pick("exclude"),
      X: () => pick("exclude"),
    };
    this.#stage.addEventListener("pointermove", (event) => this.#point(this.#under(event)));
    this.#stage.addEventListener("pointerleave", () => this.#point(null));
    this.#stage.addEventListener("click", (event) => {
      // A node that was widened by keyboard stays chosen, as long as the mouse hasn't moved.
      if (!this.#current) this.#point(this.#under(event));
      pick(event.shiftKey ? "exclude" : undefined);
    });
    this.#stage.addEventListener("keydown", (event) => {
      if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    });
    const find = document.getElementById("find");
    find.addEventListener("input", () => this.#find(find.value.trim().toLowerCase()));
    find.addEventListener("keydown", ({ key }) => key === "Enter" && this.#stage.focus({ preventScroll: true }));
  }

  showNote(text, loading = false) {
    this.#page = { nodes: [] };
    this.#point(null);
    this.#stage.hidden = true;
    this.#note.hidden = false;
    this.#note.replaceChildren(document.createElement("p"));
    this.#note.firstChild.append(...messageNodes(text));
    this.#note.classList.toggle("loading", loading);
  }

  show(page) {
    this.#page = page;
    this.#stage.querySelector("img").src = `data:image/jpeg;base64,${page.jpeg}`;
    this.#stage.hidden = false;
    this.#note.hidden = true;
  }

  /** Outlines the tracked and excluded nodes. `nameOf` gives the name of the value that reads a node, if one does. */
  mark(nameOf, isExcluded) {
    const marks = this.#page.nodes.filter((node) => nameOf(node) || isExcluded(node)).map((node) => {
      const [mark, name] = [document.createElement("div"), nameOf(node)];
      mark.className = `mark ${name ? "tracked" : "excluded"}`;
      if (name) mark.appendChild(document.createElement("span")).textContent = name;
      return this.#place(mark, node);
    });
    document.getElementById("marks").replaceChildren(...marks);
  }

  #under({ clientX, clientY }) {
    const box = this.#stage.getBoundingClientRect();
    const scale = this.#page.width / box.width;
    return smallest(this.#page.nodes.filter((node) => contains(node, (clientX - box.left) * scale, (clientY - box.top) * scale)));
  }

  #step(by) {
    const { nodes } = this.#page;
    this.#reveal(nodes.at((Math.max(nodes.indexOf(this.#current), by > 0 ? -1 : 0) + by) % nodes.length));
  }

  #widen() {
    if (this.#current) this.#reveal(smallest(this.#page.nodes.filter((node) => surrounds(node, this.#current))) ?? this.#current);
  }

  #find(text) {
    this.#reveal(text ? smallest(this.#page.nodes.filter((node) => node.text.toLowerCase().includes(text))) : null);
  }

  #reveal(node) {
    this.#point(node);
    if (node) this.#pointer.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #point(node) {
    if (node === this.#current) return;
    this.#current = node;
    this.#pointer.hidden = !node;
    document.getElementById("pointed").textContent = node ? `${node.selector}  ·  ${node.text}` : "";
    if (node) this.#place(this.#pointer, node);
  }

  #place(element, node) {
    const { width, height } = this.#page;
    const share = (length, whole) => `${(length / whole) * 100}%`;
    Object.assign(element.style, {
      left: share(node.x, width),
      top: share(node.y, height),
      width: share(node.width, width),
      height: share(node.height, height),
    });
    return element;
  }
}
