"""Which rows train and which test."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from wsdg.data.dataset import NO_LABEL, NOT_GIVEN, Dataset
from wsdg.similarity.versions import version_codes
from wsdg.support.arrays import Array, encode, groups
from wsdg.support.errors import DataError

HOLDOUT_SHARE = 0.25
_TRAINS = -1
_TOO_FEW = "Every class has one distinct sample, so none can be held out. Add samples or a test set."

_splits: WeakKeyDictionary[Dataset, Dataset] = WeakKeyDictionary()


def training_rows(dataset: Dataset) -> Dataset:
    """The labelled training rows, which a fitted model's per-sample results follow."""
    labelled = dataset.train.labels != NO_LABEL
    return dataset.train if labelled.all() else dataset.train.take(labelled)


def needs_holdout(dataset: Dataset) -> bool:
    """Whether the data has no labelled test row to score on."""
    return not (dataset.labels[dataset.test_mask] != NO_LABEL).any()


def known_domains(dataset: Dataset) -> list[str]:
    """The data's real domains, sorted; none where they are unknown."""
    return [] if dataset.domains is None else sorted(set(dataset.domains.tolist()) - {NOT_GIVEN})


def wrong_rows(dataset: Dataset) -> Array:
    """Which samples are known to be labelled wrongly; none where the truth is unknown."""
    return dataset.labels != (dataset.labels if dataset.true_labels is None else dataset.true_labels)


def _untrainable(dataset: Dataset) -> Array:
    mask = dataset.test_mask | (dataset.labels == NO_LABEL)
    if mask.all():
        raise DataError("The data has no labelled training samples. Give each training sample a class.")
    return mask


def _set_aside(dataset: Dataset, is_test: Array) -> Dataset:
    return dataset if np.array_equal(is_test, dataset.test_mask) else dataset.with_split(is_test)


def _assign_parts(samples: Dataset, seed: int, parts_for: Callable[[int], Array]) -> Array:
    """Shuffle each class and give its samples the parts that ``parts_for`` lists; ``_TRAINS`` is no part.

    Copies and versions of a sample count once and share a part, or a model would be tested on what it saw.
    """
    _, firsts, version_of = np.unique(version_codes(samples), return_index=True, return_inverse=True)
    rng, codes, part = np.random.default_rng(seed), encode(samples.labels)[1], np.full(len(samples), _TRAINS)
    is_first = np.isin(np.arange(len(samples)), firsts)
    for rows in groups(codes):
        if len(rows := rows[is_first[rows]]) > 1:
            part[rng.permutation(rows)] = parts_for(len(rows))
    part = part[firsts[version_of]]
    for rows in groups(codes):
        if np.ptp(part[rows]) == 0 and part[rows[0]] != _TRAINS:  # every class must train
            part[np.isin(version_of, version_of[rows])] = _TRAINS
    return part


def _quarter(size: int) -> Array:
    return np.where(np.arange(size) < max(1, round(HOLDOUT_SHARE * size)), 0, _TRAINS)


def folds_of(samples: Dataset, count: int, seed: int) -> list[Array]:
    """Masks that hold out each labelled sample once. A class of one sample is always trained on."""
    part = _assign_parts(samples, seed, lambda size: np.arange(size) % count)
    if part.max() == _TRAINS:
        raise DataError(_TOO_FEW)
    return [part == number for number in range(part.max() + 1)]


def with_holdout(dataset: Dataset) -> Dataset:
    """The split that :func:`train` uses, the same at every call.

    That is the data's own, or else a quarter of each class held out, with versions on one side. Rows
    without a label join the test side, where they serve as target data and are not scored.
    """
    if dataset in _splits:
        return _splits[dataset]
    is_test = _untrainable(dataset)
    if needs_holdout(dataset):
        held = _assign_parts(training_rows(dataset), 0, _quarter) != _TRAINS
        if not held.any():
            raise DataError(_TOO_FEW)
        is_test[~is_test] = held
    split = _set_aside(dataset, is_test)
    if split is not dataset:
        _splits[dataset] = split
    return split


def without_holdout(dataset: Dataset) -> Dataset:
    """The data with every labelled training row left in training."""
    return _set_aside(dataset, _untrainable(dataset))
