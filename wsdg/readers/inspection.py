"""What a user should know about a data set before training on it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from wsdg.data.dataset import NO_LABEL, Dataset
from wsdg.data.feature_scales import find_scaling
from wsdg.readers.labels import MAYBE_MISSING
from wsdg.similarity.copies import SCOPES, copies_by_scope, exact_codes
from wsdg.support.wording import count, some

_SMALL_CLASS = 5
_MOST_FOR_COPIES = 100_000  # beyond this the search takes longer than the load, and is left to cleaning


def inspect(dataset: Dataset) -> Iterator[str]:
    """Every warning about a labelled data set."""
    if len(loose := dataset.ids[dataset.labels == NO_LABEL]):
        yield (
            f"Unlabelled, and so in neither the training nor the test set: {count(len(loose), 'sample')}, "
            f"{some(loose, 3)}. A trained model can predict them."
        )
    yield from _class_warnings(dataset)
    yield from _label_warnings(dataset.classes)
    yield from _unit_warnings(dataset)
    yield from _copy_warnings(dataset)


def _label_warnings(classes: list[str]) -> Iterator[str]:
    """Labels that may list several classes, or stand for none."""
    parts = {name: set(re.split(r"\s*[;|,+/&]\s*", name)) for name in classes}
    uses = Counter(part for found in parts.values() for part in found)
    several = [
        name
        for name, found in parts.items()
        if (len(found) > 1 and (";" in name or "|" in name or all(uses[part] > 1 for part in found)))
        or (len(words := name.split()) > 1 and all(word in parts for word in words))
    ]
    if several:
        yield (
            f"Some labels look like several labels in one: {some(several)}. A sample has one class, so each "
            "was read as a class of its own. Keep one label for each sample, or remove those rows."
        )
    is_marked = "-1" in parts and len(classes) > 2 and all(name.isdigit() for name in classes if name != "-1")
    if doubtful := [name for name in classes if name in MAYBE_MISSING or (is_marked and name == "-1")]:
        yield f"{some(doubtful)} was read as a class. If it marks a missing label, leave those cells empty."


def _unit_warnings(dataset: Dataset) -> Iterator[str]:
    if (
        dataset.encoder is None
        and dataset.kernel is None
        and (scaling := find_scaling(dataset.features)) is not None
    ):
        names = dataset.feature_names or [f"feature {number + 1}" for number in range(scaling.shape[1])]
        sizes = np.hypot(*scaling)
        large, small = (f"'{names[at]}' (about {sizes[at]:,.3g})" for at in (sizes.argmax(), sizes.argmin()))
        yield (
            f"The columns seem to be in different units, from {small} to {large}. Models "
            "therefore standardise each column by its training rows, and scale new data in the same way."
        )


def _class_warnings(dataset: Dataset) -> Iterator[str]:
    """Classes that are too few, too small, spelled twice, or only in the test set."""
    sizes = dataset.class_sizes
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


def _copy_warnings(dataset: Dataset) -> Iterator[str]:
    if len(dataset) > _MOST_FOR_COPIES:
        found, kind = copies_by_scope(dataset, exact_codes(dataset)), "exact duplicates"
    else:
        found, kind = copies_by_scope(dataset), "copies (exact or near duplicates)"
    for scope, sets in found.items():
        yield (
            f"{count(len(sets), 'set')} of {kind} {scope}"
            f"{', such as' if len(sets) > 1 else ':'} {some(dataset.ids[sets[0]], 3)}. {SCOPES[scope]}"
        )
