"""What a course preset costs, and how it compares with `allclose` on fixed inputs.

It also counts the mutants that are explained, and the pairs of them in which worse work earns more.

python benchmarks/presets.py [--mutants 25] [--pairs 10] [--seeds 3]
"""

import argparse
import difflib
import os
import random
import subprocess
import sys
import tempfile
import time
import warnings
from collections import Counter
from copy import deepcopy
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import peers
from cosmic_ray.mutating import mutate_code
from detection import places_in

from hingecheck.course import assignment, presets
from hingecheck.marking.exam import Exam

FIXED, INDEPENDENT = 3, 40  # sets of inputs
# Edits of the model answer that leave it right.
RIGHT = {
    "multiclass-loss": [("excess > 0:", "excess >= 0:"), ("np.sum(W * W)", "np.vdot(W, W)")],
    "pegasos": [("Random(1)", "Random(2)"), ("k**-0.5", "1 / np.sqrt(k)")],
    "gradient-descent": [
        ("v < 1", "v <= 1"),
        ("np.where(v < 1, -1.0, 0.0)", "np.sign(v - 1) / 2 - 0.5"),
    ],
    "kernel-dual": [("solver=cp.CLARABEL", ""), ("cp.CLARABEL", "cp.SCS, eps=1e-7")],
}


def calls(preset, draw):
    """A call of each of the preset's functions. `draw` gives an array of a shape."""
    X, y, w, b = draw(8, 2), np.tile([-1, 1], 4), draw(2), draw(1)[0]
    W, classes, K = draw(2, 3), np.arange(8) % 3, X @ X.T + 1e-9 * np.eye(8)
    columns = X.T, y[None], w[:, None], np.array([[b]])
    return {
        "multiclass-loss": [(f"svm_loss_{f}", W, X, classes, 0.3) for f in ("naive", "vectorized")],
        "pegasos": [
            *((f, X[0], -1, w, b) for f in ("hinge_loss_single", "perceptron_single_step_update")),
            *((f, X, y, 3) for f in ("perceptron", "average_perceptron")),
            ("hinge_loss_full", X, y, w, b),
            ("pegasos_single_step_update", X[1], 1, 0.3, 0.2, w, b),
            ("pegasos", X, y, 3, 0.3),
            ("classify", X, w, b),
        ],
        "gradient-descent": [
            *((f, X.T[:1]) for f in ("hinge", "d_hinge")),
            *((f"d_hinge_loss_{f}", *columns) for f in ("th", "th0")),
            *((f, *columns, 0.3) for f in ("svm_obj", "d_svm_obj_th", "svm_obj_grad")),
        ],
        "kernel-dual": [
            *(("computeK", kind, X, X[:3], 3) for kind in ("linear", "polynomial", "rbf")),
            ("primalSVM", X, y, 3),
            ("dualqp", K, y, 3),
            ("dualSVM", X, y, 3, "rbf", 0.3),
        ],
    }[preset]


def flat(value):
    if callable(value):
        return flat(value(np.eye(2)))
    return np.concatenate([*map(flat, value)]) if isinstance(value, tuple) else np.ravel(value)


def outputs(source, inputs):
    """What the code gives for each call, or None if any of them fails."""
    names = {}
    try:
        with peers.cpu_limit(20), warnings.catch_warnings(action="ignore"):
            exec(source, names)
            return [flat(names[name](*given)).astype(float) for name, *given in deepcopy(inputs)]
    except (Exception, peers.Hang):
        return None


def agrees(source, inputs, right):
    found = outputs(source, inputs)
    return bool(found) and all(
        mine.shape == theirs.shape and np.allclose(mine, theirs, rtol=1e-3, atol=1e-3)
        for mine, theirs in zip(found, right, strict=True)
    )


