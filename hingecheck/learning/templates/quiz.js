// Marks the quiz. The score counts first answers, and a question can then be tried again.

const questions = [...document.querySelectorAll("#quiz form")];
const firstTry = new Map();

function showScore() {
  const right = [...firstTry.values()].filter(Boolean).length;
  const answered = `You have answered ${firstTry.size} of ${questions.length} questions`;
  document.getElementById("score").textContent = `${answered}, and got ${right} right first time.`;
}

for (const form of questions) {
  const mark = form.querySelector(".mark");
  form.onchange = () => mark.replaceChildren();
  form.onsubmit = (event) => {
    event.preventDefault();
    const chosen = form.querySelector("input:checked");
    if (!chosen) return mark.replaceChildren("Choose an answer first.");
    mark.replaceChildren(chosen.closest("div").querySelector("template").content.cloneNode(true));
    if (!firstTry.has(form)) firstTry.set(form, "right" in chosen.dataset);
    showScore();
  };
}

document.getElementById("quiz-again").onclick = () => {
  firstTry.clear();
  for (const form of questions) {
    form.reset();
    form.onchange();
  }
  showScore();
  questions[0].querySelector("input").focus();
};
showScore();
