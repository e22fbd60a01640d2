"""The plan: which laws run, on what, for how long, and why the others do not. It is pure."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from hingecheck.checking.known import MOST_LISTED_DEATHS, Entry
from hingecheck.checking.options import Options
from hingecheck.checking.posing import as_declared, posing_for, with_own_class_weights
from hingecheck.claims.catalogue import Catalogue
from hingecheck.claims.claim import Claim, law_of
from hingecheck.claims.law import OPTIMAL, Given
from hingecheck.claims.suite import CONTRACT, LIBRARY, SEARCH, STRESS, WHOLE_POOL, Event, Quota
from hingecheck.kinds import KernelName, Targets
from hingecheck.problems.easy import OVERLAPPING, Kind, iterative_pool
from hingecheck.problems.exploring import Explorer
from hingecheck.problems.pool import (
    Posing,
    first_posable,
    pool,
    posable,
    scored_pool,
)
from hingecheck.problems.records import own_problem
from hingecheck.problems.worked import worked
from hingecheck.solvers.process import Profile
from hingecheck.solvers.protocol import texts
from hingecheck.verdict.problem import Problem
from hingecheck.worker.setup import Feature, Objective
from hingecheck.worker.symptom import DEATHS


@dataclass(frozen=True)
class Step:
    claim: Claim | None  # whose law runs, or None for the contract alone
    problems: Callable[[], Iterable[Problem]]  # made as they are needed
    quota: Quota
    explorer: Explorer | None = None  # in place of those two

    @property
    def name(self) -> str:
        return self.claim.id if self.claim else "checking"

    def is_done(self, counts: Counter[Event]) -> bool:
        return any(counts[event] >= most for event, most in self.quota.items())


@dataclass(frozen=True)
class Plan:
    options: Options
    catalogue: Catalogue
    pose: Posing
    claims: tuple[Claim, ...]  # those that the report covers
    own_problems: tuple[Problem, ...] = ()  # the user's, in place of the pool
    known: tuple[Entry, ...] = ()
    raised: Quota = field(default_factory=dict)  # in place of what a suite allows
    notes: tuple[str, ...] = ()  # on what a reader might wrongly take to be covered
    scored: bool = False  # then a handout fixes the interface, and all of the pool is posed

    @cached_property
    def contract(self) -> list[Claim]:
        """The laws that judge every call."""
        return [c for c in self.claims if law_of(c).suite is CONTRACT and not self._too_exact(c)]

    @cached_property
    def opening(self) -> list[Step]:
        """The steps that put the contract alone to the solver."""
        posed_by_laws = self.own_problems and self.samples and self.named
        if len(self.samples) == len(self.claims) or posed_by_laws:
            return []
        quota = WHOLE_POOL if self.scored else CONTRACT.quota(0)
        return [self._step(None, partial(CONTRACT.problems, self._pool, ""), quota)]

    @cached_property
    def samples(self) -> list[Step]:
        """A step for each of the other laws."""
        return [self._sample(claim) for claim in self.claims if law_of(claim).suite is not CONTRACT]

    @cached_property
    def named(self) -> list[Claim]:
        return list(map(self.catalogue.about_solvers, self.options.claims))

    @cached_property
    def requested(self) -> list[Claim]:
        """What the user asked for beyond a plain check. A pass needs one of them to be judged."""
        flagged = (LIBRARY, STRESS, SEARCH)
        return self.named or [claim for claim in self.claims if law_of(claim).suite in flagged]

    @property
    def first_problem(self) -> Problem:
        """A small one, of the kind that the solver is for."""
        return first_posable(map(self.pose, pool(self.options.seed)))

    @property
    def features_needed(self) -> set[Feature]:
        """What it takes to pose the user's own problems."""
        own, weights = self.own_problems, self.pose.form.class_weight
        needs = {
            Feature.WEIGHTS: any(problem.weights is not None for problem in own),
            Feature.CLASS_WEIGHTS: any(problem.form.class_weight != weights for problem in own),
        }
        return {feature for feature, needed in needs.items() if needed}

    @property
    def exhaustive(self) -> "Plan":
        """The same plan, going on past the failures that only repeat what is known."""
        raised = {Event.WRONG_ANSWER: math.inf, Event.KNOWN_HANG: math.inf}
        # A few deaths often show what kind of problem kills it. If not, the rest must be listed.
        listing = any(e.symptom in DEATHS and not e.only_when for e in self.known)
        return replace(self, raised=raised | ({Event.DEATH: MOST_LISTED_DEATHS} if listing else {}))

    def why_skipped(self, claim: Claim, offered: Collection[Given]) -> str:
        law, declared = law_of(claim), self._declared
        if claim.id != OPTIMAL and self._too_exact(claim):
            return Given.EXACTING.reason
        if not law.is_about(self.pose.form):
            return "stated for the binary C-SVM, with one C for both classes"
        if not (law.any_model or law.suite is CONTRACT or self.pose.is_convex):
            return "stated for a kernel that is known to be positive semidefinite"
        return next((g.reason for g in law.given if not declared.get(g, g in offered)), "")

    @cached_property
    def _declared(self) -> dict[Given, bool]:
        form, kernel = self.pose.form, self.pose.kernel
        return {
            Given.LINEAR: kernel is KernelName.LINEAR,
            Given.KERNEL: kernel is not KernelName.LINEAR,
            Given.ROWS: kernel not in (KernelName.PRECOMPUTED, KernelName.FUNCTION),
            Given.HINGE: form.loss_function.power == 1,
            Given.FREE_BIAS: form.free_b,
            Given.SUMMED: not self.options.objective.averages,
            Given.AVERAGED: self.options.objective.averages,
            Given.EXACTING: not self.options.approximate,
            Given.TAKES_C: form.takes_c,
            Given.TAKES_NU: not form.takes_c,
            Given.CLASSES: form.targets in (Targets.SIGNS, Targets.CLASSES),
            Given.PREDICTS: form.targets is not Targets.NUMBERS,
            Given.BINARY: form.targets is not Targets.CLASSES,
            Given.SEVERAL: form.targets is Targets.CLASSES or bool(form.scheme),
        }

    def _too_exact(self, claim: Claim) -> bool:
        """Whether the law judges a single answer by the rule, which `approximate` does not."""
        law = law_of(claim)
        exact = OPTIMAL in (claim.id, *law.needs) and not law.suite.at_approximate
        return self.options.approximate and exact

    @cached_property
    def kinds(self) -> dict[Problem, Kind]:
        """The pool of `approximate`, with the kind of each problem."""
        unposed = iterative_pool(self.options.seed, self.scored) if self.options.approximate else {}
        return {self.pose(problem): kind for problem, kind in unposed.items()}

    @cached_property
    def _pool(self) -> Sequence[Problem]:
        if self.own_problems or self.options.approximate:
            return self.own_problems or [*posable(self.kinds)]
        seed = self.options.seed
        return [*posable(map(self.pose, scored_pool(seed, False) if self.scored else pool(seed)))]

    @cached_property
    def _pool_for_laws(self) -> Sequence[Problem]:
        """Their limits are set for overlapping classes."""
        return [p for p in self._pool if self.kinds.get(p, OVERLAPPING) is OVERLAPPING]

    def _sample(self, claim: Claim) -> Step:
        law = law_of(claim)
        if self.own_problems:
            quota = law.suite.quota(len(self.own_problems))
            return self._step(claim, partial(self._adopted, claim), quota)

        if law.suite.explorer:
            return Step(claim, tuple, {}, law.suite.explorer)

        def problems() -> Iterator[Problem]:
            yield from (self.pose(worked(name)) for name in law.examples)
            drawn = law.suite.problems(self._pool_for_laws, claim.id)
            yield from map(law.prepare, drawn) if law.prepare else drawn

        quota = law.suite.quota(law.count + len(law.examples))
        return self._step(claim, lambda: posable(problems()), quota)

    def _adopted(self, claim: Claim) -> Iterator[Problem]:
        """The user's problems as the law needs them. Only a named claim may change the fit."""
        adopt = law_of(claim).adopt or (lambda problem: problem)
        for own in self.own_problems:
            posed = adopt(own)
            if not posed.obstacle and (
                claim in self.named or posed.unquestioned == own.unquestioned
            ):
                yield posed

    def _step(
        self, claim: Claim | None, problems: Callable[[], Iterable[Problem]], quota: Quota
    ) -> Step:
        return Step(claim, problems, {e: self.raised.get(e, n) for e, n in quota.items()})


