"""Users' own data: reading it, and certifying a fit of it."""

import json

import numpy as np
import pytest
from scipy import sparse

from hingecheck import HingecheckError, certify
from hingecheck.data.datafile import read

X, Y = [[1.5, 0], [0, -2], [3, 4.25]], [-1, 1, 1]


def loaded(folder, content, *columns):
    file = folder / "data.txt"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read(file, *columns)


def rows(table):
    return sparse.csr_array(table["X"]).toarray().tolist()


@pytest.mark.parametrize(
    "content",
    [
        "1.5,0,0\n0,-2,1\n3,4.25,1",
        "a,b,kind\r\n1.5,0,cat\r\n\r\n0,-2,Dog\r\n,,\r\n3,4.25, dog\r\n",
        "\ufeffMy data;;\n\na;b;Label\n1,5;0;9\n0;−2;10\n3;4,25;10,0\n",
        "y\ta\tb\n-1\t1.5\t0\n+1\t0\t-2\n1\t3\t4.25\n",
        "x,y,side\n1.5,0,1\n0,-2,2\n3,4.25,2\n",
        "N,1.5,0\nY,0,-2\nY,3,4.25\n",
        '"","a","b","class",\n"1",1.5,0,"no",\n"2",0,-2,"yes",\n"3",3,4.25,"yes",\n',
        "0,1,label\n1.5,0,a\n0,-2,b\n3,4.25,b\n",
        "  1.5   0   -1\n  0  -2   1\n  3  4.25  1\n",
        "-1 1:1.5\n+1 2:-2 # a remark\n\n1 2:4.25 1:3\n",
        "# from zero\n0 0:1.5\n1 1:-2\n1 qid:7 0:3 1:4.25\n",
        "-1 0:1 1:1.5 2:0\n1 0:2 1:0 2:-2\n1 0:3 1:3 2:4.25\n",
        "0,1,2\n1.5,0,0.0\n0,-2,1.0\n3,4.25,1.0\n",
        ",0,1,2\n0,1.5,0,1\n1,0,-2,2\n2,3,4.25,2\n",
        "0,1,species\n1.5,0,cat\n0,-2,dog\n3,4.25,dog\n",
        "id,finding,a,b\n8423,B,1.5,0\n8425,M,0,-2\n9001,M,3,4.25\n",
        "Unnamed: 0,PatientId,a,b,ill\n0,p7,1.5,0,0\n1,p2,0,-2,1\n2,p4,3,4.25,1\n",
        "ID,fluid,leaks\n1.5,0,0\n0,-2,1\n3,4.25,1\n",
        "a,b,spam\n1.5,0,ham\n0,-2,spam\n3,4.25,spam\n",
        "1.500;0;0\n0;-2;1\n3;4.25;1\n",
    ],
)
def test_one_table_in_many_spellings(tmp_path, content):
    table = loaded(tmp_path, content)
    assert (rows(table), table["y"].tolist(), table["weights"]) == (X, Y, None)


@pytest.mark.parametrize("columns", [("KIND", "count"), ("1", "3")])
def test_columns_are_named_or_numbered(tmp_path, columns):
    table = loaded(tmp_path, "kind,a,count,b\n0,1.5,2,0\n1,0,0,-2\n1,3,1,4.25\n", *columns)
    assert [table[key].tolist() for key in ("X", "y", "weights")] == [X, Y, [2, 0, 1]]


@pytest.mark.parametrize(
    ("content", "due"),
    [
        ("0,1\n1,-1\n", [[0], [1]]),
        ("0,1,1\n5,1,0\n7,2,1\n", [[0, 1], [5, 1], [7, 2]]),
        ("1.200,0\n980,1\n", [[1.2], [980]]),
        ("1.200\t0\n2.500\t1\n", [[1.2], [2.5]]),
        ("1 0:1 1:5\n0 0:3 1:6\n", [[1, 5], [3, 6]]),
    ],
)
def test_data_is_not_mistaken_for_a_header_a_grouping_or_a_serial_number(tmp_path, content, due):
    assert rows(loaded(tmp_path, content)) == due


def test_dropped_columns_are_not_read_and_the_account_says_what_was(tmp_path):
    content = "id,a,sex,b,n,lived,remark\n1,1.5,m,0,2,no,\n2,0,f,-2,1,yes,late\n3,3,m,4.25,1,yes,\n"
    table = loaded(tmp_path, content, None, "n", ["SEX", "7"])
    assert (rows(table), table["y"].tolist()) == (X, Y)
    assert table["account"] == (
        f"Read 3 rows from {tmp_path / 'data.txt'}. The label is in column lived, with 'yes' as +1 "
        "and 'no' as −1. The coordinates are in columns a, b. The weights are in column n. "
        "Left out: columns id, sex, remark."
    )
    with pytest.raises(HingecheckError, match="columns of their own"):
        loaded(tmp_path, content, "lived", None, ["lived"])


