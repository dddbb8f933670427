"""AutoWSDG: WSDG that sets itself, judges every label, and refits on what it believes."""

import warnings
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from wsdg.arrays import Array, Seed
from wsdg.checks import check_length, check_memory
from wsdg.data.bags import random_bags
from wsdg.data.duplicates import near_codes, row_codes
from wsdg.domains.space import KernelScorer
from wsdg.features.text import privileged_matrix
from wsdg.kernels import mean_gamma, narrow, nystroem
from wsdg.models.base import Classifier
from wsdg.models.wsdg import WSDG, default_tol
from wsdg.progress import monitor, report
from wsdg.solvers.jury import Jury
from wsdg.solvers.label_model import judge
from wsdg.solvers.leave_one_out import Ridge

NO_SIGNAL = (
    "The labels agree with the features no better than chance, so none can be judged and none is flagged. "
    "Check that the labels are in the order of the samples, and that the features suit the task."
)

_LANDMARKS = (1000, 2000)
_FEATURE_VALUES = 75_000_000  # large data gets fewer landmarks, down to the least, to stay within this
_PENALTY = 0.3
_MOST_LIFT = 2.5
_FEWEST_TO_JUDGE = 4  # with one of fewer left out, too little of a class remains to judge it by
_STAGES = ("Preparing", "Estimating the noise", "Training on bags", "Judging each label", "Refitting")


