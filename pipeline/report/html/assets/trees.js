// Two parse trees side by side, with the edits that TED counts marked.

// The nodes in postorder. `first` is the place of a node's leftmost leaf, so its subtree is first..its own place.
function readTree(bracketed) {
  const nodes = [], open = [], pieces = bracketed.match(/[()]|[^\s()]+/g);
  for (let at = 0; at < pieces.length; at++) {
    if (pieces[at] === "(") {
      const node = { label: pieces[++at], children: [], first: nodes.length };
      open.at(-1)?.children.push(node);
      open.push(node);
    } else if (pieces[at] === ")") nodes.push(open.pop());
    else open.at(-1).word = pieces[at];
  }
  return nodes;
}

// Sets `edit` on the nodes that a cheapest edit script touches (Zhang and Shasha 1989).
function markEdits(above, below) {
  const known = new Map();
  // Costs of the three ways on, for the forests above[a..b] and below[c..d].
  const ways = (a, b, c, d) => [
    b < a || d < c ? Infinity : cost(a, above[b].first - 1, c, below[d].first - 1)
      + cost(above[b].first, b - 1, below[d].first, d - 1) + (above[b].label !== below[d].label),
    b < a ? Infinity : cost(a, b - 1, c, d) + 1,
    d < c ? Infinity : cost(a, b, c, d - 1) + 1,
  ];
  function cost(a, b, c, d) {
    if (b < a || d < c) return b - a + d - c + 2;
    const key = ((a * 2048 + b) * 2048 + c) * 2048 + d;
    if (!known.has(key)) known.set(key, Math.min(...ways(a, b, c, d)));
    return known.get(key);
  }
  (function follow(a, b, c, d) {
    if (b < a && d < c) return;
    const way = ways(a, b, c, d).indexOf(cost(a, b, c, d));
    if (way === 0) {
      if (above[b].label !== below[d].label) above[b].edit = below[d].edit = "changed";
      follow(a, above[b].first - 1, c, below[d].first - 1);
      follow(above[b].first, b - 1, below[d].first, d - 1);
    } else if (way === 1) {
      above[b].edit = "removed";
      follow(a, b - 1, c, d);
    } else {
      below[d].edit = "added";
      follow(a, b, c, d - 1);
    }
  })(0, above.length - 1, 0, below.length - 1);
}

const SIGNS = { changed: "≠", removed: "−", added: "+" };

function drawTree(node) {
  const label = node.edit
    ? make("mark", { className: node.edit, title: node.edit }, `${SIGNS[node.edit]} ${node.label}`)
    : make("span", {}, node.label);
  const inside = node.word ? make("i", {}, node.word) : make("div", { className: "below" }, ...node.children.map(drawTree));
  return make("div", { className: "node" }, label, inside);
}

function drawPair(exemplar, caption) {
  const trees = { Exemplar: readTree(exemplar), Caption: readTree(caption) };
  markEdits(trees.Exemplar, trees.Caption);
  const figures = Object.entries(trees).map(([name, nodes]) =>
    make("figure", { className: "scroll" }, make("figcaption", {}, name), drawTree(nodes.at(-1))));
  return make("div", { className: "trees" }, ...figures,
    make("p", { className: "quiet" }, "− only in the exemplar, + only in the caption, ≠ another label"));
}
