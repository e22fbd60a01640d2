"""How many mutants of the reference solvers does each kind of test catch?

python benchmarks/detection.py [--mutants 200] [--problems 3000] [--search 60] [--no-peers]

For a quick look: --mutants 12 --problems 300 --no-peers
"""

import argparse
import contextlib
import difflib
import inspect
import os
import random
import re
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice, product
from multiprocessing import get_context
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import parso
import peers
from cosmic_ray.ast import ast_nodes
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from hingecheck.checking import pipeline
from hingecheck.checking.options import Options
from hingecheck.errors import HingecheckError
from hingecheck.reference import interior_point, oracle, smo
from hingecheck.verdict.bracket import Bracket, dual_bound, objective
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Accuracy, Rule

SECONDS = 10  # for one fit, as in a default check
HASTY = 1  # the unmutated solvers take milliseconds
PATIENCE = 60  # for a survivor that overruns, to see whether it is merely slow
DEFAULT, SEARCH = "a default check", "a check with --search"
# Bit operations and identity tests in place of arithmetic only ever raise TypeError on floats.
POINTLESS = re.compile(r"_(Bit\w+|[LR]Shift|Is|IsNot|Invert)$")
RULES = []


def places_in(source):
    """Each change that one of cosmic-ray's operators can make to the code."""
    nodes = list(ast_nodes(parso.parse(source)))
    for name in sorted(operator_names()):
        if not POINTLESS.search(name) and not get_operator(name).arguments():
            operator = get_operator(name)()
            found = sum(len(list(operator.mutation_positions(node))) for node in nodes)
            yield from ((source, operator, occurrence) for occurrence in range(found))


def mutants(count):
    """A seeded sample of those of the two exact solvers. A larger one begins with a smaller."""
    places = [at for module in (smo, interior_point) for at in places_in(inspect.getsource(module))]
    print(f"{len(places)} possible mutants")
    random.Random(0).shuffle(places)
    mutated = ((place[0], mutate_code(*place)) for place in places)
    return list(islice((pair for pair in mutated if loaded(pair[1])), count))


def other_costs():
    """No operator makes a solver that is exact for a C just off the given one."""
    for module, factor, items in product((smo, interior_point), (0.95, 0.99, 1.01, 1.05), (2, 3)):
        head = f"from {module.__name__} import fit as exact\ndef fit(X, y, C):\n"
        yield f"{head}    return exact(X, y, {factor} * C)[:{items}]"


def show_other_costs(pool):
    sources = list(other_costs())
    caught = {"a default check": list(map(bool, pool.map(how_check_fails, sources)))}
    for peer in peers.PEERS:
        caught[peer] = [not peers.passes(peer, loaded(source), seconds=4) for source in sources]
    print(f"{len(sources)} solvers whose C is 1% or 5% off")
    for test, verdicts in caught.items():
        print(f"{test:24}{sum(verdicts):>18}", flush=True)


def loaded(source):
    """The mutant's fit, or None if the mutant is not Python."""
    namespace = {}
    with contextlib.suppress(SyntaxError):
        exec(source, namespace)
    return namespace.get("fit")


def independent_problem(rng):
    """From a generator that shares nothing with the families, but keeps to their range."""
    n, d = int(np.exp(rng.uniform(np.log(2), np.log(31)))), rng.integers(1, 7)
    y = np.where(rng.random(n) < rng.uniform(0.1, 0.9), 1.0, -1.0)
    y[rng.choice(n, 2, replace=False)] = -1, 1
    X = rng.normal(size=(n, d)) + y[:, None] * rng.normal(size=d) * rng.choice([0, 0.5, 2])
    X = X * np.exp(rng.uniform(-2, 1.5)) + rng.normal(size=d) * rng.choice([0, 4])
    if rng.random() < 0.2:
        X = X[rng.integers(n, size=n)]
    if rng.random() < 0.2:
        X[:, -1] = rng.choice([0, 1]) * X[:, 0] + rng.integers(3)
    grain = rng.choice([1, 8, 8])
    return Problem(np.clip(np.round(X * grain) / grain, -12, 12), y, 10 ** rng.uniform(-2, 2))


def oracle_rule(problem):
    best = Answer(*oracle.fit(problem.X, problem.y, problem.C))
    bounds = Bracket(dual_bound(problem, best.alpha), objective(problem, best), best)
    return Rule(problem, bounds, Accuracy.STANDARD)


