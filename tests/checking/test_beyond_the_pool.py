"""The wider problems, the search, and the laws that are implied. Few of these start a process."""

import hashlib
from unittest import mock

import numpy as np
import pytest
from hypothesis import find, given, settings
from in_process import InProcess, check_here
from sklearn.svm import SVC

import hingecheck
from hingecheck import HingecheckError, strategies
from hingecheck.checking import explore
from hingecheck.checking.blame import blame, foregone
from hingecheck.checking.diagnosis.probes import Explanation
from hingecheck.checking.harness import Harness
from hingecheck.checking.known import Entry
from hingecheck.checking.log import Log
from hingecheck.checking.minimise import minimise
from hingecheck.checking.options import Options
from hingecheck.checking.plan import plan_for
from hingecheck.checking.report import report
from hingecheck.checking.run import run
from hingecheck.claims import catalogue
from hingecheck.errors import OutOfTime
from hingecheck.problems import search
from hingecheck.problems.exploring import Result, Scope
from hingecheck.problems.pool import pool
from hingecheck.problems.records import to_record
from hingecheck.problems.shrink import shrink
from hingecheck.problems.wider import ladder
from hingecheck.reference import interior_point
from hingecheck.reports.report import Failure
from hingecheck.reports.wording import answer_rows
from hingecheck.solvers.process import Profile
from hingecheck.solvers.protocol import Fault, Reply
from hingecheck.verdict.problem import Answer, Problem

CLAIMS, WIDER = catalogue.claims(), "wider-problems"
TIMEOUT = Reply(fault=Fault("timeout", "No answer."))


def right(problem):
    return Reply(Answer(*interior_point.fit(problem.X, problem.y, problem.C)[:2]))


def wrong_if(condition):
    return lambda p: right(p.but(y=-p.y) if condition(p) else p)


def checked(fit, known=(), seconds=lambda problem: 0, **options):
    """A check with a pool of three problems. Each call is charged so many `seconds`."""

    def charged(problem):
        process.seconds += seconds(problem)
        return fit(problem)

    plan = plan_for(Options.of({"claims": WIDER} | options), Profile(), CLAIMS, known)
    vars(plan)["_pool"] = pool(0)[:3]
    harness = Harness(plan, process := InProcess(charged))
    log = run(plan, harness)
    exhibits = {c: minimise(log.against(c), plan, log, harness) for c in blame(plan, log)}
    return report(plan, log, exhibits, Explanation(), harness)


def test_a_seed_gives_the_same_wider_problems_everywhere():
    """Grades of schema 2 rest on this."""
    fingerprints = "".join(cloud.problem().fingerprint for cloud in ladder(0))
    assert hashlib.sha256(fingerprints.encode()).hexdigest()[:16] == "d3bcc1ee6e189ce8"
    assert list(ladder(1)) != list(ladder(0))


@pytest.mark.parametrize("most", [2, 16, 17, 100, 257, 300, 2000])
def test_the_wider_problems_grow_to_the_stated_size(most):
    rows = [cloud.rows for cloud in ladder(3, most)]
    assert (rows, rows[-1]) == (sorted(rows), most)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda p: p.but(X=p.X * (np.arange(p.d) < 64)),
        lambda p: p.take(np.arange(p.n // 32 * 32 or p.n)),
        lambda p: p.but(X=p.X * (abs(p.X) >= 0.1)),
    ],
    ids=["64 columns", "whole batches", "small cells"],
)
def test_a_fault_that_the_pool_cannot_show_fails(spoil, monkeypatch):
    monkeypatch.setattr("hingecheck.checking.minimise.MOST_TRIES", 0)
    assert all(spoil(p) == p for p in pool(0))
    assert [claim.id for claim in checked(lambda p: right(spoil(p))).failures] == [WIDER]


def test_a_large_problem_shrinks_to_the_size_at_which_the_fault_begins():
    *_, largest = ladder(0)
    tries = []
    small = shrink(largest.problem(), lambda p: tries.append(p) or p.n > 256, lambda: False)
    assert (small.X.shape, len(tries) < 250) == ((257, 1), True)
    assert (np.round(small.X, 1) == small.X).all()


def test_a_slow_solver_passes_and_the_report_says_how_far_it_got():
    result = checked(right, seconds=lambda p: (p.n / 40) ** 3)[WIDER]
    assert (result.outcome, result.reach.cut_short) == ("passed", True)
    assert 64 < result.reach.rows < 128
    assert f"up to {result.reach.rows} rows" in result.reason
    assert "too slow" in result.reason


