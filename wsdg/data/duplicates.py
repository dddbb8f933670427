"""Groups of samples that are the same picture, or nearly, in time linear in their number."""

import hashlib
from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from wsdg.arrays import Array, groups, unit_rows
from wsdg.data.dataset import Dataset
from wsdg.progress import report

# A pair is near when its cosine distance is this share of the usual distance to a fifth neighbour, a
# scale that suits any encoder and that a few copies of each sample do not shrink.
_NEAR = 0.07
_NEIGHBOUR = 5
_MIN_FEATURES = 32  # in fewer dimensions, samples are close by chance
_ALL_PAIRS = 4000
_BLOCK = 400
_ROUNDS = 6


def copy_codes(dataset: Dataset) -> Array:
    """Number the rows from 0 so that the copies of a sample share a number, whatever their class or split."""
    return near_codes(dataset.features, row_codes(dataset.features))


def row_codes(features: Array) -> Array:
    """Number the rows so that identical ones, and only those, share a number."""
    keys = [hashlib.blake2b(row.tobytes(), digest_size=16).digest() for row in features]
    return np.unique(np.array(keys, dtype="S16"), return_inverse=True)[1]


def repeated(codes: Array) -> list[Array]:
    """The rows of each code that occurs more than once, in order of their first row."""
    rows = np.flatnonzero(np.bincount(codes)[codes] > 1)
    found = groups(np.unique(codes[rows], return_inverse=True)[1]) if len(rows) else []
    return sorted((rows[group] for group in found), key=lambda group: group[0])


def near_codes(features: Array, exact: Array) -> Array:
    """Number the rows so that near duplicates share a number, as rows with one ``exact`` code do.

    Up to 4,000 distinct rows, every pair is compared. Beyond that, rows are compared within blocks of
    similar rows, cut afresh in each of six rounds, which finds nearly every pair.
    """
    first = np.unique(exact, return_index=True)[1]
    if features.shape[1] < _MIN_FEATURES or len(first) < 4:
        return exact
    X = features[first].astype(np.float32, copy=False)
    X /= max(float(X.max()), -float(X.min()), 1e-30)
    X = unit_rows(X - X.mean(axis=0))
    rng = np.random.default_rng(0)
    threshold = 1 - max(_NEAR * _usual_distance(X, rng), 1e-6)
    pairs = []
    for rows, others in _blocks(X, rng):
        block = X[rows]
        similarity = block @ (block if others is rows else X).T
        similarity[np.arange(len(rows)), np.arange(len(rows)) if others is rows else rows] = -1
        close = np.flatnonzero(similarity.max(axis=1) > threshold)
        pairs.append([rows[close], others[similarity[close].argmax(axis=1)]])
    ends = np.concatenate(pairs, axis=1)
    graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(len(X), len(X)))
    return connected_components(graph, directed=False)[1][exact]


def _usual_distance(X: Array, rng: np.random.Generator) -> float:
    similarity = X[rng.choice(len(X), min(len(X), 200), replace=False)] @ X.T
    place = -1 - min(_NEIGHBOUR, len(X) // 2)
    similarity.partition(place, axis=1)
    return 1 - float(np.median(similarity[:, place]))


def _blocks(X: Array, rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Yield rows and the rows to compare them with: all rows, or the very same array."""
    everything = np.arange(len(X))
    if len(X) <= _ALL_PAIRS:
        for rows in np.array_split(everything, len(X) // _BLOCK + 1):
            yield rows, everything
        return
    depth = int(np.ceil(np.log2(len(X) / _BLOCK)))
    for done in range(_ROUNDS):
        report("Looking for duplicates", done, _ROUNDS)
        ends = X[rng.choice(len(X), (2, depth), replace=False)]
        blocks = [everything]
        for position in (ends[0] - ends[1]) @ X.T:  # halve each block along the line between two samples
            blocks = [half for rows in blocks for half in np.array_split(rows[np.argsort(position[rows])], 2)]
        for rows in blocks:
            yield rows, rows
