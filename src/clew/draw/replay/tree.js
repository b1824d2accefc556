// A backtracking tree. The record lists its states in the order met, and step i adds state i.

const EXPANDED = 0, GOAL = 1;
const MARGIN = 26; // in pixels, as these are
const REACH = { mouse: 4, finger: 14 }; // how much farther a goal may be than the nearest state
const WIDEST_COLUMN = 48, LEAST_DRAG = 6;
const { states, kinds } = record;
const [parents, outcomes, folded, hidesGoal, isBest] = await Promise.all(
  [record.parents, record.outcomes, record.folded, record.hidesGoal, record.isBest].map(unpack));
const counts = await Promise.all(kinds.map((kind) => unpack(kind.counts)));

/** Give each leaf a column of its own, and centre each parent over its children. */
function layOut() {
  const children = states.map(() => []), roots = [], depths = [], across = [];
  parents.forEach((parent, node) => {
    (children[parent] ?? roots).push(node);
    depths[node] = parent < 0 ? 0 : depths[parent] + 1;
  });
  let leaves = 0;
  for (const waiting = roots.reverse(); waiting.length; ) {
    const node = waiting.pop();
    if (!children[node].length) across[node] = leaves++;
    for (let at = children[node].length; at--; ) waiting.push(children[node][at]);
  }
  for (let node = states.length - 1; node >= 0; node--) {
    across[node] ??= (across[children[node][0]] + across[children[node].at(-1)]) / 2;
  }
  return { depths, across, leaves, deepest: depths.reduce((most, depth) => Math.max(most, depth), 1) };
}

const { depths, across, leaves, deepest } = layOut();
const tools = add(stage, "div", { id: "tools" });
add(tools, "p", { textContent: "Point at a state, or tap it, to read it. Zoom in, and drag to move." });
const zoomOut = add(tools, "button", { id: "zoom-out", textContent: "−", label: "Zoom out" });
const zoomIn = add(tools, "button", { id: "zoom-in", textContent: "+", label: "Zoom in" });
const canvas = add(stage, "canvas", { label: "The search tree" });
const tallest = record.boards ? 42 : 54;
canvas.style.height = `max(220px, min(${tallest}vh, ${deepest * 90 + 2 * MARGIN}px))`;
const readout = add(stage, "div", { id: "readout" });
const boardCells = record.boards && await unpack(record.boards.cells);
const board = record.boards && add(readout, "table", { id: "board" });
const stateLine = add(readout, "p", { id: "state" });
const tallies = kinds.map((kind, at) => counts[at].at(-1) ? addKey(kind.colour, kind.name) : null);
if (isBest.includes(1)) addKey("radial-gradient(#0000 40%, var(--ink) 48%)", "best so far");
let places = [], shownStep = 0, pointedAt = null;
let zoom = 1, left = 0; // `left` is the share of the tree's width that lies left of the view

function branch(pen, node) {
  const [x, y] = places[node], [fromX, fromY] = places[parents[node]];
  pen.moveTo(fromX, fromY);
  pen.bezierCurveTo(fromX, (fromY + y) / 2, x, (fromY + y) / 2, x, y);
}

