"""Headless Chromium for the tests of pages."""

import shutil
from contextlib import contextmanager

import pytest

# It would load a file and run a script, if a page ever took it for markup.
MARKUP = '<img src="injected.png" onerror="window.injected=1"><script>window.injected=1</script>'

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@contextmanager
def chromium_page():
    """A page, and the URLs that it requests. A script error or a blocked resource fails the test.

    This is no session fixture, because Playwright keeps an event loop running while it is open.
    """
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("there is no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        page, urls, errors, messages = browser.new_page(), [], [], []
        page.on("request", lambda request: urls.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: messages.append(message.text))
        yield page, urls
        assert page.evaluate("window.injected") is None
        assert not errors
        assert not [message for message in messages if "Content Security Policy" in message]
        browser.close()
