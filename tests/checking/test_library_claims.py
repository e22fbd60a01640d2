"""Each library and stress claim passes a correct library, and fails the fault that it is for."""

from random import Random

import numpy as np
import pytest
from gate_library import Library
from in_process import InProcess, check_here

import hingecheck
from hingecheck.checking.harness import Harness
from hingecheck.checking.options import Options
from hingecheck.checking.plan import plan_for
from hingecheck.claims import catalogue
from hingecheck.claims.solver import Solver
from hingecheck.claims.suite import LIBRARY, OWN_SETTINGS, STRESS
from hingecheck.problems.families import overlapping
from hingecheck.problems.records import from_record
from hingecheck.solvers import protocol
from hingecheck.solvers.process import Profile
from hingecheck.worker.adapter import Adapter
from hingecheck.worker.setup import Objective, Setup

pytest.importorskip("sklearn")
from gate_estimators import FAULTY

# The others have their faults planted in scikit-learn's estimators.
SPECIAL = [
    claim
    for claim in catalogue.claims().laws
    if claim.law.suite in (LIBRARY, STRESS, OWN_SETTINGS)
    and claim.id not in FAULTY
    and not claim.id.startswith(("outlives", "weighted-mean"))
]


def blamed(library, claim):
    adapter = Adapter(library, Setup())

    def fit(problem):
        try:
            message = adapter.fit(protocol.request(problem, Objective.C_SUM))
        except ValueError as error:
            message = {"error": str(error)}
        return protocol.reply(message, "", problem, Objective.C_SUM)

    plan = plan_for(Options(), Profile(), catalogue.claims())
    problems = (claim.law.prepare(overlapping(Random(seed))) for seed in range(claim.law.count))
    trials = (Harness(plan, InProcess(fit)).attempt(claim, problem) for problem in problems)
    return next((trial.findings[0].claim for trial in trials if trial.findings), None)


@pytest.mark.parametrize("claim", SPECIAL, ids=lambda claim: claim.id)
def test_a_claim_fails_its_fault(claim):
    assert blamed(Library(fault=claim.id), claim) is claim


def test_a_correct_library_passes_every_claim():
    report = check_here(Library(), claims=[claim.id for claim in SPECIAL])
    assert {report[claim.id].outcome for claim in SPECIAL} == {"passed"}, report


def test_renumbered_support_vectors_leave_zero_weights_in_force():
    claim = catalogue.named("zero-weight-deletes-row")
    assert blamed(Library(fault="support-names-rows"), claim) is None


def test_a_row_of_weight_zero_may_have_rounding_in_its_alpha():
    problem = from_record({"X": [[9], [0], [2]], "y": [1, -1, 1], "C": 1, "weights": [0, 1, 1]})
    for stray, outside in ((1e-12, []), (0.1, [0])):
        solver = Solver.of(lambda *_, stray=stray: (np.ones(1), -1.0, np.array([stray, 0.5, 0.5])))
        assert solver.rule(problem).outside_box(solver(problem)) == outside


def test_weights_for_a_solver_that_takes_none_are_refused():
    problem = {"X": [[0], [2]], "y": [-1, 1], "C": 1, "weights": [1, 2]}
    with pytest.raises(hingecheck.HingecheckError, match="takes no sample_weight"):
        hingecheck.check(lambda X, y, C: ([1], -1), problems=[problem])
