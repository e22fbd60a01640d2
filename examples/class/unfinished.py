"""The starter file, handed in as it came."""


def fit(X, y, C):
    raise NotImplementedError
