// A linear SVM solver that speaks hingecheck's JSON-lines protocol:
//
//     hingecheck check --command 'node smo.js' --library

const readline = require("node:readline");

const TOLERANCE = 1e-6;
const dot = (u, v) => u.reduce((sum, value, k) => sum + value * v[k], 0);

// Sequential minimal optimisation of the dual, where row i has the bound costs[i] on its alpha.
function fit(X, y, costs) {
  const K = X.map((u) => X.map((v) => dot(u, v)));
  const alpha = y.map(() => 0);
  const offset = [...y]; // y - w.x: the b that would put each row on its margin
  const room = (i, direction) => (y[i] * direction > 0 ? costs[i] - alpha[i] : alpha[i]);

  for (;;) {
    // At the optimum, rows whose alpha*y can rise ask for no larger a b than those whose can fall.
    let i = -1;
    for (let k = 0; k < y.length; k++) {
      if (room(k, +1) > 0 && (i < 0 || offset[k] > offset[i])) i = k;
    }
    let [j, step, bestGain, lowest] = [-1, 0, 0, Infinity];
    for (let k = 0; k < y.length; k++) {
      if (room(k, -1) <= 0) continue;
      lowest = Math.min(lowest, offset[k]);
      const slope = offset[i] - offset[k];
      const length = slope / Math.max(K[i][i] + K[k][k] - 2 * K[i][k], 1e-300);
      if (slope > 0 && slope * length > bestGain) [j, step, bestGain] = [k, length, slope * length];
    }
    if (offset[i] - lowest <= TOLERANCE) return { alpha, b: (offset[i] + lowest) / 2 };

    step = Math.min(step, room(i, +1), room(j, -1));
    alpha[i] += y[i] * step;
    alpha[j] -= y[j] * step;
    for (let k = 0; k < y.length; k++) offset[k] -= step * (K[i][k] - K[j][k]);
  }
}

// Standard output carries only messages. Use console.error for anything else.
const send = (message) => console.log(JSON.stringify(message));

send({ protocol: 1, features: ["weights"] });
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { X, y, C, weights } = JSON.parse(line);
  const costs = y.map((_, i) => C * (weights ? weights[i] : 1));
  send(fit(X, y, costs));
});
