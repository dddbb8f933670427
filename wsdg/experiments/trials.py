"""One method, trained once on one version of the data: the unit of work of sweeps and comparisons."""

import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from wsdg.arrays import Array, encode, unit_rows
from wsdg.data.dataset import Dataset
from wsdg.domains.discovery import discover_domains
from wsdg.domains.space import MAX_MATRIX_SAMPLES
from wsdg.experiments.scenarios import Scenario
from wsdg.kernels import mean_gamma, rbf
from wsdg.memo import Memo
from wsdg.methods import METHODS, make_method
from wsdg.models.base import Classifier
from wsdg.models.lre import LRESVM
from wsdg.models.wsdg import WSDG
from wsdg.threads import one_thread
from wsdg.training.runs import accuracy_of, configure, fit_bare, is_precomputed, predict_test
from wsdg.training.tuning import tune

T = TypeVar("T")
Settings = tuple[tuple[str, Any], ...]
Fit = tuple[Classifier, Array, float]  # the model, its test predictions and its training time
MAX_SHARED_KERNEL_CELLS = 12_000_000

_warm: set[str] = set()


@dataclass(frozen=True)
class Trial:
    """Everything that decides a result, besides the data. Make one with :func:`make_trial`."""

    method: str
    params: Settings
    seed: int
    scenario: Scenario
    tuned: bool = False


def make_trial(
    method: str, params: dict[str, Any], seed: int, scenario: Scenario, tuned: bool = False
) -> Trial:
    """Leave out the settings that are at their default, so that equal work is always an equal trial."""
    make_method(method, **params)  # refuses a setting that the method does not have
    defaults = make_method(method).get_params()
    # An explicit kernel counts even at its default: it sets the data's own kernel aside.
    changed = {key: value for key, value in params.items() if key == "kernel" or value != defaults[key]}
    return Trial(method, tuple(sorted(changed.items())), seed, scenario, tuned)


@dataclass(frozen=True, eq=False)
class Outcome:
    """How a trial did on its test rows.

    Attributes
    ----------
    seconds : float
        Processor time of the training, on one core, including any part shared with other trials.
    classes : tuple of str
        Every class that was given or predicted on the test rows.
    class_counts : array of shape (n_classes,)
        How many test rows each has.
    mistakes : array of shape (n_wrong, 3)
        Each wrong test sample's row in the loaded data, its class and the predicted class.
    chosen : tuple of (name, value)
        The settings that tuning changed.
    """

    accuracy: float
    seconds: float
    n_train: int
    classes: tuple[str, ...]
    class_counts: Array
    mistakes: Array
    converged: bool
    chosen: Settings

    @property
    def class_accuracy(self) -> dict[str, float]:
        """The accuracy on each class that has test rows."""
        wrong = np.bincount(self.mistakes[:, 1], minlength=len(self.classes))
        counted = zip(self.classes, wrong, self.class_counts, strict=True)
        return {name: float(1 - errors / count) for name, errors, count in counted if count}


