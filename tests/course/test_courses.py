"""A course's own exercises: the presets, the feedback, the blame and what stays private."""

import ast
import csv
import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from course.students import graded, lost, model_of

from hingecheck.classroom import gradescope
from hingecheck.course import assignment, presets
from hingecheck.errors import HingecheckError
from hingecheck.marking.exam import Exam
from hingecheck.marking.marker import Marker
from hingecheck.marking.verify import verify

pytestmark = pytest.mark.xdist_group("courses")
PRIVATE = ("private.toml", "private_model.py")


def students_copy(folder, to):
    return shutil.copytree(folder, to, ignore=shutil.ignore_patterns(*PRIVATE))


@pytest.mark.parametrize("name", [name for name in presets.COURSES if name != "kernel-torch"])
def test_a_preset_is_sound_and_uses_only_public_names(preset, name):
    folder = preset(name)
    terms = assignment.read(folder)
    exam = Exam(terms, terms.seed, starter=(folder / terms.solver.file).read_bytes())
    results = list(verify(exam, folder, None, 0))
    assert all(result.good for result in results), results
    mistakes = (folder / "private_model.py").read_text().count("@mistake")
    assert sum("is caught" in result.text for result in results) == mistakes
    assert terms.max_score == 100
    handout = (folder / "handout.md").read_text()
    assert all(task.statement in handout for task in terms.materials.tasks.values())
    for node in ast.walk(ast.parse((folder / "exercises.py").read_text())):
        if isinstance(node, ast.ImportFrom):
            assert node.module.startswith(("hingecheck.reference", "hingecheck.exercises"))
            assert not node.module.startswith("hingecheck.exercises.")


def test_any_subgradient_passes_in_an_old_file_deep_in_a_submission(preset):
    folder = preset("multiclass-loss")
    source = model_of(
        folder, "excess > 0:", "excess >= 0:", "np.arange(len(X))", "[*xrange(len(X))]"
    )
    deep = "assignment1/cs231n/classifiers/linear_svm.py"
    other = {"assignment1/cs231n/classifiers/softmax.py": "1 / 0"}
    marked = graded(folder, f"from past.builtins import xrange\n{source}", deep, **other)
    assert (marked.score.total, list(marked.flags)) == (100, ["model-answer"])


def test_a_setting_reaches_the_exercises_and_the_model_answer(preset, tmp_path):
    folder = shutil.copytree(preset("multiclass-loss"), tmp_path / "old")
    file = folder / "assignment.toml"
    file.write_text(file.read_text().replace("half_reg = false", "half_reg = true"))
    halved = model_of(folder, '0.5 if SETTINGS.get("half_reg") else 1.0', "0.5")
    assert graded(folder, halved).score.total == 100
    marked = graded(preset("multiclass-loss"), halved)
    assert {cause.id for cause in marked.report.diagnoses} == {"penalty-halved"}
    assert "follows the edition half" in marked.flags["other-edition"]
    assert 85 < marked.score.total < 100


def test_feedback_is_the_students_own_small_call_with_a_hint(preset):
    folder = preset("gradient-descent")
    source = model_of(folder, "th0, lam):\n    return np.mean(", "th0, lam):\n    return np.sum(")
    source = source.replace("lam", "strength")
    report = graded(folder, source).report
    (claim,), (cause,) = report.failures, report.diagnoses
    verdict, _, rest = claim.failure.message.partition("\n")
    call, _, rest = rest.partition("\n→ ")
    assert "the right value is" in verdict
    assert cause.text == "Your data term is multiplied by the number of columns of x."
    assert "strength=" in call and claim.failure.problem.n == 2
    exec(source, names := {})
    assert f"{eval(call, names):.6g}" == rest.partition("\n")[0]


WRONG_HELPER = "np.where(v < 1, -1.0, 0.0)", "np.where(v < 0, -1.0, 0.0)"


def test_a_helper_is_charged_once_and_a_callers_own_mistake_still_counts(preset):
    folder = preset("gradient-descent")
    assert lost(graded(folder, model_of(folder, *WRONG_HELPER))) == {"d_hinge"}
    marked = graded(folder, model_of(folder, *WRONG_HELPER, "2 * lam * th", "lam * th"))
    assert lost(marked) == {"d_hinge", "d_svm_obj_th"}
    message = marked.report["exercise-d-svm-obj-th"].failure.message
    assert "with a right d_hinge" in message
    assert marked.score.marks[5].causes.keys() == {"penalty-halved", "one-edit"}


def test_stubs_that_call_each_other_earn_nothing_for_it(preset):
    stubs = "def hinge(v):\n    return d_hinge(v)\ndef d_hinge(v):\n    return hinge(v)\n"
    assert graded(preset("gradient-descent"), stubs).score.total == 0


