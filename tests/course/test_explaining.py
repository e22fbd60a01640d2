"""Where an answer is wrong, which term is, and what that costs."""

import pytest
from course.students import causes, edited, graded, lost, model_of

from hingecheck.course import assignment

pytestmark = pytest.mark.xdist_group("courses")
NAIVE_PULL, FAST_PULL = "dW / len(X) + 2 * strength", "counts / len(X) + 2 * strength"
BOTH_HALVED = (NAIVE_PULL, "dW / len(X) + strength", FAST_PULL, "counts / len(X) + strength")


def repriced(folder, marked, **ceilings):
    terms = assignment.read(folder)
    rubric = terms.rubric.model_copy(update={"ceilings": ceilings})
    return marked.scored(terms.model_copy(update={"rubric": rubric})).total


def test_a_slip_in_two_functions_is_named_charged_once_and_can_be_priced(preset):
    folder = preset("multiclass-loss")
    marked = graded(folder, model_of(folder, *BOTH_HALVED))
    assert causes(marked) == {"penalty-halved": "Your penalty term is half of what it should be."}
    assert lost(marked) == {"naive_gradient"}
    assert marked.total == pytest.approx(100 - 35 / 6, abs=0.01)
    assert "other-edition" not in marked.flags
    assert repriced(folder, marked, **{"penalty-halved": 0.4}) == 79


def test_the_wrong_entries_are_marked_in_the_students_shape(preset):
    folder = preset("multiclass-loss")
    source = model_of(folder, "-counts.sum(axis=1)", "-counts.sum(axis=1) - 1")
    marked = graded(folder, source)
    (claim,) = marked.report.failures
    assert "whose numbers occur in y" in causes(marked)["only-listed-columns"]
    yours = [row[: len(row) // 2 + 4] for row in claim.failure.table.splitlines()[1:]]
    assert len(yours) == claim.failure.problem.d and "*" in "".join(yours)
    assert claim.failure.message.startswith("The gradient is wrong at [0, ")


PLAIN = """
@exercise(points=60)
def cost(X, y, w, C):
    same_as_model("cost", X, y, w, C)

@exercise(points=40)
def step(X, y, w, b):
    same_as_model("step", X[0], y[0], w, b)
"""
PLAIN_MODEL = """
import numpy as np
def cost(X, y, w, lam):
    return np.maximum(0, 1 - y * (X @ w)).mean() + lam * w @ w
def step(x, y, w, b):
    return w + y * x, b + y
"""


@pytest.mark.parametrize(
    ("edits", "cause", "words", "total"),
    [
        (("lam * w", "2 * lam * w"), "lam-doubled", "the term with lam is twice", 85),
        ((".mean()", ".sum()"), "without-lam-summed", "multiplied by the number of rows of X", 85),
        ((" @ w\n", " @ w + 1\n"), "cost-shifted", "has 1 added to it", 70),
        (("b + y", "np.sin(b) ** 3"), "item-1-step-wrong", "Item 0 of what step returns is", 80),
    ],
)
def test_an_instructors_own_exercise_is_explained_with_no_more_lines(
    course, edits, cause, words, total
):
    marked = graded(course(PLAIN, PLAIN_MODEL), edited(PLAIN_MODEL, *edits))
    assert words in causes(marked)[cause] and marked.total == total


@pytest.mark.parametrize(
    ("cost", "step"),
    [
        ("0", "w * 0, 0"),
        ("1", "w, b"),
        ("lam * w @ w", "np.random.rand(len(w)), np.random.rand()"),
        ("np.random.rand()", "None"),
    ],
)
def test_junk_earns_nothing(course, cost, step):
    junk = f"import numpy as np\ndef cost(X, y, w, lam): return {cost}\n"
    junk += f"def step(x, y, w, b): return {step}\n"
    assert graded(course(PLAIN, PLAIN_MODEL), junk).total == 0


def test_a_fit_that_fails_on_other_problems_is_not_stated(course):
    source = edited(PLAIN_MODEL, "lam * w", "(2 if len(y) < 12 else 3) * lam * w")
    marked = graded(course(PLAIN, PLAIN_MODEL), source)
    assert lost(marked) == {"cost"} and not causes(marked)


METHODS = """
@exercise(points=20, count=10)
def margins(work, X, y, w):
    require_close(work.Machine(w).margins(X, y), y * (X @ w))

@exercise(points=80, count=10)
def loss(work, X, y, w):
    require_close(work.Machine(w).loss(X, y), np.maximum(0, 1 - y * (X @ w)).mean())
"""
MACHINE = """
import numpy as np
from hingecheck.exercises import mistake
class Machine:
    def __init__(self, w):
        self.w = w
    def margins(self, X, y):
        self.last = y * (X @ self.w)
        return self.last
    def loss(self, X, y):
        self.margins(X, y)
        return np.maximum(0, 1 - self.last).mean()

@mistake(Machine.margins)
def cubed_scores(self, X, y):
    'The label is missing.'
    return (X @ self.w) ** 3
"""


def test_a_method_is_charged_once_and_its_typical_mistake_is_named_and_priced(course):
    folder = course(METHODS, MACHINE, "[rubric.ceilings]\ncubed_scores = 0.75")
    marked = graded(folder, model_of(folder, "y * (X @ self.w)", "(X @ self.w) ** 3"))
    assert causes(marked) == {"cubed-scores": "The label is missing."}
    assert marked.report["exercise-loss"].reason == "it is right, given a right Machine.margins"
    assert marked.total == 95


def test_work_that_gives_the_same_wrong_answers_has_one_fingerprint(course):
    folder = course(PLAIN, PLAIN_MODEL)
    first, same, other = (
        graded(folder, edited(PLAIN_MODEL, "lam * w @ w", penalty)).marks[0].fingerprint
        for penalty in ("lam * abs(w).sum()", "sum(lam * abs(v) for v in w)", "lam * w.sum()")
    )
    assert first == same != other


def test_one_edit_earns_half_and_is_charged_once_when_it_is_repeated(preset):
    folder = preset("multiclass-loss")
    slip = "scores[right] + 1", "scores[right] - 1", "[:, None] + 1", "[:, None] - 1"
    marked = graded(folder, model_of(folder, *slip))
    assert all("one-edit" in mark.causes for mark in marked.marks)
    assert (lost(marked), marked.total) == ({"naive_gradient"}, 82.5)
    assert repriced(folder, marked, **{"one-edit": 0}) == 0