def is_accepted(fit, shared, seconds):
    """Whether its answer is right, or None if there is none in time."""
    problem = shared.problem
    rule = Rule(problem, shared.bracket, shared.accuracy)
    try:
        with peers.cpu_limit(seconds), warnings.catch_warnings(action="ignore"):
            answer = Answer(*fit(problem.X.copy(), problem.y.copy(), problem.C))
        with warnings.catch_warnings(action="ignore"):
            right = answer.finite and rule.optimal(answer) is not False
            return right and rule.accepts_alpha(answer)
    except peers.Hang:
        return None
    except Exception:
        return False


def first_fault(fit, seconds=SECONDS):
    """The first of the independent problems on which the mutant fails, or None."""
    return next((rule for rule in RULES if not is_accepted(fit, rule, seconds)), None)


def is_merely_slow(fit, fault):
    """It overran the limit, and then gave a right answer."""
    return is_accepted(fit, fault, SECONDS) is None and bool(is_accepted(fit, fault, PATIENCE))


class Caught(Exception):
    """The check is sure to fail. What is left of it is only to shrink and explain the failure."""


def stop_when_caught(stage, calls, news=""):
    if news or stage.startswith("shrinking"):
        raise Caught("hang" if news else "wrong")


def how_check_fails(source, **options):
    """By a "hang" or by being "wrong", or "" if the mutant passes."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "mutant.py")
        file.write_text(source)
        try:
            report = pipeline.check(f"{file}:fit", Options.of(options), progress=stop_when_caught)
        except Caught as caught:
            return str(caught)
        except HingecheckError:  # exit 2, which catches nothing
            return ""
        return "wrong" if report.exit_code == 1 else ""


def examine(asked, pair):
    original, source = pair
    fit, failure = loaded(source), how_check_fails(source)
    # A mutant that the check has seen hang is not waited out a second time.
    fault = first_fault(fit, HASTY if failure == "hang" else SECONDS)
    caught, kind = {DEFAULT: bool(failure)}, "other"
    if fault:
        kind = "merely slow" if not failure and is_merely_slow(fit, fault) else "live"
        caught |= other_tests(asked, source, bool(failure))
    if bool(fault) != caught[DEFAULT]:
        change = difflib.ndiff(original.splitlines(), source.splitlines())
        print(f"{kind}: {caught}", *(d for d in change if d[0] in "+-"), sep="\n", flush=True)
    return kind, caught


def other_tests(asked, source, caught_by_default):
    """Whether each catches a live mutant. A search begins with the default check."""
    caught = {SEARCH: caught_by_default or bool(how_check_fails(source, search=asked.search))}
    for peer in peers.PEERS if asked.peers else ():
        caught[peer] = not peers.passes(peer, loaded(source), seconds=4)
    return caught


def show(results):
    kinds = {
        kind: [c for k, c in results if k == kind] for kind in ("live", "merely slow", "other")
    }
    print(f"\n{'':24}" + "".join(f"{f'{len(found)} {kind}':>18}" for kind, found in kinds.items()))
    for test in kinds["live"][0]:
        live, *rest = (sum(c.get(test, 0) for c in found) for found in kinds.values())
        share = f"{live} ({live / len(kinds['live']):.1%})"
        print(f"{test:24}{share:>18}{rest[0]:18}{rest[1] if test == DEFAULT else '':>18}")
    print(flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=200)
    parser.add_argument("--problems", type=int, default=3000)
    parser.add_argument("--search", type=float, default=60, help="seconds for a live survivor")
    parser.add_argument("--peers", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    asked, results = parser.parse_args(), []
    rng = np.random.default_rng(0)
    RULES.extend(oracle_rule(independent_problem(rng)) for _ in range(asked.problems))
    for module in (smo, interior_point):
        assert first_fault(module.fit) is None
        assert all(peers.passes(peer, module.fit, seconds=4) for peer in peers.PEERS)
    with ProcessPoolExecutor(asked.jobs, get_context("fork")) as pool:
        show_other_costs(pool)
        for result in pool.map(partial(examine, asked), mutants(asked.mutants)):
            results.append(result)
            if len(results) % 25 == 0 or len(results) == asked.mutants:
                show(results)


if __name__ == "__main__":
    main()
