"""Where the answer is read from. Behaviour decides, and names only suggest."""

import numpy as np
import pytest

from hingecheck.problems.worked import worked
from hingecheck.reference.smo import fit as exact
from hingecheck.solvers import protocol
from hingecheck.verdict.problem import Problem
from hingecheck.worker.adapter import Adapter
from hingecheck.worker.conventions import Convention
from hingecheck.worker.setup import Objective, Setup

_rng = np.random.default_rng(0)
_X = _rng.normal(size=(14, 3)) + 2
PROBLEMS = [
    *(worked(name) for name in ("pair-on-a-line", "gap", "nine-c-2", "five")),
    Problem(_X, np.sign(_X @ [1, -2, 0.5] + _rng.normal(size=14) + 0.5), 2),
    Problem(np.array([[1.0, 0], [1, 0], [1, 0]]), np.array([1, -1, -1]), 1),  # w = 0
]


def model(stores, scores="", settings="", method="predict"):
    source = (
        f"class Model:\n    def __init__(self, C=1.0, {settings}):\n"
        "        vars(self).update({k: v for k, v in locals().items() if k != 'self'})\n"
        "    def fit(self, X, y):\n        w, b, a = exact(X, y, self.C)\n        s = a > 0\n"
        f"        {stores}\n"
    )
    return source + (f"    def {method}(self, X):\n        return {scores}\n" if scores else "")


def function(returned, before="pass"):
    return (
        f"def Model(X, y, C):\n    {before}\n    w, b, a = exact(X, y, C)\n    return {returned}\n"
    )


def adapted(source, **setup):
    names = {"np": np, "exact": exact}
    exec(source, names)
    return Adapter(names["Model"], Setup(**setup), "Model", names)


def ask(adapter, problem):
    return adapter.fit(protocol.request(problem, Objective.C_SUM))


def assert_reads_the_optimum(adapter):
    for problem in PROBLEMS:
        message = ask(adapter, problem)
        assert "error" not in message
        w, b, _ = exact(problem.X, problem.y, problem.C)
        given = message.get("w") or (message["alpha"] * problem.y) @ problem.X
        assert [*np.ravel(given), *np.ravel(message["b"])] == pytest.approx([*w, b], abs=1e-9)
    return message["read"]