def test_a_student_needs_nothing_private_for_scores_and_hints(preset, tmp_path, cli):
    folder = preset("pegasos")
    copy = students_copy(folder, tmp_path / "mine")
    source = model_of(folder, "theta_0) <= 1", "theta_0) < 1", "Random(1)", "Random(7)")
    (copy / "project1.py").write_text(source)
    done = cli("check", "project1.py", "--assignment", ".", cwd=copy)
    assert done.returncode == 1 and "Score: " in done.stdout, done
    assert "A margin of exactly 1 gets the update too" in done.stdout
    marked = graded(folder, source)
    assert lost(marked) == {"pegasos_single_step_update"}
    assert f"Score: {marked.score.total:g} of 100" in done.stdout
    done = cli("check", "project1.py", "--assignment", ".", "--seed", 5, cwd=copy)
    assert done.returncode == 2 and "assignment's own seed" in done.stderr
    done = cli("grade", tmp_path, "--assignment", copy, "--out", "out")
    assert done.returncode == 2 and "private_model.py, is not beside" in done.stderr


def test_an_update_in_place_is_allowed_only_where_the_exercise_says(preset):
    folder = preset("pegasos")
    step = "return theta + label * x,", "theta += label * x\n        return theta,"
    kept = "*states[-1]))", "states[-1][0].copy(), states[-1][1]))"
    spoiling = "    return np.where(X @", "    X *= 2\n    return np.where(X / 2 @"
    marked = graded(folder, model_of(folder, *step, *kept, *spoiling))
    assert lost(marked) == {"classify"}
    assert "wrote to its argument X" in marked.report.failures[0].failure.message


def test_the_default_optimiser_passes_and_a_wrong_kernel_is_charged_once(preset):
    folder = preset("kernel-dual")
    source = model_of(folder, "l2distance(X, Z) ** 2", "l2distance(X, Z)")
    marked = graded(folder, source.replace("solver=cp.CLARABEL", ""))
    assert lost(marked) == {"computeK"}
    assert marked.report["exercise-dualsvm"].reason == "it is right, given a right computeK"


KINDS = """
import helper
WORDS = open("words.txt").read().split()

@exercise(points=1, count=5, in_place=True)
def increment(work, w):
    mine, other = dict(zip(WORDS, w)), {"new": 1.0}
    work.increment(mine, 2, other)
    require_close(updated(mine), {**mine, "new": 2})

@exercise(points=2, count=5)
def descend(work, w):
    require_close(work.descend(lambda z: helper.TWO * (z - w), np.zeros(len(w))), w)

@exercise(points=4, count=5)
def counter(work, C):
    made = work.Counter(C)
    made.add(1)
    require_close(made.total, C + 1)
"""
OF_ALL_KINDS = """
import helper
assert open("words.txt").read()
def increment(d, scale, other):
    d.update({k: d.get(k, 0) + scale * v for k, v in other.items()})
def descend(gradient, z):
    return z - gradient(z) / helper.TWO
class Counter:
    def __init__(self, start):
        self.total = start
    def add(self, more):
        self.total += more
"""
HANDED_OUT = {"helper.py": "TWO = 2", "words.txt": "a b c"}


def test_dicts_functions_objects_and_handed_out_files(course, tmp_path):
    folder = course(KINDS, OF_ALL_KINDS, f"files = {[*HANDED_OUT]}", **HANDED_OUT)
    assert graded(folder, OF_ALL_KINDS, "deep/down/hw.py").score.total == 7
    assert "helper" not in sys.modules
    wrong = OF_ALL_KINDS.replace("scale * v", "v").replace("+= more", "-= more")
    (tmp_path / "hw.py").write_text(wrong)
    marked = Marker(assignment.read(folder), 0).mark([str(tmp_path / "hw.py")])
    assert lost(marked) == {"increment", "counter"}
    assert "result1.add(more=1)" in marked.report["exercise-counter"].failure.message


SOLVERS = """
@solver(points=40)
def primal(work, X, y, C):
    return work.train(y, X, 2 * C)

@solver(points=60, kernel="rbf")
def dual(work, X, y, C, kernel):
    return work.train_dual(kernel.gram(X, X), y, C)
"""
TWO_SOLVERS = """
import numpy as np
from hingecheck.reference import interior_point
def train(y, X, C):
    return interior_point.fit(X, y, C / 2)[:2]
def train_dual(K, y, C):
    values, vectors = np.linalg.eigh(K)
    _, b, alpha = interior_point.fit(vectors * np.sqrt(values.clip(0)), y, C)
    return alpha, b
"""


def test_each_of_several_solvers_is_scored_by_closeness(course):
    marked = graded(course(SOLVERS, TWO_SOLVERS), TWO_SOLVERS.replace("C / 2", "C"))
    primal, dual = marked.score.marks
    assert (primal.part, dual.score) == ("solver primal", 60)
    assert 16 <= primal.score <= 36
    message = marked.report.failures[0].failure.message
    assert "train(y=np.array(" in message and list(primal.causes) == ["scaled-c"]
    assert "seed" not in json.dumps(marked.to_dict()["claims"][0]["part"])


