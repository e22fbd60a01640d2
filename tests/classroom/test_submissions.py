import io
import unicodedata
import zipfile

import pytest
from classroom.term import RIGHT, grade, lay_out, scores

from hingecheck import archives
from hingecheck.classroom import lms
from hingecheck.classroom.platform import Clues
from hingecheck.classroom.submissions import collect
from hingecheck.errors import HingecheckError
from hingecheck.marking.choice import candidates


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture(params=["folder", "zip", "zipped folder"])
def hand_in(request, tmp_path):
    def handed_in(files, wanted="svm.py", enrolled=None):
        clues = Clues(wanted, enrolled or {})
        if request.param == "folder":
            for name, data in files.items():
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_bytes(data)
            return collect(tmp_path, clues=clues)
        top = "all/" if request.param == "zipped folder" else ""
        (tmp_path / "all.zip").write_bytes(zipped({top + n: data for n, data in files.items()}))
        return collect(tmp_path / "all.zip", clues=clues)

    return handed_in


def described(submissions):
    return {s.sender.student: (s.sender.id, s.sender.late, s.files()) for s in submissions}


def test_a_plain_folder_names_students_by_stem_or_sub_folder(hand_in):
    found, strays = hand_in(
        {
            "a.py": b"1",
            "b c.IPYNB": b"2",
            "d/src/svm.py": b"3",
            "d/.ipynb_checkpoints/svm.py": b"",
            "e.zip": zipped({"work/svm.py": b"4", "__MACOSX/work/._svm.py": b""}),
            "hw_1_2_final.py": b"5",
            "notes.pdf": b"",
            "__MACOSX/._a.py": b"",
        }
    )
    assert {s.sender.student: s.files() for s in found} == {
        "a": {"a.py": b"1"},
        "b c": {"b c.IPYNB": b"2"},
        "d": {"src/svm.py": b"3"},
        "e": {"work/svm.py": b"4"},
        "hw_1_2_final": {"hw_1_2_final.py": b"5"},
    }
    assert strays == ["notes.pdf"]


def test_a_canvas_download(hand_in):
    found, _ = hand_in(
        {
            "one_11_100_svm-2.py": b"new",
            "one_11_101_helper-1.py": b"helper",
            "twö_b_LATE_12_102_my svm_1_2_3.py": b"2",
            "same_13_103_svm.py": b"3",
            "same_14_104_svm.py": b"4",
            "LATE_anon_Ab3xZ_105_svm.py": b"5",
        }
    )
    assert described(found) == {
        "one": ("11", False, {"svm.py": b"new", "helper.py": b"helper"}),
        "twö_b": ("12", True, {"my svm_1_2_3.py": b"2"}),
        "same (13)": ("13", False, {"svm.py": b"3"}),
        "same (14)": ("14", False, {"svm.py": b"4"}),
        "anon_Ab3xZ": ("anon_Ab3xZ", True, {"svm.py": b"5"}),
    }


UUID = "0f8fad5b-d9cb-469f-a165-70867728950e"


