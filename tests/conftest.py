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
    """`with browse(file) as page` opens it in Chromium. A script error or a request fails it."""
    executable = needs("chromium")
    playwright = pytest.importorskip("playwright.sync_api")

    @contextmanager
    def opened(file, width=1100, height=900):
        with playwright.sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=executable)
            page = browser.new_page(viewport={"width": width, "height": height}, offline=True)
            requests, errors = [], []
            page.on("request", lambda request: requests.append(request.url))
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(file.as_uri())
            yield page
            browser.close()
        assert not errors and all(url.startswith(("file:", "data:")) for url in requests)

    return opened


@pytest.fixture(scope="session")
def barriers():
    """`barriers(page)` lists what axe finds inaccessible on a page, or in one part of it."""
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()

    def found(page, within=None):
        violations = axe.run(page, within).response["violations"]
        return [f"{rule['id']}: {node['html']}" for rule in violations for node in rule["nodes"]]

    return found


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    """Firefox under Mozilla's own driver, since Playwright drives only its patched build."""
    executable, folder = needs("firefox-esr"), tmp_path_factory.mktemp("firefox")
    marionette = pytest.importorskip("marionette_driver.marionette")
    browser = marionette.Marionette(
        bin=executable, headless=True, port=0, workspace=str(folder), gecko_log=str(folder)
    )
    browser.start_session()
    yield browser
    browser.quit()
    browser.cleanup()
