"""What the claims about libraries share: how one is declared, and the problems that they pose."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from random import Random

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import Given, LawCheck
from hingecheck.claims.suite import LIBRARY, Suite
from hingecheck.kinds import Question, Targets
from hingecheck.problems.pool import first_posable
from hingecheck.properties._accepted import ON_PLAIN_PROBLEMS, is_as_good
from hingecheck.verdict.family import formulate
from hingecheck.verdict.problem import Label, Problem


@dataclass(frozen=True)
class Special:
    """A way of making a problem special, and how to tell one that already is."""

    make: Callable[[Problem], Problem]
    already: Callable[[Problem], object]

    def adopt(self, problem: Problem) -> Problem:
        return problem if self.already(problem) else self.make(problem)

    def then(self, other: "Special") -> "Special":
        return Special(
            lambda problem: other.make(self.adopt(problem)),
            lambda problem: self.already(problem) and other.already(problem),
        )


def claim(
    claim_id: str,
    statement: str,
    why: str,
    special: Special,
    *features: Given,
    law: LawCheck | None = None,
    after: tuple[str, ...] = (),
    suite: Suite = LIBRARY,
    count: int = 12,
    roughen: Callable[[Problem], Problem] = lambda problem: problem,
    formula: str = "",
    where: str = "",
) -> Claim:
    """Unless it has a law of its own, it says that the special problem gets an accepted answer.

    `roughen` changes the numbers of a problem from the pool, and is not applied to a user's own.
    """
    made = Claim(claim_id, Status.HOLDS, statement, why, formula=formula, where=where)
    made.on_solver(
        suite=suite,
        any_model=True,
        count=count,
        prepare=lambda problem: special.make(roughen(problem)),
        adopt=special.adopt,
        needs=(*ON_PLAIN_PROBLEMS, *after),
        given=features,
    )(law or partial(is_as_good, special=special.make))
    return made


def delivered(**how: object) -> Special:
    return Special(
        lambda problem: problem.but(delivery=replace(problem.delivery, **how)),  # type: ignore[arg-type]
        lambda problem: all(getattr(problem.delivery, key) == how[key] for key in how),
    )


def asking(question: Question) -> Special:
    return delivered(question=question)


def weighted(*choices: float) -> Special:
    def make(problem: Problem) -> Problem:
        weights = Random(problem.seed).choices(choices, k=problem.n)
        return problem.but(weights=np.array(weights, float))

    return Special(make, lambda problem: problem.weights is not None)


def labelled(*choices: tuple[Label, ...]) -> Special:
    """The smaller label stands for either class, and the first row has either."""

    def make(problem: Problem) -> Problem:
        rng = Random(problem.seed)
        first, second = rng.choice(choices)
        labels = (first, second)[:: rng.choice((1, -1))]
        if problem.form.targets is Targets.CLASSES:
            labels += tuple(second * (3 + more) for more in range(int(problem.y.max()) - 1))
        return delivered(labels=labels).make(problem)

    def already(problem: Problem) -> bool:
        return isinstance((problem.delivery.labels or [None])[0], type(choices[0][0]))

    return Special(make, already)


def _with_more_classes(problem: Problem) -> Problem:
    if problem.form.targets is Targets.CLASSES:
        return problem
    return first_posable(formulate(problem.form, {"model": problem.form.scheme}).recast(problem))


SEVERAL = Special(_with_more_classes, lambda problem: problem.form.targets is Targets.CLASSES)
