"""How often does a planted slip get a true line or a term, and is anything false ever said?

python benchmarks/repairs.py [--mutants 20] [--seed 1] [--only FILE] [--first N]

None of the slips comes from the search's own edits. Some are written out in repair_work/, and the
others are cosmic-ray's mutants of the same files. A line is true if the slip touched it. An edit is
false if the file, patched by the program `patch`, fails the same claim on another seed.
"""

import argparse
import difflib
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from itertools import islice
from pathlib import Path

from mutation import mutants_of

from hingecheck.exercises.which_term import ENDINGS

WORK = Path(__file__).with_name("repair_work")
PRESETS = {"linear_svm.py": "multiclass-loss", "project1.py": "pegasos", "smo.py": None}
HINGECHECK = (sys.executable, "-P", "-m", "hingecheck")


def check(folder, name, source, *flags):
    """The JSON report, and the CPU time of the judge and the solver together."""
    (folder / name).write_text(source, encoding="utf-8")
    (report := folder / "report.json").unlink(missing_ok=True)
    task = ["--assignment", f"{PRESETS[name]}/assignment.toml"] if PRESETS[name] else []
    argv = [*HINGECHECK, "check", name, *task, "--show-repair", "--json", report, *flags]
    before = sum(os.times()[2:4])
    subprocess.run(argv, cwd=folder, capture_output=True)
    return json.loads(report.read_text("utf-8")), sum(os.times()[2:4]) - before


def written(name):
    source = (WORK / name).read_text("utf-8")
    for right, wrong in tomllib.loads((WORK / "slips.toml").read_text("utf-8"))[name]:
        yield source.replace(right, wrong, 1)


def mutated(name, count, seed):
    mutants = [each for each in mutants_of(WORK / name) if each.changes_the_code]
    return [each.source for each in random.Random(seed).sample(mutants, count)]


def touched(right, wrong):
    """The lines that the slip wrote or, where it only deleted, those on either side."""
    lines = set()
    matcher = difflib.SequenceMatcher(None, right.splitlines(), wrong.splitlines())
    for tag, _, _, start, end in matcher.get_opcodes():
        if tag != "equal":
            lines |= set(range(start + 1, end + 1)) or {start, start + 1}
    return lines


def is_false(folder, name, source, claim):
    (folder / name).write_text(source, encoding="utf-8")
    patch = ["patch", "--silent", name]
    subprocess.run(patch, input=claim["repair"], text=True, cwd=folder, check=True)
    report, _ = check(folder, name, (folder / name).read_text("utf-8"), "--seed", "7")
    return any(c["id"] == claim["id"] and c["outcome"] == "failed" for c in report["claims"])


def measure(folder, name, sources):
    right = (WORK / name).read_text("utf-8")
    passing = statistics.median(check(folder, name, right)[1] for _ in range(3))
    counts, ratios = Counter(), []
    for source in sources:
        report, seconds = check(folder, name, source)
        if not (failed := [c for c in report.get("claims", ()) if c["outcome"] == "failed"]):
            continue  # the slip is harmless, or the file does not load
        mended = [claim for claim in failed if claim.get("repair")]
        line = any(touched(right, source) & {*claim["lines"]} for claim in mended)
        term = any(cause["id"].endswith(ENDINGS) for cause in report["diagnoses"])
        false = sum(is_false(folder, name, source, claim) for claim in mended)
        counts.update(wrong=1, mended=bool(mended), line=line, term=term, either=line or term)
        counts.update(false=false)
        ratios.append(seconds / passing)
    cost = f"{statistics.median(ratios):.1f} (worst {max(ratios):.1f})" if ratios else "none"
    return f"{', '.join(f'{key} {int(n)}' for key, n in counts.items())}; cost {cost}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=20, help="of each file")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=PRESETS)
    parser.add_argument("--first", type=int, help="how many of the written slips to take")
    asked = parser.parse_args()
    print("The cost is the median CPU time of a failing check, as a multiple of a passing one.")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name in [asked.only] if asked.only else PRESETS:
            if preset := PRESETS[name]:
                argv = [*HINGECHECK, "init", preset, "--preset", preset]
                subprocess.run(argv, cwd=folder, check=True, capture_output=True)
            slips = {
                "written": islice(written(name), asked.first),
                "cosmic-ray": mutated(name, asked.mutants, asked.seed),
            }
            for kind, sources in slips.items():
                print(f"{name}, {kind}: {measure(folder, name, sources)}", flush=True)


if __name__ == "__main__":
    main()
