"""What an estimator says of itself, and its other parameters.

These run under --library. A figure that a model reports has to agree with its own answer and its
own predictions. Each setting of its parameters is refused by name, or solves the problem that it
declares.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import numpy as np

from hingecheck.claims.claim import Claim
from hingecheck.claims.law import Given, Unsuitable, Violation, assume, require
from hingecheck.claims.solver import Solver
from hingecheck.kinds import Layout, Model, Question, Targets
from hingecheck.problems import edges
from hingecheck.properties._accepted import is_as_good
from hingecheck.properties._library import SEVERAL, Special, asking, claim, delivered
from hingecheck.properties.predictions import Batch, batches, follows_from_parameters
from hingecheck.reference import Array
from hingecheck.reports.wording import number
from hingecheck.solvers.protocol import TRAINING, Malformed, table
from hingecheck.verdict.problem import Problem
from hingecheck.verdict.rationals import to_float
from hingecheck.worker.symptom import Symptom

CHAPTER = 22.5

_ROUNDING = 1e-5  # of a figure that was worked out in float32
_ASKED = delivered(scores=True).then(asking(Question.FIGURES))
_AFTER = ("scores-match-parameters", "predictions-match-scores")


def _figures(solver: Solver, problem: Problem, *names: str) -> dict[str, Array]:
    """Those of these figures that the model reports."""
    solver(problem)
    given = solver.reply(problem).extras.get("figures")
    told = {k: given[k] for k in names if k in given} if isinstance(given, Mapping) else {}
    try:
        return {k: table(v, k, np.shape(np.array(v, object))) for k, v in told.items()}
    except Malformed as error:
        raise Violation(str(error), Symptom.SHAPE) from None


def _training(solver: Solver, problem: Problem) -> Batch:
    return next(batches(solver, problem, (TRAINING,)))


def _is_right(batch: Batch) -> Array:
    return np.asarray(batch.predicted == batch.problem.form.classes(batch.problem))


def _require_same(name: str, told: Array, due: Array | float, because: str) -> None:
    same = told.size == np.size(due) and np.allclose(told.flat, np.ravel(due), _ROUNDING, _ROUNDING)
    require(
        same, f"It gives {name} as {number(told)}, but {because} {number(due)}.", Symptom.SCORES
    )


def _score_is_earned(solver: Solver, problem: Problem) -> None:
    told = _figures(solver, problem, "score", "weighted_score", "offset_scores")
    assume(told)
    batch, y = _training(solver, problem), problem.y
    if "offset_scores" in told:
        due = batch.said("scores")
        _require_same("score_samples less offset_", told.pop("offset_scores"), due, "it scores")
    for name, value in told.items():
        weights = np.arange(problem.n) + 1.0 if name == "weighted_score" else np.ones(problem.n)
        called = "its score" if name == "score" else "its score under the weights 1, 2, …"
        if problem.form.targets is not Targets.NUMBERS:
            due = np.average(_is_right(batch), weights=weights)
            _require_same(called, value, due, "its own predictions have the accuracy")
        elif np.ptp(y):
            spread = weights @ (y - np.average(y, weights=weights)) ** 2
            due = 1 - weights @ (y - batch.said("scores")) ** 2 / spread
            _require_same(called, value, due, "its own predictions have R² =")


score_matches_predictions = claim(
    "score-matches-predictions",
    "`score` is the accuracy of the model's own predictions or, for a regressor, their R².",
    "Cross-validation sees nothing else, so a score that takes a path of its own or drops the "
    "weights misleads every search. A one-class model's `score_samples` is its score plus "
    "`offset_`.",
    _ASKED,
    Given.SCORES,
    law=_score_is_earned,
    after=_AFTER,
    count=24,
)


def _objective_is_its_own(solver: Solver, problem: Problem) -> None:
    told = _figures(solver, problem, "objective")
    # A ν-SVC's answer has been divided by ρ, and several classes have several objectives.
    assume(told and problem.form.targets is not Targets.CLASSES and problem.is_convex)
    assume(problem.form.model is not Model.NU_SVC)
    rule = solver.rule(problem)
    own, slack = to_float(rule.objective(solver(problem))), 4 * to_float(rule.allowance)
    least, value = to_float(rule.bracket.lower) - slack, told["objective"].sum()
    units = (sign * unit for sign in (1, -1) for unit in (1, problem.C, problem.C * problem.n))
    message = f"It gives its objective as {number(value)}, but its answer has {number(own)}."
    require(any(least <= value * unit <= own + slack for unit in units), message, Symptom.SCORES)


reported_objective = claim(
    "reported-objective",
    "An objective that the model reports is that of its answer.",
    "It may be the primal or the dual, of either sign, and divided by C or by C·n. One that is "
    "left over from an earlier step, or lacks a term, makes a bad fit look finished.",
    _ASKED,
    Given.SCORES,
    Given.EXACTING,
    law=_objective_is_its_own,
    count=24,
)


def _errors_are_counted(solver: Solver, problem: Problem) -> None:
    told = _figures(solver, problem, "errors")
    assume(told)
    wrong, errors = ~_is_right(_training(solver, problem)), told["errors"]
    due = wrong.mean() if np.allclose(errors, wrong.mean()) else wrong.sum()
    _require_same("its training errors", errors, due, "the rows that it predicts wrongly number")


reported_errors = claim(
    "reported-errors",
    "A count of training errors is the number, or the share, of rows that it predicts wrongly.",
    "Counting the rows inside the margin, or before b is known, gives another number.",
    _ASKED,
    Given.SCORES,
    Given.CLASSES,
    law=_errors_are_counted,
    after=_AFTER,
    count=24,
)


def _support_is_consistent(solver: Solver, problem: Problem) -> None:
    told = _figures(solver, problem, "support", "support_counts", "support_vectors")
    assume("support" in told)
    rows = told["support"].astype(int).ravel()
    if "support_counts" in told:
        form, counts = problem.form, told["support_counts"]
        due = np.array([len(rows)])
        if form.targets in (Targets.SIGNS, Targets.CLASSES) and counts.size > 1:
            due = np.bincount(form.classes(problem)[rows], minlength=len(form.labels(problem)))
        _require_same("n_support_", counts, due, "the counts in support_ are")
    if told.get("support_vectors", np.zeros(0)).size:
        _require_same(
            "support_vectors_", told["support_vectors"], problem.X[rows], "support_ names"
        )


support_is_counted = claim(
    "support-is-counted",
    "`n_support_` counts the rows that `support_` names, and `support_vectors_` holds them.",
    "A model with no classes has one count, where compiled code keeps room for two.",
    _ASKED,
    Given.SCORES,
    Given.ALPHA,
    Given.ROWS,
    law=_support_is_consistent,
)


def _steps_are_possible(solver: Solver, problem: Problem) -> None:
    told = _figures(solver, problem, "steps", "most_steps")
    assume(len(told) == 2)
    steps, most = (int(told[name].sum()) for name in ("steps", "most_steps"))
    message = f"It gives n_iter_ as {steps}, and max_iter is {most}."
    require(0 <= steps <= most + 1, message, Symptom.SCORES)


steps_within_limit = claim(
    "steps-within-limit",
    "`n_iter_` lies between 0 and `max_iter`.",
    "A count that compiled code never filled in sets off false warnings about convergence.",
    _ASKED,
    Given.SCORES,
    law=_steps_are_possible,
    count=24,
)


def _solves_what_it_declares(solver: Solver, problem: Problem) -> None:
    params = dict(problem.delivery.params)
    assume(params)
    is_as_good(solver, problem, partial(edges.with_params, params=params))
    follows_from_parameters(solver, problem)
    for figures_agree in (_score_is_earned, _support_is_consistent, _steps_are_possible):
        with suppress(Unsuitable):
            figures_agree(solver, problem)


_VARIED = Special(edges.varied, lambda problem: problem.delivery.params).then(_ASKED)


def _edges(claim_id: str, statement: str, why: str, special: Special, *given: Given) -> Claim:
    first = special is _VARIED
    return claim(
        claim_id,
        statement,
        why,
        special,
        Given.CLONING,
        Given.SCORES,
        *given,
        law=_solves_what_it_declares,
        after=(*_AFTER, *(() if first else ("parameter-edges",))),
        count=150 if first else 60,
    )


parameter_edges = _edges(
    "parameter-edges",
    "Each setting of the parameters is refused by name, or solves the problem that it declares.",
    "A parameter at the edge of its range, such as nu = 1 or degree = 0, and two that are rarely "
    "used together, take paths that nothing else does. Up to four are changed at a time.",
    _VARIED,
)

parameter_edges_sparse = _edges(
    "parameter-edges-sparse",
    "With a CSR matrix too, each setting is refused by name or solves what it declares.",
    "The sparse code has its own handling of the intercept, and of a fit with no support vector.",
    _VARIED.then(delivered(layout=Layout.CSR)),
    Given.SPARSE,
    Given.ROWS,
    Given.EXACTING,
)

parameter_edges_of_several = _edges(
    "parameter-edges-of-several",
    "With three or more classes too, each setting is refused by name or solves what it declares.",
    "The scheme, the shape of the scores and the breaking of ties matter only here.",
    SEVERAL.then(_VARIED),
    Given.SEVERAL,
    Given.BINARY,
)
