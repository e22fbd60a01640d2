"""What users of a library rely on.

These claims run under `--library`, each only if the solver has the feature. Each hands over an
ordinary problem in some special way, and the answer has to be as good as any other. The claims are
narrow, so that you can list one as a known failure and keep the others in force.
"""

from dataclasses import replace
from functools import partial
from random import Random

import numpy as np

from hingecheck.claims.claim import Claim
from hingecheck.claims.law import HISTORY_FREE, Given, assume
from hingecheck.claims.solver import Solver
from hingecheck.claims.suite import OWN_SETTINGS
from hingecheck.errors import Misread
from hingecheck.kinds import Layout, Question
from hingecheck.problems.families import overlapping
from hingecheck.problems.pool import LARGEST_KERNEL_VALUE
from hingecheck.properties._accepted import is_accepted, is_as_good
from hingecheck.properties._library import Special, asking, claim, delivered, labelled, weighted
from hingecheck.properties._sampling import Domain, for_all
from hingecheck.verdict.bracket import bracket
from hingecheck.verdict.problem import Problem
from hingecheck.verdict.rule import Accuracy

CHAPTER = 20

# Weights


def _with_void_rows(problem: Problem, first: bool) -> Problem:
    """Two more rows of weight 0, placed where they would matter if they counted."""
    rows = np.r_[0 : problem.n, 0, problem.n - 1]
    weights = np.append(np.ones(problem.n) if problem.weights is None else problem.weights, [0, 0])
    y = np.where(weights, problem.y[rows], problem.mirrored.y[rows])
    padded = problem.but(X=problem.X[rows] / np.where(weights, 1, 2)[:, None], y=y, weights=weights)
    return padded.take(np.roll(np.arange(padded.n), 2 * first)).but(inherited=None)


def _void(first: bool) -> Special:
    make = partial(_with_void_rows, first=first)
    return Special(make, lambda problem: problem.weights is not None)


_WEIGHTS, _WHOLE = (Given.WEIGHTS, Given.SUMMED), weighted(1, 1, 2, 3, 5)
_MOST_REPEATED = 30


def _is_like_repeating(solver: Solver, problem: Problem) -> None:
    """If the repeated rows are solved as another problem, the weights cannot be judged."""
    counts = problem.weights
    assert counts is not None
    whole = not (counts % 1).any() and counts.sum() <= _MOST_REPEATED
    if whole and problem.form.is_textbook and solver.accuracy is not Accuracy.APPROXIMATE:
        rows = np.repeat(np.arange(problem.n), counts.astype(int))
        _refuse_hidden_balancing(solver, problem.take(rows).but(weights=None, inherited=None))
    is_as_good(solver, problem, _WHOLE.make)


def _refuse_hidden_balancing(solver: Solver, problem: Problem) -> None:
    balanced = problem.but(form=replace(problem.form, class_weight="balanced"))
    answer = solver(problem)
    if solver.rule(problem).optimal(answer) is False and solver.rule(balanced).optimal(answer):
        raise Misread(
            "With the rows repeated and no weights, the solver balances the classes. "
            "Declare that with --class-weight balanced, or turn it off."
        )


weight_repeats_row = claim(
    "weight-repeats-row",
    "A whole-number weight is the same as repeating the row.",
    "Both put k·C in front of the row's loss, so the two objectives are one function. Weights that "
    "are ignored, normalised or squared give another.",
    _WHOLE,
    *_WEIGHTS,
    law=_is_like_repeating,
)


@weight_repeats_row.property
@for_all(Domain(lambda st: st.randoms(use_true_random=False), list))
def weighted_and_repeated_rows_have_one_optimum(rng: Random) -> None:
    problem = overlapping(rng)
    counts = np.array([rng.randint(1, 3) for _ in problem.y])
    by_weight = bracket(problem.but(weights=counts.astype(float)))
    # k·C is rounded, which moves the optimum by no more than this share.
    repeated = bracket(problem.take(np.repeat(np.arange(problem.n), counts)))
    rounding = 1 + 4 * np.finfo(float).eps
    assert by_weight.lower <= repeated.upper * rounding
    assert repeated.lower <= by_weight.upper * rounding


