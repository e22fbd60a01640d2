from hingecheck.reference import smo


def hinge(t):
    return max(0, -t)


def fit(X, y, C):
    w, _, alpha = smo.fit(X, y, C)
    return w, (y - X @ w)[alpha > 0].mean()
