"""How many mutants of the reference and the rule do the specification and the tests kill?

python benchmarks/mutation.py [--mutants 300] [--seed 1] [--only NAME ...]

Each mutant runs in a fork of one warm process, against the tests that reach its line, until one
fails. No file is changed. It needs fork, and so Linux or macOS.
"""

import argparse
import ast
import gc
import hashlib
import importlib
import os
import re
import signal
import sys
import time
import tomllib
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from importlib.machinery import SourceFileLoader
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

import parso
import pytest
from cosmic_ray.ast import ast_nodes
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names
from hypothesis import Phase, settings

ROOT = Path(__file__).resolve().parent.parent
SURVIVORS = Path(__file__).with_name("survivors.toml")
RULE = [ROOT / f"hingecheck/verdict/{name}.py" for name in ("rule", "losses", "bracket")]
MUTATED = [*sorted(ROOT.glob("reference/*.py")), *RULE]
# Those that run in one process. A whole check starts another, which would not hold the mutant.
TESTS = [
    f"{ROOT}/tests/reference",
    *(f"{ROOT}/tests/verdict/test_{name}.py" for name in ("rule", "verdict", "family_mathematics")),
    f"{ROOT}/tests/properties/test_laws.py",
    f"{ROOT}/properties",
]
WARM = "cvxpy sympy scipy.optimize hypothesis.extra.numpy pydantic.main typer rich.console jinja2"
# Bit operations and identity tests in place of arithmetic only ever raise TypeError on floats.
POINTLESS = re.compile(r"_(Bit\w+|[LR]Shift|Is|IsNot|Invert)$")


@dataclass(frozen=True)
class Mutant:
    name: str  # stays the same while its own line does
    file: Path
    original: str
    line: int
    operator: str
    occurrence: int

    @cached_property
    def source(self):
        return mutate_code(self.original, get_operator(self.operator)(), self.occurrence)

    @property
    def changes_the_code(self):
        return behaviour(self.source) not in (None, behaviour(self.original))

    def __str__(self):
        lines = (text.splitlines()[self.line - 1].strip() for text in (self.original, self.source))
        return "\n    ".join([f"{self.name} at {self.file.relative_to(ROOT)}:{self.line}", *lines])


def behaviour(source):
    """The code without its annotations, or None if it is not Python."""
    try:
        compile(source, "", "exec")
    except SyntaxError:
        return None
    tree = ast.parse(source)
    for node in ast.walk(tree):
        vars(node).update(dict.fromkeys(vars(node).keys() & {"annotation", "returns"}))
    return ast.dump(tree)


def mutants_of(file):
    source = file.read_text(encoding="utf-8")
    nodes, lines = list(ast_nodes(parso.parse(source))), source.splitlines()
    for name in sorted(operator_names()):
        if POINTLESS.search(name) or get_operator(name).arguments():
            continue
        operator, seen = get_operator(name)(), Counter()
        places = [start for node in nodes for start, _ in operator.mutation_positions(node)]
        for occurrence, (line, _) in enumerate(places):
            text = lines[line - 1].strip()
            seen[text] += 1
            yield Mutant(
                digest(file.name, name, text, seen[text])[:8], file, source, line, name, occurrence
            )


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()


class Run:
    """A pytest plugin that runs these tests in this order, and sends the name of each."""

    def __init__(self, send, seconds=None):
        self.send, self.seconds = send, seconds

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self):
        settings.register_profile("unshrunk", settings(), phases=[Phase.explicit, Phase.generate])
        settings.load_profile("unshrunk")

    def pytest_collection_modifyitems(self, items):
        named = {item.nodeid: item for item in items if not item.get_closest_marker("solver")}
        items[:] = [named[test] for test in (named if self.seconds is None else self.seconds)]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item):
        if self.seconds is None:
            return (yield from self.watch(item))
        self.send(item.nodeid)
        # The timer ends the process, and a hang is then a failure.
        signal.setitimer(signal.ITIMER_PROF, 2 + 3 * self.seconds[item.nodeid])
        return (yield)

    def watch(self, item):
        """Send what the test costs, and the lines of every function that it enters."""
        entered, start = set(), time.process_time()
        sys.settrace(lambda frame, *_: entered.add(frame.f_code))
        result = yield
        sys.settrace(None)
        ours = [code for code in entered if Path(code.co_filename) in MUTATED]
        lines = {(code.co_filename, line) for code in ours for *_, line in code.co_lines()}
        self.send((item.nodeid, time.process_time() - start, lines))
        return result


