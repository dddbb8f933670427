"""What sweeps and comparisons share: their points, computed at most once, and tables of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from wsdg.checks import check_count
from wsdg.data.dataset import Dataset
from wsdg.experiments.executor import Failure, execute
from wsdg.experiments.trials import Outcome, Trial, Workbench
from wsdg.memo import Memo
from wsdg.methods import METHODS
from wsdg.progress import report
from wsdg.training.splits import HOLDOUT_SHARE

HOLDOUT_NOTE = (
    f"The data has no labelled test set, so {HOLDOUT_SHARE:.0%} of each class was held out. "
    "Those labels are noisy too, so the true accuracy is probably higher."
)

# Keyed by the hash of all the data, so only someone who has the same data can reach a result.
_finished: Memo[Outcome | Failure] = Memo(
    48_000_000, lambda result: 2000 + (result.mistakes.nbytes if isinstance(result, Outcome) else 0)
)


@dataclass(frozen=True)
class Lacking(Failure):
    """The method cannot run on this data, so it is not tried."""


@dataclass(frozen=True)
class Point:
    """A trial under a ``condition``: a sweep's value, or the name of a comparison's split.

    Its ``result`` is None while it has not been computed.
    """

    condition: Any
    trial: Trial
    result: Outcome | Failure | None = None


def recall(dataset: Dataset, points: Sequence[Point]) -> list[Point]:
    """Fill in the results that are known, computing nothing."""
    return [
        point if point.result else replace(point, result=_finished.find((dataset.digest, point.trial)))
        for point in points
    ]


def compute(
    dataset: Dataset,
    points: Sequence[Point],
    cluster: str | None,
    n_jobs: int | None,
    on_point: Callable[[Point], object] | None,
) -> list[Point]:
    """Fill in every result. Finished trials are remembered at once, and those that failed are tried again."""
    if n_jobs is not None:
        check_count("The number of jobs", n_jobs)
    results: dict[Trial, Outcome | Failure] = {}
    waiting: dict[Trial, list[Point]] = defaultdict(list)
    for point in points:
        waiting[point.trial].append(point)
    total = len(waiting)

    def finish(trial: Trial, result: Outcome | Failure) -> None:
        results[trial] = result
        _finished.put((dataset.digest, trial), result)
        for point in waiting.pop(trial):
            if on_point is not None:
                on_point(replace(point, result=result))
        report("Models trained", len(results), total)

    report("Models trained", 0, total)
    for trial, (first, *_) in list(waiting.items()):
        known = first.result or _finished.find((dataset.digest, trial))
        if isinstance(known, Outcome | Lacking):
            finish(trial, known)
    size = dataset.features.nbytes + (0 if dataset.kernel is None else dataset.kernel.nbytes)
    bench = Workbench(dataset)
    execute(
        Workbench.run, bench, list(waiting), finish, cluster=cluster, n_jobs=n_jobs, worker_bytes=8 * size
    )
    return [replace(point, result=results[point.trial]) for point in points]


@dataclass(frozen=True, eq=False)
class Results:
    """The points of an experiment, and what its reader should know about them."""

    points: list[Point]
    notes: list[str]

    @property
    def complete(self) -> bool:
        """Whether every point has a result or has failed."""
        return all(point.result is not None for point in self.points)

    def outcomes(self, method: str, condition: Any) -> list[tuple[int, Outcome]]:
        """The seed and outcome of each finished trial of one method under one condition."""
        return [
            (point.trial.seed, point.result)
            for point in self.points
            if (point.trial.method, point.condition) == (method, condition)
            and isinstance(point.result, Outcome)
        ]

    def problems(self) -> list[str]:
        """A sentence for each distinct reason why points are missing, or may not be a method's best."""
        results = {point.trial: point.result for point in self.points}
        lacking = dict.fromkeys(result.reason for result in results.values() if isinstance(result, Lacking))
        counts: Counter[tuple[str, str, str]] = Counter()
        for trial, result in results.items():
            if isinstance(result, Outcome) and not result.converged:
                counts[
                    METHODS[trial.method].title, "reached its iteration limit", "Those results are kept."
                ] += 1
            elif isinstance(result, Failure) and not isinstance(result, Lacking):
                counts[METHODS[trial.method].title, "failed", result.reason] += 1
        told = [
            f"{title} {what} in {n} fit{'s' * (n > 1)}. {why}" for (title, what, why), n in counts.items()
        ]
        return [*lacking, *told]

    def _table(self, condition: str) -> pd.DataFrame:
        rows = []
        for point in self.points:
            row = {
                "method": point.trial.method,
                condition: point.condition,
                "seed": point.trial.seed,
                "error": "",
            }
            if isinstance(result := point.result, Outcome):
                rows.append(
                    row | {name: getattr(result, name) for name in ("accuracy", "seconds", "n_train")}
                )
            elif result is not None:
                rows.append(row | {"error": result.reason})
        columns = ["method", condition, "seed", "accuracy", "seconds", "n_train", "error"]
        kinds = {"accuracy": float, "seconds": float, "n_train": "Int64"}
        return pd.DataFrame(rows, columns=columns).astype(kinds)

    def _summary(self, condition: str) -> pd.DataFrame:
        table = self._table(condition).dropna(subset="accuracy")
        return table.groupby(["method", condition], sort=False, as_index=False).agg(
            accuracy=("accuracy", "mean"),
            spread=("accuracy", "std"),
            seconds=("seconds", "median"),
            seeds=("seed", "count"),
        )

    def chance_margin(self) -> float:
        """Two standard errors of an accuracy, from the size of the test set alone; 0 without a result."""
        done = [point.result for point in self.points if isinstance(point.result, Outcome)]
        variances = [one.accuracy * (1 - one.accuracy) / one.class_counts.sum() for one in done]
        return 2 * float(np.sqrt(np.median(variances))) if done else 0.0
