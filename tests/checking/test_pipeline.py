"""Planning, blame, reports and marks. None of these starts a process."""

from dataclasses import FrozenInstanceError, replace
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from in_process import InProcess

from hingecheck import HingecheckError
from hingecheck.checking.blame import attribute, blame
from hingecheck.checking.diagnosis.probes import Explanation
from hingecheck.checking.harness import Harness
from hingecheck.checking.known import Entry
from hingecheck.checking.log import Finding, Log, Trial
from hingecheck.checking.minimise import minimise
from hingecheck.checking.options import Options
from hingecheck.checking.plan import plan_for
from hingecheck.checking.report import report
from hingecheck.checking.run import run
from hingecheck.claims import catalogue
from hingecheck.claims.catalogue import Catalogue
from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import Given, Violation, require
from hingecheck.claims.suite import CONTRACT, Event, Suite
from hingecheck.kinds import Layout
from hingecheck.problems.records import from_record, to_record
from hingecheck.problems.worked import worked
from hingecheck.reference import smo
from hingecheck.reports.report import Outcome
from hingecheck.solvers.process import Profile
from hingecheck.solvers.protocol import Fault, Reply
from hingecheck.verdict.bracket import bracket
from hingecheck.verdict.problem import Answer

CLAIMS = catalogue.claims()
GAP = worked("gap")


def plan(profile=None, claims=CLAIMS, **options):
    return plan_for(Options.of(options), profile or Profile(), claims)


def ids(claims):
    return [claim.id for claim in claims]


def finding(claim_id, problem=GAP):
    reply = Reply(Answer(np.zeros(problem.d), 0.0))
    return Finding(CLAIMS[claim_id], problem, Violation("It is wrong.", "not-optimal"), reply)


def failing(*claim_ids):
    return Log(tuple(Trial({name: Outcome.FAILED}, (finding(name),)) for name in claim_ids))


def reported(planned, log, exhibits=None):
    return report(planned, log, exhibits or {}, Explanation(), Harness(planned, InProcess(right)))


def right(problem):
    return Reply(Answer(*smo.fit(problem.X, problem.y, problem.C)))


def test_a_suite_is_planned_when_it_is_asked_for():
    assert {"optimal", "row-order-free"} <= set(ids(plan().claims))
    assert not {"huge-c", "sparse-input", "exercise-hinge"} & set(ids(plan().claims))
    assert "huge-c" in ids(plan(stress=True).claims)
    named = plan_for(Options.of({"claims": "huge-c"}), Profile(), CLAIMS)
    assert ids(claim for claim in named.claims if claim.law.suite is not CONTRACT) == ["huge-c"]


def test_exercises_are_planned_if_the_file_has_them_and_solves_our_problem():
    has_hinge = Profile(exercises={"hinge": "hinge"})
    assert "exercise-hinge" in ids(plan(has_hinge).claims)
    assert "exercise-hinge" not in ids(plan(has_hinge, bias="none").claims)
    assert ids(plan(replace(has_hinge, has_solver=False)).claims) == ["exercise-hinge"]


def test_the_plan_says_why_a_claim_is_skipped():
    assert plan().why_skipped(CLAIMS["dual-problem"], {Given.ALPHA}) == ""
    assert plan().why_skipped(CLAIMS["dual-problem"], ()) == "the solver gives no α"
    assert plan(bias="none").why_skipped(CLAIMS["margin-width"], ()) == "stated for a free b"
    assert "objective alone" in plan(accuracy="approximate").why_skipped(CLAIMS["margin-width"], ())


def test_a_seed_fixes_the_problems():
    first, again, other = (list(islice(plan(seed=s).opening[0].problems(), 9)) for s in (1, 1, 2))
    assert first == again != other


def test_a_claim_and_a_suite_of_ones_own_need_no_change_to_the_judge():
    own = Claim("short-w", Status.HOLDS, "w is short.", "")
    twice = Suite(9, lambda pool, _: pool[:5], lambda _: {Event.FINDING: 2})
    own.on_solver(suite=twice, needs=())(lambda solver, problem: require(False, "It is long."))
    planned = plan(claims=Catalogue.of([own]))
    log = run(planned, Harness(planned, InProcess(right)))
    assert (blame(planned, log), len(log.against(own))) == ([own], 2)


