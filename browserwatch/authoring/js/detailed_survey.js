// Adds to the engine's survey what authoring needs: each node's box, its table column, and the values' fragments.

function intersection(box, frame) {
  const [x, y] = [Math.max(box.x, frame.x), Math.max(box.y, frame.y)];
  const width = Math.min(box.x + box.width, frame.x + frame.width) - x;
  const height = Math.min(box.y + box.height, frame.y + frame.height) - y;
  return { x, y, width: Math.max(width, 0), height: Math.max(height, 0) };
}

// Returns each node's box, clipped by the ancestors that hide their overflow.
function clippedBoxes({ nodes, elements, sight }) {
  const clips = [];
  return elements.map((element, order) => {
    const [{ parent }, { style }] = [nodes[order], sight.drawingOf(element)];
    const clip = style.position === "fixed" || style.position === "absolute" ? null : clips[parent];
    const box = clip ? intersection(boxOf(element), clip) : boxOf(element);
    const clipsChildren = parent !== null && style.overflowY !== "visible" && !/^(inline|contents)$/.test(style.display);
    clips.push(clipsChildren ? box : clip);
    return box;
  });
}

// For an element in a table's cell, returns the keys of a value that reads its column, keyed by each row's first cell.
function columnKeys(builder, element) {
  const cell = element.closest("td");
  if (!(cell?.cellIndex > 0) || !supportsXPath(cell)) return {};
  const table = builder.anchorsOf(cell.closest("table"))[0];
  const rows = table.css ? `${table.css} > * > tr:has(> td)` : `${table.xpath}/*/tr[td]`;
  return { rows, key: "./*[1]", select: `./${(builder.columnStep(cell) ?? builder.position(cell)).xpath}` };
}

function detailedSurvey(query, most, withFragments) {
  const page = surveyPage(query, most);
  const boxes = clippedBoxes(page);
  page.nodes.forEach((node, order) => {
    const element = page.elements[order];
    Object.assign(node, boxes[order], {
      is_block: !/^(inline|contents|table-cell)/.test(page.sight.drawingOf(element).display),
      column: node.text ? columnKeys(page.builder, element) : {},
      values: [],
    });
  });
  const height = Math.max(document.documentElement.scrollHeight, document.body?.scrollHeight ?? 0, innerHeight);
  return { nodes: page.nodes, fragments: withFragments ? fragmentsOf(query.values, page) : {}, height };
}

Object.assign(browserwatch, { detailedSurvey });
