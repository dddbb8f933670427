"""What a trained model reads of new data, which must be made as its training data was."""

import numpy as np

from wsdg.arrays import Array
from wsdg.data.dataset import Dataset
from wsdg.errors import DataError
from wsdg.features.encoders import same_space
from wsdg.models.base import Classifier


def _kernel_rows(model: Classifier, dataset: Dataset) -> Array:
    """The kernel between each row of the data and each of the model's training samples."""
    if dataset.kernel is not None and model.training_ids_ is not None and model.first_kernel_row_ is not None:
        position = {name: row for row, name in enumerate(dataset.ids.tolist())}
        columns = [position.get(name, -1) for name in model.training_ids_.tolist()]
        # Ids alone could match by chance, as row numbers do.
        if -1 not in columns and np.allclose(dataset.kernel[columns[0], columns], model.first_kernel_row_):
            return dataset.kernel[:, columns]
    if model.codebook_ is not None and dataset.descriptors is not None:
        return model.codebook_.kernel_to_training(dataset.descriptors)
    raise DataError(
        "This model was trained on a precomputed kernel, so it predicts from a kernel that covers both its "
        "training samples and the new ones. Load them together, or train again with the linear kernel."
    )


def _features(model: Classifier, dataset: Dataset) -> Array:
    codebook = model.codebook_
    if codebook is None or dataset.codebook is None or dataset.codebook.key == codebook.key:
        return dataset.features
    if dataset.descriptors is None:
        raise DataError("These clips were encoded with another codebook than the model's. Load them again.")
    return codebook.features(dataset.descriptors)


def model_input(model: Classifier, dataset: Dataset) -> Array:
    """What the model reads for each row of the data, features or kernel; refuses another encoder's."""
    trained_on = model.encoder_
    if trained_on and dataset.encoder and not same_space(trained_on, dataset.encoder):
        raise DataError(
            f"The model was trained on '{trained_on}' features and this data has '{dataset.encoder}' "
            f"features. Load the data again with the encoder '{trained_on}'."
        )
    if model.reads_kernel:
        return _kernel_rows(model, dataset)
    features = _features(model, dataset)
    if features.shape[1] != model.n_features_in_:
        raise DataError(
            f"The model expects {model.n_features_in_} features a sample and this data has "
            f"{features.shape[1]}. Give it features made in the same way as its training data."
        )
    return features
