"""The command line, the pytest plugin, and what they write."""

import json
import os
import subprocess
import sys
from fractions import Fraction

import pytest
from in_process import check_here

import hingecheck
from hingecheck.cli.check import options_from_flags
from hingecheck.reference import smo

RIGHT = "from hingecheck.reference.smo import fit\n"
SECRET_2C = """
from sklearn.svm import SVC

class Secret(SVC):
    def fit(self, X, y):
        self.C *= 2
        return super().fit(X, y)
"""
DOUBLED = RIGHT.replace("fit", "fit as _fit") + "def fit(X, y, C):\n    return _fit(X, y, 2 * C)\n"
HOSTILE = "<script>document.title='x'</script><img src=x>[bold]\x1b[2J"


def exact_objective(problem, answer):
    w, b = [Fraction(v) for v in answer["w"]], Fraction(answer["b"])
    scores = [sum(Fraction(x) * v for x, v in zip(row, w, strict=True)) + b for row in problem["X"]]
    losses = [max(0, 1 - y * f) for y, f in zip(problem["y"], scores, strict=True)]
    return sum(v * v for v in w) / 2 + Fraction(problem["C"]) * sum(losses)


def run_pytest(folder, *words):
    argv = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *words]
    return subprocess.run(argv, cwd=folder, capture_output=True, text=True, timeout=300)


def test_svc_passes_within_the_call_budget_beside_a_reference_py(cli, tmp_path):
    (tmp_path / "reference.py").write_text("raise SystemExit('the course has its own')\n")
    done = cli("check", "sklearn.svm:SVC", "--param", "kernel=linear", "--json", "out.json")
    assert done.returncode == 0, done.stdout
    report = json.loads((tmp_path / "out.json").read_text())
    assert (report["schema"], report["passed"], report["diagnoses"]) == (1, True, [])
    assert {claim["outcome"] for claim in report["claims"]} == {"passed"}
    assert report["solver_calls"] <= 600
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.json", "reference.py"]


