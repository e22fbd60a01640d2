"""Losses.

A point with label y = ±1 and score f = w·x + b has the margin t = y·f. A loss says what that margin
costs. The hinge is h(t) = max(0, 1 − t).
"""

import math
from fractions import Fraction
from itertools import pairwise, product

import numpy as np

from hingecheck.claims.claim import Cells, Claim, Status
from hingecheck.properties._exact import Exact, Optimum, fractions, signed_errors
from hingecheck.properties._plots import Figure, curves
from hingecheck.properties._sampling import for_all, optima, positives, rationals, steps
from hingecheck.reference import Array, logistic, losses
from hingecheck.reference.primal import margins

CHAPTER = 1


def _hinge(t: Exact) -> Fraction:
    return Fraction(losses.hinge(fractions([t]))[0])


def _overcharge(t: Exact) -> Exact:
    return _hinge(t) - int(losses.zero_one(fractions([t]))[0])


hinge_pieces = Claim(
    "hinge-pieces",
    Status.HOLDS,
    "The hinge is 0 from t = 1 on, and 1 − t below. It is convex, with slopes −1 and 0.",
    "It is the larger of two lines (12.28, 12.29), which cross at t = 1 and make a kink there. A "
    "chord of the hinge lies above both lines, and so above the hinge.",
    formula=r"h(t) = \max(0,\ 1 - t)",
)


@hinge_pieces.proof
def two_lines_meet_in_a_kink() -> None:
    from hingecheck.properties._algebra import equal, h, p

    assert equal(h(1 - p), p) and h(1) == 0 and h(1 + p) == 0


@hinge_pieces.proof
def chords_lie_above_it() -> None:
    from hingecheck.properties._algebra import equal, h, nonnegative, p, pieces, q, share

    for t in pieces():
        assert equal(h(t), 0) or equal(h(t), 1 - t)
    for s, t in product(pieces(p), pieces(q)):
        chord, between = share * h(s) + (1 - share) * h(t), share * s + (1 - share) * t
        assert nonnegative(chord) and nonnegative(chord - (1 - between))


@hinge_pieces.property
@for_all(rationals, rationals)
def the_reference_is_that_function(s: Fraction, t: Fraction) -> None:
    assert _hinge(t) == (0 if t >= 1 else 1 - t)
    assert 2 * _hinge((s + t) / 2) <= _hinge(s) + _hinge(t)


hard_loss = Claim(
    "hard-loss",
    Status.HOLDS,
    "A loss of 0 from t = 1 on, and ∞ below, is the hard-margin constraint and the limit of C·h.",
    "An infinite price forbids a margin below 1, and that is all it does (12.30). The hinge is the "
    "same wall with a finite slope.",
    formula=r"t \geq 1 \Rightarrow C\,h(t) = 0; \quad t < 1 \Rightarrow \lim_{C \rightarrow "
    r"\infty} C\,h(t) = \infty",
)


@hard_loss.proof
def the_wall_is_the_limit() -> None:
    from hingecheck.properties._algebra import C, h, limit, p

    assert limit(C * h(1), C, "oo") == limit(C * h(1 + p), C, "oo") == 0
    assert limit(C * h(1 - p), C, "oo") == math.inf


@hard_loss.property
@for_all(rationals, positives)
def any_violation_can_be_priced_out(t: Fraction, budget: Fraction) -> None:
    C = budget * (t.denominator + 1)
    assert (C * _hinge(t) > budget) == (t < 1)


hinge_bounds_zero_one = Claim(
    "hinge-bounds-zero-one",
    Status.HOLDS,
    "The hinge is never below the zero-one loss, so the training errors are at most the total "
    "slack.",
    "A mistake has t ≤ 0 and so h ≥ 1, and elsewhere h ≥ 0. This counts a point on the boundary as "
    "a mistake, so it holds for any gentler way of breaking ties too.",
    formula=r"1[t \leq 0] \leq h(t) \quad \Rightarrow \quad \mathrm{errors} \leq \sum_i \xi_i",
)


