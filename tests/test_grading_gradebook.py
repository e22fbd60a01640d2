import csv

import pytest

from hingecheck.errors import HingecheckError
from hingecheck.grading.gradebook import Gradebook
from hingecheck.grading.results import Grade, Results
from hingecheck.grading.submissions import Submission

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),SVM (8),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"Un, Élève",11,007,eu,A,4.50,{},90.00
"Two, Student",12,008,st2,A,,{},
"Three, Student",13,009,st3,A,1.00,EX,20.00
"Four, Student",14,010,st4,A,,3.00,
"""
MOODLE = """\
Identifier,Full name,Email address,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 21,Élève Un,eu@example.org,,{},10.00,-,"Good, so far"
Participant 22,Student Two,two@example.org,Team A,{},10.00,-,
Participant 23,Student Three,three@example.org,Team A,{},10.00,-,
"""


def grade(name, score, number=""):
    return Grade(Submission(name, name, number), "", score, 100, (), (), {})


@pytest.fixture
def book(tmp_path):
    def opened(content, column=None, title="SVM"):
        file = tmp_path / "book.csv"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Gradebook(file, column, title)

    return opened


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("cp1252"),
        lambda text: f"Marks for the term\n\n{text}\n".encode(),
        lambda text: text.replace("Student,ID", "STUDENT , id").encode(),
    ],
)
def test_canvas_gets_scaled_grades_and_keeps_every_other_byte(book, saved):
    grades = [
        grade("x", 87.5, "11"),
        grade("y", 0, "12"),
        grade("z", 50, "13"),
        grade("w", 1, "99"),
    ]
    filled = book(saved(CANVAS.format("", ""))).fill(grades)
    assert filled.content == saved(CANVAS.format("17.5", "0"))
    assert (filled.count, filled.unmatched, filled.excused) == (2, ["w"], ["z"])
    assert filled.absent == ["Four, Student"]


@pytest.mark.parametrize("name", ["eleve_un", "Un Élève", "EU", "007", "11"])
def test_a_plain_folder_is_matched_by_name_login_or_id(book, name):
    filled = book(CANVAS.format("", "")).fill([grade(name, 50)])
    assert filled.content.decode() == CANVAS.format("10", "")


def test_a_doubtful_match_and_a_missing_score_fill_nothing(book):
    grades = [grade("eu", 50), grade("007", 60), grade("st2", None)]
    filled = book(CANVAS.format("1", "2")).fill(grades)
    assert filled.content.decode() == CANVAS.format("1", "2")
    assert filled.unmatched == ["eu", "007"]
    namesakes = book(CANVAS.replace("Four,", "Two,")).fill([grade("Student Two", 50)])
    assert namesakes.unmatched == ["Student Two"]


def test_moodle_by_participant_and_by_team(book):
    filled = book(MOODLE.format("", "", "")).fill([grade("x", 90, "21"), grade("Team A", 25, "21")])
    assert filled.content.decode() == MOODLE.format("9", "2.5", "2.5")


def test_a_translated_worksheet_needs_its_column_named(book):
    text = "ID;Name;Bewertung;Bestwertung\nTeilnehmer/in21;Eins;{};10,00\n"
    with pytest.raises(HingecheckError, match="--column"):
        book(text.format(""))
    filled = book(text.format(""), "bewertung").fill([grade("Eins", 25, "21")])
    assert filled.content.decode() == text.format("2,5")


def test_the_column_is_never_guessed(book):
    with pytest.raises(HingecheckError, match=r"--column.*'Quiz \(7\)', 'SVM \(8\)'"):
        book(CANVAS, title="Homework")
    assert b",eu,A,2.5," in book(CANVAS, "quiz").fill([grade("eu", 50)]).content


def test_a_scale_of_words_is_refused(book):
    with pytest.raises(HingecheckError, match="not a plain number"):
        book('Identifier,Grade,Scale\nParticipant 1,,"Fail\nPass"\n')


def test_names_cannot_become_formulas_or_paths(tmp_path):
    names = ["=1+1", "+x", "-x", "@x", " =x", "a;=x", "../up", "Same", "same", "a-b"]
    grades = [grade(name, 1) for name in names]
    results = Results(tmp_path, [g.submission for g in grades])
    results.write_table(grades)
    with (tmp_path / "grades.csv").open() as table:
        written = [row["student"] for row in csv.DictReader(table)]
    assert written == ["'=1+1", "'+x", "'-x", "'@x", "' =x", "a;'=x", *names[6:]]
    files = [results._file(g.submission, "html") for g in grades]
    assert {file.parent for file in files} == {tmp_path / "reports"}
    assert len({file.name.lower() for file in files}) == len(names)
