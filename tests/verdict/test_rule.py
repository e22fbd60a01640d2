"""Every clause of the rule has a fault that it alone catches, from just the size in the docs."""

import math
from fractions import Fraction

import numpy as np
import pytest

from hingecheck.claims import catalogue
from hingecheck.claims.law import Undecided, Violation
from hingecheck.claims.solver import Rulebook, Solver
from hingecheck.kinds import KernelName
from hingecheck.solvers.protocol import Reply
from hingecheck.verdict.bracket import Bracket, bracket
from hingecheck.verdict.certificate import Certificate
from hingecheck.verdict.formulation import Bias, Formulation, Kernel, Loss
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Accuracy, Rule

t = 1e-3
SQUARED, PENALISED = Formulation(loss=Loss.SQUARED_HINGE), Formulation(bias=Bias.PENALISED)


def line(x, y, C, **more):
    return Problem(np.array(x)[:, None], y, C, **more)


def answer(w, b, *alpha):
    return Answer(np.array([float(w)]), float(b), np.array(alpha, float) if alpha else None)


PAIR = line([-1, 1], [-1, 1], 1)
TWINS = line([-1, -1, 1, 1], [-1, -1, 1, 1], 10)
FROM_THE_ORIGIN = line([0, 2], [-1, 1], 10)  # the first α is no part of w
WITH_FAR_ROWS = line([-2, -1, 1, 2], [-1, -1, 1, 1], 10)
WITH_A_TIE = line([-1, 1, 0, 0], [-1, 1, -1, 1], 1)

# The clause, the problem, its optimum with a fault of size s, and the largest s that is forgiven.
FAULTS = {
    "w too short": ("objective", PAIR, lambda s: answer(1 - s, 0), math.sqrt(1 + 6 * t) - 1),
    "w too long": ("objective", PAIR, lambda s: answer(1 + s, 0), math.sqrt(1 + 2 * t) - 1),
    "b off": ("objective", PAIR, lambda s: answer(1, s), 2 * t),
    "α negative": ("box", TWINS, lambda s: answer(1, 0, -s, 0.5 + s, 0.5, 0), t),
    "α above C": (
        "box",
        TWINS.but(C=0.3),
        lambda s: answer(1, 0, 0.3 + s, 0.2 - s, 0.25, 0.25),
        0.3 * t,
    ),
    "α on a row of weight 0": (
        "box",
        TWINS.but(C=0.75, weights=np.array([0.0, 1, 1, 1])),
        lambda s: answer(1, 0, s, 0.5 - s, 0.5, 0),
        0.75 * t,
    ),
    "negatives heavier": ("balance", FROM_THE_ORIGIN, lambda s: answer(1, -1, 0.5 + s, 0.5), t),
    "positives heavier": ("balance", FROM_THE_ORIGIN, lambda s: answer(1, -1, 0.5 - s, 0.5), t),
    "α gives another w": ("w", PAIR, lambda s: answer(1, 0, 0.5 - s, 0.5 - s), math.sqrt(t / 2)),
    "α gives another b": (
        "w",
        FROM_THE_ORIGIN.but(form=PENALISED),
        lambda s: answer(1, -1, 1.5 - s, 0.5),
        2 * math.sqrt(t),
    ),
    "α beyond the margin": (
        "beyond",
        WITH_FAR_ROWS,
        lambda s: answer(1, 0, s, 0.5 - 2 * s, 0.5 - 2 * s, s),
        t / (2 * (1 - t)),
    ),
    "α below C inside": (
        "inside",
        WITH_A_TIE,
        lambda s: answer(1, 0, 0.5, 0.5, 1 - s, 1 - s),
        2.5 * t / (1 - t),
    ),
    "α below 2Cξ": (
        "inside",
        WITH_A_TIE.but(form=SQUARED),
        lambda s: answer(0.8, 0, 0.4, 0.4, 2 - 2 * s, 2 - 2 * s),
        t + math.sqrt(2.4 * t),
    ),
    "α above 2Cξ": (
        "inside",
        WITH_A_TIE.but(form=SQUARED, C=2),
        lambda s: answer(8 / 9, 0, 4 / 9, 4 / 9, 4 + 4 * s, 4 + 4 * s),
        t + math.sqrt(20 / 9 * t),
    ),
}
LAWS = {
    "objective": "optimal",
    **dict.fromkeys(("box", "balance", "w"), "dual-problem"),
    **dict.fromkeys(("beyond", "inside"), "kkt-three-cases"),
}


def rule_for(problem, found=None):
    return Rule(problem, found or bracket(problem), Accuracy.STANDARD, forgives_rounding=False)


