"""A part of an assignment, and its check. Grading is this check, for each part of each file."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from hingecheck.checking import pipeline
from hingecheck.checking.harness import Harness, Progress
from hingecheck.checking.options import Options
from hingecheck.checking.plan import plan_for
from hingecheck.claims import catalogue
from hingecheck.claims.catalogue import Catalogue
from hingecheck.claims.claim import Claim, law_of
from hingecheck.claims.suite import OWN_SETTINGS
from hingecheck.course.assignment import SOLVER, Assignment
from hingecheck.course.materials import claim_of
from hingecheck.course.subjects import Adapted
from hingecheck.exercises.definition import SolverTask, bound, judge_of
from hingecheck.exercises.explaining import observe
from hingecheck.exercises.judging import Course
from hingecheck.exercises.model import ModelAnswer
from hingecheck.exercises.sitting import Sitting
from hingecheck.kinds import Model
from hingecheck.reports.report import Report
from hingecheck.solvers.subject import Subject
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.problem import Problem
from hingecheck.worker.setup import Setup


@dataclass(frozen=True)
class Part:
    name: str
    points: float
    options: Options
    claims: Catalogue  # of which the options name an exercise's own
    adapter: SolverTask | None = None  # the instructor's function that calls a course's solver

    @property
    def claim(self) -> Claim:
        """The one that states the task, of any part but the SOLVER."""
        return self.adapter.claim if self.adapter else self.claims[self.options.claims[0]]

    @property
    def may_be_helped(self) -> bool:
        """Whether a wrong helper is an excuse for it."""
        return not self.exercise or judge_of(self.claim).exercise.helped

    @property
    def exercise(self) -> Claim | None:
        return None if self.adapter or self.name == SOLVER else self.claim


def check(
    part: Part,
    subject: Subject,
    brackets: dict[Problem, Bracket] | None = None,
    progress: Progress | None = None,
    repairs: bool = True,
) -> Report:
    """With `repairs`, the line at fault is looked for, which takes far more calls."""
    if part.adapter:
        subject = Adapted(subject, part.adapter.judge, part.options.limits)
    subject.open_account()
    report = pipeline.examine(
        subject,
        part.options,
        part.claims,
        scored=True,
        brackets=brackets,
        progress=progress,
        repairs=repairs,
    )
    return subject.with_calls(report) if isinstance(subject, Adapted) else report


def sittings(
    part: Part, subject: Subject, brackets: dict[Problem, Bracket] | None = None
) -> Iterator[Sitting]:
    """An exercise on each of its problems in turn, with no report."""
    plan = plan_for(part.options, subject.profile, part.claims, scored=True)
    solver, count = Harness(plan, subject, None, brackets).solver(), law_of(part.claim).count
    return observe(judge_of(part.claim), count, solver, plan.samples[0].problems())


def parts_of(assignment: Assignment, seed: int, model: ModelAnswer | None = None) -> Iterator[Part]:
    """Those that are marked by running them, in the order of their marks."""
    options, course = assignment.options(seed), _course(assignment, model)
    ours, tasks = catalogue.claims(), assignment.materials.tasks
    # The assignment sets the problem, whatever an estimator's own settings say.
    of_solvers = Catalogue.of(
        claim
        for claim in ours.values()
        if not (claim.law and (claim.law.exercise or claim.law.suite is OWN_SETTINGS))
    )
    if assignment.solver.points:
        yield Part(SOLVER, assignment.solver.points, options, of_solvers)
    for name, points in assignment.points.items():
        task = tasks.get(name) or ours.named(f"exercise-{name}")
        if isinstance(task, SolverTask):
            adapter = replace(task, judge=replace(task.judge, course=course))
            yield Part(name, points, assignment.options_of(task, seed), of_solvers, adapter)
            continue
        textbook = name not in tasks and assignment.exercises[name].textbook
        claims = bound(task, Course() if textbook else course)
        asked = {
            "claims": tuple(claim.id for claim in claims),
            "exercises": {name: assignment.functions[name]},
        }
        known = Catalogue.of([*of_solvers.values(), *claims])
        yield Part(name, points, options.model_copy(update=asked), known)


def setup_of(assignment: Assignment, for_the_solver: bool) -> Setup:
    """How a file is loaded: to find the solver that [solver] sets, or for all the other parts."""
    ours = [c for c in catalogue.claims().laws if (e := law_of(c).exercise)]
    if assignment.course:
        ours = [c for c in ours if (e := law_of(c).exercise) and e.name in assignment.exercises]
    known = Catalogue.of([*ours, *map(claim_of, assignment.materials.tasks.values())])
    options = assignment.options(0).model_copy(update={"exercises": assignment.functions})
    return replace(
        options.setup(known),
        model=Model.C_SVC,
        assigned=True,
        exercises_only=not for_the_solver,
    )


def _course(assignment: Assignment, model: ModelAnswer | None) -> Course:
    solver, settings = assignment.solver, assignment.course.settings if assignment.course else {}
    return Course(solver.objective, solver.form, assignment.sign, settings, model)
