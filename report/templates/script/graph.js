// What a result rests on, down to the axioms. Nodes are links in rows that wrap, so they keep their size at any width.

const SVG = "http://www.w3.org/2000/svg";
const FOUNDATION = { law: "derived law", axiom: "axiom" };
const entryAt = new Map(entries.map((entry) => [entry.anchor, entry]));
const usedBy = (entry) => entry.uses.map((position) => entries[position]);
const inFoundation = (entry) => entry.kind in FOUNDATION;
const looks = (entry) => (entry.kind === "law" ? `${entry.tone} law` : entry.tone);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

// The root and all that it rests on, each with the length of the longest path from the root.
function depthsFrom(root) {
  const waiting = new Map([[root, 0]]);
  for (const entry of waiting.keys()) for (const used of usedBy(entry)) waiting.set(used, (waiting.get(used) ?? 0) + 1);
  const depths = new Map([[root, 0]]);
  const ready = [root];
  for (const entry of ready) {
    for (const used of usedBy(entry)) {
      depths.set(used, Math.max(depths.get(used) ?? 0, depths.get(entry) + 1));
      waiting.set(used, waiting.get(used) - 1);
      if (!waiting.get(used)) ready.push(used);
    }
  }
  return new Map(ready.map((entry) => [entry, depths.get(entry)]));
}

function node(entry) {
  const title = `${entry.title}: ${entry.badge}\n${entry.origin}`;
  return element("a", { className: `node ${looks(entry)}`, href: `#${entry.anchor}`, title }, entry.names[0]);
}

function legend(shown) {
  const keys = new Map(shown.map((entry) => [FOUNDATION[entry.kind] ?? entry.badge, `key-node ${looks(entry)}`]));
  const samples = [...keys].map(([text, className]) => element("span", { className }, text));
  const advice = "A line leads down to what a result uses. Point at any name to mark all that it uses directly.";
  return element("p", { className: "legend note" }, ...samples, " ", advice);
}

function drawEdges(graph, nodes, pointed) {
  const frame = graph.getBoundingClientRect();
  const curve = (from, to) => {
    const [a, b] = [from, to].map((entry) => nodes.get(entry).getBoundingClientRect());
    const [x, y, u, v] = [a.x + a.width / 2 - frame.x, a.bottom - frame.y, b.x + b.width / 2 - frame.x, b.y - frame.y];
    return `M${x} ${y}C${x} ${(y + v) / 2} ${u} ${(y + v) / 2} ${u} ${v}`;
  };
  // An edge that a path of two steps implies is left out.
  const shortest = (entry) => {
    const direct = usedBy(entry).filter((used) => !inFoundation(used));
    const implied = new Set(direct.flatMap(usedBy));
    return direct.filter((used) => !implied.has(used)).map((used) => curve(entry, used));
  };
  const marked = pointed ? usedBy(pointed) : [];
  const [plain, lit] = all("path", graph);
  plain.setAttribute("d", [...nodes.keys()].flatMap(shortest).join(""));
  lit.setAttribute("d", marked.map((used) => curve(pointed, used)).join(""));
  for (const [entry, link] of nodes) link.classList.toggle("lit", marked.includes(entry));
}

function graphOf(root) {
  const depths = depthsFrom(root);
  const nodes = new Map([...depths.keys()].map((entry) => [entry, node(entry)]));
  const row = (members, className) => element("div", { className }, ...members.map((entry) => nodes.get(entry)));
  const [, ...below] = depths.keys();
  const results = below.filter((entry) => !inFoundation(entry));
  const layers = Map.groupBy([root, ...results], (entry) => depths.get(entry));
  const rows = [...layers].sort(([a], [b]) => a - b).map(([, members]) => row(members, "layer"));
  const totals = results.length ? [counted(results.length, "result")] : [];
  for (const [kind, noun] of Object.entries(FOUNDATION)) {
    const members = below.filter((entry) => entry.kind === kind).sort((a, b) => a.names[0].localeCompare(b.names[0]));
    if (!members.length) continue;
    totals.push(counted(members.length, noun));
    rows.push(element("p", { className: "note" }, `${totals.at(-1)} of the foundation`), row(members, "ground"));
  }
  const edges = document.createElementNS(SVG, "svg");
  edges.append(document.createElementNS(SVG, "path"), document.createElementNS(SVG, "path"));
  const graph = element("div", { className: "graph" }, edges, ...rows);
  const point = ({ target }) => drawEdges(graph, nodes, entryAt.get(target.getAttribute("href")?.slice(1)));
  for (const kind of ["pointerover", "pointerleave", "focusin"]) graph.addEventListener(kind, point);
  new ResizeObserver(() => drawEdges(graph, nodes)).observe(graph);
  return [element("p", {}, `It rests on ${totals.join(", ")}.`), legend([root, ...below]), graph];
}

// The graph takes the place of the plain list, once its fold is open.
function drawGraphs(view) {
  for (const fold of all(".uses[open]:not(:has(.graph))", view)) {
    fold.lastElementChild.replaceWith(...graphOf(entryAt.get(fold.dataset.result)));
  }
}
