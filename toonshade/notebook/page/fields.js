// The plain controls. Each takes its description and a function that sends a value, and returns
// its `node` and `show(value)`.

function numberBox(label, send, attributes = {}) {
  let shown;
  const onchange = () => {
    if (!Number.isFinite(node.valueAsNumber)) node.value = shown;
    else if (node.valueAsNumber !== shown) send((shown = node.valueAsNumber));
  };
  const node = element("input.number", {
    type: "number",
    step: "any",
    "aria-label": label,
    onchange,
    onkeydown: ({ key }) => key === "Enter" && onchange(),
    ...attributes,
  });
  // A value that has not changed is left alone, in case another is being typed over it.
  const show = (value) => value !== shown && (node.value = Number((shown = value).toPrecision(6)));
  return { node, show };
}

function menu(label, choices, send) {
  const options = choices.map((word) => element("option", { value: word }, word));
  const onchange = () => send(node.value);
  const node = element("select.menu", { "aria-label": label, onchange }, ...options);
  return { node, show: (value) => (node.value = value) };
}

function numberField({ name, low, high, step }, send) {
  const edit = (value) => (show(value), send(value));
  const box = numberBox(`${name} value`, edit, { step });
  const slider = element("input.slider", {
    type: "range",
    min: low,
    max: high,
    step,
    "aria-label": name,
    oninput: () => edit(slider.valueAsNumber),
  });
  const show = (value) => {
    slider.value = value;
    slider.style.setProperty("--toon-filled", percent(clamp(within([low, high], value), 0, 1)));
    box.show(value);
  };
  return { node: element("div.line", {}, slider, box.node), show };
}

function colorField({ name }, send) {
  let color;
  const edit = (change) => {
    show({ hex: color.hex, intensity: color.intensity, ...change });
    send(color);
  };
  const picker = element("input.swatch", {
    type: "color",
    "aria-label": name,
    oninput: () => edit({ hex: picker.value }),
  });
  const intensity = numberBox(`${name} intensity`, (x) => edit({ intensity: x }), {
    min: 0,
    step: 0.1,
    title: "Intensity",
  });
  const show = (value) => {
    color = value;
    picker.value = value.hex;
    intensity.show(value.intensity);
  };
  return { node: element("div.line", {}, picker, element("span.faint", {}, "×"), intensity.node), show };
}

function vectorField({ name }, send) {
  let vector = [];
  const boxes = [..."xyzw"].map((axis, i) =>
    numberBox(`${name} ${axis}`, (x) => send((vector = vector.with(i, x))), { step: 0.05 }),
  );
  const show = (value) => {
    vector = value;
    boxes.forEach((box, i) => (box.node.hidden = i >= value.length) || box.show(value[i]));
  };
  return { node: element("div.line.even", {}, ...boxes.map((box) => box.node)), show };
}

function switchField({ name }, send) {
  const node = element("input.switch", {
    type: "checkbox",
    role: "switch",
    "aria-label": name,
    onchange: () => send(node.checked),
  });
  return { node, show: (value) => (node.checked = value) };
}

function choiceField({ name, choices }, send) {
  return menu(name, choices, send);
}

function textureField() {
  const node = element("span.faint.clipped");
  return { node, show: (value) => (node.textContent = node.title = value) };
}
