"""A solver that expects its data in another form. The evidence is a trial in that form."""

import itertools
import statistics
from collections.abc import Iterator, Sequence

from hingecheck.checking.diagnosis import causes
from hingecheck.checking.diagnosis.probes import Probes, easy_problems
from hingecheck.reports.report import Diagnosis
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.worker.setup import Convention
from hingecheck.worker.symptom import DEATHS, Symptom

Conventions = tuple[Convention, ...]

_TRIALS = 5
_MEANINGS = {
    Convention.LABELS_01: "the labels are 0 and 1",
    Convention.Y_COLUMN: "y has shape (n, 1)",
    Convention.Y_ROW: "y has shape (1, n)",
    Convention.POINTS_AS_COLUMNS: "the points are the columns of X",
    Convention.PANDAS: "X and y are pandas objects",
    Convention.MATRIX: "X is a numpy.matrix",
    Convention.FROM_SCORES: "w and b are measured from its decision_function",
}
_RIVALS = (
    (Convention.POINTS_AS_COLUMNS, Convention.PANDAS, Convention.MATRIX),
    (Convention.Y_COLUMN, Convention.Y_ROW),
    (Convention.LABELS_01,),
)


def misreading(probes: Probes) -> str:
    """If its crashes are of our making, what to declare. Then there is no verdict."""
    faults = [r.fault for r in probes.replies.values() if r.fault and r.symptom not in DEATHS]
    if 2 * len(faults) <= len(probes.replies) or not probes.is_python:
        return ""
    unread = [fault for fault in faults if fault.symptom == Symptom.UNREADABLE]
    if 2 * len(unread) > len(probes.replies):
        return unread[0].message
    problems = easy_problems(probes.plan)[:_TRIALS]
    excess = {} if _takes_the_usual_form(probes, problems) else dict(_that_work(probes, problems))
    if not excess:
        return ""
    best = min(excess, key=lambda tried: (round(excess[tried], 2), len(tried)))
    return (
        f"The solver gives no answer on the usual arrays ({faults[0].message.rstrip('.')}), "
        f"but it runs when {_meaning(best)}. {_advice(best)}"
    )


def _takes_the_usual_form(probes: Probes, easy: Sequence[Problem]) -> bool:
    """With one column, or as many as there are rows, code for another form may run by chance."""
    telling = any(1 < problem.d != problem.n for problem in probes.answers)
    return telling or any(probes.harness.reply(problem).answer for problem in easy)


def _that_work(probes: Probes, problems: Sequence[Problem]) -> Iterator[tuple[Conventions, float]]:
    """Those under which every answer points the right way, each with its typical excess."""
    for choice in itertools.product(*((None, *rivals) for rivals in _RIVALS)):
        tried, excesses = tuple(filter(None, choice)), []
        for problem in problems if tried else ():
            answer = probes.harness.under(tried, problem).answer
            if not (answer and answer.w @ probes.rule.optimum(problem).w > 0):
                break
            excesses.append(min(probes.excess(problem, answer), 1e9))
        if len(excesses) == len(problems):
            yield tried, statistics.median(excesses)


def mends_the_answers(easy: Probes | None) -> list[Diagnosis]:
    if not (easy and easy.is_python and len(easy.wrong) >= _TRIALS):
        return []
    for convention in _MEANINGS:
        if mended := _far_closer(easy, (convention,)):
            right = all(easy.accepts(*probe) for probe in mended.items())
            verdict = "It is right" if right else "Its answers are far closer"
            text = f"{verdict} when {_meaning((convention,))}. {_advice((convention,))}"
            return [causes.named("other-convention", text)]
    return []


def _far_closer(easy: Probes, tried: Conventions) -> dict[Problem, Answer]:
    mended = {}
    for problem in easy.wrong[:_TRIALS]:
        answer = easy.harness.under(tried, problem).usable
        enough = min(easy.excess(problem, easy.answers[problem]) / 3, 0.5)
        if not answer or easy.excess(problem, answer) > enough:
            return {}
        mended[problem] = answer
    return mended


def _meaning(tried: Conventions) -> str:
    return " and ".join(_MEANINGS[convention] for convention in tried)


def _advice(tried: Conventions) -> str:
    flags = " ".join(f"--convention {convention}" for convention in tried)
    return f"If that is intended, declare it: {flags}."
