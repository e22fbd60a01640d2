// The playground: points that can be moved, and everything that follows from their fit.

const part = (name) => document.getElementById(`play-${name}`);
const [WIDTH, HEIGHT, MOST_POINTS] = [360, 280, 30];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KINDS = { idle: "0", free: "free", bound: "C" };
const play = { X: [], y: [], C: 1, start: [], centre: [0, 0], scale: 1, address: "" };

const tidy = (value, unit = 1) => (Math.abs(value) < 1e-8 * unit ? 0 : Number(value.toPrecision(4)));
const shown = (value, unit) => String(tidy(value, unit)).replace("-", "−");
const pair = (values, unit) => `(${values.map((value) => shown(value, unit)).join(", ")})`;
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

// The picture has the same scale on both axes, so that distances are true.
const toPicture = ([u, v]) => [
  WIDTH / 2 + (u - play.centre[0]) * play.scale,
  HEIGHT / 2 - (v - play.centre[1]) * play.scale,
];
const toPlane = ([left, top]) => [
  play.centre[0] + (left - WIDTH / 2) / play.scale,
  play.centre[1] - (top - HEIGHT / 2) / play.scale,
];
// Points land on a grid, so that ties can be made on purpose.
const grain = () => 2 ** Math.round(Math.log2(4 / play.scale));

function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}
const segment = ([x1, y1], [x2, y2], style) => shape("line", { x1, y1, x2, y2, class: style });
const path = (corners, style) => shape("polyline", { points: corners.join(" "), class: style });

function load(address) {
  const given = new URLSearchParams(address.split("?")[1]);
  const rows = (given.get("points") ?? "").split(";").map((row) => row.split(",").map(Number));
  const C = Number(given.get("C"));
  const sound = (row) => row.length === 3 && row.every((value) => Math.abs(value) <= 1e9);
  if (!(C >= 1e-9 && C <= 1e9 && rows.length <= MOST_POINTS && rows.every(sound))) {
    part("from").textContent = "That link holds no problem that the playground can open.";
    return;
  }
  const X = rows.map((row) => row.slice(0, 2));
  const start = (given.get("alpha") ?? "").split(",").map(Number);
  Object.assign(play, { X, y: rows.map((row) => (row[2] > 0 ? 1 : -1)), C, start, address });
  part("c").value = Math.log10(C);
  part("b").value = 0.5;
  frame();
  rebuild();
}

// Put all the points in view, with room around them.
function frame() {
  const ends = [0, 1].map((k) => play.X.map((x) => x[k])).map((v) => [Math.min(...v), Math.max(...v)]);
  const [across, up] = ends.map(([least, most]) => most - least);
  play.centre = ends.map((both) => sum(both) / 2);
  play.scale = 0.7 / Math.max(across / WIDTH, up / HEIGHT, 2 / WIDTH);
}

function move(i, place) {
  const [left, top] = toPicture(place);
  const inView = toPlane([clamp(left, 14, WIDTH - 14), clamp(top, 14, HEIGHT - 14)]);
  play.X[i] = inView.map((value) => Math.round(value / grain()) * grain());
  draw();
}

function flip(i) {
  play.y[i] *= -1;
  draw();
}

function add(label) {
  const taken = (place) => play.X.some((x) => Math.hypot(...minus(toPicture(x), place)) < 24);
  const spots = Array.from({ length: 120 }, (_, k) => [24 + 26 * (k % 12), 24 + 26 * Math.floor(k / 12)]);
  play.X.push([0, 0]);
  play.y.push(label);
  rebuild();
  move(play.X.length - 1, toPlane(spots.find((place) => !taken(place)) ?? spots[0]));
  part("points").lastChild.focus({ preventScroll: true });
}

function remove(i) {
  play.X.splice(i, 1);
  play.y.splice(i, 1);
  rebuild();
  part("rows").rows[Math.min(i, play.y.length - 1)].querySelector("button").focus();
}

function handle(i) {
  const button = document.createElement("button");
  let [pressedAt, dragged] = [null, false];
  button.onpointerdown = (event) => {
    [pressedAt, dragged] = [[event.clientX, event.clientY], false];
    button.setPointerCapture(event.pointerId);
  };
  button.onpointermove = (event) => {
    if (!button.hasPointerCapture(event.pointerId)) return;
    const [at, box] = [[event.clientX, event.clientY], part("plane").getBoundingClientRect()];
    dragged ||= Math.hypot(...minus(at, pressedAt)) > 4;
    if (dragged) move(i, toPlane(minus(at, [box.left, box.top]).map((v) => (v * WIDTH) / box.width)));
  };
  // A drag ends in a click too. One that the keyboard makes has no detail.
  button.onclick = (event) => (dragged && event.detail) || flip(i);
  button.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    move(i, play.X[i].map((value, k) => value + ARROWS[event.key][k] * grain() * (event.shiftKey ? 8 : 2)));
  };
  return button;
}

