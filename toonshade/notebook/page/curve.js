// The curve editor. Python draws the line. A point cannot pass its neighbours.

const LEAST_GAP = 0.002;

function curveField({ name }, send) {
  let [curve, heights, points, chosen] = [null, null, [], null];

  const pairs = () => points.map(({ x, y }) => [x, y]);
  const commit = () => (draw(), send({ points: pairs() }));
  const pointed = (event) => {
    const [u, v] = place(event, board);
    return [across(curve.span, u), across(curve.reach, 1 - v)];
  };
  const drag = (press, point) => follow(press, point.handle, (e) => move(point, ...pointed(e)));

  function move(point, x, y) {
    const index = points.indexOf(point);
    const low = (points[index - 1]?.x ?? -Infinity) + LEAST_GAP;
    const high = (points[index + 1]?.x ?? Infinity) - LEAST_GAP;
    Object.assign(point, { x: low < high ? rounded(clamp(x, low, high)) : point.x, y });
    commit();
  }

  function makePoint(x, y) {
    const point = { x, y };
    const arrows = (dx, dy, event) => {
      const step = event.shiftKey ? 0.1 : 0.01;
      const stepped = (range, value, by) => across(range, within(range, value) + by * step);
      move(point, stepped(curve.span, point.x, dx), stepped(curve.reach, point.y, dy));
    };
    point.handle = element("div.point", {
      tabindex: 0,
      role: "application",
      onfocus: () => ((chosen = point), draw()),
      onpointerdown: (press) => drag(press, point),
      onkeydown: keys({ arrows, Delete: remove, Backspace: remove }),
    });
    return point;
  }

  function add(x, y) {
    const near = points.find((point) => Math.abs(point.x - x) < LEAST_GAP);
    if (near) return near;
    chosen = makePoint(x, y);
    points = [...points, chosen].sort((a, b) => a.x - b.x);
    handles.insertBefore(chosen.handle, points[points.indexOf(chosen) + 1]?.handle ?? null);
    commit();
    return chosen;
  }

  function addInWidestGap() {
    const x = middleOfWidestGap(curve.span, points.map((point) => point.x));
    const y = heights[Math.round(within(curve.span, x) * (heights.length - 1))];
    add(x, rounded(y)).handle.focus();
  }

  function remove() {
    if (points.length < 2) return;
    const [gone, index] = [chosen, points.indexOf(chosen)];
    points = points.filter((point) => point !== gone);
    points[Math.max(index - 1, 0)].handle.focus();
    gone.handle.remove();
    commit();
  }

  function draw() {
    points.forEach(({ x, y, handle }, index) => {
      handle.style.left = percent(within(curve.span, x));
      handle.style.top = percent(1 - within(curve.reach, y));
      handle.classList.toggle("toon-chosen", handle === chosen.handle);
      handle.ariaLabel = `${name} point ${index + 1}: ${x}, ${y}`;
    });
    xBox.show(chosen.x);
    yBox.show(chosen.y);
  }

  function preview(value) {
    heights = new Float32Array(bytes(value.line));
    line.setAttribute("d", pathOf(heights, value.reach));
  }

  function show(value) {
    curve = value;
    if (String(pairs()) !== String(value.points)) {
      points = value.points.map((pair) => makePoint(...pair));
      handles.replaceChildren(...points.map((point) => point.handle));
      chosen = points[0];
    }
    draw();
  }

  const line = element("path.line");
  const grid = element("path.rule", { d: [0.25, 0.5, 0.75].map((x) => `M${x} 0V1M0 ${x}H1`).join("") });
  const handles = element("div");
  const board = element(
    "div.board",
    { title: "Click to add a point", onpointerdown: (press) => drag(press, add(...pointed(press))) },
    drawing("plot", grid, line),
    handles,
  );
  const xBox = numberBox(`${name} point x`, (x) => move(chosen, x, chosen.y), { step: 0.01 });
  const yBox = numberBox(`${name} point y`, (y) => move(chosen, chosen.x, y), { step: 0.01 });
  const tools = element(
    "div.line",
    {},
    button("+", `Add a point to ${name}`, addInWidestGap),
    button("−", `Remove the point from ${name}`, remove),
    ...[element("span.faint", {}, "x"), xBox.node, element("span.faint", {}, "y"), yBox.node],
  );
  return { node: element("div.editor", {}, board, tools), show, preview, wide: true };
}