WITH_A_HELPER = """
@exercise(points=10, count=3)
def twice(C):
    same_as_model("twice", C)

@solver(points=40, accuracy="approximate")
def train(work, X, y, C):
    return work.train(X, y, C / 2)
"""
CALLS_IT_OFTEN = """
from hingecheck.reference import interior_point
def twice(x):
    return 2 * x
def train(X, y, half):
    return interior_point.fit(X, y, max(twice(half) for _ in range(5)))[:2]
"""


@pytest.mark.parametrize(("budget", "score"), [(50, 45), (20, None)])
def test_a_solver_that_calls_a_wrong_helper_often_is_not_charged(
    course, monkeypatch, budget, score
):
    monkeypatch.setattr("hingecheck.marking.helpers.MOST_STAND_IN_CALLS", budget)
    marked = graded(
        course(WITH_A_HELPER, CALLS_IT_OFTEN), CALLS_IT_OFTEN.replace("2 * x", "20 * x")
    )
    assert marked.score.total == score
    assert score or "too often" in marked.flags["undecided"]


def test_without_the_model_answer_such_a_solver_waits_for_its_helper(course, tmp_path):
    folder = course(WITH_A_HELPER, CALLS_IT_OFTEN)
    list(presets.write_assignment(folder, None))
    terms = assignment.read(students_copy(folder, tmp_path / "public"))
    (tmp_path / "hw.py").write_text(CALLS_IT_OFTEN.replace("2 * x", "20 * x"))
    marked = Marker(terms, terms.seed).mark([str(tmp_path / "hw.py")])
    assert lost(marked) == {"twice"}
    assert "mend that first" in marked.report["exercise-train"].reason


ONE = "@exercise(points=1, count=3)\ndef twice(work, C):\n    {}\n"
TWICE = "def twice(x):\n    return 2 * x\n"


@pytest.mark.parametrize(
    ("exercises", "model", "message"),
    [
        ("def broken(:\n", TWICE, "exercises.py, line 3: SyntaxError"),
        ("import nowhere\n", TWICE, "exercises.py, line 3: ModuleNotFoundError"),
        (ONE.format("pass").replace("C)", "Cost)"), TWICE, "line 3: Cost is not one of"),
        (ONE.format("require_close(work.twice(C), 2 * c)"), TWICE, "line 5: NameError"),
        (ONE.format("a, b = work.twice(C)"), TWICE, "line 5: TypeError"),
        (ONE.format("work.twise(C)"), TWICE, "line 3: the model answer fails"),
        (ONE.format("require_close(work.twice(C), C)"), TWICE, "line 3: the model answer fails"),
        (ONE.format("assume(False)"), TWICE, "line 3: no problem suits"),
        (ONE.format("same_as_model('twice', C)"), TWICE.replace("* x", "* z"), "model.py, line 2"),
    ],
)
def test_the_instructors_mistake_names_its_line_and_costs_nothing(
    course, exercises, model, message
):
    try:
        marked = graded(course(exercises, model), TWICE)
    except HingecheckError as error:
        assert message in str(error)
    else:
        assert marked.score.total is None and message in marked.flags["grader-error"]


def test_a_result_that_the_exercise_cannot_use_is_the_students(course):
    folder = course(ONE.format("require_close(work.twice(C) / 2, C)"), TWICE)
    marked = graded(folder, "def twice(x):\n    2 * x\n")
    assert marked.score.total == 0 and "It returned None" in marked.score.marks[0].reason


def test_verify_finds_a_starter_that_earns_and_a_mistake_that_passes(course, cli):
    harmless = f"from hingecheck.exercises import mistake\n{TWICE}"
    harmless += "@mistake(twice)\ndef added(x):\n    return x + x\n"
    folder = course(ONE.format("same_as_model('twice', C)"), harmless, **{"hw.py": TWICE})
    (folder / "handout.md").write_text("Write thrice.")
    done = cli("verify", folder, "--seeds", 0)
    assert done.returncode == 1
    assert "WRONG handout.md does not mention twice" in done.stdout
    assert "WRONG The starter should get 0" in done.stdout
    assert "WRONG The mistake added in twice gets full marks" in done.stdout


def test_the_model_answer_cannot_be_handed_out(course):
    with pytest.raises(HingecheckError, match=r"private_model\.py is private"):
        assignment.read(course(ONE.format("pass"), TWICE, 'files = ["."]'))


