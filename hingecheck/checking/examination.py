"""Check one solver from start to finish."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from hingecheck.checking import evidence
from hingecheck.checking.diagnosis import diagnose
from hingecheck.checking.distil import distil
from hingecheck.checking.known import Entry, KnownFailures
from hingecheck.checking.options import Options
from hingecheck.checking.session import Progress, Session, law_of, selected
from hingecheck.checking.survey import Survey
from hingecheck.checking.trial import Finding
from hingecheck.claims.claim import Claim
from hingecheck.claims.law import OPTIMAL
from hingecheck.errors import HingecheckError
from hingecheck.problems.records import to_record
from hingecheck.problems.traits import confining_trait, is_degenerate, only_when
from hingecheck.reports.findings import ClaimResult, Outcome, Tally
from hingecheck.reports.report import Report
from hingecheck.solvers.running import Running
from hingecheck.solvers.target import Place, label, source_file
from hingecheck.verdict.bracket import Bracket
from hingecheck.verdict.certificate import Certificate
from hingecheck.verdict.formulation import KernelName
from hingecheck.verdict.problem import Problem

_MOST_RECORDING_ROUNDS = 8


def examine(
    solver: object,
    options: Options,
    *,
    place: Place | None = None,
    certified: Mapping[Problem, Bracket] | None = None,
    progress: Progress | None = None,
    write_known: Path | None = None,
    observer: Callable[[Session, Survey], None] | None = None,
) -> Report:
    """The report on a solver. `certified` holds brackets that need not be worked out again.

    `observer` is shown the finished run, for what a report leaves out.
    """
    selected(options)  # a mistyped id should not wait for the solver to load
    kept = options.known or (write_known if write_known and write_known.exists() else None)
    known = KnownFailures.read(Path(kept)) if kept else KnownFailures()
    with Running(solver, options.setup, options.limits, place or Place()) as running:
        examination = _Examination(solver, Session(running, options, certified, progress), known)
        if write_known:
            examination.record_failures()
            known.write(write_known)
        else:
            examination.run()
        if observer:
            examination.show(observer)
        return examination.report()


class _Examination:
    def __init__(self, solver: object, session: Session, known: KnownFailures) -> None:
        self._solver, self._session, self._known = solver, session, known
        self._survey = Survey(session, known)
        self._shown: dict[str, Finding] = {}  # for each failed claim, the finding to show
        self._explained: dict[str, str] = {}  # claims whose failures another turned out to cause

    def run(self) -> None:
        survey = self._survey
        survey.run()
        self._shown, self._explained = {}, {}
        for claim in self._session.claims:
            if survey.findings[claim.id] and not survey.blocker(claim):
                finding = distil(self._session, survey.findings[claim.id], survey.history)
                self._shown.setdefault(finding.claim.id, finding)
                if finding.claim is not claim:
                    self._explained[claim.id] = finding.claim.id

    def show(self, observer: Callable[[Session, Survey], None]) -> None:
        observer(self._session, self._survey)

    def record_failures(self) -> None:
        """Add each failure to the known ones, and run again for what it was blocking."""
        if self._session.approximate or self._session.options.data:
            raise HingecheckError(
                "Failures are not recorded for --data or at approximate accuracy."
            )
        for _ in range(_MOST_RECORDING_ROUNDS):
            self._survey = Survey(self._session, self._known, exhaustive=True)
            self.run()
            self._known.entries = [e for e in self._known.entries if e not in self._known.mended]
            if not self._shown:
                return
            self._known.entries += [self._entry(finding) for finding in self._shown.values()]

    def report(self) -> Report:
        session, survey = self._session, self._survey
        options, profile, pose = session.options, session.running.profile, session.pose
        results = [self._result(claim) for claim in session.claims]
        # Wrong answers say more about the cause than a rare crash beside them.
        results.sort(key=lambda result: (result.id, result.outcome) != (OPTIMAL, Outcome.FAILED))
        reading = "; ".join(filter(None, [profile.reading, session.running.answered_as]))
        notes = [*profile.notes]
        notes += [
            f"The known failure of {entry.claim} passes now, so remove it: {entry.reason}"
            for entry in self._known.mended
        ]
        diagnoses, remarks = diagnose(session, survey, self._shown)
        answers = {p: reply.answer for p, reply in survey.replies.items() if options.data}
        kernel = "" if pose.kernel is KernelName.LINEAR else f" with the {pose.kernel} kernel"
        return Report(
            solver=label(self._solver),
            source=source_file(self._solver),
            reading=reading,
            formulation=f"{options.form}{kernel}",
            accuracy=str(options.accuracy),
            seed=options.seed,
            solver_calls=session.running.calls,
            claims=tuple(results),
            diagnoses=tuple(diagnoses),
            notes=(*notes, *remarks),
            tally=self._tally(),
            forbidden_calls=tuple(sorted(session.running.forbidden_calls)),
            certificates=tuple(
                Certificate.of(session.solver.rule(problem), answer)
                for problem, answer in answers.items()
                if answer and answer.finite
            ),
        )

    def _result(self, claim: Claim) -> ClaimResult:
        session, outcomes = self._session, self._survey.outcomes[claim.id]
        checked = outcomes[Outcome.PASSED] + outcomes[Outcome.FAILED]
        result = ClaimResult(claim.id, claim.statement, Outcome.PASSED, checked=checked)
        if finding := self._shown.get(claim.id):
            failure = evidence.failure(session, finding, self._solver)
            return replace(result, outcome=Outcome.FAILED, failure=failure)
        if reason := self._survey.skipped.get(claim.id):
            return replace(result, outcome=Outcome.SKIPPED, reason=reason)
        known = {e: found for e, found in self._known.still_failing.items() if e.claim == claim.id}
        if known:
            failure = evidence.failure(session, next(iter(known.values())), self._solver)
            reason = "; ".join(dict.fromkeys(entry.reason for entry in known))
            return replace(result, outcome=Outcome.KNOWN, reason=reason, failure=failure)
        root = self._explained.get(claim.id) or self._survey.blocker(claim)
        if root or (outcomes[Outcome.BLOCKED] and self._shown and checked < law_of(claim).count):
            root = self._explained.get(root, root) or next(iter(self._shown))
            return replace(result, outcome=Outcome.BLOCKED, reason=f"{root} failed")
        if undecided := outcomes[Outcome.INCONCLUSIVE]:
            reason = f"on {undecided} problems the optimum is not known closely enough to decide"
            return replace(result, outcome=Outcome.INCONCLUSIVE, reason=reason)
        if not checked:
            return replace(result, outcome=Outcome.SKIPPED, reason="no problem suited it")
        return result

    def _tally(self) -> Tally:
        session, tried, failed = self._session, list(self._survey.replies), self._survey.failed
        if not failed or session.options.data or (session.approximate and OPTIMAL in self._shown):
            return Tally(len(tried))
        optimum = session.solver.optimum
        ordinary = {problem for problem in tried if not is_degenerate(problem, optimum(problem))}
        failed_ordinary = len(ordinary.intersection(failed))
        when = only_when(failed, tried, optimum)
        return Tally(len(tried), len(failed), len(ordinary), failed_ordinary, when)

    def _entry(self, finding: Finding) -> Entry:
        optimum, findings = self._session.solver.optimum, self._survey.findings[finding.claim.id]
        record = to_record(finding.problem)
        entry = Entry(finding.claim.id, finding.violation.message, finding.symptom, record)
        if entry.is_narrow:
            return entry
        failed = [finding.problem, *(f.problem for f in findings if f.is_like(finding))]
        trait = confining_trait(failed, list(self._survey.replies), optimum)
        # A trait that most problems have would excuse too much.
        if trait and trait.degenerate:
            return replace(entry, only_when=trait.name)
        return replace(entry, also=sorted({problem.fingerprint for problem in failed[1:]}))
