"""Everyone is accounted for, whatever the layout and in whatever order the commands are run."""

import json
import os
import re
import shutil
import tempfile
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

import pytest
from classroom.term import ASSIGNMENT, RIGHT, WRONG, add_rows, grade, lay_out, scores, table
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

pytestmark = pytest.mark.xdist_group("term")

STUDENTS = {"ann": 101, "bob": 102, "cat": 103}
# The name of a file in the download, and of its student in the table.
LAYOUTS = {
    "files": ("{name}.py", "{name}"),
    "folders": ("{name}/hw/svm.py", "{name}"),
    "dated": ("2026_10_15_{name}.py", "2026_10_15_{name}"),
    "Canvas": ("{name}{late}_{id}_{upload}_svm.py", "{name}"),
    "groups": ("{name}_2026{late}_31{id}_7700{upload}_svm.py", "{name}_2026"),
    "quiz": ("{name}{id}_question_55_{upload}_svm.py", "{name}"),
    "Moodle": ("{name}_{id}_assignsubmission_file/svm.py", "{name}"),
}
HOUR = 3600


class Work(NamedTuple):
    upload: int  # counts up through the term
    right: bool
    late: bool


class Killed(BaseException):
    pass


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root, self.clock, self.is_late = Path(tempfile.mkdtemp()), 900, False
        self.latest, self.works, self.downloads, self.overridden = {}, {}, [], {}
        self.due = {}  # the upload that each student's row must be at least as new as
        self.given = set()  # the uploads that any run has seen, killed or not

    def teardown(self):
        shutil.rmtree(self.root)

    @initialize(layout=st.sampled_from(list(LAYOUTS)))
    def choose(self, layout):
        self.layout, (self.file, self.label) = layout, LAYOUTS[layout]
        self.hand_in({"ann": True, "bob": False}, zipped=False, late=False)

    @rule(
        sent=st.dictionaries(st.sampled_from(list(STUDENTS)), st.booleans(), min_size=1),
        zipped=st.booleans(),
        late=st.booleans(),
    )
    def hand_in(self, sent, zipped, late):
        """Then the instructor downloads the work, and may grade it at any later time."""
        self.is_late |= late
        for name, right in sent.items():
            self.clock += 1
            self.latest[name] = self.works[self.clock] = Work(self.clock, right, self.is_late)
        says_late = self.layout in ("Canvas", "groups", "Moodle")
        works = {name: self.latest[name] for name in (self.latest if says_late else sent)}
        place = self.root / f"download{len(self.downloads)}"
        for name, work in works.items():
            token = "_LATE" if work.late else ""
            file = self.file.format(name=name, id=STUDENTS[name], upload=work.upload, late=token)
            lay_out(place, {file: f"{RIGHT if work.right else WRONG}#{work.upload}"})
            os.utime(place / file, (time.time(), 1.7e9 + HOUR * work.upload))
        lay_out(place, {"notes.pdf": ""})
        if zipped:
            place = Path(shutil.make_archive(place, "zip", place))
        flags = {"submissions": place, "late": self.is_late and not says_late}
        if self.layout == "Moodle":
            flags["export"] = "Identifier,Full name,Status,Grade\n" + "".join(
                f"Participant {STUDENTS[name]},{name},Submitted{' - 1 day late' * work.late},\n"
                for name, work in works.items()
            )
        self.downloads.append((works, flags))

    @rule(which=st.integers(0, 99))
    def run(self, which):
        works, flags = self.downloads[-1 - which % len(self.downloads)]
        said = grade(self.root, **flags)
        assert "passed over: notes.pdf" in said, said
        for name, work in works.items():
            self.given.add(work.upload)
            self.due[name] = max(self.due.get(name, 0), work.upload)
        graded = self.check(said)
        for name, work in works.items():
            label = self.label.format(name=name)
            if graded[name] == work.upload:
                assert scores(self.root)[label][0]
            else:
                assert f"{label} (it" in said or f"{label} (the other" in said

    @rule(which=st.integers(0, 99), writes=st.integers(0, 12))
    def kill(self, which, writes):
        works, flags = self.downloads[which % len(self.downloads)]
        left, replace = iter(range(writes)), Path.replace

        def dying(*paths):
            if next(left, None) is None:
                raise Killed
            return replace(*paths)

        self.given |= {work.upload for work in works.values()}
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Path, "replace", dying)
            try:
                grade(self.root, **flags)
            except Killed:
                return

    @precondition(lambda self: self.due.keys() - self.overridden.keys())
    @rule(score=st.integers(0, 10))
    def override(self, score):
        name = min(self.due.keys() - self.overridden.keys())
        self.overridden[name] = str(score)
        add_rows(self.root, f"{self.label.format(name=name)},,{score},For {name} alone")
        self.check(grade(self.root))

    @precondition(lambda self: self.due)
    @rule(damage=st.sampled_from([b"", b"{}", b"[]", b'{"version": 3}']))
    def damage(self, damage):
        record = min((self.root / "out" / "reports").glob("*.json"))
        whole = record.read_bytes()
        record.write_bytes(damage)
        assert f"{record.name} is damaged" in grade(self.root)
        record.write_bytes(whole)

    def check(self, said):
        """Returns the upload that stands in each student's row."""
        assert "REFUSED" not in said, said
        rows, graded = table(self.root, "grades.csv", "student", "score", "late", "report"), {}
        names = {self.label.format(name=name): name for name in self.latest}
        assert {self.label.format(name=name) for name in self.due} <= rows.keys() <= names.keys()
        for label, (score, late, page) in rows.items():
            name, record = names[label], (self.root / "out" / page).with_suffix(".json")
            record = json.loads(record.read_bytes())
            if "pending" in record["flags"]:
                assert score == self.overridden.get(name, "")
                assert score or f"{label} (" in said
                graded[name] = None
                continue
            work = self.works[int(record["text"])]
            assert work.upload in self.given and work.upload >= self.due.get(name, 0)
            self.due[name] = graded[name] = work.upload
            earned = "0" if not work.right else "8" if work.late else "10"
            assert (score, bool(late)) == (self.overridden.get(name, earned), work.late)
            assert (
                score != "0" or name in self.overridden or re.search(rf"{label} \([^)]*zero", said)
            )
        return graded


