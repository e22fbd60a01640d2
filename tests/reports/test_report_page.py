"""The student's report, as it is worded and drawn. tests/cli/test_cli.py opens a hostile one."""

import re

import numpy as np
import pytest

import hingecheck
from hingecheck.reports import html, plots
from hingecheck.reports.report import Distances, Failure, Measure
from hingecheck.reports.rows import rows
from hingecheck.reports.wording import answer_rows
from hingecheck.verdict.formulation import Formulation, Loss
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.worker.inputs import Inputs

LINE = Problem(np.array([[-2.0], [-1], [0.5], [3]]), np.array([-1.0, -1, 1, 1]), 2)
PLANE = Problem(np.array([[0.0, 1], [2, 2]]), np.array([-1.0, 1]), 1)


def answer(w, b, alpha=None):
    return Answer(np.array(w, float), b, alpha and np.array(alpha, float))


def legend(figure):
    return [text.get_text() for text in figure.legends[0].texts]


def test_a_row_says_what_alpha_is_due_only_where_its_own_is_wrong():
    def told(alpha, problem=LINE, is_optimum=False):
        return [(r.place, r.due) for r in rows(problem, answer([1], 0, alpha), is_optimum)]

    assert told([0, 1, 2, 0]) == [("beyond", ""), ("on", ""), ("inside", ""), ("beyond", "")]
    assert told([1, 3, 0, 0])[:3] == [("beyond", "0"), ("on", "from 0 to 2"), ("inside", "2")]
    squared = LINE.but(form=Formulation(Loss.SQUARED_HINGE), C=3)
    assert [told([0, 0, alpha, 0], squared)[2][1] for alpha in (3, 2)] == ["", "3"]
    assert told([0, 1, 1, 0], is_optimum=True)[2] == ("on", "")


def test_rounding_noise_is_not_printed():
    def shown(w, b, problem=LINE):
        return answer_rows(Failure(problem, "", "", answer(w, b)))[0][1:]

    assert shown([3e-17], -1.6e-18) == ["w = [0]", "b = 0"]
    assert shown([1e-15], 1e-9, LINE.but(X=LINE.X * 1e15)) == ["w = [1e-15]", "b = 1e-09"]


def test_what_changed_is_spelt_out():
    inputs = Inputs({"X": [[0, 1], [2, 3], [4, 5]], "y": [-1, 1, 1]})
    assert inputs.changed() == []
    inputs.X *= 2
    inputs.y[0] = 0
    of_x, of_y = inputs.changed()
    assert of_x.startswith("It wrote to X: entry [0, 1] went from 1.0 to 2.0, entry [1, 0] went")
    assert of_x.endswith("and 1 more changed.")
    assert of_y == "It wrote to y: entry [0] went from -1.0 to 0.0."


@pytest.mark.parametrize("problem", [LINE, PLANE], ids=["line", "plane"])
def test_the_legend_names_only_lines_that_are_there(problem):
    def named(w):
        return " ".join(legend(plots.boundaries(problem, {"it": answer([w] * problem.d, -1)})))

    assert "boundary" in named(1) and "margins" in named(1)
    assert "boundary" not in named(0) and "margins" not in named(0)


def test_an_answer_that_cannot_be_drawn_does_not_pass_its_colour_on():
    for yours in (None, answer([np.nan], 0), answer([1], 0)):
        figure = plots.boundaries(LINE, {"yours": yours, "best": answer([2], 0)})
        colours = {line.get_label(): line.get_color() for line in figure.axes[0].lines}
        assert colours["best"] == plots.COLOURS[1]


def test_distances_are_ranked_and_a_missing_answer_is_none_of_them():
    figure = plots.ranked(Distances(Measure.TOLERANCE, 1e-3, 0.1, (2, None, 0), (0, None, 0)))
    given, mended = (patch.get_data().values.tolist() for patch in figure.axes[0].patches[:2])
    assert (given, mended) == ([1e-4, 2], [1e-4, 1e-4]) and "no answer" in legend(figure)


SEVERAL_FAULTS = """
import numpy as np

def fit(X, y, C):
    X += 1
    alpha = np.zeros(len(y))
    return np.ones(X.shape[1]), -1.6e-18, alpha
"""


def test_a_report_on_a_phone(browse, tmp_path):
    (tmp_path / "svm.py").write_text(SEVERAL_FAULTS)
    report = hingecheck.check(str(tmp_path / "svm.py"))
    (tmp_path / "report.html").write_text(report.to_html(), encoding="utf-8")
    with browse(tmp_path / "report.html", 360) as page:
        page.press("summary", "Enter")
        text = page.inner_text("main")
        for words in (
            "entry [0, 0] went from",
            "but there α must be",
            "slack ξ is",
            "history-free",
        ):
            assert words in text
        assert "`" not in text and "e-18" not in text
        assert re.search(r"Of \d+ problems", page.locator("img").last.get_attribute("alt"))
        # A plot's text is 13 pixels high at its natural size.
        assert min(page.evaluate("[...document.images].map(i => i.width / i.naturalWidth)")) > 0.8
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_text_between_backticks_is_set_as_code_and_nothing_else_is_markup():
    assert html._prose("`a < b` <i>") == "<code>a &lt; b</code> &lt;i&gt;"
