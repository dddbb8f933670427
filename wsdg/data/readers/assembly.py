"""From the rows that were read to a Dataset: drop the unusable, encode the pictures, add the warnings."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from wsdg.arrays import Array
from wsdg.data.dataset import Dataset
from wsdg.data.inspection import class_warnings, duplicate_warnings
from wsdg.data.media import SourceMedia
from wsdg.data.readers.columns import ColumnError, split_named
from wsdg.data.readers.samples import Samples, count, some
from wsdg.data.readers.sources import natural_key
from wsdg.errors import DataError


def assemble(
    samples: Samples, encoder: str, *, labelled: bool = True, cluster: str | None = None, codebook: Any = None
) -> Dataset:
    """Build the data set. ``samples`` is used up."""
    _factor_kernel(samples)
    _scale_kernel(samples)
    classes_found = set(samples.columns["label"].tolist())
    if labelled:
        _share_bag_labels(samples)
        _skip(samples, samples.columns["label"] == "", "has no label", "without a label")
    _settle_splits(samples)
    extras = {"encoder": samples.encoder}
    if samples.files:
        extras = _encode(samples, encoder, cluster, codebook)
    else:
        is_bad = np.asarray(~np.isfinite(samples.columns["features"]).all(axis=1))
        _skip(samples, is_bad, "a feature is missing or not a number", "with NaN or other non-numbers")
    _require_rows(samples)
    dataset = _dataset(samples, extras)
    if not labelled:
        return dataset
    if dataset.test_mask.all():
        raise DataError(f"'{samples.name}' has test samples only. Add training samples, or drop the split.")
    warnings = [*samples.warnings, *class_warnings(dataset), *duplicate_warnings(dataset)]
    if lost := sorted(classes_found - {"", *dataset.classes}):
        warnings.append(f"Nothing could be loaded for the classes {some(lost)}.")
    return replace(dataset, warnings=warnings)


def _dataset(samples: Samples, extras: dict[str, Any]) -> Dataset:
    columns = samples.columns
    filled = {role: column for role, column in columns.items() if role != "features" and (column != "").any()}
    is_test = samples.text("split") == "test"
    return Dataset(
        ids=columns["id"],
        features=columns["features"],
        labels=columns["label"],
        bags=filled.get("bag"),
        domains=filled.get("domain"),
        texts=filled.get("text"),
        true_labels=filled.get("true_label"),
        is_test=is_test if is_test.any() else None,
        kernel=samples.kernel,
        name=samples.name,
        description=" ".join(samples.notes),
        skipped=sorted(samples.skipped, key=lambda entry: natural_key(entry[0])),
        warnings=samples.warnings,
        reading=samples.reading,
        feature_names=samples.feature_names,
        roles={role: name for role, name in samples.choice.roles.items() if name} if samples.choice else None,
        **extras,
    )


def _skip(samples: Samples, rows: Array, reason: str, described: str) -> None:
    if rows.any():
        names = some(samples.columns["id"][rows])
        samples.warnings.append(f"Skipped {count(int(rows.sum()), 'row')} {described}: {names}.")
        samples.skip(np.where(rows, reason, ""))


def _require_rows(samples: Samples) -> None:
    if not len(samples):
        first = {reason: name for name, reason in reversed(samples.skipped)}
        reasons = "; ".join(f"'{name}': {reason}" for reason, name in list(first.items())[:3])
        raise DataError(f"Nothing in '{samples.name}' can be loaded. {reasons}.")


def _share_bag_labels(samples: Samples) -> None:
    """A label that is typed once for a bag, as in a merged cell, holds for the whole bag."""
    labels, bags = samples.columns["label"], samples.text("bag")
    given = defaultdict(set)
    for bag, label in zip(bags.tolist(), labels.tolist(), strict=True):
        if bag and label:
            given[bag].add(label)
    rows = [row for row in np.flatnonzero(labels == "") if len(given.get(bags[row], ())) == 1]
    if rows:
        labels[rows] = [next(iter(given[bag])) for bag in bags[rows]]
        samples.warnings.append(f"{count(len(rows), 'row')} without a label took the label of their bag.")


def _settle_splits(samples: Samples) -> None:
    """Leave only 'train' and 'test'. Validation rows are the test set where there is no other."""
    if "split" not in samples.columns:
        return
    given = samples.columns["split"]
    meaning = {value: split_named(value) if value else "train" for value in set(given.tolist())}
    if unknown := sorted(value for value, split in meaning.items() if split is None):
        raise ColumnError(
            f"The split of '{samples.name}' has the values {some(unknown)}. Use train, test or validation, "
            "or leave the column out with columns={'split': None}.",
            samples.choice,
        )
    if "validation" in meaning.values():
        side = "train" if "test" in meaning.values() else "test"
        meaning = {value: side if split == "validation" else split for value, split in meaning.items()}
        role = "join the training set, as there is a test set" if side == "train" else "are the test set"
        samples.warnings.append(f"The validation samples {role}.")
    samples.columns["split"] = np.array([meaning[value] for value in given.tolist()], dtype=str)


def _encode(samples: Samples, encoder: str, cluster: str | None, codebook: Any) -> dict[str, Any]:
    from wsdg.features.embed import embed
    from wsdg.features.encoders import get_encoder

    _require_rows(samples)
    files = [(name, samples.files[name]) for name in samples.columns["id"].tolist()]
    found = embed(
        files,
        get_encoder(encoder),
        cluster=cluster,
        codebook=codebook,
        is_test=samples.text("split") == "test",
    )
    samples.skipped += found.skipped
    samples.warnings += found.warnings
    samples.keep(found.kept)
    samples.columns["features"], samples.kernel = found.features, found.kernel
    media = SourceMedia(dict(files[position] for position in found.kept), found.thumbnails)
    extras = {"encoder": found.encoder, "codebook": found.codebook, "descriptors": found.descriptors}
    return extras | {"media": media, "digests": np.array(found.digests, dtype=str)}


def _factor_kernel(samples: Samples) -> None:
    """Check a kernel, complete one given against the training rows only, and derive features if need be."""
    if samples.kernel is None:
        features = samples.columns.get("features")
        if features is None or not _looks_like_kernel(features):
            return
        samples.kernel = samples.columns.pop("features").astype(float)
        samples.notes.append("The matrix is square and symmetric, so it was read as a kernel.")
    from wsdg.checks import check_finite, check_memory
    from wsdg.kernels import check_kernel_matrix, factor

    kernel = samples.kernel
    n_known = kernel.shape[1]
    check_finite(kernel, "The kernel's values")
    check_kernel_matrix(kernel[:n_known] if (samples.text("split")[n_known:] != "").all() else kernel)
    if not np.diagonal(kernel).any():
        raise DataError("The kernel's diagonal is zero, so it holds distances. Give exp(-distance / mean).")
    if len(kernel) == n_known and "features" in samples.columns:
        return
    check_memory(40 * len(kernel) ** 2, "Factoring the kernel", "Give features, or fewer samples.")
    vectors, back = factor(kernel[:n_known])
    new = kernel[n_known:] @ back
    if len(new):
        samples.kernel = np.hstack([kernel, np.vstack([kernel[n_known:].T, new @ new.T])])
    with np.errstate(over="ignore"):
        samples.columns.setdefault("features", np.vstack([vectors, new]).astype(np.float32))


def _scale_kernel(samples: Samples) -> None:
    """Give a kernel a diagonal of ones: what scaling rows to length one does for features."""
    if samples.kernel is None or np.allclose(samples.kernel.diagonal(), 1, atol=1e-3):
        return
    diagonal = samples.kernel.diagonal()
    lengths = np.sqrt(np.where(diagonal > 0, diagonal, 1))
    samples.kernel = samples.kernel / np.outer(lengths, lengths)
    samples.notes.append("The kernel was scaled to a diagonal of ones, which the default costs assume.")


def _looks_like_kernel(matrix: Array) -> bool:
    is_square = 3 < len(matrix) == matrix.shape[1]
    return is_square and bool(np.isfinite(matrix).all() and np.allclose(matrix, matrix.T, atol=1e-6))
