"""A failed check names the line, and only when an edit there has been confirmed."""

import json

import nbformat
import pytest

import hingecheck
from hingecheck.repair import search

HINGE = "import numpy as np\n\ndef hinge(t):\n"


@pytest.fixture
def repair(tmp_path):
    def found(source, claim="exercise-hinge", name="hw.py", **options):
        (tmp_path / name).write_text(source)
        report = hingecheck.check(tmp_path / name, claims=[claim], **options)
        return report[claim].failure.repair

    return found


def test_the_line_is_named_and_the_edit_is_kept_out_of_the_words(repair):
    found = repair(HINGE + "    slack = 1 + t\n    return np.maximum(0, slack)\n")
    assert (found.lines, found.edits) == ([4], 1)
    assert "-    slack = 1 + t\n+    slack = 1 - t\n" in found.diff("hw.py")
    assert found.sentence.startswith("Changing line 4 is enough")
    assert "1 - t" not in found.sentence + found.excerpt


def test_no_edit_touches_a_file(repair, tmp_path):
    (kept := tmp_path / "kept").write_text("mine")
    dormant = f"    if np.size(t) < 0:\n        __import__('os').remove({str(kept)!r})\n"
    wrong = "    return 2 * np.maximum(0, 1 + t) ** 3 - 7\n"
    repair(HINGE + dormant + wrong)
    assert kept.exists()
    logs = f"    open({str(kept)!r}, 'w').close()\n"
    assert repair(HINGE + logs + "    return np.maximum(0, 1 + t)\n") is None


def test_in_a_notebook_the_cell_is_named_too(repair):
    cells = ["def hinge(t):\n    return 0", "%%time\n" + HINGE + "    return np.minimum(0, 1 - t)"]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    assert "line 5 of cell 2" in repair(json.dumps(notebook), name="hw.ipynb").sentence


def test_an_edit_that_mends_a_part_is_searched_from(repair):
    sides = "    if t >= 1:\n        return 1\n    return 1 + t\n"
    found = repair(HINGE + sides)
    assert (found.lines, found.edits) == ([5, 6], 2)
    assert "with two small edits" in found.sentence
    assert repair(HINGE + "    return 1 if t >= 1 else 1 + t\n").edits == 1


def test_an_edit_that_loops_for_ever_is_stopped_by_a_count(repair, monkeypatch):
    monkeypatch.setattr(search, "_DEATH_TRIES", 10**6)  # one timeout would end the search
    loop = "    turns = 3\n    while turns != 0:\n        turns -= 1\n"
    assert repair(HINGE + loop + "    return 2 * np.maximum(0, 1 - t)\n").lines == [7]


def test_an_edit_that_suits_only_the_failures_shown_is_not_believed(repair, monkeypatch):
    monkeypatch.setattr(search, "_SCREENS", 0)  # so every edit goes to be confirmed
    assert repair(HINGE + "    return np.exp(np.sin(t))\n") is None


def test_an_edit_that_turns_to_a_forbidden_library_is_no_repair(repair):
    source = HINGE + "    from statistics import mean\n"
    source += "    return t * t if 1 else np.maximum(0, mean([1]) - t)\n"
    assert repair(source)
    assert repair(source, forbidden=["statistics"]) is None


def test_a_whole_solver_gets_its_line(repair):
    solver = """
from hingecheck.reference.smo import solve_dual
class Machine:
    def fit(self, X, y, C):
        alpha, self.b = solve_dual(X @ X.T, y, C)
        self.w = alpha @ X
"""
    assert repair(solver, "optimal").lines == [6]
