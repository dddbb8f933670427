"""Finding the hidden domains of labelled data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_array, check_random_state

from wsdg.data.dataset import NO_LABEL, Dataset
from wsdg.data.feature_scales import comparable_rows
from wsdg.domains.residuals import cluster_residuals
from wsdg.domains.smmd import hard_weights
from wsdg.domains.space import Space
from wsdg.solvers.constrained_clustering import cluster_domains
from wsdg.solvers.reshaping import maximise_smmd, smmd_of
from wsdg.support.arrays import Array, Seed
from wsdg.support.errors import SettingsError
from wsdg.support.picture_grid import MOST_PICTURES, PictureGrid, Strip
from wsdg.support.validation import check_choice, check_count, check_finite, check_labels, check_number
from wsdg.support.wording import count

DISCOVERY_METHODS = ("mmd", "hoffman", "auto")
DISCOVERY_TITLES = {"auto": "Auto", "mmd": "Gong", "hoffman": "Hoffman"}  # their names on every page


@dataclass(frozen=True)
class Domains:
    """Discovered domains, numbered from the largest.

    Attributes
    ----------
    labels : array of shape (n_samples,)
        Each sample's domain.
    weights : array of shape (n_samples, n_domains)
        The paper's B: each column sums to one.
    smmd : float
        How distinct the domains are, by (2); higher is more distinct.
    """

    labels: Array
    weights: Array
    smmd: float

    def _repr_html_(self) -> str:
        hint = "To see their pictures, pass the data set itself: wsdg.discover_domains(data)."
        return PictureGrid(self._heading(), [], None, [hint])._repr_html_()

    def _heading(self) -> str:
        sizes = np.bincount(self.labels, minlength=self.weights.shape[1])
        return f"Domains of {', '.join(f'{size:,}' for size in sizes)} samples; SMMD {self.smmd:.3g}"


@dataclass(frozen=True)
class DatasetDomains(Domains):
    """Domains that know their ``samples``, and so can show their pictures."""

    samples: Dataset

    def _repr_html_(self) -> str:
        samples, strips = self.samples, []
        for domain in np.unique(self.labels):
            rows = np.flatnonzero(self.labels == domain)
            rows = rows[np.argsort(samples.labels[rows], kind="stable")]
            rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), 2 * MOST_PICTURES), dtype=int)]
            strips.append(
                Strip(f"Domain {domain + 1}", samples.ids[rows].tolist(), samples.labels[rows].tolist())
            )
        return PictureGrid(self._heading(), strips, samples.media)._repr_html_()


def discover_domains(
    X: Any,
    y: Any = None,
    n_domains: int = 2,
    method: str = "mmd",
    *,
    kernel: str = "linear",
    normalize: bool = True,
    cap: float | None = None,
    random_state: Seed = 0,
) -> Domains:
    """Split the samples into domains that each hold every class.

    Parameters
    ----------
    X : array of shape (n_samples, n_features), a square kernel matrix, or a Dataset
        Of a Dataset, the labelled training rows are used, and a notebook shows the domains' pictures.
    y : array of shape (n_samples,)
        The labels, some of which may be wrong. Left out with a Dataset.
    n_domains : int
        How many domains to look for. Every class needs at least that many samples.
    method : {"mmd", "hoffman", "auto"}
        ``mmd`` maximises SMMD, as the paper does, and is drawn to outliers. ``hoffman`` is constrained
        clustering. ``auto`` is the most reliable under label noise.
    kernel : {"linear", "rbf", "precomputed"}
    normalize : bool
        Scale each row to length one first, as the classifiers do.
    cap : float, optional
        For ``mmd``: the most weight that one sample may hold, as a multiple of an even share. 1 gives
        domains of equal size and 2 nearly so. The paper has no such cap.
    random_state : int, RandomState or None

    Returns
    -------
    Domains
        ``labels``, each sample's domain, with 0 the largest; ``weights``, of shape (n_samples, n_domains),
        which ``WSDG.fit`` takes as ``domain_weights``; and ``smmd``, higher for more distinct domains.

    Examples
    --------
    >>> import wsdg
    >>> train = wsdg.load_demo("emoji").train
    >>> found = wsdg.discover_domains(train.features, train.labels, method="auto")
    >>> found.weights.shape
    (356, 2)
    >>> model = wsdg.WSDG().fit(train.features, train.labels, domain_weights=found.weights)
    """
    if isinstance(X, Dataset):
        if y is not None:
            raise SettingsError("A Dataset brings its own labels. Leave y out, and name n_domains=.")
        samples = X.train.take(X.train.labels != NO_LABEL)
        options: dict[str, Any] = {"kernel": kernel, "normalize": normalize, "cap": cap}
        X = samples.kernel if kernel == "precomputed" and samples.kernel is not None else samples.features
        found = discover_domains(X, samples.labels, n_domains, method, random_state=random_state, **options)
        return DatasetDomains(found.labels, found.weights, found.smmd, samples)
    X = check_array(X, dtype=[np.float64, np.float32], ensure_all_finite=False)
    check_finite(X)
    classes, codes = check_labels(y, len(X))
    check_domain_count(n_domains, classes, codes)
    rng = check_random_state(random_state)
    space = Space(comparable_rows(X) if normalize and kernel != "precomputed" else X, kernel, rng)
    weights = find_weights(space, codes, n_domains, method, rng, cap)
    return Domains(weights.argmax(axis=1), weights, smmd_of(space.gram, weights))


def check_domain_count(n_domains: int, classes: Array, codes: Array) -> None:
    """Require that each class can appear in each domain."""
    check_count("The number of domains (n_domains)", n_domains)
    sizes = np.bincount(codes)
    if n_domains > sizes.min():
        raise SettingsError(
            f"{n_domains} domains need at least {n_domains} samples of each class, and class "
            f"'{classes[sizes.argmin()]}' has {count(sizes.min(), 'sample')}. "
            "Lower the number of domains (n_domains), or add to or remove that class."
        )


def find_weights(
    space: Space,
    codes: Array,
    n_domains: int,
    method: str,
    rng: np.random.RandomState,
    cap: float | None = None,
) -> Array:
    """The weights B of :func:`discover_domains`, for input that is already checked."""
    check_choice("The discovery method", method, DISCOVERY_METHODS)
    max_mass = 1 / (codes.max() + 1)
    if cap is not None:
        check_number("cap", cap)
        if cap < 1 or method != "mmd":
            raise SettingsError(
                'cap must be at least 1, an even share, and applies only to the method "mmd".'
            )
        max_mass = min(max_mass, cap * n_domains / len(codes))
    if n_domains == 1:
        return np.full((len(codes), 1), 1 / len(codes))
    if method == "mmd":
        weights = maximise_smmd(space.gram, codes, n_domains, max_mass, rng)
    else:
        cluster = cluster_domains if method == "hoffman" else cluster_residuals
        weights = hard_weights(cluster(space.vectors(), codes, n_domains, rng), n_domains)
    sizes = np.bincount(weights.argmax(axis=1), minlength=n_domains)
    return weights[:, np.argsort(-sizes, kind="stable")]
