import numpy as np


def fit(X, y, C):
    K = X @ X.T
    alpha = np.zeros(len(y))
    errors = -y
    while True:
        can_rise = np.where(y > 0, alpha < C - 1e-12, alpha > 1e-12)
        can_fall = np.where(y > 0, alpha > 1e-12, alpha < C - 1e-12)
        i = np.argmin(np.where(can_rise, errors, np.inf))
        gaps = np.where(can_fall, errors - errors[i], -np.inf)
        if gaps.max() < 1e-7:
            break
        curvature = np.maximum(K[i, i] + np.diag(K) - 2 * K[i], 1e-12)
        j = np.argmax(np.maximum(gaps, 0) ** 2 / curvature)
        room_i = C - alpha[i] if y[i] > 0 else alpha[i]
        room_j = alpha[j] if y[j] > 0 else C - alpha[j]
        step = min(gaps[j] / curvature[j], room_i, room_j)
        alpha[i] += y[i] * step
        alpha[j] -= y[j] * step
        errors = errors + step * (K[i] - K[j])
    w = (alpha * y) @ X
    free = (alpha > 1e-9) & (alpha < C - 1e-9)
    if free.any():
        b = np.mean(y[free] - X[free] @ w)
    else:
        b = -(errors[can_rise].min() + errors[can_fall].max()) / 2
    return w, b
