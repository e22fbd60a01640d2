"""How many mutants of the reference solvers does each kind of test catch?

python benchmarks/detection.py [--mutants 300] [--problems 3000]
"""

import argparse
import contextlib
import difflib
import inspect
import os
import random
import re
import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import parso
import peers
from cosmic_ray.ast import ast_nodes
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

import hingecheck
from hingecheck.reference import interior_point, oracle, smo
from hingecheck.verdict.bracket import Bracket, dual_bound, objective
from hingecheck.verdict.problem import Answer, Problem
from hingecheck.verdict.rule import Accuracy, Rule

SECONDS = 10  # for one fit, as in a default check
HASTY = 1  # a first, cheaper limit; the unmutated solvers take milliseconds
# Bit operations and identity tests in place of arithmetic only ever raise TypeError on floats.
POINTLESS = re.compile(r"_(Bit\w+|[LR]Shift|Is|IsNot|Invert)$")
RULES = []


def mutants(count):
    """A seeded sample of all that cosmic-ray's operators make of the two exact solvers."""
    operators = [
        get_operator(name)()
        for name in sorted(operator_names())
        if not POINTLESS.search(name) and not get_operator(name).arguments()
    ]
    places = []
    for module in (smo, interior_point):
        source = inspect.getsource(module)
        nodes = list(ast_nodes(parso.parse(source)))
        for operator in operators:
            found = sum(len(list(operator.mutation_positions(node))) for node in nodes)
            places += [(source, operator, occurrence) for occurrence in range(found)]
    print(f"{len(places)} possible mutants")
    random.Random(0).shuffle(places)
    mutated = ((place[0], mutate_code(*place)) for place in places)
    return list(islice((pair for pair in mutated if loaded(pair[1])), count))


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


def first_fault(fit):
    """After how many of the independent problems the mutant fails, or None."""
    for count, shared in enumerate(RULES, 1):
        problem = shared.problem
        rule = Rule(problem, shared.bracket, shared.accuracy)
        try:
            with peers.cpu_limit(SECONDS), warnings.catch_warnings(action="ignore"):
                answer = Answer(*fit(problem.X.copy(), problem.y.copy(), problem.C))
                if not answer.finite or rule.optimal(answer) is False:
                    return count
                if not rule.accepts_alpha(answer):
                    return count
        except (Exception, peers.Hang):
            return count
    return None


def default_check_fails(source):
    """Waiting out every hang would take hours, so the full limit is for those that need it."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "mutant.py")
        file.write_text(source)
        report = hingecheck.check(f"{file}:fit", timeout=HASTY)
        failures = [claim.failure for claim in report.failures]
        if failures and all(failure.symptom == "timeout" for failure in failures):
            if hangs(loaded(source), failures[0].problem):
                return True
            report = hingecheck.check(f"{file}:fit")
        return report.exit_code == 1


def hangs(fit, problem):
    try:
        with peers.cpu_limit(SECONDS), contextlib.suppress(Exception):
            fit(problem.X.copy(), problem.y.copy(), problem.C)
    except peers.Hang:
        return True
    return False


def examine(pair):
    original, source = pair
    fit = loaded(source)
    caught = {"hingecheck": default_check_fails(source)}
    fault = first_fault(fit)
    if fault:
        caught |= {peer: not peers.passes(peer, fit, seconds=4) for peer in peers.PEERS}
    change = [d for d in difflib.ndiff(original.splitlines(), source.splitlines()) if d[0] in "+-"]
    if bool(fault) != caught["hingecheck"]:
        kind = f"survivor, first wrong on problem {fault}" if fault else "caught, though not live"
        print(kind, *change, sep="\n", flush=True)
    print(".", end="", file=sys.stderr, flush=True)
    return bool(fault), caught


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=300)
    parser.add_argument("--problems", type=int, default=3000)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    RULES.extend(oracle_rule(independent_problem(rng)) for _ in range(arguments.problems))
    for module in (smo, interior_point):
        assert first_fault(module.fit) is None
        assert all(peers.passes(peer, module.fit, seconds=4) for peer in peers.PEERS)
    with ProcessPoolExecutor(arguments.jobs, get_context("fork")) as pool:
        results = list(pool.map(examine, mutants(arguments.mutants)))
    live = [caught for is_live, caught in results if is_live]
    others = [caught["hingecheck"] for is_live, caught in results if not is_live]
    print(f"{len(live)} live; of the {len(others)} others, hingecheck proves {sum(others)} wrong")
    for test in ("hingecheck", *peers.PEERS):
        count = sum(caught[test] for caught in live)
        print(f"{test:24}{count:5}  {count / len(live):.1%}")


if __name__ == "__main__":
    main()