def test_words_in_the_first_column_are_the_label_and_its_rival_is_named(tmp_path):
    table = loaded(tmp_path, "finding,age,smokes\nB,30,0\nM,40,1\nM,50,0\n")
    assert table["y"].tolist() == Y
    assert "If the label is in column smokes instead" in table["account"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "a row for each point"),
        ("a,b,c\n1,2,0\n1,,1\n", "line 3, column b is empty"),
        ("1,,,cat\n1,2,3,dog\n1,2,3,cat\n", "line 1, column 2 is empty"),
        ("1,2,0\n1,nan,1\n", "row 2 of the data, column 2 holds nan"),
        ("1,2,0\n1,2,1\n1,1\n1,2,1\n", "line 3 has 2 cells, not 3"),
        ("1,0\n2,1\n3,2\n", "line 3 has a third label"),
        ("1,0\n2,0\n", "needs two labels"),
        ("1,234;0\n2,500;1\n", "decimals or thousands"),
        ("1,5;0\n2.500;1\n", "decimals or thousands"),
        ("1.200;0\n980;1\n15.300;1\n", "line 1, column 1 holds '1.200', where the point may"),
        ("NA,3.5,0\n4.9,3.2,0\n6.3,2.7,1\n", "line 1, column 1 holds 'NA'"),
        ("2,?,dog\n4.9,3.2,cat\n6.3,2.7,dog\n", "line 1, column 2 holds '\\?'"),
        ("age,sex,lived\n30,m,0\n40,f,1\n50,m,1\n", "column sex or in column lived"),
        ("a,kind,note\n1,cat,seen\n2,dog,seen\n3,cat,seen\n", "column note holds 'seen'"),
        ("a,b,kind\ncm,kg,-\n1,2,0\n2,3,1\n", "line 2, column a holds 'cm'"),
        ("name,a,label\nAda,1,0\nBo,2,1\n", "not a number. Mend it, or see --drop-column"),
        ("1,0\n2,1\n".encode("utf-16"), "not UTF-8"),
        ("1 1:2\n-1 1:2 1:3\n", "line 2 is not a label"),
        ("1 1:2\n-1 99999999999:1\n", "the limit is"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(HingecheckError, match=cause):
        loaded(tmp_path, content)


def test_an_archive_is_measured_in_entries_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr("hingecheck.data.dataset.MOST_ENTRIES", 1000)
    np.savez_compressed(tmp_path / "data.npz", X=np.zeros((100, 11), np.int8), y=np.arange(100) % 2)
    with pytest.raises(HingecheckError, match="X is too large"):
        read(tmp_path / "data.npz")


def test_an_archive_is_read_but_never_unpickled(tmp_path):
    file = tmp_path / "data.npz"
    np.savez(file, x=X, Y=["a", "b", "b"], weights=[1, 2, 3])
    assert [read(file)[key].tolist() for key in ("X", "y", "weights")] == [X, Y, [1, 2, 3]]
    np.savez(file, X=X, y=np.array(Y, object))
    with pytest.raises(HingecheckError, match="Object arrays"):
        read(file)
    np.savez(file, X, Y)
    with pytest.raises(HingecheckError, match="no array X, only arr_0, arr_1"):
        read(file)


def test_check_data_reports_the_proven_gap(cli, tmp_path):
    (tmp_path / "data.csv").write_text("x,label\n-1,no\n1,yes\n")
    (tmp_path / "svm.py").write_text("def fit(X, y, C):\n    return [1], 0\n")
    flags = "--data data.csv --C 0.25 --json out.json --junit out.xml --github"
    run = cli("check", "svm.py", *flags.split())
    assert run.returncode == 1
    assert "::error file=svm.py," in run.stdout
    (certificate,) = json.loads((tmp_path / "out.json").read_text())["certificates"]
    assert certificate["gap"] == pytest.approx([0.125, 0.125])
    assert "<failure" in (tmp_path / "out.xml").read_text()


@pytest.mark.parametrize(
    ("declared", "w", "b", "optimum"),
    [
        ({}, 1, -1, 0.5),
        ({"bias": "penalised"}, 0.8, -0.6, 0.9),
        ({"bias": "none"}, 0.5, 0, 1.125),
        ({"loss": "squared-hinge"}, 0.8, -0.8, 0.4),
        ({"weights": [0.25, 1]}, 0.5, 0, 0.375),
    ],
)
def test_each_formulation_has_its_own_optimum(declared, w, b, optimum):
    certificate = certify([[0], [2]], ["a", "b"], 1, [w], b, **declared)
    assert certificate.accepted
    assert certificate.optimum == pytest.approx((optimum, optimum))
    assert not certify([[0], [2]], ["a", "b"], 1, [1.5 * w], b, **declared).accepted


def test_a_gap_known_to_four_digits_is_given_as_one_number():
    certificate = certify([[-1], [1]], [-1, 1], 0.25, [1], 0)
    assert "The objective 0.5 is 0.125 above the minimum" in str(certificate)


def test_wide_data_is_certified_in_the_span_of_its_rows():
    row = np.random.default_rng(0).normal(size=4000)
    certificate = certify([-row, row], [-1, 1], 1, row / (row @ row), 0)
    assert certificate.accepted
    assert certificate.optimum == pytest.approx((0.5 / (row @ row),) * 2)
