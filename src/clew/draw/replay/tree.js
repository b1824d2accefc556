// A backtracking tree. The record lists its states in the order met, and step i adds state i.

const EXPANDED = 0, GOAL = 1;
const MARGIN = 26;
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
    waiting.push(...children[node].toReversed());
  }
  for (let node = states.length - 1; node >= 0; node--) {
    across[node] ??= (across[children[node][0]] + across[children[node].at(-1)]) / 2;
  }
  return { depths, across, leaves, deepest: Math.max(1, ...depths) };
}

const { depths, across, leaves, deepest } = layOut();
const canvas = add(stage, "canvas", { role: "img", ariaLabel: "The search tree" });
canvas.style.height = `max(240px, min(58vh, ${deepest * 90 + 2 * MARGIN}px))`;
const stateLine = add(stage, "p", { id: "state" });
const tallies = kinds.map((kind, at) => counts[at].at(-1) ? addKey(kind.colour, kind.name) : null);
if (isBest.includes(1)) addKey("radial-gradient(#0000 40%, var(--ink) 48%)", "best so far");
let places = [], shownStep = 0, pointedAt = null;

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
    pen.fillStyle = kinds[EXPANDED].colour;
    pen.fill();
  }
  if (hidesGoal[node]) disc(pen, x, y + 16, 2.5, kinds[GOAL].colour);
  if (isBest[node]) disc(pen, x, y, size + 2, ink);
  disc(pen, x, y, size, kinds[outcomes[node]].colour);
  if (radius >= 9 && states[node].length <= 3) {
    pen.fillStyle = "#fff";
    pen.fillText(states[node], x, y + 0.5, 1.8 * radius);
  }
}

function describe(node) {
  stateLine.replaceChildren();
  add(stateLine, "code", { textContent: states[node] });
  const best = isBest[node] ? ", the best so far" : "";
  stateLine.append(` at depth ${depths[node]}: ${kinds[outcomes[node]].name}${best}`);
}

function show(step) {
  shownStep = step;
  if (!states.length) return;
  const { pen, width, height } = penFor(canvas);
  const ink = getComputedStyle(canvas).color;
  const wide = (width - MARGIN) / leaves, tall = (height - 2 * MARGIN) / deepest;
  const radius = Math.max(1.3, Math.min(14, 0.42 * wide, 0.3 * tall));
  places = across.map((column, node) => [MARGIN / 2 + (column + 0.5) * wide, MARGIN + depths[node] * tall]);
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

canvas.onpointermove = canvas.onpointerdown = ({ offsetX, offsetY }) => {
  const gaps = places.slice(0, shownStep + 1).map(([x, y]) => Math.hypot(x - offsetX, y - offsetY));
  const nearest = Math.min(...gaps);
  pointedAt = nearest < MARGIN ? gaps.indexOf(nearest) : null;
  show(shownStep);
};
canvas.onpointerleave = ({ pointerType }) => {
  pointedAt = null;
  if (pointerType === "mouse") show(shownStep); // a finger's choice stays until the next step
};
play(Math.max(0, states.length - 1), Math.max(4, states.length / 20), show);
