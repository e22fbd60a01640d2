"""The pytest options. This loads in every pytest run, so it does nothing until it is asked."""

from importlib.util import find_spec
from pathlib import Path

import pytest

pytest_plugins = ["hingecheck.claims.profiles", "hingecheck.learning.summary"]


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("hingecheck").addoption
    add("--hingecheck", metavar="SOLVER", help="hold this SVM solver to the claims")
    add(
        "--hingecheck-options",
        metavar="'FLAGS'",
        default="",
        help="flags of `hingecheck check`, as in --hingecheck-options='--param kernel=linear'",
    )


def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("hingecheck"):
        return
    spec = find_spec("hingecheck.properties")
    assert spec and spec.origin
    specification = str(Path(spec.origin).parent)
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        config.args = [specification]
        config.option.markexpr = config.option.markexpr or "solver"
    elif not any("properties" in argument for argument in config.args):
        config.args = [*config.args, specification]