@hinge_bounds_zero_one.proof
def above_on_every_piece() -> None:
    from hingecheck.properties._algebra import h, nonnegative, p, pieces, zero_one

    assert all(nonnegative(h(t) - zero_one(t)) for t in pieces())
    # It touches at both levels, so no smaller multiple of it is a bound.
    assert h(0) == zero_one(0) == 1 and h(1 + p) == zero_one(1 + p) == 0


@hinge_bounds_zero_one.property
@for_all(optima, steps)
def slack_bounds_the_errors_of_any_line(fit: Optimum, step: Array) -> None:
    w, b = fit.moved(step)
    m = margins(fit.X, fit.y, w, b)
    assert signed_errors(fit.X, fit.y, w, b) <= losses.zero_one(m).sum() <= losses.hinge(m).sum()


@hinge_bounds_zero_one.figure
def above_on_a_fine_grid() -> None:
    t = np.linspace(-50, 50, 2_000_001)
    assert np.all(losses.hinge(t) >= losses.zero_one(t))


@hinge_bounds_zero_one.plot
def the_three_losses() -> Figure:
    """The hinge and the zero-one loss, with the gap shaded. The squared loss rises again past 1."""
    t = np.linspace(-2, 3, 501)
    both = {"zero-one": losses.zero_one(t), "hinge": losses.hinge(t)}
    with_squared = both | {"squared": losses.squared(t)}
    figure = curves(t, both, with_squared, xlabel="margin t", ylabel="loss")
    figure.axes[0].fill_between(t, both["zero-one"], both["hinge"], color="0.88")
    for axes in figure.axes:
        axes.set_ylim(-0.1, 4)
    return figure


hinge_tight = Claim(
    "hinge-tight",
    Status.HOLDS_IF,
    "If a tie counts as a mistake, the hinge equals the zero-one loss exactly at t = 0 and t ≥ 1.",
    "The gap is −t on the wrong side and 1 − t inside the band, where it nears 1 but never gets "
    "there. If a score of 0 is given to the positive class, a positive at t = 0 has a gap of 1.",
    usually="The bound is tight at t = 0 and for t ≥ 1.",
    formula=r"t \leq 0 \Rightarrow \mathrm{gap} = -t; \quad 0 < t < 1 \Rightarrow \mathrm{gap} = "
    r"1 - t",
    where="The gap is the hinge less the zero-one loss. The bound is tight where the gap is 0.",
)


@hinge_tight.proof
def the_gap_on_every_piece() -> None:
    from hingecheck.properties._algebra import equal, h, pieces, positive, zero_one

    t = pieces()
    gap = {piece: h(piece) - zero_one(piece) for piece in t}
    assert equal(gap[t.wrong], -t.wrong) and positive(gap[t.wrong])
    assert equal(gap[t.inside], 1 - t.inside) and positive(gap[t.inside])
    assert gap[t.on_boundary] == gap[t.on_margin] == gap[t.beyond] == 0


@hinge_tight.property
@for_all(rationals)
def equal_there_and_nowhere_else(t: Fraction) -> None:
    assert (_overcharge(t) == 0) == (t == 0 or t >= 1)


@hinge_tight.counterexample
def a_positive_on_the_boundary_may_count_as_right() -> None:
    """If a score of 0 predicts the positive class, a positive with f = 0 is no mistake, yet its
    hinge is 1.
    """
    X, y, w = fractions([[0]]), fractions([1]), fractions([1])
    assert losses.hinge(margins(X, y, w, 0)).sum() - signed_errors(X, y, w, 0) == 1


