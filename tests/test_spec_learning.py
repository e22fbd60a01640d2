"""`hingecheck claims`, `hingecheck explain` and the page."""

import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from hingecheck.claims import catalogue
from hingecheck.claims.claim import Status
from hingecheck.cli import app
from hingecheck.errors import HingecheckError
from hingecheck.problems.worked import worked


def printed(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_the_list_has_every_claim_with_its_status_and_subject():
    listed = printed("claims")
    for claim in catalogue.claims().values():
        (line,) = re.findall(rf"^  {claim.id} +{claim.status}\b(.*)$", listed, re.MULTILINE)
        assert ("solver" in line) == bool(claim.law)


def test_the_json_has_every_claim(tmp_path):
    assert not printed("claims", "--json", tmp_path / "claims.json")
    document = json.loads((tmp_path / "claims.json").read_bytes())
    assert document["schema"] == 1
    statuses = {claim["id"]: claim["status"] for claim in document["claims"]}
    assert statuses == {claim.id: claim.status for claim in catalogue.claims().values()}


def test_every_claim_is_explained_and_its_code_is_where_it_says():
    for claim in catalogue.claims().values():
        text = printed("explain", claim.id)
        for part in (claim.statement, claim.why, claim.usually):
            assert "".join(part.split()) in "".join(text.split())
        places = re.findall(r"^  (.+\.py):(\d+)$", text, re.MULTILINE)
        assert len(places) == len(claim.checks) + bool(claim.law)
        for file, line in places:
            start = Path(file).read_text(encoding="utf-8").splitlines()[int(line) - 1]
            assert start.strip().startswith(("@", "def "))


def test_a_counterexample_is_given_in_fractions():
    assert "any b in [-4/5, 4/5]" in printed("explain", " Solution_Unique")


def test_a_mistyped_id_gets_the_nearest():
    with pytest.raises(HingecheckError, match="nearest are: loo-support-bound"):
        printed("explain", "loo-suport-bound")


def test_every_counterexample_with_points_has_a_plot():
    """The exceptions are about a count, or are in three dimensions."""
    unplotted = {
        claim.id
        for claim in catalogue.claims().values()
        if claim.status in (Status.FALSE, Status.HOLDS_IF)
        and not (claim.plots or any(worked(name).d <= 2 for name in claim.shown))
        and claim.checks
    }
    assert unplotted == {
        "search-size",
        "loo-closed-form",
        "all-support-means-overfit",
        "radius-margin",
    }


def test_the_page_works_offline_on_a_phone(tmp_path, browse):
    printed("claims", "--html", tmp_path / "claims.html")
    with browse(tmp_path / "claims.html", width=375) as page:
        shown = page.eval_on_selector_all("article", "all => all.map(one => one.id)")
        assert sorted(shown) == sorted(catalogue.claims())
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate(
            "[...document.links].every(a => document.getElementById(a.hash.slice(1)))"
        )
        assert "3.968750" in page.inner_text("#outlier-table")
        assert page.locator("#outlier-table figure img").count() == 1

        answers = page.locator("#quiz details p")
        assert answers.count() == 5 and not answers.first.is_visible()
        page.locator("#quiz summary").first.click()
        answers.first.get_by_role("link").click()
        assert page.url.endswith("#zero-one-combinatorial")

        page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
