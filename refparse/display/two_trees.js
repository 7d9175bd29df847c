// Draws a sentence with its gold tree above and its predicted tree below, in as many rows as it needs.
// tree_picture.py has placed the words and the arcs: node i lies between edges[i] and edges[i + 1].
// Node 0 is ROOT, so word i's head, label and level are at index i - 1.

const NO_HEAD = -1;
const NARROWEST = 480;  // pixels: on a phone a row shrinks from this width, so that it still holds a few words
const OVERHANG = 36;  // how far an arc that goes on in another row is drawn past the words of this one

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

function svgText(text, x, y, size) {
  return svgElement("text", { x, y, "font-size": size }, text);
}

// One picture for each row. classOf(node) gives the further classes of a word and of the arcs into it.
function twoTrees(trees, width, classOf) {
  const rows = rowsOf(trees.edges, Math.max(width, NARROWEST) - 2 * OVERHANG);
  return rows.map((row) => rowPicture(trees, row, classOf));
}

// Fills each row with as many nodes as fit.
function rowsOf(edges, width) {
  const rows = [];
  let row = null;
  for (let node = 0; node < edges.length - 1; node++) {
    if (row === null || edges[node + 1] - row.left > width) {
      row = { nodes: [], left: edges[node] };
      rows.push(row);
    }
    row.nodes.push(node);
    row.right = edges[node + 1];
  }
  return rows;
}

function centreOf(trees, node) {
  return (trees.edges[node] + trees.edges[node + 1]) / 2;
}

// A node of another row is put well outside the picture, so that its arcs run off the edge.
function placeInRow(trees, node, row) {
  if (node < row.nodes[0]) {
    return row.left - 2 * OVERHANG;
  }
  if (node > row.nodes.at(-1)) {
    return row.right + 2 * OVERHANG;
  }
  return centreOf(trees, node);
}

function rowPicture(trees, row, classOf) {
  const above = { tree: trees.gold, base: 0, outward: -1 };
  const below = { tree: trees.predicted, base: data.sizes.row, outward: 1 };
  const parts = [];
  const reach = [];  // how far the arcs go above the words, and then below
  for (const side of [above, below]) {
    const nodes = arcsOver(side.tree, row);
    for (const node of nodes) {
      parts.push(group(`arc ${classOf(node)}`, node, arcParts(trees, side, node, row)));
    }
    const highest = Math.max(0, ...nodes.map((node) => side.tree.levels[node - 1]));
    reach.push(highest * data.sizes.level + data.sizes.labelRoom);
  }
  for (const node of row.nodes) {
    parts.push(group(`word ${classOf(node)}`, node, wordParts(trees, node)));
  }

  const width = row.right - row.left + 2 * OVERHANG;
  const height = reach[0] + data.sizes.row + reach[1];
  const attributes = {
    width,
    height,
    viewBox: `${row.left - OVERHANG} ${-reach[0]} ${width} ${height}`,
    role: "img",
    "aria-label": "the gold and the predicted tree",
    "font-family": "monospace",
    "text-anchor": "middle",
  };
  return svgElement("svg", attributes, ...parts);
}

function group(className, node, parts) {
  return svgElement("g", { class: className, "data-node": node }, ...parts);
}

// The words whose arcs start in the row, end in it, or pass over it.
function arcsOver(tree, row) {
  const nodes = tree.heads.map((_, index) => index + 1);
  return nodes.filter((node) => {
    const head = tree.heads[node - 1];
    return head !== NO_HEAD && Math.min(head, node) <= row.nodes.at(-1) && Math.max(head, node) >= row.nodes[0];
  });
}

function arcParts(trees, { tree, base, outward }, node, row) {
  const head = tree.heads[node - 1];
  const level = tree.levels[node - 1];
  // An arc leaves its head nearer the middle the higher it rises, so that no two cross.
  const offset = 3 + 12 / level;
  const start = placeInRow(trees, head, row) + (node > head ? offset : -offset);
  const end = placeInRow(trees, node, row);
  const far = base + outward * level * data.sizes.level;
  const line = `M${start} ${base} V${far} H${end} V${base}`;
  const arrowhead = `m-3 ${7 * outward} l3 ${-7 * outward} l3 ${7 * outward}`;
  const path = svgElement("path", { d: `${line} ${arrowhead}`, fill: "none", stroke: "currentColor" });

  // Each row labels its own part of the arc.
  const withinRow = (x) => Math.max(row.left - OVERHANG, Math.min(x, row.right + OVERHANG));
  const middle = (withinRow(start) + withinRow(end)) / 2;
  const baseline = outward < 0 ? far - 4 : far + 12;
  return [path, svgText(tree.labels[node - 1], middle, baseline, 11)];
}

function wordParts(trees, node) {
  const x = centreOf(trees, node);
  if (node === 0) {
    return [svgText("ROOT", x, 18, 14)];
  }
  const left = trees.edges[node];
  const width = trees.edges[node + 1] - left;
  const frame = svgElement("rect", { x: left + 3, y: 2, width: width - 6, height: data.sizes.row - 4, rx: 4 });
  return [svgText(trees.words[node - 1], x, 18, 14), svgText(trees.tags[node - 1], x, 35, 11), frame];
}
