"""Small inputs on which real libraries go wrong, each with its right value."""

import json
import sys
from pathlib import Path

import pytest

import hingecheck
from hingecheck import Command, HingecheckError, certify

CASES = {c["id"]: c for c in json.loads(Path(__file__).with_name("gate_cases.json").read_text())}
SVM_TRAIN = Command([sys.executable, "-m", "hingecheck.solvers.libsvm"])
MUST_PASS = "not-a-bug-svc-large-excess"


def certified(case, w, b):
    weights, bias = case.get("weights"), case["bias"]
    return certify(case["X"], case["y"], case["C"], w, b, weights=weights, bias=bias)


def checked(solver, name, layout="plain", **options):
    case = CASES[name]
    return hingecheck.check(
        solver, problems=[case | {"layout": layout}], bias=case["bias"], **options
    )


@pytest.mark.parametrize("name", CASES)
def test_the_right_value_is_the_certified_optimum(name):
    right = CASES[name]["right"]
    certificate = certified(CASES[name], right["w"], right["b"])
    assert certificate.accepted
    assert certificate.optimum == pytest.approx((right["objective"],) * 2, rel=1e-8)
    assert certificate.best_w == pytest.approx(right["w"], rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("name", [name for name in CASES if "observed" in CASES[name]])
def test_the_answer_that_the_library_gave_is_judged_rightly(name):
    observed = CASES[name]["observed"]
    if observed["b"] == "NaN":
        with pytest.raises(HingecheckError, match="b holds NaN"):
            certified(CASES[name], **observed)
    else:
        certificate = certified(CASES[name], **observed)
        assert certificate.decided
        assert certificate.accepted == (name == MUST_PASS)


def test_svc_shows_its_recorded_faults():
    svc = pytest.importorskip("sklearn.svm").SVC(kernel="linear")
    assert checked(svc, MUST_PASS).passed
    assert checked(svc, "svc-offset")["optimal"].failure.better_objective == pytest.approx(2)
    assert checked(svc, "svc-zero-weight-support").failures[0].id == "dual-problem"
    repeated = checked(svc, "svc-csr-repeated-entries", "csr-repeated")
    assert repeated["optimal"].failure.better_objective == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("name", "tol"), [("svc-stall-scale", 1e-3), ("svc-stall-duplicates", 1e-9)]
)
def test_svc_stalls(name, tol):
    svc = pytest.importorskip("sklearn.svm").SVC(kernel="linear", tol=tol)
    assert checked(svc, name, timeout=0.3)["in-time"].outcome == "failed"


def test_linear_svc_stops_early():
    solver = pytest.importorskip("sklearn.svm").LinearSVC(loss="hinge", tol=1e-8, max_iter=10**8)
    failure = checked(solver, "linearsvc-early-stop")["optimal"].failure
    assert (failure.objective, failure.better_objective) == pytest.approx((2.05, 2))


def test_svm_train_is_wrong_far_from_the_origin(program):
    program("svm-train")
    assert checked(SVM_TRAIN, "libsvm-offset")["optimal"].failure.objective == pytest.approx(60)


def test_a_convergence_warning_is_shown_beside_its_failure(program):
    program("svm-train")
    report = checked(SVM_TRAIN, "libsvm-cap")
    assert report["optimal"].failure.better_objective == pytest.approx(2000)
    assert "It warned: WARNING: reaching max number of iterations" in str(report)
