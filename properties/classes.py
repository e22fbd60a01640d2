"""Class weights, and more classes than two.

A class's weight multiplies the cost of each of its rows. Several classes are judged by the scheme
that the solver is known or declared to follow: one-vs-one, one-vs-rest or Crammer–Singer.
"""

import re
from dataclasses import replace
from random import Random

import numpy as np

from hingecheck.claims.law import Given, require
from hingecheck.claims.solver import Solver
from hingecheck.claims.suite import OWN_SETTINGS
from hingecheck.kinds import Layout
from hingecheck.properties._accepted import is_accepted
from hingecheck.properties._library import SEVERAL, Special, claim, delivered, weighted
from hingecheck.verdict.formulation import ClassWeight
from hingecheck.verdict.problem import Problem
from hingecheck.worker.symptom import Symptom

CHAPTER = 21


def _weighing(*choices: ClassWeight) -> Special:
    def make(problem: Problem) -> Problem:
        chosen = Random(problem.seed).choice(choices)
        return problem.but(form=replace(problem.form, class_weight=chosen))

    return Special(make, lambda problem: isinstance(problem.form.class_weight, type(choices[0])))


_LISTED, _BALANCED = _weighing((1, 4), (3, 0.5), (0.25, 1, 2), (5, 1, 0.5)), _weighing("balanced")
_ROW_WEIGHTS = (Given.WEIGHTS, Given.SUMMED)
_CLASS_WEIGHTS = (Given.CLASSES, Given.TAKES_C, Given.CLASS_WEIGHTS)

class_weights = claim(
    "class-weights",
    "A class's weight multiplies the C of each of its rows.",
    "It is easy to give each class the other's weight, since LIBSVM numbers the classes as it "
    "meets them.",
    _LISTED,
    *_CLASS_WEIGHTS,
    Given.SUMMED,
    formula=r"P = \frac{1}{2} \Vert w \Vert^2 + C \sum_i c_i h(m_i)",
    where="The class of row i has the weight cᵢ.",
)

balanced_classes = claim(
    "balanced-classes",
    "Without row weights, `balanced` gives each class the same total weight, and all together n.",
    "A class of r rows among k classes gets n/(k·r). Without the k, each cost is k times too high.",
    _BALANCED,
    *_CLASS_WEIGHTS,
    after=(class_weights.id,),
)

nu_class_weights = claim(
    "nu-class-weights",
    "In a model with ν, a class's weight multiplies the weight of each of its rows.",
    "There is no C to scale, so a library may accept the weights and then ignore them.",
    _LISTED,
    Given.CLASSES,
    Given.TAKES_NU,
    Given.CLASS_WEIGHTS,
)

class_and_row_weights = claim(
    "class-and-row-weights",
    "A row's weight and its class's weight multiply.",
    "Code that builds the costs from one of them often overwrites the other.",
    _LISTED.then(weighted(1, 1, 2, 3, 0.5)),
    *_CLASS_WEIGHTS,
    *_ROW_WEIGHTS,
    after=(class_weights.id, "fractional-weights"),
)

balanced_counts_weights = claim(
    "balanced-counts-weights",
    "`balanced` counts a row of weight k as k rows.",
    "Otherwise a weight is not the same as repeating the row, and the classes end up unbalanced.",
    _BALANCED.then(weighted(1, 1, 2, 3, 5)),
    *_CLASS_WEIGHTS,
    *_ROW_WEIGHTS,
    after=(balanced_classes.id, class_and_row_weights.id),
)

several_classes = claim(
    "several-classes",
    "With three or more classes, each of the binary problems gets an accepted answer.",
    "The scores must come in the order of the classes, and each with its own sign and its own b. "
    "It runs whenever the solver's scheme is known.",
    SEVERAL,
    Given.SEVERAL,
    Given.BINARY,
    suite=OWN_SETTINGS,
    count=30,
)

weights_of_several = claim(
    "weights-of-several",
    "With three or more classes, each row still has its own weight.",
    "The rows are sorted by class, or split into pairs, and their weights have to go with them.",
    SEVERAL.then(weighted(1, 1, 2, 3, 0.5)),
    Given.SEVERAL,
    *_ROW_WEIGHTS,
    after=(several_classes.id, "fractional-weights"),
)

class_weights_of_several = claim(
    "class-weights-of-several",
    "With three or more classes, each class still has its own weight.",
    "In one-vs-rest it counts only where that class stands against the rest, as in LIBLINEAR.",
    SEVERAL.then(_weighing((3, 0.5, 0.25), (0.25, 1, 2), (1, 2, 4, 0.5))),
    Given.SEVERAL,
    *_CLASS_WEIGHTS,
    Given.SUMMED,
    after=(several_classes.id, class_weights.id),
)

sparse_of_several = claim(
    "sparse-of-several",
    "With three or more classes, a CSR matrix gets an answer as good as its dense form.",
    "A row can be a support vector against one class and not another, so the sparse table of "
    "coefficients has to store its zeros.",
    SEVERAL.then(delivered(layout=Layout.CSR)),
    Given.SEVERAL,
    Given.BINARY,
    Given.SPARSE,
    Given.ROWS,
    Given.EXACTING,
    after=(several_classes.id, "sparse-input"),
)


def _with_a_void_class(problem: Problem) -> Problem:
    void = problem.y == problem.seed % (problem.y.max() + 1)
    return problem.but(weights=np.where(void, 0.0, 1.0))


_VOID_CLASS = SEVERAL.then(Special(_with_a_void_class, lambda problem: problem.has_a_void_class))

zero_weight_class = claim(
    "zero-weight-class",
    "A class whose rows all have weight 0 leaves the other classes their answers and their places.",
    "A solver that drops the class and then counts the rest gives scores to the wrong labels. It "
    "may leave the class out of `classes_`, or refuse with a ValueError.",
    _VOID_CLASS,
    Given.SEVERAL,
    *_ROW_WEIGHTS,
    after=(weights_of_several.id, "zero-weight-deletes-row"),
)


def _is_accepted_or_clearly_refused(solver: Solver, problem: Problem) -> None:
    if (fault := solver.reply(problem).fault) and fault.symptom == Symptom.VOID_CLASS:
        error = fault.message.partition(": ")[2]
        message = f"It raises an error that says nothing of the weights: {error}"
        require(re.search("weight|class", error.lower()), message, Symptom.VOID_CLASS)
    is_accepted(solver, problem)


sparse_zero_weight_class = claim(
    "sparse-zero-weight-class",
    "With a CSR matrix too, a class of weight 0 is handled, or refused in so many words.",
    "The sparse table of coefficients is sized by the number of classes, which has just changed.",
    _VOID_CLASS.then(delivered(layout=Layout.CSR)),
    Given.SEVERAL,
    Given.SPARSE,
    Given.ROWS,
    Given.EXACTING,
    *_ROW_WEIGHTS,
    law=_is_accepted_or_clearly_refused,
    after=(sparse_of_several.id, "sparse-weights"),
)
