"""Solvers as students write them."""

import json

import nbformat
import pytest

import hingecheck
from hingecheck.problems.records import to_record
from hingecheck.problems.worked import worked

# Different shapes, n = d among them, with rows that are no support vectors and b ≠ 0.
PROBLEMS = [to_record(worked(name)) for name in ("gap", "nine-c-2", "pair-on-a-line", "five")]
HEAD = "import numpy as np\nfrom hingecheck.reference.smo import fit as _smo\n"
FIT = "def fit(X, y, C):\n    return _smo(X, y, C)\n"


@pytest.fixture
def check(tmp_path):
    def run(source, name="svm.py", head=HEAD, **options):
        file = tmp_path / name
        file.write_text(head + source, encoding="utf-8")
        return hingecheck.check(file, problems=PROBLEMS, **options)

    return run


def estimator(body, init="C=1.0", method="fit(self, X, y)", cost="self.C"):
    return (
        f"class Machine:\n    def __init__(self, {init}):\n        vars(self).update(locals())\n"
        f"    def {method}:\n        w, b, a = _smo(X, y, {cost})\n        s = a > 0\n"
        f"        {body}\n"
    )


def function(returned, signature="train_svm(X, y, C)"):
    return f"def {signature}:\n    w, b, alpha = _smo(X, y, C)\n    return {returned}\n"


WITH_ALPHA = {
    "weights": estimator("self.weights, self.bias, self.alphas = list(w), b, a[:, None]"),
    "train": estimator("self.W, self.b, self.alpha = w, [b], a", "", "train(self, X, y, c=1)", "c"),
    "matrix": estimator("self.w, self.b, self.alpha = np.asmatrix(w).T, np.asmatrix(b), a"),
    "dual": estimator(
        "self.support_ = np.flatnonzero(s)[::-1]; self.intercept_ = np.array([b]); "
        "self.dual_coef_ = (a * y)[None, self.support_]",
        "cost=1",
        cost="self.cost",
    ),
    "support-rows": estimator("self.a, self.sv, self.sv_y, self.b = a[s], X[s], y[s], b"),
    "data-in-constructor": estimator(
        "self.w, self.b, self.alpha = w, b, a", "X, y, C", "fit(self)"
    ).replace("_smo(X, y,", "_smo(self.X, self.y,"),
    "alpha-and-b": function("alpha, b"),
    "alpha-w-b": function("alpha, w, b"),
    "after-extras": function("w, b, np.flatnonzero(alpha), alpha, 17"),
    "dict": function("dict(w=w, b=b, alpha=alpha, status='ok')"),
    "helpers": function("alpha", "solve_dual(X, y, C)")
    + function("w, b, alpha", "svm(X, y, C)")
    + "def plot(X, y, C):\n    print(1)\ndef accuracy(X, y, w, b):\n    return 1\n",
    "subclass": estimator("self.w, self.b, self.alpha = w, b, a")
    + "class Mine(Machine):\n    def __init__(self, **kw):\n        super().__init__(**kw)\n",
}
WITHOUT_ALPHA = {
    "learning-rate": estimator("self.w, self.b = w, b; return [3.0, 2.0]", "C=1, alpha=0.01"),
    "support-only": estimator("self.w, self.b, self.alpha = w, b, np.append(a, 0)"),
    "slacks": function("w, b, xi").replace("    return", "    xi = np.ones(len(y))\n    return"),
    "history": function("w, b, [1.0] * 5"),
    "list": function("[list(w), b]"),
    "any-third-name": function("w, b", "fit(X, y, penalty)").replace("y, C)", "y, penalty)"),
    "decorated": "def timed(f):\n    return lambda *a, **k: f(*a, **k)\n@timed\n"
    + function("w, b", "fit(X, y, C)"),
    "object": estimator("self.w, self.b = w, b") + "model = Machine()\n",
}


@pytest.mark.parametrize("form", [*WITH_ALPHA, *WITHOUT_ALPHA])
def test_needs_no_glue(check, form):
    report = check((WITH_ALPHA | WITHOUT_ALPHA)[form])
    assert report.passed, report
    assert report["dual-problem"].outcome == ("passed" if form in WITH_ALPHA else "skipped")


