"""mlpack's linear SVM: hingecheck check mlpack_svm.py --bias penalised --accuracy approximate"""

import mlpack
import numpy as np


def fit(X, y, C, optimizer="lbfgs"):
    # It has a score for each class, and their difference w has twice the sum of their squares.
    penalty = 2 / (C * len(y))
    labels = (y > 0).astype(int)
    found = mlpack.linear_svm(
        training=np.array(X, float), labels=labels, lambda_=penalty, optimizer=optimizer, seed=1
    )
    model = found["output_model"].get_cpp_params()["LinearSVMModel"]
    negative, positive = model["svm"]["parameters"][np.argsort(model["mappings"][0])]
    *w, b = positive - negative
    return w, b
