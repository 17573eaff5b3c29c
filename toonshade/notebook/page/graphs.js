// The look's response to the light angle and to the view angle, above the colours themselves.

const CHANNELS = ["#e5484d", "#30a46c", "#4c86f5"];
const PROBES = ["#e08a00", "#a872dc", "#12a5b8", "#e054ac", "#9a8f68", "#8890a0"];

function responseGraph(name, lastAngle) {
  const [plot, strip, top] = [drawing("plot"), element("canvas.strip"), element("span.top")];
  const labels = ["0°", `${name} angle`, `${lastAngle}°`].map((text) => element("span", {}, text));
  const node = element(
    "div.graph",
    { role: "img", "aria-label": `Response to the ${name} angle` },
    top,
    plot,
    strip,
    element("div.axis", {}, ...labels),
  );
  const show = (lines, pixels, highest) => {
    const reach = [-0.04 * highest, 1.04 * highest];
    const line = (values, i) =>
      i < CHANNELS.length
        ? element("path", { d: pathOf(values, reach), stroke: CHANNELS[i] })
        : element("path.probe", { d: pathOf(values, reach), stroke: PROBES[i - CHANNELS.length] });
    const white = element("path.rule", { d: pathOf([1, 1], reach) });
    plot.replaceChildren(white, ...lines.map(line).reverse());
    top.textContent = highest;
    paintStrip(strip, pixels);
  };
  return { node, show };
}

function responseGraphs(kinds) {
  const graphs = kinds.map((kind) => responseGraph(...kind));
  const legend = element("div.legend");
  const show = ({ probes, lines, strips }) => {
    const [values, pixels] = [new Float32Array(bytes(lines)), new Uint8ClampedArray(bytes(strips))];
    const count = pixels.length / 4 / graphs.length;
    const row = (line, graph) => values.subarray((line * graphs.length + graph) * count).slice(0, count);
    const colors = values.subarray(0, CHANNELS.length * graphs.length * count);
    const highest = Math.ceil(2 * Math.max(1, ...colors.filter(Number.isFinite))) / 2;
    graphs.forEach((graph, g) => {
      const rows = [...CHANNELS, ...probes].map((_, line) => row(line, g));
      graph.show(rows, pixels.slice(4 * g * count, 4 * (g + 1) * count), highest);
    });
    const key = (name, i) => element("span", { style: `--toon-key: ${PROBES[i]}` }, name);
    legend.replaceChildren(...probes.map(key));
  };
  return { node: element("div.response", {}, ...graphs.map((g) => g.node), legend), show };
}
