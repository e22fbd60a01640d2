"""The mathematics of the soft-margin SVM, written to be read.

X is (n, d), y is ±1 with both classes present, and mᵢ = yᵢ(w·xᵢ + b) is the margin of row i.
Equation numbers are those of Deisenroth, Faisal and Ong, Mathematics for Machine Learning, §12.2.
"""

from fractions import Fraction
from typing import Any, TypeVar

from numpy.typing import NDArray

# Floats in the solvers. The definitions also take Fractions, and are then exact.
Array = NDArray[Any]
Real = TypeVar("Real", float, Fraction)