function drawBranches(pen, nodes, colour, width) {
  pen.beginPath();
  for (const node of nodes) if (parents[node] >= 0) branch(pen, node);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

function drawState(pen, node, radius, ink) {
  const [x, y] = places[node];
  const size = outcomes[node] === GOAL ? Math.max(radius, 4) : radius;
  if (folded[node]) {
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(x - radius, y + 14);
    pen.lineTo(x + radius, y + 14);
    pen.fillStyle = kinds[hidesGoal[node] ? GOAL : EXPANDED].colour;
    pen.fill();
  }
  if (isBest[node]) disc(pen, x, y, size + 2, ink);
  disc(pen, x, y, size, kinds[outcomes[node]].colour);
  if (radius >= 9 && states[node].length <= 3) {
    pen.fillStyle = "#fff";
    pen.fillText(states[node], x, y + 0.5, 1.8 * radius);
  }
}

function drawBoard(node) {
  const { rows, columns, symbols } = record.boards;
  board.style.setProperty("--side", `${Math.min(28, 136 / Math.max(rows, columns))}px`);
  board.replaceChildren();
  for (let row = 0, at = node * rows * columns; row < rows; row++) {
    const line = add(board, "tr");
    for (let column = 0; column < columns; column++) add(line, "td", { textContent: symbols[boardCells[at++]] });
  }
}

function describe(node) {
  if (board) drawBoard(node);
  stateLine.replaceChildren();
  add(stateLine, "code", { textContent: states[node] });
  const best = isBest[node] ? ", the best so far" : "";
  const hidden = hidesGoal[node] ? "; a goal is folded away below it" : "";
  stateLine.append(` at depth ${depths[node]}: ${kinds[outcomes[node]].name}${best}${hidden}`);
}

function show(step) {
  if (step !== shownStep) pointedAt = null; // the readout follows the step, wherever the mouse rests
  shownStep = step;
  if (!states.length) return;
  const { pen, width, height } = penFor(canvas);
  const ink = getComputedStyle(canvas).color;
  const wide = zoom * (width - MARGIN) / leaves, tall = (height - 2 * MARGIN) / deepest;
  const radius = Math.max(1.3, Math.min(14, 0.42 * wide, 0.3 * tall));
  places = across.map((column, node) => [MARGIN / 2 + (column + 0.5 - left * leaves) * wide, MARGIN + depths[node] * tall]);
  const met = [...Array(step + 1).keys()];
  const byKind = kinds.map((_, kind) => met.filter((node) => outcomes[node] === kind));
  const thickness = Math.max(0.5, Math.min(2, wide / 4));
  const toCome = [...states.keys()].slice(step + 1);
  drawBranches(pen, toCome, `${kinds[EXPANDED].colour}30`, thickness);
  byKind.forEach((nodes, kind) => drawBranches(pen, nodes, kinds[kind].colour, thickness));

  const chosen = pointedAt !== null && pointedAt <= step ? pointedAt : step;
  const route = [];
  for (let node = chosen; node >= 0; node = parents[node]) route.push(node);
  drawBranches(pen, route, ink, thickness + 1.2);
  disc(pen, ...places[chosen], radius + 6, `${kinds[outcomes[chosen]].colour}55`);
  Object.assign(pen, { font: `bold ${radius}px system-ui`, textAlign: "center", textBaseline: "middle" });
  // Goals are few and matter most, so nothing is drawn over them.
  for (const node of met.filter((node) => outcomes[node] !== GOAL).concat(byKind[GOAL])) {
    drawState(pen, node, radius, ink);
  }
  describe(chosen);
  tallies.forEach((tally, kind) => tally && (tally.textContent = grouped(counts[kind][step])));
}

/** Choose the state at a point. A goal is preferred to a slightly nearer state. */
function pointAt({ offsetX, offsetY, pointerType }) {
  const reach = pointerType === "mouse" ? REACH.mouse : REACH.finger;
  let least = MARGIN;
  pointedAt = null;
  places.slice(0, shownStep + 1).forEach(([x, y], node) => {
    const gap = Math.hypot(x - offsetX, y - offsetY) - (outcomes[node] === GOAL ? reach : 0);
    if (gap < least) [least, pointedAt] = [gap, node];
  });
  show(shownStep);
}

/** Zoom by `factor` about the point `x` of the view, and then move the tree by `shift` pixels. */
function moveView(factor, x, shift = 0) {
  const width = canvas.clientWidth - MARGIN, share = (x - MARGIN / 2) / width;
  const fixed = left + share / zoom;
  zoom = Math.max(1, Math.min(zoom * factor, WIDEST_COLUMN * leaves / width));
  left = Math.max(0, Math.min(1 - 1 / zoom, fixed - (share + shift / width) / zoom));
  show(shownStep);
}

/** The buttons zoom about the state that is being read, if it is in view. */
function zoomBy(factor) {
  const x = places[pointedAt ?? shownStep]?.[0];
  moveView(factor, x >= 0 && x <= canvas.clientWidth ? x : canvas.clientWidth / 2);
}

const pressed = new Map(); // where each finger, or the mouse, was last
let dragged = 0;
canvas.onpointerdown = (event) => {
  pressed.set(event.pointerId, event.offsetX);
  dragged = 0;
  pointAt(event);
};
canvas.onpointermove = (event) => {
  const { pointerId, offsetX } = event, before = pressed.get(pointerId);
  if (before === undefined) return pointAt(event);
  pressed.set(pointerId, offsetX);
  const other = [...pressed].find(([id]) => id !== pointerId)?.[1];
  if (other !== undefined) {
    const spread = (x) => Math.max(MARGIN, Math.abs(x - other));
    moveView(spread(offsetX) / spread(before), other);
  } else if ((dragged += Math.abs(offsetX - before)) > LEAST_DRAG) {
    moveView(1, offsetX, offsetX - before);
  }
};
canvas.onpointerup = canvas.onpointercancel = ({ pointerId }) => pressed.delete(pointerId);
canvas.onpointerleave = ({ pointerId, pointerType }) => {
  pressed.delete(pointerId);
  if (pointerType !== "mouse") return; // a finger's choice stays until the next step
  pointedAt = null;
  show(shownStep);
};
canvas.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return; // which is also how a touchpad reports a pinch
  event.preventDefault();
  moveView(Math.exp(-event.deltaY / 150), event.offsetX);
}, { passive: false });
zoomIn.onclick = () => zoomBy(2);
zoomOut.onclick = () => zoomBy(1 / 2);
play(Math.max(0, states.length - 1), Math.max(4, states.length / 20), show);
