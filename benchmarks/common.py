"""What the benchmarks share: their data argument, a clock, and Markdown output."""

import argparse
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import TypeVar

import psutil

T = TypeVar("T")


def data_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser whose one positional argument, ``data``, is the folder of benchmark data."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder described in benchmarks/README.md")
    return parser


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """Return the result and the wall-clock seconds that it took."""
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def peak_bytes() -> int:
    """The most memory that this process has held."""
    import resource  # Windows has none, and the tests import this module

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


class PeakMemory(Thread):
    """Watches a process. ``own`` leaves out mapped files, which the system pages out when it must."""

    def __init__(self, pid: int) -> None:
        super().__init__(daemon=True)
        self._process, self.own, self.resident = psutil.Process(pid), 0, 0
        self.start()

    def run(self) -> None:
        with suppress(psutil.Error):
            while True:
                now = self._process.memory_info()
                self.own = max(self.own, now.rss - getattr(now, "shared", 0))
                self.resident = max(self.resident, now.rss)
                time.sleep(0.05)

    def cells(self) -> list[str]:
        return [f"{peak / 1e9:.2f} GB" for peak in (self.own, self.resident)]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
