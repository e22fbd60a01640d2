"""The report for upstream repeats a failure with the library alone."""

import re
import subprocess
import sys

import pytest
from in_process import check_here

import hingecheck

pytest.importorskip("sklearn")
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, OneClassSVM

PAIR = {"X": [[2], [4]], "y": [-1, 1], "C": 10}
EDGE = {"params": {"nu": 1.0}, "scores": True, "question": "figures"}


def blocks(file):
    return [
        text for _, text in re.findall(r"^(`{3,})\w*\n(.*?)\n\1$", file.read_text(), re.S | re.M)
    ]


@pytest.mark.parametrize(
    ("solver", "problem", "seen"),
    [
        (SVC(kernel="linear"), PAIR | {"layout": "csr-repeated"}, "coef_ [[2.]]"),
        (make_pipeline(SVC(kernel="linear")), PAIR | {"X": [[4097], [4098]]}, "predict(X) [-1."),
        (OneClassSVM(), PAIR | EDGE, "not finite"),
    ],
    ids=["sparse", "pipeline", "crash"],
)
def test_the_lines_print_what_the_report_says_came_back(tmp_path, capsys, solver, problem, seen):
    check_here(solver, problems=[problem], upstream=(file := tmp_path / "bug.md"))
    source, output, *_, versions = blocks(file)
    assert "hingecheck" not in file.read_text() and "sklearn 1." in versions
    try:
        exec(source, {})
    except ValueError as error:
        print(error)
    assert seen in output and seen in capsys.readouterr().out


def test_a_program_gets_its_request_and_its_text_stays_in_a_fence(tmp_path):
    (program := tmp_path / "zero.py").write_text(
        "import sys\nfor line in sys.stdin:\n"
        "    print('``` # loud', file=sys.stderr, flush=True)\n"
        '    print(\'{"w": [0], "b": 0}\', flush=True)'
    )
    command, file = hingecheck.Command([sys.executable, str(program)]), tmp_path / "bug.md"
    hingecheck.check(command, problems=[PAIR], upstream=file)
    lines, printed, why, *_ = blocks(file)
    run = subprocess.run(lines, shell=True, capture_output=True, text=True)
    assert (run.stdout.strip(), printed) == ('{"w": [0], "b": 0}', "``` # loud")
    assert "objective 20" in why and "objective 0.5" in why


def test_a_pass_leaves_no_stale_report(tmp_path):
    (file := tmp_path / "bug.md").write_text("old")
    check_here(SVC(), problems=[PAIR], upstream=file)
    assert file.read_text() == "Nothing failed.\n"
