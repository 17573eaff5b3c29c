// The ramp editor. Python draws the strip; the stops keep their handles as they pass each other.

function rampField({ name, interpolations, spaces }, send) {
  let [ramp, pixels, stops, chosen] = [null, null, [], null];

  const ordered = () => stops.toSorted((a, b) => a.position - b.position);
  const pairs = () => ordered().map((stop) => [stop.position, stop.color]);
  const edit = (target, change) => {
    Object.assign(target, change);
    draw();
    send({ stops: pairs(), interpolation: ramp.interpolation, space: ramp.space });
  };
  const positionOf = (event) => across(ramp.span, place(event, strip)[0]);
  const drag = (press, stop) =>
    follow(press, stop.handle, (event) => edit(stop, { position: positionOf(event) }));

  function makeStop(position, color) {
    const stop = { position, color };
    const arrows = (x, y, event) => {
      const step = (x + y) * (event.shiftKey ? 0.1 : 0.01);
      edit(stop, { position: across(ramp.span, within(ramp.span, stop.position) + step) });
    };
    stop.handle = element("div.stop", {
      tabindex: 0,
      role: "slider",
      onfocus: () => ((chosen = stop), draw()),
      onpointerdown: (press) => drag(press, stop),
      ondblclick: recolor,
      onkeydown: keys({ arrows, Delete: remove, Backspace: remove, Enter: recolor }),
    });
    track.append(stop.handle);
    return stop;
  }

  function add(position) {
    const at = 4 * Math.round(within(ramp.span, position) * (pixels.length / 4 - 1));
    const digits = Array.from(pixels.slice(at, at + 3), (x) => x.toString(16).padStart(2, "0"));
    stops.push((chosen = makeStop(position, { hex: `#${digits.join("")}`, intensity: 1 })));
    edit(chosen, {});
    return chosen;
  }

  function addInWidestGap() {
    add(middleOfWidestGap(ramp.span, pairs().map(([x]) => x))).handle.focus();
  }

  function remove() {
    if (stops.length < 2) return;
    const [gone, index] = [chosen, ordered().indexOf(chosen)];
    stops = stops.filter((stop) => stop !== gone);
    ordered()[Math.max(index - 1, 0)].handle.focus();
    gone.handle.remove();
    edit(ramp, {});
  }

  function recolor() {
    color.node.querySelector("input").click();
  }

  function draw() {
    ordered().forEach((stop, index) => {
      const { handle } = stop;
      handle.style.left = percent(within(ramp.span, stop.position));
      handle.style.background = stop.color.hex;
      handle.classList.toggle("toon-chosen", stop === chosen);
      handle.ariaLabel = `${name} stop ${index + 1}`;
      [handle.ariaValueMin, handle.ariaValueMax] = ramp.span;
      handle.ariaValueNow = stop.position;
    });
    position.show(chosen.position);
    color.show(chosen.color);
    interpolation.show(ramp.interpolation);
    space.show(ramp.space);
  }

  function preview(value) {
    paintStrip(strip, (pixels = new Uint8ClampedArray(bytes(value.strip))));
  }

  function show(value) {
    const plain = (list) => String(list.map(([x, { hex, intensity }]) => [x, hex, intensity]));
    ramp = { ...value };
    if (plain(pairs()) !== plain(value.stops)) {
      track.replaceChildren();
      stops = value.stops.map((pair) => makeStop(...pair));
      chosen = stops[0];
    }
    draw();
  }

  const strip = element("canvas.ramp", {
    title: "Click to add a stop",
    onpointerdown: (press) => drag(press, add(positionOf(press))),
  });
  const track = element("div.track");
  const position = numberBox(`${name} stop position`, (x) => edit(chosen, { position: x }), {
    step: 0.01,
    title: "Position",
  });
  const color = colorField({ name: `${name} stop colour` }, (x) => edit(chosen, { color: x }));
  const interpolation = menu(`${name} interpolation`, interpolations, (x) =>
    edit(ramp, { interpolation: x }),
  );
  const space = menu(`${name} mixing space`, spaces, (x) => edit(ramp, { space: x }));
  const buttons = [
    button("+", `Add a stop to ${name}`, addInWidestGap),
    button("−", `Remove the stop from ${name}`, remove),
  ];
  const node = element(
    "div.editor",
    {},
    strip,
    track,
    element("div.line", {}, ...buttons, position.node, color.node),
    element("div.line.even", {}, interpolation.node, element("span.faint", {}, "in"), space.node),
  );
  return { node, show, preview, wide: true };
}