def plan_for(
    options: Options,
    profile: Profile,
    catalogue: Catalogue,
    known: tuple[Entry, ...] = (),
    scored: bool = False,
) -> Plan:
    options = as_declared(options, profile)
    pose = posing_for(options, profile)
    # A solver of another problem has helpers of its own, which are no attempts at our exercises.
    ours = pose == Posing() and options.objective is Objective.C_SUM and not options.conventions
    exercises = {*options.exercises, *(profile.exercises if ours else ())}

    def applies(claim: Claim) -> bool:
        exercise = law_of(claim).exercise
        return exercise.name in exercises if exercise else profile.has_solver

    claims = tuple(filter(applies, asked_for(options, catalogue)))
    records = tuple(with_own_class_weights(each, profile) for each in options.problems)
    own = _own_problems(options.model_copy(update={"problems": records}), pose, claims)
    return Plan(
        options, catalogue, pose, claims, own, known, notes=_notes(profile, claims), scored=scored
    )


def _notes(profile: Profile, claims: Iterable[Claim]) -> tuple[str, ...]:
    notes = []
    if others := texts(profile.guesses.get("passed_over")):
        notes.append(f"Its file holds more solvers, which were not checked: {', '.join(others)}.")
    checked = any(Given.PROBABILITIES in law_of(claim).given for claim in claims)
    if Feature.PROBABILITIES in profile.features and not checked:
        notes.append("Its predict_proba was not checked, since the library claims were not run.")
    return tuple(notes)


def _own_problems(options: Options, pose: Posing, claims: Iterable[Claim]) -> tuple[Problem, ...]:
    # The other laws build problems out of this one, and judge them in rationals.
    if not options.data or any(law_of(claim).suite is not CONTRACT for claim in claims):
        return tuple(own_problem(record, pose) for record in options.own_problems)
    from hingecheck.data.dataset import from_data  # scipy is slow to load

    return *(own_problem(each, pose) for each in options.problems), from_data(options.data, pose)


def asked_for(options: Options, catalogue: Catalogue) -> list[Claim]:
    """The claims about solvers that these options ask for, in the order in which they run."""
    catalogue.require_exercises(options.exercises)
    named = list(map(catalogue.about_solvers, options.claims))
    if named and all(law_of(claim).exercise for claim in named):
        return [claim for claim in catalogue.laws if claim in named]
    return [c for c in catalogue.laws if c in named or options.runs(law_of(c).suite)]