def test_a_failure_is_a_proof_that_the_snippet_repeats(cli, tmp_path):
    (tmp_path / "svm.py").write_text(SECRET_2C)
    done = cli("check", "svm.py", "--param", "kernel=linear", "--json", "out.json")
    assert done.returncode == 1
    report = json.loads((tmp_path / "out.json").read_text())
    (failed,) = [claim for claim in report["claims"] if claim["outcome"] == "failed"]
    problem = failed["counterexample"]
    assert len(problem["y"]) <= 4
    assert exact_objective(problem, failed["better"]) < exact_objective(problem, failed["answer"])
    assert [diagnosis["id"] for diagnosis in report["diagnoses"]] == ["scaled-c"]
    argv = [sys.executable, "-c", failed["snippet"]]
    again = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True)
    assert f"X = {problem['X']}" in again.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.py"], "There is no file missing.py"),
        (["no_such.module:fit"], "Cannot import no_such.module"),
        (["svm.py:train"], "has no train"),
        (["svm.py", "--param", "steps"], "KEY=VALUE"),
        (["svm.py", "--param", "steps=3"], "no parameter steps"),
        (["svm.py", "--accuracy", "high"], "approximate, standard, strict, exact"),
        (["svm.py", "--timeout", "0"], "positive"),
        (["svm.py", "--claim", "optimul"], "nearest are: optimal"),
        ([], "Name one solver"),
    ],
)
def test_what_cannot_run_says_why_and_exits_2(cli, tmp_path, words, cause):
    (tmp_path / "svm.py").write_text(RIGHT)
    done = cli("check", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_the_plugin_fails_a_wrong_solver_once(tmp_path):
    """The README's example has it pass a right one."""
    (tmp_path / "wrong.py").write_text(DOUBLED)
    wrong = run_pytest(tmp_path, "--hingecheck", "wrong.py")
    assert wrong.returncode == 1
    assert "1 failed" in wrong.stdout
    assert "Diagnosis: scaled-c" in wrong.stdout
    assert run_pytest(tmp_path, "--hingecheck", "missing.py").returncode == 2


def test_help_and_an_unrelated_pytest_run_import_nothing_heavy(cli, tmp_path):
    heavy = {"cvxpy", "sympy", "matplotlib", "numpy"}
    imports = cli("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & heavy
    (tmp_path / "test_other.py").write_text(
        "import sys\ndef test():\n"
        f"    assert 'hingecheck.plugin' in sys.modules and not sys.modules.keys() & {heavy}\n"
    )
    assert run_pytest(tmp_path).returncode == 0


@pytest.fixture(scope="module")
def hostile_report():
    def fit(X, y, C):
        print(HOSTILE)
        if len(y) == 3:
            raise ValueError(HOSTILE)
        return [3, 1], 0

    wrong = {"X": [[0, 1], [2, 2]], "y": [-1, 1], "C": 1}
    crashing = {"X": [[0], [1], [2]], "y": [-1, 1, 1], "C": 1}
    return hingecheck.check(fit, problems=[wrong, wrong | {"C": 2}, crashing])


def test_a_solvers_text_stays_text_in_the_terminal(hostile_report):
    assert "[bold]\\x1b[2J" in str(hostile_report)
    assert "\x1b" not in str(hostile_report)


@pytest.mark.parametrize("width", [1100, 375])
def test_the_page_in_a_browser(hostile_report, browse, tmp_path, width):
    (tmp_path / "report.html").write_text(hostile_report.to_html(), encoding="utf-8")
    with browse(tmp_path / "report.html", width) as page:
        text = page.inner_text("main")
        assert text.startswith("FAILED")
        assert text.count("<script>document.title") >= 3
        assert "KKT category" in text
        assert page.locator("script").count() == 0
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True, True]
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("value", ["0**-1", "{[1]}"])
def test_a_param_without_a_value_gets_a_message(value):
    with pytest.raises(hingecheck.HingecheckError, match="a cannot be evaluated"):
        options_from_flags(f"--param 'a={value}'")


def test_no_output_keeps_the_last_run(cli, tmp_path):
    (tmp_path / "svm.py").write_text("def fit(X, y, C:")
    files = {"--json": "r.json", "--html": "r.html", "--junit": "r.xml"}
    for name in files.values():
        (tmp_path / name).write_text("PASSED")
    assert (
        cli("check", "svm.py", *(word for pair in files.items() for word in pair)).returncode == 2
    )
    for name in files.values():
        assert "PASSED" not in (text := (tmp_path / name).read_text()) and "svm.py" in text
    stored = json.loads((tmp_path / "r.json").read_text())
    assert not stored["passed"] and "line 1" in stored["error"]


def test_an_exception_gives_no_command_to_a_ci_runner():
    def fit(X, y, C):
        raise ValueError("bad\n::warning::one\n" + "word " * 19 + "::error::two ##[error]three")

    lines = repr(check_here(fit)).splitlines()
    assert any("::warning::one" in line for line in lines)
    assert not any(line.lstrip().startswith("::") or "##[" in line for line in lines)


@pytest.mark.parametrize(("words", "code"), [("-m solver", 1), ("-k test_ok", 2)])
def test_a_pytest_run_cannot_pass_without_judging_the_solver(tmp_path, words, code):
    (tmp_path / "wrong.py").write_text("def fit(X, y, C):\n    return 0 * X[0], 0\n")
    (tmp_path / "test_properties.py").write_text("def test_ok():\n    pass\n")
    done = run_pytest(tmp_path, "test_properties.py", "--hingecheck", "wrong.py", *words.split())
    assert done.returncode == code, done.stdout


def test_a_report_states_the_objective_that_was_used():
    def fit(X, y, lam):
        return smo.fit(X, y, 1 / (lam * len(y)))[:2]

    problem = {"X": [[0], [1]], "y": [-1, 1], "C": 1}
    report = check_here(fit, objective="lambda-mean", problems=[problem])
    assert report.passed and report.terms.startswith("½λ‖w‖² + the mean loss")
