"""Both scripts, run on Gradescope's folder layout with no network."""

import json
import os
import shutil
import site
import subprocess
import sys

import pytest

pytestmark = pytest.mark.xdist_group("gradescope")

ASSIGNMENT = "[solver]\naccuracy = 'approximate'\n[exercises]\nhinge = { points = 10 }\n"
SEED = 918273645
# An image whose only Python is too old. Its pip installs a stand-in for uv.
OLD_PYTHON = f"""#!/bin/sh
[ "$1" = -c ] && exit 1
[ "$3" = install ] || exit 0
mkdir -p "$5/bin"
printf '#!/bin/sh\\nexec "{sys.executable}" -m venv "$5"\\n' > "$5/bin/uv"
chmod +x "$5/bin/uv"
"""


@pytest.fixture(scope="module")
def image(tmp_path_factory, program):
    root, tools = tmp_path_factory.mktemp("autograder"), tmp_path_factory.mktemp("bin")
    for tool in ("bash", "cat", "chmod", "mkdir", "timeout"):
        (tools / tool).symlink_to(program(tool))
    (tools / "python3").write_text(OLD_PYTHON)
    (tools / "python3").chmod(0o755)
    (tools / "assignment.toml").write_text(ASSIGNMENT)
    (tools / "private.toml").write_text(f"seed = {SEED}")
    argv = [sys.executable, "-P", "-m", "hingecheck", "gradescope", "assignment.toml"]
    subprocess.run(argv, cwd=tools, check=True)
    shutil.unpack_archive(tools / "autograder.zip", root / "source")
    env = {
        "PATH": str(tools),
        "AUTOGRADER_ROOT": str(root),
        # hingecheck comes from the zip, and what it needs from the tests' own environment.
        "PYTHONPATH": os.pathsep.join(site.getsitepackages()),
        **dict.fromkeys(("PIP_NO_INDEX", "PIP_NO_DEPS", "PIP_IGNORE_INSTALLED"), "1"),
    }
    subprocess.run(["bash", root / "source" / "setup.sh"], env=env, check=True)
    assert list(root.glob("venv/lib/*/site-packages/hingecheck/properties/contract.py"))

    def autograde(submission, **more):
        (root / "submission").mkdir(exist_ok=True)
        (root / "submission" / "svm.py").write_text(submission)
        subprocess.run(["bash", root / "source" / "run_autograder"], env=env | more, check=True)
        return (root / "results" / "results.json").read_text()

    return autograde


def test_a_submission_is_scored_part_by_part(image):
    text = image("from hingecheck.reference.smo import fit\ndef hinge(t):\n    return 1 - t\n")
    results = json.loads(text)
    parts = [(test["name"], test.get("score"), test.get("max_score")) for test in results["tests"]]
    assert parts == [("solver", 100, 100), ("exercise hinge", 0, 10), ("report", None, None)]
    assert results["score"] == 100 and str(SEED) not in text


def test_results_are_valid_even_if_python_cannot_start(image):
    results = json.loads(image("", PYTHONHOME="/nowhere"))
    assert results["score"] == 0 and results["output"].startswith("NOT GRADED")
    assert results["extra_data"] == {"graded": False, "flags": ["grader-error"]}
