import random

import numpy as np


def get_order(n):
    order = list(range(n))
    random.Random(1).shuffle(order)
    return order


def hinge_loss_single(x, label, theta, theta_0):
    return max(0, 1 - label * (np.dot(theta, x) + theta_0))


def hinge_loss_full(X, labels, theta, theta_0):
    margins = labels * (X @ theta + theta_0)
    return np.mean(np.maximum(0, 1 - margins))


def perceptron_single_step_update(x, label, theta, theta_0):
    if label * (np.dot(theta, x) + theta_0) <= 0:
        theta = theta + label * x
        theta_0 = theta_0 + label
    return theta, theta_0


def perceptron(X, labels, T):
    theta, theta_0 = np.zeros(X.shape[1]), 0.0
    for _ in range(T):
        for i in get_order(X.shape[0]):
            theta, theta_0 = perceptron_single_step_update(X[i], labels[i], theta, theta_0)
    return theta, theta_0


def average_perceptron(X, labels, T):
    n, d = X.shape
    theta, theta_0 = np.zeros(d), 0.0
    total, total_0 = np.zeros(d), 0.0
    for _ in range(T):
        for i in get_order(n):
            theta, theta_0 = perceptron_single_step_update(X[i], labels[i], theta, theta_0)
            total = total + theta
            total_0 += theta_0
    visits = n * T
    return total / visits, total_0 / visits


def pegasos_single_step_update(x, label, L, eta, theta, theta_0):
    shrunk = (1 - eta * L) * theta
    if label * (np.dot(theta, x) + theta_0) <= 1:
        return shrunk + eta * label * x, theta_0 + eta * label
    return shrunk, theta_0


def pegasos(X, labels, T, L):
    theta, theta_0 = np.zeros(X.shape[1]), 0.0
    count = 0
    for _ in range(T):
        for i in get_order(len(X)):
            count += 1
            eta = 1 / np.sqrt(count)
            theta, theta_0 = pegasos_single_step_update(X[i], labels[i], L, eta, theta, theta_0)
    return theta, theta_0


def classify(X, theta, theta_0):
    return np.where(X @ theta + theta_0 > 0, 1, -1)