fractional_weights = claim(
    "fractional-weights",
    "Any positive weight multiplies the row's C.",
    "A solver that repeats rows, or keeps weights as integers, is right only for whole numbers.",
    weighted(0.125, 0.5, 0.75, 1.5, 2.25),
    *_WEIGHTS,
    after=(weight_repeats_row.id,),
    formula=r"P = \frac{1}{2} \Vert w \Vert^2 + C \sum_i s_i h(m_i)",
    where="Row i has the weight sᵢ.",
)

_UNEVEN = weighted(1, 1, 1, 8)


def _averaging_one(problem: Problem) -> Problem:
    weights = _UNEVEN.adopt(problem).weights
    assert weights is not None
    return problem.but(weights=weights / weights.mean())


weighted_mean = claim(
    "weighted-mean",
    "Where the losses are averaged, weights that average 1 multiply each row's loss.",
    "A weighted mean may divide by the number of rows or by their total weight. Here they agree.",
    _UNEVEN,
    Given.WEIGHTS,
    Given.AVERAGED,
    law=lambda solver, problem: is_as_good(solver, _averaging_one(problem), _averaging_one),
)

zero_weight_deletes_row = claim(
    "zero-weight-deletes-row",
    "A weight of 0 is the same as deleting the row.",
    "The row's loss drops out of the objective, and its α is 0. Here such rows come last, so that "
    "deleting them renumbers nothing.",
    _void(first=False),
    *_WEIGHTS,
    after=(weight_repeats_row.id,),
)

support_names_rows = claim(
    "support-names-rows",
    "The indices of support vectors name the caller's rows, also after rows of weight 0.",
    "A solver that drops such rows and then counts the rest gives each α to the wrong row.",
    _void(first=True),
    *_WEIGHTS,
    Given.ALPHA,
    after=(zero_weight_deletes_row.id,),
)


# Sparse input


def _with_gaps(problem: Problem) -> Problem:
    """With a quarter of the cells empty."""
    kept = np.reshape(Random(problem.seed).choices((0, 1, 1, 1), k=problem.X.size), problem.X.shape)
    return problem.but(X=problem.X * kept + 0.0)


_SPARSE = (Given.SPARSE, Given.ROWS)

sparse_input = claim(
    "sparse-input",
    "A CSR matrix gets an answer as good as its dense form.",
    "Sparse input takes a code path of its own, which must cope with empty rows and columns.",
    delivered(layout=Layout.CSR),
    *_SPARSE,
    roughen=_with_gaps,
)

sparse_unsorted = claim(
    "sparse-unsorted",
    "The entries of a CSR row may come in any order.",
    "An inner product that merges two rows by index can skip entries unless both are sorted.",
    delivered(layout=Layout.CSR_UNSORTED),
    *_SPARSE,
    roughen=_with_gaps,
    after=(sparse_input.id,),
)

sparse_repeated = claim(
    "sparse-repeated",
    "A cell that a CSR matrix stores twice counts as the sum of the two.",
    "That is what SciPy means by it. Squaring the stored entries one by one gives a² + b² where "
    "(a + b)² is due. `sum_duplicates()` mends it.",
    delivered(layout=Layout.CSR_REPEATED),
    *_SPARSE,
    roughen=_with_gaps,
    after=(sparse_input.id,),
)

sparse_weights = claim(
    "sparse-weights",
    "The rows of a CSR matrix keep their weights, a weight of 0 included.",
    "Dropping a row means rebuilding the index arrays, which the dense code never has to do.",
    _WHOLE.then(_void(first=False)).then(delivered(layout=Layout.CSR)),
    *_SPARSE,
    *_WEIGHTS,
    roughen=_with_gaps,
    after=(sparse_input.id, zero_weight_deletes_row.id),
)