@hinge_tight.plot
def the_two_conventions() -> Figure:
    """At t = 0 the hinge meets the filled point, a tie counted wrong, and not the open one."""
    t = np.linspace(-1, 2, 601)
    figure = curves(
        t, {"zero-one": losses.zero_one(t), "hinge": losses.hinge(t)}, xlabel="t", ylabel="loss"
    )
    figure.axes[0].scatter([0, 0], [1, 0], c=["black", "white"], edgecolors="black", zorder=3)
    return figure


overcharge_peak = Claim(
    "overcharge-peak",
    Status.HOLDS_IF,
    "On t > −1 the gap to the zero-one loss stays below 1, and tends to 1 just right of 0.",
    "A barely correct point is charged almost a whole mistake. But a badly wrong one is "
    "overcharged by more: by 2 at t = −2, and without limit beyond.",
    usually="The gap is largest just right of 0.",
    formula=r"\sup_{t > -1} \left( h(t) - 1[t \leq 0] \right) = 1",
    where="Here sup is the least upper bound, which need not be reached.",
)


@overcharge_peak.proof
def the_supremum_is_one_and_is_not_reached() -> None:
    from hingecheck.properties._algebra import h, limit, p, pieces, positive, zero_one

    t = pieces()
    for piece in (-t.inside, *t[1:]):
        assert positive(1 - (h(piece) - zero_one(piece)))
    # As p grows, the margin inside the band nears 0 and the wrong one falls without limit.
    assert limit(h(t.inside) - zero_one(t.inside), p, "oo") == 1
    assert limit(h(t.wrong) - zero_one(t.wrong), p, "oo") == math.inf


@overcharge_peak.property
@for_all(rationals)
def below_one_exactly_right_of_minus_one(t: Fraction) -> None:
    assert (_overcharge(t) < 1) == (t > -1)


@overcharge_peak.counterexample
def a_bad_mistake_is_overcharged_more() -> None:
    """At t = −2 the hinge is 3 and the zero-one loss is 1, which is a gap of 2."""
    assert _hinge(-2) == 3 and _overcharge(-2) == 2


@overcharge_peak.plot
def the_gap() -> Figure:
    """The gap has a local peak just right of 0, and is larger still once t is below −1."""
    t = np.linspace(-2.5, 2, 451)
    return curves(
        t, {"hinge − zero-one": losses.hinge(t) - losses.zero_one(t)}, xlabel="t", ylabel="gap"
    )


hinge_unbounded_below = Claim(
    "hinge-unbounded-below",
    Status.FALSE,
    "The hinge is never below 0, and it grows without bound as the margin falls.",
    "Its minimum is h(1) = 0, so it is bounded below. The phrase is a misnomer for two true "
    "things: a margin above 1 earns nothing more, and a worse mistake always costs more.",
    usually="The hinge is unbounded below.",
    formula=r"h(t) \geq 0, \quad \lim_{t \rightarrow -\infty} h(t) = \infty",
)


@hinge_unbounded_below.proof
def bounded_below_and_not_above() -> None:
    from hingecheck.properties._algebra import equal, h, limit, nonnegative, p, pieces, q

    assert all(nonnegative(h(t)) for t in pieces())
    assert h(1 + p) == h(1) == 0
    assert equal(h(-p - q) - h(-p), q)
    assert limit(h(-p), p, "oo") == math.inf


@hinge_unbounded_below.property
@for_all(positives, positives)
def flat_on_the_right_and_linear_on_the_left(t: Fraction, further: Fraction) -> None:
    assert _hinge(1 + t) == _hinge(1 + t + further) == 0
    assert _hinge(1 - t - further) == _hinge(1 - t) + further


@hinge_unbounded_below.counterexample
def a_huge_margin_earns_no_negative_loss() -> None:
    """h(10⁹) = h(1) = 0, and no margin has a loss below that."""
    assert _hinge(10**9) == _hinge(1) == 0


@hinge_unbounded_below.plot
def the_floor_and_the_ramp() -> Figure:
    """It is the margin that has no lower bound. The loss has a floor."""
    t = np.arange(-8, 9)
    return curves(t, {"hinge": losses.hinge(t)}, xlabel="t", ylabel="loss")


