"""The claims about class weights, several classes, predictions and misuse."""

import pytest
from gate_library import DiesOfMisuse
from in_process import check_here

import hingecheck
from hingecheck.problems.pool import well_conditioned_pool
from hingecheck.problems.records import to_record
from hingecheck.worker.symptom import Symptom

pytest.importorskip("sklearn")
from gate_estimators import FAULTY, Sound

FEW = [to_record(problem) | {"C": 2} for problem in well_conditioned_pool(0)[:3]]
MISUSE = ["outlives-one-class", "outlives-nan", "outlives-wrong-width"]


@pytest.mark.parametrize("claim", FAULTY)
def test_a_claim_fails_its_fault_and_passes_the_mended_estimator(claim):
    faulty = FAULTY[claim]
    report = check_here(faulty, problems=FEW, claims=[claim])
    assert [failure.id for failure in report.failures] == [claim], report
    assert report[claim].failure.symptom in list(Symptom), "the planted fault only crashes"
    sound = Sound(**faulty.get_params())
    # To refuse a class of weight 0 is allowed, and leaves nothing to judge.
    due = "skipped" if claim == "zero-weight-class" else "passed"
    assert check_here(sound, problems=FEW, claims=[claim])[claim].outcome == due

    repeated = check_here(faulty, problems=[_counterexample(report, claim)], claims=[claim])
    assert repeated[claim].outcome == "failed"


def _counterexample(report, claim):
    return next(c["counterexample"] for c in report.to_dict()["claims"] if c["id"] == claim)


def test_misuse_may_raise():
    assert check_here(Sound(), problems=FEW[:1], claims=MISUSE).passed


def test_misuse_may_not_kill_the_process():
    report = hingecheck.check(DiesOfMisuse(), problems=FEW[:1], claims=MISUSE)
    assert [failure.id for failure in report.failures] == MISUSE
