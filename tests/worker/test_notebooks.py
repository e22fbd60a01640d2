"""Notebooks run as IPython runs them, without their demonstrations and their shell commands."""

import json

import nbformat
import pytest

from hingecheck.errors import HingecheckError
from hingecheck.solvers.process import Limits, SolverProcess
from hingecheck.solvers.target import Place
from hingecheck.verdict.problem import Problem
from hingecheck.worker.setup import Setup

PAIR = Problem([[-1], [1]], [-1, 1], 1)
FIT = "def fit(X, y, C):\n    return [w], 0"


@pytest.fixture
def run(tmp_path):
    """The reply to one problem, and the account, of a notebook whose fit returns its own w."""

    def run(*cells, name="hw/svm.ipynb"):
        notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
        (tmp_path / "hw").mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(notebook) if "ipynb" in name else "\n".join(cells))
        with SolverProcess(name, Setup(), Limits(20, 2048), Place(tmp_path)) as process:
            return process.fit(PAIR, 20), process.account

    return run


AS_IN_IPYTHON = {
    "late future": ["import math\nfrom __future__ import print_function\nw = math.sqrt(49)", FIT],
    "pylab": ["%pylab inline", "w = sqrt(49)", FIT],
    "draft": ["w = 7", FIT, "%%writefile old.py\ndef fit(X, y, C):\n    return [0], 0"],
    "only written": ["%%writefile mine.py\nw = 7\n" + FIT],
    "written and run": ["%%writefile mine.py\nw = 7", "%run mine.py", FIT],
    "written data": ["%%writefile w.txt\n7", "w = int(open('w.txt').read())", FIT],
    "await": ["import asyncio\nw = await asyncio.sleep(0, 7)", FIT],
    "main": ["if __name__ == '__main__':\n    w = 7", FIT],
    "env": ["%env SEVEN=7", "import os\nw = int(os.environ['SEVEN'])", FIT],
    "timed": ["%%capture\nv = 3", "%time w = v + 4", "%timeit while True: pass", "%%time\n" + FIT],
    "checks itself": ["w = 7", FIT, "import hingecheck\nhingecheck.check('absent.py')"],
    "prompts": [">>> w = 7", "pip install nothing", "%load_ext autoreload\n%autoreload 2", FIT],
}


@pytest.mark.parametrize("kind", AS_IN_IPYTHON)
def test_what_ipython_runs_rightly_is_right(run, kind):
    reply, account = run(*AS_IN_IPYTHON[kind])
    assert (list(reply.answer.w), account.notes) == ([7], ())


def test_no_shell_command_runs_and_no_file_is_overwritten(run, tmp_path):
    (tmp_path / "hw").mkdir()
    (tmp_path / "hw" / "kept.txt").write_text("7")
    commands = ["!rm kept.txt", "a = !rm kept.txt", "%%bash\nrm kept.txt", "%rm kept.txt"]
    reply, _ = run(*commands, "%%writefile kept.txt\n0", "w = int(open('kept.txt').read())", FIT)
    assert list(reply.answer.w) == [7]


def test_a_crash_names_its_cell_and_line(run):
    reply, _ = run("pass", "\n%%time\n" + FIT)
    assert '"svm.ipynb, cell 2", line 4' in reply.fault.traceback


@pytest.mark.parametrize("name", ["hw/svm.ipynb", "hw/svm.py"])
def test_a_demonstration_is_cut_short_and_what_the_work_needs_is_not(run, name):
    reply, account = run(
        "table = []\ndef fill():\n    for n in range(70000): table.append(1)\nfill()",
        "total = 0\nfor entry in table: total += entry\nw = total / 10000",
        "def train(X):\n    while True: X += 1\n" + FIT,
        "X = 1\nmodel = train(X)\nprint(model.w)\nfor epoch in range(10**12): X += 1",
        name=name,
    )
    assert list(reply.answer.w) == [7]
    assert ["long demonstration" in note for note in account.notes] == [True]


def test_a_submission_runs_in_its_own_folder(run, tmp_path):
    (tmp_path / "hw").mkdir()
    (tmp_path / "hw" / "w.txt").write_text("7")
    assert list(run("w = int(open('w.txt').read())", FIT, name="hw/svm.py")[0].answer.w) == [7]


@pytest.mark.parametrize(
    ("head", "body", "missing"),
    [
        ("from absent.colab import drive\ndrive.mount('/')", "1 / 0", ""),
        ("import absent, math", "math.log(0)", ""),
        ("", "import absent; 1 / 0", ""),
        ("import absent", "absent.solve()", "absent"),
        ("from absent import *", "solve()", "absent"),
    ],
)
def test_a_missing_module_counts_only_if_the_work_uses_it(run, head, body, missing):
    reply, account = run(head, f"def fit(X, y, C):\n    {body}\n    return X[0], 0")
    assert reply.fault
    assert account.missing_module == missing


@pytest.mark.parametrize(
    ("cell", "missing"), [("w = 1", ""), ("class SVM(absent.Base): pass", "absent")]
)
def test_no_solver_is_blamed_on_a_module_only_if_a_definition_needed_it(run, cell, missing):
    with pytest.raises(HingecheckError) as refusal:
        run("import absent", cell)
    assert refusal.value.missing_module == missing
