// A failure's two pictures, from the data that optest/report/pictures.py stores.

const WIDTH = 440;
const LEFT = 60; // room for the labels of the vertical axis

const short = (number) =>
  number !== 0 && (number >= 1e4 || number < 0.01)
    ? number.toExponential(2).replace(/\.?0*e\+?/, "e")
    : String(Number(number.toPrecision(3)));

const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);

function drawing(height, description, ...parts) {
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": description }, ...parts);
}

function markClass(mark) {
  if (mark === " ") return "unjudged";
  if (mark === ".") return "right";
  if (mark === "x") return "wrong beyond";
  return `wrong ${mark === "0" ? "slight" : mark < "3" ? "large" : "gross"}`;
}

function errorMap({ subject, shape, map, unit }) {
  const columns = shape.at(-1) ?? 1;
  const rows = shape.slice(0, -1).reduce((product, length) => product * length, 1);
  const across = map[0]?.length ?? 1;
  const width = Math.min((WIDTH - LEFT) / across, 24);
  const height = Math.min(120 / map.length, 24);
  const [right, bottom] = [LEFT + width * across, height * map.length];
  const span = (at, blocks, length) => {
    const [first, next] = [at, at + 1].map((each) => Math.floor((each * length) / blocks));
    return next - first > 1 ? `${first} to ${next - 1}` : first;
  };
  const blocks = map.map((marks, down) =>
    [...marks].map((mark, at) =>
      svg(
        "rect",
        { x: LEFT + at * width, y: down * height, width: width - 1, height: height - 1, class: markClass(mark) },
        svg("title", {}, `row ${span(down, map.length, rows)}, column ${span(at, across, columns)}`),
      ),
    ),
  );
  const times = unit === "ulp" ? " ulp" : "× the budget";
  const keys = {
    right: "not wrong",
    "wrong slight": `under 10${times}`,
    "wrong large": `under 1,000${times}`,
    "wrong gross": `1,000${times} or more`,
    "wrong beyond": "NaN, inf, unwritten or wrong zero",
    unjudged: "not known: the gradient was sampled",
  };
  const present = new Set([...map.join("")].map(markClass));
  const layout = shape.length > 2 ? "last axis across, the others down" : "";
  const pooled = across < columns || map.length < rows;
  return html(
    "figure",
    { class: "map" },
    html("figcaption", {}, `Where the errors lie in ${subject} [${shape.join(", ")}] `, html("small", {}, layout)),
    drawing(
      bottom + 16,
      `Map of the wrong elements of ${subject}`,
      ...blocks,
      shape.length > 1 && label(LEFT - 6, Math.min(height, 18) / 2 + 5, "end", "row 0"),
      rows > 1 && label(LEFT - 6, bottom - Math.min(height, 18) / 2 + 3, "end", grouped(rows - 1)),
      label(LEFT, bottom + 12, "start", "0"),
      columns > 1 && label(right, bottom + 12, "end", grouped(columns - 1)),
    ),
    html(
      "ul",
      { class: "legend" },
      Object.entries(keys).map(([name, text]) => present.has(name) && html("li", {}, html("i", { class: name }), text)),
      pooled && html("li", {}, "a block shows its worst element"),
    ),
  );
}

// A logarithmic axis from `start` to `end`. Zero and what is not finite get a place of their own at each end.
function logAxis(values, start, end, mostTicks) {
  const logs = values.filter(Boolean).map(Math.log10);
  const gap = Math.sign(end - start) * (end > start ? 40 : 20);
  const [hasZero, hasBeyond] = [values.includes(0), values.includes(null)];
  const [from, to] = [start + gap * hasZero, end - gap * hasBeyond];
  const low = Math.floor(Math.min(...logs));
  const high = Math.max(Math.ceil(Math.max(...logs)), low + 1);
  const place = (power) => from + ((power - low) / (high - low)) * (to - from);
  const ticks = [];
  const step = Math.ceil((high - low) / mostTicks);
  for (let power = Math.ceil(low / step) * step; power <= high; power += step) {
    ticks.push([place(power), Math.abs(power) < 3 ? String(Number(`1e${power}`)) : `1e${power}`]);
  }
  if (hasZero) ticks.push([start, "0"]);
  if (hasBeyond) ticks.push([end, "NaN, ∞"]);
  return { ticks, at: (value) => (value === null ? end : value === 0 ? start : place(Math.log10(value))) };
}

function errorPlot({ against, right, wrong }, unit) {
  const [top, bottom, edge] = [10, 140, WIDTH - 22];
  // An error of a millionth of the budget would only squash the others.
  const floored = (error) => (error !== null && error < 1e-3 ? 0 : error);
  const points = [...right, ...wrong];
  const x = logAxis(points.map(([magnitude]) => magnitude), LEFT + 10, edge, 6);
  const y = logAxis([1, ...points.map(([, error]) => floored(error))], bottom, top, 4);
  const measure = unit === "ulp" ? "in ulp" : "as a multiple of the budget";
  const names = unit === "ulp" ? {} : { 0: "≈ 0", 1: "budget" };
  const said = (value) => (value === null ? "NaN or ∞" : short(value));
  const dot = (name) => ([magnitude, error]) =>
    svg(
      "circle",
      { cx: x.at(magnitude), cy: y.at(floored(error)), r: 3.5, class: name },
      svg("title", {}, `${against}: ${said(magnitude)}, error: ${said(error)}`),
    );
  const magnitudes = wrong.map(([each]) => each).sort((one, other) => (one ?? Infinity) - (other ?? Infinity));
  const range = [...new Set([magnitudes[0] ?? null, magnitudes.at(-1) ?? null].map(said))].join(" to ");
  const across = (at, name) => svg("line", { x1: LEFT, x2: WIDTH, y1: at, y2: at, class: name });
  return html(
    "figure",
    { class: "plot" },
    html("figcaption", {}, `Error against ${against} `, html("small", {}, measure)),
    drawing(
      bottom + 22,
      `Error ${measure} against ${against}`,
      y.ticks.map(([at, text]) => [across(at, "grid"), label(LEFT - 6, at + 4, "end", names[text] ?? text)]),
      x.ticks.map(([at, text]) => label(at, bottom + 18, "middle", text)),
      unit === "budget" && across(y.at(1), "budget"),
      right.map(dot("right")),
      wrong.map(dot("wrong")),
    ),
    html("p", { class: "note" }, `Filled dots are wrong, at ${range}. A dot is the worst of its band.`),
  );
}

const pictures = (picture) => [errorMap(picture), picture.plots.map((plot) => errorPlot(plot, picture.unit))];
