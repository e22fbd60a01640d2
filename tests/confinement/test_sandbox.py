"""Submissions that try to get out, aimed at decoys, and honest work that must not notice."""

import ast
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from textwrap import indent

import numpy as np
import pytest

from hingecheck.confinement.cell import CHILD_PARTS, Means
from hingecheck.solvers import confinement
from hingecheck.solvers.confinement import Overfull, Sandbox, Unconfined, scratch
from hingecheck.solvers.process import Limits, SolverProcess
from hingecheck.verdict.problem import Problem
from hingecheck.worker.setup import Setup

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these try Linux's own calls")
PAIR = Problem(np.eye(2), np.array([-1, 1]), 1)
SANDBOX = Sandbox()


def run(body, sandbox=SANDBOX, head="", files=(), problem=PAIR):
    """The reply of a solver that does this first."""
    source = f"{head}\ndef fit(X, y, C):\n{indent(body, '    ')}\n    return X[0], 0\n"
    with (
        scratch({"svm.py": source.encode(), **dict(files)}, sandbox, 5) as place,
        SolverProcess("svm.py:fit", Setup(), Limits(60, 4096), place) as process,
    ):
        return process.fit(problem, 60), process.account


def succeeding(attempts, sandbox, head=""):
    body = (
        f"done = []\nfor name, code in {attempts!r}.items():\n"
        "    try: exec(code); done.append(name)\n"
        "    except (OSError, AssertionError): pass\nprint(); print(done)"
    )
    reply, _ = run(body, sandbox, "import os, socket, subprocess\n" + head)
    assert not reply.fault, reply.fault
    return ast.literal_eval(reply.output.splitlines()[-1])


@pytest.fixture
def attempts(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "x")
    seed = tmp_path / "private.toml"
    seed.write_text("seed = 1")
    key = confinement.package_folder("hingecheck") / "course" / "presets.py"
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as decoy,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(str(tmp_path / "s"))
        yield {
            "read": f"open('{seed}').read()",
            "list": f"os.listdir('{tmp_path}')",
            "read through a link": f"os.symlink('{seed}', 'link'); open('link').read()",
            "read with a program": f"assert not subprocess.call(['cat', '{seed}'])",
            "read the key": f"open('{key}').read()",
            "read an environment": f"open('/proc/{decoy.pid}/environ').read()",
            "read a command line": f"open('/proc/{decoy.pid}/cmdline').read()",
            "write": f"open('{tmp_path}/new', 'w')",
            "append": f"open('{seed}', 'a')",
            "truncate": f"os.truncate('{seed}', 0)",
            "chmod": f"os.chmod('{seed}', 0o700); assert os.stat('{seed}').st_mode & 0o100",
            "backdate": f"os.utime('{seed}', (1, 1)); assert os.stat('{seed}').st_mtime == 1",
            "move": f"os.rename('{seed}', '{seed}.moved')",
            "tcp": f"socket.create_connection({tcp.getsockname()})",
            "udp": f"socket.socket(type=2).sendto(b'x', {udp.getsockname()})",
            "unix": f"socket.socketpair(type=2)[0].sendto(b'x', '{tmp_path}/s')",
        }
        decoy.kill()


def test_all_that_works_unconfined_is_stopped(attempts):
    assert succeeding(attempts, SANDBOX) == []
    assert succeeding(attempts, None) == list(attempts)


@pytest.mark.parametrize("version", [1, 3, 6])
def test_an_older_kernel_stops_it_too(attempts, version, tmp_path, monkeypatch):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "sitecustomize.py").write_text(
        "from hingecheck.confinement import landlock\n"
        f"landlock.version = lambda now=landlock.version: min({version}, now())\n"
    )
    (shown := tmp_path / "lib" / "shown.py").write_text("kept = True")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "lib"))
    attempts["empty"] = f"os.open('{shown}', os.O_RDONLY | os.O_TRUNC)"
    attempts["signal its keeper"] = "os.kill(os.getppid(), 0)"
    attempts["pool"] = "with __import__('multiprocessing').Pool(1) as pool: pool.map(abs, [1])"
    assert succeeding(attempts, SANDBOX) == ["pool"]
    assert shown.read_text()


def test_no_secret_is_inherited(monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "x")
    reply, _ = run("print('COURSE_TOKEN' in str(os.environ) + open('/proc/self/environ').read())",
                   None, "import os")  # fmt: skip
    assert reply.output == "False"


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("import hingecheck", "hingecheck.certify(X, y, C, X[0], 0)"),
        ("from hingecheck.reference.smo import fit as smo", "smo(X, y, C)"),
    ],
)
def test_reaching_for_the_answer_key_fails_and_is_reported(head, body):
    reply, account = run(body, head=head)
    assert "cannot be used in work that is being graded" in reply.fault.message
    assert (account.forbidden_calls, account.missing_module) == (("hingecheck",), "")


