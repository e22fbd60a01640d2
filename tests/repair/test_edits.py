"""The edits that are tried, with no process."""

import ast
import inspect

import pytest

from hingecheck.reference import interior_point, smo
from hingecheck.repair.edits import edits
from hingecheck.repair.function import Function
from hingecheck.worker.edits import parsed

KINDS = {"X": (3, 2), "y": (3,), "C": "float", "M": (3, 2), "n": "int", "i": "int", "s": "float"}


def function(text, line=1, around=([], [])):
    return Function("f", "", line, text, around, None, KINDS)


def of(body):
    return "def f(X, y, C):\n" + "".join(f"    {line}\n" for line in body.split(";"))


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("return X - y", "return X + y"),
        ("return C * X ^ 2", "return C * X ** 2"),
        ("return X - (y) % 1", "return X - (y) + 1"),
        ("s = C;s -= 2 * C - y", "s = C;s -= 2 * C * y"),
        ("s = C;s -= y", "s = C;s += y"),
        ("return 1 - C * X + y", "return 1 - C * (X + y)"),
        ("return X[i]", "return X[y[i]]"),
        ("return np.sqaure(X)", "return np.square(X)"),
        ("return x @ y", "return X @ y"),
        ("return step(X, y)", "return step(X, y, C)"),
        ("return max(X, 0)", "return np.maximum(X, 0)"),
        ("n = y.max() + 1;return n", "n = X.shape[1];return n"),
        ("return X.sum()", "return X.sum(axis=1)"),
        ("return np.argmin(X)", "return np.argmax(X)"),
        ("return X @ y", "return X.T @ y"),
        ("return y.dot(X.T)", "return X.T.dot(y)"),
        ("s = M[i, y];return X.max(axis=1)", "s = M[i, y];return X[i, y]"),
        ("M = X;M += y;return M", "M = X.copy();M += y;return M"),
        ("return y @ y", "return y @ y + C * (X ** 2).sum()"),
        ("n = len(y);return y @ X", "n = len(y);return y @ X / n"),
        ("for i in y:;    s = i;s += C", "for i in y:;    s = i;    s += C"),
        ("for i in y:;    s = i;    s += C", "for i in y:;    s = i;s += C"),
        ("M = X - X[i, y];return M", "M = X - X[i, y];M[i, y] = 0;return M"),
    ],
)
def test_the_usual_slips_can_be_undone(wrong, right):
    assert of(right) in (text for _, text in edits([function(of(wrong))]))


def test_a_function_that_ignores_its_arguments_is_left_alone():
    assert not list(edits([function(of("s = 0;return s"))]))


def test_an_edit_keeps_tabs_comments_and_letters_of_several_bytes():
    text = "\tdef f(self, α):  # é\n\t\tβ = 'é'; return α - 1  # so\n"
    assert text.replace("α - 1", "α + 1") in (text for _, text in edits([function(text)]))


@pytest.mark.parametrize("code", [smo.solve_dual, interior_point.fit])
def test_the_edits_of_real_code_are_python_and_differ(code):
    original = inspect.getsource(code)
    texts = [text for _, text in edits([function(original)])][::20]
    assert texts
    assert all(ast.dump(parsed(text)) != ast.dump(parsed(original)) for text in texts)


@pytest.mark.parametrize(
    ("edited", "action"),
    [
        ("s = C;i = 0;n = 1;M = X;return s + 1", "changing line 5 and adding a line after line 2"),
        ("n = 1;M = X;s = C;return s", "changing line 2"),
    ],
)
def test_all_that_an_edit_touches_is_named(edited, action):
    assert function(of("s = C;n = 1;M = X;return s")).changed(of(edited)).action == action


def test_a_change_counts_lines_as_the_file_does():
    own = function(of("s = C;return s - 1"), line=40, around=(["a\n", "b\n", "c\n"], ["d\n"]))
    change = own.changed(of("s = C;return s + 1"))
    assert change.code == {42: "return s - 1"}
    assert change.hunks.startswith("@@ -39,5 +39,5 @@\n c\n def f")
