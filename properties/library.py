"""What users of a library rely on.

These run under --library, each where the solver has the feature. A claim hands over an ordinary
problem in some special way, and the laws of every call judge the answer. The claims are narrow, so
that a known failure in one leaves the others in force.
"""

from collections.abc import Callable
from functools import partial
from random import Random

import numpy as np

from hingecheck.claims.claim import Claim, Status
from hingecheck.claims.law import HISTORY_FREE, Given, LawCheck, Violation, require
from hingecheck.claims.solver import Solver
from hingecheck.claims.suite import LIBRARY
from hingecheck.problems.families import overlapping
from hingecheck.properties._accepted import ON_PLAIN_PROBLEMS, is_accepted
from hingecheck.properties._sampling import Domain, for_all
from hingecheck.reference import Array
from hingecheck.solvers.protocol import Malformed, vector
from hingecheck.solvers.symptom import Symptom
from hingecheck.verdict.bracket import bracket
from hingecheck.verdict.problem import Label, Layout, Problem

CHAPTER = 20

Prepare = Callable[[Problem], Problem]


def _claim(
    claim_id: str,
    statement: str,
    why: str,
    prepare: Prepare,
    *features: Given,
    law: LawCheck = is_accepted,
    after: tuple[str, ...] = (),
) -> Claim:
    claim = Claim(claim_id, Status.HOLDS, statement, why)
    needs = (*ON_PLAIN_PROBLEMS, *after)
    claim.on_solver(suite=LIBRARY, count=12, prepare=prepare, needs=needs, given=features)(law)
    return claim


# Weights


def _weighted(choices: tuple[float, ...], problem: Problem) -> Problem:
    return problem.but(weights=np.array(Random(problem.seed).choices(choices, k=problem.n), float))


def _with_void_rows(problem: Problem, first: bool) -> Problem:
    """Two more rows of weight 0, placed where they would matter if they counted."""
    rows = np.r_[0 : problem.n, 0, problem.n - 1]
    weights = (np.arange(len(rows)) < problem.n).astype(float)
    y = problem.y[rows] * (2 * weights - 1)
    padded = problem.but(X=problem.X[rows] / (2 - weights[:, None]), y=y, weights=weights)
    return padded.take(np.roll(np.arange(padded.n), 2 * first)).but(inherited=None)


_WEIGHTS = (Given.WEIGHTS, Given.SUMMED)

weight_repeats_row = _claim(
    "weight-repeats-row",
    "A whole-number weight is the same as repeating the row.",
    "Both put k·C in front of the row's loss, so the two objectives are one function. Weights that "
    "are ignored, normalised or squared give another.",
    partial(_weighted, (1, 1, 2, 3, 5)),
    *_WEIGHTS,
)


@weight_repeats_row.property
@for_all(Domain(lambda st: st.randoms(use_true_random=False), list))
def weighted_and_repeated_rows_have_one_optimum(rng: Random) -> None:
    problem = overlapping(rng)
    counts = np.array([rng.randint(1, 3) for _ in problem.y])
    weighted = bracket(problem.but(weights=counts.astype(float)))
    # k·C is rounded, which moves the optimum by no more than this share.
    repeated = bracket(problem.take(np.repeat(np.arange(problem.n), counts)))
    rounding = 1 + 4 * np.finfo(float).eps
    assert weighted.lower <= repeated.upper * rounding
    assert repeated.lower <= weighted.upper * rounding


fractional_weights = _claim(
    "fractional-weights",
    "Any positive weight multiplies the row's C.",
    "A solver that repeats rows, or keeps weights as integers, is right only for whole numbers.",
    partial(_weighted, (0.125, 0.5, 0.75, 1.5, 2.25)),
    *_WEIGHTS,
    after=(weight_repeats_row.id,),
)

zero_weight_deletes_row = _claim(
    "zero-weight-deletes-row",
    "A weight of 0 is the same as deleting the row.",
    "The row's loss drops out of the objective, and its α is 0. Here such rows come last, so that "
    "deleting them renumbers nothing.",
    partial(_with_void_rows, first=False),
    *_WEIGHTS,
    after=(weight_repeats_row.id,),
)

