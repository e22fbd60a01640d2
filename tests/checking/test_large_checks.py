"""Large data through `check`, `--data` and `certify`."""

import json
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.svm import SVC, LinearSVC

from hingecheck import Command, HingecheckError, certify, check
from hingecheck.verdict.large import rule


def wide():
    """Too many columns to fill in."""
    rng = np.random.default_rng(0)
    X = sparse.random(300, 200_000, density=1e-4, format="csr", random_state=rng)
    return {"X": X, "y": rng.choice([0, 1], 300), "C": 0.1}


def tall(n=2500):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 2))
    return {"X": X, "y": (X**2).sum(axis=1) + rng.normal(size=n) / 2 > 1.4, "C": 1}


def multipliers(model, n):
    alpha = np.zeros(n)
    alpha[model.support_] = abs(model.dual_coef_[0])
    return alpha


def halved(X, y, C):
    model = SVC(kernel="linear", C=C / 2).fit(X, y)
    return model.coef_, model.intercept_


def dense_only(X, y, C):
    return np.linalg.lstsq(X, y)[0], 0


@pytest.mark.parametrize(("solver", "data"), [(SVC(kernel="linear"), wide), (SVC(), tall)])
def test_the_solvers_own_alpha_is_enough(solver, data, monkeypatch):
    monkeypatch.setattr(rule, "_proposals", None)
    report = check(solver, data=data())
    assert report.passed, report
    assert report["kkt-three-cases"].outcome == "passed"


def test_a_sparse_file_is_refuted_by_a_better_answer(cli, tmp_path):
    data = wide()
    dump_svmlight_file(data["X"], data["y"], str(tmp_path / "wide.svm"))
    flags = "--data wide.svm --C 0.1 --loss hinge --json out.json --html out.html"
    run = cli("check", "sklearn.svm:LinearSVC", *flags.split())
    assert run.returncode == 1, run.stderr
    assert "Read 300 rows from wide.svm" in run.stdout
    stored = json.loads((tmp_path / "out.json").read_text())
    assert stored["data"].startswith("Read 300 rows")
    better = stored["claims"][0]["better"]
    w, b, X = np.array(better["w"]), better["b"], data["X"][:, int(data["X"].indices.min() > 0) :]
    margins = (2 * data["y"] - 1) * (X[:, : len(w)] @ w + b)
    value = (w @ w + b**2) / 2 + 0.1 * np.maximum(1 - margins, 0).sum()
    assert value == pytest.approx(stored["claims"][0]["better_objective"])
    assert value < stored["claims"][0]["objective"]


def test_a_function_is_given_the_sparse_rows_and_need_not_take_them():
    assert check(halved, data=wide())["optimal"].outcome == "failed"
    with pytest.raises(HingecheckError, match="csr_matrix, which it may not take"):
        check(dense_only, data=wide())


PROGRAM = """
import json, sys
from scipy.sparse import csr_matrix
from sklearn.svm import SVC
print(json.dumps({"protocol": 1, "features": sys.argv[1:]}), flush=True)
for asked in map(json.loads, sys.stdin):
    X = asked["X"]
    if isinstance(X, dict):
        X = csr_matrix((X["data"], X["indices"], X["indptr"]), X["shape"])
    model = SVC(kernel="linear", C=asked["C"]).fit(csr_matrix(X), asked["y"])
    w = model.coef_.toarray()[0].tolist()
    print(json.dumps({"w": w, "b": model.intercept_[0]}), flush=True)
"""


def test_a_command_gets_sparse_rows_only_if_it_asks(tmp_path):
    (file := tmp_path / "program.py").write_text(PROGRAM)
    assert check(Command([sys.executable, str(file), "csr"]), data=wide()).passed
    with pytest.raises(HingecheckError, match="no feature csr"):
        check(Command([sys.executable, str(file)]), data=wide())


@pytest.mark.parametrize("n", [40, 2500])
def test_a_kernel_fit_is_certified_and_so_is_the_better_one(n):
    X, y, C = tall(n).values()
    model, terms = SVC(gamma=0.5).fit(X, y), {"kernel": "rbf", "gamma": 0.5}
    fit = {"w": None, "b": model.intercept_, "alpha": multipliers(model, n)}
    assert certify(X, y, C, **fit, **terms).accepted
    refuted = certify(X, y, 30 * C, **fit, **terms)
    assert (refuted.decided, refuted.accepted) == (True, False)
    better = certify(X, y, 30 * C, None, refuted.best_b, alpha=refuted.best_alpha, **terms)
    assert better.objective == pytest.approx(refuted.optimum[1])


def test_many_rows_get_their_optimum_without_alpha():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40_000, 3))
    y = X[:, 0] + rng.normal(size=len(X)) > 0.5
    model = LinearSVC().fit(X, y)
    fit = X, y, 1, model.coef_, model.intercept_
    assert certify(*fit, loss="squared-hinge", bias="penalised").accepted
    as_hinge = certify(*fit)
    assert as_hinge.decided and not as_hinge.accepted
    assert as_hinge.optimum[0] == pytest.approx(as_hinge.optimum[1], rel=1e-9)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"w": None}, "Give w or alpha"),
        ({"alpha": [1]}, "alpha must have 2 entries"),
        ({"alpha": [-1, 1]}, "absolute values"),
        ({"kernel": "rbf", "gamma": 1}, "None for w"),
        ({"X": [[0, 1]]}, r"each of the 2 labels, not \(1, 2\)"),
        ({"X": sparse.csr_array([[np.nan], [1]])}, "X holds NaN"),
        ({"X": sparse.csr_array((2, 10**7))}, "5,000,000 columns"),
        (
            {**tall(100_001), "w": None, "kernel": "rbf", "gamma": 1},
            "the limit is 100,000 rows",
        ),
    ],
)
def test_what_cannot_be_certified_is_refused_with_the_cause(changes, cause):
    with pytest.raises(HingecheckError, match=cause):
        certify(**{"X": [[-1], [1]], "y": [0, 1], "C": 1, "w": [1], "b": 0} | changes)
