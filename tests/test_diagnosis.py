"""Every planted fault is caught, with its own cause or with none."""

from pathlib import Path

import pytest
import released

import hingecheck
from hingecheck.checking.diagnosis.causes import CAUSES
from hingecheck.claims import catalogue

WRONG = Path(__file__).parent / "planted" / "wrong.py"
SMO = {"engine": "smo"}


def check(name, **options):
    report = hingecheck.check(f"{WRONG}:{name}", **options)
    # The faults that lean on another library's solver may shift with its version.
    if not name.startswith(("loose_", "few_svc")) and options.get("params", SMO) == SMO:
        released.require_the_same(name, report, options.get("accuracy"))
    return report


def causes(report):
    return [diagnosis.id for diagnosis in report.diagnoses]


@pytest.mark.parametrize("engine", ["smo", "interior-point"])
@pytest.mark.parametrize(
    ("name", "cause", "words"),
    [
        ("doubled_c", "scaled-c", "2·C"),
        ("mean_loss", "mean-loss", "mean"),
        ("fixed_c", "ignores-c", "C = 3"),
        ("negated_b", "bias-sign", "w·x − b"),
        ("penalised_b", "penalised-bias", "½b²"),
        ("no_b", "no-bias", "fixed at 0"),
        ("squared", "squared-hinge", "squared"),
        ("averaged_b", "wrong-bias", "over all support vectors. That goes wrong only when some α"),
        ("signed_alpha", "wrong-alpha", "α·y"),
    ],
)
def test_each_cause_is_named_on_two_engines(name, cause, words, engine):
    report = check(name, params={"engine": engine})
    assert causes(report) == [cause]
    assert words in report.diagnoses[0].text
    assert len(report.failures) == 1
    assert report.failures[0].failure.problem.n <= 4


@pytest.mark.parametrize(
    ("name", "cause", "words"),
    [
        ("slightly_more_c", "scaled-c", "1.05·C"),
        ("sevenfold_c", "scaled-c", "7·C"),
        ("inverse_c", "inverse-c", "1/C"),
        ("negated", "flipped-sign", "negated"),
        ("first_support_b", "wrong-bias", "first support vector"),
        ("nan_without_free", "wrong-bias", "only when no support vector is free"),
        ("zero_without_free", "wrong-bias", "b is 0. That goes wrong only when no support vector"),
        ("zero_b_when_flat", "wrong-bias", "only when the optimal w is 0"),
        ("centred", "wrong-bias", "not moved back"),
        ("standardised", "rescaled-data", "standardised"),
        ("drops_last_row", "ignores-row", "last row"),
        ("rounded", "rounded", "0.01"),
        ("sorted_alpha", "wrong-alpha", "α is not."),
        ("few_smo_steps", "not-converged", "in place of 3"),
        ("few_svc_steps", "not-converged", "warns"),
        ("loose_svc", "loose-tolerance", "tol=1e-4"),
        ("loose_slsqp", "loose-tolerance", "ftol"),
        ("loose_osqp", "loose-tolerance", "CLARABEL"),
    ],
)
def test_further_causes(name, cause, words):
    report = check(name)
    assert causes(report) == [cause]
    assert words in report.diagnoses[0].text


@pytest.mark.parametrize(
    ("name", "claim", "only_when"),
    [
        ("zero", "optimal", ""),
        ("shrunk_w", "optimal", ""),
        ("least_squares", "optimal", ""),
        ("balances_classes", "optimal", "the classes differ in size"),
        ("drops_duplicates", "optimal", "two rows are the same point"),
        ("drops_contradictions", "optimal", "one point appears under both labels"),
        ("first_twenty_rows", "optimal", "there are more than 20 rows"),
        ("caps_c", "optimal", "C is 10 or more"),
        ("ignores_far_points", "optimal", ""),
        ("alpha_off_the_kkt", "kkt-three-cases", "one point appears under both labels"),
        ("crashes_without_free", "no-crash", "no support vector is free"),
        ("divides_by_spread", "finite", "a column is constant"),
        ("writes_to_x", "inputs-unchanged", ""),
        ("caches_by_shape", "history-free", ""),
        ("caches_by_x", "history-free", ""),
    ],
)
def test_a_fault_with_no_known_cause_is_caught_and_gets_none(name, claim, only_when):
    report = check(name)
    assert [failed.id for failed in report.failures] == [claim]
    assert causes(report) == (["wrong-alpha"] if claim == "kkt-three-cases" else [])
    assert only_when in report.tally.only_when


def test_a_short_w_is_no_alpha_even_on_as_many_rows():
    """The release took it for α on two rows, and so stopped shrinking at three."""
    report, then = hingecheck.check(f"{WRONG}:only_planar"), released.RUNS["only_planar"]["report"]
    assert (report.reading, report.to_dict()["tally"]) == (then["reading"], then["tally"])
    assert [(c.id, c.failure.problem.n) for c in report.failures] == [("well-shaped", 2)]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("few_descent_steps", "not-converged"),
        ("descends_with_decayed_b", "penalised-bias"),
        ("descends_on_doubled_c", "scaled-c"),
        ("penalised_b", "penalised-bias"),
        ("averaged_b", "wrong-bias"),
    ],
)
def test_approximate_tells_slow_from_wrong(name, cause):
    report = check(name, accuracy="approximate")
    assert not report.passed
    assert causes(report) == [cause]


def test_an_inexact_solver_is_told_of_the_level_that_it_would_pass():
    report = hingecheck.check("hingecheck.reference.subgradient:fit", params={"steps": 200})
    assert not report.passed
    assert any("would pass --accuracy approximate" in note for note in report.notes)
    assert causes(report) == ["not-converged"]


def test_linear_svc_is_told_which_flags_declare_it():
    report = hingecheck.check("sklearn.svm:LinearSVC")
    assert report["optimal"].failure.problem.n <= 4
    assert causes(report) == ["squared-hinge", "penalised-bias"]
    assert "--loss squared-hinge" in str(report)
    assert "--bias penalised" in " ".join(str(report).split())


def test_every_hint_points_to_a_claim():
    assert {claim for _, claim in CAUSES.values()} <= catalogue.claims().keys()