loss_tables = Claim(
    "loss-tables",
    Status.FIGURE,
    "The hinge, the zero-one loss, their gap and the squared loss take the tabulated values.",
    "They show the gap closing at 0 and from 1 on, opening just right of 0, and the squared loss "
    "charging 81 for a point that is very right.",
    formula=r"h(t) = \max(0,\ 1 - t), \quad 1[t \leq 0], \quad (1 - t)^2",
)


@loss_tables.table
def hinge_against_zero_one() -> Cells:
    """The hinge and the zero-one loss."""
    t = fractions([-2, "-1/2", 0, "1/2", 1, 3])
    gap = map(_overcharge, t)
    return [
        ["t", *t],
        ["hinge", *losses.hinge(t)],
        ["zero-one", *losses.zero_one(t)],
        ["gap", *gap],
    ]


@loss_tables.table
def the_gap_near_zero() -> Cells:
    """Just right of 0."""
    t = ["1e-3", "1e-6", "1e-9"]
    return [["t", *t], ["gap", *(float(_overcharge(Fraction(margin))) for margin in t)]]


@loss_tables.table
def squared_against_hinge() -> Cells:
    """The squared loss."""
    t = fractions([-2, "1/2", 1, 3, 10])
    return [["t", *t], ["squared", *losses.squared(t)], ["hinge", *losses.hinge(t)]]


@loss_tables.figure
def the_values_are_as_tabulated() -> None:
    assert [" ".join(map(str, row)) for row in hinge_against_zero_one()[1:]] == [
        "hinge 3 3/2 1 1/2 0 0",
        "zero-one 1 1 1 0 0 0",
        "gap 2 1/2 0 1/2 0 0",
    ]
    assert the_gap_near_zero()[1] == ["gap", 0.999, 0.999999, 0.999999999]
    assert squared_against_hinge()[1] == ["squared", 9, Fraction(1, 4), 0, 4, 81]


squared_punishes_confidence = Claim(
    "squared-punishes-confidence",
    Status.HOLDS,
    "The squared loss rises for t > 1. The hinge and the zero-one loss never rise.",
    "As y² = 1, the squared error is (1 − t)²: a parabola about t = 1, which charges as much for "
    "overshooting a margin of 1 as for falling short of it.",
    formula=r"(y - f)^2 = (1 - t)^2",
)


@squared_punishes_confidence.proof
def a_parabola_about_one() -> None:
    from hingecheck.properties._algebra import equal, p, positive, real, run

    f, t = real("f"), real("t")
    assert all(equal(run(losses.squared, y * f), (y - f) ** 2) for y in (1, -1))
    assert equal(run(losses.squared, 1 + f), run(losses.squared, 1 - f))
    slope = run(losses.squared, t).diff(t)
    assert positive(slope.diff(t)) and positive(slope.subs(t, 1 + p))


@squared_punishes_confidence.proof
def the_other_two_never_rise() -> None:
    from hingecheck.properties._algebra import h, nonnegative, p, q, zero_one

    # Two margins in order, on each side of the one place where the loss changes its formula.
    for loss, joint in ((h, 1), (zero_one, 0)):
        for before, after in pairwise((-p - q, -p, 0, p, p + q)):
            assert nonnegative(loss(joint + before) - loss(joint + after))


@squared_punishes_confidence.property
@for_all(rationals, positives)
def only_it_can_rise(t: Fraction, more: Fraction) -> None:
    before, after = fractions([t]), fractions([t + more])
    assert losses.hinge(after) <= losses.hinge(before) and losses.zero_one(
        after
    ) <= losses.zero_one(before)
    assert t < 1 or losses.squared(after) > losses.squared(before)