class Workbench:
    """The data, and what its trials have in common: versions of the data, kernels, domains and models.

    Each worker gets a copy and fills it for itself.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = replace(dataset, media=None, skipped=[], warnings=[])
        self._rows = {name: row for row, name in enumerate(dataset.ids.tolist())}
        self._versions: Memo[Dataset] = Memo(1)
        self._kernels: Memo[tuple[Any, float]] = Memo(1)
        self._domains: Memo[tuple[Any, float]] = Memo(32)
        self._models: Memo[tuple[Any, float]] = Memo(1)

    def __reduce__(self) -> tuple[Any, ...]:
        return Workbench, (self.dataset,)

    def run(self, trial: Trial) -> Outcome:
        """Train and score. One thread does the arithmetic, so that sums round alike on every worker."""
        with one_thread():
            version = (trial.scenario, trial.seed if trial.scenario.is_random else 0)
            data = self._versions.get(version, lambda: trial.scenario.apply(self.dataset, trial.seed))
            _warm_up(data, trial.method)
            params = dict(trial.params)
            chosen = tune(data.train, trial.method, params, trial.seed) if trial.tuned else {}
            model, predictions, seconds = self._fit(data, version, trial.method, params | chosen, trial.seed)
        converged = bool(getattr(model, "converged_", True))
        accuracy, details = accuracy_of(predictions, data.test.labels), self._mistakes(data, predictions)
        return Outcome(accuracy, seconds, len(data.train), *details, converged, tuple(chosen.items()))

    def _fit(self, data: Dataset, version: Hashable, method: str, params: dict[str, Any], seed: int) -> Fit:
        planned = configure(data, method, params, seed)
        if isinstance(planned, WSDG):
            return self._fit_wsdg(data, version, planned, method, params, seed)
        if type(planned) is LRESVM:  # K matters only in prediction
            others = {name: value for name, value in params.items() if name != "top_k"}
            key = (version, method, tuple(sorted(others.items())), seed)
            fitted, seconds = self._models.get(key, partial(_timed, fit_bare, data, method, others, seed))
            model = copy(fitted).set_params(top_k=planned.top_k)
        else:
            model, seconds = _timed(fit_bare, data, method, params, seed)
        return model, predict_test(model, data), seconds

    def _fit_wsdg(
        self, data: Dataset, version: Hashable, planned: WSDG, method: str, params: dict[str, Any], seed: int
    ) -> Fit:
        weights, seconds = None, 0.0
        space = (version, planned.kernel, planned.normalize)
        if "domain_weights" in METHODS[method].uses:
            key = (space, planned.n_domains, planned.discovery, planned.random_state)
            weights, seconds = self._domains.get(key, partial(_timed, _discover, data.train, planned))
        if not _shares_kernel(data, planned):
            model, own = _timed(fit_bare, data, method, params, seed, domain_weights=weights)
            return model, predict_test(model, data), seconds + own
        (training, test_rows), shared = self._kernels.get(space, partial(_timed, _kernel, data, planned))
        params = params | {"kernel": "precomputed"}
        model, own = _timed(fit_bare, training, method, params, seed, domain_weights=weights)
        return model, model.predict(test_rows), seconds + shared + own

    def _mistakes(self, data: Dataset, predictions: Array) -> tuple[tuple[str, ...], Array, Array]:
        scored = data.test.labels != ""
        ids, given, predicted = data.test.ids[scored], data.test.labels[scored], predictions[scored]
        classes, codes = encode([*given.tolist(), *predicted.tolist()])
        codes, wrong = codes.reshape(2, -1), given != predicted
        rows = np.array([self._rows[name] for name in ids[wrong].tolist()], dtype=np.intp)
        mistakes = np.column_stack([rows, codes[:, wrong].T]).astype(np.int32)
        return tuple(classes), np.bincount(codes[0], minlength=len(classes)), mistakes


def _timed(work: Callable[..., T], *args: Any, **keywords: Any) -> tuple[T, float]:
    """The thread's own processor time does not grow when other trials or visitors share its core."""
    start = time.thread_time()
    return work(*args, **keywords), time.thread_time() - start


def _warm_up(data: Dataset, method: str) -> None:
    """Fit on a few rows, once a process, so that no trial's time includes loading compiled code."""
    if method in _warm:
        return
    sides = (np.flatnonzero(~data.test_mask & (data.labels == name)) for name in data.train.classes[:2])
    rows = [side[:: max(1, len(side) // 10)] for side in (*sides, np.flatnonzero(data.test_mask))]
    with suppress(ValueError):  # too few rows for this method; the trial itself will say if anything is wrong
        fit_bare(data.take(np.concatenate(rows)), method, None, 0)
    _warm.add(method)


def _discover(training: Dataset, planned: WSDG) -> Array:
    return discover_domains(
        training.kernel if is_precomputed(planned) else training.features,
        training.labels,
        planned.n_domains,
        planned.discovery,
        kernel=planned.kernel,
        normalize=planned.normalize,
        random_state=planned.random_state,
    ).weights


def _shares_kernel(data: Dataset, planned: WSDG) -> bool:
    """The linear kernel of narrow features is quicker to form again than to check."""
    n_train = len(data.train)
    is_costly = planned.kernel == "rbf" or (planned.kernel == "linear" and data.features.shape[1] > n_train)
    return is_costly and n_train <= MAX_MATRIX_SAMPLES and n_train * len(data) <= MAX_SHARED_KERNEL_CELLS


def _kernel(data: Dataset, planned: WSDG) -> tuple[Dataset, Array]:
    """The training rows with their kernel, and the kernel between the test rows and them."""
    X = unit_rows(data.features) if planned.normalize else data.features
    gamma = mean_gamma(X[~data.test_mask])
    X = X.astype(np.float64)
    basis = X[~data.test_mask]
    K = X @ basis.T if planned.kernel == "linear" else rbf(X, basis, gamma)
    return replace(data.train, kernel=K[~data.test_mask]), K[data.test_mask]
