// The playground's solver. It is reference/smo.py, with conjugate gradients for Newton's step.

const sum = (values) => values.reduce((total, value) => total + value, 0);
const dot = (u, v) => u.reduce((total, value, k) => total + value * v[k], 0);
const combine = (weights, rows) => rows[0].map((_, k) => rows.reduce((total, row, i) => total + weights[i] * row[k], 0));
const centreOf = (rows) => combine(rows.map(() => 1 / rows.length), rows);
const minus = (u, v) => u.map((value, k) => value - v[k]);

// The optimal w and alpha, the interval of optimal b, its middle, and how far rounding may have
// moved a margin. The search begins at `start` if that is feasible, so an optimal one is kept.
function fit(X, y, C, start = []) {
  const centre = centreOf(X);
  const rows = X.map((row) => minus(row, centre));
  const low = y.map((label) => Math.min(0, C * label));
  const high = y.map((label) => Math.max(0, C * label));
  const reach = Math.max(...rows.map((row) => dot(row, row)));
  const inBox = start.length === y.length && start.every((value) => value >= 0 && value <= C);
  const feasible = inBox && Math.abs(dot(start, y)) <= 1e-14 * sum(start);
  let beta = y.map((label, i) => (feasible ? label * start[i] : 0)); // alpha times y

  // The gradient of the dual: the b that would put each row on the margin.
  function offsets() {
    const w = combine(beta, rows);
    return rows.map((row, i) => y[i] - dot(w, row));
  }

  const precision = () => 1e-10 + 1e-15 * reach * sum(beta.map(Math.abs));

  // Go to the best point along a direction that stays in the box.
  function ascend(direction) {
    const wall = direction.map((rate, i) => (rate > 0 ? high[i] : low[i]));
    const room = direction.map((rate, i) => (rate ? (wall[i] - beta[i]) / rate : Infinity));
    const change = combine(direction, rows);
    const slope = dot(offsets(), direction);
    if (slope <= 0) return;
    const length = Math.min(...room, slope / dot(change, change));
    const arrives = (i) => room[i] <= length * (1 + 1e-12);
    beta = beta.map((value, i) => (arrives(i) ? wall[i] : value + length * direction[i]));
  }

  // Pairs alone zigzag when C is large, so move all the free rows at once.
  function climbTheFace(tolerance) {
    let last = { size: 0 };
    for (let step = 0; step < 2 * y.length; step++) {
      const free = beta.map((value, i) => Number(low[i] < value && value < high[i]));
      const size = sum(free);
      const balanced = (v, mean = dot(v, free) / size) => v.map((value, i) => (value - mean) * free[i]);
      const slope = balanced(offsets());
      const steepness = dot(slope, slope);
      if (size < 2 || steepness <= tolerance ** 2 / 4) return;
      const carried = (i) => (size === last.size ? (last.direction[i] * steepness) / last.steepness : 0);
      last = { size, steepness, direction: balanced(slope.map((value, i) => value + carried(i))) };
      ascend(last.direction);
    }
  }

  for (let round = 0; round < 100 * y.length; round++) {
    const offset = offsets();
    const rising = offset.map((value, i) => (beta[i] < high[i] ? value : -Infinity));
    const falling = offset.map((value, i) => (beta[i] > low[i] ? value : Infinity));
    const [most, least] = [Math.max(...rising), Math.min(...falling)];
    const tolerance = precision();
    if (most - least <= tolerance) break;
    const [up, down] = [rising.indexOf(most), falling.indexOf(least)];
    ascend(y.map((_, i) => (i === up) - (i === down)));
    climbTheFace(tolerance);
  }

  // A w that moves no score by more than the noise is 0, and an interval that narrow is a point.
  const [pulled, noise] = [combine(beta, rows), 10 * precision()];
  const w = dot(pulled, pulled) * reach > noise ** 2 ? pulled : pulled.map(() => 0);
  const kinks = X.map((row, i) => y[i] - dot(w, row)).sort((a, b) => a - b);
  const positives = y.filter((label) => label > 0).length;
  const [first, last] = kinks.slice(positives - 1, positives + 1);
  const b = (first + last) / 2;
  return { w, b, alpha: beta.map(Math.abs), interval: last - first > noise ? [first, last] : [b, b], noise };
}

// A point's margin at the bias b. One that is within the noise of 0 or 1 is taken to be there.
function marginOf(x, label, { w, noise }, b) {
  const m = label * (dot(w, x) + b);
  return [0, 1].find((level) => Math.abs(m - level) <= noise) ?? m;
}

// At how many ends of its interval, 0 to 2, the fit without row i gets that row wrong.
function endsThatErr(X, y, C, i) {
  const [rest, labels] = [X, y].map((all) => all.filter((_, k) => k !== i));
  if (!labels.includes(y[i])) return 2;
  const fold = fit(rest, labels, C);
  return fold.interval.filter((b) => marginOf(X[i], y[i], fold, b) <= 0).length;
}

// The fit with the squared loss in place of the hinge, for points in the plane.
function fitSquared(X, y, C) {
  const centre = centreOf(X);
  const [u, v] = [0, 1].map((k) => X.map((row) => row[k] - centre[k]));
  const [uu, uv, vv] = [dot(u, u) + 0.5 / C, dot(u, v), dot(v, v) + 0.5 / C];
  const w = [vv * dot(u, y) - uv * dot(v, y), uu * dot(v, y) - uv * dot(u, y)].map(
    (value) => value / (uu * vv - uv * uv),
  );
  return { w, b: sum(y) / y.length - dot(w, centre) };
}
