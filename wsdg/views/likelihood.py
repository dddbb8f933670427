"""What the Likelihood page shows: one class's likelihood matrices, and the kernel ordered by domain."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from wsdg.data.dataset import Dataset
from wsdg.data.feature_scales import comparable_rows
from wsdg.domains.blocks import Blocks, find_blocks, separation
from wsdg.models.inputs import model_input
from wsdg.models.lre import LRESVM, likelihood_path
from wsdg.solvers.exemplar_objective import ExemplarCosts
from wsdg.support.arrays import Array
from wsdg.training.plans import DomainChoice, Plan, configure, find_domains
from wsdg.training.runs import Run
from wsdg.training.splits import known_domains

METHOD = "lre-svm"


@dataclass(frozen=True)
class Likelihoods:
    """One likelihood matrix with its singular values, and the ``threshold`` below which F drops them."""

    G: Array
    singular_values: Array
    threshold: float

    @property
    def rank(self) -> int:
        """The rank of F."""
        return int((self.singular_values > self.threshold).sum())

    @property
    def diagonal(self) -> float:
        """The mean likelihood that a classifier gives its own sample."""
        return float(self.G.diagonal().mean())

    @property
    def off_diagonal(self) -> float:
        """The mean likelihood that a classifier gives the other samples of its class; 0 if there are none."""
        return float((self.G.sum() - self.G.trace()) / max(1, self.G.size - len(self.G)))

    @property
    def main_directions(self) -> int:
        return main_directions(self.singular_values, 0.9)


@dataclass(frozen=True)
class ClassView:
    """A class's exemplars under E-SVMs (``plain``) and LRE-SVMs, and the blocks of the latter.

    ``domains`` are the exemplars' real domains if ``domains_are_real``, and else discovered ones. Neither
    depends on G or on lambda1, so they judge both matrices alike.
    """

    ids: Array
    plain: Likelihoods
    low_rank: Likelihoods
    blocks: Blocks
    domains: Array
    domains_are_real: bool


@dataclass(frozen=True)
class Vote:
    """A class's most confident exemplars for one sample; the mean of ``likelihoods`` is its score."""

    label: str
    ids: Array
    likelihoods: Array


def main_directions(singular_values: Array, share: float) -> int:
    """How many singular values make up this share of the sum of their squares, whatever G's scale."""
    energy = np.cumsum(singular_values**2)
    return int(np.searchsorted(energy, share * energy[-1])) + 1


def matrix_path(
    samples: Dataset, label: str, params: Mapping[str, Any], seed: int, lambda1s: list[float] | None = None
) -> tuple[Array, list[Likelihoods]]:
    """One class's exemplar rows, and their G at each lambda1: by default at 0, and at that of ``params``."""
    model = configure(samples, Plan(METHOD, params, seed))
    assert isinstance(model, LRESVM)
    lambda1s = lambda1s or [0.0, model.lambda1]
    X = samples.kernel if model.reads_kernel else samples.features
    rows, matrices = zip(*likelihood_path(model, X, samples.labels, label, lambda1s), strict=True)
    thresholds = (ExemplarCosts(model.C1, model.C2, each, model.lambda2).threshold for each in lambda1s)
    return rows[0], [
        Likelihoods(G, np.linalg.svd(G, compute_uv=False), threshold)
        for G, threshold in zip(matrices, thresholds, strict=True)
    ]


def class_view(samples: Dataset, label: str, params: Mapping[str, Any], seed: int) -> ClassView:
    """Train one class's exemplars without the low-rank term and with it."""
    rows, (plain, low_rank) = matrix_path(samples, label, params, seed)
    is_real = len(known_domains(samples)) > 1
    if is_real and samples.domains is not None:
        domains = samples.domains
    else:
        count = min(2, np.unique(samples.labels, return_counts=True)[1].min())
        domains = find_domains(samples, DomainChoice(int(count)), seed).labels
    return ClassView(samples.ids[rows], plain, low_rank, find_blocks(low_rank.G), domains[rows], is_real)


def effect_sentence(view: ClassView) -> str:
    """Say what the low-rank term has changed in this class's G, and what it has not."""
    plain, low_rank = view.plain, view.low_rank
    if not low_rank.threshold:
        return "With λ1 = 0 there is no low-rank term, so the two matrices are the same."
    said = (
        f"The low-rank term changes the diagonal of G by {low_rank.diagonal / plain.diagonal - 1:+.0%}, and "
        f"the other cells by {low_rank.off_diagonal / (plain.off_diagonal or 1) - 1:+.0%}."
    )
    before, after = (separation(matrix.G, view.domains) for matrix in (plain, low_rank))
    if before is not None and after is not None:
        change = round(100 * after) - round(100 * before)
        how = "about as clearly as before"
        if abs(change) >= 2:
            how = "more clearly" if change > 0 else "less clearly"
        said += f" G separates the domains {how} ({before:.0%}, then {after:.0%})."
    if not low_rank.rank:
        return f"{said} At this λ1, F is all zeros, so the term only pulls every cell towards zero."
    if low_rank.main_directions >= plain.main_directions:
        return f"{said} G itself needs no fewer singular values than before: only F has a low rank."
    return f"{said} G needs fewer singular values than before."


def votes(run: Run, row: int) -> list[Vote]:
    """The winning class and the runner-up for a row of ``run.dataset.test``."""
    model, data = run.model, run.dataset
    assert isinstance(model, LRESVM)
    X = model_input(model, data)[data.test_mask][[row]]
    found = []
    for label in model.classes_[np.argsort(-model.class_scores(X)[0], kind="stable")[:2]]:
        rows, likelihoods = model.top_exemplars(X, label)
        found.append(Vote(str(label), data.train.ids[rows[0]], likelihoods[0]))
    return found


def kernel_view(samples: Dataset, domains: Array, rows: Array, by_style: bool) -> tuple[Array, Blocks]:
    """The kernel between the given rows, and their order by domain and then by class.

    With ``by_style`` each class's mean is first taken away, which leaves what the domains share.
    """
    if samples.kernel is None:
        vectors = comparable_rows(samples.features[rows])
        K = vectors @ vectors.T
    else:
        K = samples.kernel[np.ix_(rows, rows)]
    labels = samples.labels[rows]
    if by_style:
        same = labels[:, None] == labels
        centring = np.eye(len(rows)) - same / same.sum(axis=1)
        K = centring @ K @ centring
    return K, Blocks(np.lexsort((labels, domains[rows])), np.bincount(domains[rows]).tolist())
