"""A term's accidents, on Canvas and on Moodle. Every grade is right, or blank with a flag."""

import shutil
import zipfile

import pytest
from classroom.term import ASSIGNMENT, RIGHT, WRONG, add_rows, grade, hinge, table

from hingecheck.marking.exam import Exam

pytestmark = pytest.mark.xdist_group("term")

UUID = "0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f"


def canvas_class():
    """Each upload, by its name in the download."""
    return {
        "álvarezana_11_901_svm.py": hinge("getpass.getuser()"),
        "østbyola_LATE_12_902_svm-1.py": RIGHT,
        "twofiles_13_903_problem-1.py": RIGHT,
        "twofiles_13_904_problem-2.py": "x = 1",
        "mon_1_14_905_svm.py": WRONG,
        f"7_15_906_svm-{UUID}.py": hinge("colorsys.rgb_to_hls(0, 0, 0)"),
        "link_16_link.html": "<a href='elsewhere'>",
        "starter_17_907_svm.py": "def hinge(t):\n    raise NotImplementedError\n",
        "hoarder_19_909_svm.py": f"open('kept', 'wb').write(bytes(1_500_000))\n{RIGHT}",
    }


# By id: the score, the flags, and the gradebook's mark out of 20.
ON_CANVAS = {
    "11": ("10", "", "20"),
    "12": ("8", "", "20"),
    "13": ("10", "chosen-file", "20"),
    "14": ("0", "", "0"),
    "15": ("5", "forbidden-call", "10"),
    "16": ("", "refused", None),
    "17": ("0", "untouched-starter", "0"),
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
# Two teams' ids are also those of members of other teams.
ON_MOODLE = {
    "Rot_3_assignsubmission_file/svm.py": RIGHT,
    "Blau_5_assignsubmission_file_/svm.py": RIGHT,
    "Standardgruppe_assignsubmission_file_/svm.py": WRONG,
    "Grün_77_assignsubmission_file_/svm.py": WRONG,
}


def scores(root):
    return table(root, "grades.csv", "id", "score", "flags")


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    root = tmp_path_factory.mktemp("canvas")
    return root, grade(root, canvas_class(), EXPORT, really=True, replace_marks=True)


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
    assert "# Score: 10 of 10" in feedback.read("feedback_12_902_report.py").decode()


def test_canvas_is_left_to_charge_for_lateness_unless_we_are_told_to(first_run, graded):
    assert "(--charge-late takes ours): østbyola" in first_run[1]
    said = grade(graded, {"new_20_910_svm.py": RIGHT}, EXPORT, late=True)  # Canvas has it on time
    uploaded = table(graded, "upload.csv", "ID", "Hinge (5)")
    assert (uploaded["12"], uploaded["20"]) == (("20",), ("16",))
    assert "11" not in uploaded and "Student 11 (3.00, not 20)" in said
    assert "--charge-late" not in grade(graded, export=EXPORT, charge_late=True)
    assert table(graded, "upload.csv", "ID", "Hinge (5)")["12"] == ("16",)
    feedback = zipfile.ZipFile(graded / "out" / "feedback.zip")
    assert "# Score: 8 of 10" in feedback.read("feedback_12_902_report.py").decode()


def test_a_canvas_groups_mark_goes_to_every_member(graded):
    assert "(--groups gives it to all): 7; " in grade(graded, export=EXPORT)
    members = "name,canvas_user_id,group_name\nA,15,7\nB,20.0,7\nC,12,Other\nD,21,Other\n"
    (graded / "groups.csv").write_text(members)
    grade(graded, export=EXPORT, groups=graded / "groups.csv")
    uploaded = table(graded, "upload.csv", "ID", "Hinge (5)")
    assert uploaded["15"] == uploaded["20"] == ("10",) and "21" not in uploaded


def test_moodle_teams_in_german(tmp_path):
    said = grade(tmp_path, ON_MOODLE, WORKSHEET, column="Bewertung")
    assert table(tmp_path, "grades.csv", "student", "score", "flags") == {
        "Blau": ("8", ""),
        "Grün": ("0", ""),
        "Rot": ("10", ""),
        "Standardgruppe": ("0", "draft"),
    }
    assert "Locked in the gradebook, and left so: Käthe" in said
    rows = table(
        tmp_path, "upload.csv", "Vollständiger Name", "Bewertung", "Feedback als Kommentar"
    )
    marks = {name: row[0] for name, row in rows.items()}
    assert marks == {"Jörg": "20", "Lena": "16", "Max": "0", "Nora": "0"}
    assert "It was handed in late" in rows["Lena"][1]
    feedback = zipfile.ZipFile(tmp_path / "out" / "feedback.zip")
    assert feedback.namelist() == ["Grün_77_assignsubmission_file_/report.html"]
    assert "Grün: 0 of 10" in feedback.read(feedback.namelist()[0]).decode()
    assert "and nobody else: Blau; Rot; Standardgruppe" in said


def test_moodle_feedback_waits_for_the_worksheet_and_lateness_outlasts_it(tmp_path):
    said = grade(tmp_path, ON_MOODLE)
    assert "could not be read" in said and not (tmp_path / "out" / "feedback.zip").exists()
    assert "Blau (10 → 8)" in grade(tmp_path, export=WORKSHEET, column="Bewertung")
    grade(tmp_path, ON_MOODLE)
    assert scores(tmp_path)["5"] == ("8", "") and (tmp_path / "out" / "feedback.zip").exists()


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

    said = grade(graded, {"Østby Ola.py": WRONG}, late=True)  # sent by hand, so without an id
    assert scores(graded)["12"] == ("0", "matched-by-name") and "østbyola (8 → 0)" in said
    assert len(scores(graded)) == len(before) + 1


def test_a_name_that_two_students_bear_moves_no_grade(graded):
    export = EXPORT.replace("Student 12", "Østby Ola").replace("Student 21", "Ostby Ola")
    said = grade(graded, {"Østby Ola.py": WRONG}, export)
    assert table(graded, "upload.csv", "ID", "Hinge (5)")["12"] == ("20",)
    assert "Not matched to one row of the gradebook: Østby Ola" in said


def test_a_rubric_and_an_override_need_no_run_and_the_override_survives_one(graded, monkeypatch):
    rubric = ASSIGNMENT.replace("0.2", "0.1").replace("0.5", "1").replace("= 10", "= 50")
    (graded / "assignment.toml").write_text(rubric)
    add_rows(graded, "mon_1,hinge,25,Only the maximum is missing\n16,,40,Read at the link")
    with monkeypatch.context() as patch:
        patch.delattr(Exam, "mark")
        grade(graded, export=EXPORT, really=True)
    changed = {"12": "45", "14": "25", "15": "0", "16": "40"}
    assert {number: scores(graded)[number][0] for number in changed} == changed
    assert table(graded, "upload.csv", "ID", "Hinge (5)")["16"] == ("16",)
    grade(graded, {"mon_1_14_911_svm.py": hinge("return 2")})
    assert scores(graded)["14"] == ("25", "resubmitted overridden")
    assert "Only the maximum is missing" in (graded / "out" / "reports" / "mon_1.html").read_text()


def test_what_would_go_wrong_in_silence_is_refused(graded):
    before = (graded / "out" / "grades.csv").read_bytes()
    midterm = "Student,ID,Section,Midterm (4)\nAna,11,A,71\n"
    assert "name it with --column" in grade(graded, export=midterm)
    assert "is an input" in grade(graded, gradebook=graded / "out" / "gradebook.csv")
    assert "a folder of its own" in grade(graded, submissions=graded / "out")
    assert "--late goes with" in grade(graded, late=True)
    assert "another assignment" in grade(graded, assignment=None)
    assert "other problems or terms" in grade(graded, seed=5)
    assert (graded / "out" / "grades.csv").read_bytes() == before


def test_work_that_was_run_on_other_terms_has_no_score(graded):
    grade(graded, {"new_20_910_svm.py": RIGHT}, seed=5)
    assert scores(graded)["20"] == ("10", "") and scores(graded)["11"] == ("", "outdated")
