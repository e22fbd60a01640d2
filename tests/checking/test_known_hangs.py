"""Recording a solver that hangs, and then accepting it, takes little waiting."""

from dataclasses import replace

import pytest
from in_process import InProcess

from hingecheck.checking import known, pipeline
from hingecheck.checking.harness import Harness
from hingecheck.checking.options import Options
from hingecheck.checking.plan import plan_for
from hingecheck.claims import catalogue
from hingecheck.claims.solver import Rulebook
from hingecheck.solvers.process import Profile
from hingecheck.solvers.protocol import Fault, Reply
from hingecheck.verdict.rule import Accuracy

CLAIMS, RULES = catalogue.claims(), Rulebook(Accuracy.STANDARD)


class Hanging(InProcess):
    """Right, but where it hangs. It adds up the time that a real one would be waited for."""

    def __init__(self, hangs):
        hang = Reply(fault=Fault("timeout", "No answer."))
        super().__init__(
            lambda p: hang if hangs(p) else Reply(replace(RULES.optimum(p), alpha=None))
        )
        self.waited = 0

    def fit(self, problem, seconds, **more):
        reply = super().fit(problem, seconds, **more)
        self.waited += seconds * bool(reply.fault)
        return reply


def planned(entries=()):
    options = Options.of({"claims": ["loo-support-bound", "drop-non-support"]})
    return plan_for(options, Profile(), CLAIMS, entries)


@pytest.mark.parametrize(
    ("hangs", "recordable", "most_seconds"),
    [
        (lambda p: p.n == 2, True, 40),
        (lambda p: p.n > 2 and p.seed % 16 == 0, True, 150),
        (lambda p: True, False, 90),
    ],
    ids=["on two rows", "here and there", "always"],
)
def test_a_hang_is_waited_out_only_a_few_times(hangs, recordable, most_seconds, tmp_path):
    file, solver, plan = tmp_path / "known.json", Hanging(hangs), planned()
    _, exhibits = pipeline._recorded(plan, Harness(plan, solver), file)
    assert (not exhibits, solver.waited <= most_seconds) == (recordable, True), solver.waited
    if recordable:
        solver, plan = Hanging(hangs), planned(known.read(file, CLAIMS))
        log, exhibits = pipeline._tried(plan, Harness(plan, solver))
        assert (exhibits, solver.waited <= 10, len(log.answers) > 300) == ({}, True, True)