logistic_dense = Claim(
    "logistic-dense",
    Status.HOLDS,
    "The logistic loss is never 0, so in its fit every row has α > 0.",
    "It only decays, like e^−t. Its slope is never 0 either, and a row's α is C times the size of "
    "that slope. In floating point, α still underflows to 0 at a very large margin.",
    formula=r"w = \sum_i \alpha_i y_i x_i, \quad \alpha_i = \frac{C}{1 + e^{m_i}} > 0",
    where="The logistic loss is log(1 + e^−t), where e is Euler's number.",
)


@logistic_dense.proof
def its_slope_never_vanishes() -> None:
    from sympy import exp

    from hingecheck.properties._algebra import equal, limit, positive, real, run

    t = real("t")
    loss = run(losses.logistic, t)
    assert equal(-loss.diff(t), 1 / (1 + exp(t))) and positive(-loss.diff(t))
    assert limit(loss, t, "oo") == 0  # so, as it always falls, it is always positive
    assert limit(loss / exp(-t), t, "oo") == 1


@logistic_dense.property
@for_all(optima)
def every_row_pulls(fit: Optimum) -> None:
    problem = fit.rounded
    X, y = problem.X, problem.y
    w, b, alpha = logistic.fit(X, y, problem.C)
    m = margins(X, y, w, b)
    assert np.all(alpha[m < 700] > 0)
    assert np.allclose(alpha, problem.C / 2 * (1 - np.tanh(m / 2)))  # C/(1 + e^m), which overflows
    assert np.allclose((alpha * y) @ X, w) and np.isclose(alpha @ y, 0)


huber_tail = Claim(
    "huber-tail",
    Status.HOLDS_IF,
    "The hinge has a constant slope in its tail, as Huber's loss does. Its slope jumps where "
    "Huber's ramps.",
    "Rounding the kink off over [1 − δ, 1] gives a one-sided Huber loss, within δ/2 of the hinge. "
    "Plain Huber's δ is fixed too, so the threshold is not what tells them apart.",
    usually="The hinge clips its slope like Huber's loss, at a fixed and not an adaptive "
    "threshold.",
    formula=r"0 \leq h(t) - h_\delta(t) \leq \frac{\delta}{2}",
    where="Huber's loss h_δ is the hinge with its kink replaced by a parabola of width δ.",
)


def _huber(t: Fraction, delta: Fraction) -> Fraction:
    shortfall = max(Fraction(0), 1 - t)
    return shortfall**2 / (2 * delta) if shortfall <= delta else shortfall - delta / 2


@huber_tail.proof
def the_tails_are_parallel() -> None:
    from hingecheck.properties._algebra import equal, h, nonnegative, p, q, run, share

    delta = q
    assert equal(h(1 - delta - p) - run(_huber, 1 - delta - p, delta), delta / 2)
    for t in (1 - delta, 1 - share * delta, 1, 1 + p):
        moved = h(t) - run(_huber, t, delta)
        assert nonnegative(moved) and nonnegative(delta / 2 - moved)


@huber_tail.property
@for_all(rationals, positives)
def smoothing_moves_it_by_half_delta_at_most(t: Fraction, delta: Fraction) -> None:
    assert 0 <= _hinge(t) - _huber(t, delta) <= delta / 2


@huber_tail.counterexample
def near_the_kink_the_slopes_differ() -> None:
    """At t = 99/100 the hinge is 1/100, and Huber's loss with δ = 1 is only 1/20000."""
    t = Fraction(99, 100)
    assert (_hinge(t), _huber(t, delta=Fraction(1))) == (Fraction(1, 100), Fraction(1, 20000))


@huber_tail.plot
def the_kink_and_the_ramp() -> Figure:
    """With δ = 1. The tails are parallel; the kink is not shared."""
    t = np.linspace(-1.5, 2, 141)
    both = {
        "hinge": losses.hinge(t),
        "Huber": np.array([_huber(margin, Fraction(1)) for margin in t]),
    }
    return curves(t, both, xlabel="t", ylabel="loss")
