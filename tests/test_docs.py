"""Each page's `sh` and `python` blocks run, in order, in a folder with a copy of the examples."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hingecheck
from hingecheck import exercises
from hingecheck.checking.diagnosis.causes import CAUSES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIALS = ("learner", "instructor", "exercises", "maintainer")
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text(page):
    return page.read_text(encoding="utf-8")


def marked(page):
    return pytest.param(page, id=page.name, marks=[pytest.mark.tutorial] * (page.stem in TUTORIALS))


@pytest.mark.parametrize("page", [marked(page) for page in PAGES if BLOCK.search(text(page))])
def test_the_examples_run(page, tmp_path, program):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, code in BLOCK.findall(text(page)):
        if "pip install" in code:  # .ci/run runs these
            continue
        for needed in {"node", "svm-train"} & set(re.findall(r"[\w-]+", code)):
            program(needed)
        argv = [program("bash"), "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(
            argv, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", text(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_flag_name_and_cause_is_documented():
    import typer

    from hingecheck.cli import app

    commands = typer.main.get_command(app).commands
    flags = {word for c in commands.values() for p in c.params for word in p.opts if "--" in word}
    manual = "".join(map(text, PAGES))
    public = [*commands, *flags, *hingecheck.__all__, *exercises.__all__, *CAUSES]
    assert [name for name in public if name not in manual] == []


def test_the_failure_in_the_readme_is_what_the_command_prints(cli):
    shown = re.search(r"```text\n(FAIL.*?)```", text(ROOT / "README.md"), re.DOTALL)[1]
    assert shown in cli("check", "examples/averaged_bias.py", cwd=ROOT).stdout
