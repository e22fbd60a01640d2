"""What a learner reads is checked like the code: numbers, data, quiz answers and experiments."""

import ast
import inspect
import re
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from hingecheck.claims import catalogue
from hingecheck.claims.claim import Evidence, Status
from hingecheck.learning import book, quiz
from hingecheck.learning.examples import illustrations
from hingecheck.learning.path import PATH, START
from hingecheck.properties import zero_one as counting
from hingecheck.properties._exact import count, example, fractions, solve
from hingecheck.reference import leave_one_out, losses, squared_loss, zero_one

CLAIMS = [claim for topic in book.mathematics() for claim in topic.claims]
NUMBER = r"−?(?:\d+e-?\d+|\d+(?:[/.]\d+)?|[½¼])"
# Not a factor or a divisor in a formula, and not an equation of the book.
QUOTED = re.compile(rf"(?<![\w./])(?!12\.\d\d){NUMBER}(?![\w/‖⁹]|[.,]\d)")


def value(text):
    return Fraction(text.replace("−", "-").replace("½", "1/2").replace("¼", "1/4"))


def quoted(text):
    """The numbers in a text, but for those that define a margin."""
    return set(map(value, QUOTED.findall(text))) - {-1, 0, 1}


def literals(check):
    """The numbers that a check writes out, such as 3, −2, "1e-8" and Fraction(9, 10)."""
    function = ast.parse(inspect.getsource(check)).body[0]
    found = set()
    for node in ast.walk(function):
        with suppress(ValueError, TypeError):
            is_fraction = isinstance(node, ast.Call) and ast.unparse(node.func) == "Fraction"
            found.add(Fraction(*map(ast.literal_eval, node.args if is_fraction else [node])))
    return found


def data(fits):
    return {number for fit in fits for number in (*fit.X.flat, fit.C, *fit.alpha)}


def checked_numbers(claim):
    """What its checks assert, what its examples hold, and what its tables compute."""
    cells = " ".join(cell for _, rows in book.tables(claim) for row in rows for cell in row)
    fits = [fit for shown in illustrations(claim) for fit in shown.fits]
    asserted = {number for _, check in claim.checks for number in literals(check)}
    return asserted | data(fits) | quoted(cells.replace("-", "−"))


def unchecked_numbers(claim):
    asked = [question for question in quiz.QUIZ if question.claim == claim.id]
    choices = [choice for question in asked for choice in question.choices]
    texts = [claim.statement, claim.why, claim.where, *(draw.__doc__ for draw in claim.plots)]
    texts += [choice.because for choice in choices]
    texts += [choice.says for choice in choices if choice.right]
    texts += [exercise.answer for exercise in quiz.EXERCISES if exercise.claim == claim.id]
    loose = quoted(" ".join(texts)) - quoted(" ".join(question.asks for question in asked))
    loose -= checked_numbers(claim) if loose else set()
    for _, check in claim.checks:
        for shown in illustrations(claim):
            if shown.id.endswith(f"-{check.__name__}"):
                loose |= quoted(shown.text) - literals(check) - data(shown.fits)
    return loose


def test_every_number_in_the_text_is_one_that_is_checked():
    loose = {claim.id: unchecked_numbers(claim) for claim in CLAIMS}
    assert {name: numbers for name, numbers in loose.items() if numbers} == {}
    claim = catalogue.named("loo-support-bound")
    assert unchecked_numbers(replace(claim, why="It makes 7/3 errors.")) == {Fraction(7, 3)}


def listed(pattern, text):
    return [found.split(", ") for found in re.findall(pattern, text)]


def test_the_data_in_an_examples_text_are_those_of_its_fits():
    many = rf"{NUMBER}(?:, {NUMBER})+"
    described = [shown for claim in CLAIMS for shown in illustrations(claim) if shown.fits]
    for shown in described:
        said = {
            "x": listed(rf"\bx = ({many})", shown.text),
            "y": listed(r"\by = ([−+](?:, [−+])+)", shown.text),
            "C": listed(rf"\bC = ({NUMBER})", shown.text),
            "α": listed(rf"α = \(({many})\)", shown.text),
        }
        said["y"] = [[f"{sign}1" for sign in signs] for signs in said["y"]]
        held = [{"x": [*f.X.flat], "y": [*f.y], "C": [f.C], "α": [*f.alpha]} for f in shown.fits]
        for name, lists in said.items():
            for numbers in lists:
                assert list(map(value, numbers)) in [fit[name] for fit in held], (shown.id, name)
        for name, rows in (("EIGHT", "eight-c-1"), ("NINE", "nine-c-1")):
            X = example(rows).X
            assert name not in shown.text or all((f.X[: len(X)] == X).all() for f in shown.fits)


