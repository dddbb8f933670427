"""What sweeps and comparisons share: their points, computed at most once, and tables of them."""

import math
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass, replace
from typing import Any

import pandas as pd
import psutil
from joblib import cpu_count

from wsdg.data.dataset import Dataset
from wsdg.experiments.gains import Gain, gain_of
from wsdg.experiments.outcomes import Failure, Outcome, outcomes_of
from wsdg.methods import METHODS, TUNED_SVM
from wsdg.support.memo import Memo
from wsdg.support.parallel import run_all
from wsdg.support.progress import monitor, report
from wsdg.support.validation import check_count
from wsdg.support.wording import count
from wsdg.training.plans import Plan
from wsdg.training.splits import HOLDOUT_SHARE

HOLDOUT_NOTE = (
    f"The data has no labelled test set, so {HOLDOUT_SHARE:.0%} of each class was held out. "
    "Those labels are noisy too, so the true accuracy is probably higher."
)
# A process takes a few seconds and this much memory to import the solvers, so short work starts none.
PROCESS_BYTES = 300_000_000
SECONDS_WORTH_PROCESSES = 8.0
_NO_GAIN = (math.nan, math.nan, math.nan, "")

# Keyed by the hash of all the data, so only someone who has the same data can reach a result.
_finished: Memo[Outcome | Failure] = Memo(
    48_000_000, lambda result: 2000 + (result.mistakes.nbytes if isinstance(result, Outcome) else 0)
)


@dataclass(frozen=True)
class Lacking(Failure):
    """The method cannot run on this data, so it is not tried."""


@dataclass(frozen=True)
class Point:
    """A plan under a ``condition``: a sweep's value, or the name of a comparison's split.

    Its ``result`` is None while it has not been computed.
    """

    condition: Any
    plan: Plan
    result: Outcome | Failure | None = None


def recall(dataset: Dataset, points: Sequence[Point]) -> list[Point]:
    """Fill in the results that are known, computing nothing."""
    return [
        point if point.result else replace(point, result=_finished.find((dataset.digest, point.plan)))
        for point in points
    ]


def compute(
    dataset: Dataset,
    points: Sequence[Point],
    cluster: str | None,
    n_jobs: int | None,
    on_point: Callable[[Point], object] | None,
    counted: tuple[int, int] | None = None,
) -> list[Point]:
    """Fill in every result. Finished plans are remembered at once, and those that failed are tried again.

    Where these points are part of more, ``counted`` says how many of those are done and how many there are.
    """
    if n_jobs is not None:
        check_count("The number of jobs", n_jobs)
    results: dict[Plan, Outcome | Failure] = {}
    by_plan: dict[Plan, list[Point]] = defaultdict(list)
    for point in points:
        by_plan[point.plan].append(point)

    done, total = counted or (0, len(points))

    def finish(plans: Sequence[Plan], found: Sequence[Outcome | Failure]) -> None:
        nonlocal done
        for plan, result in zip(plans, found, strict=True):
            results[plan] = result
            _finished.put((dataset.digest, plan), result)
            for point in by_plan[plan]:
                done += 1
                if on_point is not None:
                    on_point(replace(point, result=result))
        report("Points finished", done, total)

    report("Points finished", done, total)
    by_model: dict[Plan, list[Plan]] = defaultdict(list)
    for plan, (first, *_) in by_plan.items():
        if isinstance(known := first.result or _finished.find((dataset.digest, plan)), Outcome | Lacking):
            finish([plan], [known])
        else:
            later = () if plan.tuned else METHODS[plan.method].at_prediction
            trained = {name: value for name, value in plan.params.items() if name not in later}
            by_model[replace(plan, params=trained)].append(plan)
    _run(dataset, deque(by_model.values()), finish, cluster, n_jobs)
    return [replace(point, result=results[point.plan]) for point in points]


