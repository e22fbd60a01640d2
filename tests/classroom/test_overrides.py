import pytest

from hingecheck.classroom.overrides import Decisions
from hingecheck.errors import HingecheckError
from hingecheck.marking.graded import Sender
from hingecheck.marking.score import Mark, Override

HEADER = "student,part,score,reason\n"
ONE, TWO = Sender("Élève Un", "Élève Un", "11"), Sender("=two", "=two")


@pytest.fixture
def read(tmp_path):
    def decisions(text):
        (tmp_path / "overrides.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return Decisions(tmp_path, [ONE, TWO], {"solver": 90, "exercise hinge": 10}, ())

    return decisions


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffStudent;Part;Score;Reason\r\neleve un;;87,5;Ill, so\r\n;;;\r\n'=two;Hinge;10;Typo",
        f'{HEADER}11.0, total, 87.5, "Ill, so",,\n=two,exercise hinge,10,Typo',
    ],
)
def test_as_excel_saves_them_and_as_people_type_them(read, text):
    assert read(text).own(ONE) == {"": Override(87.5, "Ill, so")}
    assert read(text).own(TWO) == {"exercise hinge": Override(10, "Typo")}


def test_a_reason_may_have_several_lines(read):
    assert read(f'{HEADER}11,,1,"Good,\nbut late"').own(ONE)[""].reason == "Good,\nbut late"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("three,,1,x", "does not name one student"),
        (",,1,x", "does not name one student"),
        ("11,quiz,1,x", "the parts are solver, exercise hinge and total"),
        ("11,solver,95,x", "from 0 to 90"),
        ("11,,nan,x", "from 0 to 100"),
        ("11,,1,", "no reason"),
        ("11,,,", "no score"),
        ("=two,total,2,y", "twice"),
        ("11,,77,5,Good derivation", "more cells"),
        ("11,,77,5", "more cells"),
        ("11,,70,Right idea, but the sign is wrong", "more cells"),
        ('11,,70,"See me\n=two,hinge,5,Paper', "not closed"),
        ('11,,70,"See me\n=two,hinge,5,"Paper"', "not closed"),
        ('11,,70,"See me\n=two,hinge,5,Paper"', "not closed"),
        ("11,,70,Très bien", "not in UTF-8"),
        ("group 0123abcd,,5,x", "needs one of the parts"),
    ],
)
def test_a_bad_row_is_refused_by_its_line(read, rows, cause):
    with pytest.raises(HingecheckError, match=f"overrides.csv, line 3: .*{cause}"):
        read(f"{HEADER}=two,,1,x\n{rows}\n".encode("cp1252"))


def test_the_narrowest_row_counts(read):
    rows = "group mean-loss,solver,1,a\ngroup 0123abcd,solver,2,b\n11,solver,3,c"

    def score(sender, fingerprint):
        marks = [Mark("solver", 0, 90, "", {"mean-loss": ""}, fingerprint)]
        return read(HEADER + rows).of(sender, marks)["solver"].score

    assert [score(TWO, "ffffffff"), score(TWO, "0123abcd"), score(ONE, "0123abcd")] == [1, 2, 3]