def test_a_counterexample_that_is_one_svm_fit_is_shown():
    """The others are about a loss alone, or about several classes or another learner."""
    unshown = {
        claim.id
        for claim in CLAIMS
        for kind, check in claim.checks
        if kind is Evidence.COUNTEREXAMPLE and "fits" not in vars(check)
    }
    about_losses = {claim.id for claim in book.mathematics()[0].claims}
    assert unshown - about_losses == {"one-vs-rest", "perceptron-order"}
    assert all(catalogue.named(name).plots for name in unshown)


def test_a_count_of_errors_says_which_errors_it_counts():
    topics = {"Leave-one-out and generalisation", "The role of C", "Outliers"}
    claims = [claim for claim in CLAIMS if book.topic_of(claim).title in topics]
    texts = [claim.statement for claim in claims]
    texts += [shown.text for claim in claims for shown in illustrations(claim)]
    for text in texts:
        kinds = re.findall(r"(\S+) errors?\b(?! in training)", text)
        assert set(kinds) <= {"training", "leave-one-out", "forced", "those"}, text


def hinge(t):
    return losses.hinge(fractions([t]))[0]


def is_tight(t):
    return hinge(t) == losses.zero_one(fractions([t]))[0]


def dragged(distances, label=-1, C=1):
    """The fits to EIGHT and one more point, at each distance along the first axis."""
    return [example("eight-c-1").at(C).plus([L, 0], label) for L in fractions(distances)]


def bounds_the_forced_errors(counted):
    fits = map(example, ("gap", "eight-c-1-over-1000", "three", "five", "tetrahedron"))
    return all(count(counted(fit)) >= fit.forced_errors for fit in fits)


def truths():
    """Whether each choice of each question is true, by the question's claim."""
    grid = fractions([-2, "-1/2", 0, "1/2", 1, 3])
    parabola = np.array([(u, u * u) for u in 2 ** np.arange(9)])
    orders = len(counting._orders(parabola, counting._searched(parabola)))
    cheap, dear = example("more-errors-c-1-over-10"), example("more-errors-c-10")
    gap, nine, pair = example("surrogate-gap"), example("nine-c-1"), example("pair")
    fewest = zero_one.minimise(gap.X, gap.y)[0]
    low, high = (nine.value(nine.w, b) for b in nine.B)
    near, far = dragged([6, 20], label=1)
    squared = [squared_loss.fit(fit.rounded.X, fit.rounded.y) for fit in (near, far)]
    follows = -squared[1][1] / squared[1][0][0] > -squared[0][1] / squared[0][0][0]
    costs = [fit.slack()[-1] for fit in dragged([2, 3, 4, 5, 16, 17, 1000])]
    long, m = example("long-tetrahedron"), nine.margins()
    return {
        "hinge-unbounded-below": [hinge(100) < 0, hinge(100) == hinge(1) == 0, hinge(100) > 0],
        "hinge-tight": [
            all(map(is_tight, grid[grid > 0])),
            all(map(is_tight, grid[grid <= 0])),
            all(is_tight(t) == (t == 0 or t >= 1) for t in grid),
        ],
        "zero-one-combinatorial": [
            gap.errors(gap.b + Fraction(1, 100)) == gap.errors(gap.b - Fraction(1, 100)),
            fewest not in range(gap.n + 1),
            gap.errors() == fewest,
        ],
        "search-size": [orders == np.prod(range(1, 10)), orders == 72, orders > 2000],
        "lower-hinge-fewer-errors": [
            dear.errors() <= cheap.errors(),
            dear.errors() == cheap.errors(),
            dear.errors() > cheap.errors() and dear.slack().sum() < cheap.slack().sum(),
        ],
        "slack-equals-hinge": [
            not nine.slack().any(),
            list(nine.slack()) == [max(0, 1 - t) for t in m],
            nine.w @ nine.w / 2 + nine.C * nine.slack().sum() != nine.P,
        ],
        "slack-reading": [
            not np.maximum(0, -pair.margins() / 1000).any() and hinge("1/1000") > 0,
            any(max(0, -a) + max(0, -c) < max(0, -a - c) for a, c in pairwise(grid)),
            hinge("1/2") == 0,
        ],
        "solution-unique": [max(low, high) > nine.P, low != high, low == high == nine.P],
        "w-from-violators": [
            not pair.alpha[pair.margins() >= 1].any(),
            not nine.alpha[m > 1].any() and pair.alpha.all(),
            nine.alpha[m > 1].any(),
        ],
        "outlier-table": [follows, not near.agrees_with(far), not follows],
        "loss-stops-at-saturation": [
            len(set(costs)) == 1,
            max(costs) > 2 * 4,
            costs[0] < costs[1] < costs[2] > costs[3],
        ],
        "loo-narrow-counts": [
            bounds_the_forced_errors(lambda fit: fit.alpha > 0),
            bounds_the_forced_errors(lambda fit: fit.margins() < 1),
            bounds_the_forced_errors(lambda fit: fit.free),
        ],
        "all-support-means-overfit": [
            long.possible_errors > 0,
            count(long.alpha) == long.n,
            long.value(long.w, long.b) > long.P,
        ],
    }


