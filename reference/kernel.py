"""The kernel SVM. The dual needs only inner products, so any positive semidefinite K will do."""

from collections.abc import Callable

from hingecheck.reference import Array, smo

Kernel = Callable[[Array, Array], Array]  # K(u, v) for the rows u and v of two arrays


def fit(X: Array, y: Array, C: float, kernel: Kernel) -> tuple[Array, float]:
    """The optimal α and b."""
    return smo.solve_dual(kernel(X, X), y, C)


def scores(X: Array, y: Array, alpha: Array, b: float, kernel: Kernel, points: Array) -> Array:
    """f(x) = Σαᵢyᵢ·K(xᵢ, x) + b at each of the points."""
    return (alpha * y) @ kernel(X, points) + b  # type: ignore[no-any-return]
