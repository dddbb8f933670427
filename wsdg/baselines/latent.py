"""Discover the latent domains, train a classifier on each, and fuse them: Match, Ensemble and DAM."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags
from sklearn.utils.validation import has_fit_parameter

from wsdg.baselines.base import USE_LESS
from wsdg.baselines.svm import SVM
from wsdg.domains.discovery import discover_domains
from wsdg.models.base import Classifier
from wsdg.solvers.dam import solve_dam
from wsdg.solvers.kernels import mean_gamma, rbf
from wsdg.support.arrays import Array, Seed, encode, groups
from wsdg.support.progress import monitor, report
from wsdg.support.validation import check_choice, check_memory, check_number

GATE_COST = 10.0


class _PerDomain(Classifier):
    """Keeps, for each domain that it uses, the classes found there and a classifier of those."""

    n_domains: int
    discovery: str
    random_state: Seed

    def _discover(self, X: Array, codes: Array) -> list[Array]:
        """Set ``domains_`` and return each domain's rows."""
        labels = self.classes_[codes]
        found = discover_domains(
            X, labels, self.n_domains, self.discovery, normalize=False, random_state=self.random_state
        )
        self.domains_ = encode(found.labels)[1]
        return groups(self.domains_)

    def _fit_members(self, estimator: Any, X: Array, codes: Array, parts: list[Array], **extras: Any) -> None:
        self.members_: list[tuple[Array, Classifier | None]] = []
        for position, rows in enumerate(parts):
            report("Domains", position, len(parts))
            present = np.unique(codes[rows])
            with monitor():
                member = clone(estimator).fit(X[rows], codes[rows], **extras) if len(present) > 1 else None
            self.members_.append((present, member))

    def _fused_scores(self, X: Array, weights: Array) -> Array:
        """Sum the members' scores; ``weights`` has a column for each. A class that one lacks scores -1."""
        total = np.zeros((len(X), len(self.classes_)))
        for (present, member), weight in zip(self.members_, weights.T, strict=True):
            scores = np.full(total.shape, -1.0)
            scores[:, present] = 1 if member is None else member.class_scores(X)
            total += weight[:, None] * scores
        return total


def _discrepancies(X: Array, parts: list[Array], target: Array) -> Array:
    """Each domain's squared MMD from the target, less the target's own term, which all of them share."""
    check_memory(16 * len(X) * max(len(X), len(target)), "Comparing the domains with the target", USE_LESS)
    gamma = mean_gamma(X)
    return np.array(
        [rbf(X[rows], X[rows], gamma).mean() - 2 * rbf(X[rows], target, gamma).mean() for rows in parts]
    )


@dataclass(eq=False, repr=False)
class LatentDomains(_PerDomain):
    """A classifier for each discovered domain, fused by Match or Ensemble.

    Parameters
    ----------
    estimator : classifier with ``class_scores``, optional
        What each domain trains; the SVM by default. One that adapts is given ``X_target``.
    discovery : {"mmd", "hoffman", "auto"}
        How to find the domains; "mmd" is the method of Gong et al.
    fusion : {"ensemble", "match"}
        Ensemble weighs the domains by each sample's probability of belonging to them. Match takes the one
        domain that is nearest the whole target by MMD, and so needs ``X_target``.
    n_domains : int

    Attributes
    ----------
    domains_ : array of shape (n_samples,)
    """

    estimator: Classifier | None = None
    discovery: str = "mmd"
    fusion: str = "ensemble"
    n_domains: int = 2
    normalize: bool = True
    random_state: Seed = 0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self.fusion == "match"  # It never learns the other domains.
        return tags

    def fit(self, X: Any, y: Any, *, X_target: Any = None) -> Self:
        check_choice("fusion", self.fusion, ("ensemble", "match"))
        X, codes = self._training_data(X, y)
        estimator = SVM(normalize=False) if self.estimator is None else self.estimator
        adapts, matches = has_fit_parameter(estimator, "X_target"), self.fusion == "match"
        target = self._target_rows(X_target) if adapts or matches else X
        parts = self._discover(X, codes)
        if matches:
            parts = [parts[_discrepancies(X, parts, target).argmin()]]
        self._fit_members(estimator, X, codes, parts, **({"X_target": target} if adapts else {}))

        self.gate_coef_, self.gate_intercept_ = np.zeros((len(parts), X.shape[1])), np.zeros(len(parts))
        if len(parts) > 1:
            gate = LogisticRegression(C=GATE_COST, max_iter=1000).fit(X, self.domains_)
            # For two domains scikit-learn gives the second one's row alone.
            self.gate_coef_[-len(gate.coef_) :] = gate.coef_
            self.gate_intercept_[-len(gate.coef_) :] = gate.intercept_
        return self

    def _scores(self, X: Array) -> Array:
        return self._fused_scores(X, softmax(X @ self.gate_coef_.T + self.gate_intercept_, axis=1))


@dataclass(eq=False, repr=False)
class DAM(_PerDomain):
    """Domain Adaptation Machine (Duan et al., 2012) with the discovered domains as its sources.

    An SVM for each domain scores the target, and a Gaussian-kernel regressor learns their weighted mean.

    Parameters
    ----------
    C : float
        Cost of a violation, in the SVMs and in the regressor.
    lam : float
        How closely the regressor follows the SVMs.
    sharpness : float
        The paper's β: a domain weighs ``exp(-sharpness * MMD^2)``. At 0 all weigh the same.
    discovery, n_domains
        As for :class:`LatentDomains`.

    Attributes
    ----------
    domains_ : array of shape (n_samples,)
    source_weights_ : array of shape (n_domains,)
    """

    C: float = 1.0
    lam: float = 100.0
    sharpness: float = 10.0
    discovery: str = "mmd"
    n_domains: int = 2
    normalize: bool = True
    random_state: Seed = 0

    def fit(self, X: Any, y: Any, *, X_target: Any = None) -> Self:
        check_number("C", self.C)
        check_number("lam", self.lam)
        check_number("sharpness", self.sharpness, allow_zero=True)
        X, codes = self._training_data(X, y)
        target = self._target_rows(X_target)
        check_memory(24 * len(target) ** 2, f"DAM on {len(target):,} target samples", "Give fewer of them.")
        parts = self._discover(X, codes)
        self.source_weights_ = softmax(-self.sharpness * _discrepancies(X, parts, target))
        self._fit_members(SVM(C=self.C, normalize=False), X, codes, parts)
        virtual_labels = self._fused_scores(target, self.source_weights_[None])
        self.target_, self.gamma_ = target.astype(np.float64), mean_gamma(target)
        kernel = rbf(self.target_, self.target_, self.gamma_)
        self.regressor_ = solve_dam(kernel, virtual_labels, C=self.C, lam=self.lam)
        return self

    def _scores(self, X: Array) -> Array:
        return self.regressor_.scores(rbf(X, self.target_, self.gamma_))
