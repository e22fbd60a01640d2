// The playground's two pictures: the plane, and each point's loss against its margin.

const [WIDTH, HEIGHT] = [360, 220];
const view = { centre: [0, 0], scale: 1 };

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const pair = (values, unit) => `(${values.map((value) => shown(value, unit)).join(", ")})`;

// To four digits. A value that is tiny beside `unit` is rounding, and is shown as 0.
function shown(value, unit = 1) {
  const tidy = Math.abs(value) < 1e-8 * unit ? 0 : Number(value.toPrecision(4));
  return (Math.abs(tidy) < 1e6 ? String(tidy) : tidy.toExponential().replace("+", "")).replaceAll("-", "−");
}

// The picture has the same scale on both axes, so that distances are true.
const toPicture = ([u, v]) => [
  WIDTH / 2 + (u - view.centre[0]) * view.scale,
  HEIGHT / 2 - (v - view.centre[1]) * view.scale,
];
const toPlane = ([left, top]) => [
  view.centre[0] + (left - WIDTH / 2) / view.scale,
  view.centre[1] - (top - HEIGHT / 2) / view.scale,
];

function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}
const segment = ([x1, y1], [x2, y2], style) => shape("line", { x1, y1, x2, y2, class: style });
const path = (corners, style) => shape("polyline", { points: corners.join(" "), class: style });

// The two ends, far out of view, of the line on which the score is `level`.
function contour({ w, b }, level) {
  const away = (level - b - dot(w, view.centre)) / dot(w, w);
  const along = WIDTH / view.scale / Math.hypot(...w);
  const end = (side) => [away * w[0] - side * along * w[1], away * w[1] + side * along * w[0]];
  return [-1, 1].map((side) => toPicture(end(side).map((value, k) => value + view.centre[k])));
}

// A label that the edge would cut is left out, since the rest of it reads as another number.
function grid() {
  const rough = 50 / view.scale;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((multiple) => multiple * decade >= rough);
  const around = (middle) => [-4, -3, -2, -1, 0, 1, 2, 3, 4].map((k) => (Math.round(middle / step) + k) * step);
  const columns = around(view.centre[0]).flatMap((u) => {
    const [x] = toPicture([u, 0]);
    const fits = x >= 0 && x + 3 + 8 * shown(u).length <= WIDTH;
    return [segment([x, 0], [x, HEIGHT], "grid"), shape("text", { x: x + 3, y: HEIGHT - 4 }, fits ? shown(u) : "")];
  });
  const levels = around(view.centre[1]).flatMap((v) => {
    const [, y] = toPicture([0, v]);
    const fits = y >= 16 && y < HEIGHT - 16;
    return [segment([0, y], [WIDTH, y], "grid"), shape("text", { x: 3, y: y - 3 }, fits ? shown(v) : "")];
  });
  return [...columns, ...levels];
}

function bandAndSlacks(found, { X, y }) {
  const [lower, upper] = [contour(found, -1), contour(found, 1)];
  const slacks = found.rows.flatMap(({ slack }, i) => {
    const back = found.w.map((value) => (-y[i] * slack * value) / dot(found.w, found.w));
    return slack ? [segment(toPicture(X[i]), toPicture(minus(X[i], back)), "slack")] : [];
  });
  const edges = [lower, upper].map((ends) => segment(...ends, "edge"));
  const band = path([...lower, upper[1], upper[0]], "band");
  return [band, ...edges, segment(...contour(found, 0), "boundary"), ...slacks];
}

// One label for each group of rows whose places are too close to be labelled apart.
function rowNumbers(places, apart, [right, up]) {
  const groups = [];
  places.forEach((place, i) => {
    const near = groups.find((group) => Math.hypot(...minus(group.place, place)) < apart);
    near ? near.rows.push(i) : groups.push({ place, rows: [i] });
  });
  return groups.map(({ place: [x, y], rows }) => {
    const text = rows.length > 4 ? `${rows.length} points` : rows.join(",");
    return shape("text", { x: Math.min(x + right, WIDTH - 6 * text.length), y: y - up, class: "number" }, text);
  });
}

function plane(found, problem) {
  const lines = found?.w.some(Boolean) ? bandAndSlacks(found, problem) : [];
  const squared = found?.squared && Math.hypot(...found.squared.w) > 1e-12;
  const dotted = squared ? [segment(...contour(found.squared, 0), "squared")] : [];
  return [...grid(), ...lines, ...dotted, ...rowNumbers(problem.X.map(toPicture), 12, [9, 10])];
}

// The scale is fixed, so that a dot moves when its loss does. Margins past either end sit on it.
function lossChart(rows) {
  const END = 3;
  const at = (m, loss) => [180 + (158 * m) / END, 76 - (62 * loss) / (1 + END)];
  const margins = rows.map(({ m }) => clamp(m, -END, END));
  const dots = margins.map((m) => at(m, Math.max(0, 1 - m)));
  const squares = margins.map((m) => at(m, Number(m <= 0)));
  const label = ([x, y], text) => shape("text", { x, y, "text-anchor": "middle" }, text);
  const ticks = [[-END, `≤ −${END}`], [-1.5, "margin m"], [0, "0"], [1, "1"], [END, `≥ ${END}`]];
  return [
    path([at(-END, 1), at(0, 1), at(0, 0), at(END, 0)], "count"),
    path([at(-END, 1 + END), at(1, 0), at(END, 0)], "cost"),
    ...ticks.map(([m, text]) => label([at(m, 0)[0], 92], text)),
    ...[1, 1 + END].map((loss) => label([8, at(0, loss)[1] + 4], loss)),
    ...squares.map(([x, y]) => shape("rect", { x: x - 4, y: y - 4, width: 8, height: 8, class: "count" })),
    ...dots.map(([cx, cy]) => shape("circle", { cx, cy, r: 3.5, class: "cost" })),
    ...rowNumbers(dots, 24, [3, 5]),
  ];
}
