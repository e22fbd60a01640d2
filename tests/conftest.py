import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest


def needs(program):
    """The program's path. CI installs it, so there its absence is a failure and not a skip."""
    path = shutil.which(program)
    if not path:
        (pytest.fail if os.environ.get("HINGECHECK_NO_SKIPS") else pytest.skip)(
            f"{program} is not installed"
        )
    return path


@pytest.fixture(scope="session")
def program():
    return needs


@pytest.fixture
def cli(tmp_path):
    """Runs `hingecheck` as a user does, in an empty folder."""

    def run(*words, cwd=tmp_path, **more):
        argv = [sys.executable, "-P", "-m", "hingecheck", *map(str, words)]
        return subprocess.run(argv, cwd=cwd, capture_output=True, text=True, timeout=300, **more)

    return run


@pytest.fixture(scope="session")
def browse():
    """`with browse(file) as page` opens a page in Chromium, and fails if it wants the network."""
    executable = needs("chromium")
    playwright = pytest.importorskip("playwright.sync_api")

    @contextmanager
    def opened(file, width=1100):
        with playwright.sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=executable)
            page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
            requests = []
            page.on("request", lambda request: requests.append(request.url))
            page.goto(file.as_uri())
            yield page
            browser.close()
        assert all(url.startswith(("file:", "data:")) for url in requests)

    return opened
