"""The page of claims, in a browser."""

import re
import shlex
from fractions import Fraction
from urllib.parse import parse_qs

import numpy as np
import pytest

import hingecheck
from hingecheck.claims import catalogue
from hingecheck.claims.claim import Status
from hingecheck.learning import book, quiz
from hingecheck.learning.page import page as claims_page
from hingecheck.learning.path import PATH
from hingecheck.problems.worked import examples, worked
from hingecheck.properties._exact import example, fractions, solve
from hingecheck.reference import squared_loss

pytestmark = pytest.mark.xdist_group("claims-page")
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1100, "height": 900}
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
    with browse(file) as opened:
        yield opened


@pytest.fixture
def page(tab):
    """One tab serves all the tests, because loading the page is most of their cost."""
    errors = []
    tab.on("pageerror", lambda error: errors.append(error))
    if tab.viewport_size != DESKTOP:
        tab.set_viewport_size(DESKTOP)
    tab.evaluate(
        """() => {
          for (const details of document.querySelectorAll("details")) details.open = false;
          showAll();
          load(part("reset").dataset.start);
        }"""
    )
    yield tab
    assert not errors


def reading(page, name):
    return page.inner_text(f"#play-readings [data-name={name}]")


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
            [...part("readings").querySelectorAll("dd")].map(d => [d.dataset.name, d.textContent])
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
    assert numbers(readings["forced"])[0] == fit.forced_errors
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
    page.set_viewport_size(PHONE)
    page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_path_leads_from_the_hinge_through_the_leave_one_out_bounds_to_the_quiz(page):
    page.locator("#path a").first.click()
    visited = [page.url.partition("#")[2]]
    while (following := page.locator("article:target a[rel=next]")).count():
        following.dispatch_event("click")
        visited.append(page.url.partition("#")[2])
    assert visited == [step.claim for step in PATH]
    assert (visited[0], visited[-1]) == ("hinge-pieces", "xi-alpha")
    assert page.locator("article:target a[href='#quiz']").is_visible()


def test_search_and_filters_narrow_the_claims_and_a_link_reveals_a_hidden_one(page):
    def visible():
        return set(page.eval_on_selector_all("article:not([hidden])", "all => all.map(a => a.id)"))

    claims = catalogue.claims().values()
    page.select_option("[name=status]", book.REQUIRED)
    assert visible() == {claim.id for topic in book.requirements() for claim in topic.claims}
    page.select_option("[name=status]", "false")
    assert visible() == {claim.id for claim in claims if claim.status is Status.FALSE}
    page.fill("[name=words]", "Saturation ALPHA")
    assert visible() == {"loss-stops-at-saturation"}
    assert page.locator(".chapter:visible").count() == 1
    page.fill("[name=words]", "<img src=x>")
    assert not visible() and "No claim matches" in page.inner_text("#found")
    page.locator("#path a").nth(1).click()
    assert page.locator(f"#{PATH[1].claim}").is_visible() and len(visible()) == len(claims)
    page.select_option("[name=chapter]", "1")
    page.select_option("[name=evidence]", "proof")
    assert visible() == {claim.id for claim in book.chapters()[0].claims} - {"loss-tables"}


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


def test_a_finger_drags_a_point_without_scrolling_the_page(page):
    page.set_viewport_size(PHONE)
    point(page, 8).hover()
    box, scrolled = point(page, 8).bounding_box(), page.evaluate("scrollY")
    screen = page.context.new_cdp_session(page)
    for kind, up in (("touchStart", 0), ("touchMove", 30), ("touchMove", 60), ("touchEnd", None)):
        touches = [] if up is None else [{"x": box["x"] + 16, "y": box["y"] + 16 - up}]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    page.wait_for_function("() => play.X[8][1] > 1.5")
    assert require_exact_readings(page).y[8] == -1 and page.evaluate("scrollY") == scrolled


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


def test_every_example_opens_in_the_playground_with_its_exact_optimum(page):
    addresses = set(page.eval_on_selector_all("a.play", "all => all.map(a => a.hash)"))
    flat = {name for claim in catalogue.claims().values() for name in claim.shown}
    assert len(addresses) >= sum(worked(name).d <= 2 for name in flat) >= 20
    for address in sorted(addresses):
        page.evaluate("address => load(address)", address)
        rows = parse_qs(address.partition("?")[2])["points"][0].split(";")
        assert require_exact_readings(page).n == len(rows)


def test_every_claim_of_the_mathematics_has_a_way_into_the_playground(page):
    linked = page.eval_on_selector_all("article:has(a.play)", "all => all.map(a => a.id)")
    assert {c.id for topic in book.mathematics() for c in topic.claims if c.checks} == set(linked)


def test_a_counterexample_brings_its_words_along_and_leads_back(page):
    page.locator("#lower-hinge-fewer-errors a.play").first.click()
    page.wait_for_function("() => play.y.length === 5")
    assert "raises the errors from 1 to 2" in page.inner_text("#play-from")
    assert examples()["more-errors-c-1-over-10"]["objective"] == require_exact_readings(page).P
    assert reading(page, "errors") == "1"
    slide(page, 10)
    assert reading(page, "errors") == "2"
    page.locator("#play-from a").click()
    assert page.url.endswith("#lower-hinge-fewer-errors")


def test_a_counterexample_keeps_its_own_alpha_but_a_wrong_one_does_no_harm(page):
    corners = page.locator("#many-free-means-unconverged a.play").first.get_attribute("href")
    page.evaluate("address => load(address)", corners)
    assert reading(page, "kinds") == "0 at 0, 4 free, 0 at C"
    for alpha in ("1,1,1,1", "2,0,2,0", "1,0,0,0", "-1,1,0,0", "a,0,0,0", "1,1"):
        page.evaluate("address => load(address)", f"{corners.partition('&alpha')[0]}&alpha={alpha}")
        require_exact_readings(page)


def test_the_experiments_of_the_path_come_out_as_it_says():
    nine = example("nine-c-10")

    def with_point_8(at, label=-1, C=10):
        return nine.without(8).at(C).plus(fractions([at, 0]), label)

    assert [with_point_8(at).alpha[8] for at in (4, 2, 0)] == [nine.C, 2, 0]
    nearer = with_point_8(4)
    assert nearer.errors() == nine.errors() and nearer.slack().sum() < nine.slack().sum()
    assert nine.at(1).B[0] < nine.at(1).B[1]
    flipped = with_point_8("9/2", 1, "1/10")
    assert flipped.alpha.any() and flipped.forced_errors == 0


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


def test_the_quiz_covers_the_false_claims_and_has_one_right_answer_to_each_question():
    false = {claim.id for claim in catalogue.claims().values() if claim.status is Status.FALSE}
    assert false <= {question.claim for question in quiz.QUIZ}
    assert all(sum(choice.right for choice in question.choices) == 1 for question in quiz.QUIZ)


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
