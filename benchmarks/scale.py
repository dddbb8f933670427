"""How time and memory grow: on CIFAR-10N beside cleanlab, and on made-up data through ``wsdg clean``.

Each run has a process and one thread to itself, and its time is processor time.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score
from sklearn.utils import gen_batches

from benchmarks.common import PeakMemory, data_parser, peak_bytes, print_table
from benchmarks.tasks import fit_cleanlab, is_wrong
from wsdg.models.auto import AutoWSDG
from wsdg.models.lre import LRESVM
from wsdg.models.wsdg import WSDG
from wsdg.readers.loading import load
from wsdg.support.arrays import Array, encode, unit_rows

CIFAR = (("WSDG", 5000), ("WSDG", 50_000), ("AutoWSDG", 5000), ("AutoWSDG", 50_000), ("cleanlab", 50_000))
SIZES = ((20_000, 10), (20_000, 100), (20_000, 1000), (240_000, 1000), (2_400_000, 1000))
LRE_SIZES = (500, 5000, 20_000)
WIDTH = 384


def on_cifar(data: Path, method: str, size: int) -> list[str]:
    """One fit. The peak is that of loading the data and fitting."""
    dataset = load(data / "cifar10n_50k.npz")
    rows, test = dataset.train.take(np.arange(size)), dataset.test
    del dataset
    if method == "cleanlab":
        cleanlab, seconds = _clocked(lambda: fit_cleanlab(unit_rows(rows.features), rows.labels))
        predicted = encode(rows.labels)[0][cleanlab.predict(unit_rows(test.features))]
        quality = cleanlab.get_label_issues()["label_quality"]
    else:
        if method == "WSDG":
            WSDG().fit(rows.features[:3100], rows.labels[:3100])  # compiles the solver, or loads it
        model = WSDG() if method == "WSDG" else AutoWSDG()
        seconds = _clocked(lambda: model.fit(rows.features, rows.labels))[1]
        predicted = model.predict(test.features)
        quality = model.margins_ if isinstance(model, WSDG) else model.label_quality_
    accuracy, precision = np.mean(predicted == test.labels), average_precision_score(is_wrong(rows), -quality)
    return [method, f"{size:,}", *_cost(seconds, peak_bytes()), f"{100 * accuracy:.1f}", f"{precision:.3f}"]


def made_up(n_samples: int, n_classes: int) -> tuple[Array, Array, Array]:
    """Features, labels, and which labels are wrong: 15% are of another class and 5% off-topic.

    Classes come in families of ten that look alike, each class has three looks, and 1% of rows are copies.
    """
    rng = np.random.default_rng(0)
    families = rng.normal(size=(n_classes // 10 + 1, WIDTH))
    centres = families[np.arange(n_classes) // 10] + 0.6 * rng.normal(size=(n_classes, WIDTH))
    looks = (centres[:, None] + 0.5 * rng.normal(size=(n_classes, 3, WIDTH))).astype(np.float32)
    labels, draw = np.arange(n_samples) % n_classes, rng.random(n_samples)
    shown = np.where(draw < 0.15, (labels + rng.integers(1, n_classes, n_samples)) % n_classes, labels)
    off_topic = draw > 0.95
    X = rng.standard_normal((n_samples, WIDTH), dtype=np.float32)
    for rows in gen_batches(n_samples, 10_000):
        X[rows] *= rng.uniform(1, 4, (len(X[rows]), 1))
        X[rows] += looks[shown[rows], rng.integers(3, size=len(X[rows]))] * ~off_topic[rows, None]
    source = np.arange(n_samples)
    source[-(n_samples // 100) :] = source[: n_samples // 100]
    return X[source], labels[source], ((shown != labels) | off_topic)[source]


def through_clean(n_samples: int, n_classes: int) -> list[str]:
    """The whole command, from starting Python to the written verdicts."""
    with tempfile.TemporaryDirectory() as folder:
        table, verdicts = Path(folder, "data.npz"), Path(folder, "verdicts.csv")
        wrong = _alone(_write_made_up, table, n_samples, n_classes)
        command = [sys.executable, "-m", "wsdg", "clean", str(table), "--out", str(verdicts)]
        pid = subprocess.Popen(command, stdout=subprocess.DEVNULL).pid
        peak, (_, status, usage) = PeakMemory(pid), os.wait4(pid, 0)
        if status:
            raise SystemExit(f"wsdg clean failed on {n_samples:,} samples.")
        found = pd.read_csv(verdicts, usecols=["id", "quality"]).sort_values("id")
    precision = average_precision_score(wrong, -found["quality"])
    seconds = usage.ru_utime + usage.ru_stime
    return [f"{n_samples:,}", f"{n_classes:,}", f"{seconds:.1f} s", *peak.cells(), f"{precision:.3f}"]


def with_exemplars(data: Path, size: int) -> list[str]:
    """LRE-SVMs on the ten classes of CIFAR-10N."""
    rows = load(data / "cifar10n_50k.npz").train.take(np.arange(size))
    LRESVM().fit(rows.features[:100], rows.labels[:100])
    return [f"{size:,}", *_cost(_clocked(lambda: LRESVM().fit(rows.features, rows.labels))[1], peak_bytes())]


def _write_made_up(path: Path, n_samples: int, n_classes: int) -> Array:
    X, labels, wrong = made_up(n_samples, n_classes)
    np.savez(path, features=X, labels=labels, ids=np.char.mod("r%08d", np.arange(n_samples)))
    return wrong


def _alone(work: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _clocked(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def _cost(seconds: float, peak: int) -> Iterator[str]:
    yield from (f"{seconds:.1f} s", f"{peak / 1e9:.2f} GB")


def main() -> None:
    """Print the tables that were asked for."""
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=("cifar", "clean", "lre"), help="print one table")
    parser.add_argument("--most", type=int, default=SIZES[-1][0], help="leave out runs of more samples")
    arguments = parser.parse_args()
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    cost, data, most = ["processor time", "peak memory"], arguments.data, arguments.most
    if arguments.only in (None, "cifar"):
        rows = (_alone(on_cifar, data, *run) for run in CIFAR if run[1] <= most)
        print_table(["method", "samples", *cost, "accuracy", "AP"], rows)
    if arguments.only in (None, "clean"):
        header = ["samples", "classes", *cost, "with mapped files", "AP"]
        print_table(header, (through_clean(*size) for size in SIZES if size[0] <= most))
    if arguments.only in (None, "lre"):
        print_table(["samples", *cost], (_alone(with_exemplars, data, n) for n in LRE_SIZES if n <= most))


if __name__ == "__main__":
    main()
