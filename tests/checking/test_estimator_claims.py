"""The claims about class weights, several classes, predictions and misuse."""

import pytest
from gate_library import DiesOfMisuse
from in_process import check_here

import hingecheck
from hingecheck.problems.pool import pool, well_conditioned_pool
from hingecheck.problems.records import to_record
from hingecheck.worker.symptom import Symptom

pytest.importorskip("sklearn")
from gate_estimators import FAULTY, Sound

FEW = [to_record(problem) | {"C": 2} for problem in well_conditioned_pool(0)[:3]]
MISUSE = ["outlives-one-class", "outlives-nan", "outlives-wrong-width"]


@pytest.fixture(autouse=True)
def small_pool(monkeypatch):
    monkeypatch.setattr("hingecheck.checking.plan.pool", lambda seed: pool(seed)[:30])
    monkeypatch.setattr("hingecheck.checking.minimise.MOST_TRIES", 25)


@pytest.mark.parametrize("claim", FAULTY)
def test_a_claim_fails_its_fault_and_passes_the_mended_estimator(claim):
    faulty = FAULTY[claim]
    # These need a kind of problem, or a setting, that only some draws give.
    drawn = claim.startswith(("parameter", "nu-"))
    options = {"claims": [claim], "problems": () if drawn else FEW}
    report = check_here(faulty, **options)
    assert [failure.id for failure in report.failures] == [claim], report
    assert report[claim].failure.symptom in list(Symptom), "the planted fault only crashes"
    sound = type(faulty).__base__(**faulty.get_params())
    # To refuse a class of weight 0 is allowed, and leaves nothing to judge.
    due = "skipped" if claim.endswith("zero-weight-class") else "passed"
    assert check_here(sound, **options)[claim].outcome == due

    repeated = check_here(faulty, problems=[_counterexample(report, claim)], claims=[claim])
    assert repeated[claim].outcome == "failed"


def _counterexample(report, claim):
    return next(c["counterexample"] for c in report.to_dict()["claims"] if c["id"] == claim)


def test_misuse_may_raise():
    assert check_here(Sound(), problems=FEW[:1], claims=MISUSE).passed


def test_misuse_may_not_kill_the_process():
    report = hingecheck.check(DiesOfMisuse(), problems=FEW[:1], claims=MISUSE)
    assert [failure.id for failure in report.failures] == MISUSE
