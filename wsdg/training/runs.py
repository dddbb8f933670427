"""Train a named method on a data set, and score it beside a plain SVM."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from wsdg.arrays import Array
from wsdg.data.dataset import Dataset
from wsdg.errors import DataError
from wsdg.features.encoders import same_space
from wsdg.memo import Memo
from wsdg.methods import REFERENCE, get_method, make_method
from wsdg.models.base import Classifier
from wsdg.progress import monitor
from wsdg.training.splits import known_domains, needs_holdout, with_holdout, without_holdout

_references: Memo[float] = Memo(256)


@dataclass(frozen=True, eq=False)
class Run:
    """A trained model and how it did.

    Attributes
    ----------
    dataset : Dataset
        The data with the split that was used: the model's per-sample results follow ``dataset.train``.
    held_out : bool
        The data had no labelled test rows, so part of the training rows, with their noisy labels, stood in.
    predictions : array of str
        A class for each row of ``dataset.test``.
    accuracy, svm_accuracy : float
        The share, 0 to 1, of the labelled test rows that this model and a plain SVM got right.
    seconds : float
        Wall-clock training time.
    """

    method: str
    params: dict[str, Any]
    model: Classifier
    dataset: Dataset
    held_out: bool
    predictions: Array
    accuracy: float
    svm_accuracy: float
    seconds: float


def require(dataset: Dataset, method: str) -> None:
    """Refuse a method that cannot train on this data, saying what it lacks."""
    if lacking := get_method(method).lacks(dataset):
        raise DataError(lacking)


def configure(dataset: Dataset, method: str, params: Mapping[str, Any] | None, seed: int) -> Classifier:
    """Build the estimator: seeded, and on the data's own kernel unless ``params`` names another."""
    model = make_method(method, **(params or {}))
    implied: dict[str, Any] = {key: seed for key in model.get_params() if key.endswith("random_state")}
    if dataset.kernel is not None and "kernel" in get_method(method).uses:
        implied["kernel"] = "precomputed"
    if is_precomputed(model) and dataset.kernel is None:
        raise DataError("The data has no precomputed kernel. Load one, or choose kernel linear or rbf.")
    return model.set_params(**{**implied, **(params or {})})


def is_precomputed(model: Classifier) -> bool:
    """Whether the model reads rows of a kernel and not features."""
    return getattr(model, "kernel", None) == "precomputed"


def _extras(dataset: Dataset, method: str, given: Mapping[str, Array | None]) -> dict[str, Any]:
    """The keywords of ``fit`` that the method takes and the data has."""
    row, training = get_method(method), dataset.train
    texts = [] if training.texts is None else training.texts.tolist()
    offered = {
        "bags": ("bags", training.bags),
        "text": ("privileged", texts if any(text.strip() for text in texts) else None),
        "domains": ("domains", training.domains if len(known_domains(training)) > 1 else None),
        "target": ("X_target", dataset.features[dataset.test_mask]),
        **{name: (name, value) for name, value in given.items()},
    }
    taken = (offered[name] for name in (*row.needs, *row.uses) if name in offered)
    return {keyword: value for keyword, value in taken if value is not None}


def fit_bare(
    dataset: Dataset, method: str, params: Mapping[str, Any] | None, seed: int, **given: Array | None
) -> Classifier:
    """Train on ``dataset.train`` as it is, for :func:`predict_test` only. ``given`` may go to ``fit``."""
    training, model = dataset.train, configure(dataset, method, params, seed)
    extras = _extras(dataset, method, given)
    if "domain_weights" in extras:
        model.set_params(n_domains=extras["domain_weights"].shape[1])
    model.fit(training.kernel if is_precomputed(model) else training.features, training.labels, **extras)
    return model


def predict_test(model: Classifier, dataset: Dataset) -> Array:
    """The best class for each test row of the very data that the model was trained on."""
    is_test = dataset.test_mask
    if dataset.kernel is not None and is_precomputed(model):
        return model.predict(dataset.kernel[np.ix_(is_test, ~is_test)])
    return model.predict(dataset.features[is_test])


