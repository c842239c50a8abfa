import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, and fails the test if the page asks for anything else or logs an error."""
    trouble = []

    def show(html, width=1200, **options):
        path = tmp_path / "page.html"
        path.write_text(html)
        page = browser.new_page(viewport={"width": width, "height": 900}, **options)
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.goto(path.as_uri())
        return page

    yield show
    for context in browser.contexts:
        context.close()
    assert not trouble
