"""Model files: one fitted estimator, with the name of its encoder and its video codebook."""

import io
import os
import zipfile

from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from wsdg.models.base import Classifier
from wsdg.store.archive import Format, Source
from wsdg.store.codec import Encoder
from wsdg.store.migrations import models_from_1, models_from_2
from wsdg.support.errors import DataError
from wsdg.support.output import atomic_file

MODEL = Format("model", migrations=(models_from_1, models_from_2))


def model_bytes(model: Classifier) -> bytes:
    """The content of a model file."""
    if not isinstance(model, Classifier):
        raise DataError(f"A {type(model).__name__} cannot be saved. Pass one of wsdg's own estimators.")
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise DataError(f"This {type(model).__name__} is not trained yet. Call fit, then save it.") from None
    file, encoder = io.BytesIO(), Encoder()
    MODEL.write(encoder.encode(model), encoder, file)
    return file.getvalue()


def save_model(model: Classifier, path: str | os.PathLike[str]) -> None:
    """Write a fitted estimator to a file with no pickle in it, replacing any file there in one step.

    Examples
    --------
    >>> train = wsdg.load_demo().train
    >>> wsdg.save_model(wsdg.AutoWSDG().fit(train.features, train.labels), "model.wsdg")
    """
    with atomic_file(path) as file:
        file.write(model_bytes(model))


def _is_onnx(source: Source) -> bool:
    """An upload has no name to go by. ONNX begins with its version field, where a zip has "PK"."""
    if isinstance(source, bytes):
        return source.startswith(b"\x08")
    return os.fspath(source).lower().endswith(".onnx") and not zipfile.is_zipfile(source)


def load_model(path: Source) -> Classifier:
    """Read a model file, from its path or its bytes. The model predicts exactly as the saved one did.

    Returns
    -------
    Classifier
        The fitted estimator, which knows its encoder.

    Examples
    --------
    >>> train = wsdg.load_demo().train
    >>> wsdg.save_model(wsdg.AutoWSDG().fit(train.features, train.labels), "model.wsdg")
    >>> wsdg.load_model("model.wsdg").encoder_
    'dinov2-small'
    """
    if _is_onnx(path):
        raise DataError(
            "This is an ONNX file, which is for other programs and cannot be read back. "
            "Open the model's .wsdg file, which Train, Export and `wsdg train` write."
        )
    with MODEL.reading(path) as (content, decoder):
        model = decoder.decode(content)
        if not isinstance(model, Classifier):
            raise TypeError("the content is no estimator")
        check_is_fitted(model)
        return model
