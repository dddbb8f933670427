"""A class on one server: 20 visitors browse and retrain at once, a quarter of them on their own data.

The server is started here, on loopback, and the load ends after a fixed time. Visitors speak Streamlit's
protocol, since 20 browsers would measure the browsers. So a page change is the time from the request until
the server has sent the whole page, without the drawing.
"""

import argparse
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from PIL import Image

from benchmarks.common import print_table, timed
from benchmarks.server import Server, serve
from benchmarks.visitor import Visitor
from wsdg.ui.navigation import PAGES

READING_SECONDS = (3, 9)
RETRAIN_SHARE = 0.25


@dataclass
class Record:
    """What one visitor went through."""

    changes: list[float] = field(default_factory=list)
    retrains: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    markers_seen: set[int] = field(default_factory=set)


def marker(number: int) -> str:
    """A word that is in the names of one visitor's upload, classes and files, and nowhere else."""
    return f"private{number:03d}x"


def own_pictures(number: int) -> bytes:
    """A zip of 90 noisy pictures in three classes, told apart by colour."""
    rng, buffer = np.random.default_rng(number), BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for index in range(90):
            pixels = rng.integers(0, 160, (12, 12, 3), dtype=np.uint8)
            pixels[..., index % 3] += 90
            with archive.open(f"{marker(number)}{'rgb'[index % 3]}/{index}.jpg", "w") as file:
                Image.fromarray(pixels).resize((320, 320)).save(file, "JPEG")
    return buffer.getvalue()


def retrain(visitor: Visitor, rng: np.random.Generator) -> float:
    """Train WSDG with a new seed, so that no cache helps; return the seconds to the result."""
    visitor.use("Method", string_value="WSDG")
    visitor.use("Random seed", double_value=rng.integers(1, 10**6))
    start = time.perf_counter()
    visitor.use("Train")
    visitor.wait()
    seconds = time.perf_counter() - start
    visitor.go("data")
    visitor.use("Random seed", double_value=0)
    return seconds


def attend(server: Server, number: int, n_visitors: int, seconds: float) -> Record:
    """Arrive within the first ten seconds, then change page, read and sometimes retrain until time is up."""
    rng, record, end = np.random.default_rng(number), Record(), time.monotonic() + seconds
    time.sleep(rng.uniform(0, 10))
    visitor = Visitor(server)
    try:
        record.changes.append(timed(partial(visitor.go, "overview"))[1])
        if number % 4 == 0:
            visitor.load(f"{marker(number)}.zip", own_pictures(number))
        while time.monotonic() < end:
            reading_until = time.monotonic() + rng.uniform(*READING_SECONDS)
            visitor.wait(reading_until - time.monotonic())
            time.sleep(max(0.0, reading_until - time.monotonic()))
            retrains = rng.random() < RETRAIN_SHARE
            page = "train" if retrains else str(rng.choice(list(PAGES)))
            record.changes.append(timed(partial(visitor.go, page))[1])
            if retrains:
                record.retrains.append(retrain(visitor, rng))
    except Exception as error:  # a visitor who is stuck is a result, and the others go on
        record.errors.append(repr(error))
    visitor.close()
    record.errors += visitor.errors
    record.markers_seen = {other for other in range(n_visitors) if marker(other).encode() in visitor.received}
    return record


def rehearse(server: Server) -> None:
    """The teacher opens each page once before the class."""
    teacher = Visitor(server)
    for page in PAGES:
        teacher.go(page)
        teacher.wait()
    teacher.close()


def memory(server: Server) -> int:
    """The resident bytes of the server and its worker processes."""
    process = psutil.Process(server.pid)
    family = {process.pid, *(child.pid for child in process.children(recursive=True))}
    found = psutil.process_iter(["memory_info"])
    return sum(
        each.info["memory_info"].rss for each in found if each.pid in family and each.info["memory_info"]
    )


def summarise(records: list[Record], peak: int) -> None:
    changes = np.concatenate([record.changes for record in records])
    retrains = np.concatenate([record.retrains for record in records])
    errors = [error for record in records for error in record.errors]
    foreign = sum(bool(record.markers_seen - {number}) for number, record in enumerate(records))
    own = sum(number in record.markers_seen for number, record in enumerate(records))
    print_table(
        ("measure", "result"),
        [
            ("visitors", len(records)),
            ("page changes", len(changes)),
            ("page change, median", f"{np.median(changes):.2f} s"),
            ("page change, 95th percentile", f"{np.percentile(changes, 95):.2f} s"),
            ("retrains", len(retrains)),
            ("retrain with its wait in the queue, median", f"{np.median(retrains):.1f} s"),
            ("errors", len(errors)),
            ("visitors who saw their own upload", own),
            ("visitors who saw another's", foreign),
            ("peak memory, with worker processes", f"{peak / 1e9:.2f} GB"),
        ],
    )
    for error in dict.fromkeys(errors):
        print(f"\nError: {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=20, choices=range(1, 61), metavar="1..60")
    parser.add_argument("--seconds", type=int, default=120, choices=range(20, 601), metavar="20..600")
    parser.add_argument("--cold", action="store_true", help="do not open each page once beforehand")
    options = parser.parse_args()
    with TemporaryDirectory() as cache, serve(WSDG_CACHE=cache) as server, ThreadPoolExecutor(60) as pool:
        if not options.cold:
            rehearse(server)
        visits = [
            pool.submit(attend, server, n, options.visitors, options.seconds) for n in range(options.visitors)
        ]
        peak = memory(server)
        while wait(visits, timeout=0.5).not_done:
            peak = max(peak, memory(server))
    summarise([visit.result() for visit in visits], peak)


if __name__ == "__main__":
    main()