def test_the_quiz_marks_the_true_answers_right_and_no_others():
    marked = {asked.claim: [choice.right for choice in asked.choices] for asked in quiz.QUIZ}
    assert marked == {name: list(map(bool, found)) for name, found in truths().items()}
    assert len(marked) == len(quiz.QUIZ) and all(sum(right) == 1 for right in marked.values())
    assert {claim.id for claim in CLAIMS if claim.status is Status.FALSE} <= marked.keys()


def edited(C=START.C, flip=(), move=None):
    """The starting points after a reader's edits. A move is a row and its new first coordinate."""
    X, y = fractions(START.X), START.y.astype(int)
    y[list(flip)] *= -1
    if move:
        X[move[0], 0] = Fraction(move[1])
    return solve(X, y, C)


def falls(values):
    return all(a >= b for a, b in pairwise(values)) and values[0] > values[-1]


def sharper_bound(fit):
    return leave_one_out.xi_alpha_bound(fit.X, fit.y, fit.w, fit.alpha)


def leftwards():
    return [edited(move=(8, Fraction(k, 4))) for k in range(18, -1, -1)]


def flipped():
    return [edited(flip=rows) for rows in ([2], [4, 7], [0, 8])]


EXPERIMENTS = {
    "hinge-pieces": lambda nine: falls([fit.slack()[8] for fit in leftwards()]),
    "zero-one-combinatorial": lambda nine: (
        (moved := edited(move=(8, 4))).errors() == nine.errors()
        and moved.slack().sum() != nine.slack().sum()
    ),
    "hinge-bounds-zero-one": lambda nine: all(f.errors() <= f.slack().sum() for f in flipped()),
    "slack-equals-hinge": lambda nine: edited(flip=[2]).w.any() and edited(flip=[2]).slack().any(),
    "two-forms-agree": lambda nine: nine.w @ nine.w / 2 + nine.C * nine.slack().sum() == nine.P,
    "hard-margin-problem": lambda nine: (
        not edited(flip=[8]).slack().any()
        and falls([-edited(flip=[8], move=(4, x)).w[0] for x in (1, 1.25, 1.5, 2)])
    ),
    "c-trades-margin": lambda nine: (
        (cheap := edited("0.1")).w[0] < nine.w[0] and cheap.slack().sum() > nine.slack().sum()
    ),
    "solution-unique": lambda nine: edited(1).B[0] < edited(1).B[1],
    "dual-problem": lambda nine: nine.alpha[nine.y > 0].sum() == nine.alpha[nine.y < 0].sum(),
    "kkt-three-cases": lambda nine: (
        falls(pulls := [fit.alpha[8] for fit in leftwards()]) and {nine.C, 2, 0} <= set(pulls)
    ),
    "drop-non-support": lambda nine: nine.alpha[7] == 0 and edited(move=(7, -3)).agrees_with(nine),
    "loo-support-bound": lambda nine: all(fit.alpha[fit.forced].all() for fit in flipped()),
    "xi-alpha": lambda nine: (
        (cheap := edited("0.01")).forced_errors <= sharper_bound(cheap) < count(cheap.alpha)
    ),
}


@pytest.mark.parametrize("lesson", PATH, ids=lambda lesson: lesson.claim)
def test_each_experiment_of_the_path_comes_out_as_it_says(lesson):
    assert EXPERIMENTS[lesson.claim](edited())