def broken_clauses(rule, given):
    holds = {"objective": rule.optimal(given)}
    if given.alpha is not None:
        beyond, inside = rule.slackness(given)
        terms = (rule.imbalance(given), rule.mismatch(given), beyond.sum(), inside.sum())
        within = (term <= rule.allowance for term in terms)
        holds |= zip(("balance", "w", "beyond", "inside"), within, strict=True)
        holds["box"] = not rule.outside_box(given)
        assert rule.accepts_alpha(given) == all(holds.values())
    return {clause for clause in holds if not holds[clause]}


def run_law(claim_id, rule, given):
    rules = Rulebook(rule.accuracy, {rule.problem: rule.bracket}, rule.forgives_rounding)
    solver = Solver(lambda _: Reply(given), rules)
    catalogue.named(claim_id).law.check(solver, rule.problem)


def broken_laws(rule, given):
    broken = set()
    for claim_id in {"optimal"} if given.alpha is None else set(LAWS.values()):
        try:
            run_law(claim_id, rule, given)
        except Violation:
            broken.add(claim_id)
    return broken


@pytest.mark.parametrize("name", FAULTS)
def test_one_clause_alone_catches_a_fault_and_from_the_stated_size(name):
    clause, problem, faulty, size = FAULTS[name]
    rule, forgiven, refused = rule_for(problem), faulty(size * 0.99999), faulty(size * 1.00001)
    assert broken_clauses(rule, forgiven) == broken_laws(rule, forgiven) == set()
    assert (broken_clauses(rule, refused), broken_laws(rule, refused)) == ({clause}, {LAWS[clause]})


def test_the_two_kinds_of_slackness_share_one_allowance():
    problem = line([-2, -1, 1, 2, 0, 0], [-1, -1, 1, 1, -1, 1], 1)
    rule, s = rule_for(problem), 1.5 * t  # each kind is 3/5 of the allowance
    both = answer(1, 0, s, 0.5 - 2 * s, 0.5 - 2 * s, s, 1 - s, 1 - s)
    assert all(term.sum() < rule.allowance for term in rule.slackness(both))
    assert not rule.accepts_alpha(both) and broken_laws(rule, both) == {"kkt-three-cases"}


def test_the_box_names_the_rows_outside_it():
    rule = rule_for(TWINS.but(C=0.3))
    assert rule.outside_box(answer(1, 0, 0.3, 0, -0.1, 0.4)) == [2, 3]
    assert rule.outside_box(answer(1, 0, 0.3, 0, 0.1, 0.4)) == [3]


@pytest.mark.parametrize("b", [1e-12, -1e-12])
def test_without_a_b_any_b_is_refused_although_it_costs_nothing(b):
    rule = rule_for(PAIR.but(C=0.125, form=Formulation(bias=Bias.NONE)))
    assert rule.objective(answer(0.25, b)) == rule.objective(answer(0.25, 0))
    assert broken_laws(rule, answer(0.25, 0)) == set()
    assert rule.optimal(answer(0.25, b)) is False


def test_only_a_free_b_asks_for_balance():
    rule = rule_for(FROM_THE_ORIGIN.but(form=PENALISED))
    assert broken_clauses(rule, answer(1, -1, 1.5, 0.5)) == set()


def test_a_wide_bracket_passes_against_its_lower_end_and_fails_against_its_upper():
    wide = rule_for(PAIR, Bracket(Fraction(1, 2), Fraction(2), answer(2, 0)))
    verdicts = [wide.optimal(answer(w, 0)) for w in (1, 1.01, 2.001, 2.01)]
    assert verdicts == [True, None, None, False]


def test_an_undecided_answer_is_neither_accepted_nor_failed():
    wide = rule_for(PAIR, Bracket(Fraction(1, 2), Fraction(2), answer(2, 0)))
    with pytest.raises(Undecided):
        run_law("optimal", wide, answer(1.5, 0))
    certificate = Certificate.of(wide, answer(1.5, 0))
    assert not certificate.accepted and not certificate.decided


@pytest.mark.parametrize(
    ("accuracy", "tau", "epsilon"),
    [
        (Accuracy.APPROXIMATE, 1e-3, 2**-23),
        (Accuracy.STANDARD, 1e-3, 2**-23),
        (Accuracy.STRICT, 1e-6, 2**-23),
        (Accuracy.EXACT, 1e-9, 2**-52),
    ],
)
def test_the_tolerance_grows_with_the_radius_and_the_objective_up_to_a_cap(accuracy, tau, epsilon):
    def tolerance(upper, **changes):
        problem = Problem([[3, 4], [0, 1]], [-1, 1], 1, **changes)
        return float(Rule(problem, Bracket(Fraction(1), Fraction(upper), answer(0, 0)), accuracy).t)

    assert tolerance(7) == tau + epsilon * 25 * 7
    assert tolerance(7, form=PENALISED) == tau + epsilon * 26 * 7
    assert tolerance(10**20) == tau + 0.01


