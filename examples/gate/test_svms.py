"""A gate for real libraries. The JSON files beside it hold their known failures."""

import shutil
import sys
from pathlib import Path

import pytest
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC, OneClassSVM

from hingecheck import Command, parametrize_with_claims

HERE = Path(__file__).parent
TIGHT = {"tol": 1e-8, "max_iter": 10**8}
SVM_TRAIN = Command([sys.executable, "-m", "hingecheck.solvers.libsvm"])


@parametrize_with_claims(
    [
        (SVC(kernel="linear"), {"known": HERE / "svc-linear.json", "stress": True}),
        (SVC(kernel="rbf"), {"known": HERE / "svc-rbf.json"}),
        (NuSVC(), {"known": HERE / "nusvc.json"}),
        (SVR(), {"known": HERE / "svr.json"}),
        (OneClassSVM(), {"known": HERE / "one-class.json"}),
    ]
)
def test_svc(solver, claim):
    claim(solver)


@parametrize_with_claims(
    [
        (LinearSVC(**TIGHT), {"loss": "squared-hinge", "known": HERE / "linearsvc-squared.json"}),
        (LinearSVC(loss="hinge", **TIGHT), {"known": HERE / "linearsvc-hinge.json"}),
        (LinearSVC(multi_class="crammer_singer", **TIGHT), {"known": HERE / "crammer-singer.json"}),
    ],
    bias="penalised",
)
def test_linear_svc(solver, claim):
    claim(solver)


@pytest.mark.skipif(not shutil.which("svm-train"), reason="svm-train is not installed")
@parametrize_with_claims([SVM_TRAIN], known=HERE / "svm-train.json", stress=True)
def test_libsvm(solver, claim):
    claim(solver)