def in_a_fork(files, seconds=None, mutant=None):
    """The exit status of the tests, and all that they sent."""

    def load(loader, name, original=SourceFileLoader.get_code):
        if mutant and Path(loader.path) == mutant.file:
            return compile(mutant.source, loader.path, "exec")
        return original(loader, name)

    def work():
        SourceFileLoader.get_code = load
        signal.setitimer(signal.ITIMER_PROF, 60 if mutant else 0)
        sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
        flags = ["-x", "--tb=no", "--assert=plain", "-pno:cacheprovider", f"--rootdir={ROOT}"]
        sys.exit(pytest.main([*flags, *files], plugins=[Run(sender.send, seconds)]))

    receiver, sender = get_context("fork").Pipe(duplex=False)
    process = get_context("fork").Process(target=work)
    process.start()
    sender.close()
    sent = []
    try:
        while True:
            sent.append(receiver.recv())
    except EOFError:
        process.join()
    return process.exitcode, sent


class Suite:
    def __init__(self):
        status, self.tests = in_a_fork(TESTS)
        if status:
            sys.exit("The tests fail with no mutant.")
        self.kills, self.hangs = defaultdict(Counter), 0

    def reaching(self, mutant):
        """The tests, in the order of their kills in the same file for each second."""
        place, kills = (str(mutant.file), mutant.line), self.kills[mutant.file]
        reach = [test for test in self.tests if place in test[2]]
        # A constant is in no function.
        reach = reach or [test for test in self.tests if any(place[0] == at for at, _ in test[2])]
        return sorted(reach, key=lambda test: test[1] / (kills[test[0]] + 0.1))

    def kills_it(self, mutant):
        reach = self.reaching(mutant)
        # Collecting the claims takes longer than most mutants take to die, so they come last.
        for folder in ("tests", "properties"):
            seconds = {name: cost for name, cost, _ in reach if name.startswith(folder)}
            files = sorted({str(ROOT / name.partition("::")[0]) for name in seconds})
            status, started = in_a_fork(files, seconds, mutant) if files else (0, [])
            if status:
                self.kills[mutant.file].update(started[-1:])
                self.hangs += status == -signal.SIGPROF
                return True
        return False


def shuffled(possible, seed, only):
    order = only or sorted(possible, key=lambda name: digest(seed, name))
    return (possible[name] for name in order if possible[name].changes_the_code)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--mutants", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these mutants, and no sample")
    asked = parser.parse_args()

    possible = {mutant.name: mutant for file in MUTATED for mutant in mutants_of(file)}
    sample = islice(shuffled(possible, asked.seed, asked.only), asked.mutants)
    reasons = tomllib.loads(SURVIVORS.read_text(encoding="utf-8"))
    for module in WARM.split():
        importlib.import_module(module)
    gc.freeze()  # or each fork copies the whole heap at its first collection
    suite, tried, killed = Suite(), Counter(), Counter()
    for mutant in sample:
        part = "the rule" if mutant.file in RULE else "the reference"
        tried[part] += 1
        if suite.kills_it(mutant):
            killed[part] += 1
        else:
            reason = reasons.get(mutant.name, "Not explained yet.")
            print(f"Mutant {tried.total()} survives: {mutant}\n    {reason}", flush=True)
    for part in sorted(tried):
        print(f"{part}: {killed[part]} of {tried[part]} killed")
    share, spent = killed.total() / tried.total(), sum(os.times()[:4]) / 60
    print(
        f"{killed.total()} of {tried.total()} killed ({share:.1%}), out of {len(possible)} possible"
    )
    print(f"{suite.hangs} of them by hanging. It took {spent:.0f} minutes of CPU.")


if __name__ == "__main__":
    main()