@pytest.mark.parametrize(
    ("file", "name", "number", "own"),
    [
        ("mon_1_11_100_svm.py", "mon_1", "11", "svm.py"),
        ("mon_1_LATE_11_100_svm.py", "mon_1", "11", "svm.py"),
        ("mon_12_4821_977_2_svm.py", "mon_12", "4821", "2_svm.py"),
        ("7_11_100_svm.py", "7", "11", "svm.py"),
        ("one_11_100_2_svm.py", "one", "11", "2_svm.py"),
        ("one_4821_91203_20260012_svm.py", "one", "4821", "20260012_svm.py"),
        ("alpha_2026_310001_7700001_svm.py", "alpha_2026", "310001", "svm.py"),
        ("lee_ann101_question_5555_9001_svm.py", "lee_ann", "101", "svm.py"),
        ("one_11_100_hw_LATE_3_4_svm.py", "one", "11", "hw_LATE_3_4_svm.py"),
        (f"one_11_100_svm-{UUID}.py", "one", "11", "svm.py"),
    ],
)
def test_canvas_names_with_numbers_in_them(file, name, number, own, tmp_path):
    (tmp_path / file).write_bytes(b"")
    assert described(collect(tmp_path)[0]) == {name: (number, "_LATE_11" in file, {own: b""})}


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ("2026_10_05_ann.py 2026_10_06_bob.py 2026_10_06_cat.py", 3),
        ("2025_12_30_ann.py 2025_12_31_bob.py 2026_1_2_cat.py", 3),
        ("15_10_2026_ann.py 16_10_2026_bob.py", 2),
        ("ann_2026_10_15_svm.py bob_2026_10_16_svm.py", 2),
        ("ann_3_1_hw.py bob_3_2_hw.py", 2),
        ("hw_3_1001_ann.py hw_4_1002_bob.py", 2),
        ("a_1234_310001_77001_svm.py b_1234_310002_77002_svm.py", 2),
        ("ann_4821_91203_20260012_svm.py ann_4821_91204_util.py b_4822_91205_svm.py", 2),
        ("ann_1_7_main.py ann_1_8_util.py bob_2_9_main.py", 2),
        ("ann1_question_5_7_a.py ann1_question_6_8_b.py bob2_question_5_9_c.py", 2),
        ("ann/svm.py ann/util.py", 1),
        ("ann/svm.py ann/train_9_2_x.csv ann/test_5_3_y.csv bob/svm.py notes_1_2_a.pdf", 2),
        ("hw_3_1001_ann.py hw_3_1002_bob.py", "may be one student's files from Canvas, or two"),
        ("ann_3_1_svm.py bob_3_2_svm.py", "ann and bob both have the id 3"),
        ("svm.py util.py", "does not say whose it is"),
        ("mon/ann_1_7_svm.py mon/bob_2_8_svm.py tue/cat_3_9_svm.py", "mon holds a download"),
    ],
)
def test_a_guess_about_names_merges_nobody_and_invents_nobody(tmp_path, files, students):
    (tmp_path / "all.zip").write_bytes(zipped(dict.fromkeys(files.split(), b"")))
    if isinstance(students, str):
        with pytest.raises(HingecheckError, match=students):
            collect(tmp_path / "all.zip", clues=Clues("svm.py"))
    else:
        assert len(collect(tmp_path / "all.zip", clues=Clues("svm.py"))[0]) == students


def test_a_download_that_lies_in_the_folder_is_not_one_student(tmp_path):
    inner = {f"{name}_assignsubmission_file/svm.py": b"" for name in ("Ann_1", "Bob_2")}
    (tmp_path / "download.zip").write_bytes(zipped(inner))
    with pytest.raises(HingecheckError, match="download holds a download from Moodle"):
        collect(tmp_path)


def test_no_file_hides_another(hand_in):
    found, _ = hand_in(
        {
            "ann.py": b"1",
            "ann/svm.py": b"2",
            "ann.pdf": b"3",
            "bob/svm.py": b"4",
            "bob/v2.zip": zipped({"svm.py": b"5"}),
            "cat_3_7_svm.py": b"6",
            "cat_3_8_svm.py": b"7",
        }
    )
    ann, bob, cat = found
    assert sorted(ann.files()) == ["ann.pdf", "ann.py", "svm.py"] and "chosen-file" in ann.flags
    assert candidates(bob.files(), "svm.py") == ["svm.py", "v2.zip/svm.py"]
    assert cat.files() == {"svm.py": b"7"} and "cat_3_7_svm.py" in cat.flags["other-work"]


ANOTHER_PLATFORM = r"""
import re

from hingecheck.classroom.platform import Platform, Upload


class Another(Platform):
    name = "Another"

    def uploads(self, paths, clues):
        named = {p: re.fullmatch(r".*_(\w+)_attempt_([\d-]+)_(.+)", p.name) for p in paths}
        return {p: Upload(m[1], m[1], m[3], reply_to=f"{m[1]}.html") for p, m in named.items() if m}


PLATFORM = Another()
"""


def test_a_platform_is_added_in_one_file(tmp_path, monkeypatch):
    lay_out(tmp_path / "lms", {"another.py": ANOTHER_PLATFORM})
    monkeypatch.setattr(lms, "__path__", [*lms.__path__, str(tmp_path / "lms")])
    grade(tmp_path, {"HW 3_ann7_attempt_2026-10-05-12-00-00_svm.py": RIGHT})
    assert scores(tmp_path) == {"ann7": ("10", "")}
    assert zipfile.ZipFile(tmp_path / "out" / "feedback.zip").namelist() == ["ann7.html"]


def test_the_gradebook_settles_which_number_is_the_id(hand_in):
    files = {"one_11_100_2026_svm.py": b"", "tue_1_2_3_svm.py": b""}
    found, _ = hand_in(files, enrolled={"11": "One", "100": "Other", "2": "Member"})
    assert [s.sender.id for s in found] == ["11", "2"]


