"""Driving the app in Chromium, for benchmarks and browser tests."""

import shutil

from playwright.sync_api import Browser, Locator, Page, Playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# True once no script has been running, and no job, stale element, placeholder or grid waiting, for a moment.
_SETTLED = """(calm) => {
  const app = document.querySelector('[data-testid=stApp]');
  const busy = !document.querySelector('h1') || app.dataset.testScriptState !== 'notRunning'
    || document.querySelector('[data-testid=stProgress], [data-stale=true], [data-testid=stSkeleton]')
    || document.documentElement.hasAttribute('data-grid-busy')
    || [...document.querySelectorAll('[class*=st-key-gallery]')].some(
      grid => !grid.querySelector('[data-testid^=stBidi]')?.shadowRoot?.querySelector('.strips'));
  if (busy || !window.calmSince) window.calmSince = performance.now();
  return performance.now() - window.calmSince > calm;
}"""
CALM_SECONDS = 0.3


def start_chromium(playwright: Playwright) -> Browser:
    """The system's Chromium or, failing that, Playwright's own."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


class Tab:
    """One visitor. Each step waits until the app has finished, and fails if it shows an error."""

    def __init__(self, page: Page, url: str) -> None:
        self.page, self.url = page, url
        page.set_default_timeout(120_000)

    def open(self, path: str = "") -> None:
        """Arrive by a link, as a new visit."""
        self.page.goto(f"{self.url}/{path}")
        self.settle()

    def go(self, title: str) -> None:
        """Change page in the sidebar."""
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        self.page.wait_for_function("title => document.title.startsWith(title)", arg=title)
        self.settle()

    def click(self, target: str | Locator) -> None:
        """Click an element, or the first button with this text."""
        if isinstance(target, str):
            target = self.page.locator("button:visible", has=self.page.get_by_text(target, exact=True)).first
        target.click()
        self.settle()

    def settle(self) -> None:
        """Wait for the script and its jobs."""
        self.page.evaluate("window.calmSince = 0")
        self.page.wait_for_function(_SETTLED, arg=CALM_SECONDS * 1000, polling=30)
        errors = self.page.locator("[data-testid=stException], [data-testid=stAlertContentError]")
        if errors.count():
            raise AssertionError(f"The page shows an error: {errors.all_inner_texts()}")

    @property
    def text(self) -> str:
        """What the page says, without the sidebar."""
        return self.page.get_by_test_id("stMain").inner_text()
