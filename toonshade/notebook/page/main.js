// Puts the widget together, and shows each frame that Python sends.

const FIELDS = {
  number: numberField,
  color: colorField,
  vector: vectorField,
  switch: switchField,
  choice: choiceField,
  texture: textureField,
  ramp: rampField,
  curve: curveField,
};

/** A parameter's name and field. An optional one has a box that turns it on. */
function parameterRow(control, link) {
  const { name, kind, optional } = control;
  const field = FIELDS[kind](control, (value) => link.set(name, value));
  const body = element("div.field", {}, field.node);
  const box = element("input.enable", {
    type: "checkbox",
    "aria-label": `Use ${name}`,
    onchange: () => link.set(name, box.checked ? "on" : null),
  });
  const text = element("span.clipped", {}, name);
  const label = element("label.name", { title: name }, ...(optional ? [box, text] : [text]));
  const node = element(field.wide ? "div.row.wide" : "div.row", {}, label, body);
  let filled = false;
  const show = (values, idle) => {
    const { on, value } = values[name];
    field.preview?.(value);
    if (filled && !idle) return; // newer edits are on their way, and this would undo them
    field.show(value);
    [box.checked, body.inert, filled] = [on, !on, true];
  };
  return { node, show };
}

function parameterList(link) {
  const node = element("div.controls");
  let [built, rows] = ["", []];
  const show = ({ controls, values }, idle) => {
    if (built !== JSON.stringify(controls)) {
      built = JSON.stringify(controls);
      rows = controls.map((control) => parameterRow(control, link));
      node.replaceChildren(...rows.map((row) => row.node));
    }
    rows.forEach((row) => row.show(values, idle));
  };
  return { node, show };
}

function codeBox() {
  const text = element("pre.python");
  const copy = button("Copy", "Copy the Python", async () => {
    getSelection().selectAllChildren(text); // a page without a clipboard leaves it to Ctrl-C
    await navigator.clipboard?.writeText(text.textContent);
  });
  const show = (code) => code !== text.textContent && (text.textContent = code);
  return { node: element("div.code", {}, text, copy), show };
}

/** JupyterLab takes plain keys as shortcuts, unless the focused element itself has this attribute.
 * Saving, running a cell and the like still reach it. */
function keepKeys(root, signal) {
  const decide = ({ target, key, ctrlKey, metaKey, shiftKey }) => {
    const passes = ctrlKey || metaKey || (shiftKey && key === "Enter");
    const typing = target.type === "number" && "acvxyz".includes(key);
    if (root.contains(target)) target.toggleAttribute("data-lm-suppress-shortcuts", typing || !passes);
  };
  window.addEventListener("keydown", decide, { capture: true, signal });
}

function render({ model, el }) {
  const root = element("div.tweak");
  const link = new Link(model, (waiting) => (root.ariaBusy = waiting));
  const [picture, parameters, code] = [stage(link), parameterList(link), codeBox()];
  const graphs = responseGraphs(model.get("_frame").response.graphs);
  const [title, error] = [element("span.title.clipped"), element("div.error", { role: "alert" })];
  const reset = button("Reset", "Reset the look, the camera and the light", () => link.reset());
  const head = element("div.head", {}, title, reset);
  const panel = element("div.panel", {}, head, graphs.node, parameters.node);
  root.append(element("div.main", {}, picture.node, panel), error, code.node);
  el.append(root);

  const show = () => {
    const frame = model.get("_frame");
    link.received(frame);
    // The full frame that follows a failed draft must not wipe its message.
    if (frame.error || frame.edited) error.textContent = frame.error ?? "";
    title.textContent = frame.title;
    picture.show(frame, link.idle);
    graphs.show(frame.response);
    parameters.show(frame, link.idle);
    code.show(frame.code);
  };
  model.on("change:_frame", show);
  show();
  const life = new AbortController();
  keepKeys(root, life.signal);
  return () => (life.abort(), model.off("change:_frame", show));
}

export default { render };
