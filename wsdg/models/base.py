"""What every classifier here shares: input checks, labels, row scaling and prediction from scores."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from wsdg.data.dataset import Dataset
from wsdg.data.feature_scales import apply_scaling, find_scaling
from wsdg.data.origin import Origin, origin_of
from wsdg.models.familiar import Reference, make_reference
from wsdg.models.inputs import column_names, features_for
from wsdg.support.arrays import Array, unit_rows
from wsdg.support.errors import DataError
from wsdg.support.validation import check_finite, check_labels


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier that scores every class and predicts the best.

    A subclass starts ``fit`` with :meth:`_training_data` and implements :meth:`_scores`. What it learns
    must be arrays, numbers, strings, containers of those, or this package's own dataclasses and
    estimators, because those are what a model file can hold.

    This package's subclasses are dataclasses whose fields are their parameters. That gives the constructor
    which scikit-learn expects; comparing and printing are left to scikit-learn.
    """

    classes_: Array
    # What reading new data takes: the encoder, a video codebook, and the rows behind a precomputed kernel.
    encoder_: str | None = None
    codebook_: Any = None
    training_ids_: Array | None = None
    first_kernel_row_: Array | None = None
    # For a table: its feature columns, which column had which role, and what brings them to one unit.
    columns_: tuple[str, ...] | None = None
    roles_: Mapping[str, str] | None = None
    column_scaling_: Array | None = None
    reference_: Reference | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.reads_kernel
        return tags

    @property
    def reads_kernel(self) -> bool:
        """Whether the model takes rows of a kernel and not features."""
        return getattr(self, "kernel", None) == "precomputed"

    def fit_dataset(self, samples: Dataset, **extras: Any) -> Self:
        """Fit on labelled samples, and remember how their features were made. ``extras`` go to ``fit``."""
        self.fit(samples.kernel if self.reads_kernel else samples.features, samples.labels, **extras)
        self.encoder_, self.codebook_, self.columns_, self.roles_ = samples.origin
        if samples.kernel is not None and self.reads_kernel:
            self.training_ids_, self.first_kernel_row_ = samples.ids, samples.kernel[0].copy()
            if samples.descriptors is not None:
                self.codebook_ = samples.codebook.with_training(samples.descriptors)
        return self

    @abstractmethod
    def _scores(self, X: Array) -> Array:
        """Score checked and scaled rows: shape (n_samples, n_classes)."""

    def _rows(self, X: Any, *, reset: bool = False) -> Array:
        """Check features, and scale each row to length one if the estimator's ``normalize`` is on."""
        given, X = X, X if reset else features_for(self, X)
        checks = {"dtype": [np.float64, np.float32], "ensure_all_finite": False}
        X = validate_data(self, X, reset=reset, **checks) if X is given else check_array(X, **checks)
        check_finite(X)
        is_scaled = self.get_params(deep=False).get("normalize") and not self.reads_kernel
        if reset:
            origin = Origin(columns=names) if (names := column_names(given)) else origin_of(X)
            self.encoder_, self.codebook_, self.columns_, self.roles_ = origin
            self.column_scaling_ = find_scaling(X) if is_scaled else None
        return unit_rows(apply_scaling(X, self.column_scaling_)) if is_scaled else X

    def _training_data(self, X: Any, y: Any) -> tuple[Array, Array]:
        """Set ``classes_`` and ``reference_``; return the checked rows and each row's class index."""
        X = self._rows(X, reset=True)
        self.classes_, codes = check_labels(y, len(X))
        self.reference_ = None if self.__sklearn_tags__().input_tags.pairwise else make_reference(X, codes)
        return X, codes

    def _target_rows(self, X_target: Any) -> Array:
        """Check unlabelled samples of the target domain, and scale them as the training rows were."""
        if X_target is None or 0 in np.shape(X_target):
            raise DataError(
                "This method needs unlabelled samples of the target domain. Pass fit(X, y, X_target=T), "
                "or choose a method that needs none."
            )
        if np.shape(X_target)[1:] != (self.n_features_in_,):
            raise DataError(
                f"X_target has shape {np.shape(X_target)}, and X has {self.n_features_in_} features. "
                "Give a row for each target sample, from the same encoder."
            )
        return self._rows(X_target)

    def class_scores(self, X: Any) -> Array:
        """Score each class, higher being likelier: shape (n_samples, n_classes), also for two classes."""
        check_is_fitted(self)
        return self._scores(self._rows(X))

    def decision_function(self, X: Any) -> Array:
        """Like :meth:`class_scores`, but for two classes one value a sample, positive for the second."""
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Any) -> Array:
        """Classify rows of features, a ``Dataset``, or a list of pictures as paths or PIL images.

        Returns
        -------
        array of shape (n_samples,)
            The best-scoring of ``classes_`` for each sample.
        """
        best = self.class_scores(X).argmax(axis=1)
        return self.classes_[best]

    def familiarity(self, X: Any) -> Array:
        """How much each row is like the trusted training samples: its mean cosine to the nearest of them.

        NaN where the model keeps no samples: with a precomputed kernel, or from a version 1 file.
        """
        check_is_fitted(self)
        rows, reference = self._rows(X), self.reference_
        return np.full(len(rows), np.nan) if reference is None else reference.familiarity(rows)

    def unfamiliar(self, X: Any) -> Array:
        """Which rows seem to show none of the classes. :meth:`predict` still names the nearest class."""
        familiarity, reference = self.familiarity(X), self.reference_
        return familiarity < (-np.inf if reference is None else reference.threshold)