def test_a_kernel_adds_its_rounding_to_the_tolerance_up_to_a_cap():
    problem = WITH_FAR_ROWS.but(kernel=Kernel(KernelName.RBF, 1.0))
    rounding = problem.kernel.rounding(problem.X, problem.features)
    for upper, added in ((10**6, 4 * 10**6 * rounding), (10**20, 0.01)):
        assert rule_for(problem, Bracket(Fraction(1), Fraction(upper), answer(0, 0))).t == t + added


def test_the_derived_bounds_have_their_stated_values():
    rule = rule_for(PAIR, Bracket(Fraction(2), Fraction(3), answer(0, 0)))
    worst = 3 * (1 + 2 * t) / (1 - t) ** 2
    assert float(rule.worst_objective) == pytest.approx(worst, rel=1e-12)
    assert rule.drift == pytest.approx(math.sqrt(2 * (worst - 2)) + t * math.sqrt(2 * worst))
    assert rule.excess(answer(6, 0)) == 18 / 3 - 1


def test_the_duals_cap_and_ridge_follow_the_loss_and_a_row_without_cost_has_no_alpha():
    costs = np.array([0, 0.25, 4])
    assert np.array_equal(Formulation().loss_function.dual_terms(costs), [costs, [0, 0, 0]])
    assert np.array_equal(
        SQUARED.loss_function.dual_terms(costs), [[0, np.inf, np.inf], [0, 2, 1 / 8]]
    )
    alpha, slack = SQUARED.loss_function.multipliers(np.array([5.0, 3, -1]), costs)
    assert (alpha.sum(), slack.sum()) == (3, 6)
    assert rule_for(PAIR).objective_bounds(answer(2, 0)) == (2, 2)


def bracket_from(monkeypatch, problem, *proposals):
    offered = [(given.w, given.b, given.alpha) for given in proposals]
    monkeypatch.setattr(Formulation, "solutions", lambda *_: iter(offered))
    return bracket(problem)


def test_a_bracket_keeps_the_best_of_each_bound_and_passes_over_nan(monkeypatch):
    poor, good_w, good_alpha = (
        answer(0.5, 0, 0.125, 0.125),
        answer(1, 0, 0, 0),
        answer(3, 0, 0.25, 0.25),
    )
    found = bracket_from(monkeypatch, PAIR, answer(np.nan, 0), poor, good_w, good_alpha, poor)
    assert (found.lower, found.upper) == (Fraction(3, 8), Fraction(1, 2))
    assert (*found.best.w, *found.best.alpha) == (1, 0.25, 0.25)


@pytest.mark.parametrize(("width", "goes_on"), [(0.99e-9, False), (1.01e-9, True)])
def test_a_bracket_stops_at_a_relative_width_of_one_in_a_billion(monkeypatch, width, goes_on):
    near, exact = (answer(w, 0, 0.5, 0.5) for w in (1 + width / 2, 1))
    assert (bracket_from(monkeypatch, PAIR, near, exact).upper == Fraction(1, 2)) == goes_on


@pytest.mark.parametrize("short", [1e-15, 1e-12, 1e-9])
def test_a_margin_a_hair_short_of_one_is_stretched_when_c_is_huge(monkeypatch, short):
    proposal = answer(1 - short, 3 * (short - 1), 0.5, 0.5)
    found = bracket_from(monkeypatch, line([2, 4], [-1, 1], 1e12), proposal)
    assert found.upper - found.lower < 11 * short


@pytest.mark.parametrize("s", [1e-6, 1e-3, 0.3])
def test_an_answers_distance_is_the_least_tolerance_that_accepts_it(s):
    """A b that is off by s is accepted from τ = s/2, and rows far outside do not pay for it."""
    assert s / 2 <= rule_for(WITH_FAR_ROWS.but(C=1)).distance(answer(1, s)) <= 9 / 8 * s / 2


def test_a_light_rows_alpha_gets_no_leeway_from_a_heavy_row():
    rule = rule_for(TWINS.but(C=0.1, weights=np.array([1.0, 1, 1, 10])))
    assert rule.outside_box(answer(1, 0, 0.1 * (1 + t / 2), 0, 0, 0)) == []
    assert rule.outside_box(answer(1, 0, 0.1 * (1 + 2 * t), 0, 0, 0)) == [0]
