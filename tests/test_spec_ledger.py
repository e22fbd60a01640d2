"""The specification is complete, and its proofs depend on the formulas that they are about."""

import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest
import sympy

from hingecheck.claims import catalogue
from hingecheck.claims.claim import Evidence, Status
from hingecheck.properties import _algebra as algebra
from hingecheck.properties._exact import example, fractions
from hingecheck.properties._sampling import for_all, rationals

# By status, and by whether the claim is about a solver's output.
LISTED = {
    ("holds", False): """
        hinge-pieces hard-loss hinge-bounds-zero-one squared-punishes-confidence logistic-dense
        zero-one-combinatorial surrogate-can-disagree slack-equals-hinge two-forms-agree
        slack-reading hard-margin-problem perceptron-order subgradient-valid one-vs-rest
    """,
    ("holds-if", False): """
        hinge-tight overcharge-peak hinge-unbounded-below huber-tail zero-one-pair-normals
        functional-vs-geometric unit-margin-normalisation loo-closed-form
    """,
    ("figure", False): """
        loss-tables nine-zero-one-minimum nine-solver-gaps
    """,
    ("false", False): """
        search-size lower-hinge-fewer-errors loss-stops-at-saturation loo-narrow-counts
        all-support-means-overfit
    """,
    ("holds-if", True): """
        solution-unique margin-width tiny-c-ignores-data add-easy-point outlier-pull-capped
        beyond-margin-zero kkt-three-cases bound-count-is-violations many-free-means-unconverged
        drop-non-support loo-support-bound loo-alpha-threshold radius-margin xi-alpha
    """,
    ("holds", True): """
        objective-well-defined hard-margin-unique row-order-free c-trades-margin
        large-c-is-hard-margin dual-problem kernel-dual
    """,
    ("false", True): """
        w-from-violators
    """,
    ("figure", True): """
        nine-objectives nine-error-table nine-slacks outlier-table
    """,
    ("remark", False): """
        few-support-vectors overlap-raises-bound-count no-holdout-needed surrogate-usually-free
        modelling-opinions
    """,
}
LEDGER = {claim_id: kind for kind, ids in LISTED.items() for claim_id in ids.split()}
DUE = {
    Status.HOLDS: {Evidence.PROPERTY},
    Status.HOLDS_IF: {Evidence.PROPERTY, Evidence.COUNTEREXAMPLE},
    Status.FALSE: {Evidence.PROPERTY, Evidence.COUNTEREXAMPLE},
    Status.FIGURE: {Evidence.FIGURE},
    Status.REMARK: set(),
}


def test_all_61_claims_are_listed_with_their_status_and_subject():
    claims = catalogue.claims()
    assert len(LEDGER) == 61
    assert {name: (claims[name].status, bool(claims[name].law)) for name in LEDGER} == LEDGER


def test_no_id_is_used_twice():
    assert sum(len(topic.claims) for topic in catalogue.topics()) == len(catalogue.claims())


def test_every_claim_but_a_remark_has_a_check():
    for claim in catalogue.claims().values():
        assert bool(claim.checks or claim.law) == (claim.status is not Status.REMARK), claim.id


@pytest.mark.parametrize("claim_id", LEDGER)
def test_a_claim_has_the_evidence_that_its_status_calls_for(claim_id):
    claim = catalogue.named(claim_id)
    assert {evidence for evidence, _ in claim.checks} >= DUE[claim.status]
    assert bool(claim.usually) == (claim.status in (Status.HOLDS_IF, Status.FALSE))
    assert bool(claim.tables) or claim.status is not Status.FIGURE or claim_id == "nine-solver-gaps"


larger, C = algebra.larger, algebra.C
WRONG_FORMULAS = [
    ("h", lambda t: larger(0, -t), "hinge-pieces hinge-bounds-zero-one hinge-tight"),
    ("h", lambda t: larger(0, 1 - t) ** 2, "hinge-pieces hinge-tight subgradient-valid"),
    ("h", lambda t: larger(t - 1, 1 - t), "hinge-pieces hard-loss kkt-three-cases"),
    ("h", lambda t: 1 - t, "hinge-bounds-zero-one hinge-unbounded-below slack-equals-hinge"),
    ("zero_one", lambda t: sympy.Piecewise((1, t < 0), (0, True)), "hinge-tight overcharge-peak"),
    ("least_slack", lambda t: 1 - t, "slack-equals-hinge two-forms-agree slack-reading"),
    ("least_slack", lambda t: larger(0, 1 - t) + 1, "slack-equals-hinge two-forms-agree"),
    ("slope", lambda t: 1 if algebra.positive(1 - t) else 0, "subgradient-valid"),
    ("slope", lambda t: -1 if algebra.positive(-t) else 0, "subgradient-valid"),
    ("kkt_term", lambda a, t: a * larger(0, t - 1) + C * larger(0, 1 - t), "kkt-three-cases"),
    ("kkt_term", lambda a, t: a * (t - 1), "kkt-three-cases"),
    ("kkt_term", lambda a, t: (C - a) * larger(0, 1 - t), "kkt-three-cases beyond-margin-zero"),
]


@pytest.mark.parametrize(("name", "wrong", "refuted"), WRONG_FORMULAS)
def test_a_wrong_formula_makes_the_proofs_fail(monkeypatch, name, wrong, refuted):
    monkeypatch.setattr(algebra, name, lambda *values: wrong(*map(sympy.sympify, values)))
    for claim in map(catalogue.named, refuted.split()):
        with pytest.raises(AssertionError):
            for evidence, check in claim.checks:
                if evidence is Evidence.PROOF:
                    check()


def test_a_false_property_is_refuted_beyond_its_edge_cases():
    @for_all(rationals)
    def all_are_small(t):
        assert t < 4

    with pytest.raises(AssertionError):
        all_are_small()


def test_an_alpha_that_is_not_optimal_is_refused():
    with pytest.raises(AssertionError, match="not optimal"):
        replace(example("pair"), alpha=fractions([Fraction(1, 4)] * 2))


def test_reading_the_claims_imports_nothing_heavy():
    code = "import sys, hingecheck.claims.catalogue as c; c.claims(); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True)
    assert "hingecheck.properties.losses" in run.stdout.split()
    assert not {"sympy", "cvxpy", "scipy", "matplotlib"} & set(run.stdout.split())
