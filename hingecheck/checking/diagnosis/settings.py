"""The right problem, left too early. The evidence is an experiment: more effort mends it."""

from collections.abc import Callable, Sequence

from hingecheck.checking.diagnosis import causes, dual
from hingecheck.checking.diagnosis.probes import Probes
from hingecheck.reports.report import Diagnosis
from hingecheck.solvers.protocol import texts
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.worker.setup import Experiment

_LIBRARY_PROBES, _STEP_PROBES = 20, 5  # ten times the steps take ten times as long


def too_loose(probes: Probes) -> list[Diagnosis]:
    def accepted(problem: Problem, answer: Answer) -> bool:
        alpha_is_right = answer.alpha is None or probes.rule(problem).accepts_alpha(answer)
        return probes.accepts(problem, answer) and alpha_is_right

    setting = _experiment(
        probes, Experiment.TIGHTER_LIBRARY, probes.failed[:_LIBRARY_PROBES], accepted
    )
    text = f"The model is right: the problems that fail pass with {setting}."
    return [causes.named("loose-tolerance", text)] if setting else []


def too_few_steps(probes: Probes, easy: Probes | None) -> list[Diagnosis]:
    # Easy problems converge soonest, but a solver may be inexact only on hard ones.
    evidence = easy if easy and len(easy.wrong) >= _STEP_PROBES else probes
    before = {p: evidence.excess(p, evidence.answers[p]) for p in evidence.wrong}
    typical = sorted(before, key=before.__getitem__)[len(before) // 2 :][:_STEP_PROBES]

    def much_closer(problem: Problem, answer: Answer) -> bool:
        after = probes.excess(problem, answer)
        return probes.accepts(problem, answer) or after <= min(before[problem] / 2, 0.05)

    for experiment in (Experiment.MORE_STEPS, Experiment.LONGER_LOOPS, Experiment.LESS_TOLERANCE):
        if setting := _experiment(probes, experiment, typical, much_closer):
            text = f"It stops short of the optimum: with {setting} its answers are much closer."
            if state := dual.commonest(probes, probes.wrong):
                text += f" Where it fails, {state}"
            return [causes.named("not-converged", text)]
    warned = [" ".join(probes.replies[problem].warnings) for problem in probes.failed]
    if warned and all("converge" in warnings.lower() for warnings in warned):
        return [causes.named("not-converged", "Whenever it fails, it warns that it stopped early.")]
    return []


def _experiment(
    probes: Probes,
    name: Experiment,
    problems: Sequence[Problem],
    mended: Callable[[Problem, Answer], bool],
) -> str:
    """The settings that the experiment changed, if that mends every one of the problems."""
    if not probes.is_python:
        return ""
    changed: dict[str, None] = {}
    for problem in problems:
        reply = probes.harness.experiment(problem, name)
        settings = texts(reply.extras.get("settings"))
        if not (settings and reply.usable and mended(problem, reply.usable)):
            return ""
        changed |= dict.fromkeys(settings)
    return " and ".join(changed)
