// Splits each value's text into fragments, and notes which element each comes from. `noise` compares them.

class FragmentWriter {
  fragments = [];
  open = null;

  constructor(orderOf) {
    this.orderOf = orderOf;
  }

  text(text, node) {
    const owner = node ? this.orderOf(node) : null;
    if (this.open?.node === owner) this.open.text += text;
    else if (text.trim()) this.fragments.push((this.open = { text, node: owner, ends_line: false }));
  }

  gap(gap) {
    if (gap) this.open = null;
    if (gap === "\n" && this.fragments.length) this.fragments.at(-1).ends_line = true;
  }
}

// Returns each value's fragments by its name, and adds that name to the `values` of the nodes that it is read from.
function fragmentsOf(values, { nodes, elements, sight }) {
  const orders = new Map(elements.map((element, order) => [element, order]));
  const orderOf = (node) => (node ? (orders.get(node) ?? orderOf(node.assignedSlot ?? parentOf(node))) : null);
  const fragments = {};
  for (const [name, spec] of Object.entries(values)) {
    const selector = spec.rows ?? spec.select;
    const roots = spec.product ? [] : selector ? counting(sight, validNodes(sight.finder, selector), spec).nodes : [document.body];
    const writer = new FragmentWriter(orderOf);
    for (const root of roots.filter(Boolean)) {
      nodes[orderOf(root)]?.values.push(name);
      sight.write(root, writer, { hidden: spec.hidden, icons: spec.icons, wholePage: spec.whole_page });
      writer.gap("\n");
    }
    if (!spec.attribute && !spec.json_path && spec.source !== "html") fragments[name] = writer.fragments;
  }
  return fragments;
}