support_names_rows = _claim(
    "support-names-rows",
    "The indices of support vectors name the caller's rows, also after rows of weight 0.",
    "A solver that drops such rows and then counts the rest gives each α to the wrong row.",
    partial(_with_void_rows, first=True),
    *_WEIGHTS,
    Given.ALPHA,
    after=(zero_weight_deletes_row.id,),
)


# Sparse input


def _sparse(layout: Layout, problem: Problem) -> Problem:
    """With a quarter of the cells empty."""
    kept = np.reshape(Random(problem.seed).choices((0, 1, 1, 1), k=problem.X.size), problem.X.shape)
    return problem.but(X=problem.X * kept + 0.0).delivered(layout=layout)


_SPARSE = (Given.SPARSE, Given.ROWS)

sparse_input = _claim(
    "sparse-input",
    "A CSR matrix gets an answer as good as its dense form.",
    "Sparse input takes a code path of its own, which must cope with empty rows and columns.",
    partial(_sparse, Layout.CSR),
    *_SPARSE,
)

sparse_unsorted = _claim(
    "sparse-unsorted",
    "The entries of a CSR row may come in any order.",
    "An inner product that merges two rows by index skips entries unless both are sorted.",
    partial(_sparse, Layout.CSR_UNSORTED),
    *_SPARSE,
    after=(sparse_input.id,),
)

sparse_repeated = _claim(
    "sparse-repeated",
    "A cell that a CSR matrix stores twice counts as the sum of the two.",
    "That is what SciPy means by it. Squaring the stored entries one by one gives a² + b² where "
    "(a + b)² is due. `sum_duplicates()` mends it.",
    partial(_sparse, Layout.CSR_REPEATED),
    *_SPARSE,
    after=(sparse_input.id,),
)


# Labels


def _labelled(pairs: list[tuple[Label, Label]], problem: Problem, scores: bool = False) -> Problem:
    """The smaller label stands for −1 or for +1, and the first row has either."""
    rng = Random(problem.seed)
    return problem.delivered(labels=rng.choice(pairs)[:: rng.choice((1, -1))], scores=scores)


_NUMBERS: list[tuple[Label, Label]] = [(0, 1), (1, 2)]

numeric_labels = _claim(
    "numeric-labels",
    "Labels such as 0 and 1, or 1 and 2, get an accepted answer, whichever comes first.",
    "LIBSVM takes the first label it meets as positive, so the sign of w, b and α·y follows the "
    "order of the rows unless the caller puts it right.",
    partial(_labelled, _NUMBERS),
    Given.LABELS,
)

text_labels = _claim(
    "text-labels",
    "Labels that are strings get an accepted answer, whichever comes first.",
    "The positive class is `classes_[1]`, however the labels are spelt.",
    partial(_labelled, [("no", "yes"), ("ham", "spam")]),
    Given.LABELS,
    after=(numeric_labels.id,),
)


# Scores and predictions


def _reported(solver: Solver, problem: Problem, key: str) -> list[tuple[float, float, float]]:
    """By row: what the model says, what its own parameters make the score, and the tolerance."""
    rule = solver.rule(problem)
    scores = rule.margins(solver(problem)).floats() * problem.y
    try:
        said: Array = vector(solver.reply(problem).extras.get(key), key, problem.n, "row of X")
    except Malformed as error:
        raise Violation(str(error), Symptom.SHAPE) from None
    return list(zip(said, scores, float(rule.t) * np.maximum(1, abs(scores)), strict=True))


def _scores_agree(key: str, solver: Solver, problem: Problem) -> None:
    for row, (said, score, leeway) in enumerate(_reported(solver, problem, key)):
        message = f"It scores row {row} as {said:.6g}, but its parameters give {score:.6g}."
        require(abs(said - score) <= leeway, message, Symptom.SCORES)


def _predictions_agree(key: str, solver: Solver, problem: Problem) -> None:
    for row, (said, score, leeway) in enumerate(_reported(solver, problem, key)):
        require(
            abs(said) == 1, f"It predicts neither of the labels for row {row}.", Symptom.PREDICTIONS
        )
        message = f"Its parameters score row {row} as {score:.6g}, but it predicts the other class."
        require(said * score >= -leeway, message, Symptom.PREDICTIONS)


