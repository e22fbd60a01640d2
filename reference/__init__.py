"""The mathematics of the soft-margin SVM, written to be read.

X is (n, d), y is ±1 with both classes present, and mᵢ = yᵢ(w·xᵢ + b) is the margin of row i.
Equation numbers are those of Deisenroth, Faisal and Ong, Mathematics for Machine Learning, §12.2.
"""

from typing import Any

from numpy.typing import NDArray

# Floats in the solvers. The definitions also take arrays of Fractions, and are then exact.
Array = NDArray[Any]
