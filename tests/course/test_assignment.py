import ast
import json

import numpy as np
import pytest

from hingecheck.claims import catalogue
from hingecheck.claims.solver import Solver
from hingecheck.course import assignment
from hingecheck.course.handout import faults
from hingecheck.course.presets import PRESETS, write_assignment
from hingecheck.errors import HingecheckError
from hingecheck.problems.pool import pool
from hingecheck.verdict.rule import Accuracy

EXERCISES = catalogue.claims().exercises
# What the subgradient handout asks for, with the settings that it recommends.
SUBGRADIENT = """
import numpy as np

def hinge(t):
    return np.maximum(0, 1 - t)

def objective(X, y, w, b, C):
    return w @ w / 2 + C * hinge(y * (X @ w + b)).sum()

def subgradient(X, y, w, b, C):
    pull = C * y * (y * (X @ w + b) < 1)
    return w - pull @ X, -pull.sum()

def fit(X, y, C):
    w, b, least = np.zeros(X.shape[1]), 0.0, np.inf
    for t in range(1, 2001):
        if (value := objective(X, y, w, b, C)) < least:
            least, best = value, (w, b)
        g_w, g_b = subgradient(X, y, w, b, C)
        w, b = w - 0.1 / t**0.5 * g_w, b - 0.1 / t**0.5 * g_b
    return best
"""


def smo_by_the_handout(X, y, C):
    K, low, high = X @ X.T, np.minimum(0, C * y), np.maximum(0, C * y)
    beta, slope = np.zeros(len(y)), y.copy()
    for _ in range(2_000_000):
        i = np.where(beta < high, slope, -np.inf).argmax()
        j = np.where(beta > low, slope, np.inf).argmin()
        if slope[i] - slope[j] < 0.001:
            break
        curvature = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        step = min((slope[i] - slope[j]) / curvature, high[i] - beta[i], beta[j] - low[j])
        beta[i] += step
        beta[j] -= step
        slope -= step * (K[i] - K[j])
    return beta @ X, (slope[i] + slope[j]) / 2, beta * y


def test_the_smo_handouts_settings_pass():
    solver = Solver.of(smo_by_the_handout, Accuracy.STANDARD)
    assert all(solver.rule(problem).optimal(solver(problem)) for problem in pool(0)[:120])


def test_the_subgradient_handouts_settings_earn_full_marks(cli, tmp_path):
    assert cli("init", ".", "--preset", "subgradient").returncode == 0
    assert "2,000 steps" in (tmp_path / "handout.md").read_text()
    (tmp_path / "svm.py").write_text(SUBGRADIENT)
    done = cli("check", "svm.py", "--assignment", "assignment.toml", "--json", "report.json")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Score: 100 of 100" in done.stdout
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["seed"], report["score"], report["flags"]) == (0, 100, {})


@pytest.mark.parametrize("preset", PRESETS)
def test_init_keeps_the_grading_seed_out_of_what_students_get(tmp_path, preset):
    files = {file.name: file.read_text() for file, _ in write_assignment(tmp_path, preset)}
    seed = assignment.private_seed(tmp_path)
    assert [name for name, text in files.items() if str(seed) in text] == ["private.toml"]
    assert assignment.read(tmp_path).max_score == 100
    assert "½‖w‖² + C·Σ max(0, 1 − y(w·x + b))" in files["handout.md"]
    assert ast.parse(files["svm.py"]).body[-1].name == "fit"


def test_init_again_writes_only_what_is_missing_and_follows_the_file(tmp_path):
    list(write_assignment(tmp_path, "smo"))
    seed = assignment.private_seed(tmp_path)
    exercises = "".join(f"{name} = {{ points = 1 }}\n" for name in EXERCISES)
    terms = f"[solver]\nfile = 'a.py'\naccuracy = 'Strict'\n[exercises]\n{exercises}"
    (tmp_path / "assignment.toml").write_text(terms)
    (tmp_path / "handout.md").unlink()
    list(write_assignment(tmp_path, None))
    handout = (tmp_path / "handout.md").read_text()
    assert "108 points" in handout
    assert not list(faults(assignment.read(tmp_path), tmp_path / "handout.md"))
    assert "0.000001" in handout and "CLARABEL" not in handout
    assert assignment.private_seed(tmp_path) == seed
    assert len(ast.parse((tmp_path / "a.py").read_text()).body) == 3 + len(EXERCISES)
    with pytest.raises(HingecheckError, match="another preset"):
        list(write_assignment(tmp_path, "smo"))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[solver]\naccuracy = 'high'", "solver.accuracy: should be .*'standard'.*not 'high'"),
        ("[solver]\nacuracy = 'strict'", "solver: there is no key 'acuracy'.*accuracy"),
        ("[solver]\nconventions = ['b']", "solver.conventions: should be .*'minus-b'"),
        ("[solver]\nforbidden = 'sklearn'", "solver.forbidden: should be a list"),
        ("[solver]\npoints = -1", "solver.points: should be greater than or equal to 0"),
        ("[solver]\npoints = 0", "no exercise has points"),
        ("[exercises]\nhing = {points = 1}", "no exercise 'hing'.*hinge, zero-one"),
        ("[exercises]\nhinge = 5", "exercises.hinge: should be a table"),
        ("[limits]\ncall_seconds = inf", "limits.call_seconds: should be a finite number"),
        ("schema = 3", "schema: should be 2"),
        ("schema = 2\n[solver]\npartial_credit = [0, 0, 0]", "no key 'partial_credit'"),
        ("[solver]\nkernel = 'sigmoid'", "linear, rbf, poly or precomputed, not sigmoid"),
        ("schema = 2\n[rubric.ceilings]\nbias = 0", "'bias' is not the id of a diagnosis"),
        ("title = ", "is not TOML"),
    ],
)
def test_a_mistake_names_the_key_and_the_choices(tmp_path, text, said):
    (tmp_path / "assignment.toml").write_text(text)
    with pytest.raises(HingecheckError, match=said):
        assignment.read(tmp_path)


def test_the_private_file_is_never_read_as_the_assignment(tmp_path):
    list(write_assignment(tmp_path, "qp"))
    (tmp_path / "link.toml").symlink_to("private.toml")
    for name in ("private.toml", "link.toml"):
        with pytest.raises(HingecheckError, match="holds the private seed"):
            assignment.read(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "ceiling", "rows"),
    [("", 0.98, 300), ("schema = 1\n[solver]\npartial_credit = [0, 0, 0]", 0, 0)],
)
def test_an_old_assignment_is_read_on_the_one_scale(tmp_path, text, ceiling, rows):
    (tmp_path / "assignment.toml").write_text(text)
    terms = assignment.read(tmp_path)
    assert (terms.version, terms.rubric.ceiling, terms.limits.most_rows) == (2, ceiling, rows)


def test_flags_cannot_change_an_assignments_terms(cli, tmp_path):
    (tmp_path / "assignment.toml").write_text("")
    done = cli("check", "svm.py", "--assignment", "assignment.toml", "--accuracy", "approximate")
    assert done.returncode == 2 and "--accuracy does not go with --assignment" in done.stderr


def test_the_handout_and_the_starter_ask_for_what_the_judge_demands(tmp_path):
    (tmp_path / "assignment.toml").write_text("[exercises]\nsquared-fit = { points = 1 }")
    files = {file.name: file.read_text() for file, _ in write_assignment(tmp_path, None)}
    ridge = "minimises ½‖w‖² + Σ(1 − y(w·x + b))²"
    assert ridge in catalogue.named("exercise-squared-fit").statement
    assert ridge in files["handout.md"] and ridge in files["svm.py"]
