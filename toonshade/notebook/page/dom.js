// The scripts in this folder are joined into one module, in the order that editor.py gives.
// Text only ever enters the page as text nodes and attributes, never as markup.

const SVG_TAGS = new Set(["svg", "path"]);

/** An element from "tag.class.class", its attributes and listeners, and its children. */
function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  node.classList.add(...classes.map((name) => `toon-${name}`));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

function button(text, label, onclick) {
  return element("button.button", { type: "button", title: label, "aria-label": label, onclick }, text);
}

const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const rounded = (x) => Math.round(x * 1000) / 1000;
const within = ([low, high], x) => (x - low) / (high - low);
const across = ([low, high], fraction) => rounded(low + (high - low) * clamp(fraction, 0, 1));
const percent = (fraction) => `${100 * fraction}%`;

function middleOfWidestGap([low, high], positions) {
  const edges = [low, ...positions, high];
  const widths = edges.slice(1).map((x, i) => x - edges[i]);
  const widest = widths.indexOf(Math.max(...widths));
  return rounded(edges[widest] + widths[widest] / 2);
}

/** A copy of the bytes that Python sent, which may lie at any offset in their buffer. */
const bytes = (view) => view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength);

/** Where a pointer is in an element, from [0, 0] at its top left to [1, 1]. */
function place(event, node) {
  const box = node.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
}

/** Calls `move` with each move of a pressed pointer, and how far it went, until it is let go. */
function follow(press, node, move) {
  press.preventDefault();
  press.stopPropagation();
  node.focus({ preventScroll: true });
  node.setPointerCapture(press.pointerId);
  const drag = new AbortController();
  let last = press;
  const moved = (event) => {
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    last = event;
    if (dx || dy) move(event, dx, dy);
  };
  node.addEventListener("pointermove", moved, { signal: drag.signal });
  node.addEventListener("lostpointercapture", () => drag.abort(), { signal: drag.signal });
}

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** A keydown listener from what some keys do. `arrows` gets a step to the right and one up. */
function keys({ arrows, ...others }) {
  return (event) => {
    const step = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey || !(step || others[event.key])) return;
    event.preventDefault();
    event.stopPropagation();
    if (step) arrows(...step, event);
    else others[event.key]();
  };
}

/** Fills a canvas with one row of RGBA bytes. */
function paintStrip(canvas, pixels) {
  Object.assign(canvas, { width: pixels.length / 4, height: 1 });
  canvas.getContext("2d").putImageData(new ImageData(pixels, canvas.width), 0, 0);
}

/** An SVG of the unit square, stretched over its box. */
function drawing(selector, ...children) {
  const attributes = { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true };
  return element(`svg.${selector}`, attributes, ...children);
}

/** The path through evenly spaced values, with a gap wherever one is not finite. */
function pathOf(values, reach) {
  const point = (y, i) => `${i / (values.length - 1)} ${clamp(1 - within(reach, y), -9, 9)}`;
  const step = (y, i) => (Number.isFinite(values[i - 1]) ? "L" : "M") + point(y, i);
  return Array.from(values, (y, i) => (Number.isFinite(y) ? step(y, i) : "")).join("");
}
