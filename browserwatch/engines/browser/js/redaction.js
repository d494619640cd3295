// Measures a frame for page/redaction.py. It runs alone, in a world of its own, and is never told a secret.
(function (question, start, end) {
  const asList = ({ left, top, right, bottom }) => [left, top, right, bottom];

  // Called on a text node: where some of its characters are drawn, in the frame's viewport.
  if (question === "characters") {
    const range = new Range();
    range.setStart(this, Math.min(start, this.length));
    range.setEnd(this, Math.min(end, this.length));
    return [...range.getClientRects()].map(asList);
  }

  // The frame's viewport, and how much a snapshot of its document would hold.
  let nodes = 0, characters = 0;
  const roots = [document];
  for (const root of roots) {
    const walker = document.createTreeWalker(root);
    while (walker.nextNode()) {
      const node = walker.currentNode;
      nodes++;
      if (node instanceof CharacterData) characters += node.length;
      if (!(node instanceof Element) || node instanceof HTMLFormElement) continue;
      if (node.hasAttributes()) for (const name of node.getAttributeNames()) characters += node.getAttribute(name)?.length ?? 0;
      if (typeof node.value === "string") characters += node.value.length;
      if (node.shadowRoot) roots.push(node.shadowRoot);
    }
  }
  const root = document.documentElement?.getBoundingClientRect() ?? new DOMRect();
  return { nodes, characters, root: asList(root), size: [innerWidth, innerHeight] };
})
