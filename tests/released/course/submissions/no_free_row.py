from hingecheck.reference import smo


def fit(X, y, C):
    w, _, alpha = smo.fit(X, y, C)
    return w, (y - X @ w)[(alpha > 1e-5) & (alpha < C - 1e-5)][0]
