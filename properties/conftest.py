"""Collect the claims as tests."""

from collections.abc import Callable, Generator, Iterator
from pathlib import Path

import pytest

from hingecheck.checking.options import Options
from hingecheck.claims.catalogue import claims_in, is_topic
from hingecheck.claims.profiles import quick_unless_chosen
from hingecheck.errors import HingecheckError
from hingecheck.learning import summary
from hingecheck.testing import CheckedSolver
from hingecheck.verdict.rule import Accuracy

REFERENCES = {
    "interior_point": Options(accuracy=Accuracy.EXACT, stress=True, library=True),
    "smo": Options(accuracy=Accuracy.EXACT),
    "oracle": Options(accuracy=Accuracy.STRICT),
    "subgradient": Options(accuracy=Accuracy.APPROXIMATE),
}
_SUBJECTS = pytest.StashKey[dict[str, CheckedSolver]]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "solver: a claim that runs on the plugged-in solver")
    config.addinivalue_line("markers", "theory: a claim that runs on the reference")
    config.addinivalue_line("markers", "xdist_group: tests that share one check of a solver")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    named = parent.session.isinitpath(file_path)  # pytest then makes the module itself
    if file_path.suffix == ".py" and is_topic(file_path.stem) and not named:
        return TopicModule.from_parent(parent, path=file_path)
    return None


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Module:
    return TopicModule.from_parent(parent, path=module_path)


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.config.getoption("hingecheck") and item.get_closest_marker("solver"):
        (subject,) = _subjects(item.config).values()
        if isinstance(subject.result, HingecheckError) and not hasattr(item.config, "workerinput"):
            pytest.exit(str(subject.result), returncode=2)


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> Generator[None, object, object]:
    """For each test of this folder and not for the run, which may hold the user's own too."""
    with quick_unless_chosen(pyfuncitem.config):
        return (yield)


class TopicModule(pytest.Module):
    def collect(self) -> Iterator[pytest.Item]:
        for claim in claims_in(self.obj):
            for evidence, check in claim.checks:
                test = self._test(f"{claim.id}[{evidence}-{check.__name__}]", check, "theory")
                summary.include(test, claim, evidence, check)
                yield test
            for name, subject in _subjects(self.config).items():
                planned = [other.id for other in subject.claims]
                exercise = claim.law and claim.law.exercise and name in REFERENCES
                if claim.id in planned and not exercise:
                    settle = _settling(subject, claim.id)
                    test = self._test(f"{claim.id}[solver-{name}]", settle, "solver")
                    test.add_marker(pytest.mark.xdist_group(name))
                    yield test

    def _test(self, name: str, function: object, marker: str) -> pytest.Item:
        test = pytest.Function.from_parent(self, name=name, callobj=function)
        test.add_marker(marker)
        return test


def _settling(subject: CheckedSolver, claim_id: str) -> Callable[[], None]:
    return lambda: subject.settle(claim_id)


def _subjects(config: pytest.Config) -> dict[str, CheckedSolver]:
    """The plugged-in solver or, without one, the reference solvers."""
    if _SUBJECTS not in config.stash:
        if solver := config.getoption("hingecheck"):
            from hingecheck.cli.check import options_from_flags  # it loads every command

            try:
                options = options_from_flags(config.getoption("hingecheck_options"))
                subject = CheckedSolver.of(solver, options)
            except HingecheckError as error:
                pytest.exit(str(error), returncode=2)
            config.stash[_SUBJECTS] = {Path(solver).name: subject}
        else:
            config.stash[_SUBJECTS] = {
                name: CheckedSolver.of(f"hingecheck.reference.{name}:fit", options)
                for name, options in REFERENCES.items()
            }
    return config.stash[_SUBJECTS]
