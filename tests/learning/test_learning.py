"""`hingecheck claims`, `hingecheck explain` and the page."""

import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from hingecheck.claims import catalogue
from hingecheck.cli import app
from hingecheck.errors import HingecheckError
from hingecheck.learning import book, formulas, summary
from hingecheck.learning.path import PATH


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
        formula = formulas.plain(claim.formula)
        assert "\\" not in formula
        for part in (claim.statement, claim.why, claim.usually, claim.where, formula):
            assert "".join(part.split()) in "".join(text.split())
        places = re.findall(r"^  (.+\.py):(\d+)$", text, re.MULTILINE)
        assert len(places) == len(claim.checks) + bool(claim.law)
        for file, line in places:
            start = Path(file).read_text(encoding="utf-8").splitlines()[int(line) - 1]
            assert re.match(r"@|\w+ = \w+\($", start), claim.id


def test_what_is_asked_of_a_solver_is_not_called_taught_and_shows_its_own_declaration():
    text = " ".join(printed("explain", "sparse-unsorted").split())
    assert "asked of your solver" in text and "taught" not in text
    assert "CSR is SciPy's format" in text and "price of one unit" not in text
    assert "run under `--library`" in text
    for claim in (claim for topic in book.requirements() for claim in topic.claims):
        law = book.code_of(claim)[-1]
        assert law.file.name == Path(book.topic_of(claim).module.__file__).name
        assert law.source.startswith("@") or f'"{claim.id}"' in law.source


def test_every_claim_of_the_mathematics_that_can_be_checked_has_a_formula():
    claims = [claim for topic in book.mathematics() for claim in topic.claims]
    assert [claim.id for claim in claims if claim.checks and not claim.formula] == []


def test_a_counterexample_is_given_in_fractions():
    assert "any b in [-4/5, 4/5]" in printed("explain", " Solution_Unique")


def test_a_mistyped_id_gets_the_nearest():
    with pytest.raises(HingecheckError, match="nearest are: loo-support-bound"):
        printed("explain", "loo-suport-bound")


def test_every_symbol_of_a_formula_is_defined_beside_it():
    for claim in catalogue.claims().values():
        tex = re.sub(r"\\mathrm\{.*?\}", "", claim.formula).replace("\\", " \\")
        letters = re.findall(r"(?<![\\a-zA-Z])[A-Za-z](?![A-Za-z])", tex)
        greek = re.findall("[α-ω]", formulas.plain(claim.formula))
        defined = " ".join([*(term.name for term in book.terms_of(claim)), claim.where])
        for symbol in {*letters, *greek}:
            assert re.search(rf"(?<![A-Za-z]){symbol}(?![A-Za-z])", defined), (claim.id, symbol)


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\frac{1}{2} \Vert w \Vert^2 + C \sum_i \xi_i", "½ ‖w‖² + C Σᵢ ξᵢ"),
        (r"\alpha_i = \frac{C}{1 + e^{m_i}}", "αᵢ = C/(1 + e^mᵢ)"),
        (r"\#\{m < 1\} \leq k_{(n_+ + 1)}", "#{m < 1} ≤ k_(n₊ + 1)"),
        (r"\frac{1}{2C} + \frac{a - b}{\Vert w \Vert}", "1/(2C) + (a − b)/‖w‖"),
    ],
)
def test_a_formula_reads_as_plain_text(tex, text):
    assert formulas.plain(tex) == text


def test_the_tutorials_summary_is_that_of_the_catalogue():
    everything = [
        summary._CheckRun(claim.id, claim.status, evidence, claim.usually, "", "")
        for claim in catalogue.claims().values()
        for evidence, _ in claim.checks
    ]
    *lines, _ = summary._summary(everything, [], verbose=False)
    tutorial = (Path(__file__).parents[2] / "docs" / "learner.md").read_text(encoding="utf-8")
    assert "\n".join(lines) in tutorial and f"Its {len(PATH)} questions" in tutorial
