"""The instructor's pages, in real browsers."""

import base64
import json
import zipfile

import pytest
from classroom.term import ASSIGNMENT, RIGHT, WRONG, add_rows, grade, hinge, scores, table

from hingecheck.classroom import overview
from hingecheck.classroom.grade import Grade, Remark
from hingecheck.course.assignment import Assignment
from hingecheck.marking.exam import Exam
from hingecheck.marking.graded import Sender
from hingecheck.marking.score import Flag, Mark, Score

pytestmark = pytest.mark.xdist_group("term")

CLASS = {
    "Álvarez <b>.py": RIGHT,
    "bob.py": WRONG,
    "cat.py": hinge("return 3 + 4"),
    "dan.py": hinge("return t * t"),
    "eve.zip": "no zip",
}
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
WRITTEN = """
[written.why]
points = 4
question = "Why is it convex?"
answer = "Question 1"
[written.plot]
points = 6
question = "Plot it."
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    grade(root, CLASS)
    return root


def names(page):
    return page.locator("#students tr:visible a").all_inner_texts()


def heading(page):
    return page.frame_locator("iframe").locator("h1").inner_text()


def test_the_order_is_kept_and_the_keyboard_steps_through_reports(graded, browse, barriers):
    with browse(graded / "out" / "index.html", 390) as page:
        assert names(page) == ["Álvarez <b>", "bob", "cat", "dan", "eve"] and not barriers(page)
        page.press("#students button:text('Score')", "Enter")
        by_score = ["bob", "cat", "dan", "Álvarez <b>", "eve"]
        assert names(page) == by_score
        page.press("#students a:text('cat')", "Enter")
        assert heading(page) == "cat: 0 of 10" and "earns nothing" in page.inner_text("#notes")
        page.keyboard.press("Enter")
        page.keyboard.press("ArrowRight")
        assert heading(page) == "Álvarez <b>: 10 of 10" and page.inner_text("#reading") == "4 of 5"
        assert not barriers(page, "#reader nav")
        page.go_back()
        page.wait_for_selector("#reader", state="hidden")
        assert names(page) == by_score and page.inner_text(":focus") == "Álvarez <b>"
        page.go_forward()
        page.reload()
        assert heading(page).startswith("Álvarez")
        page.keyboard.press("Escape")
        page.wait_for_function("() => !history.state.report")
        page.fill("#search", "ALV")
        page.reload()
        assert names(page) == ["Álvarez <b>"]
        page.click("#same a:text('2 students')")
        assert names(page) == ["bob", "cat"] and page.inner_text("#shown") == "Showing 2 of 5."
        page.click("#flagged a:text('eve')")
        assert page.inner_text("#reading") == "4 of 4"


def test_firefox_keeps_the_order_and_shows_a_report(graded, firefox):
    firefox.navigate((graded / "out" / "index.html").as_uri())
    firefox.find_element("css selector", "#students th:nth-child(2) button").click()
    firefox.find_element("css selector", "#students a").click()
    firefox.refresh()
    firefox.find_element("css selector", "#next").click()
    firefox.timeout.implicit = 30
    firefox.switch_to_frame(firefox.find_element("css selector", "iframe"))
    assert firefox.find_element("css selector", "h1").text == "cat: 0 of 10"
    firefox.switch_to_frame()
    firefox.timeout.implicit = 0


def test_long_names_and_many_parts_fit(tmp_path, browse):
    long = "Wolfeschlegelsteinhausenbergerdorff" * 3
    parts = {f"exercise {long}_{n}": 10 for n in range(12)}
    marks = [Mark(part, 1234.56, 9999, long, {"cause": long}, "0123abcd") for part in parts]
    score = Score(12 * 9999, marks, {Flag.CHOSEN_FILE: long})
    more = {"causes": {"cause": long}, "repairs": {long: f"--- a\n+++ a\n-{long}\n+<b>"}}
    grades = [Grade(Sender(f"{long} {n}", "", late=True), f"{n}", score, **more) for n in "ab"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Assignment, "parts", parts)
        pages = overview.pages(Exam(Assignment(title=long), 0), grades, {Remark.STRAY: [long]})
    (tmp_path / "index.html").write_bytes(pages["index.html"])
    too_wide = """() => [document.documentElement, ...document.querySelectorAll("th, td, dialog")]
        .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.outerHTML)"""
    with browse(tmp_path / "index.html") as page:
        for width in (390, 1280):
            page.set_viewport_size({"width": width, "height": 720})
            assert page.evaluate(too_wide) == []
        page.click("#students a")
        page.set_viewport_size({"width": 390, "height": 720})
        assert page.evaluate(too_wide) == [] and "+<b>" in page.inner_text("#notes")


def test_one_row_prices_and_comments_on_the_same_wrong_answers(tmp_path):
    grade(tmp_path, CLASS)
    page = (tmp_path / "out" / "index.html").read_text("utf-8")
    [row] = [piece.partition("<")[0] for piece in page.split('<code class="row">')[1:]]
    add_rows(tmp_path, row.replace("SCORE", "4").replace("COMMENT", "A constant, but bold"))
    said = grade(tmp_path, {"fay.py": WRONG}, to="late", late=True)
    assert "bob (0 → 4); cat (0 → 4)\n" in said and scores(tmp_path)["fay"][0] == "3.2"
    assert "A constant, but bold" in (tmp_path / "out" / "reports" / "cat.html").read_text("utf-8")


def notebook(*cells):
    return json.dumps({"cells": cells})


def test_parts_that_a_person_marks(tmp_path, browse, barriers):
    (tmp_path / "assignment.toml").write_text(ASSIGNMENT + WRITTEN)
    drawn = {"data": {"image/png": base64.b64encode(PIXEL).decode()}}
    files = {
        "ann/svm.py": RIGHT,
        "ann/answers.ipynb": notebook(
            {"source": "Answer question 1 below."},
            {"source": ["## Question 10\n", "Not this."]},
            {"source": "**Question 1**"},
            {"source": "A maximum of <b>lines</b>."},
            {"source": "show()", "metadata": {"tags": ["plot"]}, "outputs": [drawn]},
        ),
        "bob/svm.py": f"{RIGHT}# Question 1: it just is",
        "bob/Plot.PNG": PIXEL,
        "cat.py": f"{WRONG}plot = 1",
    }
    export = "Student,ID,Section,Hinge (5)\nAnn,1,A,\nBob,2,A,\nCat,3,A,\n"
    assert "3 have a part for you to mark" in grade(tmp_path, files, export, to="class")
    assert set(scores(tmp_path).values()) == {("", "unmarked")}
    with browse(tmp_path / "out" / "written.html", 390) as page:
        why = page.locator("article").all_inner_texts()
        assert "A maximum of <b>lines</b>." in why[0] and "Not this" not in why[0]
        assert "show()" not in why[0] and "it just is" in why[1] and "No answer" in why[5]
        page.locator("img").last.scroll_into_view_if_needed()
        page.wait_for_function(
            "() => [...document.images].filter((i) => i.naturalWidth).length == 2"
        )
        assert not barriers(page)

    marks = tmp_path / "out" / "marks.csv"
    typed = marks.read_text("utf-8").replace("why,,", 'why,3,"Fine, mostly"')
    marks.write_text(typed.replace("ann,written plot,,", "ann,written plot,6,"), "utf-8")
    grade(tmp_path, {"dan.py": RIGHT}, export, to="more")
    grade(tmp_path, files | {"ann/svm.py": WRONG}, export, to="class")
    assert table(tmp_path, "upload.csv", "Student", "Hinge (5)") == {"Ann": ("9",)}
    assert scores(tmp_path)["ann"] == ("9", "") and marks.read_text("utf-8").count("dan,") == 2
    bob = (tmp_path / "out" / "reports" / "bob.html").read_text("utf-8")
    assert "13 of 14 so far" in bob and "Fine, mostly" in bob
    changed = {"bob/svm.py": f"{RIGHT}# Question 1: a better answer"}
    assert "bob (resubmitted)" in grade(tmp_path, files | changed, to="class")


def test_the_student_is_shown_the_line_and_only_the_instructor_the_edit(tmp_path):
    slip = "def hinge(t):\n    return max(0, 1 + t)\n"
    grade(tmp_path, {"ann_11_901_svm.py": slip}, really=True)
    out, edit = tmp_path / "out", "max(0, 1 - t)"
    [failed] = json.loads((out / "reports" / "ann.json").read_bytes())["claims"]
    assert failed["lines"] == [2] and edit in failed["repair"]
    assert edit in (out / "index.html").read_text("utf-8")
    sent = zipfile.ZipFile(out / "feedback.zip").read("feedback_11_901_report.py").decode()
    for copy in (sent, (out / "reports" / "ann.html").read_text("utf-8")):
        assert "line 2" in copy.lower() and edit not in copy
