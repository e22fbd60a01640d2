"""Another member of the family: other class weights, another scheme, another loss or b."""

from collections.abc import Iterator, Mapping
from itertools import product

from hingecheck.checking.diagnosis import causes
from hingecheck.checking.diagnosis.neighbours import Cost, Neighbour
from hingecheck.checking.diagnosis.probes import Probes
from hingecheck.kinds import Model, Targets
from hingecheck.reports.report import Diagnosis
from hingecheck.verdict.family import formulate
from hingecheck.verdict.formulation import Bias, Formulation, Loss
from hingecheck.verdict.problem import Problem

_LEAD = "Every answer is optimal for"
# These have a score for each class, so an answer to one has the shape of an answer to the other.
_ALIKE = {Model.ONE_VS_REST: Model.CRAMMER_SINGER, Model.CRAMMER_SINGER: Model.ONE_VS_REST}

Suspect = tuple[Mapping[str, object], list[Diagnosis]]  # changed settings, and what to say of them


def solved_exactly(probes: Probes) -> list[Diagnosis]:
    form = probes.plan.pose.form
    suspects = [*_weights(form), *_schemes(form), *([] if form.is_textbook else _terms(form))]
    for settings, found in suspects if probes.wrong and form.takes_c else ():
        posed = ((_with(settings, problem), answer) for problem, answer in probes.answers.items())
        # One-vs-rest takes no fewer than three classes, so two are no evidence against it.
        if all(problem.obstacle or probes.accepts(problem, answer) for problem, answer in posed):
            return found
    return []


def _with(settings: Mapping[str, object], problem: Problem) -> Problem:
    return problem.but(form=formulate(problem.form, settings))


def _weights(form: Formulation) -> Iterator[Suspect]:
    if form.class_weight:
        yield (
            {"class_weight": ()},
            [causes.named("class-weights", f"{_LEAD} the problem with no class weights.")],
        )
    elif form.targets in (Targets.SIGNS, Targets.CLASSES):
        text = f"{_LEAD} classes that are weighted to have equal totals."
        yield {"class_weight": "balanced"}, [causes.named("class-weights", text)]


def _schemes(form: Formulation) -> Iterator[Suspect]:
    if other := _ALIKE.get(form.model):
        yield {"model": other}, [causes.named("other-model", f"{_LEAD} the model {other}.")]


def _terms(form: Formulation) -> Iterator[Suspect]:
    for loss, bias in product(Loss, Bias):
        if found := Neighbour(form, Formulation(loss, bias), Cost()).causes(_LEAD):
            yield {"loss": loss, "bias": bias}, found