def out_of_time(problem):
    raise OutOfTime("It used up its time.")


@pytest.mark.parametrize("late", [lambda _: TIMEOUT, out_of_time])
def test_running_out_of_time_is_no_failure(late):
    found = checked(lambda p: (late if p.n > 32 else right)(p), most_rows=300)
    assert (found.passed, found[WIDER].reach.rows < 32) == (True, True)
    assert found.to_dict()["claims"][-1]["reach"]["cut_short"]


def test_an_array_that_no_machine_could_hold_is_no_failure():
    def greedy(X, y, C):
        np.empty(2**58 if len(y) > 32 else 1)
        return interior_point.fit(X, y, C)

    crash = check_here(greedy, problems=strategies.cloud(40, 1))["no-crash"].failure
    refused = Reply(fault=Fault(crash.symptom, crash.message))
    found = checked(lambda p: refused if p.n > 32 else right(p))
    assert (found.passed, found[WIDER].reach.unanswered) == (True, 1)


def test_a_stated_size_is_reached_however_slow_the_solver():
    slow = {"seconds": lambda p: 9}
    assert checked(wrong_if(lambda p: p.n == 70), **slow).passed
    assert not checked(wrong_if(lambda p: p.n == 70), most_rows=70, **slow).passed


def test_a_known_fault_is_not_found_again_on_wider_problems(monkeypatch):
    monkeypatch.setattr("hingecheck.checking.minimise.MOST_TRIES", 0)
    first = pool(0)[0]
    entry = Entry(CLAIMS["optimal"], "ours", "not-optimal", to_record(first))
    fit = wrong_if(lambda p: p == first or p.n > 32)
    planned = plan_for(Options(), Profile(), CLAIMS)
    log = Log(still_failing={entry: None})
    assert "known failure of optimal" in foregone(CLAIMS[WIDER], planned, log)
    assert not foregone(CLAIMS["row-order-free"], planned, log)
    assert not checked(fit, known=(entry,)).passed  # where it is named


def test_a_failure_too_large_to_print_is_named_and_repeats(monkeypatch):
    monkeypatch.setattr("hingecheck.checking.minimise.MOST_TRIES", 5)
    fit = wrong_if(lambda p: p.X.size > 2400)
    failure = checked(fit)[WIDER].failure
    assert "hingecheck.strategies.cloud(" in failure.snippet
    monkeypatch.setattr(hingecheck, "check", lambda _, **given: checked(fit, **given), False)
    with pytest.raises(AssertionError, match="FAIL  wider-problems"):
        exec(failure.snippet, {})


def test_implied_laws_pass_as_before_and_say_so():
    found = checked(right, claims=["row-order-free", "history-free"])
    implied = [claim["id"] for claim in found.to_dict()["claims"] if claim.get("implied")]
    assert (implied, found["row-order-free"].outcome) == (["row-order-free"], "passed")
    assert "implied      row-order-free" in str(found)
    assert "1 implied" in found.summary


def test_the_claim_that_posed_a_failing_problem_is_named():
    found = checked(wrong_if(lambda p: p not in pool(0)), claims="kernel-dual")
    assert found.to_dict()["claims"][0]["posed_by"] == "kernel-dual"
    assert "a problem of kernel-dual" in str(found)
    assert not checked(wrong_if(bool), claims="kernel-dual")["optimal"].failure.posed_by


def test_answers_are_printed_with_the_digits_that_tell_them_apart():
    far = Problem([[100_002.375], [100_003.125]], [-1, 1], 10)
    w = np.array([8 / 3])
    yours, better = Answer(w, -266674.2), Answer(w, -266674.0)
    rows = answer_rows(Failure(far, "not-optimal", "", yours, 5.6, better, 3.6))
    assert [row[2] for row in rows] == ["b = -266674.2", "b = -266674"]
    assert float(rows[0][1][5:-1]) * far.X[0, 0] == pytest.approx(w[0] * far.X[0, 0], abs=0.01)


# The search


def searched(judge, calls, **scope):
    """The clouds and problems that it draws, given what comes of each."""
    drawn = []

    def attempt(source, seconds):
        drawn.append(source.problem() if hasattr(source, "rows") else source)
        if len(drawn) == calls:
            raise search._Spent
        return judge(drawn[-1])

    search.search(Scope(**{"seed": 0, "call_seconds": 10, "search_seconds": 600} | scope), attempt)
    return drawn