# Labels

numeric_labels = claim(
    "numeric-labels",
    "Labels such as 0 and 1, or 1 and 2, get an accepted answer, whichever comes first.",
    "LIBSVM takes the first label it meets as positive, so the sign of w, b and α·y follows the "
    "order of the rows unless the caller puts it right.",
    labelled((0, 1), (1, 2)),
    Given.CLASSES,
    Given.LABELS,
)

text_labels = claim(
    "text-labels",
    "Labels that are strings get an accepted answer, whichever comes first.",
    "The positive class is `classes_[1]`, however the labels are spelt.",
    labelled(("no", "yes"), ("ham", "spam")),
    Given.CLASSES,
    Given.LABELS,
    after=(numeric_labels.id,),
)


# Layouts


def _laid_out(layout: Layout) -> Special:
    """With the numbers rounded to what the layout can hold."""
    special = delivered(layout=layout)

    def make(problem: Problem) -> Problem:
        X = np.round(problem.X) + 0.0 if layout is Layout.INTEGER else problem.X
        return special.make(problem.but(X=X.astype(np.float32) if layout is Layout.FLOAT32 else X))

    return replace(special, make=make)


fortran_order = claim(
    "fortran-order",
    "An X stored column by column gets an accepted answer.",
    "Transposes and data frames come that way. Code that assumes rows reads another matrix.",
    _laid_out(Layout.FORTRAN),
    Given.LAYOUTS,
)

strided_input = claim(
    "strided-input",
    "An X that is a slice of a larger array gets an accepted answer.",
    "Compiled code that ignores the strides reads the cells in between.",
    _laid_out(Layout.STRIDED),
    Given.LAYOUTS,
)

float32_input = claim(
    "float32-input",
    "An X of float32 gets an answer as good as the same numbers in float64.",
    "The numbers are exact in both. Any loss comes from work arrays that inherit the type of X.",
    _laid_out(Layout.FLOAT32),
    Given.LAYOUTS,
    Given.ROWS,
)

integer_input = claim(
    "integer-input",
    "An X of integers gets an accepted answer.",
    "`np.zeros_like(X[0])` makes a w that can hold only integers.",
    _laid_out(Layout.INTEGER),
    Given.LAYOUTS,
    Given.ROWS,
)

read_only_input = claim(
    "read-only-input",
    "Read-only X and y get an accepted answer.",
    "Memory maps, and arrays shared between parallel jobs, cannot be written to even for a moment.",
    _laid_out(Layout.READ_ONLY),
    Given.LAYOUTS,
)


# Refitting and cloning


def _few_rows(problem: Problem) -> Problem:
    """The earlier problem is shown too, and is not shrunk."""
    one_of_each = np.unique(problem.y, return_index=True)[1][:5]
    return problem.take(np.union1d(one_of_each, range(min(problem.n, 4)))).but(inherited=None)


def _refitted(problem: Problem) -> Problem:
    plain = problem.plain
    twice = plain.take(np.tile(np.arange(plain.n), 2))
    earlier = (plain.mirrored, plain.but(C=plain.C / 8), twice.but(X=np.tile(twice.X / 2, 2)))
    return delivered(earlier=(earlier[problem.seed % 3],), refit=True).make(problem)


_REFITTED = Special(_refitted, lambda problem: problem.delivery.refit)

refit_forgets = claim(
    "refit-forgets",
    "A second fit of one object is accepted like a fresh one.",
    "Whatever the first fit cached or accumulated belongs to other rows, labels or another C.",
    _REFITTED,
    Given.REFIT,
    after=(HISTORY_FREE,),
    roughen=_few_rows,
)

