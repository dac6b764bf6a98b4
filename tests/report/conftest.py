import shutil

import pytest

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