@pytest.mark.parametrize(
    ("source", "options", "advice"),
    [
        (function("w, -b"), {"conventions": "minus-b"}, "objective"),
        (function("b, w"), {"conventions": "b-first"}, "--convention b-first"),
        (function("np.append(w, b)"), {"conventions": "b-last"}, "--convention b-last"),
        (
            estimator("self.w, self.b = w, b", "lambda_param=1", cost="1/self.lambda_param/len(y)"),
            {"objective": "lambda-mean"},
            "--objective",
        ),
        (
            estimator("self.w, self.b = w, b", "kernel, C=1"),
            {"params": {"kernel": "linear"}},
            "--param kernel=",
        ),
    ],
)
def test_conventions_are_declared_and_never_guessed(check, source, options, advice):
    assert check(source, **options).passed
    try:
        said = check(source)
        assert not said.passed
    except hingecheck.HingecheckError as error:
        said = error
    assert advice in str(said)


def test_a_broken_demo_does_not_cost_the_solver(check):
    demo = (
        "data = np.loadtxt('missing.csv')\nname = input('name? ')\nimport not_installed\n"
        "__import__('time').sleep(99)\nimport os\nos._exit(3)\nraise SystemExit\n"
    )
    report = check(FIT + demo, timeout=0.5)
    assert report.passed
    causes = ("missing.csv", "EOFError", "not_installed", "time limit", "code 3", "SystemExit")
    assert [cause in note for cause, note in zip(causes, report.notes, strict=True)] == [True] * 6


def test_a_sibling_file_with_a_demo_of_its_own_is_imported(check, tmp_path):
    (tmp_path / "reference.py").write_text(HEAD + FIT + "input()\n")
    report = check("import reference\ndef fit(X, y, C):\n    return reference.fit(X, y, C)\n")
    assert report.passed
    assert "reference.py, line 5" in report.notes[0]


def test_a_file_may_be_named_like_a_module_and_start_with_a_byte_order_mark(check):
    assert check("import random\nrandom.random()\n" + FIT, "random.py", "\ufeff" + HEAD).passed


def test_a_notebook_with_magics_shell_lines_and_plots(check):
    cells = [
        "%matplotlib inline\n!pip install \\\n  numpy\nfiles = !ls\nnp.sum?\n" + HEAD,
        "%%bash\nexit 1",
        "%%time\nodd = (7\n  % 2)",
        "def fit(X, y, C):\n    r = %time _smo(X, y, C * odd)\n    return r",
        "this isn't Python",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()\ndisplay(odd)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    report = check(json.dumps(notebook), "hw 1.ipynb", head="")
    assert report.passed
    assert ["cell 5" in note for note in report.notes] == [True]


@pytest.mark.parametrize(
    ("source", "name", "words"),
    [
        ("def fit(X, y, C)\n    pass\n", "svm.py", ["SyntaxError", "line 3"]),
        ("def helper(a):\n    return a\n", "svm.py", ["no solver", "helper", "def fit(X, y, C):"]),
        (function("w, b") + function("w, b", "smo(X, y, C)"), "svm.py", ["train_svm, smo", ".py:"]),
        (estimator("self.normal, self.shift = w, b"), "svm.py", ["normal, shift", "def fit("]),
        (estimator("self.w, self.shift = w, b"), "svm.py", ["no b", "shift"]),
        ("import cvxnope\ndef fit(X, y, C):\n    cvxnope.go()\n", "svm.py", ["No module named"]),
        (estimator("self.w, self.b = w, b", "C=1, kernel='rbf'"), "svm.py", ["kernel=linear"]),
        ("def hinge(t):\n    return 0\nclass SVM(Base):\n    pass\n", "svm.py", ["'Base'"]),
        ("{", "svm.ipynb", ["not a readable notebook"]),
    ],
)
def test_what_cannot_be_read_says_why(check, source, name, words):
    with pytest.raises(hingecheck.HingecheckError) as error:
        check(source, name)
    assert all(word in str(error.value) for word in words), error.value
    assert "worker" not in str(error.value)


def test_the_report_says_how_the_solver_was_read(check):
    report = check(WITH_ALPHA["weights"])
    assert report.reading == "Machine(C=…).fit(X, y); w from weights, b from bias, α from alphas"


def test_a_class_defined_in_a_cell():
    cell = {"__name__": "__main__"}
    exec(HEAD + estimator("self.w, self.b = w, b + 1"), cell)
    report = hingecheck.check(cell["Machine"], problems=PROBLEMS)
    assert not report.passed
    assert "FAILED" in report._repr_html_()
    assert "hingecheck.check(Machine, " in report["optimal"].failure.snippet


BASELINE = "from sklearn.svm import SVC\nbaseline = SVC(kernel='linear')\n"
SCALER = "class Scaler:\n    def fit(self, X):\n        self.mean = X.mean(0)\n"
NO_COST = estimator("self.w, self.b = w, b", "", cost="1")
CRASHES = "class Other:\n    def fit(self, X, y, C):\n        y[0, 0]\n"
IN_CONSTRUCTOR = "class Machine:\n    def __init__(self, X, y, C):\n        self.w, self.b = {}\n"


@pytest.mark.parametrize(
    ("source", "reading"),
    [
        ("from helpers import fit\n" + function("w, b"), "train_svm("),
        ("from helpers import fit\ndef score(X, y, C):\n    return 'good'\n", "fit("),
        ("from helpers import Machine, np\n", "Machine("),
        (SCALER + NO_COST, "Machine("),
        ("def box(alpha, y, C):\n    return y @ alpha.T\n" + function("w, b", "f(X, y, C)"), "f("),
        (IN_CONSTRUCTOR.format("_smo(X, y, C)[:2]"), "Machine(X, y, C=…);"),
        (estimator("self.w, self.b = w, b", method="run_smo(self, X, y)"), ".run_smo("),
        ("def spin(X, y, C):\n    while 1: pass\n    return 1\n" + function("w, b"), "train_svm("),
    ],
)
def test_the_solver_is_told_from_what_stands_beside_it(check, tmp_path, source, reading):
    (tmp_path / "helpers.py").write_text(HEAD + FIT + estimator("self.w, self.b = w, b"))
    assert reading in check(source, timeout=0.5).reading


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (BASELINE + "w = np.ones(2)\n", "Found no solver"),
        (BASELINE + "w = np.loadtxt('missing.csv')\n", "Found no solver"),
        (IN_CONSTRUCTOR.format("np.zeros(X.shape[1]), 0"), "Found no solver"),
        (estimator("self.normal, self.b = w, b") + CRASHES, "Machine has no w"),
        ("def box(a, y, C):\n    return a * C\n" + estimator("pass", "C, step"), "--param step="),
    ],
)
def test_nothing_else_is_judged_in_the_solvers_place(check, source, words):
    with pytest.raises(hingecheck.HingecheckError, match=words):
        check(source)


