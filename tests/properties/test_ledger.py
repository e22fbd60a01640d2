"""The specification is complete, and each claim has the evidence that it needs."""

import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest

from hingecheck.claims import catalogue
from hingecheck.claims.claim import Evidence, Status
from hingecheck.properties._exact import example, fractions
from hingecheck.properties._sampling import for_all, optima, rationals, small_optima

# By status, and by whether the claim is about a solver's output.
LISTED = {
    ("holds", False): """
        hinge-pieces hard-loss hinge-bounds-zero-one squared-punishes-confidence logistic-dense
        zero-one-combinatorial surrogate-can-disagree slack-equals-hinge two-forms-agree
        slack-reading hard-margin-problem perceptron-order subgradient-valid one-vs-rest
    """,
    ("holds-if", False): """
        hinge-tight overcharge-peak huber-tail zero-one-pair-normals
        functional-vs-geometric unit-margin-normalisation loo-closed-form
    """,
    ("figure", False): """
        loss-tables nine-zero-one-minimum nine-solver-gaps
    """,
    ("false", False): """
        search-size lower-hinge-fewer-errors loss-stops-at-saturation loo-narrow-counts
        all-support-means-overfit hinge-unbounded-below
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
    assert bool(claim.tables) or claim.status is not Status.FIGURE


def test_a_false_property_is_refuted_beyond_its_edge_cases():
    @for_all(rationals)
    def all_are_small(t):
        assert t < 4

    with pytest.raises(AssertionError):
        all_are_small()


def test_every_counterexample_says_what_it_is():
    for claim in catalogue.claims().values():
        for evidence, check in claim.checks:
            assert evidence is not Evidence.COUNTEREXAMPLE or check.__doc__, check.__name__


@pytest.mark.parametrize("domain", [optima, small_optima], ids=["ten-rows", "five-rows"])
def test_w_is_zero_in_an_edge_case_and_in_under_a_quarter_of_the_draws(domain):
    flat = []

    @for_all(replace(domain, always=list))
    def record(fit):
        flat.append(not fit.w.any())

    record()
    assert 4 * sum(flat) < len(flat)
    assert any(not fit.w.any() for fit in domain.always())


def test_an_alpha_that_is_not_optimal_is_refused():
    with pytest.raises(AssertionError, match="not optimal"):
        replace(example("pair"), alpha=fractions([Fraction(1, 4)] * 2))


def test_reading_the_claims_imports_nothing_heavy():
    code = "import sys, hingecheck.claims.catalogue as c; c.claims(); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True)
    assert "hingecheck.properties.losses" in run.stdout.split()
    assert not {"sympy", "cvxpy", "scipy", "matplotlib"} & set(run.stdout.split())
