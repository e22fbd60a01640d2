"""The specification dies with the code that it checks."""

import ast
import inspect
import sys
from contextlib import suppress
from itertools import pairwise, product

import numpy as np
import pytest

from hingecheck.claims import catalogue
from hingecheck.claims.claim import Evidence
from hingecheck.learning import book
from hingecheck.properties import _exact, _sampling
from hingecheck.reference import (
    hard_margin,
    interior_point,
    kernel,
    leave_one_out,
    logistic,
    losses,
    oracle,
    perceptron,
    primal,
    zero_one,
)

TOPICS = book.mathematics()
PROOFS = {
    check.__name__: check
    for topic in TOPICS
    for claim in topic.claims
    for evidence, check in claim.checks
    if evidence is Evidence.PROOF
}


def forget_optima():
    _exact.example.cache_clear()
    _exact._solve.cache_clear()


@pytest.fixture(autouse=True)
def no_wrong_optimum_is_kept():
    yield
    forget_optima()


def fails(check):
    try:
        check()
    except AssertionError:
        return True
    return False


def hinge(t):
    return np.maximum(0, 1 - t)


COUNTS = ["forced_errors", "support_bound", "xi_alpha_bound", "radius_margin_bound"]
ABOUT_ZERO_ONE = {
    "above_on_every_piece",
    "the_gap_on_every_piece",
    "the_supremum_is_one_and_is_not_reached",
    "the_other_two_never_rise",
    "flat_and_not_convex",
}
ABOUT_SQUARED = {"a_parabola_about_one", "the_squared_boundary_in_closed_form"}
ABOUT_LOGISTIC = {"its_slope_never_vanishes"}
ABOUT_MARGINS = {
    "a_step_along_w_reaches_the_boundary",
    "the_dual_comes_from_the_lagrangian",
    "randomly_signed_rows_mostly_cancel",
}
ABOUT_HINGE = set(PROOFS) - ABOUT_SQUARED - ABOUT_LOGISTIC - ABOUT_MARGINS - {"flat_and_not_convex"}


