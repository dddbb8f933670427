"""Our own discovery method: a domain is a style that samples of different classes share.

Each sample's style is linked to the nearest styles in the other classes, and cutting that graph gives a first
split. Links go by rank and not by distance, so that a small, tight domain stands out beside a wide one. Each
class is then split again by a model of the other classes' domains. All of it is done twice, because a
sample's class is easier to see once its domain is known.
"""

import warnings
from dataclasses import replace

import numpy as np
from scipy.linalg import eigh
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from wsdg.domains.styles import Styles, effects, find_styles, one_hot
from wsdg.support.arrays import Array
from wsdg.support.progress import report
from wsdg.support.threads import one_thread

_MAX_NODES = 1200
_NEIGHBOURS = 0.06  # the share of the samples over which a link's weight falls by a factor of e
_PASSES, _ROUNDS, _KMEANS_STEPS = 2, 6, 5


def cluster_residuals(X: Array, codes: Array, n_domains: int, rng: np.random.RandomState) -> Array:
    """Return each sample's domain."""
    shifts: Array | float = 0.0
    for step in range(_PASSES):
        report("Finding domains", step, _PASSES)
        styles = find_styles(X, codes, rng, shifts)
        if styles.trusted.sum() < 2 * n_domains:
            styles = replace(styles, trusted=np.ones(len(X), dtype=bool))
        labels = _learn_across_classes(styles, _first_split(styles, n_domains, rng))
        in_domain = one_hot(labels, X.dtype)
        offsets = effects(np.hstack([in_domain, one_hot(styles.classes, X.dtype)]), X, styles.trusted)
        shifts = (in_domain - in_domain.mean(axis=0)) @ offsets[: in_domain.shape[1]]
    return labels


def _first_split(styles: Styles, n_domains: int, rng: np.random.RandomState) -> Array:
    """Spectral clustering of some trusted samples. The others join the domain whose mean is nearest."""
    nodes = np.sort(rng.permutation(np.flatnonzero(styles.trusted))[: max(_MAX_NODES, 2 * n_domains)])
    directions, same = styles.directions[nodes], styles.classes[nodes, None] == styles.classes[nodes]
    ranks = np.where(same, 2, -directions @ directions.T).argsort(axis=1).argsort(axis=1)
    links = np.exp(-ranks / (_NEIGHBOURS * len(nodes))) * ~same + 1e-9
    links += links.T
    roots = np.sqrt(links.sum(axis=1))
    walk = links / np.outer(roots, roots) - np.outer(roots, roots) / (roots @ roots)
    vectors = eigh(walk, subset_by_index=[len(nodes) - n_domains + 1, len(nodes) - 1])[1]
    with one_thread(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # equal rows
        cut = KMeans(n_domains, n_init=5, random_state=rng).fit_predict(vectors / roots[:, None])
    labels = _nearest(styles.directions, effects(one_hot(cut), directions, np.ones(len(nodes))))
    labels[nodes] = cut
    return labels


def _learn_across_classes(styles: Styles, labels: Array) -> Array:
    """Score each class by the others' domains, run a few steps of k-means on the scores, and repeat."""
    for _ in range(_ROUNDS):
        previous, scores = labels, styles.scores(one_hot(labels))
        for _ in range(_KMEANS_STEPS):
            labels = _nearest(scores, effects(one_hot(labels), scores, styles.trusted))
        if (labels == previous).all():
            break
    return labels


def _nearest(X: Array, centres: Array) -> Array:
    return ((centres**2).sum(axis=1) - 2 * X @ centres.T).argmin(axis=1)
