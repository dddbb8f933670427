"""What a copy is. Every count of copies that a user sees comes from :func:`copy_codes`."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from PIL import Image, ImageOps
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from wsdg.data.dataset import NO_LABEL, Dataset
from wsdg.similarity.candidates import candidate_pairs
from wsdg.similarity.close_pairs import near_pairs
from wsdg.similarity.pixel_match import Match, compare
from wsdg.similarity.thumbnails import content_box, has_pictures, once, open_thumbnail
from wsdg.support.arrays import Array, encode, groups
from wsdg.support.progress import report
from wsdg.support.wording import count

_NEAR = 0.07
_MOST_LIKELY = 3  # more pictures that are each only likely to be the others share a form or a subject
_FEWEST_SHOTS = 6

# Where a set of copies lies, worst first, and what follows from it.
SCOPES = {
    "across train and test": "They make the test accuracy too high.",
    "across classes": "One label in each set may be wrong.",
    "within a class": "Most methods count them more than once.",
    "within the test set": "They count more than once in the accuracy.",
}


def copies_sentence(copies: Mapping[str, list[Array]]) -> str:
    """How many sets of copies there are, and where."""
    if not copies:
        return "No sample is a copy of another."
    if len(copies) == 1:
        ((scope, sets),) = copies.items()
        return f"{count(len(sets), 'set')} of copies {scope}."
    places = ", ".join(f"{len(sets):,} {scope}" for scope, sets in copies.items())
    return f"{count(sum(map(len, copies.values())), 'set')} of copies: {places}."


def copy_codes(dataset: Dataset) -> Array:
    """A number from 0 for each row. Copies share theirs, whatever their classes and splits.

    Pictures are copies if their files are identical, or if their pixels agree once resizing, compression,
    turning by right angles, flipping, added bars and slight trimming are undone. Clips and the rows of a
    table are copies if their features are almost equal.

    It is computed once for a data set. Its subsets, and its versions with other labels, reuse the result.
    """
    codes = once("copies", dataset, _find_copies)
    return np.unique(codes, return_inverse=True)[1]


def copies_by_scope(dataset: Dataset, codes: Array | None = None) -> dict[str, list[Array]]:
    """The rows of each set of copies, under the most harmful of ``SCOPES`` that applies to the set."""
    found: dict[str, list[Array]] = {scope: [] for scope in SCOPES}
    is_test = dataset.test_mask
    for rows in repeated(copy_codes(dataset) if codes is None else codes):
        if is_test[rows].any() and not is_test[rows].all():
            found["across train and test"].append(rows)
        elif len(set(dataset.labels[rows].tolist()) - {NO_LABEL}) > 1:
            found["across classes"].append(rows)
        else:
            found["within the test set" if is_test[rows[0]] else "within a class"].append(rows)
    return {scope: sets for scope, sets in found.items() if sets}


def _find_copies(dataset: Dataset) -> Array:
    exact = exact_codes(dataset)
    if not has_pictures(dataset):
        return near_codes(dataset.features, exact)
    same, likely = _matching_pairs(dataset, first_rows(exact))
    codes = joined(exact, same)
    wider = joined(codes, likely)
    sizes = np.bincount(wider[first_rows(codes)])
    codes = joined(codes, likely[sizes[wider[likely[:, 0]]] <= _MOST_LIKELY])
    return unless_most_of_a_class(codes, exact, dataset.labels)


def _matching_pairs(dataset: Dataset, rows: Array) -> tuple[Array, Array]:
    """The pairs of these rows whose pictures are the same, and those that likely are."""

    @lru_cache(maxsize=256)
    def view(row: int, is_trimmed: bool) -> Image.Image | None:
        image = open_thumbnail(dataset, row)
        if image is None or not is_trimmed:
            return image
        content = image.crop(content_box(np.asarray(open_thumbnail(dataset, row, "L"))))
        return ImageOps.crop(content, min(content.size) // 64)  # the edge of a bar is blurred into it

    found: dict[Match, list[tuple[int, int]]] = {match: [] for match in Match}
    pairs = candidate_pairs(dataset, rows)
    sets = DisjointSet(row for pair in pairs for row in pair.rows)
    for done, pair in enumerate(pairs):
        report("Comparing similar pictures", done, len(pairs))
        if sets.connected(*pair.rows):
            continue
        one, other = map(view, pair.rows, pair.trimmed)
        if one and other:
            match = compare(
                one, other if pair.turn is None else other.transpose(pair.turn), any(pair.trimmed)
            )
            found[match].append(pair.rows)
            if match == Match.SAME:
                sets.merge(*pair.rows)
    same, likely = (np.array(found[match], np.intp).reshape(-1, 2) for match in (Match.SAME, Match.LIKELY))
    return same, likely


def unless_most_of_a_class(codes: Array, finer: Array, labels: Array) -> Array:
    """Split each set that holds most of a class into its ``finer`` sets.

    Such a class shows one thing by its nature, as when a fixed camera photographs parts on a belt.
    """
    rows = np.unique(np.c_[finer, encode(labels)[1]], axis=0, return_index=True)[1]
    sizes = Counter(labels[rows].tolist())
    held = Counter(zip(codes[rows].tolist(), labels[rows].tolist(), strict=True))
    wide = [code for (code, label), n in held.items() if n >= _FEWEST_SHOTS and 2 * n > sizes[label]]
    return np.unique(np.where(np.isin(codes, wide), -1 - finer, codes), return_inverse=True)[1]


def exact_codes(dataset: Dataset) -> Array:
    """Number the rows so that identical files, or identical rows of a table, share a number."""
    return row_codes(dataset.features) if dataset.digests is None else encode(dataset.digests)[1]


def row_codes(features: Array) -> Array:
    """Number the rows so that identical ones, and only those, share a number."""
    keys = [hashlib.sha256(row.tobytes()).digest()[:16] for row in features]
    return np.unique(np.array(keys, dtype="S16"), return_inverse=True)[1]


def near_codes(features: Array, exact: Array) -> Array:
    """Rows with almost equal features share a number, as those with one ``exact`` code do."""
    return joined(exact, near_pairs(features, first_rows(exact), _NEAR))


def joined(codes: Array, pairs: Array) -> Array:
    """Number the rows again, after joining the sets of each of these pairs of rows."""
    size = codes.max(initial=0) + 1
    graph = coo_array((np.ones(len(pairs)), tuple(codes[pairs].T)), shape=(size, size))
    return connected_components(graph, directed=False)[1][codes]


def first_rows(codes: Array) -> Array:
    """The first row of each code, in row order."""
    return np.sort(np.unique(codes, return_index=True)[1])


def repeated(codes: Array) -> list[Array]:
    """The rows of each code that occurs more than once, in order of their first row."""
    rows = np.flatnonzero(np.bincount(codes)[codes] > 1)
    found = groups(np.unique(codes[rows], return_inverse=True)[1]) if len(rows) else []
    return sorted((rows[group] for group in found), key=lambda group: group[0])
