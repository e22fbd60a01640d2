"""A report, and the records that it is made of. The modules that show it load when used."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from hingecheck.repair.found import Repair
from hingecheck.verdict.certificate import Certificate
from hingecheck.verdict.problem import Answer, Problem

if TYPE_CHECKING:
    from hingecheck.reports.data import Stored

SHOWN_ENTRIES = 2000  # a user's data set is described and not printed


def is_shown(*problems: Problem) -> bool:
    entries = sum(problem.X.size for problem in problems)
    return entries <= SHOWN_ENTRIES and not any(problem.is_large for problem in problems)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    BLOCKED = "blocked"
    INCONCLUSIVE = "inconclusive"
    KNOWN = "known"
    NEW = "new"  # it fails, but the claim is newer than the file of known failures


IMPLIED = "implied"  # a kind of pass
SHOWN_AS = (Outcome.PASSED, IMPLIED, *list(Outcome)[1:])


@dataclass(frozen=True)
class Failure:
    problem: Problem
    symptom: str
    message: str
    answer: Answer | None = None
    objective: float | None = None
    better: Answer | None = None  # given when it refutes the answer
    better_objective: float | None = None
    optimum: Answer | None = None  # for the plot
    traceback: str = ""
    output: str = ""
    warnings: tuple[str, ...] = ()
    snippet: str = ""
    snippet_has_seed: bool = False  # it repeats the whole check, and not one problem
    function: str = ""  # the student's, which an exercise called last
    is_exercise: bool = False  # then the message holds the whole call
    posed_by: str = ""  # the other claim on whose problem it first failed
    table: str = ""  # the entries of an exercise's answer, with the wrong ones marked
    repair: Repair | None = None  # a small edit of the code with which the claim holds

    @property
    def is_small(self) -> bool:
        problems = (self.problem, *self.problem.delivery.earlier)
        return is_shown(*problems) and len(problems) < 5


@dataclass(frozen=True)
class Reach:
    """How far a claim got that chooses its own problems."""

    problems: int = 0  # that were answered
    rows: int = 0  # the most that any of them had
    columns: int = 0
    unanswered: int = 0  # within the limits of time and memory
    unanswered_from: int = 0  # the fewest rows among those
    cut_short: bool = False  # because the solver is slow

    def including(self, problem: Problem) -> "Reach":
        rows, columns = max(self.rows, problem.n), max(self.columns, problem.d)
        return replace(self, problems=self.problems + 1, rows=rows, columns=columns)

    def without_answer(self, problem: Problem) -> "Reach":
        fewest = min(self.unanswered_from or problem.n, problem.n)
        return replace(self, unanswered=self.unanswered + 1, unanswered_from=fewest)

    def __str__(self) -> str:
        parts = {
            f"{counted(self.problems, 'problem')} of up to {self.rows:,} rows and "
            f"{counted(self.columns, 'column')}": self.problems,
            f"{self.unanswered} of {self.unanswered_from:,} rows or more ran out of time or "
            "memory, which is no failure": self.unanswered,
            "the solver is too slow to go further": self.cut_short,
        }
        return "; ".join(words for words, applies in parts.items() if applies)


@dataclass(frozen=True)
class ClaimResult:
    id: str
    statement: str
    outcome: Outcome
    reason: str = ""  # or, if it passed, what that means
    checked: int = 0  # on how many problems
    failure: Failure | None = None
    exercise: str = ""  # its name, if the claim is about one
    mended: tuple[str, ...] = ()  # a notice for each of its known failures that passes now
    implied: bool = False  # it passed, as it must once its problems are answered acceptably
    reach: Reach | None = None
    part: "Report | None" = None  # the whole check of a course's own solver
    forbidden: tuple[str, ...] = ()  # the forbidden modules that gave its answers
    fingerprint: str = ""  # equal for two submissions that give the same wrong answers
    slip: str = ""  # equal for two parts that fail through the same mistake

    @property
    def shown_as(self) -> str:
        return IMPLIED if self.implied else self.outcome


@dataclass(frozen=True)
class Diagnosis:
    id: str
    text: str
    hint: str = ""
    claim: str = ""  # where to read more
    title: str = ""  # the id, in words
    part: str = ""  # the exercise or the course's solver that it explains, if not the main solver
    cost: float | None = None  # the share of that part which it accounts for


@dataclass(frozen=True)
class Tally:
    """How widespread the failures are, in the problems tried and in the non-degenerate ones."""

    tried: int = 0
    failed: int = 0
    ordinary_tried: int = 0
    ordinary_failed: int = 0
    only_when: str = ""

    def __str__(self) -> str:
        confined = f", and only when {self.only_when}" if self.only_when else ""
        return f"It fails on {self.failed} of the {self.tried} problems tried{confined}."


class Measure(StrEnum):
    TOLERANCE = "tolerance"  # the least τ at which the rule accepts the answer
    EXCESS = "excess"  # (P − P*)/P*


@dataclass(frozen=True)
class Distances:
    """How far from the optimum the answer to each problem is, or None where there was none."""

    measure: Measure
    near: float  # up to which an answer earns full credit
    far: float  # from which it earns none
    given: tuple[float | None, ...]
    with_best_b: tuple[float | None, ...]


@dataclass(frozen=True, repr=False)
class Report:
    solver: str
    reading: str  # how the solver was called, and where its answers were found
    formulation: str  # empty if only exercises were judged
    accuracy: str
    seed: int | str  # a private one is withheld
    solver_calls: int
    claims: tuple[ClaimResult, ...]
    diagnoses: tuple[Diagnosis, ...] = ()
    notes: tuple[str, ...] = ()
    tally: Tally = field(default_factory=Tally)
    distances: Distances | None = None  # for a solver that fails
    certificates: tuple[Certificate, ...] = ()  # of the user's own problems
    forbidden_calls: tuple[str, ...] = ()  # modules that it used although they were forbidden
    missing_module: str = ""  # one that is not installed, for want of which something failed
    helped: "Report | None" = None  # on the same solver, with its wrong helpers replaced
    source: str = ""  # the solver's file, if it has one
    data: str = ""  # what was read of the user's data
    requested: tuple[str, ...] = ()  # the claims that were named, or that a flag turned on
    error: str = ""  # why there is no verdict, if the check could not run
    shows_repairs: bool = False  # each edit itself, and not only its lines

    @staticmethod
    def of_error(solver: str, error: str) -> "Report":
        return Report(solver, "", "", "", "", 0, (), error=error)

    @property
    def terms(self) -> str:
        """What was judged, and how closely."""
        problem = self.formulation or "each exercise's own definition"
        accuracy = f", accuracy {self.accuracy}" if self.accuracy else ""
        return f"{problem}{accuracy}, seed {self.seed}"

    @property
    def failures(self) -> list[ClaimResult]:
        """The failed claims, root cause first."""
        return [claim for claim in self.claims if claim.outcome is Outcome.FAILED]

    def diagnoses_of(self, claim: ClaimResult) -> list[Diagnosis]:
        """A part's diagnoses go with its first failure that has an answer to show, if one has."""
        failures = [other for other in self.failures if other.exercise == claim.exercise]
        first = next((f for f in failures if f.failure and f.failure.answer), failures[0])
        return [each for each in self.diagnoses if each.part == claim.exercise and claim is first]

    @property
    def exit_code(self) -> int:
        """0 passed, 1 failed, 2 could not decide or checked nothing."""
        outcomes = {claim.outcome for claim in self.claims}
        if Outcome.FAILED in outcomes:
            return 1
        checked = outcomes & {Outcome.PASSED, Outcome.KNOWN, Outcome.NEW}
        undecided = Outcome.INCONCLUSIVE in outcomes or self.skipped_all_requested
        return 0 if checked and not undecided else 2

    @property
    def skipped_all_requested(self) -> bool:
        return {c.outcome for c in self.claims if c.id in self.requested} == {Outcome.SKIPPED}

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def verdict(self) -> str:
        return ("PASSED", "FAILED", "UNDECIDED")[self.exit_code]

    @property
    def summary(self) -> str:
        if self.error:
            return self.error
        words = [claim.shown_as for claim in self.claims]
        counts = [f"{words.count(word)} {word}" for word in SHOWN_AS if word in words]
        calls = counted(self.solver_calls, "solver call")
        cause = "all that was asked for was skipped; " if self.skipped_all_requested else ""
        return f"{cause}{', '.join(counts) or 'no claims'}; {calls}"

    def __getitem__(self, claim_id: str) -> ClaimResult:
        return {claim.id: claim for claim in self.claims}[claim_id]

    def __bool__(self) -> bool:
        return self.passed

    def mended_by(self, repairs: Mapping[str, Repair]) -> "Report":
        def with_repair(claim: ClaimResult) -> ClaimResult:
            if claim.failure and claim.id in repairs:
                return replace(claim, failure=replace(claim.failure, repair=repairs[claim.id]))
            return claim

        return replace(self, claims=tuple(map(with_repair, self.claims)))

    def with_repairs(self) -> "Report":
        """For a reader who may see the answer."""
        return replace(self, shows_repairs=True)

    def diff(self, failure: Failure) -> str:
        return failure.repair.diff(self.source) if failure.repair and self.shows_repairs else ""

    def without_seed(self) -> "Report":
        """For a reader who must not learn which problems were set."""

        def withheld(claim: ClaimResult) -> ClaimResult:
            tells = claim.failure if claim.failure and claim.failure.snippet_has_seed else None
            return replace(claim, failure=replace(tells, snippet="")) if tells else claim

        return replace(self, seed="withheld", claims=tuple(map(withheld, self.claims)))

    def to_dict(self) -> "Stored":
        """What `check --json` writes."""
        from hingecheck.reports import data

        return data.stored(self)

    def to_html(self) -> str:
        """What `check --html` writes: one self-contained page."""
        from hingecheck.reports import page

        return page.whole(self)

    def __repr__(self) -> str:
        from hingecheck.reports import terminal

        return terminal.whole(self).plain

    def _repr_html_(self) -> str:
        from hingecheck.reports import page

        return page.fragment(self)
