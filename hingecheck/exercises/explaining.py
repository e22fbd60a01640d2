"""Why an exercise failed, and how much of it is right. Each account is checked on every problem."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from hingecheck.claims.law import Undecided, Unsuitable, Violation
from hingecheck.claims.solver import Solver
from hingecheck.errors import ExerciseError
from hingecheck.exercises import where, which_term
from hingecheck.exercises.judging import Judge
from hingecheck.exercises.model import ModelAnswer, Sketch
from hingecheck.exercises.sitting import Comparison, Sitting
from hingecheck.exercises.splitting import splits
from hingecheck.exercises.which_term import Factor, TermFit
from hingecheck.reports.report import Diagnosis
from hingecheck.verdict.problem import Problem
from hingecheck.worker.symptom import DEATHS

_FEWEST_PROBLEMS = 2 * which_term.FEWEST
_MOST_SKETCHES = 8
_WHOLE = ""  # the one term of an answer that has no others


def explain(
    judge: Judge, count: int, solver: Solver, problems: Iterable[Problem]
) -> list[Diagnosis]:
    sittings, model = list(observe(judge, count, solver, problems)), judge.course.model
    found = [*_typical_mistakes(judge, sketches(sittings)), *_accounts(sittings, model)]
    return [replace(diagnosis, part=judge.exercise.name) for diagnosis in found]


def is_cause(name: str) -> bool:
    """Whether `explain` could give this id, other than for a typical mistake."""
    endings = (*which_term.ENDINGS, "wrong")
    return name.rpartition("-")[2] in endings or name.removeprefix("only-") in where.PLACES


def observe(
    judge: Judge, count: int, solver: Solver, problems: Iterable[Problem]
) -> Iterator[Sitting]:
    """Run the exercise, going on past each wrong value."""
    judged, stops = 0, []
    for problem in problems:
        sitting = replace(judge.sitting(solver, problem), goes_on=True)
        try:
            judge.run(sitting)
        except (Unsuitable, Undecided, ExerciseError):
            continue
        except Violation as violation:
            sitting.note_failure()
            sitting.stopped_by = violation
            stops.append(violation.symptom)
        yield sitting
        judged += 1
        enough = judged >= max(count, _FEWEST_PROBLEMS) or len(stops) >= _MOST_SKETCHES
        if enough or DEATHS.intersection(stops):
            return


def sketches(sittings: Iterable[Sitting]) -> dict[str, Sketch]:
    """What came back on the first problems that failed, by each one's fingerprint."""
    failed = ((each.problem.fingerprint, each.sketch) for each in sittings if each.sketch)
    return dict(islice(failed, _MOST_SKETCHES))


def record_terms(sittings: Iterable[Sitting], model: ModelAnswer) -> None:
    """Have the model answer give all that it will take to split an answer into terms."""
    for values in results(sittings).values():
        if not values[0].terms:
            list(splits(values, model, recording=True))


def _typical_mistakes(judge: Judge, wrong: dict[str, Sketch]) -> Iterator[Diagnosis]:
    """The one that gives what the student gave on most of the failures."""
    model, name = judge.course.model, judge.exercise.name
    votes = [
        (sum(_alike(m.gives.get(name, {}).get(problem), wrong[problem]) for problem in wrong), m)
        for m in (model.recording.mistakes if model else ())
    ]
    count, mistake = max(votes, key=lambda vote: vote[0], default=(0, None))
    if mistake and 2 * count > len(wrong):
        text = mistake.hint or f"It gives what the typical mistake {mistake.name} gives."
        yield Diagnosis(slug(mistake.name), text, title=text.partition(". ")[0].rstrip("."))


def _alike(first: Sketch | None, second: Sketch) -> bool:
    """Loosely, as two optimisers agree. A size below 0 says that there were no numbers."""
    return bool(first) and np.allclose(first or 0, second, 0, 1e-3 * second[0] + 1e-9)


def results(sittings: Iterable[Sitting]) -> dict[str, list[Comparison]]:
    """The values of each thing that the exercise compares, by what a sentence calls it."""
    found = defaultdict(list)
    for sitting in sittings:
        for value in (value for value in sitting.compared if value.found.size):
            source = f"what {value.call.function} returns" if value.call else "the result"
            is_item = re.match(r"item \d|the entry ", value.name)
            found[f"{value.name} of {source}" if is_item else value.name or source].append(value)
    return found


