"""What a user should know about a data set before training on it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from wsdg.arrays import Array, encode
from wsdg.data.dataset import Dataset
from wsdg.data.duplicates import near_codes, repeated, row_codes
from wsdg.data.readers.samples import count, some

_SMALL_CLASS = 5
# Where a group of duplicates lies, worst first, and what follows from it.
SCOPES = {
    "across train and test": "They flatter the test accuracy.",
    "across classes": "One label in each group may be wrong.",
    "within a class": "Most methods count them more than once.",
    "within the test set": "They count more than once in the accuracy.",
}


def class_warnings(dataset: Dataset) -> Iterator[str]:
    """Classes that are too few, too small, spelled twice, or only in the test set."""
    sizes = Counter(dataset.labels[~dataset.test_mask].tolist())
    if len(sizes) == 1:
        yield f"The training set has only one class, {some(sizes)}, and a classifier needs at least two."
    if small := [f"{name} ({size})" for name, size in sorted(sizes.items()) if size < _SMALL_CLASS]:
        yield f"Too small to learn from, with fewer than {_SMALL_CLASS} training samples: {some(small, 8)}."
    spellings = defaultdict(list)
    for name in dataset.classes:
        spellings[" ".join(name.casefold().split())].append(name)
    for names in spellings.values():
        if len(names) > 1:
            yield f"The class names {some(names)} differ only by case or spaces, and stay separate classes."
    if unseen := [name for name in dataset.classes if name not in sizes]:
        yield f"Test classes that are absent from training, and so can never be predicted: {some(unseen, 8)}."


def duplicate_warnings(dataset: Dataset) -> Iterator[str]:
    """Exact and near duplicates, by where their copies lie."""
    exact = row_codes(dataset.features) if dataset.digests is None else encode(dataset.digests)[1]
    near = [rows for rows in repeated(near_codes(dataset.features, exact)) if np.ptp(exact[rows])]
    for kind, found in (("exact", repeated(exact)), ("near", near)):
        by_scope = defaultdict(list)
        for rows in found:
            by_scope[duplicate_scope(dataset, rows)].append(rows)
        for scope, consequence in SCOPES.items():
            if sets := by_scope[scope]:
                yield (
                    f"{count(len(sets), 'group')} of {kind} duplicates {scope}"
                    f"{', such as' if len(sets) > 1 else ':'} {some(dataset.ids[sets[0]], 3)}. {consequence}"
                )


def duplicate_scope(dataset: Dataset, rows: Array) -> str:
    """The most harmful boundary that a group of duplicates crosses, in words."""
    sides = {False} if dataset.is_test is None else set(dataset.is_test[rows].tolist())
    if len(sides) > 1:
        return "across train and test"
    if len(set(dataset.labels[rows].tolist())) > 1:
        return "across classes"
    return "within the test set" if sides == {True} else "within a class"
