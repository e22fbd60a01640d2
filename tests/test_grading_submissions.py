import io
import unicodedata
import zipfile

import pytest

from hingecheck.errors import HingecheckError
from hingecheck.grading import archives
from hingecheck.grading.submissions import candidates, collect


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture(params=["folder", "zip", "zipped folder"])
def hand_in(request, tmp_path):
    def handed_in(files):
        if request.param == "folder":
            for name, data in files.items():
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_bytes(data)
            return collect(tmp_path)
        top = "all/" if request.param == "zipped folder" else ""
        (tmp_path / "all.zip").write_bytes(zipped({top + n: data for n, data in files.items()}))
        return collect(tmp_path / "all.zip")

    return handed_in


def described(submissions):
    return {s.student: (s.id, s.late, s.files()) for s in submissions}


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
    assert {s.student: s.files() for s in found} == {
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
            "one_11_99_svm.py": b"old",
            "one_11_101_helper-1.py": b"helper",
            "twö_b_LATE_12_102_my svm_1_2_3.py": b"2",
            "same_13_103_svm.py": b"3",
            "same_14_104_svm.py": b"4",
            "typed_15_text.html": b"",
            "LATE_anon_Ab3xZ_105_svm.py": b"5",
        }
    )
    assert described(found) == {
        "one": ("11", False, {"svm.py": b"new", "helper.py": b"helper"}),
        "twö_b": ("12", True, {"my svm_1_2_3.py": b"2"}),
        "same (13)": ("13", False, {"svm.py": b"3"}),
        "same (14)": ("14", False, {"svm.py": b"4"}),
        "typed": ("15", False, {"typed_15_text.html": b""}),
        "anon_Ab3xZ": ("anon_Ab3xZ", True, {"svm.py": b"5"}),
    }


def test_a_moodle_download(hand_in):
    decomposed = unicodedata.normalize("NFD", "Élève Un")
    found, _ = hand_in(
        {
            f"{decomposed}_21_assignsubmission_file/svm.py": b"1",
            f"{decomposed}_21_assignsubmission_onlinetext/onlinetext.html": b"",
            "Student Two_22_assignsubmission_file_/lib/svm.py": b"2",
            "Student Three_23_assignsubmission_file_my_svm.py": b"3",
        }
    )
    assert described(found) == {
        "Élève Un": ("21", False, {"svm.py": b"1", "onlinetext.html": b""}),
        "Student Two": ("22", False, {"lib/svm.py": b"2"}),
        "Student Three": ("23", False, {"my_svm.py": b"3"}),
    }


def test_utf8_names_that_a_zip_does_not_declare(tmp_path):
    (tmp_path / "all.zip").write_bytes(zipped({"XXl.py": b""}).replace(b"XX", "é".encode()))
    assert collect(tmp_path / "all.zip")[0][0].student == "él"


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
    files = ["test_svm.py", "a.py", "data.csv", "my_svm.py", "svm.ipynb"]
    assert candidates(files, "svm.py") == ["svm.ipynb", "my_svm.py", "a.py", "test_svm.py"]