def test_the_log_cannot_be_changed():
    log = failing("optimal")
    with pytest.raises(FrozenInstanceError):
        log.trials = ()
    assert len(log.then(log.trials).findings) == 2 * len(log.findings)


def test_a_failure_blocks_what_builds_on_it():
    planned, log = plan(), failing("optimal", "row-order-free", "inputs-unchanged")
    assert ids(blame(planned, log)) == ["optimal", "inputs-unchanged"]
    result = reported(planned, log, {CLAIMS["optimal"]: finding("optimal")})["row-order-free"]
    assert (result.outcome, result.reason) == ("blocked", "optimal failed")


def test_a_rare_crash_does_not_account_for_many_wrong_answers():
    assert ids(blame(plan(), failing("no-crash", "optimal"))) == ["no-crash"]
    assert ids(blame(plan(), failing("no-crash", "optimal", "optimal"))) == ["no-crash", "optimal"]


@pytest.mark.parametrize(
    ("claim_id", "plain_is_wrong", "blamed"),
    [
        ("fortran-order", False, "fortran-order"),
        ("fortran-order", True, "optimal"),
        ("huge-c", True, "huge-c"),
    ],
)
def test_a_law_takes_the_blame_only_for_what_it_adds(claim_id, plain_is_wrong, blamed):
    asked = GAP.delivered(layout=Layout.FORTRAN)

    def audit(problem):
        return Trial({}, (finding("optimal", problem),) * (problem == asked or plain_is_wrong))

    trial = attribute(CLAIMS[claim_id], asked, Trial({}), {asked: Reply()}, audit)
    assert ids(found.claim for found in trial.findings) == [blamed]


def test_only_a_library_law_may_be_declined():
    calls = {GAP: Reply(fault=Fault("unsupported", "no"))}
    crash = Trial({}, (finding("no-crash"),))
    for claim_id, outcome in (("sparse-input", "skipped"), ("row-order-free", "blocked")):
        trial = attribute(CLAIMS[claim_id], GAP, Trial({}), calls, lambda _: crash)
        assert trial.outcomes == {claim_id: outcome}


def test_a_proof_for_a_claim_that_was_not_planned_still_fails_the_check():
    planned = plan_for(Options.of({"claims": "row-order-free"}), Profile(), CLAIMS)
    found = reported(planned, failing("optimal"), {CLAIMS["optimal"]: finding("history-free")})
    assert (ids(found.failures), found["optimal"].reason) == (
        ["history-free"],
        "history-free failed",
    )


def test_a_wide_bracket_is_inconclusive_and_no_verdict():
    wide = {GAP: replace(bracket(GAP), lower=Fraction(0), upper=Fraction(99))}
    planned = plan(problems=[to_record(GAP)])
    found = reported(planned, run(planned, Harness(planned, InProcess(zeros), brackets=wide)))
    assert found["optimal"].outcome == "inconclusive"
    assert (found.exit_code, found.verdict, found.failures) == (2, "UNDECIDED", [])


def test_a_law_is_inconclusive_if_one_of_its_calls_is():
    unsure, passed = Trial({"optimal": Outcome.INCONCLUSIVE}), Trial({"row-order-free": "passed"})
    trial = attribute(CLAIMS["row-order-free"], GAP, passed, {GAP: Reply()}, lambda _: unsure)
    assert trial.outcomes == {"row-order-free": "inconclusive"}


def zeros(problem):
    return Reply(Answer(np.zeros(problem.d), 0.0))


def checked(planned, fit):
    harness = Harness(planned, InProcess(fit))
    log = run(planned, harness)
    exhibits = {c: minimise(log.against(c), planned, log, harness) for c in blame(planned, log)}
    return reported(planned, log, exhibits)


def test_the_replay_of_a_known_failure_is_not_counted_among_the_problems_tried():
    other = worked("nine-c-1")
    entry = Entry(CLAIMS["no-crash"], "It crashed.", "ValueError", to_record(other))
    planned = replace(plan(problems=[to_record(GAP)]), known=(entry,))
    found = checked(planned, lambda problem: (zeros if problem == other else right)(problem))
    assert found["optimal"].outcome == "failed"
    assert (found.tally.tried, found.tally.failed) == (1, 0)


