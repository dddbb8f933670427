"""Sets of samples that are the same, or nearly, in time and memory that grow in step with their number."""

import hashlib
from collections.abc import Callable, Iterator
from weakref import WeakKeyDictionary

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from wsdg.arrays import Array, encode, groups, unit_rows
from wsdg.data.dataset import Dataset, Media
from wsdg.features.encoders import for_clips
from wsdg.features.pictures.likeness import SKETCH_SIZE, same_picture, sketch
from wsdg.progress import report

# A pair is near when its cosine distance is this share of the usual distance to a fifth neighbour, a
# scale that suits any encoder and that a few copies of each sample do not shrink.
_NEAR = 0.07
_NEIGHBOUR = 5
_MIN_FEATURES = 32  # in fewer dimensions, samples are close by chance
_SKETCH_COSINE = 0.97  # pictures whose sketches are this close are compared pixel by pixel
_PARTNERS = 3  # of each row in a block, so that a thousand copies do not make a million pairs
_ALL_PAIRS = 4000
_BLOCK = 300
_ROUNDS = 6
_CHUNK = 8192

Vectors = Callable[[Array], Array]

_known: WeakKeyDictionary[Dataset, Array] = WeakKeyDictionary()


def copy_codes(dataset: Dataset) -> Array:
    """Number the rows from 0 so that copies, and samples that are nearly copies, share a number.

    This is the wide net, for keeping them on one side of a split. Classes and splits are ignored.
    """
    same = same_codes(dataset)
    return near_codes(dataset.features, same) if has_pictures(dataset) else same


def same_codes(dataset: Dataset) -> Array:
    """Like :func:`copy_codes`, but pictures must agree in their pixels: the narrow net, for dropping."""
    if dataset not in _known:
        exact = row_codes(dataset.features) if dataset.digests is None else encode(dataset.digests)[1]
        if dataset.media is not None and has_pictures(dataset):
            _known[dataset] = _picture_codes(dataset.media, dataset.ids, exact)
        else:
            _known[dataset] = near_codes(dataset.features, exact)
    return _known[dataset]


def has_pictures(dataset: Dataset) -> bool:
    """Whether the samples are still pictures. A clip's key frame does not stand for the clip."""
    return dataset.media is not None and not for_clips(dataset.encoder)


def row_codes(features: Array) -> Array:
    """Number the rows so that identical ones, and only those, share a number."""
    keys = [hashlib.sha256(row.tobytes()).digest()[:16] for row in features]
    return np.unique(np.array(keys, dtype="S16"), return_inverse=True)[1]


def repeated(codes: Array) -> list[Array]:
    """The rows of each code that occurs more than once, in order of their first row."""
    rows = np.flatnonzero(np.bincount(codes)[codes] > 1)
    found = groups(np.unique(codes[rows], return_inverse=True)[1]) if len(rows) else []
    return sorted((rows[group] for group in found), key=lambda group: group[0])


def near_codes(features: Array, exact: Array) -> Array:
    """Number the rows so that near duplicates share a number, as rows with one ``exact`` code do."""
    first = np.unique(exact, return_index=True)[1]
    if features.shape[1] < _MIN_FEATURES or len(first) < 4:
        return exact
    first, rng = np.sort(first), np.random.default_rng(0)
    scale = np.float32(1 / max(float(features.max()), -float(features.min()), 1e-30))
    centre = (features[rng.permutation(first)[:_CHUNK]] * scale).mean(axis=0, dtype=np.float32)

    def vectors(rows: Array) -> Array:
        """Centred rows of length one, made a few at a time so that the features are never copied whole."""
        X = features[rows].astype(np.float32, copy=False)
        X *= scale
        X -= centre
        X /= np.maximum(np.sqrt(np.einsum("ij,ij->i", X, X)), 1e-30)[:, None]
        return X

    threshold = 1 - max(_NEAR * _usual_distance(vectors, first, rng), 1e-6)
    ends = exact[_close_pairs(vectors, first, threshold, rng)]
    graph = coo_array((np.ones(len(ends)), tuple(ends.T)), shape=(len(first), len(first)))
    return connected_components(graph, directed=False)[1][exact]