def _run(
    dataset: Dataset,
    tasks: deque[list[Plan]],
    finish: Callable[..., None],
    cluster: str | None,
    n_jobs: int | None,
) -> None:
    """Work here while the rest looks short, and then on every core that memory allows."""
    size = dataset.features.nbytes + (0 if dataset.kernel is None else dataset.kernel.nbytes)
    n_jobs = min(n_jobs or cpu_count(), psutil.virtual_memory().available // 2 // (PROCESS_BYTES + 8 * size))
    start, done = time.monotonic(), 0
    while tasks and not cluster:
        # The first fit also loads the solvers, so the pace so far is trusted only three times as far ahead.
        seconds_left = (time.monotonic() - start) * min(3, len(tasks) / max(done, 1))
        if min(n_jobs, len(tasks)) > 1 and seconds_left > SECONDS_WORTH_PROCESSES:
            break
        with monitor():
            found = outcomes_of(tasks[0], dataset)
        finish(tasks.popleft(), found)
        done += 1
    if tasks:
        bare, keyed = replace(dataset, media=None, skipped=[]), ((plans, plans) for plans in tasks)
        n_jobs = min(n_jobs, len(tasks))
        finished = run_all(outcomes_of, keyed, bare, cluster=cluster or None, n_jobs=n_jobs, processes=True)
        with closing(finished):
            for plans, found in finished:
                finish(plans, found)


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
        """The seed and outcome of each finished run of one method under one condition."""
        return [
            (point.plan.seed, point.result)
            for point in self.points
            if (point.plan.method, point.condition) == (method, condition)
            and isinstance(point.result, Outcome)
        ]

    def problems(self) -> list[str]:
        """A sentence for each distinct reason why points are missing, or may not be a method's best."""
        results = {point.plan: point.result for point in self.points}
        lacking = dict.fromkeys(result.reason for result in results.values() if isinstance(result, Lacking))
        counts: Counter[tuple[str, str, str]] = Counter()
        for plan, result in results.items():
            title = METHODS[plan.method].title
            if isinstance(result, Outcome) and not result.converged:
                counts[title, "reached its iteration limit", "Those results are kept."] += 1
            elif isinstance(result, Failure) and not isinstance(result, Lacking):
                counts[title, "failed", result.reason] += 1
        said = (f"{title} {what} in {count(n, 'fit')}. {why}" for (title, what, why), n in counts.items())
        return [*lacking, *said]

    def _table(self, condition: str) -> pd.DataFrame:
        rows: list[tuple[Any, ...]] = []
        for point in self.points:
            which = (point.plan.method, point.condition, point.plan.seed)
            if isinstance(result := point.result, Outcome):
                rows.append((*which, result.accuracy, result.seconds, result.n_train, ""))
            elif result is not None:
                rows.append((*which, None, None, None, result.reason))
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

    def gain(self, method: str, conditions: Sequence[Any], against: str = TUNED_SVM) -> Gain | None:
        """How much more accurate one method is than another, in the mean over the conditions.

        It counts the seeds that both finished under all the conditions, and is None without any.
        """
        found = [[dict(self.outcomes(name, each)) for name in (method, against)] for each in conditions]
        seeds = sorted(set.intersection(*(set(side) for pair in found for side in pair)))
        pairs = [[(ours[seed], theirs[seed]) for seed in seeds] for ours, theirs in found]
        return gain_of(pairs) if seeds else None

    def with_gains(self, table: pd.DataFrame, condition: str) -> pd.DataFrame:
        """Add to each row its method's gain over the tuned SVM in points, the interval, and the verdict."""
        keys = list(zip(table["method"], table[condition], strict=True))
        found = {
            key: gain for key in set(keys) if key[0] != TUNED_SVM and (gain := self.gain(key[0], [key[1]]))
        }
        rows = [
            (*astuple(found[key].difference), found[key].verdict) if key in found else _NO_GAIN
            for key in keys
        ]
        return table.join(pd.DataFrame(rows, table.index, ["gain", "gain_low", "gain_high", "against_svm"]))
