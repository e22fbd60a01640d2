"""The shortcut accepts only what the rule does, so no verdict depends on which one decided."""

from collections import Counter

import numpy as np
import pytest

from hingecheck.problems.pool import pool
from hingecheck.verdict.bracket import bracket
from hingecheck.verdict.formulation import Bias, Formulation
from hingecheck.verdict.problem import Answer
from hingecheck.verdict.rule import LEVELS, Accuracy, Rule
from hingecheck.verdict.shortcut import evident


def disturbed(best, tau, rng):
    """From well inside the tolerance to well outside it, in w, b or α."""
    for size in (0, tau / 100, tau / 3, tau, 3 * tau, 30 * tau, tau**0.5):
        w, b, alpha = (
            x * (1 + size * rng.normal(size=np.shape(x))) for x in (best.w, best.b, best.alpha)
        )
        yield Answer(w, float(b))
        yield Answer(w, best.b, best.alpha)
        yield Answer(best.w, best.b, np.minimum(alpha, best.alpha.max()))
        yield Answer(best.w, best.b, alpha)


@pytest.mark.parametrize("bias", Bias)
@pytest.mark.parametrize("accuracy", [Accuracy.STANDARD, Accuracy.STRICT])
def test_it_accepts_right_answers_and_nothing_that_the_rule_rejects(bias, accuracy):
    rng, tau, seen = np.random.default_rng(0), LEVELS[accuracy][0], Counter()
    for plain in pool(3)[:30]:
        problem = plain.but(form=Formulation(bias=bias))
        rule = Rule(problem, bracket(problem), accuracy)
        seen["right"] += evident(problem, rule.bracket.best, tau).alpha
        for answer in disturbed(rule.bracket.best, tau, rng):
            found, verdict = evident(problem, answer, tau), rule.optimal(answer)
            assert verdict or not found.optimal
            assert not found.alpha or rule.accepts_alpha(answer)
            if found.bracket:
                assert found.bracket.lower <= rule.bracket.upper
                assert found.bracket.upper >= rule.objective(answer)
            seen["rejected"] += not verdict
            seen["without α"] += found.optimal and answer.alpha is None
    assert seen["right"] >= 28 and seen["rejected"] > 50 and seen["without α"] > 25
