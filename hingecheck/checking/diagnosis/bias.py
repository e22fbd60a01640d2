"""A right w with a wrong b, and the recipe that the b follows."""

from collections.abc import Callable

import numpy as np

from hingecheck.checking.diagnosis import causes
from hingecheck.checking.diagnosis.probes import Probes, View
from hingecheck.problems.traits import only_when, support
from hingecheck.reference import Array
from hingecheck.reference.primal import bias_interval
from hingecheck.reports.report import Diagnosis
from hingecheck.verdict.problem import Answer, Problem

# From y, the scores w·x, and which rows are support vectors.
Recipe = Callable[[Array, Array, Array], float]

RECIPES: dict[str, Recipe] = {
    "0": lambda y, f, sv: 0,
    "the mean of y − w·x over all support vectors": lambda y, f, sv: (y - f)[sv].mean(),
    "y − w·x at the first support vector": lambda y, f, sv: (y - f)[sv][0],
    "y − w·x at the last support vector": lambda y, f, sv: (y - f)[sv][-1],
    "the median of y − w·x over all support vectors": lambda y, f, sv: np.median((y - f)[sv]),
    "the mean of y − w·x over all rows": lambda y, f, sv: (y - f).mean(),
    "y − w·x at the first row": lambda y, f, sv: (y - f)[0],
    "midway between the extreme scores of the classes, as for a hard margin": (
        lambda y, f, sv: -(f[y > 0].min() + f[y < 0].max()) / 2
    ),
    "midway between the mean scores of the classes": (
        lambda y, f, sv: -(f[y > 0].mean() + f[y < 0].mean()) / 2
    ),
}


def mended(probes: Probes, view: View = lambda p, a: (p, a)) -> View:
    """The view, with each b replaced by the one that suits its w."""

    def with_the_best_b(problem: Problem, answer: Answer) -> tuple[Problem, Answer]:
        problem, answer = view(problem, answer)
        b = problem.form.best_b(problem, answer.w, probes.rule.optimum(problem).b)
        return problem, Answer(answer.w, b)

    return with_the_best_b


def is_to_blame(probes: Probes, problem: Problem, answer: Answer) -> bool:
    """Whether another b would take away most of the answer's excess."""
    return probes.excess(*mended(probes)(problem, answer)) < probes.excess(problem, answer) / 3


def with_a_right_w(probes: Probes) -> list[Problem]:
    """The wrong answers that another b would mend."""
    mend, wrong = mended(probes), probes.wrong if probes.plan.pose.form.free_b else ()
    return [p for p in wrong if probes.accepts(*mend(p, probes.answers[p]))]


def wrong_bias(probes: Probes) -> list[Diagnosis]:
    if not probes.wrong or with_a_right_w(probes) != probes.wrong:
        return []
    return describe_bias(probes, "w is right on every problem, and b is not.", say_when=True)


def always_zero(probes: Probes) -> list[Diagnosis]:
    """For when nothing explains its w. That b is missing can be seen all the same."""
    answers = probes.answers.values()
    only_w = any(a.w.any() for a in answers) and not any(a.b for a in answers)
    if not (probes.plan.pose.form.has_b and only_w):
        return []
    rest = causes.named(causes.REMAINDER, "Its w is not optimal even for that problem.")
    return [causes.named("no-bias", "b is always 0."), rest]


def describe_bias(probes: Probes, lead: str, say_when: bool) -> list[Diagnosis]:
    sentences = [lead, _recipe(probes)]
    optimum = probes.rule.optimum
    if when := say_when and only_when(probes.wrong, probes.answers, optimum):
        sentences.append(f"That goes wrong only when {when}.")
    return [causes.named("wrong-bias", " ".join(filter(None, sentences)))]


def _recipe(probes: Probes) -> str:
    answers = {problem: probes.answers[problem] for problem in probes.wrong}
    if not any(np.isfinite(answer.b) for answer in answers.values()):
        return "Where it fails, b is not a finite number."
    # Where α is not unique, neither are the support vectors that a recipe would use.
    telling = {p: a for p, a in answers.items() if _alpha_is_unique(probes, p)} or answers

    def share(recipe: Callable[[Problem, Answer], float]) -> float:
        tolerance = 0.1 if probes.plan.options.approximate else 0.01
        hits = [abs(recipe(p, a) - a.b) <= tolerance * (1 + abs(a.b)) for p, a in telling.items()]
        return float(np.mean(hits))

    def on_support(recipe: Recipe) -> Callable[[Problem, Answer], float]:
        def value(problem: Problem, answer: Answer) -> float:
            alpha = probes.rule(problem).bracket.best.alpha
            assert alpha is not None
            return recipe(problem.y, problem.features @ answer.w, support(problem, alpha)[0])

        return value

    def for_centred_data(problem: Problem, answer: Answer) -> float:
        low, high = bias_interval(problem.features - problem.features.mean(0), problem.y, answer.w)
        return float(np.clip(answer.b, low, high))

    shares = {name: share(on_support(recipe)) for name, recipe in RECIPES.items()}
    shares["right for the data moved to its mean, and not moved back"] = share(for_centred_data)
    best = max(shares, key=shares.__getitem__)
    return f"Where it fails, b is {best}." if shares[best] >= 0.9 and len(telling) > 2 else ""


def _alpha_is_unique(probes: Probes, problem: Problem) -> bool:
    alpha = probes.rule(problem).bracket.best.alpha
    assert alpha is not None
    free = problem.features[support(problem, alpha)[1]]
    rows = np.column_stack([free, np.ones(len(free))])
    return not len(rows) or bool(np.linalg.matrix_rank(rows) == len(rows))
