"""The tests run under the specification's profiles, on any machine and with CI set or not."""

from contextlib import ExitStack

import pytest

from hingecheck.claims.profiles import quick_unless_chosen


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    whole_run = ExitStack()
    whole_run.enter_context(quick_unless_chosen(config))
    config.add_cleanup(whole_run.close)
