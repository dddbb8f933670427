"""The versions of a data set that experiments train on: other domains, more noise, fewer samples."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from wsdg.arrays import Array, encode, groups
from wsdg.data.dataset import NO_LABEL, OFF_TOPIC, Dataset
from wsdg.data.noise import inject_noise
from wsdg.errors import SettingsError
from wsdg.training.splits import known_domains, with_holdout


@dataclass(frozen=True)
class Split:
    """Train on the ``source`` domains and test on the ``target`` domains, whatever the data's own split."""

    source: tuple[str, ...]
    target: tuple[str, ...]


def _require_domains(dataset: Dataset) -> list[str]:
    domains = known_domains(dataset)
    if len(domains) < 2:
        raise SettingsError(
            "Splitting by domain needs two or more known domains. Load data with a domain folder or column."
        )
    return domains


def leave_one_out(dataset: Dataset) -> tuple[Split, ...]:
    """Each domain in turn as the target of all the others."""
    domains = _require_domains(dataset)
    return tuple(Split(tuple(name for name in domains if name != left), (left,)) for left in domains)


def check_split(dataset: Dataset, split: Split) -> None:
    """Refuse a split that names an unknown domain, leaves a side empty or tests on its own source."""
    domains = _require_domains(dataset)
    if unknown := [name for name in (*split.source, *split.target) if name not in domains]:
        raise SettingsError(f"The data has no domain '{unknown[0]}'. Its domains are {', '.join(domains)}.")
    if not split.source or not split.target:
        raise SettingsError("Choose at least one source domain and one target domain.")
    if both := set(split.source) & set(split.target):
        raise SettingsError(f"'{min(both)}' is both source and target. Put it on one side only.")


@lru_cache(maxsize=1)  # the runs of one split follow each other, and clips need a new codebook for it
def _by_domain(dataset: Dataset, split: Split) -> Dataset:
    """Target rows may have been noisy training rows, so they are scored by the truth where it is known."""
    assert dataset.domains is not None
    is_source, is_target = np.isin(dataset.domains, split.source), np.isin(dataset.domains, split.target)
    if dataset.true_labels is not None and (dataset.true_labels[is_target] != OFF_TOPIC).any():
        was_training = is_target & ~dataset.test_mask
        dataset = replace(dataset, labels=np.where(was_training, dataset.true_labels, dataset.labels))
    kept = is_target | (is_source & (dataset.labels != NO_LABEL))
    if not (dataset.labels[is_target] != NO_LABEL).any():
        raise SettingsError(f"{', '.join(split.target)} has no labelled samples to test on. Choose another.")
    return dataset.take(kept).with_split(is_target[kept])


def _subsample(dataset: Dataset, n_samples: int, seed: int) -> Dataset:
    """Keep that many training rows, the same share of each class and whole bags first.

    For one seed, a smaller sample is part of each larger one.
    """
    training, rng = dataset.train, np.random.default_rng(seed)
    if n_samples > len(training):
        raise SettingsError(f"The data has {len(training)} training samples, fewer than {n_samples}.")
    bags: Array = np.arange(len(training)) if training.bags is None else encode(training.bags)[1]
    turn = rng.permutation(bags.max() + 1)[bags]
    depth = np.empty(len(training))
    for rows in groups(encode(training.labels)[1]):
        depth[rows[np.argsort(turn[rows], kind="stable")]] = np.arange(len(rows)) / len(rows)
    kept = dataset.test_mask.copy()
    kept[np.flatnonzero(~kept)[np.argsort(depth, kind="stable")[:n_samples]]] = True
    return dataset.take(kept)


@dataclass(frozen=True)
class Scenario:
    """How a run's data differs from the data as loaded. Only the split ever changes the test rows.

    Attributes
    ----------
    noise : float
        The share of training labels to make wrong, on top of those that already are.
    n_samples : int or None
        How many training rows to keep.
    rebag : bool
        Set the data's own bags aside, so that the method cuts its own.
    """

    split: Split | None = None
    noise: float = 0.0
    n_samples: int | None = None
    rebag: bool = False

    def apply(self, dataset: Dataset, seed: int) -> Dataset:
        """Make this version, with a test set. The seed draws the noise and the subsample."""
        dataset = with_holdout(dataset) if self.split is None else _by_domain(dataset, self.split)
        if self.n_samples is not None:
            dataset = _subsample(dataset, self.n_samples, seed)
        if self.noise:
            dataset = inject_noise(dataset, self.noise, "uniform", random_state=seed)
        return replace(dataset, bags=None) if self.rebag else dataset