def test_a_term():
    quick = settings(
        settings.get_profile("default"),
        max_examples=int(os.environ.get("HINGECHECK_TERMS", 25)),
        stateful_step_count=14,
        phases=[Phase.generate],  # a term is short, and to shrink one takes minutes
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(0)(Term), settings=quick)


@pytest.mark.parametrize("order", ["class late class", "late class", "late class late"])
def test_late_work_stands_in_any_order(tmp_path, order):
    sent = {"class": {"ann.py": WRONG, "bob.py": RIGHT}, "late": {"ann.py": RIGHT}}
    for name in order.split():
        said = grade(tmp_path, sent[name], late=name == "late")
    assert {s: row[0] for s, row in scores(tmp_path).items()} == {"ann": "8", "bob": "10"}
    assert ("passed over: ann (it is on time" in said) == order.endswith("class")
    assert "ann (other-work)" in said or order.endswith("late")
    assert ("other-work" in grade(tmp_path)) == order.startswith("late")  # it was never graded


def test_a_latecomer_does_not_make_the_rest_of_the_folder_late(tmp_path):
    grade(tmp_path, {"ann.py": RIGHT})
    said = grade(tmp_path, {"ann.py": RIGHT, "bob.py": RIGHT}, late=True)
    assert "graded as on time, such as ann's" in said
    assert {student: row[0] for student, row in scores(tmp_path).items()} == {"ann": "10"}


def test_work_that_was_replaced_does_not_come_back_but_an_edit_can_be_undone(tmp_path):
    for folder, code, score in [
        ("first", WRONG, "0"),
        ("second", RIGHT, "10"),
        ("first", WRONG, "10"),
        ("second", WRONG, "0"),
    ]:
        grade(tmp_path, {"ann.py": code}, to=folder)
        assert scores(tmp_path)["ann"][0] == score


