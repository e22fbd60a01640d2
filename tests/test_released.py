"""What users wrote against a release still runs, and what they stored gives the same results."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest
import released
from classroom.term import grade

import hingecheck

ROOT = Path(__file__).parents[1]
COURSE, SECOND = released.HERE / "course", released.HERE / "second"
RESULTS = [
    (COURSE, COURSE / "grades"),
    (COURSE, COURSE / "canvas-grades"),
    (SECOND / "solver" / "assignment", SECOND / "solver" / "grades"),
    (SECOND / "homework" / "assignment", SECOND / "homework" / "grades"),
]


def table(folder):
    with (folder / "grades.csv").open(encoding="utf-8-sig") as file:
        kept = "student", "score", "id", "late", "failed", "flags"
        return [[row[column] for column in kept] for row in csv.DictReader(file)]


@pytest.mark.parametrize("name", ["averaged_bias_example", "unfinished_example"])
def test_a_report_keeps_its_keys_and_its_witness(name):
    then = released.RUNS[name]["report"]
    report = hingecheck.check(ROOT / then["solver"])
    released.require_the_same(name, report)
    assert then.keys() <= report.to_dict().keys()
    assert then["claims"][0].keys() <= report.to_dict()["claims"][0].keys()


@pytest.mark.parametrize(("assignment", "grades"), RESULTS, ids=lambda path: path.parent.name)
def test_results_open_whole_and_keep_their_scores(tmp_path, assignment, grades):
    shutil.copytree(grades, tmp_path / "out")
    for _ in ("as they were stored", "and as they have been migrated"):
        said = grade(tmp_path, assignment=assignment)
        assert "REFUSED" not in said and "changed" not in said
        assert table(tmp_path / "out") == table(grades)
    for file in (grades / "reports").glob("*.json"):
        now = json.loads((tmp_path / "out" / "reports" / file.name).read_bytes())
        then = json.loads(file.read_bytes())
        assert [mark["score"] for mark in now["marks"]] == [m["score"] for m in then["marks"]]
        assert all(now[key] == then[key] for key in ("claims", "diagnoses", "flags"))
        if (page := file.with_suffix(".html")).exists():
            findings = re.findall(r"<pre>.*?</pre>|<img .*?>", page.read_text("utf-8"), re.DOTALL)
            again = (tmp_path / "out" / "reports" / page.name).read_text("utf-8")
            assert all(piece in again for piece in findings)


def test_old_results_take_a_new_rubric_and_lose_an_override(tmp_path):
    shutil.copytree(SECOND / "solver" / "assignment", tmp_path, dirs_exist_ok=True)
    shutil.copytree(SECOND / "solver" / "grades", tmp_path / "out")
    terms = tmp_path / "assignment.toml"
    terms.write_text(terms.read_text().replace("mean-loss = 0.55", "mean-loss = 0.4"))
    (tmp_path / "out" / "overrides.csv").unlink()
    assert "meanloss (55 → 40); unfinished (30 → 0)" in grade(tmp_path)


def test_old_results_refuse_another_assignment(tmp_path):
    shutil.copytree(SECOND / "solver" / "grades", tmp_path / "out")
    assert "another assignment" in grade(tmp_path, assignment=COURSE)


def test_a_course_and_its_recording_still_grade(cli, tmp_path):
    homework = SECOND / "homework"
    shutil.copytree(
        homework / "assignment", tmp_path / "hw", ignore=shutil.ignore_patterns("priv*")
    )
    done = cli("check", homework / "submissions" / "right.py", "--assignment", "hw")
    assert done.returncode == 0 and "100 of 100" in done.stdout, done.stderr


def test_known_failures_still_excuse_their_solver():
    solver = ROOT / "tests" / "planted" / "wrong.py"
    report = hingecheck.check(f"{solver}:zero_b_when_flat", known=released.HERE / "known.json")
    assert (report.passed, report["optimal"].outcome) == (True, "known")
