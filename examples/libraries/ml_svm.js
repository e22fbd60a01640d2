// The npm package ml-svm: hingecheck check --command 'node ml_svm.js [MAX_PASSES]'
const SVM = require("ml-svm");

const maxPasses = Number(process.argv[2] ?? 10);

function answer({ X, y, C, seed }) {
  let state = seed || 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const model = new SVM({ C, random, maxPasses, kernel: "linear", whitening: false });
  model.train(X, y);
  return { w: model.W, b: model.b };
}

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  try {
    console.log(JSON.stringify(answer(JSON.parse(line))));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
});
