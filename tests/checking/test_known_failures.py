"""Known failures, and the gate in a maintainer's own pytest suite."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from gate_library import Library
from in_process import check_here

from hingecheck import HingecheckError, check

PAIR = {"X": [[2], [4]], "y": [-1, 1], "C": 10}
REPEATED = {
    "claim": "sparse-repeated",
    "reason": "cells stored twice are not summed",
    "symptom": "not-optimal",
    "input": PAIR | {"layout": "csr-repeated"},
}


def known(folder, *entries, schema=1):
    file = folder / "known.json"
    file.write_text(json.dumps({"schema": schema, "failures": entries}))
    return file


def test_failures_are_recorded_and_reasons_are_kept(tmp_path):
    file, options = tmp_path / "known.json", {"claims": ["sparse-repeated"]}
    assert check(Library(fault="sparse-repeated"), write_known=file, **options).passed
    (entry,) = json.loads(file.read_text())["failures"]
    assert (entry["claim"], entry["input"]["layout"]) == ("sparse-repeated", "csr-repeated")
    assert len(entry["input"]["y"]) <= 4

    known(tmp_path, entry | {"reason": "ours"})
    options["problems"] = [entry["input"]]
    report = check(Library(fault="sparse-repeated"), write_known=file, **options)
    assert (report["sparse-repeated"].outcome, report["sparse-repeated"].reason) == (
        "known",
        "ours",
    )


def on_pair(library, file, **options):
    return check(library, known=file, problems=[PAIR], claims=["sparse-repeated"], **options)


def test_a_failure_that_passes_now_is_reported(tmp_path):
    report = on_pair(Library(), known(tmp_path, REPEATED))
    assert report.passed
    assert "sparse-repeated passes now" in report.notes[0]


def test_another_symptom_on_the_recorded_input_is_not_hidden(tmp_path):
    file = known(tmp_path, REPEATED | {"symptom": "ValueError"})
    assert on_pair(Library(fault="sparse-repeated"), file)["sparse-repeated"].outcome == "failed"


def test_a_failure_on_one_kind_of_problem_excuses_no_other_kind(tmp_path):
    entry = REPEATED | {"claim": "optimal", "input": PAIR, "only_when": "two-rows"}
    file, three = known(tmp_path, entry), {"X": [[0], [2], [4]], "y": [-1, -1, 1], "C": 10}

    def fit(X, y, C):
        return [0], 0

    assert check(fit, known=file, problems=[PAIR | {"C": 3}])["optimal"].outcome == "known"
    assert check(fit, known=file, problems=[three])["optimal"].outcome == "failed"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"claim": "sparse-repeat"}, "no claim 'sparse-repeat'.*sparse-repeated"),
        ({"reason": " "}, "reason must be some text"),
        ({"only_when": "tuesday"}, "only_when must be one of"),
        ({"note": "x"}, "and not note"),
        ({"also": 3}, "also must be a list"),
        ({"input": {"X": [[1]]}}, "keys X, y and C"),
        ({"input": PAIR | {"kernel": {"name": "rbf", "gamma": 1}}}, "for the rbf kernel"),
    ],
)
def test_a_bad_entry_is_an_error(tmp_path, change, cause):
    with pytest.raises(HingecheckError, match=cause):
        on_pair(Library(), known(tmp_path, REPEATED | change))


def test_a_claim_that_is_newer_than_the_file_is_announced_until_it_is_accepted(tmp_path):
    file, library = tmp_path / "known.json", Library(fault="scores-match-parameters")
    options = {"problems": [PAIR], "library": True}
    check_here(Library(), write_known=file, **options)
    assert check_here(library, known=file, **options).exit_code == 1

    older = json.loads(file.read_text())
    older["claims"].remove("scores-match-parameters")
    file.write_text(json.dumps(older))
    report = check_here(library, known=file, **options)
    assert (report.exit_code, report["scores-match-parameters"].outcome) == (0, "new")
    assert "--write-known: scores-match-parameters." in report.notes[-1]
    assert check_here(library, known=file, claims="scores-match-parameters", **options).failures
    covered = Library(fault="predictions-match-scores")
    assert check_here(covered, known=file, **options | {"problems": [PAIR | {"C": 0.1}]}).failures

    check_here(library, write_known=file, **options)
    assert check_here(library, known=file, **options)["scores-match-parameters"].outcome == "known"


def test_a_file_that_lists_no_claims_covers_those_of_its_release(tmp_path):
    class Boasts(Library):
        objective_ = 1e9

    report = check_here(Boasts(), known=known(tmp_path), problems=[PAIR], library=True)
    assert (report.exit_code, report["reported-objective"].outcome) == (0, "new")
    faulty = Library(fault="scores-match-parameters")
    assert check_here(faulty, known=known(tmp_path), problems=[PAIR], library=True).failures


def test_another_schema_is_an_error(tmp_path):
    with pytest.raises(HingecheckError, match="schema is 3"):
        on_pair(Library(), known(tmp_path, schema=3))


GATE = """
from gate_library import Library
from hingecheck import parametrize_with_claims
from hypothesis import settings

before = settings()

@parametrize_with_claims(
    [(Library, {"params": {"fault": fault}}) for fault in ("sparse-repeated", "sparse-input")],
    known="known.json",
    claims=["sparse-repeated", "sparse-input"],
    problems=[{"X": [[0, 2], [0, 4]], "y": [-1, 1], "C": 10, "layout": "csr"}],
)
def test_svm(solver, claim):
    claim(solver)
    assert repr(settings()) == repr(before)
"""


def test_the_gate_works_under_k_xdist_and_junitxml(tmp_path):
    pytest.importorskip("xdist")
    known(tmp_path, REPEATED)
    (tmp_path / "test_gate.py").write_text(GATE)
    flags = ["-n", "2", "-k", "sparse-repeated or sparse-input", "--junitxml=out.xml"]
    flags += ["-o", f"pythonpath={Path(__file__).parents[1]}"]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *flags], cwd=tmp_path, capture_output=True
    )
    assert run.returncode == 1, run.stdout
    ends = {
        case.get("name"): [end.get("type") or end.tag for end in case]
        for case in ElementTree.parse(tmp_path / "out.xml").iter("testcase")
    }
    name = "test_svm[Library-params={{'fault': '{}'}}-{}]".format
    assert ends[name("sparse-repeated", "sparse-repeated")] == ["pytest.xfail"]
    assert ends[name("sparse-repeated", "sparse-input")] == []
    assert ends[name("sparse-input", "sparse-input")] == ["failure"]
