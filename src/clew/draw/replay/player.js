// The controls, and what the scenes share. A scene reads `record`, then calls `play`.

const record = JSON.parse(document.getElementById("record").textContent);
const stage = document.getElementById("stage");
const SPEEDS = [[0.25, "¼×"], [0.5, "½×"], [1, "1×"], [2, "2×"], [4, "4×"]];

if (!globalThis.DecompressionStream) {
  document.getElementById("unsupported").append(" This one lacks DecompressionStream.");
}

/** Undo `packed` in page.py. */
async function unpack(text) {
  const deflated = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const numbers = new Int32Array(bytes.length / 4);
  for (let at = 0, total = 0; at < numbers.length; at++) {
    let step = 0;
    for (let plane = 0; plane < 4; plane++) step |= bytes[plane * numbers.length + at] << 8 * plane;
    numbers[at] = total += (step >>> 1) ^ -(step & 1);
  }
  return numbers;
}

/** Add an element. Its text is never read as HTML. */
function add(parent, tag, properties = {}) {
  const { label, ...others } = properties;
  const element = Object.assign(document.createElement(tag), others);
  if (label) element.setAttribute("aria-label", label);
  if (tag === "canvas") element.setAttribute("role", "img");
  return parent.appendChild(element);
}

/** Add a colour to the legend, and return the place for its count. */
function addKey(background, words) {
  const key = add(document.getElementById("legend"), "li");
  add(key, "i").style.background = background;
  add(key, "span", { textContent: words });
  return add(key, "b");
}

const grouped = (number) => number.toLocaleString("en");

/** Give a canvas a pixel for each of the screen's, and return a clean pen in CSS pixels. */
function penFor(canvas) {
  const { width, height } = canvas.getBoundingClientRect();
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(canvas.width / width, canvas.height / height);
  pen.lineCap = pen.lineJoin = "round";
  return { pen, width, height };
}

function disc(pen, x, y, radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.fill();
}

/** Run the controls over the steps from 0 to `last`, calling `show` with each one reached. */
function play(last, stepsPerSecond, show) {
  const [slider, button, speedButton, position] =
    ["slider", "play", "speed", "position"].map((id) => document.getElementById(id));
  let step = 0, speed = 2, request = null;

  function goTo(wanted) {
    slider.value = step = Math.max(0, Math.min(last, wanted));
    position.textContent = `${grouped(step)} / ${grouped(last)}`;
    show(step);
  }

  function setPlaying(isPlaying) {
    cancelAnimationFrame(request);
    request = null;
    button.classList.toggle("playing", isPlaying);
    button.setAttribute("aria-label", isPlaying ? "Pause" : "Play");
    if (!isPlaying) return;
    if (step === last) goTo(0);
    let owed = 0, before = null;
    request = requestAnimationFrame(function tick(now) {
      // A tab that was hidden goes on from where it was.
      owed += Math.min(now - (before ?? now), 250) / 1000 * stepsPerSecond * SPEEDS[speed][0];
      before = now;
      if (owed >= 1) goTo(step + Math.floor(owed));
      owed %= 1;
      if (step === last) setPlaying(false);
      else request = requestAnimationFrame(tick);
    });
  }

  function stopAt(wanted) {
    setPlaying(false);
    goTo(wanted);
  }

  function setSpeed(wanted) {
    speed = Math.max(0, Math.min(SPEEDS.length - 1, wanted));
    speedButton.textContent = SPEEDS[speed][1];
  }

  const toggle = () => setPlaying(request === null);
  const keys = {
    " ": toggle,
    ArrowLeft: (stride) => stopAt(step - stride),
    ArrowRight: (stride) => stopAt(step + stride),
    Home: () => stopAt(0),
    End: () => stopAt(last),
    "+": () => setSpeed(speed + 1),
    "=": () => setSpeed(speed + 1),
    "-": () => setSpeed(speed - 1),
  };
  addEventListener("keydown", (event) => {
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === " " && event.target.closest("button")) return; // it presses that button
    event.preventDefault();
    keys[event.key](event.shiftKey ? 10 : 1);
  });
  addEventListener("resize", () => show(step));
  button.onclick = toggle;
  speedButton.onclick = () => setSpeed((speed + 1) % SPEEDS.length);
  document.getElementById("back").onclick = () => stopAt(step - 1);
  document.getElementById("forward").onclick = () => stopAt(step + 1);
  slider.oninput = () => stopAt(slider.valueAsNumber);

  slider.max = last;
  position.style.minWidth = `${2 * grouped(last).length + 2}ch`;
  goTo(0);
  document.body.dataset.ready = "yes";
}

