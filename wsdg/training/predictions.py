"""What a model says about new samples, and what it can show for it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wsdg.arrays import Array, unit_rows
from wsdg.data.dataset import NO_LABEL, Dataset
from wsdg.features.encoders import same_space
from wsdg.methods import gives
from wsdg.models.base import Classifier
from wsdg.training.inputs import model_input


@dataclass(frozen=True, eq=False)
class Predictions:
    """A row for each sample.

    Attributes
    ----------
    labels : array of str
        The samples' own labels, empty where they have none.
    scores : array of shape (n_samples, n_classes)
        Higher is likelier; ``are_probabilities`` says whether they are those.
    domains : array of int, or None
        The discovered domain whose classifier won, from 0; None for a model without domains.
    """

    ids: Array
    labels: Array
    classes: Array
    predicted: Array
    scores: Array
    are_probabilities: bool
    domains: Array | None

    @property
    def mistakes(self) -> Array:
        """Which samples have a label, and another than the predicted one."""
        return (self.labels != NO_LABEL) & (self.labels != self.predicted)

    def table(self) -> pd.DataFrame:
        """For export. Domains count from 1, as in the app."""
        columns: dict[str, Any] = {"id": self.ids, "prediction": self.predicted}
        if (self.labels != NO_LABEL).any():
            columns["label"] = self.labels
        if self.domains is not None:
            columns["domain"] = self.domains + 1
        kind = "probability" if self.are_probabilities else "score"
        by_class = {f"{kind} {name}": self.scores[:, code] for code, name in enumerate(self.classes)}
        return pd.DataFrame(columns | by_class)


def class_name(label: object) -> str:
    """A model's class as the readers would spell it: 1.0 is "1"."""
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def predictions_of(model: Classifier, dataset: Dataset, rows: Array | None = None) -> Predictions:
    """Predict the given rows of the data, by default all."""
    chosen = slice(None) if rows is None else rows
    X = model_input(model, dataset)[chosen]
    scores = model.class_scores(X)
    best = scores.argmax(axis=1)
    domains = None
    if gives(model, "domains") and (by_domain := model.domain_scores(X)).shape[2] > 1:
        domains = by_domain[np.arange(len(X)), best].argmax(axis=1)
    classes = np.array([class_name(name) for name in model.classes_.tolist()])
    probabilities = model.predict_proba(X) if gives(model, "probabilities") else None
    return Predictions(
        dataset.ids[chosen],
        dataset.labels[chosen],
        classes,
        classes[best],
        scores if probabilities is None else probabilities,
        probabilities is not None,
        domains,
    )


def nearest_rows(samples: Dataset, rows: Array, training: Dataset, count: int) -> list[Array] | None:
    """For each of the rows, the rows of ``training`` that are closest in angle, nearest first.

    None if the two data sets' features are not of one kind.
    """
    if samples.encoder and training.encoder and not same_space(samples.encoder, training.encoder):
        return None
    if training.codebook is not None and samples.descriptors is not None:
        queries = training.codebook.features(samples.descriptors.take(rows))
    else:
        queries = samples.features[rows]
    if queries.shape[1] != training.features.shape[1]:
        return None
    return list(np.argsort(-(queries @ unit_rows(training.features).T), axis=1, kind="stable")[:, :count])
