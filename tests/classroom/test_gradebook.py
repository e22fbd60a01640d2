import csv
import io
import zipfile

import pytest

from hingecheck.classroom import tables
from hingecheck.classroom.grade import Grade, Remark
from hingecheck.classroom.gradebook import Gradebook
from hingecheck.errors import HingecheckError
from hingecheck.marking.graded import Sender
from hingecheck.marking.score import Mark, Score

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),SVM (8),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"Un, Élève",11,007,eu,A,4.50,{},90.00
"Two, Student",12,008,st2,A,,{},
"Three, Student",13,009,st3,A,1.00,EX,20.00
"Four, Student",14,010,st4,A,,3.00,
"""
ENGLISH = (
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments"
)
GERMAN = (
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,"
    "Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),"
    "Feedback als Kommentar"
)
FRENCH = (
    "Identifiant,Nom complet,Adresse de courriel,Statut,Groupe,Note,Note maximale,"
    "La note peut être modifiée,Dernière modification (travail remis),"
    "Dernière modification (note),Feedback par commentaires"
)
# The headings, the grade's, and the words for a participant, no, handed in, late and a draft.
LANGUAGES = [
    (ENGLISH, None, "Participant ", "No", "Submitted", "2 days late", "Draft (not submitted)"),
    (GERMAN, "Bewertung", "Teilnehmer/in", "Nein", "Abgegeben", "3 Stunden zu spät", "Entwurf (x)"),
    (FRENCH, "note", "Participant", "Non", "Remis", "En retard de 5 min", "Brouillon (non remis)"),
]


def grade(name, score, number="", platform=""):
    marks = [] if score is None else [Mark("solver", score, 100, "As <b> shows.")]
    return Grade(Sender(name, name, number, platform=platform), "", Score(100, marks))


def from_moodle(name, score, number):
    return grade(name, score, number, "Moodle")


def column(content, number):
    return [row[number] for row in csv.reader(io.StringIO(content.decode()))][1:]


@pytest.fixture
def book(tmp_path):
    def opened(content, column=None, title="SVM", **more):
        file = tmp_path / "book.csv"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Gradebook(file, column, title, **more)

    return opened


@pytest.fixture(params=LANGUAGES, ids=["English", "German", "French"])
def worksheet(request, book):
    """Rows of (name, team, status, locked, comment), with the ids 1, 2, …"""
    headings, asked, participant, no, sent, late, draft = request.param
    statuses = {
        "": sent,
        "late": f"{sent} - {late}",
        "extended": f"{sent} - Extension: 3 May 2026 23:59",
        "draft": draft,
    }

    def opened(*rows, maximum="10.00", teams=True):
        lines = [headings.split(",")]
        for number, row in enumerate(rows, 1):
            name, team, status, locked, comment = (*row, "", "", "", "")[:5]
            who = [f"{participant}{number}", name, f"s{number}@example.org", statuses[status]]
            rest = ["", maximum, no if locked else "Yes", "1 May 2026, 9:00", "-", comment]
            lines.append([*who, team, *rest])
        text = io.StringIO()
        csv.writer(text).writerows(line if teams else line[:4] + line[5:] for line in lines)
        return book(text.getvalue(), asked)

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
    scores = {"11": 87.5, "12": 0, "13": 50, "99": 1}
    filled = book(saved(CANVAS.format("", ""))).fill([grade(n, s, n) for n, s in scores.items()])
    assert (filled.content, filled.count) == (saved(CANVAS.format("17.5", "0")), 2)
    assert filled.remarks == {
        Remark.UNMATCHED: ["99"],
        Remark.EXCUSED: ["Three, Student"],
        Remark.ABSENT: ["Four, Student"],
    }


def test_the_upload_can_change_nothing_but_our_grades(book):
    grades = [grade("a", 50, "11"), grade("b", None, "12"), grade("c", 50, "13")]
    assert book(CANVAS.format("", "4")).fill(grades).upload.decode() == (
        'Student,ID,SIS User ID,SIS Login ID,Section,SVM (8)\n"Un, Élève",11,007,eu,A,10\n'
    )


def test_a_mark_that_is_there_is_replaced_only_on_request(book):
    export, grades = CANVAS.format("10.00", "4"), [grade("a", 50, "11"), grade("b", 50, "12")]
    replaced = book(export, replace=True).fill(grades)
    assert replaced.remarks[Remark.REPLACED] == ["Two, Student (4 → 10)"]
    kept = book(export).fill(grades)
    assert kept.content.decode() == CANVAS.format("10", "4") and b"Two" not in kept.upload
    assert kept.remarks[Remark.KEPT] == ["Two, Student (4, not 10)"]


def test_ids_go_back_as_the_platform_writes_them(book):
    export = "Student,ID,SIS User ID,Section,SVM (5)\nOne,101.0,7.0,1.0,\n"
    assert book(export).fill([grade("a", 50, "101")]).upload.endswith(b"One,101,7,1.0,50\n")


@pytest.mark.parametrize("name", ["eleve_un", "Un Élève", "EU", "007", "11"])
def test_a_plain_folder_is_matched_by_name_login_or_id(book, name):
    filled = book(CANVAS.format("", "")).fill([grade(name, 50)])
    assert filled.content.decode() == CANVAS.format("10", "")


def test_a_doubtful_match_and_a_missing_score_fill_nothing(book):
    grades = [grade("eu", 50), grade("007", 60), grade("st2", None)]
    filled = book(CANVAS.format("1", "2")).fill(grades)
    assert filled.content.decode() == CANVAS.format("1", "2")
    assert filled.remarks[Remark.UNMATCHED] == ["eu", "007"]
    namesakes = book(CANVAS.replace("Four,", "Two,")).fill([grade("Student Two", 50)])
    assert namesakes.remarks[Remark.UNMATCHED] == ["Student Two"]


def test_the_column_is_never_guessed(book):
    with pytest.raises(HingecheckError, match=r"--column.*'Quiz \(7\)', 'SVM \(8\)'"):
        book(CANVAS, title="Homework")
    assert b",eu,A,2.5," in book(CANVAS, "quiz", replace=True).fill([grade("eu", 50)]).content


def test_a_sole_column_with_marks_must_be_named(book):
    export = "Student,ID,Section,{} (5)\nOne,1,A,{}\n".format
    with pytest.raises(HingecheckError, match=r"'Midterm \(5\)', which has marks.*--column"):
        book(export("Midterm", 71))
    assert book(export("Midterm", "")).heading == "Midterm (5)"
    assert book(export("Midterm", 71), "Midterm").heading == "Midterm (5)"
    assert book(export("S.V.M.", 71)).heading == "S.V.M. (5)"


@pytest.mark.parametrize(
    ("possible", "mark"), [("", "87.5"), ("1,000.00", "875"), ("2,00", "1,75"), ("0.00", "87.5")]
)
def test_points_possible(book, possible, mark):
    export = f'Student,ID,Section,SVM (5)\nPoints Possible,,,"{possible}"\nOne,1,A,\n'
    filled = book(export).fill([grade("One", 87.5)])
    assert column(filled.upload, 3) == [mark]
    assert (Remark.UNSCALED in filled.remarks) == (mark == "87.5")


def test_a_team_is_never_taken_for_the_participant_with_its_id(worksheet):
    teams = "Team_B", "Team_B", "R&D", "R&D", "Team 1.1", "Team 11", "Standardgruppe"
    book = worksheet(*((f"Student {n}", team) for n, team in enumerate(teams)))
    sent = [("Team B", 10, "3"), ("Ramp;D", 20, "1"), ("Team 11", 30, "5"), ("Gone", 40, "2")]
    filled = book.fill([from_moodle(*s) for s in [*sent, ("Standardgruppe", 50, "")]])
    assert column(filled.content, 5) == ["1", "1", "2", "2", "", "3", "5"]
    assert filled.remarks[Remark.UNMATCHED] == ["Gone"]


def test_a_participant_needs_the_name_as_well_as_the_id(worksheet):
    book = worksheet(("Élève Un",), ("Student Two",), ("Student B Three",), teams=False)
    sent = [("Élève Un", 10, "1"), ("Somebody Else", 20, "2"), ("Student Three", 30, "3")]
    assert column(book.fill([from_moodle(*s) for s in sent]).content, 4) == ["1", "", "3"]


def test_blind_marking(book):
    export = "ID,Status,Bewertung,Bestwertung\nTeilnehmer/in7,Abgegeben,,10\n"
    filled = book(export, "Bewertung").fill([from_moodle("Teilnehmerin", 50, "7")])
    assert column(filled.content, 2) == ["5"]


@pytest.mark.parametrize("teams", [False, True])
def test_the_worksheet_says_what_is_late_a_draft_or_locked(worksheet, teams):
    states = [("", False), ("late", False), ("extended", False), ("draft", False), ("", True)]
    rows = [(f"Name {n}", f"Lab - {n}", *state) for n, state in enumerate(states, 1)]
    book = worksheet(*rows, teams=teams)
    grades = [from_moodle(row[teams], 50, str(n)) for n, row in enumerate(rows, 1)]
    book.date([g.sender for g in grades])
    assert [(g.sender.late, g.sender.draft) for g in grades] == [
        (state == "late", state == "draft") for state, _ in states
    ]
    filled = book.fill(grades)
    assert column(filled.content, 4 + teams) == ["5", "5", "5", "5", ""]
    assert filled.remarks[Remark.LOCKED] == ["Name 5"] and len(column(filled.upload, 0)) == 4


@pytest.mark.parametrize("dash", [" - ", " – ", "—", "\xa0-\xa0"])
@pytest.mark.parametrize("between", ["", '"lunes, 2 de marzo de 2026, 00:00",,-,', "Ana (TA1),"])
def test_the_status_is_found_whatever_the_columns_and_dashes(book, dash, between):
    more = "x," * len(next(csv.reader([between]))[1:])
    states = f"Enviado{dash}2 días después", "Borrador (no enviado)", "Enviado"
    export = f"Identificador,Nombre,Centro,Estado,{more}Nota,Máxima\n" + "".join(
        f"Participante{n},Nombre {n},Norte,{state},{between},10\n" for n, state in enumerate(states)
    )
    senders = [from_moodle(f"Nombre {n}", 50, str(n)).sender for n in range(3)]
    assert book(export, "Nota").date(senders) == {"0", "1", "2"}
    assert [(s.late, s.draft) for s in senders] == [(True, False), (False, True), (False, False)]


def test_a_worksheet_with_no_status_dates_nobody(book):
    sender = from_moodle("One", 50, "1").sender
    assert not book("Identifier,Full name,Grade\nParticipant 1,One,\n").date([sender])


def test_an_old_download_has_a_folder_for_each_member_of_a_team(worksheet):
    book = worksheet(("Ann Lee-Ray", "Lab - 2b", "late"), ("Bob Ray", "Lab - 2b"))
    sent = [
        from_moodle(f"Lab - 2b-{n}", 50, i) for i, n in [("1", "Ann Lee-Ray"), ("2", "Bob Ray")]
    ]
    book.date([g.sender for g in sent])
    assert [(g.sender.late, g.sender.id_is_theirs) for g in sent] == [(True, True), (False, True)]
    assert column(book.fill(sent).content, 5) == ["5", "5"]


@pytest.mark.parametrize(
    ("maximum", "mark"), [("100.000", "87.5"), ("2.000E+01", "17.5"), ("100,000", "87,5")]
)
def test_moodles_maxima(worksheet, maximum, mark):
    filled = worksheet(("One",), maximum=maximum).fill([from_moodle("One", 87.5, "1")])
    assert column(filled.upload, 5) == [mark]


def test_comments_follow_the_instructors_own_and_replace_our_last(worksheet):
    long = "x" * 200_000
    book = worksheet(("One", "", "", "", f"{long} hingecheck: 1 of 100."), ("Two",))
    filled = book.fill([from_moodle("One", 50, "1")])
    ours = "hingecheck: 50 of 100. solver: 50 of 100. As &lt;b&gt; shows."
    assert column(filled.content, -1) == [f"{long} {ours}", ""]


def test_what_cannot_be_filled_is_refused_with_advice_that_works(book):
    with pytest.raises(HingecheckError, match="not a plain number"):
        book('Identifier,Grade,Scale\nParticipant 1,,"Fail\nPass"\n')
    with pytest.raises(HingecheckError, match="id 1 has more cells"):
        book("Student,ID,Section,SVM (5)\nOne,1,Monday, early,7\n")
    with pytest.raises(HingecheckError, match="name its grade column with --column"):
        book(GERMAN)
    with pytest.raises(HingecheckError, match="no column 'Note'"):
        book(GERMAN, "Note")


def test_names_cannot_become_formulas():
    names = ["=1+1", "+x", "-x", "@x", " =x", "a;=x", "Élève", "{=1}"]
    grades = [grade(name, 87.5, "007") for name in names]
    written = column(tables.as_csv(grades).encode(), 0)
    assert written == ["'=1+1", "'+x", "'-x", "'@x", "' =x", "a;'=x", *names[6:]]
    workbook = zipfile.ZipFile(io.BytesIO(tables.as_workbook(grades, ["solver"])))
    cells, texts = (workbook.read(f"xl/{n}.xml") for n in ("worksheets/sheet1", "sharedStrings"))
    assert b"<f" not in cells and cells.count(b"<v>87.5</v>") == 2 * len(names)
    assert all(f">{text}<".encode() in texts for text in (*names, "007"))