function tableRow(i) {
  const row = part("row").content.firstElementChild.cloneNode(true);
  const [flipper, remover] = row.querySelectorAll("button");
  Object.assign(flipper, { onclick: () => flip(i), ariaLabel: `Flip the label of row ${i}` });
  Object.assign(remover, { onclick: () => remove(i), ariaLabel: `Remove row ${i}` });
  remover.disabled = play.y.length <= 2;
  return row;
}

// The controls are made anew only when the number of points changes, so they keep their focus.
function rebuild() {
  part("points").replaceChildren(...play.y.map((_, i) => handle(i)));
  part("rows").replaceChildren(...play.y.map((_, i) => tableRow(i)));
  part("positive").disabled = part("negative").disabled = play.y.length >= MOST_POINTS;
  draw();
}

// The fit, at the b that the slider picks, or null if there is only one class.
function solve() {
  const { X, y, C } = play;
  if (new Set(y).size < 2) return null;
  const { w, alpha, interval } = fit(X, y, C, play.start);
  const b = interval[0] + part("b").valueAsNumber * (interval[1] - interval[0]);
  const least = 1e-8 * Math.max(...alpha);
  const rows = X.map((x, i) => {
    const m = Number((y[i] * (dot(w, x) + b)).toFixed(8));
    const kind = alpha[i] <= least ? "idle" : alpha[i] >= C - least ? "bound" : "free";
    const forced = kind !== "idle" && isForcedError(X, y, C, i);
    return { m, slack: Math.max(0, 1 - m), alpha: kind === "idle" ? 0 : alpha[i], kind, forced };
  });
  const flat = (Math.hypot(...w) * WIDTH) / play.scale < 1e-7;
  return { w: flat ? [0, 0] : w, b, interval, rows, flat, wide: interval[1] - interval[0] > 1e-7 };
}

// The two ends, far out of view, of the line on which the score is `level`.
function contour({ w, b }, level) {
  const away = (level - b - dot(w, play.centre)) / dot(w, w);
  const along = WIDTH / play.scale / Math.hypot(...w);
  const end = (side) => [away * w[0] - side * along * w[1], away * w[1] + side * along * w[0]];
  return [-1, 1].map((side) => toPicture(end(side).map((value, k) => value + play.centre[k])));
}

function grid() {
  const rough = 50 / play.scale;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((multiple) => multiple * decade >= rough);
  const around = (middle) => [-4, -3, -2, -1, 0, 1, 2, 3, 4].map((k) => (Math.round(middle / step) + k) * step);
  const columns = around(play.centre[0]).flatMap((u) => {
    const [x] = toPicture([u, 0]);
    return [segment([x, 0], [x, HEIGHT], "grid"), shape("text", { x: x + 3, y: HEIGHT - 4 }, shown(u))];
  });
  const levels = around(play.centre[1]).flatMap((v) => {
    const [, y] = toPicture([0, v]);
    const name = shape("text", { x: 3, y: y - 3 }, y < HEIGHT - 16 ? shown(v) : "");
    return [segment([0, y], [WIDTH, y], "grid"), name];
  });
  return [...columns, ...levels];
}

function margins(found) {
  const [lower, upper] = [contour(found, -1), contour(found, 1)];
  const slacks = found.rows.flatMap(({ slack }, i) => {
    const back = found.w.map((value) => (-play.y[i] * slack * value) / dot(found.w, found.w));
    return slack ? [segment(toPicture(play.X[i]), toPicture(minus(play.X[i], back)), "slack")] : [];
  });
  const edges = [lower, upper].map((ends) => segment(...ends, "edge"));
  const band = path([...lower, upper[1], upper[0]], "band");
  return [band, ...edges, segment(...contour(found, 0), "boundary"), ...slacks];
}

function squaredBoundary() {
  const line = fitSquared(play.X, play.y, play.C);
  return dot(line.w, line.w) > 1e-24 ? [segment(...contour(line, 0), "squared")] : [];
}

function drawPlane(found) {
  const lines = found && !found.flat ? margins(found) : [];
  const squared = found && part("squared").checked ? squaredBoundary() : [];
  const sharing = {};
  play.X.forEach((x, i) => (sharing[x] ??= []).push(i));
  const numbers = Object.values(sharing).map((rows) => {
    const [left, top] = toPicture(play.X[rows[0]]);
    return shape("text", { x: left + 9, y: top - 10, class: "number" }, rows.join(","));
  });
  part("plane").replaceChildren(...grid(), ...lines, ...squared, ...numbers);
  [...part("points").children].forEach((button, i) => {
    const [left, top] = toPicture(play.X[i]);
    const side = play.y[i] > 0 ? "positive" : "negative";
    // Points in one place are fanned out a little, so that each can be seen and reached.
    const fan = 7 * sharing[play.X[i]].indexOf(i);
    button.className = `point ${side} ${found?.rows[i].kind ?? "idle"}`;
    button.style.cssText = `left: ${(100 * left) / WIDTH}%; top: ${(100 * (top + fan)) / HEIGHT}%`;
    button.ariaLabel = `Row ${i}, ${side}, at ${pair(play.X[i])}`;
  });
}

