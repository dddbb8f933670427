"""The versions of a data set that experiments train on: other domains, more noise, fewer samples."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np
from sklearn.utils.extmath import randomized_svd

from wsdg.data.dataset import NO_LABEL, OFF_TOPIC, Dataset
from wsdg.data.noise import inject_noise
from wsdg.support.arrays import Array, encode, groups, unit_rows
from wsdg.support.errors import SettingsError
from wsdg.training.splits import known_domains, needs_holdout, with_holdout, wrong_rows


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


def _corrected(dataset: Dataset) -> Dataset:
    """Give each training row its true label, and leave out those of no class."""
    if dataset.true_labels is None:
        raise SettingsError("The true labels are not known, so the wrong ones cannot be corrected.")
    labels = np.where(dataset.test_mask, dataset.labels, dataset.true_labels)
    kept = dataset.test_mask | np.isin(labels, dataset.classes)
    return replace(dataset, labels=labels, bags=None).take(kept)


def _class_rows(dataset: Dataset) -> list[Array]:
    """The training rows of each class."""
    training = np.flatnonzero(~dataset.test_mask)
    return [training[rows] for rows in groups(encode(dataset.labels[training])[1])]


def _keeping(dataset: Dataset, training: list[Array], test: Array) -> Dataset:
    return dataset.take(np.sort(np.concatenate([*training, test])))


def _with_gap(dataset: Dataset, gap: str, is_held_out: bool, rng: np.random.Generator) -> Dataset:
    """Keep half of each class: the half nearest the test set's style, any half, or the farthest half.

    Style is the direction from the training rows' mean to the test rows'. A held-out part has no style of
    its own, so there it is the direction in which the classes vary most, and only the half of the test
    rows at one end of it is kept.
    """
    X, classes, test = unit_rows(dataset.features), _class_rows(dataset), np.flatnonzero(dataset.test_mask)
    if is_held_out:
        residuals = np.vstack([X[rows] - X[rows].mean(axis=0) for rows in classes])
        style = X @ randomized_svd(residuals, 1, random_state=0)[2][0]
        by_class = (test[rows] for rows in groups(encode(dataset.labels[test])[1]))
        test = np.concatenate([_top_half(rows, style) for rows in by_class])
    else:
        style = X @ (X[test].mean(axis=0) - X[~dataset.test_mask].mean(axis=0))
    preference = {"small": style, "medium": rng.random(len(X)), "large": -style}[gap]
    return _keeping(dataset, [_top_half(rows, preference) for rows in classes], test)


def _top_half(rows: Array, scores: Array) -> Array:
    return rows[np.argsort(-scores[rows], kind="stable")[: -(-len(rows) // 2)]]


def _laid_out(dataset: Dataset, layout: str, rng: np.random.Generator) -> Dataset:
    """Reorder each class, so that bags cut by rank share its known wrong labels evenly or hold them apart."""
    is_wrong, order = wrong_rows(dataset), np.arange(len(dataset))
    for rows in _class_rows(dataset):
        sides = [rng.permutation(rows[is_wrong[rows] == side]) for side in (False, True)]
        depth = np.concatenate([(np.arange(len(side)) + 0.5) / max(len(side), 1) for side in sides])
        order[rows] = np.concatenate(sides)[np.argsort(depth) if layout == "even" else slice(None)]
    return replace(dataset, bags=None).take(order)


@dataclass(frozen=True)
class Scenario:
    """How a run's data differs from the data as loaded. Only the split and the gap change the test rows.

    Attributes
    ----------
    noise : float
        The share of training labels to make wrong, on top of those that already are.
    n_samples : int or None
        How many training rows to keep.
    rebag : bool
        Set the data's own bags aside, so that the method cuts its own.
    corrected : bool
        Train on the true labels.
    gap : {"small", "medium", "large"} or None
        Keep half of each class, by how far its style is from the test set's.
    per_class : int or None
        The most training rows to keep of a class.
    layout : {"even", "together"} or None
        How the known wrong labels fall into bags.
    """

    split: Split | None = None
    noise: float = 0.0
    n_samples: int | None = None
    rebag: bool = False
    corrected: bool = False
    gap: Literal["small", "medium", "large"] | None = None
    per_class: int | None = None
    layout: Literal["even", "together"] | None = None

    def apply(self, dataset: Dataset, seed: int) -> Dataset:
        """Make this version, with a test set. The seed draws the noise, the subsample and the order."""
        is_held_out, rng = self.split is None and needs_holdout(dataset), np.random.default_rng(seed)
        dataset = with_holdout(dataset) if self.split is None else _by_domain(dataset, self.split)
        if self.gap is not None:
            dataset = _with_gap(dataset, self.gap, is_held_out, rng)
        if self.corrected:
            dataset = _corrected(dataset)
        if self.n_samples is not None:
            dataset = _subsample(dataset, self.n_samples, seed)
        if self.noise:
            dataset = inject_noise(dataset, self.noise, "uniform", random_state=seed)
        if self.per_class is not None:
            drawn = [rng.permutation(rows)[: self.per_class] for rows in _class_rows(dataset)]
            dataset = _keeping(replace(dataset, bags=None), drawn, np.flatnonzero(dataset.test_mask))
        if self.layout is not None:
            dataset = _laid_out(dataset, self.layout, rng)
        return replace(dataset, bags=None) if self.rebag else dataset