@pytest.mark.parametrize(
    ("sent", "wanted", "kept"),
    [
        (["problem-1.py", "problem-2.py"], "svm.py", ["problem-1.py", "problem-2.py"]),
        (["problem-1.py"], "problem-1.py", ["problem-1.py"]),
        (["problem-1-3.py"], "problem-1.py", ["problem-1.py"]),
        (["svm.py", "svm-1.py"], "svm.py", ["svm-1.py", "svm.py"]),
        (["svm-1.py", "data-1.csv"], "svm.py", ["data-1.csv", "data.csv", "svm.py"]),
    ],
)
def test_canvas_loses_no_file_to_its_renaming(hand_in, sent, wanted, kept):
    [found], _ = hand_in({f"a_11_10{n}_{f}": b"" for n, f in enumerate(sent)}, wanted=wanted)
    assert sorted(found.files()) == kept


def test_a_link_is_left_for_the_instructor(hand_in):
    found, _ = hand_in({"mon_1_15_link.html": b"", "two_LATE_16_text.html": b""})
    assert [(s.sender.name, s.sender.id) for s in found] == [("mon_1", "15"), ("two", "16")]
    for submission in found:
        with pytest.raises(HingecheckError, match="a link or typed text"):
            submission.files()


def test_a_moodle_download(hand_in):
    decomposed = unicodedata.normalize("NFD", "Élève Un")
    found, _ = hand_in(
        {
            f"{decomposed}_21_assignsubmission_file/svm.py": b"1",
            f"{decomposed}_21_assignsubmission_onlinetext/onlinetext.html": b"",
            "Student Two_22_assignsubmission_file_/lib/svm.py": b"2",
            "Student Three_23_assignsubmission_file_my_svm.py": b"3",
            "Default group_assignsubmission_file/svm.py": b"4",
        }
    )
    assert described(found) == {
        "Élève Un": ("21", False, {"svm.py": b"1", "onlinetext.html": b""}),
        "Student Two": ("22", False, {"lib/svm.py": b"2"}),
        "Student Three": ("23", False, {"my_svm.py": b"3"}),
        "Default group": ("", False, {"svm.py": b"4"}),
    }


def test_utf8_names_that_a_zip_does_not_declare(tmp_path):
    (tmp_path / "all.zip").write_bytes(zipped({"XXl.py": b""}).replace(b"XX", "é".encode()))
    assert collect(tmp_path / "all.zip")[0][0].sender.student == "él"


@pytest.mark.parametrize("path", ["../a.py", "/tmp/a.py", "a/../../a.py", "..\\a.py", "C:\\a.py"])
def test_a_path_that_leaves_its_zip_is_refused(tmp_path, path):
    (tmp_path / "a.zip").write_bytes(zipped({path: b""}))
    with pytest.raises(HingecheckError, match="leads out of it"):
        collect(tmp_path / "a.zip")
    [inner], _ = collect(tmp_path)
    with pytest.raises(HingecheckError, match="leads out of it"):
        inner.files()


def test_a_submission_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MOST_BYTES", 1 << 20)
    (tmp_path / "a.zip").write_bytes(zipped({"a.py": bytes(2 << 20)}))
    (tmp_path / "b.zip").write_bytes(b"not a zip")
    (large, broken), _ = collect(tmp_path)
    with pytest.raises(HingecheckError, match="limit of 1 MB"):
        large.files()
    with pytest.raises(HingecheckError, match="cannot be read as a zip"):
        broken.files()


def test_a_link_does_not_bring_in_another_students_work(tmp_path):
    (tmp_path / "a.py").write_text("secret")
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "own.py").write_text("")
    (tmp_path / "b" / "svm.py").symlink_to("../a.py")
    assert collect(tmp_path)[0][1].files() == {"own.py": b""}


def test_a_folder_with_no_file_in_it_is_still_a_student(tmp_path):
    (tmp_path / "a").mkdir()
    assert described(collect(tmp_path)[0]) == {"a": ("", False, {})}


def test_nothing_to_grade_is_an_error(tmp_path):
    with pytest.raises(HingecheckError, match=r"holds no \.py"):
        collect(tmp_path)
    with pytest.raises(HingecheckError, match="No such file"):
        collect(tmp_path / "absent")


def test_the_file_that_was_asked_for_is_the_only_candidate():
    assert candidates(["a.py", "x/SVM.py", "svm.ipynb"], "svm.py") == ["x/SVM.py"]
    assert candidates(["svm-1.py", "svm.py", "a.py"], "svm.py") == ["svm.py", "svm-1.py"]
    files = ["test_svm.py", "a.py", "data.csv", "my_svm.py", "svm.ipynb"]
    assert candidates(files, "svm.py") == ["svm.ipynb", "my_svm.py", "a.py", "test_svm.py"]
