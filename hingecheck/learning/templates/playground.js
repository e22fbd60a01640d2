// The playground: points that can be moved, and everything that follows from their fit.

const part = (name) => document.getElementById(`play-${name}`);
const MOST_POINTS = 30;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KINDS = { idle: "0", free: "free", bound: "C" };
const LEFT_OUT = ["right", "wrong for some b", "forced error"]; // by the ends of B that err
let play; // the problem and the controls. It is remembered under the address that opened it.

// Points land on a grid, so that ties can be made on purpose.
const grain = () => 2 ** Math.round(Math.log2(4 / view.scale));

// The problem in a link, or null if it holds none.
function parse(address) {
  const given = new URLSearchParams(address.split("?")[1]);
  const numbers = (text) => (text ?? "").split(",").map(Number);
  const rows = (given.get("points") ?? "").split(";").map(numbers);
  const C = Number(given.get("C"));
  const sound = (row) => row.length === 3 && row.every((value) => Math.abs(value) <= 1e9);
  if (!(C >= 1e-9 && C <= 1e9 && rows.length <= MOST_POINTS && rows.every(sound))) return null;
  const [X, y] = [rows.map((row) => row.slice(0, 2)), rows.map((row) => (row[2] > 0 ? 1 : -1))];
  const [start, squared] = [numbers(given.get("alpha")), given.get("squared") === "1"];
  return { address, prompt: given.get("prompt"), X, y, C, start, squared, share: 0.5, view: framing(X) };
}

// Open an address as the reader last left it.
function load(address) {
  const opened = recall(address) ?? parse(address);
  if (!opened) return part("from").replaceChildren("That link holds no problem that the playground can open.");
  play = opened;
  Object.assign(view, play.view);
  part("c").value = Math.log10(play.C);
  part("b").value = play.share;
  part("squared").checked = play.squared;
  part("from").replaceChildren(...introduction(document.getElementById(play.prompt)));
  rebuild();
}

function loadAfresh(address) {
  remember(address, null);
  load(address);
}

function introduction(prompt) {
  const article = prompt?.closest("article");
  if (!article) return ["Drag a point, or click it to flip its label, and the SVM is fitted again."];
  const back = Object.assign(document.createElement("a"), { href: `#${article.id}`, textContent: "Back to the claim" });
  return [prompt.textContent, " ", back];
}

// A view of all the points, with room around them.
function framing(X) {
  const ends = [0, 1].map((k) => X.map((x) => x[k])).map((v) => [Math.min(...v), Math.max(...v)]);
  const [across, up] = ends.map(([least, most]) => most - least);
  return { centre: ends.map((both) => sum(both) / 2), scale: 0.7 / Math.max(across / WIDTH, up / HEIGHT, 2 / WIDTH) };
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
  const spots = Array.from({ length: 84 }, (_, k) => [24 + 26 * (k % 12), 24 + 26 * Math.floor(k / 12)]);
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

// Where each point is drawn. Points in one place are fanned out, so that each can be reached.
function places() {
  return play.X.map((x, i) => {
    const earlier = play.X.slice(0, i).filter((other) => String(other) === String(x));
    return minus(toPicture(x), [0, -9 * earlier.length]);
  });
}

function pointedAt(event) {
  const box = part("plane").getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top].map((v) => (v * WIDTH) / box.width);
}

// The buttons overlap, so a press on any of them takes the point that is nearest.
let held = null;
part("points").onpointerdown = (event) => {
  const from = pointedAt(event);
  const distances = places().map((place) => Math.hypot(...minus(place, from)));
  held = { row: distances.indexOf(Math.min(...distances)), from, dragged: false };
  part("points").setPointerCapture(event.pointerId);
};
part("points").onpointermove = (event) => {
  if (!held) return;
  held.dragged ||= Math.hypot(...minus(pointedAt(event), held.from)) > 4;
  if (held.dragged) move(held.row, toPlane(pointedAt(event)));
};
part("points").onpointerup = (event) => {
  if (!held) return;
  if (!held.dragged && event.button === 0) flip(held.row);
  part("points").children[held.row].focus({ preventScroll: true });
};
part("points").onlostpointercapture = (event) => {
  if (event.target === part("points")) held = null;
};

function handle(i) {
  const button = document.createElement("button");
  // A click that the keyboard makes has no detail. The pointer's is dealt with above.
  button.onclick = (event) => event.detail || flip(i);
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
  const found = fit(X, y, C, play.start);
  const { alpha, interval, noise } = found;
  const b = interval[0] + play.share * (interval[1] - interval[0]);
  const least = 1e-8 * Math.max(...alpha);
  const squaredDiameter = Math.max(...X.flatMap((u) => X.map((v) => dot(minus(u, v), minus(u, v)))));
  const rows = X.map((x, i) => {
    const [m, ...atEnds] = [b, ...interval].map((bias) => marginOf(x, y[i], found, bias));
    const kind = alpha[i] <= least ? "idle" : alpha[i] >= C - least ? "bound" : "free";
    const counted = alpha[i] * squaredDiameter + Math.max(0, 1 - Math.min(...atEnds)) >= 1 - noise;
    const errs = endsThatErr(X, y, C, i);
    return { m, slack: Math.max(0, 1 - m), alpha: kind === "idle" ? 0 : alpha[i], kind, errs, counted };
  });
  return { ...found, b, rows, squared: play.squared && fitSquared(X, y, C) };
}

