"""An estimator's other parameters: the problems that they declare, and what a refusal is."""

import json
from itertools import combinations

import pytest
from in_process import check_here

from hingecheck.problems.edges import fewer, varied
from hingecheck.problems.pool import Posing, pool
from hingecheck.problems.records import own_problem, to_record
from hingecheck.verdict.formulation import Bias, Formulation, Loss

pytest.importorskip("sklearn")
from planted.relatives import TIGHT
from sklearn.svm import SVC, LinearSVC

LINE = {"X": [[0], [1], [3], [5]], "y": [-1, -1, 1, 1], "C": 2}
CLAIM = "parameter-edges"
POSE = Posing(Formulation(Loss.SQUARED_HINGE, Bias.PENALISED, parameters=LinearSVC().get_params()))


def test_pairs_of_values_meet_and_each_problem_comes_back_from_its_record():
    problems = [varied(POSE(problem)) for problem in pool(0)[:150]]
    values = {pair for problem in problems for pair in problem.delivery.params}
    wanted = {(a, b) for a, b in combinations(sorted(values, key=str), 2) if a[0] != b[0]}
    met = {pair for p in problems for pair in combinations(sorted(p.delivery.params, key=str), 2)}
    assert len(values) > 10 and len(met) > 0.9 * len(wanted)
    for problem in problems:
        assert own_problem(json.loads(json.dumps(to_record(problem))), POSE) == problem
        while problem.delivery.params:
            problem = next(fewer(problem))
        assert problem.form == POSE.form


@pytest.mark.parametrize(
    ("message", "outcome"),
    [("shrinking cannot be turned off", "skipped"), ("index 0 is out of bounds", "failed")],
)
def test_a_refusal_names_the_parameter(message, outcome):
    class Fussy(SVC):
        def fit(self, X, y):
            if not self.shrinking:
                raise ValueError(message)
            return super().fit(X, y)

    problem = LINE | {"params": {"shrinking": False}, "scores": True, "question": "figures"}
    with_params = {"problems": [problem], "claims": CLAIM}
    assert check_here(Fussy(), **with_params)[CLAIM].outcome == outcome


def test_a_known_failure_excuses_only_its_own_setting(tmp_path, monkeypatch):
    class TwoFaults(LinearSVC):
        def fit(self, X, y):
            super().fit(X, y).coef_ *= 1 + (not self.fit_intercept) + (self.penalty == "l1")
            return self

    monkeypatch.setattr("hingecheck.checking.plan.pool", lambda seed: pool(seed)[:30])
    monkeypatch.setattr("hingecheck.checking.minimise.MOST_TRIES", 10)
    file, options = tmp_path / "known.json", {"claims": CLAIM, "most_rows": 0}
    assert check_here(TwoFaults(**TIGHT), write_known=file, **options).passed
    settings = [entry["input"]["params"] for entry in json.loads(file.read_text())["failures"]]
    assert {"fit_intercept": False} in settings and {"penalty": "l1"} in settings
