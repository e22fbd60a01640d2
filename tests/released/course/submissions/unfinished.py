def hinge(t):
    return max(0, 1 - t)


def fit(X, y, C):
    raise NotImplementedError
