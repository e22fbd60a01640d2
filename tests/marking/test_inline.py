"""A student's check from a notebook, with the public files alone."""

import shutil
from pathlib import Path

import nbformat
import pytest

import hingecheck
from hingecheck.drafting.draft import draft_assignment

SOLUTION = """
import numpy as np
def hinge(v): return np.maximum(0, 1 - v)
def square(v): return v * v
hinge(np.ones(3) / 2), square(np.ones(3) / 2)
"""
CHECK = 'import hingecheck\nhingecheck.check(assignment="assignment.toml")'


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    root = tmp_path_factory.mktemp("inline")
    (root / "hw.py").write_text(SOLUTION)
    list(draft_assignment(root / "whole", root / "hw.py"))
    return shutil.copytree(root / "whole", root / "public", ignore=shutil.ignore_patterns("priv*"))


def test_a_cell_checks_what_the_kernel_has_defined(public):
    nbclient = pytest.importorskip("nbclient")
    pytest.importorskip("ipykernel")
    (public / "mine.py").write_text("ONE = 1")
    cells = [
        "import numpy as np\nfrom mine import ONE\nprint('ran', file=open('log', 'a'), flush=True)",
        "def hinge(v):\n    return '<b>'",
        "def (",
        CHECK,
        "%%time\ndef hinge(v):\n    return np.clip(ONE - v, 0, None)",
        "def square(v):\n    return v**2",
        CHECK,
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.execute(notebook, cwd=public, allow_errors=True, timeout=300)
    first, second = (notebook.cells[at].outputs[-1].data["text/html"] for at in (3, 6))
    assert "0 of 20" in first and "&lt;b&gt;" in first and "<b>&#39;" not in first
    assert "20 of 20" in second
    assert (public / "log").read_text() == "ran\n"


def test_a_file_that_checks_itself_is_checked_once(public):
    call = f"hingecheck.check(__file__, assignment={str(public)!r})"
    (file := public / "again.py").write_text(f"{SOLUTION}import hingecheck\n{call}")
    found = hingecheck.check(file, assignment=public)
    assert (found.passed, found.score, found.max_score) == (True, 20, 20)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "Outside a notebook"),
        ({"solver": len}, "whole file"),
        ({"solver": "hw.py", "loss": "hinge"}, "loss does not go with"),
        ({"solver": Path("absent.py")}, "no file absent.py"),
    ],
)
def test_a_call_that_cannot_be_served_says_why(public, given, cause):
    with pytest.raises(hingecheck.HingecheckError, match=cause):
        hingecheck.check(assignment=public, **given)
