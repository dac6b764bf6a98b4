import shutil

import pytest

from tests.report.browsers import Chromium, Firefox

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Open a file. The test fails on any console error, and on any request beyond the file itself."""
    page = browser.new_page(viewport={"width": 1000, "height": 900})
    faults, requests, visited = [], [], []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))

    def go_to(path):
        visited.append(path.as_uri())
        page.goto(visited[-1])
        return page

    yield go_to
    page.close()
    assert faults == []
    assert [url for url in requests if not url.startswith(("blob:", "data:"))] == visited


@pytest.fixture(scope="session")
def chromium(browser):
    return Chromium(browser)


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("firefox is not on PATH")
    pytest.importorskip("marionette_driver")
    window = Firefox(program, tmp_path_factory.mktemp("firefox"))
    yield window
    window.close()


@pytest.fixture(params=["chromium", "firefox"])
def window(request):
    """One window of each browser serves all tests, since a new one costs more than most of them."""
    window = request.getfixturevalue(request.param)
    yield window
    assert window.take_faults() == []
