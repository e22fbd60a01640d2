"""How hard Hypothesis tries the properties. This is a pytest plugin, which loads in every run."""

from collections.abc import Iterator
from contextlib import contextmanager

import pytest

QUICK, THOROUGH = "quick", "thorough"
_DRAWS = {QUICK: 50, THOROUGH: 500}
_STOCK = ("default", "ci")  # what Hypothesis loads when nobody has chosen


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if (name := config.getoption("hypothesis_profile", None)) in _DRAWS:
        _register(name, config)


@contextmanager
def quick_unless_chosen(config: pytest.Config) -> Iterator[None]:
    """Any profile that the user asked for or loaded stands."""
    from hypothesis import settings

    before = settings.get_current_profile_name()
    if before in _STOCK and not config.getoption("hypothesis_profile", None):
        _register(QUICK, config)
        settings.load_profile(QUICK)
    try:
        yield
    finally:
        settings.load_profile(before)


def _register(name: str, config: pytest.Config) -> None:
    """A user's own profile of that name comes first."""
    from hypothesis import HealthCheck, errors, settings

    try:
        settings.get_profile(name)
    except errors.InvalidArgument:
        settings.register_profile(
            name,
            settings.get_profile("default"),
            max_examples=_DRAWS[name],
            # Hypothesis would ignore --hypothesis-seed in a derandomised run.
            derandomize=name == QUICK and config.getoption("hypothesis_seed", None) is None,
            database=None,
            deadline=None,
            suppress_health_check=[HealthCheck.too_slow],
        )
