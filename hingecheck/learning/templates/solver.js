// The playground's solver. It is reference/smo.py, with conjugate gradients for Newton's step.

const sum = (values) => values.reduce((total, value) => total + value, 0);
const dot = (u, v) => u.reduce((total, value, k) => total + value * v[k], 0);
const combine = (weights, rows) => rows[0].map((_, k) => rows.reduce((total, row, i) => total + weights[i] * row[k], 0));
const centreOf = (rows) => combine(rows.map(() => 1 / rows.length), rows);
const minus = (u, v) => u.map((value, k) => value - v[k]);

// The optimal w and alpha, the interval of optimal b, and its middle. A feasible `start` is the
// first alpha, and so it is also the last if it is optimal.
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
    const tolerance = 1e-10 + 1e-15 * reach * sum(beta.map(Math.abs));
    if (most - least <= tolerance) break;
    const [up, down] = [rising.indexOf(most), falling.indexOf(least)];
    ascend(y.map((_, i) => (i === up) - (i === down)));
    climbTheFace(tolerance);
  }

  const w = combine(beta, rows);
  const kinks = X.map((row, i) => y[i] - dot(w, row)).sort((a, b) => a - b);
  const positives = y.filter((label) => label > 0).length;
  const interval = kinks.slice(positives - 1, positives + 1);
  return { w, b: sum(interval) / 2, alpha: beta.map(Math.abs), interval };
}

// Whether the fit without row i gets that row wrong at every optimal b.
function isForcedError(X, y, C, i) {
  const [rest, labels] = [X, y].map((all) => all.filter((_, k) => k !== i));
  if (!labels.includes(y[i])) return true;
  const { w, interval } = fit(rest, labels, C);
  return interval.every((b) => y[i] * (dot(w, X[i]) + b) <= 1e-8);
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
