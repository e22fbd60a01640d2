"""Solvers in other languages, kernels, and what CI reads."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from hingecheck import Command, HingecheckError, check
from hingecheck.problems.pool import pool
from hingecheck.problems.records import to_record
from hingecheck.reports import ci

EXAMPLES = Path(__file__).parents[2] / "examples"
SVM_TRAIN = Command([sys.executable, "-m", "hingecheck.solvers.libsvm"])
PAIR = {"X": [[-1], [1]], "y": [-1, 1], "C": 0.25}
FEW = [to_record(problem) for problem in pool(0)[:15]]


def script(code):
    return Command([sys.executable, "-S", "-u", "-c", code])


def saying(*messages):
    return script("input()\n" + "".join(f"print({json.dumps(m)!r})\n" for m in messages))


def test_the_javascript_example_passes(program):
    weighted = [problem | {"weights": [0.5] * len(problem["y"])} for problem in FEW]
    report = check(Command([program("node"), EXAMPLES / "smo.js"]), problems=FEW + weighted)
    assert report.passed, report
    assert report["kkt-three-cases"].checked == 30


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly", "precomputed"])
def test_svm_train_passes_with_each_kernel(program, kernel):
    program("svm-train")
    problems = [
        problem | {"X": [[v / 12 for v in row] for row in problem["X"]], "labels": [0, 1]}
        for problem in FEW
    ]
    report = check(SVM_TRAIN, problems=problems, kernel=kernel, gamma=0.5)
    assert report.passed, report


def test_a_kernel_solver_with_another_gamma_fails(program):
    program("svm-train")
    wrong = Command([*SVM_TRAIN.words, "-g", "1"])
    assert check(wrong, problems=FEW, kernel="rbf", gamma=0.5).failures[0].id == "optimal"


def test_a_feature_in_the_greeting_counts_for_a_single_claim(program):
    program("svm-train")
    report = check(SVM_TRAIN, problems=[PAIR | {"labels": [2, 1]}], claims=["numeric-labels"])
    assert report["numeric-labels"].outcome == "passed"


def test_a_missing_svm_train_is_an_error_and_not_a_failure(monkeypatch, tmp_path):
    monkeypatch.setenv("SVM_TRAIN", str(tmp_path / "absent"))
    with pytest.raises(HingecheckError, match="libsvm-tools"):
        check(SVM_TRAIN, problems=[PAIR])


@pytest.mark.parametrize(
    ("command", "claim", "cause"),
    [
        (script("print('training...'); input()"), "no-crash", "not a JSON object: 'training...'"),
        (script("input(); input()"), "in-time", "No answer within"),
        (
            script("print('{\"protocol\": 1}', flush=True); raise SystemExit(3)"),
            "no-crash",
            "exited with code 3",
        ),
        (saying({"error": "singular"}), "no-crash", "singular"),
        (saying({"unsupported": "one column"}), "no-crash", "one column"),
        (saying({"w": [0.5]}), "well-shaped", "no b"),
        (saying({"w": [1, 2], "b": 0}), "well-shaped", "1 in all"),
        (saying({"w": {}, "b": 0}), "well-shaped", "not made of numbers"),
        (saying({"w": [None], "b": 0}), "finite", "w is not finite"),
    ],
)
def test_a_broken_command_fails_with_the_cause(command, claim, cause):
    root = check(command, problems=[PAIR], timeout=0.5).failures[0]
    assert root.id == claim
    assert cause in root.failure.message


def test_another_protocol_is_an_error():
    with pytest.raises(HingecheckError, match="protocol 2"):
        check(saying({"protocol": 2}), problems=[PAIR])


@pytest.fixture(scope="module")
def failed():
    report = check(saying({"w": [1], "b": 0, "warnings": ["50% <b>\x1b\uffff"]}), problems=[PAIR])
    return replace(report, solver="a,b:<i>\n::error::x", source="dir/a,b.py")


def test_junit_has_a_case_for_each_claim(failed):
    (suite,) = ElementTree.fromstring(ci.junit(failed).encode())
    assert [case.get("name") for case in suite.iter("testcase")] == [c.id for c in failed.claims]
    assert (suite.get("tests"), suite.get("failures")) == (str(len(failed.claims)), "1")
    assert "objective 0.375" in suite.find("testcase[@name='optimal']/failure").text


def test_junit_of_a_run_that_checked_nothing_is_not_green(failed):
    (suite,) = ElementTree.fromstring(ci.junit(replace(failed, claims=())).encode())
    assert suite.get("errors") == "1"


def test_github_gets_one_line_for_a_failure_and_text_stays_text(
    failed, capsys, monkeypatch, tmp_path
):
    page = tmp_path / "summary.md"
    page.write_text("earlier\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(page))
    ci.publish(failed)
    (line,) = capsys.readouterr().out.splitlines()
    assert line.startswith("::error file=dir/a%2Cb.py,title=hingecheck optimal%3A a%2Cb%3A<i>%0A")
    assert "50%25 <b>\\x1b" in line
    summary = page.read_text()
    assert summary.startswith("earlier\n<h3>FAILED")
    assert "objective 0.375" in summary
    assert "<b>" not in summary and "<i>" not in summary
