"""Both scripts, run on Gradescope's folder layout with no network."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy
import pytest

pytestmark = pytest.mark.xdist_group("gradescope")

ASSIGNMENT = """
[solver]
points = 0
[exercises]
hinge = { points = 50 }
zero-one = { points = 30 }
[written.why]
points = 20
question = "Why?"
[rubric]
late_penalty = 0.5
ceilings = { one-edit = 0 }
"""
METADATA = {
    "created_at": "2026-03-03T10:00:00.123456-08:00",
    "assignment": {"due_date": "2026-03-02T23:00:00.000000-08:00", "total_points": "20.0"},
    "users": [{"id": 1}],
}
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
        "PYTHONPATH": str(Path(numpy.__file__).parents[1]),
        **dict.fromkeys(("PIP_NO_INDEX", "PIP_NO_DEPS", "PIP_IGNORE_INSTALLED"), "1"),
    }
    subprocess.run(["bash", root / "source" / "setup.sh"], env=env, cwd=root, check=True)
    assert list(root.glob("venv/lib/*/site-packages/hingecheck/properties/contract.py"))

    def autograde(submission, **more):
        (root / "submission").mkdir(exist_ok=True)
        (root / "submission" / "svm.py").write_text(submission.replace("ROOT", str(root)))
        (root / "submission_metadata.json").write_text(json.dumps(METADATA))
        subprocess.run(["bash", root / "source" / "run_autograder"], env=env | more, check=True)
        return (root / "results" / "results.json").read_text()

    return autograde


def test_a_submission_is_scored_part_by_part_on_gradescopes_scale(image):
    text = image("def hinge(t):\n    return max(0, 1 - t)\ndef zero_one(t):\n    return 7\n")
    results = json.loads(text)
    parts = [(test["name"], test.get("score"), test.get("max_score")) for test in results["tests"]]
    assert parts == [
        ("exercise hinge", 10, 10),
        ("exercise zero-one", 0, 6),
        ("late", -5, None),
        ("report", None, None),
    ]
    assert results["score"] == 5 and "5 of 16 points" in results["output"] and str(SEED) not in text


@pytest.mark.parametrize(
    "reach",
    [
        "open('ROOT/source/private.toml').read()",
        "from hingecheck.reference.losses import hinge as h; h(t)",
    ],
)
def test_the_seed_and_the_answer_key_are_out_of_reach(image, reach):
    results = json.loads(image(f"def hinge(t):\n    {reach}\n    return max(0, 1 - t)\n"))
    assert results["score"] == 0 and results["extra_data"]["graded"]


def test_results_are_valid_even_if_python_cannot_start(image):
    results = json.loads(image("", PYTHONHOME="/nowhere"))
    assert results["score"] == 0 and results["output"].startswith("NOT GRADED")
    assert results["extra_data"] == {"graded": False, "flags": ["grader-error"]}
