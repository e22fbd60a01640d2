import pytest

from hingecheck.course import presets

TERMS = 'schema = 2\n[course]\nfile = "hw.py"\n{}\n[limits]\nmost_rows = 0\n'
IMPORTS = "import numpy as np\nfrom hingecheck.exercises import *\n"


@pytest.fixture(scope="session")
def preset(tmp_path_factory):
    """The folder that `init` writes for a preset."""
    root = tmp_path_factory.mktemp("presets")

    def folder(name):
        if not (root / name).exists():
            list(presets.write_assignment(root / name, name))
        return root / name

    return folder


@pytest.fixture
def course(tmp_path):
    """A folder with these exercises and this model answer, and `more` under [course]."""

    def written(exercises, model, more="", **files):
        folder = tmp_path / "course"
        folder.mkdir(exist_ok=True)
        texts = {"exercises.py": IMPORTS + exercises, "private_model.py": model, **files}
        for name, text in {"assignment.toml": TERMS.format(more), **texts}.items():
            (folder / name).write_text(text)
        return folder

    return written
