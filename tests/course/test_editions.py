"""The other editions of the presets' courses, as their students write them."""

import shutil

import pytest
from course.students import edited, graded, model_of

from hingecheck.course import handout
from hingecheck.course.assignment import read
from hingecheck.course.model_answer import model_for
from hingecheck.course.part import parts_of, sittings
from hingecheck.marking.student_file import StudentFile
from hingecheck.solvers.target import Place

pytestmark = pytest.mark.xdist_group("courses")
COLUMNS = """
import numpy as np

def svm_loss_vectorized(W, X, y, reg):
    scores, points = W @ X, np.arange(X.shape[1])
    excess = np.maximum(0, scores - scores[y, points] + 1)
    excess[y, points] = 0
    counts = 1.0 * (excess > 0)
    counts[y, points] = -counts.sum(axis=0)
    return excess.sum() / len(y) + reg / 2 * np.sum(W * W), counts @ X.T / len(y) + reg * W

def svm_loss_naive(W, X, y, reg):
    return svm_loss_vectorized(W, X, y, reg)
"""
TORCH = """
import torch

def hinge_loss(y_pred, y_true):
    return torch.clamp(1 - y_pred * y_true, min=0)

def train(model, loss, epochs, lr):
    for _ in range(epochs):
        model.zero_grad()
        loss().backward()
        for each in model.parameters():
            each.data -= lr * each.grad

def primalSVM(xTr, yTr, num_epochs=1000, C=1):
    model = torch.nn.Linear(xTr.shape[1], 1)
    def loss():
        return model.weight.norm() ** 2 + C * hinge_loss(model(xTr)[:, 0], yTr).sum()
    train(model, loss, num_epochs, 3e-3)
    return model

def computeK(kernel_type, X, Z, kpar=0):
    if kernel_type == "rbf":
        return torch.exp(-kpar * torch.cdist(X, Z) ** 2)
    return torch.mm(X, Z.t()) if kernel_type == "linear" else (X.mm(Z.t()) + 1) ** kpar

def dualSVM(xTr, yTr, kernel_type, num_epochs=100, C=1, lmbda=0, lr=1e-3):
    K, model = computeK(kernel_type, xTr, xTr, lmbda), torch.nn.Linear(len(yTr), 1)
    def loss():
        beta, short = model.weight[0], hinge_loss(model(K)[:, 0], yTr)
        return beta @ K @ beta / 2 + C / 2 * short @ short
    train(model, loss, num_epochs, lr)
    return lambda x: model(computeK(kernel_type, x, xTr, lmbda))
"""


def test_points_as_columns_are_flagged_or_set(preset, tmp_path):
    assert "columns" in graded(preset("multiclass-loss"), COLUMNS).flags["other-edition"]
    file = shutil.copytree(preset("multiclass-loss"), tmp_path / "oldest") / "assignment.toml"
    usual = "settings = { half_reg = false, columns = false }"
    file.write_text(edited(file.read_text(), usual, usual.replace("false", "true")))
    assert graded(file.parent, COLUMNS).score.total == 100
    assert "`X` has shape (D, N)" in handout.drafted(read(file))


def test_a_kernel_may_be_spelt_poly(preset):
    folder = preset("kernel-dual")
    only_poly = model_of(folder, 'if kind == "rbf":', 'if kind not in ("poly", "linear"):')
    assert graded(folder, only_poly).score.total == 100


@pytest.mark.tutorial  # it trains for most of a minute
def test_the_pytorch_edition(preset, tmp_path):
    pytest.importorskip("torch")
    terms = read(preset("kernel-torch"))

    def failed(source):
        """Each part stops at its first failure, since shrinking one would train again and again."""
        (tmp_path / "svm.py").write_text(source)
        with model_for(terms, terms.seed) as model:
            parts = list(parts_of(terms, terms.seed, model))
            with StudentFile(terms, "svm.py", Place(tmp_path)).opened(parts[0]) as process:
                return {p.name for p in parts if any(s.sketch for s in sittings(p, process))}

    assert not failed(TORCH)
    wrong = edited(TORCH, "norm() ** 2", "norm()", "C / 2 * short", "C * short")
    assert failed(wrong) == {"primalSVM", "dualSVM"}
