"""Aligned space-time pyramid matching (Duan et al. 2012): distances and a kernel between clips.

A level of a pyramid is an array of shape (n_clips, n_volumes, n_features).
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from wsdg.support.arrays import Array
from wsdg.support.progress import report

_BLOCK_VALUES = 2**24


def volume_of(places: Array, level: int) -> Array:
    """Which of a level's 8^level volumes each (x, y, time), all from 0 to 1, lies in."""
    cuts = 2**level
    return np.clip((places * cuts).astype(np.intp), 0, cuts - 1) @ cuts ** np.arange(3)


def distances(first: Array, second: Array) -> Array:
    """The mean Euclidean distance between matched volumes, for each pair of clips of one level.

    The volumes are matched one to one, at the least total distance.
    """
    size = max(1, min(_BLOCK_VALUES // max(1, first.shape[1] * first.shape[2]), 2048 // first.shape[1]))
    result = np.zeros((len(first), len(second)))
    for top in range(0, len(first), size):
        for left in range(top if second is first else 0, len(second), size):
            report("Matching clips", top, len(first))
            costs = _between_volumes(first[top : top + size], second[left : left + size])
            result[top : top + size, left : left + size] = _matched(costs)
    if second is first:
        result = np.triu(result, 1) + np.triu(result, 1).T
    return result


def _between_volumes(first: Array, second: Array) -> Array:
    """Shape (n_first, n_second, n_volumes, n_volumes)."""
    a, b = (x.reshape(-1, x.shape[2]).astype(np.float32) for x in (first, second))
    squares = np.einsum("ij,ij->i", a, a)[:, None] + np.einsum("ij,ij->i", b, b) - 2 * (a @ b.T)
    return np.sqrt(np.maximum(squares, 0)).reshape(*first.shape[:2], *second.shape[:2]).swapaxes(1, 2)


def _matched(costs: Array) -> Array:
    volumes = costs.shape[2]
    if volumes == 1:
        return costs[:, :, 0, 0]
    return np.array([[pair[linear_sum_assignment(pair)].sum() for pair in row] for row in costs]) / volumes


def bandwidth(among_training: Array) -> float:
    """The mean squared distance between two different training clips."""
    pairs = len(among_training) * (len(among_training) - 1)
    return float((among_training**2).sum()) / max(pairs, 1) or 1.0


def mean_kernel(by_level: Sequence[Array], bandwidths: Sequence[float]) -> Array:
    """The mean of the levels' RBF kernels. It need not be positive semidefinite."""
    return np.mean([np.exp(-(d**2) / width) for d, width in zip(by_level, bandwidths, strict=True)], axis=0)
