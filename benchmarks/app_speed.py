"""How quick the app feels in Chromium: the first page of a fresh install, page changes, and retraining.

Python's bytecode is used as pip leaves it; the product's cache and Numba's start empty. Each time runs
until the results are on screen.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.browser import CALM_SECONDS, Tab, start_chromium
from benchmarks.common import print_table, timed
from benchmarks.server import serve
from wsdg.ui.navigation import PAGES, title_of


def seconds_of(step: Callable[[], None]) -> float:
    """Time a step, less the pause by which the tab tells that the page has settled."""
    return timed(step)[1] - CALM_SECONDS


def tour(tab: Tab) -> dict[str, float]:
    """Change to each page in turn, ending on the first."""
    first, *others = PAGES
    return {page: seconds_of(partial(tab.go, title_of(page))) for page in [*others, first]}


def retrain(tab: Tab, method: str) -> float:
    """The median time from a click on Train to the result, over three new seeds."""
    tab.open(f"train?train.method={method}")
    times = []
    for _ in range(3):
        tab.click(tab.page.get_by_test_id("stSidebar").get_by_test_id("stNumberInputStepUp"))
        tab.page.get_by_text("These results are stale").wait_for()
        times.append(seconds_of(partial(tab.click, "Train")))
        tab.page.get_by_text("These results are stale").wait_for(state="detached")
    return median(times)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with sync_playwright() as playwright, TemporaryDirectory() as cache:
        page = start_chromium(playwright).new_page(viewport={"width": 1280, "height": 900})
        start = time.perf_counter()
        with serve(WSDG_CACHE=cache, NUMBA_CACHE_DIR=cache) as server:
            tab = Tab(page, server.url)
            tab.open()
            page.get_by_text("Plain SVM, same").wait_for()
            first_page = time.perf_counter() - start - CALM_SECONDS
            first, again = tour(tab), tour(tab)
            retrains = {method: retrain(tab, method) for method in ("auto", "wsdg")}
    print_table(
        ("measure", "result"),
        [
            ("from starting the server to the first page's results", f"{first_page:.1f} s"),
            ("page change, median of first visits", f"{median(first.values()):.2f} s"),
            ("page change, median of later visits", f"{median(again.values()):.2f} s"),
            ("retraining AutoWSDG on the demo", f"{retrains['auto']:.2f} s"),
            ("retraining WSDG on the demo", f"{retrains['wsdg']:.2f} s"),
        ],
    )
    rows = ((name, f"{first[name]:.2f} s", f"{again[name]:.2f} s") for name in PAGES)
    print_table(("page", "first visit", "later visit"), rows)


if __name__ == "__main__":
    main()
