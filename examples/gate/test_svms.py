"""A gate for real libraries. The JSON files beside it hold their known failures."""

import shutil
import sys
from pathlib import Path

import pytest
from sklearn.svm import SVC, LinearSVC

from hingecheck import Command, parametrize_with_claims

HERE = Path(__file__).parent
SVM_TRAIN = Command([sys.executable, "-m", "hingecheck.solvers.libsvm"])


@parametrize_with_claims(
    [
        (SVC(kernel="linear"), {"known": HERE / "svc-linear.json", "stress": True}),
        (LinearSVC(tol=1e-8, max_iter=10**8), {"known": HERE / "linearsvc.json"}),
    ]
)
def test_scikit_learn(solver, claim):
    claim(solver)


@pytest.mark.skipif(not shutil.which("svm-train"), reason="svm-train is not installed")
@parametrize_with_claims([SVM_TRAIN], known=HERE / "svm-train.json", stress=True)
def test_libsvm(solver, claim):
    claim(solver)
