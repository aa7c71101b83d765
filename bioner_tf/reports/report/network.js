
// The network picture: concepts as buttons, over lines for their relations.

const LINE_STYLES = new Map([
  ["Association", { tint: "#8892a3" }],
  ["co-occurrence", { tint: "#8892a3" }],
  ["Positive_Correlation", { tint: "#d9642b" }],
  ["Negative_Correlation", { tint: "#2f7fd6", dashed: true }],
]);
const OTHER_LINE = { tint: "#9a5fd0" };
const PIXELS_A_CONCEPT = 7500;
const [GAP, LINE_LENGTH] = [18, 85]; // What is wanted between labels, and of a line, in pixels.
const TRIES = 50;

/** The first of the rows whose concepts fit into the picture, with one line for each pair. */
function chooseLines(rows, room) {
  const nodes = new Map();
  const lines = new Map();
  for (const row of rows.slice(0, 10 * room)) {
    const pair = row.ends.map(({ number }) => number).toSorted().join();
    const added = row.ends.filter((concept) => !nodes.has(concept));
    if (row.ends[0] === row.ends[1] || lines.has(pair)) continue;
    if (nodes.size + added.length > room || lines.size >= 2 * room) break;
    for (const concept of added) nodes.set(concept, { concept, index: nodes.size, weight: 0 });
    const ends = row.ends.map((concept) => nodes.get(concept));
    for (const node of ends) node.weight += row.documents;
    lines.set(pair, { row, ends });
  }
  return [[...nodes.values()], [...lines.values()]];
}

/** How many lines lie between each two nodes. Unconnected ones count as a few lines apart. */
function distances(nodes, lines) {
  const far = nodes.map((a) => nodes.map((b) => (a === b ? 0 : Infinity)));
  for (const { ends: [a, b] } of lines) far[a.index][b.index] = far[b.index][a.index] = 1;
  for (const via of far.keys()) {
    for (const from of far) {
      for (const to of far.keys()) from[to] = Math.min(from[to], from[via] + far[via][to]);
    }
  }
  return far.map((from) => from.map((distance) => (distance === Infinity ? 3 : distance)));
}

/** Start on a spiral, and nudge each pair towards its distance in ever smaller steps. */
function arrange(nodes, lines) {
  const far = distances(nodes, lines);
  for (const node of nodes) {
    node.x = Math.sqrt(node.index) * Math.cos(2.4 * node.index);
    node.y = Math.sqrt(node.index) * Math.sin(2.4 * node.index);
  }
  for (let step = 10; step > 0.02; step *= 0.93) {
    forPairs(nodes, (a, b) => {
      const wanted = far[a.index][b.index];
      const [dx, dy] = [b.x - a.x, b.y - a.y];
      const share = (Math.min(1, step / wanted ** 2) * (1 - wanted / (Math.hypot(dx, dy) || 1))) / 2;
      [a.x, a.y, b.x, b.y] = [a.x + share * dx, a.y + share * dy, b.x - share * dx, b.y - share * dy];
    });
  }
}

/** Stretch the nodes over the picture. Going partly by rank opens up a crowded middle. */
function stretch(nodes, size) {
  for (const axis of ["x", "y"]) {
    const order = nodes.toSorted((a, b) => a[axis] - b[axis]);
    const [low, span] = [order[0][axis], order.at(-1)[axis] - order[0][axis] || 1];
    for (const [rank, node] of order.entries()) {
      const share = ((node[axis] - low) / span + rank / (order.length - 1)) / 2;
      node[axis] = node.size[axis] / 2 + share * (size[axis] - node.size[axis]);
    }
  }
}

/** Whether the line from `a` to `b` passes under a node's label. */
function passesUnder(a, b, { x, y, size }) {
  const [across, down] = [size.x / 2 + 2, size.y / 2 + 2];
  if (Math.max(a.x, b.x) < x - across || Math.min(a.x, b.x) > x + across) return false;
  if (Math.max(a.y, b.y) < y - down || Math.min(a.y, b.y) > y + down) return false;
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  return Math.abs(dx * (y - a.y) - dy * (x - a.x)) < across * Math.abs(dy) + down * Math.abs(dx);
}