@pytest.mark.parametrize(
    ("module", "name", "proofs"),
    [
        (losses, "hinge", ABOUT_HINGE),
        (losses, "zero_one", ABOUT_ZERO_ONE),
        (losses, "squared", ABOUT_SQUARED),
        (losses, "logistic", ABOUT_LOGISTIC),
        (primal, "margins", ABOUT_MARGINS),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_replacing_a_function_fails_every_proof_about_it(monkeypatch, module, name, proofs):
    monkeypatch.setattr(module, name, lambda *given: np.asarray(given[module is primal]) ** 3 - 42)
    assert [proof for proof in proofs if not fails(PROOFS[proof])] == []


@pytest.mark.parametrize(
    ("name", "slip", "proof"),
    [
        ("hinge", lambda t: hinge(t + 1), "above_on_every_piece"),
        ("hinge", lambda t: hinge(t) ** 2, "each_row_costs_its_hinge_at_best"),
        ("hinge", lambda t: hinge(t) * 1.001, "it_is_feasible_and_nothing_smaller_is"),
        ("hinge", lambda t: abs(1 - t), "the_wall_is_the_limit"),
        ("hinge", lambda t: np.minimum(hinge(t), 10**6), "two_lines_meet_in_a_kink"),
        ("zero_one", lambda t: np.where(t < 0, 1, 0), "the_gap_on_every_piece"),
        ("squared", lambda t: (1 - t) ** 2 / 2, "the_squared_boundary_in_closed_form"),
        ("logistic", lambda t: np.logaddexp(0, 1 - t), "its_slope_never_vanishes"),
    ],
)
def test_a_slip_in_a_loss_fails_a_proof(monkeypatch, name, slip, proof):
    monkeypatch.setattr(losses, name, slip)
    assert fails(PROOFS[proof])


@pytest.mark.parametrize(
    ("name", "rewritten", "proof"),
    [
        ("hinge", lambda t: np.where(t < 1, 1 - t, 0), "each_row_costs_its_hinge_at_best"),
        ("hinge", lambda t: (abs(1 - t) + 1 - t) / 2, "the_gap_is_a_sum_of_kkt_terms"),
        ("zero_one", lambda t: 1 - (np.asarray(t) > 0), "the_gap_on_every_piece"),
        ("squared", lambda t: np.square(t - 1), "a_parabola_about_one"),
        ("logistic", lambda t: np.log1p(np.exp(-t)), "its_slope_never_vanishes"),
    ],
)
def test_the_same_loss_written_another_way_is_proved(monkeypatch, name, rewritten, proof):
    monkeypatch.setattr(losses, name, rewritten)
    PROOFS[proof]()


@pytest.mark.parametrize("name", COUNTS)
@pytest.mark.parametrize(
    "change",
    [lambda value, X: 0, lambda value, X: len(X), lambda value, X: value + 1],
    ids=["none", "all", "one-more"],
)
def test_a_leave_one_out_count_is_held_from_both_sides(monkeypatch, name, change):
    right = getattr(leave_one_out, name)
    monkeypatch.setattr(leave_one_out, name, lambda X, *rest: change(right(X, *rest), X))
    about = [
        check
        for topic in TOPICS
        for claim in topic.claims
        for evidence, check in claim.checks
        if evidence is Evidence.PROPERTY and name in check.__wrapped__.__code__.co_names
    ]
    assert any(map(fails, about))


def changing(module, name, change):
    """Passes a function's result through `change`, wherever it has been imported."""
    right = getattr(module, name)

    def wreck(patch):
        for user in [used for title, used in sys.modules.items() if title.startswith("hingecheck")]:
            if vars(user).get(name) is right:
                patch.setattr(user, name, lambda *given, **how: change(right(*given, **how)))

    return name, wreck


def with_alpha(change):
    """A wrong optimum. The reference's objective would refuse it, so it stands for that check."""

    def spoil(fit):
        object.__setattr__(fit, "alpha", change(fit.alpha, fit.C))

    return "alpha", lambda patch: patch.setattr(_exact.Optimum, "__post_init__", spoil)


def in_w(change):
    return lambda fit: (change(fit[0]), *fit[1:])


WRECKS = [
    changing(losses, "hinge", lambda loss: 3 * loss + 1),
    changing(losses, "hinge", lambda loss: 1 - 3 * loss),
    changing(primal, "margins", lambda m: -m),
    changing(primal, "margins", lambda m: 3 * m + 1),
    changing(primal, "margins", lambda m: 0 * m + 1),
    with_alpha(lambda alpha, C: alpha * np.arange(len(alpha))),
    with_alpha(lambda alpha, C: alpha / 3),
    with_alpha(lambda alpha, C: 3 * alpha + C),
    with_alpha(lambda alpha, C: C - alpha),
    with_alpha(lambda alpha, C: alpha / (100 * C * C)),
    changing(losses, "hinge", lambda loss: -loss - 1),
    changing(losses, "zero_one", lambda loss: 1 - 2 * loss),
    ("squared", lambda patch: patch.setattr(losses, "squared", lambda t: 1 - np.asarray(t) ** 3)),
    changing(losses, "logistic", lambda loss: 1 - 2 * loss),
    changing(primal, "bias_interval", lambda ends: (ends[0] - 5, ends[1] + 3)),
    changing(primal, "slack_objective", lambda value: -1),
    changing(primal, "slack_objective", lambda value: np.inf),
    changing(primal, "subgradient", in_w(lambda g: -g)),
    changing(leave_one_out, "held_out_margins", lambda m: -m),
    changing(leave_one_out, "held_out_margins", lambda m: 0 * (m > 0).astype(object) - 9),
    changing(zero_one, "minimise", lambda line: (line[0] + 1, -line[1], line[2])),
    changing(zero_one, "directions", lambda found: list(found)[::2]),
    *(
        changing(leave_one_out, name, change)
        for name in COUNTS
        for change in (lambda count: -1, lambda count: 99 * count + 1)
    ),
    changing(kernel, "scores", lambda scores: -scores),
    changing(oracle, "constrained", in_w(lambda w: 2 * w)),
    *(
        changing(solver, "fit", in_w(lambda w: -w))
        for solver in (hard_margin, interior_point, logistic, perceptron)
    ),
    changing(logistic, "fit", lambda fit: (*fit[:2], 0 * fit[2])),
]


def links(test):
    """a ≤ b ≤ c as a ≤ b and b ≤ c. A chain of == says one thing, and stays whole."""
    if not isinstance(test, ast.Compare) or all(isinstance(sign, ast.Eq) for sign in test.ops):
        return [test]
    sides = pairwise([test.left, *test.comparators])
    return [ast.Compare(a, [sign], [b]) for sign, (a, b) in zip(test.ops, sides, strict=True)]


class Recording(ast.NodeTransformer):
    """Turns each part of `assert a and b` into a call that notes a failure, and goes on."""

    def __init__(self):
        self.parts = {}

    def visit_FunctionDef(self, node):
        self.standing = (
            self.parts.setdefault(node.name, set()) if not node.col_offset else self.standing
        )
        return self.generic_visit(node)

    def visit_Assert(self, node):
        both = isinstance(node.test, ast.BoolOp) and isinstance(node.test.op, ast.And)
        parts = node.test.values if both else [node.test]
        texts = [ast.unparse(link) for part in parts for link in links(part)]
        self.standing.update(texts)
        return ast.parse("\n".join(f"record({text!r}, {text})" for text in texts)).body


class AllFell(Exception):
    pass


def on_edge_cases(*domains):
    def quantify(holds):
        def check():
            for values in product(*(domain.always() for domain in domains)):
                with suppress(ArithmeticError, ValueError):
                    holds(*values)

        check.__name__ = holds.__name__
        return check

    return quantify


def recorded(monkeypatch, topic):
    """A copy of the topic that records, and the assertions of each of its checks."""
    recording, copy = Recording(), type(sys)("hingecheck.recorded")
    tree = ast.fix_missing_locations(recording.visit(ast.parse(inspect.getsource(topic.module))))
    monkeypatch.setattr(_sampling, "for_all", on_edge_cases)
    monkeypatch.setitem(sys.modules, copy.__name__, copy)
    exec(compile(tree, topic.module.__file__, "exec"), vars(copy))
    checks = [check for claim in catalogue.claims_in(copy) for _, check in claim.checks]
    return copy, {check: recording.parts[check.__name__] for check in checks}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("topic", TOPICS, ids=lambda topic: topic.module.__name__.split(".")[-1])
def test_every_assertion_fails_when_something_is_wrecked(monkeypatch, topic):
    copy, checks = recorded(monkeypatch, topic)

    def record(text, holds):
        if not holds:
            standing.discard(text)
        if not standing:
            raise AllFell

    copy.record = record
    # Each wreck goes first to the checks that name its target, which saves most of the time.
    for named_only, (target, wreck) in product((True, False), WRECKS):
        with monkeypatch.context() as patch:
            # Unchecked, or every assertion would owe its failure to that check.
            patch.setattr(_exact.Optimum, "__post_init__", lambda fit: None)
            forget_optima()
            wreck(patch)
            for check, standing in checks.items():
                if standing and (target in str(standing) or not named_only):
                    with suppress(Exception):  # a crash is not the assertion's doing
                        check()
    never_failed = [f"{check.__name__}: {text}" for check in checks for text in checks[check]]
    assert not never_failed, "\n".join(never_failed)
