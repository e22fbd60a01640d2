"""The one loop over the causes' guesses, and the standards of evidence that a guess can meet."""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from hingecheck.checking.approximate import MEDIAN, NINETIETH
from hingecheck.checking.diagnosis import bias, causes, dual
from hingecheck.checking.diagnosis.guesses import Guess
from hingecheck.checking.diagnosis.probes import FEWEST_EASY, Explanation, Probes, View
from hingecheck.verdict.problem import Answer, Problem

FEWEST = 5  # wrong answers, so that chance is no fair explanation
_MOST_JOINED = 3
_SAMPLE = 12  # wrong answers, on which a guess is tried before it is tried on all


@dataclass(frozen=True)
class Suspect:
    """Some guesses together, each with the id of its cause."""

    guesses: tuple[tuple[str, Guess], ...] = ()

    def __call__(self, problem: Problem, answer: Answer) -> tuple[Problem, Answer]:
        for _, guess in self.guesses:
            problem, answer = guess.view(problem, answer)
        return problem, answer

    def explanation(self, probes: Probes, lead: str, view: View | None = None) -> Explanation:
        named = (causes.named(cause, f"{lead} {guess.what}.") for cause, guess in self.guesses)
        return Explanation(tuple(named), shows=partial(_bears_out, probes, view or self))


Standard = Callable[[Probes, Suspect], Explanation]


def search(probes: Probes | None, standard: Standard, most: int = _MOST_JOINED) -> Explanation:
    """The simplest suspect that meets the standard."""
    suspects = [Suspect()]
    for _ in range(most if probes else 0):
        assert probes
        suspects = [longer for suspect in suspects for longer in _extended(probes, suspect)]
        for suspect in suspects:
            if found := standard(probes, suspect):
                return found
    return Explanation()


def _extended(probes: Probes, suspect: Suspect) -> Iterator[Suspect]:
    ids, held = list(causes.CAUSES), suspect.guesses
    if all(guess.changes for _, guess in held):
        for cause in ids[ids.index(held[-1][0]) + 1 :] if held else ids:
            for guesses in causes.CAUSES[cause].guesses:
                for new in guesses(probes, suspect):
                    if all(guess.goes_with(new) for _, guess in held):
                        yield Suspect((*held, (cause, new)))


def _bears_out(probes: Probes, view: View, problem: Problem, answer: Answer) -> bool:
    """A problem that the view leaves with one class is no evidence against it."""
    posed, seen = view(problem, answer)
    return bool(posed.obstacle) or probes.accepts(posed, seen)


def _holds(probes: Probes, view: View, problems: list[Problem], share: float = 1) -> bool:
    misses, allowed = 0, 0 if share == 1 else max(1, (1 - share) * len(problems))
    for problem in problems:
        misses += not _bears_out(probes, view, problem, probes.answers[problem])
        if misses > allowed:
            return False
    return True


def every_answer(probes: Probes, suspect: Suspect) -> Explanation:
    # Where only α fails, w is within tolerance of several problems, and α must choose.
    if _holds(probes, suspect, [*probes.answers]) and (
        probes.wrong or _alpha_fits(probes, suspect)
    ):
        return suspect.explanation(probes, "Every answer is optimal for")
    return Explanation()


def _alpha_fits(probes: Probes, suspect: Suspect) -> bool:
    posed = (suspect(*probe) for probe in probes.answers.items())
    return probes.plan.pose.form.is_textbook and all(
        a.alpha is not None and a.finite and probes.rule(p).accepts_alpha(a) for p, a in posed
    )


def every_w(probes: Probes, suspect: Suspect) -> Explanation:
    """And b is wrong even for that problem."""
    view = bias.mended(probes, suspect)
    if len(probes.wrong) < FEWEST or not (
        _moves_w(suspect) and _holds(probes, view, [*probes.answers])
    ):
        return Explanation()
    lead = "For that problem, b is wrong as well."
    second = bias.describe_bias(probes.seen_as(suspect), lead, say_when=False)
    return suspect.explanation(probes, "Every w is optimal for", view).plus(*second)


def _moves_w(suspect: Suspect) -> bool:
    """Without Σαy = 0 the dual gives the w of the problem with no b, so that one counts."""
    about_b = {"bias-sign", "penalised-bias"}
    return all(guess.changes and cause not in about_b for cause, guess in suspect.guesses)


def most_answers(probes: Probes, suspect: Suspect) -> Explanation:
    """It must hold for most wrong answers, and for nearly all of the right ones."""
    wrong = probes.wrong
    right = [problem for problem in probes.answers if problem not in wrong]
    shares = ((wrong[:_SAMPLE], 0.3), (right[:40], 0.9), (wrong, 0.6))
    if len(wrong) < FEWEST or not all(_holds(probes, suspect, *each) for each in shares):
        return Explanation()
    explained = [p for p in wrong if probes.accepts(*suspect(p, probes.answers[p]))]
    lead = f"Of {len(wrong)} answers whose (w, b) is wrong, {len(explained)} are optimal for"
    return with_the_rest(probes, suspect.explanation(probes, lead), explained)


def with_the_rest(probes: Probes, found: Explanation, explained: list[Problem]) -> Explanation:
    if not (rest := [problem for problem in probes.wrong if problem not in explained]):
        return found
    text = f"That does not explain the other {len(rest)}."
    named = {diagnosis.id for diagnosis in found.diagnoses}
    if state := dual.commonest(probes, rest, besides=named):
        text += f" In most of those {state}"
    return found.plus(causes.named(causes.REMAINDER, text))


def nearly_every_answer(easy: Probes, suspect: Suspect) -> Explanation:
    """For iterative solvers: the problem that the answers are all close to, and far closer."""
    if all(guess.is_round for _, guess in suspect.guesses) and is_near(easy, suspect):
        return _near(easy, suspect, "On easy problems, it is nearly optimal for", suspect)
    return Explanation()


def nearly_every_w(easy: Probes, suspect: Suspect) -> Explanation:
    view = bias.mended(easy, suspect)
    is_plain = _moves_w(suspect) and all(guess.is_round for _, guess in suspect.guesses)
    if is_plain and is_near(easy, view):
        return _near(easy, suspect, "On easy problems, its w is nearly optimal for", view)
    return Explanation()


def _near(easy: Probes, suspect: Suspect, lead: str, view: View) -> Explanation:
    def shows(problem: Problem, answer: Answer) -> bool:
        return easy.excess(*view(problem, answer)) < easy.excess(problem, answer) / 3

    return replace(suspect.explanation(easy, lead), shows=shows)


def is_near(easy: Probes, view: View) -> bool:
    """Whether the answers are close under this view, and ten times closer than as they stand."""
    if len(easy.answers) < FEWEST_EASY or (own := statistics.median(easy.excesses())) < 2e-3:
        return False
    excesses = []
    for probe in list(easy.answers.items())[:FEWEST_EASY]:
        excesses.append(easy.excess(*view(*probe)))
        if sum(excess > NINETIETH for excess in excesses) > FEWEST_EASY / 10:
            return False
    return statistics.median(excesses) < min(MEDIAN, own / 10)