/** How much a node's place hurts. Worst are overlapping labels, then a line under a third one. */
function clutter(node, nodes, lines) {
  let total = 0;
  for (const other of nodes) {
    if (other === node) continue;
    const gap = Math.max(
      Math.abs(node.x - other.x) - (node.size.x + other.size.x) / 2,
      Math.abs(node.y - other.y) - (node.size.y + other.size.y) / 2,
    );
    if (gap < 2) total += 1000;
    if (gap < GAP) total += (GAP - gap) / GAP;
  }
  for (const { ends: [a, b] } of lines) {
    if (a !== node && b !== node) {
      if (passesUnder(a, b, node)) total += 2;
      continue;
    }
    total += ((Math.hypot(a.x - b.x, a.y - b.y) - LINE_LENGTH) / (1.5 * LINE_LENGTH)) ** 2;
    for (const other of nodes) if (other !== a && other !== b && passesUnder(a, b, other)) total += 2;
  }
  return total;
}

/** Let each node try places on a spiral around it, and keep the tidiest. */
function tidy(nodes, lines, size) {
  const inside = (at, half, room) => Math.min(Math.max(at, half), room - half);
  for (const reach of [120, 80, 240, 60, 30, 15]) {
    for (const node of nodes) {
      const { x, y } = node;
      let best = { x, y, cost: clutter(node, nodes, lines) };
      for (let turn = 1; turn <= TRIES; turn++) {
        const [distance, angle] = [reach * Math.sqrt(turn / TRIES), 2.4 * turn + reach];
        node.x = inside(x + distance * Math.cos(angle), node.size.x / 2, size.x);
        node.y = inside(y + distance * Math.sin(angle), node.size.y / 2, size.y);
        const cost = clutter(node, nodes, lines);
        if (cost < best.cost) best = { x: node.x, y: node.y, cost };
      }
      [node.x, node.y] = [best.x, best.y];
    }
  }
}

function forPairs(items, act) {
  for (const [index, a] of items.entries()) for (const b of items.slice(0, index)) act(a, b);
}

function svg(name, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

/**
 * Draw the best supported of the rows into `box`, and return the rows that were drawn.
 * `actions` has choose(concept), open(row) and describe(row).
 */
function drawNetwork(box, rows, actions) {
  const width = box.clientWidth;
  const tallest = Math.min(520, Math.max(380, 0.85 * width));
  const [nodes, lines] = chooseLines(rows, Math.min(50, (width * tallest) / PIXELS_A_CONCEPT));
  const size = { x: width, y: Math.min(tallest, 40 * nodes.length) };
  box.style.height = `${size.y}px`;
  const heaviest = Math.max(...nodes.map(({ weight }) => weight));
  for (const node of nodes) {
    const { name, type, hue } = node.concept;
    const stress = (isOn) => () => {
      for (const { ends, element } of lines.filter(({ ends }) => ends.includes(node))) {
        for (const each of [element, ...ends.map((end) => end.element)]) {
          each.classList.toggle("near", isOn);
        }
      }
    };
    const attributes = {
      type: "button",
      title: `${name} (${type})`,
      style: `--hue:${hue}; font-size:${0.68 + 0.32 * Math.sqrt(node.weight / heaviest)}rem`,
      click: () => actions.choose(node.concept),
      ...{ mouseenter: stress(true), focus: stress(true) },
      ...{ mouseleave: stress(false), blur: stress(false) },
    };
    node.element = element("button", attributes, name);
  }
  box.replaceChildren(...nodes.map((node) => node.element));
  if (!nodes.length) return [];
  for (const node of nodes) node.size = { x: node.element.offsetWidth, y: node.element.offsetHeight };
  arrange(nodes, lines);
  stretch(nodes, size);
  tidy(nodes, lines, size);
  for (const { element, x, y } of nodes) Object.assign(element.style, { left: `${x}px`, top: `${y}px` });
  const strongest = Math.max(5, ...lines.map(({ row }) => row.documents));
  for (const line of lines) {
    const { row, ends: [a, b] } = line;
    const { tint, dashed } = LINE_STYLES.get(row.label) ?? OTHER_LINE;
    const attributes = {
      ...{ x1: a.x, y1: a.y, x2: b.x, y2: b.y, style: `--tint:${tint}` },
      "stroke-width": 1 + (5 * row.documents) / strongest,
      "stroke-dasharray": dashed && "7 4",
      click: () => actions.open(row),
    };
    line.element = svg("line", attributes, svg("title", {}, actions.describe(row)));
  }
  // The table has the same rows, for those who use a keyboard or a screen reader.
  box.prepend(svg("svg", { "aria-hidden": true }, lines.map((line) => line.element)));
  return lines.map(({ row }) => row);
}

/** What each kind of line among the rows looks like. */
function networkKey(rows) {
  return [...new Set(rows.map(({ label }) => label))].map((label) => {
    const { tint, dashed } = LINE_STYLES.get(label) ?? OTHER_LINE;
    const style = `--tint:${tint}; --dashes:${dashed ? "dashed" : "solid"}`;
    return element("span", { style }, spaced(label));
  });
}
