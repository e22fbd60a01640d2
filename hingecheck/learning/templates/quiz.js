// Marks the quiz. The score counts first answers, and a question can then be tried again.

const questions = [...document.querySelectorAll("#quiz form")];
// By question: the choice that is selected, whether it has been checked, and the first verdict.
let answers = recall("quiz") ?? {};

function showAnswers() {
  questions.forEach((form, number) => {
    const { chosen, checked } = answers[number] ?? {};
    [...form.elements.choice].forEach((input, k) => (input.checked = k === chosen));
    const verdict = checked ? form.querySelectorAll("template")[chosen].innerHTML : "";
    const mark = form.querySelector(".mark");
    if (mark.innerHTML !== verdict) mark.innerHTML = verdict; // or a screen reader says them all again
  });
  const verdicts = Object.values(answers).filter((answer) => "rightFirst" in answer);
  const right = verdicts.filter((answer) => answer.rightFirst).length;
  const answered = `You have answered ${verdicts.length} of ${questions.length} questions`;
  document.getElementById("score").textContent = `${answered}, and got ${right} right first time.`;
  remember("quiz", answers);
}

questions.forEach((form, number) => {
  const choices = [...form.elements.choice];
  form.onchange = (event) => {
    answers[number] = { ...answers[number], chosen: choices.indexOf(event.target), checked: false };
    showAnswers();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const answer = answers[number];
    if (!answer) return form.querySelector(".mark").replaceChildren("Choose an answer first.");
    answer.checked = true;
    answer.rightFirst ??= "right" in choices[answer.chosen].dataset;
    showAnswers();
  };
});

document.getElementById("quiz-again").onclick = () => {
  answers = {};
  showAnswers();
  questions[0].querySelector("input").focus();
};
showAnswers();
