"""The page of claims, in a browser."""

import re
import shlex
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

import hingecheck
from hingecheck.claims import catalogue
from hingecheck.claims.claim import Status
from hingecheck.learning import book, quiz
from hingecheck.learning.examples import illustrations
from hingecheck.learning.page import page as claims_page
from hingecheck.learning.path import PATH
from hingecheck.problems.worked import examples, worked
from hingecheck.properties._exact import example, fractions, solve
from hingecheck.reference import squared_loss

pytestmark = pytest.mark.xdist_group("claims-page")
PHONE, DESKTOP = {"width": 390, "height": 720}, {"width": 1280, "height": 800}
FINGER = {"gestureSourceType": "touch"}
SERVE = """
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { X, y, C } = JSON.parse(line);
  console.log(JSON.stringify(fit(X, y, C)));
});
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    written = tmp_path_factory.mktemp("page") / "claims.html"
    written.write_text(claims_page(), encoding="utf-8")
    return written


@pytest.fixture(scope="module")
def tab(file, browse):
    with browse(file, **DESKTOP) as opened:
        yield opened


@pytest.fixture
def page(tab):
    """One tab serves all the tests, because loading the page is most of their cost."""
    if tab.viewport_size != DESKTOP:
        tab.set_viewport_size(DESKTOP)
    tab.evaluate(
        """() => {
          for (const details of document.querySelectorAll("details")) details.open = false;
          for (const id of ["search-clear", "quiz-again"]) document.getElementById(id).click();
          loadAfresh(part("start").hash);
        }"""
    )
    return tab


def reading(page, name):
    return page.inner_text(f"#playground [data-name={name}]")


def numbers(text):
    return [float(word) for word in re.findall(r"-?[\d.]+(?:e[-+]\d+)?", text.replace("−", "-"))]


def point(page, row):
    return page.locator("#play-points button").nth(row)


def slide(page, C):
    page.locator("#play-c").fill(f"{np.log10(C):g}")


def require_exact_readings(page):
    """What the playground shows for its points is what exact arithmetic gives."""
    X, y, C, readings, lines, kinds = page.evaluate(
        """[
          play.X, play.y, play.C,
          Object.fromEntries(
            [...document.querySelectorAll(".readings dd")].map(d => [d.dataset.name, d.textContent])
          ),
          part("plane").querySelectorAll(".slack").length,
          [...part("points").children].map(button => button.classList[2]),
        ]"""
    )
    fit = solve(fractions([[str(value) for value in x] for x in X]), np.array(y), str(C))
    slack = fit.slack().sum()
    shown = [numbers(readings[name]) for name in ("w", "objective", "slack", "bias")]
    exact = [fit.w, [fit.P], [slack], [fit.b, *(fit.B if fit.B[0] < fit.B[1] else ())]]
    for found, expected in zip(shown, exact, strict=True):
        assert found == pytest.approx(np.array(expected, float), rel=1e-3, abs=1e-12)
    assert int(readings["errors"]) == fit.errors()
    forced, *possible = numbers(readings["forced"])
    assert (forced, max([forced, *possible])) == (fit.forced_errors, fit.possible_errors)
    support, sharper = map(int, re.findall(r"(\d+) with", readings["bounds"]))
    assert forced <= sharper <= support
    assert lines == np.count_nonzero(fit.slack()) * fit.w.any()
    require_kinds(fit, np.array(kinds))
    return fit


def require_kinds(fit, kinds):
    assert set(kinds[fit.margins() > 1]) <= {"idle"} and set(kinds[fit.margins() < 1]) <= {"bound"}


def test_the_solver_in_the_page_passes_a_check(file, program, tmp_path):
    script = re.search(r'<script id="solver-script">(.*?)</script>', file.read_text("utf-8"), re.S)
    (tmp_path / "solver.js").write_text(script[1] + SERVE, encoding="utf-8")
    command = shlex.join([program("node"), str(tmp_path / "solver.js")])
    report = hingecheck.check(hingecheck.Command(command), accuracy="strict")
    assert report.passed, str(report)
    assert report["kkt-three-cases"].outcome == "passed"


def test_every_claim_is_there_under_a_sentence_and_every_link_leads_somewhere(page):
    headings = page.eval_on_selector_all(
        "article", "all => all.map(one => [one.id, one.querySelector('h3').textContent])"
    )
    assert sorted(claim_id for claim_id, _ in headings) == sorted(catalogue.claims())
    assert all(heading.endswith(".") and " " in heading for _, heading in headings)
    assert page.locator("#contents li a").count() == len(headings)
    assert page.evaluate(
        "[...document.links].every(a => document.getElementById(a.hash.slice(1).split('?')[0]))"
    )
    assert page.evaluate(
        "[...document.images].every(i => i.naturalWidth && /^[^\\\\]+$/.test(i.alt))"
    )
    assert "3.968750" in page.inner_text("#outlier-table")
    assert "`" not in page.inner_text("main")


def test_nothing_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 600})
    page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    bar = [link.bounding_box() for link in page.locator(".bar a").all()]
    assert all(left["x"] + left["width"] + 8 <= right["x"] for left, right in pairwise(bar))


def test_the_path_leads_from_the_hinge_through_the_leave_one_out_bounds_to_the_quiz(page):
    page.locator("#path a").first.click()
    visited = [page.url.partition("#")[2]]
    while (following := page.locator("article:target a[rel=next]")).count():
        following.dispatch_event("click")
        visited.append(page.url.partition("#")[2])
    assert visited == [step.claim for step in PATH]
    assert (visited[0], visited[-1]) == ("hinge-pieces", "xi-alpha")
    assert page.locator("article:target a[href='#quiz']").is_visible()


def found(page):
    return page.eval_on_selector_all("#results a", "all => all.map(a => a.hash.slice(1))")


def test_search_finds_a_claim_from_ordinary_words_and_questions(page):
    wanted = {
        "tightness": "hinge-tight",
        "tight?": "hinge-tight",
        "when is the hinge bound tight": "hinge-tight",
        "outliers": "outlier-pull-capped",
        "overfitting": "all-support-means-overfit",
        "0/1 loss": "hinge-bounds-zero-one",
        "regularization": "c-trades-margin",
        "what does C do": "c-trades-margin",
        "Saturation ALPHA": "loss-stops-at-saturation",
        "is the intercept unique": "solution-unique",
        "LOOCV suport vectors": "loo-support-bound",
    }
    for words, claim in wanted.items():
        page.fill("[name=words]", words)
        assert claim in found(page)[:3], words
    page.fill("[name=words]", "<blink zzz>")
    assert not found(page) and "No claim matches" in page.inner_text("#found")


def test_the_filters_list_the_claims_of_a_kind(page):
    false = {claim.id for claim in catalogue.claims().values() if claim.status is Status.FALSE}
    page.fill("[name=words]", "false")
    assert set(found(page)[: len(false)]) == false
    page.click("#search-clear")
    page.select_option("[name=status]", "false")
    assert set(found(page)) == false
    page.click("#search-clear")
    page.select_option("[name=chapter]", "1")
    page.select_option("[name=evidence]", "proof")
    assert set(found(page)) == {claim.id for claim in book.chapters()[0].claims} - {"loss-tables"}


def test_the_playground_starts_with_all_three_kinds_of_alpha(page):
    assert require_exact_readings(page).agrees_with(example("nine-c-10"))
    assert all(numbers(reading(page, "kinds").replace("at 0", "")))


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_drag_moves_a_point_and_a_click_flips_it(page, size):
    page.set_viewport_size(size)
    point(page, 8).hover()
    target = point(page, 2).bounding_box()
    page.mouse.down()
    page.mouse.move(target["x"] + 16, target["y"] + 16, steps=3)
    page.mouse.up()
    fit = require_exact_readings(page)
    assert (*fit.X[8], fit.y[8]) == (6, 1, -1)
    point(page, 7).click()
    assert require_exact_readings(page).y[7] == 1


def test_a_finger_drags_a_point_without_scrolling_the_page_and_a_tap_flips_one(page):
    page.set_viewport_size(PHONE)
    point(page, 8).hover()
    box, scrolled = point(page, 8).bounding_box(), page.evaluate("scrollY")
    screen = page.context.new_cdp_session(page)
    for kind, up in (("touchStart", 0), ("touchMove", 30), ("touchMove", 60), ("touchEnd", None)):
        touches = [] if up is None else [{"x": box["x"] + 16, "y": box["y"] + 16 - up}]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    page.wait_for_function("() => play.X[8][1] > 1.5")
    assert require_exact_readings(page).y[8] == -1 and page.evaluate("scrollY") == scrolled
    box = point(page, 7).bounding_box()
    screen.send("Input.synthesizeTapGesture", {"x": box["x"] + 16, "y": box["y"] + 16, **FINGER})
    assert require_exact_readings(page).y[7] == 1


def test_the_keyboard_does_all_that_the_mouse_does(page):
    point(page, 7).focus()
    for key in ("Tab", "ArrowUp", "Shift+ArrowLeft", "Enter"):
        page.keyboard.press(key)
    fit = require_exact_readings(page)
    assert (*fit.X[8], fit.y[8]) == (Fraction(7, 2), Fraction(1, 4), 1)
    page.locator("#play-c").press("Home")
    assert Fraction(1, 1000) == require_exact_readings(page).C
    page.locator("#play-negative").press("Enter")
    assert require_exact_readings(page).n == 10
    page.locator("#playground summary").press("Enter")
    page.get_by_label("Remove row 0").press("Enter")
    assert require_exact_readings(page).n == 9
    page.locator("#play-reset").press("Enter")
    assert require_exact_readings(page).agrees_with(example("nine-c-10"))


def test_b_slides_across_its_interval_at_one_objective(page):
    assert page.is_disabled("#play-b")
    slide(page, 1)
    for place, b, errors in (("0", -1.5, "3"), ("1", -1, "1")):
        page.locator("#play-b").fill(place)
        assert numbers(reading(page, "bias"))[0] == b
        assert (reading(page, "objective"), reading(page, "errors")) == ("3.875", errors)


def test_the_squared_loss_can_be_shown_beside_the_hinge(page):
    problem = worked("far-positive-20")
    found = page.evaluate(
        "([X, y]) => fitSquared(X, y, 2)", [problem.X.tolist(), problem.y.tolist()]
    )
    assert [*found["w"], found["b"]] == pytest.approx(
        np.hstack(squared_loss.fit(problem.X, problem.y, 2))
    )
    page.check("#play-squared")
    assert page.locator("#play-plane .squared").count() == 1


def test_every_link_opens_the_example_that_its_text_is_about(page):
    links = page.eval_on_selector_all(
        "article a.play", "all => all.map(a => [a.closest('article').id, a.hash])"
    )
    due = []
    for claim in (claim for topic in book.chapters() for claim in topic.claims):
        lessons = [lesson for lesson in PATH if lesson.claim == claim.id]
        due += [(claim.id, lesson.experiment, example("nine-c-10"), False) for lesson in lessons]
        for shown in illustrations(claim):
            due += [(claim.id, shown.text, fit, shown.squared) for fit in shown.fits if fit.d <= 2]
    for (claim_id, address), (owner, text, fit, squared) in zip(links, due, strict=True):
        said, alpha, dotted = page.evaluate(
            """address => {
              loadAfresh(address);
              const dotted = part("plane").querySelectorAll(".squared").length;
              return [part("from").textContent, solve().alpha, dotted];
            }""",
            address,
        )
        opened = require_exact_readings(page)
        assert (claim_id, said, dotted) == (owner, f"{text} Back to the claim", squared)
        assert (opened.X[:, : fit.d].tolist(), list(opened.y)) == (fit.X.tolist(), list(fit.y))
        assert opened.C == fit.C
        if text not in {lesson.experiment for lesson in PATH}:
            assert alpha == pytest.approx(fit.alpha.astype(float), rel=1e-6, abs=0)


def test_back_forward_and_reload_keep_the_points_the_search_and_the_answers(page):
    def is_about(words, labels):
        page.wait_for_function("words => part('from').textContent.includes(words)", arg=words)
        return page.evaluate("play.y") == labels

    page.fill("[name=words]", "overfitting")
    page.locator("#quiz input").nth(1).check()
    page.locator("#quiz form button").first.click()
    link = page.locator("#w-from-violators a.play")
    link.click()
    assert is_about("no row has m < 1", [-1, 1])
    page.click("#play-positive")
    page.locator("#play-from a").click()
    page.locator("#loo-support-bound figure a.play").first.click()
    point(page, 2).click()
    page.go_back()
    page.go_back()
    assert is_about("no row has m < 1", [-1, 1, 1])
    page.go_forward()
    page.reload()
    assert is_about("no row has m < 1", [-1, 1, 1])
    assert found(page) == ["all-support-means-overfit"]
    assert page.locator("#quiz .mark").first.inner_text().startswith("Right.")
    assert page.locator("#quiz input").nth(1).is_checked() and "got 1" in page.inner_text("#score")
    page.go_forward()
    assert is_about("2 support vectors", [-1, 1, -1])
    link.click()
    assert is_about("no row has m < 1", [-1, 1])
    page.click("#play-start")
    assert is_about("Drag a point", list(example("nine-c-10").y))


def test_a_click_flips_the_nearest_point_even_among_stacked_ones(page):
    def flipped_by_each_click():
        page.locator("#play-plane").scroll_into_view_if_needed()
        for row in range(page.evaluate("play.y.length")):
            before, box = np.array(page.evaluate("play.y")), point(page, row).bounding_box()
            page.mouse.click(box["x"] + 16, box["y"] + 16)
            yield from np.flatnonzero(before != page.evaluate("play.y"))

    page.dblclick("#play-wider")
    assert list(flipped_by_each_click()) == list(range(9))
    page.evaluate("loadAfresh('#playground?C=1&points=0,0,1;0,0,1;0,0,-1;1,0,-1')")
    assert list(flipped_by_each_click()) == list(range(4))


def test_the_chart_keeps_its_scale_so_a_dot_moves_with_its_loss(page):
    hinge, dot = page.locator("#play-losses polyline.cost"), page.locator("#play-losses circle")
    line, before = hinge.get_attribute("points"), float(dot.last.get_attribute("cx"))
    page.evaluate("move(8, [3, 0])")
    assert hinge.get_attribute("points") == line
    assert float(dot.last.get_attribute("cx")) - before > 60
    assert "8" in page.locator("#play-losses .number").all_text_contents()


def test_on_a_phone_the_controls_and_their_effects_are_in_view_together(page):
    page.set_viewport_size(PHONE)
    page.locator("#hinge-pieces a.play").click()
    page.wait_for_function("() => document.activeElement === part('from')")
    bar, board = page.locator(".bar").bounding_box(), page.locator(".board").bounding_box()
    assert bar["height"] <= board["y"] <= PHONE["height"] - board["height"]


def test_the_focus_is_never_under_the_bar_and_the_bar_is_never_far(page):
    page.focus("#quiz-again")
    page.evaluate("tops = []")
    page.evaluate("void (onkeyup = ({ target }) => tops.push(target.getBoundingClientRect().y))")
    for _ in range(2 * len(quiz.QUIZ)):
        page.keyboard.press("Shift+Tab")
    assert page.evaluate("Math.min(...tops)") >= page.locator(".bar").bounding_box()["height"]
    page.locator(f"#{PATH[-1].claim} a[href='#quiz']").focus()
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.matches('.bar a')")


def test_axe_finds_no_barrier(page, barriers):
    """All claims share one template, so a chapter that has every kind of part stands for them."""
    page.fill("[name=words]", "outliers")
    page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
    others = ".chapter:not(:has(#loss-stops-at-saturation, #hinge-pieces))"
    assert barriers(page, {"exclude": [others]}) == []


def test_rounding_is_not_shown_as_a_fit(page):
    points = "1760,672,-1;1472,320,1;384,64,1;288,-128,1;1536,-576,-1;-160,384,-1;416,-896,-1"
    page.evaluate(f"loadAfresh('#playground?C=1000&points={points};224,-256,-1')")
    assert not require_exact_readings(page).w.any()
    assert (reading(page, "width"), reading(page, "bias")) == ("none", "−1")
    page.evaluate("loadAfresh('#playground?C=1000&points=0,0,1;1e6,0,-1;2e6,0,1')")
    assert "rounding spoils the fit" in page.inner_text("#play-warning")


def test_in_firefox_a_reader_can_edit_search_answer_and_come_back(file, firefox):
    def element(selector):
        return firefox.find_element("css selector", selector)

    def text(selector):
        return element(selector).get_property("textContent")

    firefox.navigate(file.as_uri())
    element("[name=words]").send_keys("tightness")
    element("#quiz [data-right]").click()
    element("#quiz form button").click()
    element("#hinge-pieces a.play").click()
    element("#play-points :last-child").click()
    assert (text("[data-name=w]"), text("[data-name=objective]")) == ("(1, 0)", "0.5")
    element("#play-points :nth-child(5)").send_keys("\ue014")  # the right arrow
    moved = text("[data-name=w]")
    element("#play-from a").click()
    firefox.go_back()
    firefox.refresh()
    assert text("[data-name=w]") == moved != "(1, 0)"
    assert "got 1 right" in text("#score") and "If a tie counts" in text("#results a")


def test_a_counterexample_brings_its_words_along_and_leads_back(page):
    page.locator("#lower-hinge-fewer-errors a.play").first.click()
    page.wait_for_function("() => play.y.length === 5")
    assert "training errors from 1 to 2" in page.inner_text("#play-from")
    assert examples()["more-errors-c-1-over-10"]["objective"] == require_exact_readings(page).P
    assert reading(page, "errors") == "1"
    slide(page, 10)
    assert reading(page, "errors") == "2"
    page.locator("#play-from a").click()
    assert page.url.endswith("#lower-hinge-fewer-errors")


def test_a_counterexample_keeps_its_own_alpha_but_a_wrong_one_does_no_harm(page):
    corners = page.locator("#many-free-means-unconverged a.play").first.get_attribute("href")
    page.evaluate("address => loadAfresh(address)", corners)
    assert reading(page, "kinds") == "0 at 0, 4 free, 0 at C"
    for alpha in ("1,1,1,1", "2,0,2,0", "1,0,0,0", "-1,1,0,0", "a,0,0,0", "1,1"):
        page.evaluate(
            "address => loadAfresh(address)", f"{corners.partition('&alpha')[0]}&alpha={alpha}"
        )
        require_exact_readings(page)


@pytest.mark.parametrize("query", ["C=1", "C=0&points=0,0,1;1,0,-1", "C=1&points=a,0,1;1,0,-1"])
def test_a_broken_link_says_so_and_keeps_the_points(page, query):
    page.evaluate("query => { part('from').textContent = ''; load('#playground?' + query) }", query)
    assert "holds no problem" in page.inner_text("#play-from")
    assert require_exact_readings(page).n == 9


def test_one_class_is_a_message_and_no_fit(page):
    page.evaluate("load('#playground?C=1&points=0,0,1;1,0,-1')")
    point(page, 1).click()
    assert "needs both classes" in page.inner_text("#play-warning")
    point(page, 0).click()
    assert not page.inner_text("#play-warning") and list(require_exact_readings(page).w) == [1, 0]


def test_the_quiz_marks_and_explains_each_answer_and_scores_the_first(page):
    first, second = page.locator("#quiz form").all()[:2]
    first.get_by_role("button").click()
    assert "Choose an answer first" in first.inner_text()
    for index, choice in enumerate(quiz.QUIZ[0].choices):
        assert choice.because not in first.inner_text()
        first.locator("input").nth(index).check()
        first.get_by_role("button").click()
        verdict = "Right." if choice.right else "Not so."
        assert first.locator(".mark").inner_text().startswith(f"{verdict} {choice.because}")
    second.locator("input").first.focus()
    for key in ("ArrowDown", "ArrowDown", "Tab", "Enter"):
        page.keyboard.press(key)
    assert numbers(page.inner_text("#score").rstrip(".")) == [2, len(quiz.QUIZ), 1]
    page.click("#quiz-again")
    assert not page.locator("#quiz input:checked, #quiz .mark *").count()