def _row_by_row(solver: Solver, problem: Problem) -> None:
    _scores_agree("row_scores", solver, problem)
    _predictions_agree("row_predictions", solver, problem)


def _scored(problem: Problem) -> Problem:
    return problem.delivered(scores=True)


scores_match_parameters = _claim(
    "scores-match-parameters",
    "The exposed w, b and α reproduce `decision_function`.",
    "Users export these to score rows elsewhere. They must agree to within the margin tolerance.",
    _scored,
    Given.SCORES,
    law=partial(_scores_agree, "scores"),
)

predictions_match_scores = _claim(
    "predictions-match-scores",
    "`predict` gives the class on whose side of the boundary the row lies.",
    "Within the margin tolerance of the boundary either class will do: libraries differ at 0.",
    _scored,
    Given.SCORES,
    law=partial(_predictions_agree, "predictions"),
)

row_by_row = _claim(
    "row-by-row",
    "A row gets its score and its class alone, just as it does in a batch.",
    "Scaling by the statistics of the batch, or squeezing an axis away, shows with a single row.",
    _scored,
    Given.SCORES,
    law=_row_by_row,
    after=(scores_match_parameters.id, predictions_match_scores.id),
)

predicts_own_labels = _claim(
    "predicts-own-labels",
    "`predict` answers in the labels that `fit` was given.",
    "A model that recodes the labels as ±1 has to map them back, and the right way round.",
    partial(_labelled, _NUMBERS, scores=True),
    Given.SCORES,
    Given.LABELS,
    law=partial(_predictions_agree, "predictions"),
    after=(numeric_labels.id, predictions_match_scores.id),
)


# Layouts


def _laid_out(layout: Layout, problem: Problem) -> Problem:
    whole = problem.but(X=np.round(problem.X) + 0.0) if layout is Layout.INTEGER else problem
    return whole.delivered(layout=layout)


fortran_order = _claim(
    "fortran-order",
    "An X stored column by column gets an accepted answer.",
    "Transposes and data frames come that way. Code that assumes rows reads another matrix.",
    partial(_laid_out, Layout.FORTRAN),
    Given.LAYOUTS,
)

strided_input = _claim(
    "strided-input",
    "An X that is a slice of a larger array gets an accepted answer.",
    "Compiled code that ignores the strides reads the cells in between.",
    partial(_laid_out, Layout.STRIDED),
    Given.LAYOUTS,
)

float32_input = _claim(
    "float32-input",
    "An X of float32 gets an answer as good as the same numbers in float64.",
    "The numbers are exact in both. Any loss comes from work arrays that inherit the type of X.",
    partial(_laid_out, Layout.FLOAT32),
    Given.LAYOUTS,
    Given.ROWS,
)

integer_input = _claim(
    "integer-input",
    "An X of integers gets an accepted answer.",
    "`np.zeros_like(X[0])` makes a w that can hold only integers.",
    partial(_laid_out, Layout.INTEGER),
    Given.LAYOUTS,
    Given.ROWS,
)

read_only_input = _claim(
    "read-only-input",
    "Read-only X and y get an accepted answer.",
    "Memory maps, and arrays shared between parallel jobs, cannot be written to even for a moment.",
    partial(_laid_out, Layout.READ_ONLY),
    Given.LAYOUTS,
)


# Refitting


def _refitted(problem: Problem) -> Problem:
    """Few rows, since the earlier problem is shown too and is not shrunk."""
    rows = {int(problem.y.argmin()), int(problem.y.argmax()), *range(min(problem.n, 4))}
    few = problem.take(sorted(rows)).but(inherited=None)
    earlier = (
        few.but(y=-few.y),
        few.but(C=few.C / 8),
        few.but(X=np.tile(few.X / 2, (2, 2)), y=np.tile(few.y, 2)),
    )
    return few.delivered(earlier=(earlier[problem.seed % 3],), refit=True)


refit_forgets = _claim(
    "refit-forgets",
    "A second fit of one object is accepted like a fresh one.",
    "Whatever the first fit cached or accumulated belongs to other rows, labels or another C.",
    _refitted,
    Given.REFIT,
    after=(HISTORY_FREE,),
)