DECISION = {"method": "decision_function"}
FORMS = {
    "a constant named like w": (
        model("self.w, self.b = w, b", settings="coef=1, offset=2"),
        "w from w, b from b",
    ),
    "a constant named like w, beside α": (
        model("self.alpha, self.b = a, b", settings="beta=0.9"),
        "b from b, α from alpha",
    ),
    "the support vectors alone": (
        model("self.kept_alphas, self.P, self.t, self.b = a[s], X[s], y[s], b"),
        "b from b, α from kept_alphas",
    ),
    "the support vectors by a mask": (
        model("self.alpha_y, self.in_support, self.b = (a * y)[s], s, b"),
        "b from b, α from alpha_y",
    ),
    "scores alone": (
        model("self.line = w, b", "X @ self.line[0] + self.line[1]", **DECISION),
        "w from decision_function, b from decision_function",
    ),
    "scores, and a history returned": (
        model("self.f = lambda X: X @ w + b; return [3.0, 2.0]", "self.f(X)", **DECISION),
        "w from decision_function, b from decision_function",
    ),
    "minus b": (
        model("self.w, self.b = w, -b", "np.sign(X @ self.w - self.b)"),
        "w from w, b from −b; predict confirms that",
    ),
    "minus b, one point at a time": (
        model("self.alpha, self.b, self._v = a, -b, w", "int(float(X @ self._v) > self.b)"),
        "b from −b, α from alpha; predict confirms that",
    ),
    "unknown names": (
        model(
            "self.mean, self.loss, self.normal, self.shift = X.mean(0), 0.7, w, b",
            "np.where(X @ self.normal + self.shift >= 0, 1, 0)",
        ),
        "w from normal, b from shift; predict confirms that",
    ),
    "b as the first weight": (
        model("self.theta = np.append(b, w)", "np.sign(X @ self.theta[1:] + self.theta[0])"),
        "w from theta, b from its first entry; predict confirms that",
    ),
    "a predict that is not written yet": (
        model("self.w, self.b = w, b", "np.ones(len(X))"),
        "w from w, b from b; predict does not confirm that",
    ),
    "a predict that raises": (
        model("self.w, self.b = w, b", "print('no') or 1 / 0"),
        "w from w, b from b; predict does not confirm that",
    ),
    "training in the constructor": (
        "class Model:\n    def __init__(self, X, y, C=1, coef=3):\n"
        "        self.coef = coef\n        _, self.b, self.alpha = exact(X, y, C)\n",
        "b from b, α from alpha",
    ),
    "data in the constructor, under other names": (
        "class Model:\n    def __init__(self, mat, tags, C):\n        self.given = mat, tags, C\n"
        "    def run(self):\n        self.w, self.b, _ = exact(*self.given)\n",
        "w from w, b from b",
    ),
    "a history before b": (
        function("w, list(range(99)), b"),
        "w from item 1 returned, b from item 3 returned",
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_answer_is_found(form, capsys):
    source, reading = FORMS[form]
    assert assert_reads_the_optimum(adapted(source)) == reading
    assert not capsys.readouterr().out


def test_a_history_is_no_b():
    def descend(X, y, C):
        w, losses = X.T @ y, [1.0]
        return w, losses

    message = ask(Adapter(descend, Setup()), PROBLEMS[1])
    assert (message["b"], message["read"]) == ([0], "w from item 1 returned, no b, so b = 0")


def test_a_wrong_w_is_not_mended_from_right_scores():
    source = model("self.w, self.b, self.v = 2 * w, b, w", "X @ self.v + self.b", **DECISION)
    w = exact(PROBLEMS[4].X, PROBLEMS[4].y, 2)[0]
    assert ask(adapted(source), PROBLEMS[4])["w"] == pytest.approx(2 * w)
    assert_reads_the_optimum(adapted(source, conventions=(Convention.FROM_SCORES,)))


def test_curved_scores_are_not_read_as_a_line():
    source = model("self.alpha, self.b = a, b", "np.exp(-(X**2).sum(1))", **DECISION)
    assert "not linear in x" in ask(adapted(source), PROBLEMS[2])["error"]


@pytest.mark.parametrize(
    ("conventions", "before", "returned"),
    [
        ("labels-01", "assert set(y) == {0, 1}; y = 2 * y - 1", "w, b"),
        ("y-column", "y = y[:, 0]", "w[:, None], b"),
        ("points-as-columns y-row", "X, (y,) = X.T, y", "w, b"),
        ("pandas", "X, y = X.to_numpy(), y.to_numpy()", "w, b"),
        ("pandas y-column labels-01", "X, y = X.values, 2 * y.iloc[:, 0].values - 1", "w, b"),
        ("b-first", "pass", "np.append(b, w)"),
    ],
)
def test_a_convention_is_declared(conventions, before, returned):
    declared = tuple(map(Convention, conventions.split()))
    adapter = adapted(function(returned, before), conventions=declared)
    assert_reads_the_optimum(adapter)
    assert ask(adapter, PROBLEMS[2])["changed"] == []


KERNELS = (
    "def dot(u, v):\n    return u @ v.T\nlinear = dot\n"
    "def bump(u, v, gamma=9):\n    return np.exp(-gamma * ((u - v) ** 2).sum())\n"
    "class Kernels:\n    def plain():\n        return dot\n"
)
CALLS_IT = KERNELS + model("self.kernel(X, X); self.w, self.b = w, b", settings="kernel=None")


@pytest.mark.parametrize("kernel", ["dot", "linear", "Kernels.plain()"])
def test_a_param_may_name_a_function_of_the_file(kernel):
    adapter = adapted(CALLS_IT, params={"kernel": kernel})
    assert adapter.kernel["kernel"] == "linear"
    assert_reads_the_optimum(adapter)


def test_a_text_stays_text_where_the_solver_takes_text():
    stores = "{'linear': dot}[self.kernel]; self.w, self.b = w, b"
    source = KERNELS + model(stores, settings="kernel=None")
    assert_reads_the_optimum(adapted(source, params={"kernel": "linear"}))


def test_a_text_that_is_called_is_our_misreading():
    message = ask(adapted(CALLS_IT, params={"kernel": "flat"}), PROBLEMS[0])
    assert message["symptom"] == "unreadable"
    assert "calls its kernel" in message["error"]


def test_a_default_kernel_function_is_known_by_its_values():
    kernels = [
        adapted(KERNELS + model("pass", settings=f"kernel={name}")).kernel["kernel"]
        for name in ("dot", "bump")
    ]
    assert kernels == ["linear", "bump"]


def test_a_declared_gamma_reaches_the_solver_and_its_kernel_function():
    stores = "self.alpha, self.b = a, self.gamma + 10 * np.log(self.kernel(y[:1], 0))"
    source = KERNELS + model(stores, settings="*, gamma, kernel")
    adapter = adapted(source, params={"kernel": "bump"}, kernel={"name": "rbf", "gamma": 0.5})
    assert ask(adapter, PROBLEMS[0])["b"] == pytest.approx(0.5 - 5)