function drawLosses(rows) {
  const [least, most] = [Math.min(-1.2, ...rows.map(({ m }) => m - 0.2)), 3];
  const at = (m, loss) => [20 + (325 * (m - least)) / (most - least), 112 - (100 * loss) / (1 - least)];
  const marks = rows.flatMap(({ m, slack }) => {
    const [[cx, cy], [, level]] = [slack, Number(m <= 0)].map((loss) => at(Math.min(m, most), loss));
    const count = shape("rect", { x: cx - 5, y: level - 5, width: 10, height: 10, class: "count" });
    return [count, shape("circle", { cx, cy, r: 3.5, class: "cost" })];
  });
  const tick = (m, text) => shape("text", { x: at(m, 0)[0], y: 132, "text-anchor": "middle" }, text);
  part("losses").replaceChildren(
    path([at(least, 1), at(0, 1), at(0, 0), at(most, 0)], "count"),
    path([at(least, 1 - least), at(1, 0), at(most, 0)], "cost"),
    ...[tick(0, "0"), tick(1, "1"), tick(most, "≥ 3")],
    shape("text", { x: 20, y: 132 }, "margin m"),
    shape("text", { x: 6, y: at(0, 1)[1] + 4 }, "1"),
    ...marks,
  );
}

function readings({ w, b, rows, flat, wide, interval }) {
  const slack = sum(rows.map((row) => row.slack));
  const count = (kind) => rows.filter((row) => row.kind === kind).length;
  return {
    w: pair(w, Math.hypot(...w) || 1),
    bias: shown(b) + (wide ? `, or any b from ${interval.map((end) => shown(end)).join(" to ")}` : ""),
    width: flat ? "none, because w = 0 gives every point the same score" : shown(2 / Math.hypot(...w)),
    slack: shown(slack),
    errors: rows.filter(({ m }) => m <= 0).length,
    objective: shown(dot(w, w) / 2 + play.C * slack, 0),
    kinds: `${count("idle")} at 0, ${count("free")} free, ${count("bound")} at C`,
    forced: `${rows.filter((row) => row.forced).length} wrong, and the bound is ${rows.length - count("idle")}`,
  };
}

function draw() {
  const found = solve();
  drawPlane(found);
  drawLosses(found?.rows ?? []);
  part("price").textContent = part("c").ariaValueText = shown(play.C, 0);
  part("b").disabled = !found?.wide;
  part("warning").textContent = found ? "" : "An SVM needs both classes. Flip one point back.";
  const values = found ? readings(found) : {};
  for (const output of part("readings").querySelectorAll("dd")) {
    output.textContent = values[output.dataset.name] ?? "none";
  }
  [...part("rows").rows].forEach(({ cells }, i) => {
    const row = found?.rows[i];
    const fitted = row
      ? [shown(row.m), shown(row.slack), shown(row.alpha, 0), KINDS[row.kind], row.forced ? "wrong" : ""]
      : [];
    cells[1].firstChild.textContent = play.y[i] > 0 ? "+" : "−";
    [0, 2, 3, 4, 5, 6, 7].forEach((column, k) => {
      cells[column].textContent = [i, pair(play.X[i]), ...fitted][k] ?? "";
    });
  });
}

function followLink() {
  if (!location.hash.startsWith("#playground?")) return;
  load(location.hash);
  document.getElementById("playground").scrollIntoView();
  part("from").focus({ preventScroll: true });
}

part("c").oninput = () => {
  play.C = Number((10 ** part("c").valueAsNumber).toPrecision(2));
  draw();
};
part("b").oninput = part("squared").onchange = draw;
part("positive").onclick = () => add(1);
part("negative").onclick = () => add(-1);
part("reset").onclick = () => load(play.address);
part("wider").onclick = () => {
  play.scale = Math.max(play.scale / 2, 1e-6);
  draw();
};
part("frame").onclick = () => {
  frame();
  draw();
};
for (const link of document.querySelectorAll("article a.play")) {
  link.onclick = () => {
    const article = link.closest("article");
    const back = Object.assign(document.createElement("a"), { href: `#${article.id}` });
    back.textContent = article.querySelector("h3").textContent;
    // A step's link brings its experiment along, and any other link the claim's counterexamples.
    const prompts = link.closest(".step")?.querySelectorAll(".prompt") ?? article.querySelectorAll(".taught .prompt");
    part("from").replaceChildren(...[...prompts].map((prompt) => `${prompt.textContent} `), "Back to the claim: ", back);
    if (link.hash === location.hash) followLink();
  };
}
addEventListener("hashchange", followLink);
load(part("reset").dataset.start);
followLink();
