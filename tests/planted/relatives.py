"""For each relative of the SVM: scikit-learn's solver, a plain one, and a planted fault."""

from collections.abc import Callable
from typing import NamedTuple

from sklearn.svm import SVC, SVR, LinearSVC, NuSVC, OneClassSVM

from hingecheck.reference import family, one_vs_rest

TIGHT = {"tol": 1e-8, "max_iter": 10**8}


class Member(NamedTuple):
    stock: object  # which says for itself what model it is
    terms: dict  # what else has to be declared for it
    declared: dict  # for the two plain solvers
    right: Callable
    wrong: Callable


def weighing(class_weight, factor=1):
    def fit(X, y, C, sample_weight=None):
        return family.fit_class_weighted(X, y, factor * C, class_weight, sample_weight)

    return fit


def wider_tube(X, y, C, epsilon):
    return family.fit_svr(X, y, C, epsilon + 0.05)


def more_outliers(X, nu):
    return family.fit_one_class(X, min(1.1 * nu, 0.99))


def smaller_nu(X, y, nu):
    return family.fit_nu_svc(X, y, 0.9 * nu)


def second_is_positive(X, y, C):
    W, b = family.fit_one_vs_one(X, y, C)
    return -W, -b


def against_the_rest(X, y, C):
    return one_vs_rest.fit(X, y, C)[-2:]


FAMILY = {
    "class weights": Member(
        SVC(kernel="linear", class_weight={-1: 1, 1: 3}),
        {},
        {"class_weight": (1, 3)},
        weighing((1, 3)),
        weighing((3, 1)),
    ),
    "balanced": Member(
        SVC(class_weight="balanced"),
        {},
        {"class_weight": "balanced"},
        weighing("balanced"),
        weighing("balanced", factor=2),  # n/m for a class of m rows, without the k
    ),
    "one-vs-one": Member(
        SVC(),
        {"model": "one-vs-one"},
        {"model": "one-vs-one"},
        family.fit_one_vs_one,
        second_is_positive,
    ),
    "one-vs-rest": Member(
        LinearSVC(**TIGHT),
        {"model": "one-vs-rest", "loss": "squared-hinge", "bias": "penalised"},
        {"model": "one-vs-rest"},
        against_the_rest,
        family.fit_crammer_singer,
    ),
    "crammer-singer": Member(
        LinearSVC(multi_class="crammer_singer", **TIGHT),
        {"bias": "penalised"},
        {"model": "crammer-singer"},
        family.fit_crammer_singer,
        against_the_rest,
    ),
    "nu-svc": Member(NuSVC(), {}, {"model": "nu-svc"}, family.fit_nu_svc, smaller_nu),
    "svr": Member(SVR(), {}, {"model": "svr"}, family.fit_svr, wider_tube),
    "one-class": Member(
        OneClassSVM(), {}, {"model": "one-class"}, family.fit_one_class, more_outliers
    ),
}