def _accounts(sittings: Sequence[Sitting], model: ModelAnswer | None) -> Iterator[Diagnosis]:
    """Each result has an equal share of the points. Work that also fails otherwise earns none."""
    compared = results(sittings)
    wrong = {name: vs for name, vs in compared.items() if any(v.wrong.any() for v in vs)}
    right = [name for name in compared if name not in wrong and not _is_trivial(compared[name])]
    is_sound = not any(sitting.stopped_by for sitting in sittings)
    for name, values in wrong.items():
        found = _by_terms(name, values, model) if is_sound else []
        if right and is_sound and not any(each.cost for each in found):
            text = f"{_sentence(right[0])} is right on every problem tried, and {name} is not."
            found.append(_cause(f"{_stem(name)}-wrong", text, 1))
        for each in found:
            yield replace(each, cost=each.cost and each.cost / (len(wrong) + len(right)))
        if place := where.shared(values):
            text = f"{_sentence(name)} is wrong only {place[1]}."
            yield _cause(f"only-{place[0]}", text, None)


def _by_terms(
    name: str, values: Sequence[Comparison], model: ModelAnswer | None
) -> list[Diagnosis]:
    """At a kink a term has many right values, so the fit is to the other problems."""
    smooth = [value for value in values if not value.at_kink]
    if not any(value.wrong.any() for value in smooth):
        return []
    for subjects, split in _ways_to_split(name, smooth, model):
        if fit := which_term.fit(split):
            return list(_wrong_terms(name, subjects, fit, earns=not _is_trivial(values)))
    return []


def _ways_to_split(
    name: str, values: Sequence[Comparison], model: ModelAnswer | None
) -> Iterator[tuple[dict[str, str], Sequence[Comparison]]]:
    """The values with their terms, and how a sentence names each term."""
    named = values[0].terms.keys()
    if named and all(value.terms.keys() == named for value in values):
        yield {term: f"your {term.replace('_', '-')} term" for term in named}, values
    yield {}, [replace(value, terms={_WHOLE: value.right}) for value in values]
    for parameter, split in splits(values, model) if model and not named else ():
        ways = {parameter: "with", f"without_{parameter}": "without"}
        yield {term: f"in {name}, the term {way} {parameter}" for term, way in ways.items()}, split


def _wrong_terms(
    name: str, subjects: dict[str, str], fit: TermFit, earns: bool
) -> Iterator[Diagnosis]:
    """A missing term costs its share of the result, and one that is only off costs half of that."""
    factors = dict(fit.factors)
    main = next(iter(factors.values()))
    if set(factors.values()) == {main} != {Factor()}:
        factors = {_WHOLE: main}
    share = 1 / len(factors) if earns and main.number else None
    proof = f"This was confirmed on {fit.confirmed_on} more problems."
    wrong = {term: factor for term, factor in factors.items() if factor != Factor()}
    if not any(factor.number for factor in factors.values()):
        yield _cause(f"{_stem(name)}-missing", f"{_sentence(name)} is always {fit.shift}.", None)
        return
    for term, factor in wrong.items():
        cost = share and (share / 2 if factor.number else share)
        text = f"{_sentence(subjects.get(term, name))} {factor}."
        yield _cause(f"{slug(term) or _stem(name)}-{factor.ending}", text, cost, proof)
    if fit.shift:
        text = f"{_sentence(name)} {'also has' if wrong else 'has'} {fit.shift} added to it."
        yield _cause(f"{_stem(name)}-shifted", text, share and share / 2, proof)


def _is_trivial(values: Sequence[Comparison]) -> bool:
    """Whether it is one constant, or one of the arguments handed back."""

    def echoed(value: Comparison) -> set[str]:
        given = value.call.arguments.items() if value.call else ()
        numbers = {name: v for name, v in given if isinstance(v, np.ndarray | int | float)}
        return {n for n, v in numbers.items() if np.array_equal(np.ravel(v), value.found.ravel())}

    constant = len({number for value in values for number in np.unique(value.found)}) < 2
    return constant or bool(set.intersection(*map(echoed, values)))


def _cause(name: str, text: str, cost: float | None, proof: str = "") -> Diagnosis:
    return Diagnosis(name, text, proof, title=text.rstrip("."), cost=cost)


def slug(words: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", words.lower()))


def _stem(name: str) -> str:
    return slug(re.sub(r"\b(the|of|what|returns)\b", "", name)) or "answer"


def _sentence(words: str) -> str:
    return words[0].upper() + words[1:] if " " in words else words