clone_fits_afresh = claim(
    "clone-fits-afresh",
    "A clone of a fitted estimator keeps its settings, and its fit is accepted.",
    "Cross-validation fits only clones. A constructor that changes an argument, or a `get_params` "
    "that omits one, gives them other settings.",
    _REFITTED.then(asking(Question.CLONED)),
    Given.CLONING,
    after=(HISTORY_FREE,),
    count=6,
    roughen=_few_rows,
)


# The default gamma


def _by_its_own_gamma(solver: Solver, problem: Problem) -> None:
    """Worked out here and not beforehand, because shrinking changes X."""
    X, scaled = problem.X, problem.delivery.question is Question.GAMMA_SCALE
    assume(problem.kernel and X.var() > 0)
    assert problem.kernel
    kernel = replace(problem.kernel, gamma=1 / (problem.d * (float(X.var()) if scaled else 1)))
    posed = problem.but(kernel=kernel)
    assume(kernel.gram(X, X).max() <= LARGEST_KERNEL_VALUE and not posed.obstacle)
    is_accepted(solver, posed)


_OWN_GAMMA = (Given.KERNEL, Given.ROWS, Given.EXACTING)

gamma_scale = claim(
    "gamma-scale",
    'Left at "scale", gamma is 1 over the number of columns times the variance of all of X.',
    "Every other claim gives gamma as a number, so only this one takes the path that most users "
    "do. It runs whenever that is the solver's setting.",
    asking(Question.GAMMA_SCALE),
    *_OWN_GAMMA,
    Given.GAMMA_SCALE,
    law=_by_its_own_gamma,
    suite=OWN_SETTINGS,
    formula=r"\gamma = \frac{1}{d \cdot \mathrm{variance}}",
)

gamma_auto = claim(
    "gamma-auto",
    'Left at "auto", gamma is 1 over the number of columns.',
    "It runs whenever that is the solver's setting.",
    asking(Question.GAMMA_AUTO),
    *_OWN_GAMMA,
    Given.GAMMA_AUTO,
    law=_by_its_own_gamma,
    suite=OWN_SETTINGS,
    formula=r"\gamma = \frac{1}{d}",
)

gamma_scale_sparse = claim(
    "gamma-scale-sparse",
    'For a CSR matrix, "scale" takes the variance of all the cells, the empty ones included.',
    "The variance of the stored entries alone is another number.",
    asking(Question.GAMMA_SCALE).then(delivered(layout=Layout.CSR)),
    *_OWN_GAMMA,
    Given.GAMMA_SCALE,
    Given.SPARSE,
    law=_by_its_own_gamma,
    after=(gamma_scale.id, sparse_input.id),
    roughen=_with_gaps,
)


# Misuse


def _outlives_it(solver: Solver, problem: Problem) -> None:
    """If the process dies or hangs, the laws of every call say so."""
    solver(problem)


def _misuse(claim_id: str, what: str, why: str, question: Question, *features: Given) -> Claim:
    statement = f"{what} may raise an exception, but does not kill the process or hang it."
    given = (Given.MISUSE, *features)
    return claim(claim_id, statement, why, asking(question), *given, law=_outlives_it, count=3)


outlives_one_class = _misuse(
    "outlives-one-class",
    "Fitting rows that all have one label",
    "A fold of a cross-validation can hold a single class, and compiled code that looks for a "
    "second one reads past its arrays.",
    Question.ONE_CLASS,
    Given.CLASSES,
)

outlives_nan = _misuse(
    "outlives-nan",
    "A NaN in X, when fitting or predicting,",
    "Every comparison with NaN is false, so a search for the best row finds none, and a loop that "
    "waits for a small error never ends.",
    Question.NAN,
)

outlives_wrong_width = _misuse(
    "outlives-wrong-width",
    "Predicting rows with too few or too many columns",
    "Compiled code that trusts the width reads past the end of w or of the row.",
    Question.WRONG_WIDTH,
    Given.SCORES,
)
