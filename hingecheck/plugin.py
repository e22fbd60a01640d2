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
    specification = Path(spec.origin).parent.resolve()
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        config.args = [str(specification)]
        config.option.markexpr = config.option.markexpr or "solver"
    elif not any(_selects_from(specification, argument) for argument in config.args):
        config.args = [*config.args, str(specification)]
    if not (config.option.collectonly or hasattr(config, "workerinput")):
        config.pluginmanager.register(_Judged())


def _selects_from(specification: Path, argument: str) -> bool:
    path = Path(argument.partition("::")[0]).resolve()
    return argument.startswith("hingecheck.properties") or path.is_relative_to(specification)


class _Judged:
    """A run that names a solver cannot pass unless some claim was tested on it."""

    def __init__(self) -> None:
        self._tested = False

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        ran = report.when == "call" and (not report.skipped or hasattr(report, "wasxfail"))
        self._tested |= ran and "solver" in report.keywords and "[solver-" in report.nodeid

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.exitstatus == pytest.ExitCode.OK and not self._tested:
            cause = "none of the selected tests judged the solver, so there is no verdict"
            pytest.exit(cause, returncode=2)