function readings({ w, b, rows, interval, squared }) {
  const slack = sum(rows.map((row) => row.slack));
  const count = (test) => rows.filter(test).length;
  const [idle, free, bound] = Object.keys(KINDS).map((kind) => count((row) => row.kind === kind));
  const [forced, possible] = [2, 1].map((ends) => count((row) => row.errs >= ends));
  const squaredErrors = squared && count((_, i) => play.y[i] * (dot(squared.w, play.X[i]) + squared.b) <= 0);
  const length = Math.hypot(...w);
  return {
    w: pair(w, length),
    bias: shown(b) + (interval[0] < interval[1] ? `, or any b from ${interval.map((end) => shown(end)).join(" to ")}` : ""),
    width: length ? shown(2 / length) : "none",
    slack: shown(slack),
    errors: count(({ m }) => m <= 0),
    objective: shown(dot(w, w) / 2 + play.C * slack, 0),
    kinds: `${idle} at 0, ${free} free, ${bound} at C`,
    forced: `${forced} forced` + (possible > forced ? `, and ${possible} with the worst b` : ""),
    bounds: `${free + bound} with α > 0, ${count((row) => row.counted)} with αD² + ξ ≥ 1`,
    squared: squared ? `training errors: ${squaredErrors}` : "show its boundary",
  };
}

function warning(found) {
  if (!found) return "An SVM needs both classes. Flip one point back.";
  if (found.noise > 1e-3) return "These points are so far apart that rounding spoils the fit. Lower C.";
  return "";
}

function draw() {
  const found = solve();
  part("plane").replaceChildren(...plane(found, play));
  part("losses").replaceChildren(...lossChart(found?.rows ?? []));
  places().forEach(([left, top], i) => {
    const [button, side] = [part("points").children[i], play.y[i] > 0 ? "positive" : "negative"];
    button.className = `point ${side} ${found?.rows[i].kind ?? "idle"}`;
    button.style.cssText = `left: ${(100 * left) / WIDTH}%; top: ${(100 * top) / HEIGHT}%`;
    button.ariaLabel = `Row ${i}, ${side}, at ${pair(play.X[i])}`;
  });
  part("price").textContent = part("c").ariaValueText = shown(play.C, 0);
  part("b").disabled = !found || found.interval[0] === found.interval[1];
  part("warning").textContent = warning(found);
  const values = found ? readings(found) : {};
  for (const output of document.querySelectorAll("#playground [data-name]")) {
    output.textContent = values[output.dataset.name] ?? "none";
  }
  [...part("rows").rows].forEach(({ cells }, i) => {
    const row = found?.rows[i];
    const fitted = row ? [shown(row.m), shown(row.slack), shown(row.alpha, 0), KINDS[row.kind], LEFT_OUT[row.errs]] : [];
    cells[1].firstChild.textContent = play.y[i] > 0 ? "+" : "−";
    [0, 2, 3, 4, 5, 6, 7].forEach((column, k) => {
      cells[column].textContent = [i, pair(play.X[i]), ...fitted][k] ?? "";
    });
  });
  remember(play.address, { ...play, view });
  remember("playground", play.address);
}

function followLink() {
  if (!location.hash.startsWith("#playground?")) return;
  load(location.hash);
  part("from").scrollIntoView();
  part("from").focus({ preventScroll: true });
}

function change(target, values) {
  Object.assign(target, values);
  draw();
}

part("c").oninput = () => change(play, { C: Number((10 ** part("c").valueAsNumber).toPrecision(2)) });
part("b").oninput = () => change(play, { share: part("b").valueAsNumber });
part("squared").onchange = () => change(play, { squared: part("squared").checked });
part("wider").onclick = () => change(view, { scale: Math.max(view.scale / 2, 1e-6) });
part("frame").onclick = () => change(view, framing(play.X));
part("positive").onclick = () => add(1);
part("negative").onclick = () => add(-1);
part("reset").onclick = () => loadAfresh(play.address);
// A link opens its example as the text describes it. Back and Forward return to the reader's edits.
for (const link of document.querySelectorAll('a[href^="#playground?"]')) {
  link.onclick = () => {
    remember(link.hash, null);
    if (link.hash === location.hash) followLink();
  };
}
addEventListener("hashchange", followLink);
load(recall("playground") ?? part("start").hash);
followLink();
