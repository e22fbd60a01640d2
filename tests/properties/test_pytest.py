"""The specification as a user runs it: from any folder, with Hypothesis's own options."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from hingecheck import properties

# The cut keeps this checkout's own conftest out, as it is for a user.
FOLDER = Path(properties.__file__).parent
INSTALLED = ("--pyargs", "hingecheck.properties.losses", f"--confcutdir={FOLDER}")
SPY = """
from hingecheck.reference import losses

hinge = losses.hinge


def spy(t):
    print("margin:", t)
    return hinge(t)


losses.hinge = spy
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One for all runs, so that Hypothesis scans the sources for constants only once."""
    return tmp_path_factory.mktemp("runs")


@pytest.fixture
def run(folder):
    def run(*words, plugin="", **environment):
        (folder / "mine.py").write_text(plugin)
        argv = [sys.executable, "-m", "pytest", "-p", "mine", *words]
        return subprocess.run(
            argv, cwd=folder, capture_output=True, encoding="utf-8", env=os.environ | environment
        ).stdout

    return run


def test_the_draws_follow_the_seed_and_the_profile(run):
    def drawn(*words, plugin=SPY, **environment):
        one = ("-s", "-k", "equal_there_and_nowhere_else")
        return re.findall(
            "margin: (.*)", run(*INSTALLED, *one, *words, plugin=plugin, **environment)
        )

    edge_cases, quick = 6, drawn()
    assert quick == drawn(CI="true") and len(quick) == edge_cases + 50
    seeded = drawn("--hypothesis-seed=1")
    thorough = drawn("--hypothesis-seed=1", "--hypothesis-profile=thorough")
    assert quick[:12] != seeded[:12] == thorough[:12] and len(thorough) == edge_cases + 500
    own = "from hypothesis import settings\nsettings.register_profile('thorough', max_examples=7)"
    assert len(drawn("--hypothesis-profile=thorough", plugin=SPY + own)) == edge_cases + 7


def test_the_summary_reaches_the_process_that_prints(run):
    pytest.importorskip("xdist")
    shown = run(*INSTALLED, "-k", "hinge-unbounded-below or hinge-tight", "-n", "1", "-v")
    summary = " ".join(shown.partition("= the claims =")[2].split())
    assert "Proved 2 claims" in summary and "Tested 2 claims" in summary
    assert "Refuted 1 claim, false as usually taught: hinge-unbounded-below" in summary
    assert "Qualified 1 claim" in summary
    assert "As taught The hinge is unbounded below. But h(10⁹) = h(1) = 0" in summary


def test_a_claim_with_a_failing_check_is_not_counted_as_proved(run):
    wreck = "from hingecheck.reference import losses\nlosses.squared = lambda t: t"
    shown = run(*INSTALLED, "-k", "squared-punishes-confidence", plugin=wreck)
    assert "Proved" not in shown
    assert re.search("FAILED +1: squared-punishes-confidence", shown)


def test_other_tests_are_left_alone_and_the_statistics_show_the_mix(run, folder):
    (folder / "test_mine.py").write_text(
        "from hypothesis import settings\n"
        "def test_mine():\n    assert settings().max_examples == 100"
    )
    assert "the claims" not in run("test_mine.py")
    both = ("test_mine.py", "-k", "slack_bounds_the_errors or test_mine")
    shown = run(*INSTALLED, *both, "--hypothesis-show-statistics")
    assert "2 passed" in shown
    assert "%, w* ≠ 0" in shown and "%, b is an interval" in shown
