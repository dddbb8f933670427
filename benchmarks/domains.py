"""How well discovery finds each pair of real domains: ``auto`` beside Gong's and an earlier release's."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import wsdg
from benchmarks.common import data_parser, print_table
from wsdg.data.noise import inject_noise

SEEDS = range(100, 104)  # the method was developed on other draws
# The sample sizes, each with a share of wrong labels. A pair with fewer samples gives all that it has.
SIZES = {
    "Office-Caltech": [(150, 0.0), (300, 0.0), (600, 0.0), (300, 0.2)],
    "emoji task": [(100, 0.0), (200, 0.0), (400, 0.0), (200, 0.2)],
    "emoji demo": [(100, 0.0), (200, 0.0), (400, 0.0), (200, 0.2)],
}


def sources(data: Path) -> dict[str, wsdg.Dataset]:
    """The on-topic samples of each source, under their true labels and with no test set."""
    loaded = (data / "office_caltech_dinov2.npz", data / "tasks" / "emoji-uniform20.npz")
    clean = []
    for rows in (*map(wsdg.load, loaded), wsdg.load_demo("emoji")):
        truth = rows.labels if rows.true_labels is None else rows.true_labels
        clean.append(wsdg.Dataset(rows.ids, rows.features, truth, domains=rows.domains).take(truth != ""))
    return dict(zip(SIZES, clean, strict=True))


def draws(data: Path) -> Iterator[tuple[tuple[str, str, int, float], wsdg.Dataset]]:
    """Random samples of every pair of domains, less any class that has a single sample."""
    for source, rows in sources(data).items():
        assert rows.domains is not None
        pairs = combinations(np.unique(rows.domains).tolist(), 2)
        for pair, (size, noise), seed in product(pairs, SIZES[source], SEEDS):
            both = np.flatnonzero(np.isin(rows.domains, pair))
            drawn = rows.take(np.random.default_rng([seed, size]).permutation(both)[:size])
            drawn = inject_noise(drawn, noise, random_state=seed)
            shared = (drawn.labels[:, None] == drawn.labels).sum(axis=1) > 1
            yield (source, " and ".join(pair), size, noise), drawn.take(shared)


def scores(data: Path, method: str) -> list[float]:
    """The adjusted Rand index of each draw."""
    return [
        adjusted_rand_score(rows.domains, wsdg.discover_domains(rows.features, rows.labels, 2, method).labels)
        for _, rows in draws(data)
    ]


def released_scores(data: Path, checkout: Path) -> list[float]:
    """The same for ``auto`` as another checkout has it."""
    command = [sys.executable, __file__, str(data), "--scores"]
    return json.loads(subprocess.check_output(command, env={**os.environ, "PYTHONPATH": str(checkout)}))


def main() -> None:
    """Print the means of each pair, then the summary."""
    parser = data_parser(__doc__)
    parser.add_argument("--released", type=Path, help="a checkout of an earlier release, to run beside")
    parser.add_argument("--scores", action="store_true", help="print only auto's scores, as JSON")
    arguments = parser.parse_args()
    data = arguments.data
    columns = {"auto": scores(data, "auto")}
    if arguments.scores:
        print(json.dumps(columns["auto"]))
        return
    if arguments.released:
        columns["released auto"] = released_scores(data, arguments.released)
    columns["Gong"] = scores(data, "mmd")
    keys = ["source", "pair", "size", "noise"]
    table = pd.DataFrame(columns, pd.MultiIndex.from_tuples([key for key, _ in draws(data)], names=keys))
    pairs = table.groupby(keys[:2]).mean().round(2)
    print_table([*keys[:2], *columns], pairs.reset_index().to_numpy())
    behind = table.rsub(table["Gong"], axis=0)
    summary = {
        f"mean of {len(table)} draws": table.mean(),
        **{f"mean, {source}": rows.mean() for source, rows in table.groupby("source")},
        "mean, a fifth of the labels wrong": table.xs(0.2, level="noise").mean(),
        "standard deviation between draws": table.groupby(keys).std().mean(),
        "furthest below Gong in one draw": behind.max(),
        "draws more than 0.2 below Gong": (behind > 0.2).sum(),
    }
    print_table(["", *columns], ([title, *row.round(3)] for title, row in summary.items()))


if __name__ == "__main__":
    main()
