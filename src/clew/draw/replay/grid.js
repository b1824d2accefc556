// Searches on a grid. The record gives each square the step at which it joined the frontier, and
// how long it waited there; -1 is never.

const PATH_SHARE = 0.08; // of the search's steps, for drawing out a path
const GAP = 8, LEAST_HEIGHT = 48; // in pixels, between stacked maps and of each
const { rows, columns, colours, stride } = record;
const [open, shades] = await Promise.all([record.open, record.shades].map(unpack));
const searchSteps = Math.ceil(Math.max(...record.searches.map(({ count }) => count)) / stride);
const pathSteps = Math.max(1, Math.round(PATH_SHARE * searchSteps));

const css = (colour) => `rgb(${colour})`;
const mix = (from, to, share) => from.map((part, at) => part + (to[at] - part) * share);

/** A square's pixel: `colour` where it is open, and the wall's for the rest. */
function pixelOf(square, colour) {
  const [red, green, blue] = mix(colours.ground[0], colour, open[square] / 8);
  return 255 << 24 | blue << 16 | green << 8 | red;
}

const dearest = colours.ground.at(-1);
const groundPixels = Uint32Array.from(shades, (shade, square) => pixelOf(square, colours.ground[shade]));
const frontierPixel = 255 << 24 | colours.frontier.reduceRight((word, part) => word << 8 | part);

/** An expanded square is tinted by when its turn came; costly ground shows through. */
function expandedPixel(square, step) {
  const tints = colours.expanded;
  const tint = tints[Math.floor(step / (searchSteps + 1) * tints.length)];
  return pixelOf(square, mix(tint, dearest, 0.7 * (shades[square] - 1) / colours.ground.length));
}

async function panelFor(search) {
  const [found, wait, bends, strokes] =
    await Promise.all([search.found, search.wait, search.bends, search.strokes].map(unpack));
  const expandedPixels = Uint32Array.from(wait, (waited, square) =>
    waited < 0 ? 0 : expandedPixel(square, found[square] + waited));
  const figure = add(stage, "figure");
  const caption = add(figure, "figcaption");
  add(caption, "h2", { textContent: search.name });
  const tally = add(caption, "p");
  const count = add(tally, "span", { className: "count" });
  tally.append(" cells expanded");
  const result = add(caption, "p", { className: "result" });
  const canvas = add(figure, "canvas", { label: `${search.name} on the map` });
  const squares = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  const image = new ImageData(columns, rows);
  const pixels = new Uint32Array(image.data.buffer);
  const ownSteps = Math.ceil(search.count / stride);

  return function show(step) {
    for (let square = 0; square < pixels.length; square++) {
      const since = step - found[square], waited = wait[square];
      if (found[square] < 0 || since < 0) pixels[square] = groundPixels[square];
      else pixels[square] = waited >= 0 && since >= waited ? expandedPixels[square] : frontierPixel;
    }
    squares.getContext("2d").putImageData(image, 0, 0);
    const { pen, width, height } = penFor(canvas);
    pen.imageSmoothingEnabled = canvas.width < 2 * columns;
    pen.imageSmoothingQuality = "high";
    pen.drawImage(squares, 0, 0, width, height);
    const centre = (row, column) => [(column + 0.5) * width / columns, (row + 0.5) * height / rows];
    const pitch = Math.min(width / columns, height / rows);
    drawPath(pen, bends, strokes, Math.min(1, (step - ownSteps) / pathSteps), centre, pitch);
    record.ends.forEach((end, which) => {
      const radius = Math.max(0.42 * pitch, 6.5);
      // A mark in a corner is nudged inwards, or little of it would show.
      const [x, y] = centre(...end).map((at, axis) =>
        Math.max(0.7 * radius, Math.min(at, [width, height][axis] - 0.7 * radius)));
      disc(pen, x, y, radius, "#fff");
      disc(pen, x, y, 0.76 * radius, colours.ends[which]);
    });
    count.textContent = grouped(Math.min(search.count, step * stride));
    result.textContent = step >= ownSteps ? search.result : "";
  };
}

/** Draw the first `share` of a path. `bends` holds all of its rows, then all of its columns. */
function drawPath(pen, bends, strokes, share, centre, pitch) {
  const total = bends.length / 2;
  pen.beginPath();
  let bend = 0;
  for (const length of strokes) {
    for (let along = 0; along < length && bend < share * total; along++, bend++) {
      const point = centre(bends[bend], bends[total + bend]);
      if (along === 0) pen.moveTo(...point);
      pen.lineTo(point[0] + 0.01, point[1]); // a stroke of no length would leave no dot
    }
  }
  pen.strokeStyle = colours.path;
  pen.lineWidth = Math.max(0.3 * pitch, total > 5000 ? 1 : 2.5);
  pen.stroke();
}

/** Put the maps side by side or one above another, whichever shows all of them the larger. */
function arrange() {
  const aspect = Math.max(1 / 24, Math.min(24, columns / rows));
  const heightOf = (selector) => document.querySelector(selector).offsetHeight;
  const top = stage.getBoundingClientRect().top + scrollY;
  const room = innerHeight - top - heightOf("#legend") - heightOf("nav") - 20;
  const widthWhen = (isStacked) => {
    stage.classList.toggle("stacked", isStacked);
    const figure = stage.firstChild, caption = figure.firstChild;
    const height = isStacked ? room / panels.length - GAP : room - caption.offsetHeight - GAP;
    const width = figure.offsetWidth - (isStacked ? caption.offsetWidth : 0);
    return Math.min(width, Math.max(height, LEAST_HEIGHT) * aspect);
  };
  const width = widthWhen(widthWhen(true) > widthWhen(false));
  for (const { style } of stage.querySelectorAll("canvas")) {
    Object.assign(style, { width: `${width}px`, height: `${width / aspect}px` });
  }
}

const panels = [];
for (const search of record.searches) panels.push(await panelFor(search));
addKey(`linear-gradient(90deg, ${css(colours.expanded[0])}, ${css(colours.expanded.at(-1))})`,
  "expanded, early to late");
addKey(css(colours.frontier), "frontier");
addKey(colours.path, "path");
addKey(colours.ends[0], "start");
addKey(colours.ends[1], "goal");
if (record.hasCosts) addKey(css(dearest), "costly ground");
arrange();
addEventListener("resize", arrange);
const lastStep = searchSteps + pathSteps;
play(lastStep, Math.max(6, lastStep / 9), (step) => panels.forEach((show) => show(step)));
