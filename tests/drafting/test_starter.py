"""What students get of a solution, and what they never get."""

import json
import textwrap

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell

from hingecheck.drafting import draft
from hingecheck.drafting.solution import Solution
from hingecheck.errors import HingecheckError

PROMPT = "    # YOUR CODE HERE\n    raise NotImplementedError\n"


@pytest.fixture
def solution(tmp_path):
    def written(*cells):
        if isinstance(cells[0], str):
            (file := tmp_path / "hw.py").write_text(textwrap.dedent(cells[0]))
        else:
            nbformat.write(
                nbformat.v4.new_notebook(cells=list(cells)), file := tmp_path / "hw.ipynb"
            )
        return Solution(file)

    return written


def told(cell, **nbgrader):
    cell.metadata.nbgrader = nbgrader
    return cell


@pytest.mark.parametrize(
    ("body", "left"),
    [
        ("### BEGIN SOLUTION\nreturn secret\n### END SOLUTION", PROMPT),
        ("### SOLUTION\nreturn secret\n### END SOLUTION", PROMPT),
        ("s = secret # SOLUTION NO PROMPT\nreturn s # SOLUTION", "    ...\n"),
        ("a, b = (secret,\n  secret)  # SOLUTION\nreturn a", "    a, b = ...\n    return a\n"),
        ("seed(secret) # SEED\nif secret: # SOLUTION\n  secret()", "    ...\n"),
        ("if x:\n  return secret # SOLUTION NO PROMPT", PROMPT),
        (
            '# BEGIN SOLUTION NO PROMPT\nreturn secret\n# END SOLUTION\n""" # BEGIN PROMPT\n'
            'pass\n"""; # END PROMPT',
            "    pass\n",
        ),
    ],
)
def test_a_marker_leaves_its_prompt(solution, body, left):
    given = "def given(x):\n    return 2 * x\n"
    found = solution(f"{given}def f(x):\n{textwrap.indent(body, '    ')}\n")
    assert list(found.tasks) == ["f"]
    assert draft.students_copy(found) == f"{given}def f(x):\n{left}"


@pytest.mark.parametrize("marker", ["BEGIN SOLUTION", "END SOLUTION", "BEGIN HIDDEN TESTS"])
def test_a_marker_without_its_partner_is_refused(solution, marker):
    with pytest.raises(HingecheckError, match=f"hw.py, line 2: {marker} has no"):
        solution(f"def f(x):\n    # {marker}\n    return x\n")


def test_an_nbgrader_notebook_loses_its_answers_and_keeps_its_points(solution):
    answer = 'def inner(v):\n    return secret\n\ndef f(x):\n    "secret"\n    return inner(x)'
    tests = "assert f(1)\n### BEGIN HIDDEN TESTS\nassert f(secret)\n### END HIDDEN TESTS"
    found = solution(
        new_code_cell("%matplotlib inline", outputs=[new_output("stream", text="secret")]),
        told(new_code_cell(answer), solution=True, grade_id="f"),
        told(new_code_cell(tests), grade=True, points=3),
        new_markdown_cell("Why?\n=== BEGIN MARK SCHEME ===\nsecret\n=== END MARK SCHEME ==="),
        told(new_markdown_cell("secret"), solution=True, grade=True, points=2, grade_id="why"),
    )
    cells = json.loads(copy := draft.students_copy(found))["cells"]
    assert "secret" not in copy + found.description(found.tasks["f"])
    assert ["".join(cell["source"]) for cell in cells[1:]] == [
        f"def f(x):\n{PROMPT}".strip(),
        "assert f(1)",
        "Why?",
        "YOUR ANSWER HERE",
    ]
    assert draft.points_of(found) == ({"f": 3}, {"why": 2})
    assert cells[-1]["metadata"]["tags"] == ["why"]


def test_an_otter_notebook_loses_its_answers_and_keeps_its_points(solution):
    def block(name, *cells, config=""):
        return [new_raw_cell(f"# BEGIN {name}\n{config}"), *cells, new_raw_cell(f"# END {name}")]

    tests = ["f(1)", "# HIDDEN\nsecret", '""" # BEGIN TEST CONFIG\nhidden: true\n"""\nsecret']
    found = solution(
        new_markdown_cell("```otter\n# ASSIGNMENT CONFIG\nseed: secret\n```"),
        new_code_cell("## Ignore ##\nsecret"),
        *block(
            "QUESTION",
            *block("SOLUTION", new_code_cell("def f(x):\n    return secret # SOLUTION")),
            *block("TESTS", *map(new_code_cell, tests)),
            config="name: q1\npoints: 4",
        ),
        *block(
            "QUESTION",
            *block("SOLUTION", new_markdown_cell("secret")),
            config="name: q2\nmanual: true",
        ),
    )
    cells = ["".join(cell["source"]) for cell in json.loads(draft.students_copy(found))["cells"]]
    assert cells == ["def f(x):\n    ...", "f(1)", "YOUR ANSWER HERE"]
    assert draft.points_of(found) == ({"f": 4}, {"q2": 1})


def test_without_markers_no_copy_of_an_answer_is_left(solution):
    found = solution('''
        import numpy as np
        clip = lambda v: secret
        def _margins(X): return secret
        def loss(X): return secret
        def loss(X,
                 lam=1):  # secret
            """The loss."""
            value = clip(_margins(X)) + secret
            return value
            # secret
        # value = clip(_margins(X)) + secret
        def load_data(name):
            return np.load(name)
        def main():
            expected = secret
            assert np.isclose(loss(load_data("X.npy")), expected)
            print("done")
    ''')
    copy = draft.students_copy(found)
    assert list(found.tasks) == ["loss"]
    assert "secret" not in copy
    assert all(kept in copy for kept in ("np.load(name)", '"""The loss."""', 'print("done")'))
    compile(copy, "hw.py", "exec")


def test_only_what_the_starter_reads_is_handed_out(solution, tmp_path):
    for name in ("data.csv", "scores.csv", "plots.py", "unused.py", "../outside.csv"):
        (tmp_path / name).touch()
    (tmp_path / "reference.py").write_text("def f(x): return x")
    found = solution("""
        import plots, reference
        def f(x): return x
        open("data.csv"), open("scores.csv", "w"), open("hw.py"), open("../outside.csv"), open(".")
    """)
    assert sorted(draft.needed_files(found)) == ["data.csv", "plots.py"]


FUNCTION = "def f(x):\n    # BEGIN SOLUTION\n    return x\n    # END SOLUTION\n"


@pytest.mark.parametrize(
    "answer", ["# BEGIN SOLUTION\n# secret\n# END SOLUTION", "# Answer: a\n# secret"]
)
def test_a_question_in_a_comment_is_a_written_part(solution, answer):
    question = "# Question 6 (2.5 points): Why?\n"
    found = solution(f"# Question 5 (4 points)\n{FUNCTION}{question}{answer}\nf(1)\n")
    assert draft.students_copy(found).endswith(f"{question}# YOUR ANSWER HERE\nf(1)\n")
    assert draft.points_of(found) == ({"f": 10}, {"Question 6": 2.5})


def test_an_answer_below_its_question_is_cut(solution):
    asked = new_markdown_cell("## Q2 [3 marks]\nWhy?\n\n**Answer:** a\n\nsecret")
    unpriced = new_markdown_cell("## Q3\nFind the\nsolution. How?\n### Solution\nsecret")
    found = solution(new_code_cell(FUNCTION), asked, unpriced)
    starter = draft.students_copy(found)
    assert "Why?" in starter and "How?" in starter and "secret" not in starter
    assert draft.points_of(found)[1] == {"Q2": 3}
