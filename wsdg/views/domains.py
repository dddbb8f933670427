"""Ways to look at discovered domains: a 2-D map, their most typical samples, and SMMD three ways."""

from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from wsdg.arrays import Array, encode, groups, unit_rows
from wsdg.data.dataset import Dataset
from wsdg.domains.comparison import compare_smmd
from wsdg.domains.selection import DomainCount, suggest_n_domains
from wsdg.models.wsdg import WSDG
from wsdg.progress import report
from wsdg.training.plans import DomainChoice, find_domains

MAX_SAMPLES = 3000
_LEADERS = 7


@dataclass(frozen=True)
class SmmdComparison:
    """Each way's SMMD, and for each of its domains the ids of the samples that stand for it."""

    values: dict[str, float]
    leaders: dict[str, list[Array]]
    n_samples: int


def class_sample(labels: Array, limit: int = MAX_SAMPLES) -> Array:
    """All rows, or about ``limit`` of them in order: the same share of each class, and at least ten."""
    rng, share = np.random.default_rng(0), min(1.0, limit / len(labels))
    kept = [rng.permutation(rows)[: max(10, round(share * len(rows)))] for rows in groups(encode(labels)[1])]
    return np.sort(np.concatenate(kept))


def _styles(samples: Dataset) -> Array:
    """Each unit row less its class's mean: what is left once the subject is taken away."""
    styles = unit_rows(samples.features)
    for rows in groups(encode(samples.labels)[1]):
        styles[rows] -= styles[rows].mean(axis=0)
    return styles


def sample_map(samples: Dataset, kind: str, seed: int) -> tuple[Array, Array]:
    """The rows of :func:`class_sample`, and a point for each.

    ``kind`` "style" is the PCA of what is left without the class means; "content" is t-SNE of the features.
    """
    report("Laying out the map", 0, 1)
    rows = class_sample(samples.labels)
    points = _styles(samples)[rows] if kind == "style" else unit_rows(samples.features[rows])
    points = np.pad(points, ((0, 0), (0, max(0, 2 - points.shape[1]))))
    if not np.ptp(points, axis=0).any():
        return rows, points[:, :2]
    points = PCA(min(2 if kind == "style" else 30, *points.shape), random_state=seed).fit_transform(points)
    if kind == "content":
        points = TSNE(perplexity=min(30, len(rows) / 3), max_iter=500, random_state=seed).fit_transform(
            points
        )
    return rows, points


def typical_rows(samples: Dataset, domains: Array) -> list[Array]:
    """The rows of each domain, starting with those that lean most clearly its way."""
    styles = unit_rows(_styles(samples))  # by angle, or the outliers' long residuals would lead
    return [
        rows[np.argsort(-(styles[rows] @ styles[rows].mean(axis=0)), kind="stable")] if len(rows) else rows
        for rows in groups(domains)
    ]


def count_domains(samples: Dataset, method: str, seed: int) -> DomainCount:
    """Suggest how many domains the samples have."""
    return suggest_n_domains(samples.features, samples.labels, method, random_state=seed)


def smmd_three_ways(samples: Dataset, count: int, seed: int) -> SmmdComparison:
    """Table II of the WSDG paper, with WSDG at the paper's settings, on the rows of :func:`class_sample`."""
    samples = samples.take(class_sample(samples.labels))
    X, y = samples.features, samples.labels
    model = WSDG(count, random_state=seed).fit(X, y, samples.bags)
    values = compare_smmd(X, y, model.domain_weights_, model.confidence_, random_state=seed)
    hoffman = typical_rows(samples, find_domains(samples, DomainChoice(count, "hoffman"), seed).labels)
    rows = {
        "Hoffman": [members[:_LEADERS] for members in hoffman],
        "Gong": _heaviest(model.domain_weights_),
        "WSDG": _heaviest(model.domain_weights_ * model.confidence_[:, None]),
    }
    leaders = {way: [samples.ids[members] for members in rows[way]] for way in values}
    return SmmdComparison(values, leaders, len(samples))


def _heaviest(weights: Array) -> list[Array]:
    return list(np.argsort(-weights, axis=0, kind="stable")[:_LEADERS].T)
