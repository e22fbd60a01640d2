"""The plan: which laws run, on what, for how long, and why the others do not. It is pure."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from hingecheck.checking.known import MOST_LISTED_DEATHS, Entry
from hingecheck.checking.options import Options
from hingecheck.checking.posing import posing_for
from hingecheck.claims.catalogue import Catalogue
from hingecheck.claims.claim import Claim, law_of
from hingecheck.claims.law import OPTIMAL, Given
from hingecheck.claims.solver import Rules
from hingecheck.claims.suite import CONTRACT, WHOLE_POOL, Event, Quota
from hingecheck.errors import HingecheckError
from hingecheck.problems.exploring import Explorer
from hingecheck.problems.pool import Posing, pool, scored_pool, well_conditioned_pool
from hingecheck.problems.records import own_problem
from hingecheck.problems.worked import worked
from hingecheck.solvers.running import Profile
from hingecheck.solvers.setup import Objective
from hingecheck.solvers.symptom import DEATHS
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.formulation import KernelName
from hingecheck.verdict.problem import Problem


@dataclass(frozen=True)
class Step:
    claim: Claim | None  # whose law runs, or None for the contract alone
    problems: Callable[[], Iterable[Problem]]  # made as they are needed
    quota: Quota
    explorer: Explorer | None = None  # in place of those two

    def standing_in(self, helpers: Iterable[str]) -> "Step":
        names = tuple(sorted(helpers))
        return replace(
            self, problems=lambda: (p.delivered(stand_ins=names) for p in self.problems())
        )


@dataclass(frozen=True)
class Plan:
    options: Options
    catalogue: Catalogue
    pose: Posing
    rules: Rules
    claims: tuple[Claim, ...]  # those that the report covers
    own_problems: tuple[Problem, ...] = ()  # the user's, in place of the pool
    known: tuple[Entry, ...] = ()
    raised: Quota = field(default_factory=dict)  # in place of what a suite allows

    @cached_property
    def contract(self) -> list[Claim]:
        """The laws that judge every call."""
        return [c for c in self.claims if law_of(c).suite is CONTRACT and not self._too_exact(c)]

    @cached_property
    def opening(self) -> list[Step]:
        """The steps that put the contract alone to the solver."""
        if len(self.samples) == len(self.claims) or (self.own_problems and self.samples):
            return []
        quota = WHOLE_POOL if self.options.scored else CONTRACT.quota(0)
        return [self._step(None, partial(CONTRACT.problems, self._pool, ""), quota)]

    @cached_property
    def samples(self) -> list[Step]:
        """A step for each of the other laws."""
        return [self._sample(claim) for claim in self.claims if law_of(claim).suite is not CONTRACT]

    @property
    def weighted(self) -> bool:
        return any(problem.weights is not None for problem in self.own_problems)

    @property
    def exhaustive(self) -> "Plan":
        """The same plan, going on past the failures that only repeat what is known."""
        raised = {Event.WRONG_ANSWER: math.inf, Event.KNOWN_HANG: math.inf}
        # A few deaths often show what kind of problem kills it. If not, the rest must be listed.
        listing = any(e.symptom in DEATHS and not e.only_when for e in self.known)
        return replace(self, raised=raised | ({Event.DEATH: MOST_LISTED_DEATHS} if listing else {}))

    def why_skipped(self, claim: Claim, shown: Collection[Given]) -> str:
        """`shown` is what the solver has shown that it can do."""
        if claim.id != OPTIMAL and self._too_exact(claim):
            return "approximate answers are judged on the objective alone"
        declared = {
            Given.LINEAR: self.pose.kernel is KernelName.LINEAR,
            Given.ROWS: self.pose.kernel is not KernelName.PRECOMPUTED,
            Given.HINGE: self.pose.form.penalty.power == 1,
            Given.FREE_BIAS: self.pose.form.free_b,
            Given.SUMMED: not self.options.objective.averages,
        }
        return next((g.value for g in law_of(claim).given if not declared.get(g, g in shown)), "")

    def _too_exact(self, claim: Claim) -> bool:
        """Whether the law judges a single answer by the rule, which `approximate` does not."""
        return self.options.approximate and OPTIMAL in (claim.id, *law_of(claim).needs)

    @cached_property
    def _pool(self) -> Sequence[Problem]:
        generate = well_conditioned_pool if self.options.approximate else pool
        if self.options.scored:
            generate = partial(scored_pool, approximate=self.options.approximate)
        return self.own_problems or [self.pose(problem) for problem in generate(self.options.seed)]

    def _sample(self, claim: Claim) -> Step:
        law = law_of(claim)
        if self.own_problems:
            quota = law.suite.quota(len(self.own_problems))
            return self._step(claim, lambda: self.own_problems, quota)

        if law.suite.explorer:
            return Step(claim, tuple, {}, law.suite.explorer)

        def problems() -> Iterator[Problem]:
            yield from (self.pose(worked(name)) for name in law.examples)
            drawn = law.suite.problems(self._pool, claim.id)
            yield from map(law.prepare, drawn) if law.prepare else drawn

        return self._step(claim, problems, law.suite.quota(law.count + len(law.examples)))

    def _step(
        self, claim: Claim | None, problems: Callable[[], Iterable[Problem]], quota: Quota
    ) -> Step:
        return Step(claim, problems, {e: self.raised.get(e, n) for e, n in quota.items()})


def plan_for(
    options: Options,
    profile: Profile,
    catalogue: Catalogue,
    known: tuple[Entry, ...] = (),
    brackets: dict[Problem, Bracket] | None = None,
) -> Plan:
    pose = posing_for(options, profile)
    # A solver of another problem has helpers of its own, which are no attempts at our exercises.
    ours = pose == Posing() and options.objective is Objective.C_SUM and not options.conventions
    exercises = {*options.exercises, *(profile.exercises if ours else ())}

    def applies(claim: Claim) -> bool:
        exercise = law_of(claim).exercise
        return exercise.name in exercises if exercise else profile.has_solver

    claims = tuple(filter(applies, asked_for(options, catalogue)))
    own = _own_problems(options, pose, claims)
    rules = Rules(options.accuracy, brackets, forgives_rounding=not options.data)
    return Plan(options, catalogue, pose, rules, claims, own, known)


def _own_problems(options: Options, pose: Posing, claims: Iterable[Claim]) -> tuple[Problem, ...]:
    # The other laws build problems out of this one, and judge them in rationals.
    if not options.data or any(law_of(claim).suite is not CONTRACT for claim in claims):
        return tuple(own_problem(record, pose) for record in options.own_problems)
    from hingecheck.problems.dataset import from_data  # scipy is slow to load

    return *(own_problem(each, pose) for each in options.problems), from_data(options.data, pose)


def asked_for(options: Options, catalogue: Catalogue) -> list[Claim]:
    """The claims about solvers that these options ask for, in the order in which they run."""
    if unknown := options.exercises.keys() - catalogue.exercises:
        choices = ", ".join(catalogue.exercises)
        raise HingecheckError(f"There is no exercise {min(unknown)!r}. There are: {choices}.")
    named = list(map(catalogue.about_solvers, options.claims))
    if (named or options.exercises_only) and all(law_of(claim).exercise for claim in named):
        return [claim for claim in catalogue.laws if claim in named]
    return [c for c in catalogue.laws if c in named or options.runs(law_of(c).suite)]
