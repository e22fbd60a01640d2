"""What honest and faulty work earns under an assignment, over several seeds.

python benchmarks/scores.py [--seeds 5] [--accuracy approximate] [--only smo] [--pairs]

It exits with 1 if a score leaves its band, moves too far with the seed, or falls with more effort.
With --pairs, it exits with 1 if a solver with two slips earns more than with either alone.
"""

import argparse
import runpy
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from pathlib import Path

from hingecheck.course.assignment import Assignment
from hingecheck.marking.marker import Marker

PLANTED = Path(__file__).parents[1] / "tests" / "planted"
BANDS = {"textbook": (95, 100), "one slip": (40, 90), "junk": (0, 20), "effort": (0, 100)}
MOST_MOVEMENT = 6


@dataclass(frozen=True)
class Work:
    kind: str
    solver: str
    params: dict[str, float | str] = field(default_factory=dict)

    def __str__(self) -> str:
        return " ".join([self.solver, *(f"{key}={value}" for key, value in self.params.items())])


def each(kind: str, module: str, names: str) -> list[list[Work]]:
    return [[Work(kind, f"{module}.py:{name}")] for name in names.split()]


def ladder(name: str, setting: str, *values: float) -> list[Work]:
    """From the least effort to the most."""
    return [Work("effort", f"coursework.py:{name}", {setting: value}) for value in values]


JUNK = [
    *each("junk", "wrong", "zero least_squares"),
    *each("junk", "coursework", "noise class_means perceptron"),
]
CLASSES = {
    "standard": [
        *each("textbook", "coursework", "slsqp_dual slsqp_primal smo"),
        [Work("textbook", "coursework.py:smo", {"tol": 0.01})],
        *each("one slip", "wrong", "negated_b negated doubled_c mean_loss fixed_c inverse_c"),
        *each("one slip", "wrong", "penalised_b no_b squared averaged_b first_support_b centred"),
        *each("one slip", "wrong", "standardised drops_last_row nan_without_free signed_alpha"),
        *each("one slip", "wrong", "writes_to_x"),
        *JUNK,
        ladder("smo", "steps", 1, 3, 10, 30, 100, 1000),
        ladder("smo", "tol", 1, 0.3, 0.1, 0.03, 0.003),
    ],
    "approximate": [
        *each("textbook", "coursework", "descent pegasos smo"),
        *each("one slip", "coursework", "descent_negating_b descent_on_the_mean descent_halving_c"),
        *each("one slip", "coursework", "descent_decaying_b descent_on_squares"),
        *each("one slip", "coursework", "pegasos_doubling_c pegasos_on_the_mean"),
        *each("one slip", "wrong", "no_b averaged_b"),
        *JUNK,
        ladder("descent", "steps", 3, 10, 30, 100, 300),
        ladder("pegasos", "steps", 30, 100, 300, 1000),
    ],
}


def score(work: Work, accuracy: str, seed: int, brackets: dict) -> tuple[float, str]:
    """With the diagnoses."""
    terms = {"schema": 2, "solver": {"accuracy": accuracy, "params": work.params}}
    marker = Marker(Assignment.model_validate(terms), seed, brackets=brackets)
    marked = marker.mark([str(PLANTED / work.solver)])
    if marked.score.total is None or marked.report is None:
        sys.exit(f"{work} has no score: {marked.flags}")
    return marked.score.total, " ".join(diagnosis.id for diagnosis in marked.report.diagnoses)


def row(work: Work, accuracy: str, seeds: int, brackets: dict) -> Sequence[float]:
    """Its score on each seed, which is printed too."""
    marks = [score(work, accuracy, seed, brackets) for seed in range(1, seeds + 1)]
    shown = "".join(f"{points:5g}" for points, _ in marks)
    named = " | ".join(dict.fromkeys(diagnoses or "-" for _, diagnoses in marks))
    print(f"{work.kind:<9} {work!s:<36}{shown}   {named}", flush=True)
    return [points for points, _ in marks]


def breaches(works: Sequence[Work], scores: Sequence[Sequence[float]]) -> Iterator[str]:
    for work, got in zip(works, scores, strict=True):
        least, most = BANDS[work.kind]
        if not least <= min(got) <= max(got) <= most:
            yield f"{work} is not within {least} to {most}"
        if max(got) - min(got) > MOST_MOVEMENT:
            yield f"{work} moves by more than {MOST_MOVEMENT}"
    for work, (less, more) in zip(works[1:], pairwise(scores), strict=True):
        if any(after < before for before, after in zip(less, more, strict=True)):
            yield f"{work} earns less than with less effort"


def outscoring(brackets: dict) -> Iterator[str]:
    def earned(*slips: str) -> float:
        work = Work("slips", "compound.py:fit", {"slips": " ".join(slips)})
        return row(work, "standard", 1, brackets)[0]

    planted = runpy.run_path(str(PLANTED / "compound.py"))
    alone = {slip: earned(slip) for slip in planted["BEFORE"] | planted["AFTER"]}
    for pair in combinations(alone, 2):
        if earned(*pair) > min(alone[slip] for slip in pair):
            yield f"{' with '.join(pair)} earns more than one of them alone."


def out_of_bounds(asked: argparse.Namespace, brackets: dict) -> Iterator[str]:
    for accuracy in [asked.accuracy] if asked.accuracy else CLASSES:
        print(f"\n{accuracy}, seeds 1 to {asked.seeds}")
        for works in (w for w in CLASSES[accuracy] if asked.only in f"{w[0]} {w[0].kind}"):
            scores = [row(work, accuracy, asked.seeds, brackets) for work in works]
            yield from (f"At {accuracy}, {breach}." for breach in breaches(works, scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--accuracy", choices=list(CLASSES))
    parser.add_argument("--only", default="", help="the solvers with this in their name or kind")
    parser.add_argument("--pairs", action="store_true", help="try every pair of eleven slips")
    asked = parser.parse_args()
    found = list(outscoring({}) if asked.pairs else out_of_bounds(asked, {}))
    print("", *found or ["Every score is within its bounds."], sep="\n")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
