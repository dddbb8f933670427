"""Which rows train and which test."""

from weakref import WeakKeyDictionary

import numpy as np

from wsdg.arrays import Array, encode, groups
from wsdg.data.dataset import NO_LABEL, NOT_GIVEN, Dataset
from wsdg.errors import DataError

HOLDOUT_SHARE = 0.25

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


def _untrainable(dataset: Dataset) -> Array:
    mask = dataset.test_mask | (dataset.labels == NO_LABEL)
    if mask.all():
        raise DataError("The data has no labelled training samples. Give each training sample a class.")
    return mask


def _set_aside(dataset: Dataset, is_test: Array) -> Dataset:
    return dataset if np.array_equal(is_test, dataset.test_mask) else dataset.with_split(is_test)


def _holdout_mask(labels: Array) -> Array:
    """Draw a quarter of each class. A class of one sample stays in training."""
    rng = np.random.default_rng(0)
    mask = np.zeros(len(labels), dtype=bool)
    for rows in groups(encode(labels)[1]):
        count = max(1, round(HOLDOUT_SHARE * len(rows))) if len(rows) > 1 else 0
        mask[rng.permutation(rows)[:count]] = True
    return mask


def with_holdout(dataset: Dataset) -> Dataset:
    """The split that :func:`train` uses, the same at every call.

    That is the data's own, or else a quarter of each class held out. Rows without a label join the test
    side, where they serve as target data and are not scored.
    """
    if dataset in _splits:
        return _splits[dataset]
    is_test = _untrainable(dataset)
    if needs_holdout(dataset):
        held = _holdout_mask(dataset.labels[~is_test])
        if not held.any():
            raise DataError("Every class has one sample, so none can be held out. Add samples or a test set.")
        is_test[~is_test] = held
    split = _set_aside(dataset, is_test)
    if split is not dataset:
        _splits[dataset] = split
    return split


def without_holdout(dataset: Dataset) -> Dataset:
    """The data with every labelled training row left in training."""
    return _set_aside(dataset, _untrainable(dataset))