def test_a_search_follows_its_seed_and_keeps_to_a_fair_range():
    drawn = searched(lambda p: Result(), 120)
    assert (
        drawn[:20] == searched(lambda p: Result(), 20) != searched(lambda p: Result(), 20, seed=1)
    )
    assert max(p.n for p in drawn) > 1000
    assert all(abs(p.X).max() <= 12 and 0.001 < p.C <= 100 for p in drawn)
    real = [p for p in drawn if (p.X * 8 % 1).any()]
    assert max(2**-23 * p.radius_squared * p.C * p.n for p in real) <= 0.01


def test_a_search_climbs_toward_the_largest_gap():
    def rows(gap):
        return np.mean([p.n for p in searched(lambda p: Result(gap=gap(p)), 280)[150:]])

    assert rows(lambda p: p.n) > 4 * rows(lambda p: 1 / p.n)


def test_a_search_finds_and_shrinks_a_fault_beyond_the_wider_problems(monkeypatch):
    monkeypatch.setattr(explore, "_MOST_HELD", 20_000)
    monkeypatch.setattr("hingecheck.checking.minimise.MOST_TRIES", 60)
    found = checked(wrong_if(lambda p: p.n > 500), claims="search", search=600)
    problem = found["search"].failure.problem
    assert (500 < problem.n < 520, problem.d) == (True, 1)
    assert f"{problem.n} rows, 1 column, C" in str(found)
    assert str(found).count("[[") == 1  # in the lines that repeat it


def test_a_problem_that_is_drawn_again_counts_once(monkeypatch):
    first, second, *_ = ladder(0)

    def draws(scope, attempt):
        assert [attempt(cloud, 1).failed for cloud in (first, second, first)] == [False] * 3

    monkeypatch.setattr(search, "search", draws)
    assert checked(right, claims="search")["search"].reach.problems == 2


def test_a_fresh_process_has_the_full_time_to_load_what_it_needs():
    """Or a solver that compiles in its first call would never answer again after one overrun."""
    process = InProcess(right)
    process.fit = mock.Mock(wraps=process.fit)
    harness = Harness(plan_for(Options(), Profile(), CLAIMS), process)
    with harness.stage("search", within=1):
        for problem in pool(0)[:2]:
            harness.reply(problem)
    assert [call.args[1] for call in process.fit.call_args_list] == [10, 1]


def test_a_search_goes_smaller_when_calls_run_out_of_time():
    drawn = searched(lambda p: Result(over_a_limit=p.n > 100), 100)
    assert 1 <= sum(p.n > 100 for p in drawn) <= 4


def test_one_row_may_hold_a_thousand_times_the_alpha_of_any_other():
    """A search found this. The small α·y of the large class were taken for rounding."""
    lopsided = {"X": np.zeros((1200, 1)), "y": np.arange(1200) == 0, "C": 1}
    assert check_here(SVC(kernel="linear", class_weight="balanced"), problems=lopsided).passed


def test_a_gate_can_search():
    options = Options.of({"search": 2, "claims": "finite"})
    mark = hingecheck.parametrize_with_claims(["svm.py"], **options.model_dump(exclude_unset=True))
    assert mark.args[1][-1].id == "svm.py-search"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"search": 0}, "search must be a positive number"),
        ({"most_rows": 1}, "most_rows must be 0, or a whole number from 2 to 2000, not 1"),
        ({"search": 5, "problems": [{}]}, "draws its own problems"),
    ],
)
def test_a_bad_option_is_named(options, said):
    with pytest.raises(HingecheckError, match=said):
        Options.of(options)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(strategies.problems(most_rows=12, most_columns=3) | strategies.clouds(stress=True))
def test_a_published_problem_is_one_that_check_takes(problem):
    X, y, C = problem
    (own,) = plan_for(Options.of({"problems": problem}), Profile(), CLAIMS).own_problems
    assert own == Problem(X, y, C)


def test_a_published_problem_shrinks():
    assert find(strategies.clouds(), lambda problem: len(problem.y) > 4).X.shape == (5, 1)


def test_the_reference_outlives_equations_that_rounding_makes_singular():
    """Hypothesis found this: one positive on the edge of the negatives' hull."""
    X = np.full((26, 3), 92)
    X[0], X[[1, 2, 10, 12, 17], 1] = (22, -55, 92), (8, -4, -53, 0, 73)
    X[[11, 24], 0], X[[5, 14], 2] = (-5, -87), (-1, -40)
    problem = X / 8, np.where(np.arange(26) == 1, 1, -1), 1
    assert hingecheck.certify(*problem, *interior_point.fit(*problem)[:2]).accepted
