"""Generalising from several source domains to an unseen one, by taking out what tells the sources apart."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import linalg, sparse

from wsdg.baselines.base import KernelClassifier, OneVsRest, Projecting, balanced_costs, signs_of, with_bias
from wsdg.domains.discovery import discover_domains
from wsdg.solvers.box_qp import solve_box_qp
from wsdg.solvers.subspaces import principal_axes
from wsdg.support.arrays import Array, encode, groups
from wsdg.support.errors import DataError
from wsdg.support.validation import check_length, check_number

LABEL_RIDGE = 1e-4


def _domain_codes(domains: Any, n_samples: int) -> Array:
    check_length("domains", len(domains), n_samples)
    return encode(domains)[1]


@dataclass(eq=False, repr=False)
class DICA(Projecting, KernelClassifier):
    """Domain-invariant component analysis (Muandet et al., 2013), then an SVM.

    It keeps the directions, one fewer than the classes, in which class means differ most and domain means
    least.

    Parameters
    ----------
    C : float
        The SVM's cost of a margin violation.
    ridge : float
        The paper's λ: a penalty on directions of small variance.
    n_domains : int
        How many domains to discover when ``fit`` is given none.
    """

    C: float = 1.0
    ridge: float = 0.1
    n_domains: int = 2

    def fit(self, X: Any, y: Any, *, domains: Any = None) -> Self:
        """Train; ``domains`` names each sample's domain."""
        check_number("ridge", self.ridge, allow_zero=True)
        X, codes = self._training_data(X, y)
        if domains is None:
            domains = discover_domains(
                X,
                self.classes_[codes],
                self.n_domains,
                kernel=self.kernel,
                normalize=False,
                random_state=self.random_state,
            ).labels
        Z, axes = principal_axes(X, precomputed=self.kernel == "precomputed")
        directions = self._directions(Z, codes, _domain_codes(domains, len(X)))
        return self._fit_svm(Z @ directions, codes, X.mean(axis=0), axes @ directions)

    def _directions(self, Z: Array, codes: Array, domains: Array) -> Array:
        """Solve the paper's eigenproblem in principal coordinates, where it is symmetric and small."""
        if not Z.size:
            return np.empty((0, 0))
        labels = np.eye(len(self.classes_))[codes]
        labels -= labels.mean(axis=0)
        overlap = labels.T @ Z
        ridged = labels.T @ labels + len(Z) * LABEL_RIDGE * np.eye(len(overlap))
        between_classes = overlap.T @ linalg.solve(ridged, overlap)
        means = np.array([Z[rows].mean(axis=0) for rows in groups(domains)])
        means -= means.mean(axis=0)
        penalty = means.T @ means / len(means) + np.diag(1 + self.ridge / np.sum(Z**2, axis=0))
        return linalg.eigh(between_classes, penalty)[1][:, ::-1][:, : len(overlap) - 1]


@dataclass(eq=False, repr=False)
class UndoBias(OneVsRest):
    """Undoing the damage of dataset bias (Khosla et al., 2012).

    Each domain's classifier is a shared one plus its own bias. Both must classify the domain's samples,
    and the shared one alone predicts.

    Parameters
    ----------
    C : float
        Mean cost of a margin violation by the shared classifier.
    domain_cost : float
        The same for the domain's own classifier.
    ridge : float
        The paper's λ: a penalty on the size of the biases.
    """

    C: float = 0.1
    domain_cost: float = 0.1
    ridge: float = 1.0

    def fit(self, X: Any, y: Any, *, domains: Any = None) -> Self:
        """Train; ``domains`` names each sample's real domain."""
        check_number("domain_cost", self.domain_cost, allow_zero=True)
        check_number("ridge", self.ridge)
        X, codes = self._training_data(X, y)
        if domains is None:
            raise DataError(
                "Undo-Bias needs the real domain of each training sample. Pass fit(X, y, domains=...), "
                "or choose a method that discovers domains, such as gong-ensemble."
            )
        domains = _domain_codes(domains, len(X))
        K = self._gram(X, copies=3) + 1
        within = K * (domains[:, None] == domains) / self.ridge

        def train(positive: Array) -> tuple[Array, Array]:
            signs = sparse.diags_array(signs_of(positive))
            shared, own = sparse.hstack([signs, signs]), sparse.hstack([sparse.csc_array(K.shape), signs])
            upper = np.concatenate([balanced_costs(positive, C) for C in (self.C, self.domain_cost)])
            return with_bias(shared @ solve_box_qp([(K, shared), (within, own)], -np.ones(len(upper)), upper))

        return self._fit_classes(X, codes, train)
