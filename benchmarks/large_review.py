"""The app on very many picture files, in Chromium: its memory, and how soon a key or a filter is answered.

The files are small generated JPEGs. Their made-up features are put in the cache, so nothing is encoded.
"""

import argparse
import hashlib
import os
import shutil
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from statistics import median

import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import Page, ViewportSize, sync_playwright

from benchmarks.browser import Tab, start_chromium
from benchmarks.common import PeakMemory, print_table
from benchmarks.scale import made_up
from benchmarks.server import serve
from wsdg.features.cache import keep_within_limit
from wsdg.features.encoders import get_encoder
from wsdg.features.extraction import Extracted
from wsdg.features.stored import Stored
from wsdg.support.paths import cache_folder

CLASSES, SIDE, SCREENS = 100, 96, 5
_WINDOW: ViewportSize = {"width": 1440, "height": 900}
# The milliseconds from the next input until the server has confirmed every action and sent the cards.
_WATCH = """(chips) => {
  window.answered = new Promise((resolve) => {
    const isDone = () => sessionStorage.wsdgOutbox === "[]" && !chips.closest("[aria-busy]");
    const check = (start) => (isDone() ? resolve(performance.now() - start) : setTimeout(check, 5, start));
    const begin = () => setTimeout(check, 5, performance.now());
    for (const kind of ["keydown", "click", "input"]) addEventListener(kind, begin, true);
  });
}"""


def write_crawl(folder: Path, size: int) -> None:
    """Noise in class folders. A picture follows from its features, so equal rows are copies."""
    features, labels, _ = made_up(size, CLASSES)
    stored = Stored(get_encoder("dinov2-small"))
    for label in range(CLASSES):
        (folder / f"class {label}").mkdir(parents=True)
    for number, (row, label) in enumerate(zip(features, labels, strict=True)):
        colours = np.frombuffer(hashlib.shake_128(row).digest(24 * 24 * 3), np.uint8).reshape(24, 24, 3)
        picture = Image.fromarray(colours).resize((SIDE, SIDE), Image.Resampling.NEAREST)
        picture.save(buffer := BytesIO(), "JPEG", quality=40, comment=str(number))
        (folder / f"class {label}" / f"{number}.jpg").write_bytes(content := buffer.getvalue())
        stored.put(hashlib.sha256(content).hexdigest(), Extracted(row, content))


def answer_seconds(page: Page, action: Callable[[], object]) -> float:
    """The action comes a second after the last, as from a quick person."""
    page.wait_for_timeout(1000)
    page.evaluate(_WATCH, page.locator(".chips").first.element_handle())
    action()
    return page.evaluate("window.answered") / 1000


def review(tab: Tab) -> dict[str, list[float]]:
    page, seconds = tab.page, defaultdict(list)

    def measure(name: str, action: Callable[[], object]) -> None:
        seconds[name].append(answer_seconds(page, action))

    def decide(when: str) -> None:
        for _ in range(SCREENS):
            page.locator(".foot .keep:enabled").wait_for()
            page.locator(".queue > .body .picture").first.hover()
            for key, name in (("d", "a key"), ("u", "undo"), ("Enter", "the next screen")):
                measure(name + when, partial(page.keyboard.press, key))

    decide("")
    tab.click("Accept all suggestions")
    tab.click("Accept")
    decide(", with a fifth decided")
    measure("a filter", page.locator(".chip", has_text="All").click)
    for number in range(SCREENS):
        measure("a filter", partial(page.get_by_label("Class", exact=True).select_option, f"class {number}"))
    return seconds


def measure(scratch: Path, size: int) -> dict[str, str]:
    folder, os.environ["WSDG_CACHE"] = scratch / str(size) / "crawl", str(scratch / str(size) / "cache")
    if not folder.exists():
        with keep_within_limit():
            write_crawl(folder, size)
    shutil.rmtree(cache_folder() / "checks-1", ignore_errors=True)
    with sync_playwright() as playwright, serve(arguments=[str(folder)]) as server:
        peak, page = PeakMemory(server.pid), start_chromium(playwright).new_page(viewport=_WINDOW)
        page.goto(server.url)
        page.get_by_test_id("stSidebar").get_by_text(f"{size:,} to train on").wait_for(
            timeout=60_000 + 4 * size
        )
        page.get_by_test_id("stSidebarNav").get_by_role("link", name="Review").click()
        page.get_by_text(f" among {size:,} ").wait_for(timeout=60_000 + 4 * size)
        page.locator(".queue > .body .picture").first.wait_for(timeout=120_000)
        used = sum(psutil.Process(server.pid).cpu_times()[:4])
        (tab := Tab(page, server.url)).settle()
        answers = review(tab)
    cells = {name: f"{median(times):.2f} s ({max(times):.2f})" for name, times in answers.items()}
    own, resident = peak.cells()
    figures = {"processor time to the first suspects": f"{used:.0f} s", "peak memory": own}
    return figures | {"with mapped files": resident} | cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="a folder for the files, which later runs use again")
    parser.add_argument("--sizes", type=int, nargs="+", default=[50_000, 500_000])
    arguments = parser.parse_args()
    columns = [measure(arguments.scratch.resolve(), size) for size in arguments.sizes]
    header = ["median (worst)", *(f"{size:,} files" for size in arguments.sizes)]
    print_table(header, ([name, *(column[name] for column in columns)] for name in columns[0]))


if __name__ == "__main__":
    main()