def test_a_failure_shows_the_answer_to_its_problem_though_the_law_fitted_another():
    own = Claim("short-w", Status.HOLDS, "w is short.", "")
    law = own.on_solver(needs=(), examples=("gap",))
    law(lambda solver, problem: require(not solver(problem.mirrored).finite, "It is long."))
    failure = checked(plan(claims=Catalogue.of([own])), right)["short-w"].failure
    assert failure.answer.w == pytest.approx(right(failure.problem).answer.w)


@pytest.mark.parametrize(("earlier", "kept"), [(1, True), (4, False)])
def test_a_private_seed_goes_with_the_snippets_that_hold_it(earlier, kept):
    exhibit = finding("optimal", GAP.delivered(earlier=(GAP,) * earlier))
    exhibit = replace(exhibit, reply=replace(exhibit.reply, output="RandomState(seed=7)"))
    found = reported(plan(seed=7), failing("optimal"), {CLAIMS["optimal"]: exhibit})
    assert ("seed=7" not in found["optimal"].failure.snippet) == kept
    hidden = found.without_seed()
    failure = hidden["optimal"].failure
    assert (hidden.seed, bool(failure.snippet)) == ("withheld", kept)
    assert failure.output == "RandomState(seed=7)"


def test_a_report_shows_a_better_answer():
    found = reported(plan(), failing("optimal"), {CLAIMS["optimal"]: finding("optimal")})
    failure = found["optimal"].failure
    assert (found.exit_code, found.claims[0].id) == (1, "optimal")
    assert failure.better_objective < failure.objective == GAP.n * GAP.C


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"loss": "log"}, "loss is one of hinge, squared-hinge, not 'log'."),
        ({"kernel": "tanh"}, "kernel is one of linear, rbf, poly"),
        ({"timeout": 0}, "timeout must be a positive number, not 0."),
        ({"gamma": float("inf")}, "gamma must be a positive number, not inf."),
        ({"seed": 1.5}, "seed must be a whole number from 0 up, not 1.5."),
        ({"params": 3}, "params should be a valid dictionary, not 3."),
        ({"timeout": "5"}, "timeout must be a positive number, not '5'."),
        ({"coef0": "1"}, "coef0 should be a number, not '1'."),
        ({"typo": None}, "There is no option typo."),
        ({"tol": 1}, "There is no option tol. The solver's own arguments go in params"),
    ],
)
def test_a_bad_option_is_named(options, said):
    with pytest.raises(HingecheckError) as caught:
        Options.of(options)
    assert str(caught.value).startswith(said)


def test_an_empty_option_is_one_not_given():
    assert Options.of({"known": "", "kernel": "", "timeout": None, "stress": 0}) == Options()
    assert Options.of({"forbidden": "scikit-learn"}).forbidden == ("scikit-learn",)


@pytest.mark.parametrize(
    "empty", [{"refit": None}, {"scores": None}, {"kernel": {}}, {"kernel": {"name": "linear"}}]
)
def test_an_empty_key_of_a_problem_is_one_not_given(empty):
    assert from_record(to_record(GAP) | empty) == GAP


@pytest.mark.parametrize("labels", [[3, 7], [False, True], ["no", "yes"], [0.5, 1.0]], ids=str)
@pytest.mark.parametrize("held", [list, np.array, lambda labels: list(np.array(labels))])
def test_labels_keep_their_type(labels, held):
    problem = from_record(to_record(GAP) | {"labels": held(labels)})
    assert repr(problem.delivery.labels) == repr(tuple(labels))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"degre": 2}, "the keys are name, gamma, degree, coef0, and not degre"),
        ({"gamma": None}, "the gamma is missing"),
        ({"name": "tanh"}, "the name is one of linear, rbf"),
    ],
)
def test_a_mistake_in_a_problems_kernel_is_named(change, said):
    with pytest.raises(HingecheckError, match=said):
        from_record(to_record(GAP) | {"kernel": {"name": "poly", "gamma": 1} | change})