def fit_model(
    dataset: Dataset,
    method: str,
    params: Mapping[str, Any] | None = None,
    *,
    domain_weights: Array | None = None,
    trusted: Array | None = None,
    seed: int = 0,
) -> Classifier:
    """Train on all labelled training rows. The model remembers what it needs to read new data.

    ``domain_weights`` and ``trusted`` have a row for each of those, and go to the methods that use them.
    """
    require(dataset, method)
    dataset = without_holdout(dataset)
    model = fit_bare(dataset, method, params, seed, domain_weights=domain_weights, trusted=trusted)
    training, stamps = dataset.train, model.__dict__
    stamps.update(encoder_=dataset.encoder, codebook_=dataset.codebook)
    if training.kernel is not None and is_precomputed(model):
        stamps.update(training_ids_=training.ids, first_kernel_row_=training.kernel[0].copy())
        if training.descriptors is not None:
            stamps.update(codebook_=dataset.codebook.with_training(training.descriptors))
    return model


def _kernel_rows(model: Any, dataset: Dataset) -> Array:
    """The kernel between each row of the data and each of the model's training samples."""
    if dataset.kernel is not None and hasattr(model, "training_ids_"):
        position = {name: row for row, name in enumerate(dataset.ids.tolist())}
        columns = [position.get(name, -1) for name in model.training_ids_.tolist()]
        # Ids alone could match by chance, as row numbers do.
        if -1 not in columns and np.allclose(dataset.kernel[columns[0], columns], model.first_kernel_row_):
            return dataset.kernel[:, columns]
    if getattr(model, "codebook_", None) is not None and dataset.descriptors is not None:
        return model.codebook_.kernel_to_training(dataset.descriptors)
    raise DataError(
        "This model was trained on a precomputed kernel, so it predicts from a kernel that covers both its "
        "training samples and the new ones. Load them together, or train again with the linear kernel."
    )


def _features(model: Classifier, dataset: Dataset) -> Array:
    codebook = getattr(model, "codebook_", None)
    if codebook is None or getattr(dataset.codebook, "key", codebook.key) == codebook.key:
        return dataset.features
    if dataset.descriptors is None:
        raise DataError("These clips were encoded with another codebook than the model's. Load them again.")
    return codebook.features(dataset.descriptors)


def model_input(model: Classifier, dataset: Dataset) -> Array:
    """What the model reads for each row of the data, features or kernel; refuses another encoder's."""
    trained_on = getattr(model, "encoder_", None)
    if trained_on and dataset.encoder and not same_space(trained_on, dataset.encoder):
        raise DataError(
            f"The model was trained on '{trained_on}' features and this data has '{dataset.encoder}' "
            f"features. Load the data again with the encoder '{trained_on}'."
        )
    if is_precomputed(model):
        return _kernel_rows(model, dataset)
    features = _features(model, dataset)
    if features.shape[1] != model.n_features_in_:
        raise DataError(
            f"The model expects {model.n_features_in_} features a sample and this data has "
            f"{features.shape[1]}. Give it features made in the same way as its training data."
        )
    return features


def class_scores(model: Classifier, dataset: Dataset) -> Array:
    """Score each of ``model.classes_`` for every row of the data: shape (n_samples, n_classes)."""
    return model.class_scores(model_input(model, dataset))


def predict(model: Classifier, dataset: Dataset) -> Array:
    """The best class for every row of the data."""
    return model.classes_[class_scores(model, dataset).argmax(axis=1)]


def accuracy_of(predictions: Array, labels: Array) -> float:
    """The share of the labelled rows that were predicted right."""
    return float((predictions == labels)[labels != ""].mean())


def svm_accuracy(dataset: Dataset) -> float:
    """The plain SVM's accuracy on the split that :func:`train` uses, computed once for the same data."""
    split = with_holdout(dataset)

    def score() -> float:
        with monitor():
            return accuracy_of(predict_test(fit_bare(split, REFERENCE, None, 0), split), split.test.labels)

    return _references.get(split.digest, score)


def train(
    dataset: Dataset,
    method: str,
    params: Mapping[str, Any] | None = None,
    *,
    domain_weights: Array | None = None,
    trusted: Array | None = None,
    seed: int = 0,
) -> Run:
    """Train and test a method. ``domain_weights`` and ``trusted`` follow ``with_holdout(dataset).train``."""
    require(dataset, method)
    split = with_holdout(dataset)
    start = time.perf_counter()
    model = fit_model(split, method, params, domain_weights=domain_weights, trusted=trusted, seed=seed)
    seconds = time.perf_counter() - start
    predictions = predict_test(model, split)
    accuracy = accuracy_of(predictions, split.test.labels)
    held_out = needs_holdout(dataset)
    return Run(
        method,
        dict(params or {}),
        model,
        split,
        held_out,
        predictions,
        accuracy,
        svm_accuracy(split),
        seconds,
    )
