"""Splitting each class into sub-categories with a machine each; a sample scores by the best of them."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC
from sklearn.utils import check_random_state

from wsdg.baselines.base import OneVsRest, bags_within, balanced_costs, with_bias
from wsdg.data.bags import resolve_bags
from wsdg.solvers.kernels import factor
from wsdg.solvers.subcategories import solve_subcategories
from wsdg.support.arrays import Array, encode
from wsdg.support.progress import check_cancelled
from wsdg.support.threads import one_thread
from wsdg.support.validation import check_count, check_number

SOFTNESS = 0.5


def _first_clusters(K: Array, positive: Array, n_clusters: int, random: np.random.RandomState) -> Array:
    """Number the positives by k-means; a negative gets -1."""
    Z = factor(K[np.ix_(positive, positive)])[0]
    clusters = np.full(len(K), -1)
    with one_thread(), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Duplicates may fill fewer clusters.
        found = KMeans(min(n_clusters, len(Z)), n_init=3, random_state=random).fit_predict(Z)
    clusters[positive] = encode(found)[1]
    return clusters


@dataclass(eq=False, repr=False)
class SubCate(OneVsRest):
    """Discriminative sub-categorisation (Hoai and Zisserman, 2013).

    It alternates between training a machine for each cluster of a class and moving each sample to the
    cluster that costs it least. A cluster's regulariser grows with its size, so none is left empty.

    Parameters
    ----------
    C : float
        Mean cost of a margin violation.
    n_clusters : int
        Sub-categories in each class.
    max_rounds : int
        It stops earlier when no sample moves.
    """

    C: float = 0.1
    n_clusters: int = 2
    max_rounds: int = 10

    def fit(self, X: Any, y: Any) -> Self:
        check_count("n_clusters", self.n_clusters)
        check_count("max_rounds", self.max_rounds)
        X, codes = self._training_data(X, y)
        K, random = self._gram(X, copies=3) + 1, check_random_state(self.random_state)
        return self._fit_classes(X, codes, lambda positive: self._train(K, positive, random))

    def _train(self, K: Array, positive: Array, random: np.random.RandomState) -> tuple[Array, Array]:
        clusters = _first_clusters(K, positive, self.n_clusters, random)
        costs = balanced_costs(positive, self.C)
        for _ in range(self.max_rounds):
            dual = solve_subcategories(K, clusters, costs)
            scores = dual @ K
            penalty = np.sum(dual * scores, axis=1, keepdims=True) / (2 * positive.sum())
            best = np.argmin(penalty + costs * (1 - scores).clip(0), axis=0)[positive]
            if np.array_equal(best, clusters[positive]):
                break
            clusters[positive] = encode(best)[1]
        return with_bias(dual)


@dataclass(eq=False, repr=False)
class MMDL(OneVsRest):
    """Max-margin multiple-instance dictionary learning (Wang et al., 2013).

    Each round draws part of every bag, likely samples first, and trains a Crammer-Singer SVM to tell the
    clusters of the class from each other and from the negatives.

    Parameters
    ----------
    C : float
        Mean cost of a margin violation.
    n_clusters : int
        Sub-categories in each class.
    eta : float
        The share of each bag that a round draws.
    bag_size : int
        Cuts each class into consecutive bags when ``fit`` is given none.
    n_rounds : int
    """

    C: float = 0.1
    n_clusters: int = 2
    eta: float = 0.7
    bag_size: int = 5
    n_rounds: int = 5

    def fit(self, X: Any, y: Any, *, bags: Any = None) -> Self:
        """Train; ``bags`` names each sample's bag."""
        check_count("n_clusters", self.n_clusters)
        check_count("n_rounds", self.n_rounds)
        check_number("eta", self.eta, at_most=1)
        X, codes = self._training_data(X, y)
        bags = resolve_bags(bags, codes, self.bag_size)
        K, random = self._gram(X, copies=5) + 1, check_random_state(self.random_state)
        Z, back = factor(K)

        def train(positive: Array) -> tuple[Array, Array]:
            clusters = _first_clusters(K, positive, self.n_clusters, random)
            return with_bias(self._dictionary(Z, clusters, bags_within(bags, positive), random) @ back.T)

        return self._fit_classes(X, codes, train)

    def _dictionary(
        self, Z: Array, clusters: Array, bags: list[Array], random: np.random.RandomState
    ) -> Array:
        """Return each cluster's machine less the negatives' machine."""
        positive, chance = clusters >= 0, np.ones(len(Z))
        machine = LinearSVC(multi_class="crammer_singer", fit_intercept=False, tol=0.01, random_state=random)
        for _ in range(self.n_rounds):
            check_cancelled()
            drawn = ~positive
            for rows in bags:
                count = max(1, round(self.eta * len(rows)))
                drawn[random.choice(rows, count, replace=False, p=chance[rows] / chance[rows].sum())] = True
            machine.fit(Z[drawn], clusters[drawn], sample_weight=balanced_costs(positive[drawn], self.C))
            # With a single cluster scikit-learn gives the difference already.
            words = machine.coef_ if len(machine.coef_) == 1 else machine.coef_[1:] - machine.coef_[0]
            scores = Z @ words.T
            clusters = np.where(positive, scores.argmax(axis=1), -1)
            chance = expit(scores.max(axis=1) / SOFTNESS) + 1e-12
        return words
