"""Fixtures for every test: a private feature cache, and one server and one browser for the browser tests."""

import os
import shutil

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WSDG_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("WSDG_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def browser():
    """Chromium. Required where CI=true; elsewhere its tests are skipped if there is none."""
    from playwright.sync_api import Error, sync_playwright

    from benchmarks.browser import start_chromium

    with sync_playwright() as playwright:
        try:
            chromium = start_chromium(playwright)
        except Error as error:
            if os.environ.get("CI") == "true" or shutil.which("chromium"):
                raise
            pytest.skip(f"No browser; install Chromium to run this test. {str(error).splitlines()[0]}")
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def server(private_cache):
    """The real app on a free loopback port. It lets go of a closed tab after two seconds."""
    from benchmarks.server import serve

    with serve(STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="4") as running:
        yield running


@pytest.fixture
def tab(browser, server):
    """A new visitor's browser tab; see :class:`benchmarks.browser.Tab`."""
    from benchmarks.browser import Tab

    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        yield Tab(context.new_page(), server.url)