def test_a_file_that_holds_a_librarys_solver_alone_is_judged_by_it(check):
    assert check(BASELINE).passed


@pytest.mark.parametrize("marker", ["__init__.py", "README"])
@pytest.mark.parametrize("imports", ["project.maths", ".maths"])
def test_a_file_deep_in_a_project(check, tmp_path, marker, imports):
    folder = tmp_path / "project" / "models"
    folder.mkdir(parents=True)
    for each in (folder, folder.parent):
        (each / marker).touch()
        (each / "maths.py").write_text(HEAD)
    assert check(f"from {imports} import _smo\n" + FIT, "project/models/svm.py", head="").passed


@pytest.mark.parametrize(
    ("name", "imports"), [("own", "svm.core.maths"), ("svm", "svm.core.maths"), ("own", "svm")]
)
def test_a_package_and_a_file_in_it_may_share_a_name(check, tmp_path, name, imports):
    (folder := tmp_path / "svm" / "core").mkdir(parents=True)
    for file in ("../__init__.py", "__init__.py"):
        (folder / file).touch()
    for file in ("maths.py", "svm.py"):
        (folder / file).write_text(HEAD)
    assert check(f"from {imports} import _smo\n" + FIT, f"svm/core/{name}.py", head="").passed


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_file_that_is_not_utf_8(tmp_path, encoding):
    (tmp_path / "svm.py").write_text(HEAD + FIT + "# café\n", encoding)
    with pytest.raises(hingecheck.HingecheckError, match=r"^Python cannot read svm.py as text"):
        hingecheck.check(tmp_path / "svm.py")


def test_what_works_in_jupyter_works_here(check, tmp_path):
    (tmp_path / "my tools.py").write_text("one = 1\n")
    cells = [
        "!echo a \\\n  b \\\n  c\n%run 'my tools.py'",
        f"%%writefile written.py\n{HEAD}",
        "%%writefile -a written.py\ntwo = 2",
        "half = %time one / 2",
        " def fit(X, y, C):\n    import written as w\n    return w._smo(X, y, C * half * w.two)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    report = check(json.dumps(notebook), "svm.ipynb", head="")
    assert report.passed
    assert not report.notes
    assert not (tmp_path / "written.py").exists()


def test_what_the_file_printed_while_it_loaded_leaves_no_trace(check):
    report = check("print('load')\ndef fit(X, y, C):\n    print('fitting')\n    return X[0], 0\n")
    assert report["optimal"].failure.output == "fitting"