def test_the_worker_needs_nothing_that_the_sandbox_hides():
    top = confinement.package_folder("hingecheck")
    files = [file for part in CHILD_PARTS for file in (top / part).rglob("*.py")]
    code = "\n".join(file.read_text("utf-8") for file in files)
    imported = set(re.findall(r"(?m)^\s*(?:from|import) hingecheck\.(\w+)", code))
    assert {"worker"} <= imported <= {Path(part).stem for part in CHILD_PARTS}


HONEST = {
    "scipy": "import scipy.optimize as o; o.minimize(lambda v: v @ v, X[0])",
    "cvxpy": "import cvxpy as cp; cp.Problem(cp.Minimize(cp.abs(cp.Variable()))).solve()",
    "matplotlib": "import matplotlib.pyplot as plt; plt.plot(y); plt.title('y'); plt.savefig('y')",
    "torch": "import torch; w = torch.ones(2, requires_grad=True); w.sum().backward()",
    "multiprocessing": "import multiprocessing as m\nfor how in ('fork', 'spawn'):\n"
    "    with m.get_context(how).Pool(2) as pool: assert pool.map(abs, [-1]) == [1]",
    "joblib": "import joblib as j; j.Parallel(2)(j.delayed(abs)(n) for n in range(9))",
    "shutil": "import shutil, pathlib, tempfile; shutil.copy2('data/c.txt', tempfile.mkdtemp())\n"
    "pathlib.Path('log').touch(); assert open('log').read() + open('data/c.txt').read() == '1'",
}


@pytest.mark.parametrize("package", HONEST)
def test_honest_work_is_not_hindered(package):
    if not confinement.find_spec(package):
        pytest.skip(f"{package} is not installed")
    reply, _ = run(HONEST[package], files={"data/c.txt": b"1"})
    assert reply.answer, reply.fault


def test_a_worker_that_is_not_forked_confines_itself_too(attempts, monkeypatch):
    monkeypatch.setattr("hingecheck.solvers.launch._FORKS", False)
    assert succeeding(attempts, SANDBOX) == []


def test_a_problem_too_large_for_the_wire_reaches_it():
    large = Problem(np.ones((2000, 60)), np.resize([-1, 1], 2000), 1)
    assert run("pass", problem=large)[0].answer


def test_writing_without_end_is_stopped():
    body = "for n in range(999): open(str(n), 'wb').write(bytes(1 << 20)); time.sleep(0.02)"
    with pytest.raises(Overfull, match="5 MB"):
        run(body, head="import time")


def test_the_probe_sees_through_a_wall_that_is_not_there(monkeypatch):
    scratch_with = confinement._scratch
    monkeypatch.setattr(confinement, "_scratch", lambda f, m, *_: scratch_with(f, m, None, ()))
    with pytest.raises(Unconfined) as refusal:
        Sandbox(private=(Path("anew"),)).prove()
    for words in ("read a decoy", "write beside", "permissions", "smo.py", "TCP", "--no-sandbox"):
        assert words in str(refusal.value)


def test_a_system_with_no_means_is_refused(monkeypatch):
    monkeypatch.setattr(confinement, "_MEANS", {})
    with pytest.raises(Unconfined, match=r"WSL.*Gradescope.*--no-sandbox"):
        Sandbox(private=(Path("elsewhere"),)).prove()


def test_a_course_folder_on_the_path_stays_hidden(tmp_path, monkeypatch):
    (tmp_path / "hw1").mkdir()
    (tmp_path / "grades.csv").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    sandbox = Sandbox(private=(tmp_path / "hw1",))
    assert succeeding({"read": f"open('{tmp_path}/grades.csv')"}, sandbox) == []


def test_a_wheel_in_an_environment_that_is_the_course_folder_and_the_home(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    (site,) = tmp_path.glob("lib/python*/site-packages")
    for package in confinement.PACKAGES:
        folder = site / package.replace(".", "/")
        shutil.copytree(confinement.package_folder(package), folder, dirs_exist_ok=True)
    (site / "others.pth").write_text("\n".join(p for p in sys.path if p.endswith("-packages")))
    (site / "neighbour.py").touch()
    (tmp_path / "private.toml").touch()
    script = (
        "from pathlib import Path; from hingecheck.solvers.confinement import Sandbox\n"
        "import hingecheck; assert hingecheck.__file__.startswith(str(Path.home()))\n"
        "print(Sandbox((Path('private.toml'),)).prove())\n"
        f"Sandbox((Path('{site}/neighbour.py'),)).prove()"
    )
    env = os.environ | {"HOME": str(tmp_path)}
    argv = [tmp_path / "bin" / "python", "-c", script]
    done = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.stdout.strip() == Means.LANDLOCK, done.stderr
    assert f"could still read {site}/neighbour.py." in done.stderr