def _picture_codes(media: Media, ids: Array, exact: Array) -> Array:
    """Find candidates by their sketches, and join those whose pixels agree."""
    names = ids[np.unique(exact, return_index=True)[1]].tolist()
    sketches = np.zeros((len(names), SKETCH_SIZE), dtype=np.float32)
    for row, name in enumerate(names):
        report("Looking for copies", row, len(names))
        if thumbnail := media.thumbnail(name):
            sketches[row] = sketch(thumbnail)
    sketches, sets = unit_rows(sketches), DisjointSet(range(len(names)))
    pairs = _close_pairs(
        sketches.__getitem__, np.arange(len(names)), _SKETCH_COSINE, np.random.default_rng(0)
    )
    for done, (one, other) in enumerate(pairs.tolist()):
        report("Comparing look-alikes", done, len(pairs))
        if not sets.connected(one, other):
            first, second = media.thumbnail(names[one]), media.thumbnail(names[other])
            if first and second and same_picture(first, second):
                sets.merge(one, other)
    return np.unique([sets[row] for row in range(len(names))], return_inverse=True)[1][exact]


def _usual_distance(vectors: Vectors, rows: Array, rng: np.random.Generator) -> float:
    probes = vectors(rng.choice(rows, min(len(rows), 200), replace=False))
    count = 1 + min(_NEIGHBOUR, len(rows) // 2)  # each probe also meets itself
    closest = np.full((len(probes), count), -1, dtype=np.float32)
    for chunk in _chunks(rows, _CHUNK):
        closest = np.partition(np.hstack([closest, probes @ vectors(chunk).T]), -count)[:, -count:]
    return 1 - float(np.median(closest[:, 0]))


def _close_pairs(vectors: Vectors, rows: Array, threshold: float, rng: np.random.Generator) -> Array:
    """Pairs of rows whose cosine is above the threshold: shape (n_pairs, 2)."""
    pairs = [np.empty((0, 2), dtype=np.intp)]
    for block in _blocks(vectors, rows, rng):
        X = vectors(block)
        cosines = X @ X.T
        np.fill_diagonal(cosines, -1)
        close = np.flatnonzero(cosines.max(axis=1, initial=-1) > threshold)
        for _ in range(_PARTNERS if len(close) else 0):
            partners = cosines[close].argmax(axis=1)
            pairs.append(block[np.c_[close, partners]][cosines[close, partners] > threshold])
            cosines[close, partners] = -1
    return np.unique(np.sort(np.concatenate(pairs), axis=1), axis=0)


def _blocks(vectors: Vectors, rows: Array, rng: np.random.Generator) -> Iterator[Array]:
    """The sets of rows within which every pair is compared.

    Up to 4,000 rows make one set. More are cut into blocks of similar rows, afresh in each of six rounds,
    which brings nearly every close pair together.
    """
    if len(rows) <= _ALL_PAIRS:
        yield rows
        return
    depth = int(np.ceil(np.log2(len(rows) / _BLOCK)))
    lines = vectors(rng.choice(rows, _ROUNDS * depth)) - vectors(rng.choice(rows, _ROUNDS * depth))
    positions = np.empty((len(lines), len(rows)), dtype=np.float32)
    for chunk in _chunks(np.arange(len(rows)), _CHUNK):
        positions[:, chunk[0] : chunk[-1] + 1] = lines @ vectors(rows[chunk]).T
    for done, cuts in enumerate(np.split(positions, _ROUNDS)):
        report("Looking for duplicates", done, _ROUNDS)
        blocks = [np.arange(len(rows))]
        for position in cuts:  # halve each block along the line between two samples
            ordered = (block[np.argpartition(position[block], len(block) // 2)] for block in blocks)
            blocks = [half for block in ordered for half in np.split(block, [len(block) // 2])]
        yield from (rows[block] for block in blocks)


def _chunks(rows: Array, size: int) -> list[Array]:
    return np.array_split(rows, len(rows) // size + 1)
