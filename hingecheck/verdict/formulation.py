"""Which SVM is meant: its loss, what it does with b, and its kernel."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from hingecheck.reference import Array


class Loss(StrEnum):
    HINGE = "hinge"
    SQUARED_HINGE = "squared-hinge"


class Bias(StrEnum):
    FREE = "free"
    PENALISED = "penalised"
    NONE = "none"


class KernelName(StrEnum):
    LINEAR = "linear"
    RBF = "rbf"
    POLY = "poly"
    PRECOMPUTED = "precomputed"  # the solver is handed an RBF Gram matrix in place of X


@dataclass(frozen=True)
class Formulation:
    loss: Loss = Loss.HINGE
    bias: Bias = Bias.FREE

    @property
    def squared(self) -> bool:
        return self.loss is Loss.SQUARED_HINGE

    def __str__(self) -> str:
        norm = "½(‖w‖² + b²)" if self.bias is Bias.PENALISED else "½‖w‖²"
        score = "w·x" if self.bias is Bias.NONE else "w·x + b"
        return f"{norm} + C·Σ max(0, 1 − y({score})){'²' if self.squared else ''}"


STANDARD = Formulation()


@dataclass(frozen=True)
class Kernel:
    name: KernelName
    gamma: float
    degree: int = 3
    coef0: float = 0.0

    def gram(self, U: Array, V: Array) -> Array:
        if self.name is KernelName.POLY:
            return np.asarray((self.gamma * U @ V.T + self.coef0) ** self.degree)
        distances = sum(np.subtract.outer(u, v) ** 2 for u, v in zip(U.T, V.T, strict=True))
        return np.asarray(np.exp(-self.gamma * distances))

    def features(self, X: Array) -> Array:
        """Rows with the Gram matrix as their inner products, up to rounding.

        A rounded Gram matrix may be indefinite. These rows pose a linear problem, which never is.
        """
        values, vectors = np.linalg.eigh(self.gram(X, X))
        return np.asarray(vectors * np.sqrt(np.maximum(values, 0)))

    def rounding(self, X: Array, features: Array) -> float:
        """A bound on how far the features' inner products are from the true kernel values."""
        K = self.gram(X, X)
        operations = features.shape[1] + (self.degree + 1) * (X.shape[1] + 2)
        computing = operations * np.finfo(float).eps * np.abs(K).max()
        return float(np.abs(K - features @ features.T).max() + computing)
