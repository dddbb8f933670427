"""Finding the hidden domains of labelled data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_array, check_random_state

from wsdg.arrays import Array, Seed, unit_rows
from wsdg.checks import check_choice, check_count, check_finite, check_labels, check_number
from wsdg.domains.residuals import cluster_residuals
from wsdg.domains.smmd import hard_weights
from wsdg.domains.space import Space
from wsdg.errors import SettingsError
from wsdg.solvers.constrained_clustering import cluster_domains
from wsdg.solvers.reshaping import maximise_smmd, smmd_of

DISCOVERY_METHODS = ("mmd", "hoffman", "auto")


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


def discover_domains(
    X: Any,
    y: Any,
    n_domains: int = 2,
    method: str = "mmd",
    *,
    kernel: str = "linear",
    normalize: bool = True,
    cap: float | None = None,
    random_state: Seed = 0,
) -> Domains:
    """Split the samples into domains that cut across the classes.

    Parameters
    ----------
    X : array of shape (n_samples, n_features), or a square kernel matrix
    y : array of shape (n_samples,)
        The labels, some of which may be wrong.
    n_domains : int
        How many domains to look for. Every class needs at least that many samples.
    method : {"mmd", "hoffman", "auto"}
        ``mmd`` maximises SMMD, as the paper does, and is drawn to outliers. ``hoffman`` is constrained
        clustering. ``auto`` is the most reliable under label noise.
    kernel : {"linear", "rbf", "precomputed"}
    normalize : bool
        Scale each row to length one first.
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
    X = check_array(X, dtype=[np.float64, np.float32], ensure_all_finite=False)
    check_finite(X)
    classes, codes = check_labels(y, len(X))
    check_domain_count(n_domains, classes, codes)
    rng = check_random_state(random_state)
    space = Space(unit_rows(X) if normalize and kernel != "precomputed" else X, kernel, rng)
    weights = find_weights(space, codes, n_domains, method, rng, cap)
    return Domains(weights.argmax(axis=1), weights, smmd_of(space.gram, weights))


def check_domain_count(n_domains: int, classes: Array, codes: Array) -> None:
    """Require that each class can appear in each domain."""
    check_count("The number of domains (n_domains)", n_domains)
    sizes = np.bincount(codes)
    if n_domains > sizes.min():
        raise SettingsError(
            f"{n_domains} domains need at least {n_domains} samples of each class, and class "
            f"'{classes[sizes.argmin()]}' has {sizes.min()} sample{'s' * int(sizes.min() > 1)}. "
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