def test_work_with_earlier_dates_is_older(tmp_path):
    first = lay_out(tmp_path / "first", {"ann.py": WRONG})
    os.utime(first / "ann.py", (time.time(), time.time() - HOUR))
    grade(tmp_path, {"ann.py": RIGHT}, to="second")
    assert "earlier dates" in grade(tmp_path, submissions=first)
    assert scores(tmp_path) == {"ann": ("10", "other-work")}


def test_lateness_outlasts_a_download_that_does_not_show_it_until_it_is_waived(tmp_path):
    grade(tmp_path, {"ann_LATE_11_901_svm.py": RIGHT})
    assert "so still late" in grade(tmp_path, {"ann_11_901_svm.py": RIGHT})
    assert scores(tmp_path)["ann"][0] == "8"
    add_rows(tmp_path, "ann,late,0,She had an extension")
    assert "ann (8 → 10)" in grade(tmp_path)


@pytest.mark.parametrize(
    ("file", "edits", "seed", "is_another"),
    [
        ("assignment.toml", {"Hinge": "Homework 1"}, None, False),
        ("assignment.toml", {"disk_mb = 1": "disk_mb = 2", "= 10": "= 20"}, None, False),
        ("copy.toml", {}, None, False),
        ("copy.toml", {}, 5, True),
        ("copy.toml", {"Hinge": "Homework 2"}, None, True),
        ("assignment.toml", {"hinge =": "zero-one ="}, None, True),
    ],
)
def test_a_folder_belongs_to_one_assignment(tmp_path, file, edits, seed, is_another):
    grade(tmp_path, {"ann.py": RIGHT})
    before, text = (tmp_path / "out" / "reports" / "ann.json").read_bytes(), ASSIGNMENT
    for old, new in edits.items():
        text = text.replace(old, new)
    (tmp_path / file).write_text(text)
    said = grade(tmp_path, {"bob.py": RIGHT}, assignment=tmp_path / file, seed=seed)
    assert ("another assignment" in said) == is_another
    assert list(scores(tmp_path)) == (["ann"] if is_another else ["ann", "bob"])
    assert not is_another or (tmp_path / "out" / "reports" / "ann.json").read_bytes() == before


def test_a_guess_about_who_sent_it_is_refused_or_flagged(tmp_path):
    grade(tmp_path, {"ann_11_901_svm.py": RIGHT, "Lü.py": RIGHT})
    assert "was ann's in an earlier run" in grade(tmp_path, {"bob_11_902_svm.py": WRONG})
    moodle = {"Bob_11_assignsubmission_file/svm.py": WRONG}
    assert "from Canvas and Moodle" in grade(tmp_path, moodle)
    assert "names are alike: Lu and Lü" in grade(tmp_path, {"Lu.py": WRONG, "Ann.py": WRONG})
    assert scores(tmp_path) == {"ann": ("0", "matched-by-name"), "Lu": ("0", ""), "Lü": ("10", "")}


def test_the_list_holds_every_zero_and_blank_until_it_is_settled(tmp_path):
    files = {"ann.py": WRONG, "bob.zip": "no zip", "cat.py": RIGHT, "dan/.DS_Store": ""}
    said = grade(tmp_path, files)
    assert "look at: ann (zero); bob (refused); dan (unloadable)\n" in said
    assert "  bob: bob.zip cannot be read as a zip" in said
    assert table(tmp_path, "grades.csv", "student", "note")["ann"][0]
    add_rows(tmp_path, "ann,,0,Confirmed\nbob,,5,Sent again on paper")
    assert "look at: dan (unloadable)\n" in grade(tmp_path)
    assert "ann (resubmitted)" in grade(tmp_path, {"ann.py": RIGHT})


def test_a_students_copy_holds_nothing_of_the_others(tmp_path):
    grade(tmp_path, {"annlee_11_901_svm.py": WRONG, "bobray_12_902_svm.py": WRONG})
    add_rows(tmp_path, "bobray,,5,A private matter")
    grade(tmp_path)
    sent = zipfile.ZipFile(tmp_path / "out" / "feedback.zip").read("feedback_11_901_report.py")
    for copy in (sent.decode(), (tmp_path / "out" / "reports" / "annlee.html").read_text()):
        assert not any(word in copy for word in ("bobray", "private matter", "index.html"))
