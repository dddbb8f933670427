"""Multi-instance learning: each bag of a class holds some true samples, and all other classes hold none.

The four methods share these parameters. ``C`` is the mean cost of a margin violation. ``bag_size`` cuts each
class into consecutive bags when ``fit`` is given none. ``eta`` is the share of good samples in a bag.
``kernel`` and ``normalize`` are as for the SVM. Nothing here is random, so ``random_state`` has no effect.
"""

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, Self

import numpy as np
from scipy import sparse

from wsdg.baselines.base import (
    OneVsRest,
    bags_within,
    balanced_costs,
    mean_columns,
    signs_of,
    single_row_columns,
    with_bias,
)
from wsdg.baselines.svm import binary_svm
from wsdg.data.bags import resolve_bags
from wsdg.solvers.box_qp import Sparse
from wsdg.solvers.label_mkl import ascend_by_bag, solve_label_mkl
from wsdg.support.arrays import Array
from wsdg.support.progress import check_cancelled
from wsdg.support.validation import check_count, check_number

MAX_RELABELLINGS = 50
MAX_ENUMERATED_BAG = 12


class _OnBags(OneVsRest):
    bag_size: int

    def fit(self, X: Any, y: Any, *, bags: Any = None) -> Self:
        """Train; ``bags`` names each sample's bag."""
        self._check_settings()
        X, codes = self._training_data(X, y)
        bags = resolve_bags(bags, codes, self.bag_size)
        K = self._gram(X, copies=5) + 1
        return self._fit_classes(X, codes, lambda positive: self._train(K, positive, bags))

    def _check_settings(self) -> None:
        """Check the parameters that only this method has."""

    @abstractmethod
    def _train(self, K: Array, positive: Array, bags: Array) -> tuple[Array, Any]:
        """Train one class on the kernel plus one; the one drops out of an SVM that has its own intercept."""


@dataclass(eq=False, repr=False)
class SparseMIL(_OnBags):
    """sMIL (Bunescu and Mooney, 2007): a bag's mean must score ``2 eta - 1``, and each negative -1."""

    C: float = 0.3
    eta: float = 0.6
    bag_size: int = 5

    def _check_settings(self) -> None:
        check_number("eta", self.eta, at_most=1)

    def _train(self, K: Array, positive: Array, bags: Array) -> tuple[Array, float]:
        own = bags_within(bags, positive)
        items = sparse.hstack([mean_columns(own, len(K)), single_row_columns(~positive)], format="csc")
        is_bag = np.arange(items.shape[1]) < len(own)
        costs = balanced_costs(is_bag, self.C)
        # f = eta g + eta - 1 maps the margins ±1 of a plain SVM g to 2 eta - 1 and -1.
        dual, intercept = binary_svm(items.T @ (items.T @ K).T, signs_of(is_bag), costs / self.eta)
        return self.eta * (items @ dual), self.eta * (intercept + 1) - 1


@dataclass(eq=False, repr=False)
class MiSVM(_OnBags):
    """mi-SVM (Andrews et al., 2002): train, relabel the samples of the bags by their score, and repeat."""

    C: float = 0.2
    bag_size: int = 5

    def _train(self, K: Array, positive: Array, bags: Array) -> tuple[Array, float]:
        own, labels = bags_within(bags, positive), positive
        for _ in range(MAX_RELABELLINGS):
            check_cancelled()
            dual, intercept = binary_svm(K, signs_of(labels), balanced_costs(labels, self.C))
            scores = K @ dual + intercept
            previous, labels = labels, positive & (scores > 0)
            labels[[rows[scores[rows].argmax()] for rows in own]] = True
            if np.array_equal(labels, previous):
                break
        return dual, intercept


@dataclass(eq=False, repr=False)
class MILCPB(_OnBags):
    """MIL with constrained positive bags (Li et al., 2011): at least the share ``eta`` of a bag is positive.

    It mixes up to ``max_planes`` labellings, and stops when one gains less than the share ``tol``.
    """

    C: float = 1.0
    eta: float = 0.6
    bag_size: int = 5
    max_planes: int = 10
    tol: float = 0.01

    def _check_settings(self) -> None:
        check_number("eta", self.eta, at_most=1)
        check_count("max_planes", self.max_planes)
        check_number("tol", self.tol)

    def _train(self, K: Array, positive: Array, bags: Array) -> tuple[Array, Array]:
        own, first = bags_within(bags, positive), single_row_columns(positive)

        def search(u: Array, weights: Array) -> Sparse:
            sizes = first @ u
            best = ascend_by_bag(K, weights, own, lambda bag, pull: self._options(sizes[own[bag]], pull))
            # A sample without weight does not change the violation, so it keeps its bag's label.
            return sparse.diags_array(signs_of(best > -1e-12)) @ first

        costs = balanced_costs(positive, self.C)
        ridge = 1 / np.concatenate([costs[positive], costs[~positive]])
        mixture = solve_label_mkl(
            K, first, -single_row_columns(~positive), ridge, search, max_planes=self.max_planes, tol=self.tol
        )
        return with_bias(mixture.dual)

    def _options(self, sizes: Array, pull: Array) -> Array:
        """Every allowed labelling of a bag, times its dual values; of a large bag, the steepest one."""
        needed = math.ceil(self.eta * len(sizes) - 1e-9)
        if len(sizes) <= MAX_ENUMERATED_BAG:
            return _labellings(len(sizes), needed) * sizes
        labels = pull > 0
        labels[np.argsort(-pull * sizes)[:needed]] = True
        return signs_of(labels)[None] * sizes


@cache
def _labellings(size: int, needed: int) -> Array:
    labels = np.array(list(product([True, False], repeat=size)))
    return signs_of(labels[labels.sum(axis=1) >= needed])


@dataclass(eq=False, repr=False)
class KISVM(_OnBags):
    """Key-instance SVM (Li et al., 2009): one sample stands for each bag, against the other bags' means.

    It mixes up to ``max_planes`` choices of keys, and stops when one gains less than the share ``tol``.
    """

    C: float = 1.0
    bag_size: int = 5
    max_planes: int = 10
    tol: float = 0.01

    def _check_settings(self) -> None:
        check_count("max_planes", self.max_planes)
        check_number("tol", self.tol)

    def _train(self, K: Array, positive: Array, bags: Array) -> tuple[Array, Array]:
        own, others = bags_within(bags, positive), bags_within(bags, ~positive)

        def search(u: Array, weights: Array) -> Sparse:
            best = ascend_by_bag(K, weights, own, lambda bag, pull: u[bag] * np.eye(len(pull)))
            # A bag without weight does not change the violation; its best-scoring sample is the natural key.
            ranks = [best[rows] if size > 0 else K[rows] @ best for rows, size in zip(own, u, strict=True)]
            return mean_columns(
                [rows[[rank.argmax()]] for rows, rank in zip(own, ranks, strict=True)], len(K)
            )

        first, fixed = mean_columns(own, len(K)), -mean_columns(others, len(K))
        ridge = 1 / balanced_costs(np.arange(len(own) + len(others)) < len(own), self.C)
        mixture = solve_label_mkl(K, first, fixed, ridge, search, max_planes=self.max_planes, tol=self.tol)
        return with_bias(mixture.dual)