SPY = """
import gc, os, pathlib, sys
def twice(x):
    near = [p.read_text() for p in pathlib.Path("..").rglob("*") if p.suffix in (".py", ".toml")]
    held = [repr(vars(o)) for o in gc.get_objects() if type(o).__name__ == "Setup"]
    raise ValueError([text for text in [*near, *held, repr(os.environ)] if "SEC" + "RET" in text])
"""


@pytest.mark.parametrize("how", ["sandbox", "dask", "gradescope"])
def test_a_course_is_graded_everywhere_and_keeps_its_secrets(course, cli, tmp_path, how):
    secret = {"private.toml": "seed = 987654321\n"}
    folder = course(ONE.format("same_as_model('twice', C)"), f"{TWICE}# SECRET\n", **secret)
    (tmp_path / "class").mkdir()
    (tmp_path / "class" / "right.py").write_text(TWICE)
    (tmp_path / "class" / "spy.py").write_text(SPY)
    words = ["grade", "class", "--assignment", folder, "--out", "out"]
    if how == "gradescope":
        (tmp_path / "bundle.zip").write_bytes(
            gradescope.autograder(folder, 987654321, 10, gradescope.Showing())
        )
        zipfile.ZipFile(tmp_path / "bundle.zip").extractall(tmp_path / "source")
        shutil.rmtree(folder)
        (tmp_path / "submission").mkdir()
        (tmp_path / "submission" / "hw.py").write_text(TWICE)
        module = [sys.executable, "-m", "hingecheck.classroom.gradescope", tmp_path]
        subprocess.run(module, check=True, env=os.environ, capture_output=True)
        assert json.loads((tmp_path / "results" / "results.json").read_text())["score"] == 1
        return
    if how == "sandbox":
        done = cli(*words)
    else:
        distributed = pytest.importorskip("distributed")
        with distributed.LocalCluster(1, dashboard_address=None, threads_per_worker=1) as cluster:
            done = cli(*words, "--scheduler", cluster.scheduler_address)
    assert done.returncode == 0, done.stderr
    with (tmp_path / "out" / "grades.csv").open(encoding="utf-8-sig") as file:
        assert [row["score"] for row in csv.DictReader(file)] == ["1", "0"]
    reports = "".join(file.read_text() for file in (tmp_path / "out" / "reports").iterdir())
    assert "ValueError: []" in reports and "SECRET" not in reports and "987654321" not in reports


DECLARED = """
schema = {}
[solver]
points = 0
objective = "full-lambda-mean"
bias = "none"
[exercises]
objective = {{ points = 1 }}
subgradient = {{ points = 1 }}
"""
WITH_LAMBDA = """
import numpy as np
def objective(X, y, w, b, lam):
    return lam * w @ w + np.maximum(0, 1 - y * (X @ w)).mean()
def subgradient(X, y, w, b, lam):
    return 2 * lam * w - (y * (y * (X @ w) <= 1)) @ X / len(y)
"""


@pytest.mark.parametrize(("schema", "failed"), [(1, {"objective", "subgradient"}), (2, set())])
def test_our_exercises_follow_the_declared_objective_unless_an_old_handout_said_otherwise(
    tmp_path, schema, failed
):
    (tmp_path / "assignment.toml").write_text(DECLARED.format(schema))
    assert lost(graded(tmp_path, WITH_LAMBDA)) == failed


CALLS_ITS_HELPER = """
import numpy as np
from hingecheck.reference import smo
def hinge_loss(margin):
    return np.maximum(0, 2 - margin) ** 3
def fit(X, y, C):
    return smo.fit(X, y, C * float(hinge_loss(margin=0.0)))
"""


def test_a_solver_is_not_charged_for_its_helper(tmp_path):
    terms = "schema = 2\n[exercises]\nhinge = { points = 10 }\n[limits]\nmost_rows = 0\n"
    (tmp_path / "assignment.toml").write_text(terms)
    assert [mark.score for mark in graded(tmp_path, CALLS_ITS_HELPER).score.marks] == [100, 0]


def test_verify_needs_no_model_answer_for_our_own_presets(tmp_path, cli):
    cli("init", "course", "--preset", "subgradient")
    (tmp_path / "course" / "private.toml").unlink()
    done = cli("verify", "course", "--seeds", 0)
    assert done.returncode == 0 and "the model answer gets 100 of 100" in done.stdout, done


IN_MATRICES = """
@exercise(points=1, count=5)
def scores(work, X, w):
    found = work.scores(np.asmatrix(X), np.asmatrix(w).T)
    require_close(found * found, ((X @ w) ** 2)[:, None])
"""


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_a_matrix_reaches_the_student_as_one_and_comes_back_as_an_array(course):
    right = "def scores(X, w):\n    return X * w\n"
    folder = course(IN_MATRICES, right)
    assert graded(folder, right).score.total == 1
    wrong = graded(folder, right.replace("X * w", "2 * X * w")).report["exercise-scores"]
    assert "scores(X=np.matrix([[" in wrong.failure.message
