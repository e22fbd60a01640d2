"""A correct solver never fails. `benchmarks/false_alarms.py` runs these on many more seeds."""

from pathlib import Path

import pytest

import hingecheck

RIGHT = Path(__file__).parents[1] / "planted" / "right.py"


@pytest.mark.parametrize("name", ["lowest_b", "highest_b", "random_b", "any_alpha"])
def test_passes(name):
    report = hingecheck.check(f"{RIGHT}:{name}")
    assert report.passed, report
    assert not report.diagnoses
    assert report.solver_calls <= 600


def test_simplified_smo_passes_the_approximate_level():
    solver = f"{RIGHT.with_name('iterative.py')}:simplified_smo"
    report = hingecheck.check(solver, accuracy="approximate")
    assert report.passed, report
    assert report.solver_calls <= 120
