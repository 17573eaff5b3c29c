// The picture, which is dragged to orbit or to move the light, and the dial that shows the light.
// On the dial, the centre is the viewer, the inner ring a side light and the rim straight behind.

const DEGREES_PER_PIXEL = 0.4;
const DEGREES_PER_KEY = 5;

function onDial([x, y, z]) {
  const sideways = Math.hypot(x, y);
  const radius = Math.atan2(sideways, z) / Math.PI;
  return sideways ? [(radius * x) / sideways, (radius * y) / sideways] : [radius, 0];
}

function fromDial([u, v]) {
  const radius = Math.hypot(u, v) || 1e-9;
  const angle = Math.PI * Math.min(radius, 0.99);
  return [(Math.sin(angle) * u) / radius, (Math.sin(angle) * v) / radius, Math.cos(angle)];
}

function lightDial(link) {
  let spot = [0, 0];
  const sun = element("span.sun");
  const draw = () => {
    sun.style.left = percent(0.5 + spot[0] / 2);
    sun.style.top = percent(0.5 - spot[1] / 2);
  };
  const moveTo = (u, v) => {
    const direction = fromDial([u, v]);
    spot = onDial(direction);
    draw();
    link.light(direction);
  };
  const nudge = (du, dv) => moveTo(spot[0] + du, spot[1] + dv);
  const point = (event) => {
    const [x, y] = place(event, node);
    moveTo(2 * x - 1, 1 - 2 * y);
  };
  const node = element(
    "div.dial",
    {
      tabindex: 0,
      role: "application",
      "aria-label": "Light direction",
      title: "The light: drag it, or use the arrow keys",
      onpointerdown: (press) => (point(press), follow(press, node, point)),
      onkeydown: keys({ arrows: (x, y) => nudge(x / 36, y / 36) }),
    },
    sun,
  );
  return { node, nudge, show: (light) => ((spot = onDial(light)), draw()) };
}

/** An image that skips to the newest frame when it is given them faster than it can decode. */
function screen() {
  const node = element("img.picture", { alt: "The look on its subject", draggable: false });
  let [waiting, loading] = [null, false];
  const next = () => {
    loading = Boolean(waiting);
    if (!waiting) return;
    const type = waiting.draft ? "image/jpeg" : "image/png";
    URL.revokeObjectURL(node.src);
    node.src = URL.createObjectURL(new Blob([waiting.picture], { type }));
    node.dataset.quality = waiting.draft ? "draft" : "full";
    waiting = null;
  };
  node.onload = node.onerror = next;
  return { node, show: (frame) => ((waiting = frame), loading || next()) };
}

function stage(link) {
  const [dial, picture] = [lightDial(link), screen()];
  const hint = element("div.hint");
  let orbits = true;
  const drag = (press) => {
    const lights = !orbits || press.shiftKey || press.button === 2;
    follow(press, node, (_, dx, dy) => {
      if (lights) dial.nudge(dx / node.clientWidth, -dy / node.clientWidth);
      else link.turn(-dx * DEGREES_PER_PIXEL, dy * DEGREES_PER_PIXEL);
    });
  };
  const arrows = (x, y, event) => {
    if (!orbits || event.shiftKey) dial.nudge(x / 36, y / 36);
    else link.turn(-x * DEGREES_PER_KEY, -y * DEGREES_PER_KEY);
  };
  const wheel = (event) => {
    if (!orbits || !node.matches(":focus")) return; // until it is clicked, the notebook scrolls
    event.preventDefault();
    link.zoom(Math.exp(-clamp(event.deltaY, -100, 100) / 800));
  };
  const [zoomIn, zoomOut] = [() => link.zoom(1.25), () => link.zoom(0.8)];
  const node = element(
    "div.stage",
    {
      tabindex: 0,
      role: "application",
      "aria-label": "Picture. Arrow keys orbit, with Shift they move the light, + and - zoom.",
      onpointerdown: drag,
      onwheel: wheel,
      oncontextmenu: (event) => (event.preventDefault(), event.stopPropagation()),
      onkeydown: keys({ arrows, "+": zoomIn, "=": zoomIn, "-": zoomOut }),
    },
    picture.node,
    hint,
    dial.node,
  );
  const show = (frame, idle) => {
    orbits = frame.orbits;
    hint.textContent = orbits
      ? "Drag to orbit · Shift-drag for the light · Scroll to zoom"
      : "Drag to move the light";
    picture.node.style.aspectRatio = frame.size.join(" / ");
    node.parentNode.style.setProperty("--toon-width", `${Math.max(frame.size[0], 256)}px`);
    picture.show(frame);
    if (idle) dial.show(frame.light);
  };
  return { node, show };
}