class AutoWSDG(Classifier):
    """A classifier for noisy labels that needs no tuning, and a verdict on each label.

    It estimates the noise, trains :class:`wsdg.WSDG` with that eta, and lets WSDG's scores say which labels
    to trust at first. Each label is then judged by models of the trusted samples that did not see it, and
    the classifier is a kernel ridge regression on what the samples are believed to show.

    Parameters
    ----------
    normalize : bool
        Scale each row to length one.
    random_state : int, RandomState or None

    Attributes
    ----------
    label_quality_ : array of shape (n_samples,)
        The probability that each label is right; low is suspect.
    outliers_ : array of bool
        The labels that are more likely wrong than right.
    off_topic_ : array of bool
        The outliers that seem to show none of the classes.
    suggested_labels_ : array of shape (n_samples,)
        The class that an outlier looks like; the given label for an off-topic sample and for all others.
    reasons_ : array of str
        "looks like class X" or "belongs to no class" for an outlier; empty for the others.
    noise_share_ : array of shape (n_classes,)
        The expected share of wrong labels in each class, in the order of ``classes_``.
    eta_ : float
        The share of good samples that WSDG was trained with.
    confidence_, margins_, bags_ : arrays of shape (n_samples,)
        Those of that WSDG.
    no_signal_ : bool
        Whether the labels agree with the features no better than chance. Then no label is flagged.
    used_text_ : bool
        Whether text was given and proved to describe the samples rather than repeat their labels.
    """

    def __init__(self, *, normalize: bool = True, random_state: Seed = 0) -> None:
        self.normalize = normalize
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        bags: Any = None,
        *,
        privileged: Any = None,
        trusted: Any = None,
        name_scores: Any = None,
    ) -> Self:
        """Judge the labels and train the classifier.

        Parameters
        ----------
        X : array of shape (n_samples, n_features)
        y : array of shape (n_samples,)
        bags : array of shape (n_samples,), optional
            The name of each sample's bag within its class; random bags of five by default.
        privileged : list of texts, or a matrix, optional
            A second witness on each label. Prediction does not need it.
        trusted : array of bool, optional
            Labels that a person has confirmed. They are never flagged, nor are classes of under four samples.
        name_scores : array of shape (n_samples,), optional
            How well each picture matches its class's name, from :func:`wsdg.data.names.name_evidence`.
        """
        X, codes = self._training_data(X, y)
        rng = check_random_state(self.random_state)
        _report(0)
        rows, copy_of = _without_copies(X, codes)
        certain = np.bincount(codes[rows])[codes[rows]] < _FEWEST_TO_JUDGE
        if trusted is not None:
            check_length("trusted", len(trusted), len(X))
            certain[copy_of[np.asarray(trusted, dtype=bool)]] = True
        text = None if privileged is None else privileged_matrix(privileged, len(X), tfidf=True)[rows]
        distinct = X if len(rows) == len(X) else X[rows]
        basis, gamma = self._landmarks(distinct, rng), mean_gamma(distinct)
        vectors, back = nystroem(distinct, basis, gamma)
        ridge = Ridge(vectors)
        jury = Jury(distinct, ridge, codes[rows], certain)
        _report(1)
        self.eta_ = float(np.clip(np.vdot(jury.hear(jury.given), jury.given) / len(rows), 0.2, 0.9))
        _report(2)
        belief = jury.belief(judge([self._bag_scores(X, codes, bags, rng)[rows]], codes[rows]))
        _report(3)
        belief = jury.hear(belief)
        self.used_text_ = text is not None and jury.admit(Ridge(narrow(text)), belief)
        belief = jury.hear(belief)
        _report(4)
        # A class's size mostly tells how much the search returned, so small classes are lifted.
        sizes = jury.given.sum(axis=0)
        lift = np.clip(np.sqrt(sizes.mean() / sizes), 1 / _MOST_LIFT, _MOST_LIFT)
        scale = judge([ridge.held_out(lift * jury.trust(belief), _PENALTY)], codes[rows]).blend[0]
        coef = scale * back @ ridge.weights(lift * belief, _PENALTY)
        self.scorer_ = KernelScorer(coef, np.zeros(len(self.classes_)), basis, gamma)
        self.no_signal_ = False
        self._explain(belief[copy_of], codes)
        return self

    def _landmarks(self, X: Array, rng: np.random.RandomState) -> Array:
        """The rows behind the kernel features, if there is memory for those."""
        count = min(len(X), int(np.clip(_FEATURE_VALUES // len(X), *_LANDMARKS)))
        check_memory(
            len(X) * (4 * count + 16 * X.shape[1] + 160 * len(self.classes_)),
            f"AutoWSDG on {len(X):,} samples of {len(self.classes_):,} classes",
            "Train on a part of the data at a time, or use WSDG with one domain.",
        )
        return X[np.sort(rng.permutation(len(X))[:count])]

    def _bag_scores(self, X: Array, codes: Array, bags: Any, rng: np.random.RandomState) -> Array:
        """Train WSDG, whose bag means average the noise out, and return its scores of the training rows."""
        tol = max(0.02, default_tol(len(X)))
        model = WSDG(n_domains=1, eta=self.eta_, C2=0.0, normalize=False, tol=tol, random_state=rng)
        with monitor(), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # it only says where to start
            model.fit(X, codes, random_bags(codes, model.bag_size, rng) if bags is None else bags)
        self.confidence_, self.margins_, self.bags_ = model.confidence_, model.margins_, model.bags_
        return model.class_scores(X)

    def _explain(self, belief: Array, codes: Array) -> None:
        own = np.eye(len(self.classes_), dtype=bool)[codes]
        others = np.where(own, -1.0, belief)
        self.label_quality_ = belief[own]
        self.outliers_ = self.label_quality_ < 0.5
        self.off_topic_ = self.outliers_ & (1 - belief.sum(axis=1) > others.max(axis=1))
        relabelled = self.outliers_ & ~self.off_topic_
        suggested = np.where(relabelled, others.argmax(axis=1), codes)
        self.suggested_labels_ = self.classes_[suggested]
        looks_like = np.array([f"looks like class {name}" for name in self.classes_])[suggested]
        self.reasons_ = np.where(relabelled, looks_like, np.where(self.off_topic_, "belongs to no class", ""))
        self.noise_share_ = 1 - np.bincount(codes, self.label_quality_) / np.bincount(codes)

    def _scores(self, X: Array) -> Array:
        return self.scorer_(X)

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class, calibrated on held-out scores with the label noise allowed for."""
        return softmax(self.class_scores(X), axis=1)


def _without_copies(X: Array, codes: Array) -> tuple[Array, Array]:
    """One row for each picture in each class, and each row's place among those.

    A crawl often holds a picture twice, and each copy would vouch for the other's label.
    """
    with monitor():
        pictures = near_codes(X, row_codes(X)).astype(np.int64)
    _, first, group = np.unique(pictures * (codes.max() + 1) + codes, return_index=True, return_inverse=True)
    return np.unique(first[group], return_inverse=True)


def _report(stage: int) -> None:
    report(_STAGES[stage], stage, len(_STAGES))
