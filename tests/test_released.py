"""What users wrote against a release still runs, and what they stored gives the same results."""

import csv
import json
import shutil
from pathlib import Path

import pytest
import released

import hingecheck

ROOT = Path(__file__).parents[1]
COURSE = released.HERE / "course"


def table(folder):
    with (folder / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: (row["score"], row["failed"]) for row in csv.DictReader(file)}


@pytest.mark.parametrize("name", ["averaged_bias_example", "unfinished_example"])
def test_a_report_keeps_its_keys_and_its_witness(name):
    then = released.RUNS[name]["report"]
    report = hingecheck.check(ROOT / then["solver"])
    released.require_the_same(name, report)
    assert then.keys() <= report.to_dict().keys()
    assert then["claims"][0].keys() <= report.to_dict()["claims"][0].keys()


def test_an_assignment_gives_the_same_grades(cli, tmp_path):
    shutil.copytree(COURSE / "grades", tmp_path / "out")
    done = cli("grade", COURSE / "submissions", "--assignment", COURSE, "--out", "out")
    assert done.returncode == 0, done.stderr
    assert table(tmp_path / "out") == table(COURSE / "grades")
    for file in (COURSE / "grades" / "reports").glob("*.json"):
        now = json.loads((tmp_path / "out" / "reports" / file.name).read_bytes())
        then = json.loads(file.read_bytes())
        assert [mark["score"] for mark in now["marks"]] == [m["score"] for m in then["marks"]]


def test_known_failures_still_excuse_their_solver():
    solver = ROOT / "tests" / "planted" / "wrong.py"
    report = hingecheck.check(f"{solver}:zero_b_when_flat", known=released.HERE / "known.json")
    assert (report.passed, report["optimal"].outcome) == (True, "known")