class Preset:
    def __init__(self, name, folder):
        list(presets.write_assignment(folder, name))
        sys.path.append(str(folder))  # for the helpers that it hands out
        self.name, self.terms = name, assignment.read(folder)
        self.source = (folder / "private_model.py").read_text().partition("\n@mistake")[0]
        self.exam = Exam(self.terms, 0).certified()
        self.scores, self.failing_seconds = {}, []  # of the mutants

    def allclose(self, sets, draw):
        """A test of some code against the model answer's outputs."""
        inputs = [call for _ in range(sets) for call in calls(self.name, draw)]
        right = outputs(self.source, inputs)
        return lambda source: agrees(source, inputs, right)

    def on_fixed_inputs(self, seed):
        """They are small whole numbers, as people write them."""
        rng = np.random.default_rng(seed)
        return self.allclose(FIXED, lambda *shape: rng.integers(-2, 3, shape) * 1.0)

    def graded(self, source, exam=None):
        return (exam or self.exam).mark({self.terms.solver.file: source.encode()})

    def passes(self, source, exam=None):
        return self.graded(source, exam).total == self.terms.max_score

    def detection(self, count):
        """A live mutant differs from the model answer on real inputs, which have no ties."""
        rng, places = np.random.default_rng(1), list(places_in(self.source))
        random.Random(0).shuffle(places)
        unchanged = self.allclose(INDEPENDENT, lambda *shape: rng.normal(size=shape))
        mutants = (mutate_code(*place) for place in places)
        live = (mutant for mutant in mutants if compiles(mutant) and not unchanged(mutant))
        peer, counts = self.on_fixed_inputs(0), Counter()
        for mutant in islice(live, count):
            started, graded = time.perf_counter(), self.graded(mutant)
            self.failing_seconds.append(time.perf_counter() - started)
            self.scores[mutant], missed = graded.total or 0, graded.total == self.terms.max_score
            counts.update(live=1, hingecheck=not missed, allclose=not peer(mutant))
            counts.update(explained=any(mark.causes for mark in graded.marks))
            if missed:
                change = difflib.ndiff(self.source.splitlines(), mutant.splitlines())
                print("  missed:", *(line for line in change if line[0] in "+-"), sep="\n  ")
        return counts

    def inversions(self, count):
        """Two mutations on different lines should earn no more than either does alone."""
        pairs, counts = list(combinations(self.scores, 2)), Counter(pairs=0, inverted=0)
        random.Random(0).shuffle(pairs)
        both = ((pair, merged(self.source, *pair)) for pair in pairs)
        for pair, source in islice((each for each in both if each[1]), count):
            score, apart = self.graded(source).total or 0, [self.scores[one] for one in pair]
            counts.update(pairs=1, inverted=score > min(apart))
            if score > min(apart):
                change = difflib.ndiff(self.source.splitlines(), source.splitlines())
                print(
                    f"  {score} against {apart}:", *(x for x in change if x[0] in "+-"), sep="\n  "
                )
        return counts

    def false_alarms(self, seeds):
        counts = Counter()
        for seed in range(seeds):
            exam, peer = replace(self.exam, seed=seed).certified(), self.on_fixed_inputs(seed)
            for old, new in RIGHT[self.name]:
                assert old in self.source
                source = self.source.replace(old, new)
                failed = not self.passes(source, exam)
                counts.update(right=1, hingecheck=failed, allclose=not peer(source))
        return counts


def merged(source, first, second):
    """The source with both changes, or None if they touch one line."""
    rows = list(zip(*(text.splitlines() for text in (source, first, second)), strict=False))
    if any(old != one and old != other for old, one, other in rows):
        return None
    return "\n".join(other if one == old else one for old, one, other in rows)


def compiles(source):
    try:
        return bool(compile(source, "mutant", "exec"))
    except SyntaxError:
        return False


def seconds(work, *arguments):
    started = time.perf_counter()
    assert work(*arguments)
    return time.perf_counter() - started


def lone_check():
    argv = [sys.executable, "-m", "hingecheck", "check", "hingecheck.reference.interior_point:fit"]
    return subprocess.run(argv, capture_output=True).returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=25, help="live ones for each preset")
    parser.add_argument("--pairs", type=int, default=10, help="of those, for each preset")
    parser.add_argument("--only", choices=RIGHT)
    parser.add_argument("--seeds", type=int, default=3, help="for the right variants")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        for name in [asked.only] if asked.only else RIGHT:
            preset = Preset(name, Path(root, name))
            ratios = [seconds(preset.passes, preset.source) / seconds(lone_check) for _ in range(3)]
            print(f"{name}: a submission takes {np.median(ratios):.2f} of a lone check")
            print(f"  caught {dict(preset.detection(asked.mutants))}")
            slower = np.median(preset.failing_seconds) / seconds(preset.passes, preset.source)
            print(f"  a mutant takes {slower:.1f} times as long as right work, at the median")
            print(f"  worse work that earns more {dict(preset.inversions(asked.pairs))}")
            print(f"  failed {dict(preset.false_alarms(asked.seeds))}", flush=True)


if __name__ == "__main__":
    main()
