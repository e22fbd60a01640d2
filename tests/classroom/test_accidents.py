"""A term's accidents, on Canvas and on Moodle. Every grade is right, or blank with a flag.

The assignment is one exercise, which is far cheaper to check than a solver.
"""

import contextlib
import csv
import io
import re
import shutil
import zipfile
from concurrent.futures import Future
from pathlib import Path

import pytest

from hingecheck.classroom import executors
from hingecheck.cli import course
from hingecheck.errors import HingecheckError
from hingecheck.marking.exam import Exam

pytestmark = [
    pytest.mark.xdist_group("accidents"),
    pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full"),
]

ASSIGNMENT = """
schema = 2
title = "Hinge"
[solver]
points = 0
forbidden = ["colorsys"]
[exercises]
hinge = { points = 10 }
[limits]
disk_mb = 1
[rubric]
late_penalty = 0.2
forbidden_penalty = 0.5
"""
UUID = "0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f"
FULL_DISK = "open('/dev/full', 'wb', 0).write(b'x')"


def hinge(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return f"import colorsys, getpass, os\ndef hinge(t):\n{body}    return max(0, 1 - t)\n"


RIGHT, WRONG = hinge(), hinge("return 1 - t")


def canvas_class(root):
    """Each upload, by its name in the download."""
    once = repr(str(root / "once"))
    return {
        "álvarezana_11_901_svm.py": hinge("getpass.getuser()"),
        "østbyola_LATE_12_902_svm-1.py": RIGHT,
        "twofiles_13_903_problem-1.py": RIGHT,
        "twofiles_13_904_problem-2.py": "x = 1",
        "mon_1_14_905_svm.py": WRONG,
        f"7_15_906_svm-{UUID}.py": hinge("colorsys.rgb_to_hls(0, 0, 0)"),
        "link_16_link.html": "<a href='elsewhere'>",
        "starter_17_907_svm.py": "def hinge(t):\n    raise NotImplementedError\n",
        "unlucky_18_908_svm.py": f"import os\nif not os.path.exists({once}):\n"
        f"    os.mkdir({once})\n    {FULL_DISK}\n{RIGHT}",
        "hoarder_19_909_svm.py": f"open('kept', 'wb').write(bytes(1_500_000))\n{RIGHT}",
    }


# By id: the score, the flags, and the gradebook's mark out of 20.
ON_CANVAS = {
    "11": ("10", "", "20"),
    "12": ("8", "", "16"),
    "13": ("10", "chosen-file", "20"),
    "14": ("0", "", "0"),
    "15": ("5", "forbidden-call", "10"),
    "16": ("", "refused", None),
    "17": ("0", "untouched-starter", "0"),
    "18": ("10", "", "20"),
    "19": ("", "refused", None),
}
EXPORT = "Student,ID,Section,Midterm (4),Hinge (5)\nPoints Possible,,,100.00,20.00\n" + "".join(
    f"Student {n},{n},A,71,{'3.00' * (n == 11)}\n" for n in range(11, 22)
)
WORKSHEET = f"""\
ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Bewertung kann geändert werden,\
Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar
Teilnehmer/in1,Jörg,Abgegeben,Rot,,2.000E+01,Ja,-,-,{"x" * 200_000}
Teilnehmer/in2,Käthe,Abgegeben,Rot,,2.000E+01,Nein,-,-,
Teilnehmer/in3,Lena,Abgegeben - 2 Tage zu spät,Blau,,2.000E+01,Ja,-,-,
Teilnehmer/in4,Max,Entwurf (nicht abgegeben),Standardgruppe,,2.000E+01,Ja,-,-,
Teilnehmer/in5,Nora,Abgegeben,Grün,,2.000E+01,Ja,-,-,
"""
# Each team's id is also that of a member of another team.
ON_MOODLE = {
    "Rot_3_assignsubmission_file/svm.py": RIGHT,
    "Blau_5_assignsubmission_file_/svm.py": RIGHT,
    "Standardgruppe_assignsubmission_file_/svm.py": WRONG,
    "Grün_1_assignsubmission_file_/svm.py": hinge(FULL_DISK),
}


class Inline:
    """In place of a pool of processes."""

    def room(self):
        return 1

    def submit(self, job):
        future = Future()
        future.set_result(job())
        return future

    def close(self):
        pass


def grade(root, files=None, export=None, **flags):
    """What the command says, its error included."""
    if not (root / "assignment.toml").exists():
        (root / "assignment.toml").write_text(ASSIGNMENT)
    if files:
        flags["submissions"] = root / "download.zip"
        with zipfile.ZipFile(flags["submissions"], "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
    if export:
        flags["gradebook"] = root / "export.csv"
        flags["gradebook"].write_text(export, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()) as said:
        patch.setattr(executors, "chosen", lambda *_: Inline)
        try:
            course.grade(root / "out", **{"assignment": root / "assignment.toml"} | flags)
        except HingecheckError as error:
            print(error)
    return said.getvalue()


def table(root, name, key, *columns):
    csv.field_size_limit(1 << 20)
    with (root / "out" / name).open(encoding="utf-8", newline="") as file:
        return {row[key]: tuple(row[c] for c in columns) for row in csv.DictReader(file)}


def scores(root):
    return table(root, "grades.csv", "id", "score", "flags")


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    root = tmp_path_factory.mktemp("canvas")
    return root, grade(root, canvas_class(root), EXPORT)


@pytest.fixture
def graded(first_run, tmp_path):
    """A copy of that run, to go on from."""
    return shutil.copytree(first_run[0], tmp_path / "course")


def test_canvas(first_run):
    root, said = first_run
    assert scores(root) == {number: row[:2] for number, row in ON_CANVAS.items()}
    marks = {number: (mark,) for number, (*_, mark) in ON_CANVAS.items() if mark}
    assert table(root, "upload.csv", "ID", "Hinge (5)") == marks
    assert "Midterm" not in (root / "out" / "upload.csv").read_text()
    assert "the column 'Hinge (5)'" in said and "Student 11 (3.00 → 20)" in said
    feedback = zipfile.ZipFile(root / "out" / "feedback.zip")
    assert [name.split("_")[1] for name in sorted(feedback.namelist())] == list(marks)
    assert "# Score: 8 of 10" in feedback.read("feedback_12_902_report.py").decode()


def test_moodle_teams_in_german(tmp_path):
    said = grade(tmp_path, ON_MOODLE, WORKSHEET, column="Bewertung")
    assert table(tmp_path, "grades.csv", "student", "score", "flags") == {
        "Blau": ("8", ""),
        "Grün": ("", "grader-error"),
        "Rot": ("10", ""),
        "Standardgruppe": ("0", "draft"),
    }
    assert "Locked in the gradebook, and left so: Käthe" in said and "retries them" in said
    rows = table(
        tmp_path, "upload.csv", "Vollständiger Name", "Bewertung", "Feedback als Kommentar"
    )
    assert {name: row[0] for name, row in rows.items()} == {"Jörg": "20", "Lena": "16", "Max": "0"}
    assert "It was handed in late" in rows["Lena"][1]
    feedback = zipfile.ZipFile(tmp_path / "out" / "feedback.zip")
    assert {Path(name).parent for name in feedback.namelist()} == {
        Path(name).parent for name in list(ON_MOODLE)[:2]
    }
    assert "Blau: 8 of 10" in feedback.read("Blau_5_assignsubmission_file_/report.html").decode()


def test_excel_gets_numbers_and_accents(first_run):
    openpyxl = pytest.importorskip("openpyxl")
    rows = openpyxl.load_workbook(first_run[0] / "out" / "grades.xlsx").active.values
    assert {row[0]: row[1] for row in rows}.items() >= {("østbyola", 8), ("álvarezana", 10)}


def test_late_work_joins_the_class_and_nothing_stale_stays(graded):
    before = scores(graded)
    said = grade(graded, {"new_20_910_svm.py": RIGHT, "Mon_1.txt": ""}, late=True)
    assert scores(graded) == before | {"20": ("8", "")}
    assert not {"gradebook.csv", "upload.csv"} & {file.name for file in (graded / "out").iterdir()}
    assert "moved to the folder outdated: gradebook.csv; upload.csv" in said

    said = grade(graded, {"Østby Ola.py": WRONG})  # sent by hand, and so without an id
    assert scores(graded)["12"] == ("0", "") and len(scores(graded)) == len(before) + 1
    assert "østbyola (8 → 0)" in said and "of an earlier run: østbyola" in said


def test_a_name_that_two_students_bear_moves_no_grade(graded):
    export = EXPORT.replace("Student 12", "Østby Ola").replace("Student 21", "Ostby Ola")
    said = grade(graded, {"Østby Ola.py": WRONG}, export)
    assert table(graded, "upload.csv", "ID", "Hinge (5)")["12"] == ("16",)
    assert "Not matched to one row of the gradebook: Østby Ola" in said


def test_a_rubric_and_an_override_need_no_run_and_the_override_survives_one(graded, monkeypatch):
    rubric = ASSIGNMENT.replace("0.2", "0.1").replace("0.5", "1").replace("= 10", "= 50")
    (graded / "assignment.toml").write_text(rubric)
    with (graded / "out" / "overrides.csv").open("a") as file:
        file.write("mon_1,hinge,25,Only the maximum is missing\n16,,40,Read at the link\n")
    with monkeypatch.context() as patch:
        patch.delattr(Exam, "sit")
        grade(graded, export=EXPORT)
    changed = {"12": "45", "14": "25", "15": "0", "16": "40"}
    assert {number: scores(graded)[number][0] for number in changed} == changed
    assert table(graded, "upload.csv", "ID", "Hinge (5)")["16"] == ("16",)
    grade(graded, {"mon_1_14_911_svm.py": hinge("return 2")})
    assert scores(graded)["14"] == ("25", "overridden")
    assert "Only the maximum is missing" in (graded / "out" / "reports" / "mon_1.html").read_text()


def test_what_would_go_wrong_in_silence_is_refused(graded):
    before = (graded / "out" / "grades.csv").read_bytes()
    midterm = "Student,ID,Section,Midterm (4)\nAna,11,A,71\n"
    assert "name it with --column" in grade(graded, export=midterm)
    assert "is an input" in grade(graded, gradebook=graded / "out" / "gradebook.csv")
    assert "a folder of its own" in grade(graded, submissions=graded / "out")
    assert "--late goes with" in grade(graded, late=True)
    assert "other problems or terms" in grade(graded, assignment=None)
    assert (graded / "out" / "grades.csv").read_bytes() == before


def test_work_that_was_run_on_other_terms_has_no_score(graded):
    grade(graded, {"new_20_910_svm.py": RIGHT}, seed=5)
    assert scores(graded)["20"] == ("10", "") and scores(graded)["11"] == ("", "outdated")


def test_the_class_page_sorts_filters_and_leads_to_reports(first_run, browse):
    with browse(first_run[0] / "out" / "index.html", 375) as page:

        def names():
            return page.locator("#students tr:visible a").all_inner_texts()

        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert " ".join(names()).startswith("7 álvarezana hoarder link mon_1 østbyola starter")
        page.press("#students button:text('Score')", "Enter")
        assert names()[:4] == ["mon_1", "starter", "7", "østbyola"]
        page.press("#students button:text('Score')", "Enter")
        assert (names()[0], names()[-2:]) == ("álvarezana", ["hoarder", "link"])
        for typed, found in {"OSTBY": "østbyola", "Álv": "álvarezana", "19": "hoarder"}.items():
            page.fill("#search", typed)
            assert names() == [found]
        assert re.search(r"exercise hinge\s+7.14 of 10\s+5\s+0\s+2", page.inner_text("#parts"))
        page.click("#parts td:last-child a")
        assert names() == ["mon_1", "starter"] and page.inner_text("#shown") == "Showing 2 of 9."
        page.select_option("#group", "Late")
        page.click("#students tr:visible a")
        assert page.inner_text("h1") == "østbyola: 8 of 10" and "20%" in page.inner_text("#marks")
